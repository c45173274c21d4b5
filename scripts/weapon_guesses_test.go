package scripts_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

// claimGuess has a client say, before each call, that it drew only the guess from some time before its moment.
func claimGuess(c *gametest.Client, back time.Duration, weight float64) {
	var ack gametest.Ack
	c.Hostile().Rewrite = func(op gametest.Op) []gametest.Op {
		switch op := op.(type) {
		case gametest.Ack:
			ack = op
		case gametest.Call:
			ticks := uint64((back+ack.Delay)*30/time.Second) * 2
			lead := time.Duration(ticks)*time.Second/60 - ack.Delay
			return []gametest.Op{gametest.Guess{Lead: lead, Terms: []gametest.GuessTerm{{Tick: ack.Tick - ticks, Weight: weight}}}, op}
		}
		return []gametest.Op{op}
	}
}

// forge has a client change each ack, and send before each call the guess that a function makes of the last, if it has terms.
func forge(c *gametest.Client, change func(*gametest.Ack), guess func(gametest.Ack) gametest.Guess) {
	var ack gametest.Ack
	c.Hostile().Rewrite = func(op gametest.Op) []gametest.Op {
		switch op := op.(type) {
		case gametest.Ack:
			ack = op
			change(&ack)
			return []gametest.Op{ack}
		case gametest.Call:
			if g := guess(ack); len(g.Terms) > 0 {
				return []gametest.Op{g, op}
			}
		}
		return []gametest.Op{op}
	}
}

func inTicks(n uint64) time.Duration { return time.Duration(n) * time.Second / 60 }

// fire returns a shot in the tick that it runs.
func (g *gallery) fire() game.Rewind {
	n := len(g.shots)
	for g.gun.Fire(g.shooter, downrange) == nil {
		g.Step()
	}
	for len(g.shots) == n {
		g.Step()
	}
	return g.shots[n].Rewind
}

// only returns the one hitbox that a rewind tests.
func only(t *testing.T, w game.Rewind) collision.Collider {
	t.Helper()
	for _, hitbox := range w.Hitboxes() {
		return hitbox
	}
	t.Fatal("the target is not there")
	return collision.Collider{}
}

func running(t float64) r3.Vec { return r3.Vec{X: 8 * t, Z: 10} }

// behind returns how long ago a running target was where a rewind tests it.
func (g *gallery) behind(t *testing.T, target ecs.Entity, w game.Rewind) time.Duration {
	t.Helper()
	return time.Duration((g.Game.On(target).Transform().Position.X - only(t, w).Position.X) / 8 * float64(time.Second))
}

func TestBacktrackingByGuessesGainsLittle(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		every, ask time.Duration
		asks, of   int // shots
		mean       time.Duration
		whole      int
	}{
		{time.Second, backtrack, 1, 1, 100 * ms, 4},
		{100 * ms, backtrack, 1, 1, 40 * ms, 30},
		{100 * ms, 2 * time.Second, 1, 1, 40 * ms, 30}, // so that each shot pays what has trickled in
		{100 * ms, backtrack, 6, 32, 60 * ms, 120},
	} {
		// The target is not extrapolated, so it is tested where the client says that it held it.
		g := openGuessing(t, game.PerEntity, scripts.Weapon{Hitscan: true, Cooldown: 50 * ms})
		target := g.mover(running)
		var ack gametest.Ack
		lie := func(op gametest.Op) []gametest.Op {
			switch op := op.(type) {
			case gametest.Ack:
				ack = op
			case gametest.Call:
				guess := gametest.Guess{Lead: inTicks(16) - ack.Delay, Terms: []gametest.GuessTerm{{Tick: ack.Tick - 16}}}
				return []gametest.Op{gametest.Ack{Tick: ack.Tick, Delay: ack.Delay + c.ask}, guess, op}
			}
			return []gametest.Op{op}
		}
		var total time.Duration
		whole, shots, start := 0, int(time.Minute/c.every), g.Game.Now()
		for i := range shots {
			g.client.Hostile().Rewrite = nil
			if i%c.of < c.asks {
				g.client.Hostile().Rewrite = lie
			}
			w := g.fire()
			gain := g.behind(t, target, w) - (g.Game.Now() - w.Time)
			if total += gain; gain > backtrack-20*ms {
				whole++
			}
			for g.Game.Now() < start+time.Duration(i+1)*c.every-ms {
				g.Step()
			}
		}
		mean := total / time.Duration(shots)
		t.Logf("a shot every %v, with %d of %d asking for %v, gains %v on average, and %v on %d of %d in %v",
			c.every, c.asks, c.of, c.ask, mean.Round(ms), backtrack, whole, shots, (g.Game.Now() - start).Round(time.Second))
		if mean > c.mean || whole < 1 || whole > c.whole {
			t.Errorf("want a mean of at most %v, and from 1 to %d whole gains", c.mean, c.whole)
		}
	}
}

