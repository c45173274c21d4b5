package flat_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

var worlds = []struct {
	flat     game.Flat
	body     character.Config
	tickRate int
}{
	{above, character.Config{Radius: 5, Speed: 120}, 60},
	{game.Flat{Unit: 100}, character.Config{}, 20},
	{side, character.Config{}, 60},
	{game.Flat{Unit: 1, Side: true}, character.Config{Radius: 0.3, Height: 0.9, Speed: 6}, 120},
	{game.Flat{Unit: 24, YDown: true, Side: true}, character.Config{Radius: 8, Height: 28, Speed: 260, JumpSpeed: 520, Gravity: 1500, Acceleration: 2500}, 30},
}

func TestHonestPlayIsNeverCorrected(t *testing.T) {
	links := []gametest.Link{gametest.Broadband(), gametest.WiFi(), gametest.Mobile()}
	for seed := range uint64(*seeds) {
		for i, w := range worlds {
			for kind, start := range kinds {
				t.Run(fmt.Sprintf("%d/%d/%s", seed, i, kind), func(t *testing.T) {
					h := &hands{Rand: rand.New(rand.NewPCG(seed, uint64(i)))}
					s := open(t, game.Type{Flat: w.flat, TickRate: w.tickRate}, links[(int(seed)+i)%3], course(w.flat, h.Rand), gametest.WithSeed(seed))
					start(s, at(0, w.flat.Unit*w.flat.Up()), w.body, h.next)
					travelled, last := 0.0, s.transform().Position
					for range 15 * w.tickRate {
						s.Step()
						travelled, last = travelled+r3.Norm(r3.Sub(s.transform().Position, last)), s.transform().Position
					}
					s.undisturbed()
					if travelled < 10*w.flat.Unit {
						t.Errorf("it went only %v", travelled)
					}
				})
			}
		}
	}
}

// At 30 steps a second, a body that is dropping or jumping through a floor cuts its corner and comes out within one step.
func TestAStepMayCutTheCornerOfAFloorThatItIsIn(t *testing.T) {
	w := worlds[4]
	for x := range 12 {
		s := open(t, game.Type{Flat: w.flat, TickRate: w.tickRate}, gametest.Link{}, []collision.Collider{oneWay(collision.DropThrough, rect(0, 0, 100, 8))})
		step := 0
		s.walk(at(40+float64(x)*0.75, 0), w.body, func() flat.Input {
			step++
			return flat.Input{X: 1, Drop: step >= 8}
		})
		s.Run(time.Second / 2)
		s.undisturbed()
	}
}

func TestAMovingOneWayFloorCarriesItsRider(t *testing.T) {
	for kind, start := range kinds {
		for name, link := range map[string]gametest.Link{"wifi": gametest.WiFi(), "mobile": gametest.Mobile()} {
			for seed := range uint64(*seeds) {
				t.Run(fmt.Sprint(kind, "/", name, "/", seed), func(t *testing.T) {
					s := open(t, game.Type{Flat: side}, link, nil, gametest.WithSeed(seed))
					lift := s.Game.Spawn(ecs.With(components.At(0, 2, 0)), ecs.With(components.Solid{Shape: flat.Rect(64, 4), OneWay: collision.DropThrough}))
					var in flat.Input
					start(s, at(0, 0), character.Config{}, func() flat.Input { return in })
					s.Run(time.Second)
					floor := func() *r3.Vec { return &ecs.Get[components.Transform](s.Game.World(), lift).Position }
					for tick := range 480 {
						sin := math.Sin(float64(tick) * math.Pi / 120)
						*floor() = at(50*sin, 2-40*sin)
						s.Step()
					}
					s.Run(2 * time.Second)
					near(t, "the rider's y", s.seen().Y, floor().Y-2, 0.2)
					near(t, "the rider's x", s.seen().X, floor().X, 8)
					in.Drop = true
					s.Run(2 * time.Second)
					if s.seen().Y < 32 {
						t.Errorf("it has not dropped, and is at %v", s.seen())
					}
					s.blameless()
				})
			}
		}
	}
}