func TestAGuessFromAfterTheMomentCountsForNothing(t *testing.T) {
	g := openGuessing(t, 250*time.Millisecond, scripts.Weapon{Hitscan: true})
	target := g.mover(running)
	var pick uint64
	forge(g.client, func(ack *gametest.Ack) { ack.Delay = 250 * time.Millisecond }, func(ack gametest.Ack) gametest.Guess {
		return gametest.Guess{Lead: inTicks(16) - ack.Delay, Terms: []gametest.GuessTerm{{Tick: ack.Tick - 16}, {Tick: ack.Tick - pick, Weight: 1}}}
	})
	for i := range 40 {
		pick = uint64(i % 4 * 4)
		w := g.fire()
		if behind, age := g.behind(t, target, w), g.Game.Now()-w.Time; i >= 20 && ((behind-age).Abs() > time.Millisecond || age < 250*time.Millisecond) {
			t.Fatalf("a shot that is %v old tests its target %v in the past", age, behind)
		}
		g.Run(200 * time.Millisecond)
	}
}

// A client withholds acks, and says that it draws far past them. A shot with no guess is then at its old sync.
func TestLeavingAGuessOutIsNoFreeChoice(t *testing.T) {
	g := openGuessing(t, 250*time.Millisecond, scripts.Weapon{Hitscan: true})
	target := g.mover(running)
	guessing := true
	forge(g.client, func(ack *gametest.Ack) { ack.Tick, ack.Delay = ack.Tick-18, 0 }, func(ack gametest.Ack) gametest.Guess {
		if !guessing {
			return gametest.Guess{}
		}
		return gametest.Guess{Lead: backtrack, Terms: []gametest.GuessTerm{{Tick: ack.Tick, Weight: 1}}}
	})
	var gain time.Duration
	for i := range 90 {
		guessing = true
		for range 4 {
			g.fire()
		}
		newer := g.behind(t, target, g.fire())
		guessing = false
		if older := g.behind(t, target, g.fire()); i >= 30 {
			gain += (older - newer) / 60
		}
	}
	t.Logf("the two kinds of shot are %v apart on average", gain)
	if gain > 100*time.Millisecond {
		t.Error("want at most 100 ms")
	}
}

func TestAnUnpaidClaimNeitherHidesATargetNorChangesItsShape(t *testing.T) {
	g := openGuessing(t, 250*time.Millisecond, scripts.Weapon{Hitscan: true})
	g.Run(2 * time.Second)
	target := g.dummy(10, 2)
	small := components.Hitbox{Shape: collision.Sphere(0.1)}
	forge(g.client, func(ack *gametest.Ack) { ack.Delay = 1800 * time.Millisecond }, func(ack gametest.Ack) gametest.Guess {
		return gametest.Guess{Terms: []gametest.GuessTerm{{Tick: ack.Tick - 4}}}
	})
	only(t, g.fire()) // which it claims to have held from before it was spawned
	ecs.Set(g.Game.World(), target, small)
	g.Run(time.Second)
	if tested := only(t, g.fire()); tested.Shape != small.Shape {
		t.Errorf("a second after it shrank, it is tested as %+v", tested.Shape)
	}
}