// Each cheat starts at the origin, and returns how far it has got. The oracle judges it too.
func TestCheatsGetNowhere(t *testing.T) {
	ground, noDrop := rect(-400, 0, 800, 16), oneWay(collision.NoDrop, rect(-400, 0, 800, 4))
	slope := noDrop
	slope.Rotation = flat.Turn(-0.5)
	slope.Position.Y += 2
	// A steep floor's top passes a little under the body, and under returns how far the body is into it.
	steep := func(slope float64) []collision.Collider {
		c := oneWay(collision.NoDrop, collision.Collider{Shape: flat.Rect(8000, 0.5), Position: at(0, 6.4*math.Hypot(1, slope)-5)})
		c.Rotation, _ = flat.Facing(1, -slope)
		return []collision.Collider{c}
	}
	under := func(slope float64) func(r3.Vec) float64 {
		return func(p r3.Vec) float64 {
			return (p.Y-6.4-steep(slope)[0].Position.Y+p.X*slope)/math.Hypot(1, slope) + 6.4
		}
	}
	height, depth := func(p r3.Vec) float64 { return -p.Y }, func(p r3.Vec) float64 { return p.Y }
	const jump = 1.62*16 + 1
	steady := func(x, y float64) func(*bot.Control, *rand.Rand, int) {
		return func(c *bot.Control, random *rand.Rand, _ int) {
			c.Position = r3.Add(c.Position, r3.Scale(math.Pow(10, -2*random.Float64()), at(x, y)))
		}
	}
	hops := func(every int) func(*bot.Control, *rand.Rand, int) {
		return func(c *bot.Control, _ *rand.Rand, step int) {
			if step%every == 0 {
				c.Velocity.Y = -144
			}
			c.Position.Y += (c.Velocity.Y + 400.0/120) / 60
			c.Velocity.Y += 400.0 / 60
		}
	}
	for name, c := range map[string]struct {
		flat      game.Flat
		colliders []collision.Collider
		move      func(c *bot.Control, random *rand.Rand, step int)
		gain      func(r3.Vec) float64
		most      float64
	}{
		"through a thin wall from above": {above, []collision.Collider{rect(-400, 20, 800, 0.1)}, steady(0.3, 40), depth, 20 - 6.4 + 1},
		"between two tiles":              {above, []collision.Collider{rect(-16, 20, 16, 16), rect(0, 20, 16, 16)}, steady(0, 2), depth, 20 - 6.4 + 1},
		"through a wall from the side":   {side, []collision.Collider{ground, rect(20, -99, 0.1, 99)}, steady(40, 0), func(p r3.Vec) float64 { return p.X }, 20 - 6.4 + 1},
		"flying":                         {side, []collision.Collider{ground}, steady(0, -3), height, jump},
		"up a wall of tiles":             {side, []collision.Collider{ground, rect(7, -16, 16, 16), rect(7, -32, 16, 16), rect(7, -48, 16, 16), rect(7, -64, 16, 16)}, steady(1, -3), height, jump},
		"a second jump at once":          {side, []collision.Collider{ground}, hops(5), height, jump},
		"a second jump at the top":       {side, []collision.Collider{ground}, hops(22), height, jump},
		"onto a floor out of reach":      {side, []collision.Collider{ground, oneWay(collision.DropThrough, rect(-400, -30, 800, 4))}, hops(22), height, jump},
		"down through a floor":           {side, []collision.Collider{noDrop}, steady(0.1, 10), depth, 1},
		"seeping through a floor":        {side, []collision.Collider{noDrop}, steady(0, 0.1), depth, 1},
		"into a floor at the limit":      {side, steep(1.15), steady(0.3, 0.3), under(1.15), 1},
		"into a floor too steep":         {side, steep(2), steady(1, 0.3), under(2), 1},
		"sideways into a sloping floor":  {side, []collision.Collider{slope}, steady(2, 0), func(p r3.Vec) float64 { return p.Y + p.X*math.Tan(0.5) }, 3},
	} {
		for seed := range uint64(*seeds) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				s, random, step := open(t, game.Type{Flat: c.flat}, gametest.Broadband(), c.colliders, gametest.WithSeed(seed)), rand.New(rand.NewPCG(seed, 0)), 0
				s.own(at(0, 0), scripts.SpeedLimit{Body: &character.Config{}}, func(control *bot.Control, _ float64) {
					c.move(control, random, step)
					step++
				})
				for range 240 {
					s.Step()
					if got := c.gain(s.transform().Position); got > c.most {
						t.Fatalf("it got to %v, which is %v where %v is allowed", s.transform().Position, got, c.most)
					}
				}
				if s.player.Player.Suspicion() == 0 {
					t.Error("it raised no suspicion")
				}
			})
		}
	}
}

func TestAJumpOffALedgeIsAllowedOnlyForAMoment(t *testing.T) {
	for late, allowed := range map[int]bool{1: true, 5: true, 12: false} {
		s, steps := open(t, game.Type{Flat: side}, gametest.WiFi(), []collision.Collider{rect(-100, 0, 120, 16)}), 0
		var state flat.State
		s.own(at(0, 0), scripts.SpeedLimit{Body: &character.Config{}}, func(c *bot.Control, dt float64) {
			if state.Airborne {
				steps++
			}
			state.Position, state.Velocity, state.Jump.Coyote = c.Position, c.Velocity, 1
			flat.Platformer(character.Config{}, s.player.Level(), &state, flat.Input{X: 1, Jump: steps >= late}, dt)
			c.Position, c.Velocity = state.Position, state.Velocity
		})
		top := 0.0
		for range 90 {
			s.Step()
			top = max(top, -s.transform().Position.Y)
		}
		if jumped := top > 10; jumped != allowed || (len(s.refusals) == 0) != allowed {
			t.Errorf("a jump %d steps late rose to %v, with the refusals %v", late, top, s.refusals)
		}
	}
}

// The rules are given no body and twice the speed, and the oracle is not.
func TestTheOracleCatchesBrokenRules(t *testing.T) {
	for guarantee, c := range map[string]struct {
		flat game.Flat
		by   r3.Vec
	}{"distance": {above, at(0, 4)}, "wall": {side, at(0, 0.5)}, "height": {side, at(0, -1)}} {
		var colliders []collision.Collider
		if c.flat.Side {
			colliders = append(colliders, oneWay(collision.NoDrop, rect(-50, 0, 100, 4)))
		}
		s := open(t, game.Type{Flat: c.flat}, gametest.Broadband(), colliders)
		s.own(at(0, 0), scripts.SpeedLimit{Max: 256}, func(control *bot.Control, _ float64) { control.Position = r3.Add(control.Position, c.by) })
		s.Oracle().Limit(s.entity, func() components.SpeedLimit { return components.SpeedLimit{Body: &character.Config{}} })
		s.Run(5 * time.Second)
		found := false
		for _, v := range s.Oracle().Violations() {
			found = found || v.Guarantee == guarantee
		}
		if !found {
			t.Errorf("the oracle found %v, and no breach of %q", s.Oracle().Violations(), guarantee)
		}
	}
}