// The target turns back often, which is the worst for a guess. A projectile's later moments are held to the same bound.
func TestNoClaimMovesATargetFurtherThanTheBound(t *testing.T) {
	const speed = 8
	zigzag := func(t float64) r3.Vec { return r3.Vec{X: speed * math.Abs(math.Mod(t, 0.8)-0.4), Z: 10} }
	for _, frames := range []int{2, 6} {
		random := rand.New(rand.NewPCG(1, uint64(frames)))
		kind := game.Type{Extrapolate: 500 * time.Millisecond, FramesPerSync: frames}
		g := openGalleryOf(t, kind, gametest.Link{Delay: 20 * time.Millisecond}, scripts.Weapon{Hitscan: true})
		g.mover(zigzag)
		forge(g.client, func(ack *gametest.Ack) { ack.Delay = inTicks(10 + random.Uint64N(2)*random.Uint64N(30)) }, func(ack gametest.Ack) gametest.Guess {
			back := 10 + random.Uint64N(1+random.Uint64N(40))
			guess := gametest.Guess{Lead: inTicks(back - 10)}
			for range 1 + random.IntN(8) {
				guess.Terms = append(guess.Terms, gametest.GuessTerm{Tick: ack.Tick - random.Uint64N(back), Weight: min(max(random.Float64()*3-1, 0), 1)})
			}
			guess.Terms[0].Tick = ack.Tick - back
			return guess
		})
		var nearest float64 // to the bound, as a share of it
		for range 300 {
			w := g.fire()
			bound := (2*speed+0.5)*w.Guessed().Seconds() + 0.01 // with the rounding of positions
			for fired := w.Time; w.Time < fired+400*time.Millisecond; w.Time += inTicks(2) {
				truth := g.Game.Rewind(w.Time)
				truth.Skip = w.Skip
				off := r3.Norm(r3.Sub(only(t, w).Position, only(t, truth).Position))
				if nearest = max(nearest, off/bound); off > bound {
					t.Fatalf("%v after a shot that guessed %v, its target is %.3f m from the truth", w.Time-fired, w.Guessed(), off)
				}
				g.Run(inTicks(2))
			}
		}
		if nearest < 0.5 {
			t.Errorf("no claim got past %.2f of the bound", nearest)
		}
	}
}

func TestAGuessCannotReachPastMaxRewind(t *testing.T) {
	for _, weight := range []float64{1, 0.4} {
		g := openGuessing(t, 250*time.Millisecond, scripts.Weapon{Hitscan: true})
		// It stands, and then has been running for 1.5 s.
		target := g.mover(func(t float64) r3.Vec { return r3.Vec{X: 8 * max(t-1, 0), Z: 10} })
		g.Run(1500 * time.Millisecond)
		claimGuess(g.client, 1500*time.Millisecond, weight)
		g.gun.Fire(g.shooter, downrange)
		for len(g.shots) == 0 {
			g.Step()
		}
		present := ecs.Get[components.Transform](g.Game.World(), target).Position
		for _, hitbox := range g.shots[0].Rewind.Hitboxes() {
			if behind := (present.X - hitbox.Position.X) / 8; behind > 0.52 || behind < 0.3 {
				t.Errorf("with a weight of %v it is tested where it was %.2f s ago", weight, behind)
			}
		}
	}
}

func TestGuessesThatCountForNothing(t *testing.T) {
	for name, c := range map[string]struct {
		limit, back time.Duration
	}{"in a room that does not extrapolate": {0, backtrack}, "from a sync that was not acknowledged": {game.PerEntity, -time.Second}} {
		g := openGuessing(t, c.limit, scripts.Weapon{Hitscan: true})
		g.Game.Spawn(ecs.With(components.At(0, 0, 10)), ecs.With(components.Hitbox{Shape: collision.Sphere(2)}))
		g.shoot(downrange)
		claimGuess(g.client, c.back, 1)
		if g.shoot(downrange); len(g.hits) != 1 || g.shots[1].Rewind.Guessed() != 0 || (g.ages[1]-g.ages[0]).Abs() > 20*time.Millisecond {
			t.Errorf("%s: the shots were %v old, and one guessed %v", name, g.ages, g.shots[1].Rewind.Guessed())
		}
	}
	g := openGuessing(t, game.PerEntity, scripts.Weapon{Hitscan: true})
	g.client.Hostile().Send(gametest.Guess{})
	if g.Run(time.Second); g.client.Err == nil || g.client.Err.Code != "protocol" {
		t.Errorf("a guess with no terms ended in %v", g.client.Err)
	}
}
