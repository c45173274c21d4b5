package fog_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

// A client that tries everything on a hidden entity gets the same bytes at the same times, and the same blame, as if it did not exist.
func TestTwoWorldsThatDifferInAHiddenEntityLookTheSame(t *testing.T) {
	kinds := map[string]game.Type{
		"alone":   {},
		"teams":   {Sight: game.Sight{Shared: true}, Interest: game.Interest{Radius: 40}},
		"slow":    {TickRate: 4, FramesPerSync: 1, Sight: game.Sight{Range: 50}},
		"guesses": {Extrapolate: 250 * time.Millisecond},
	}
	for name, kind := range kinds {
		kind.Parenting = true
		absent, absentBlame := probe(t, kind, false)
		present, presentBlame := probe(t, kind, true)
		if len(absent) < 20 || !slices.Equal(absentBlame, presentBlame) {
			t.Errorf("%s: %d messages, with the refusals %v, and %v if it exists", name, len(absent), absentBlame, presentBlame)
		}
		for i := range max(len(absent), len(present)) {
			if i >= min(len(absent), len(present)) || !bytes.Equal(absent[i], present[i]) {
				t.Fatalf("%s: message %d differs:\n%q\n%q", name, i, absent[i:min(i+1, len(absent))], present[i:min(i+1, len(present))])
			}
		}
	}
}

// probe returns each message that a prying client gets, with its time, and the rules that it is refused by.
func probe(t *testing.T, kind game.Type, exists bool) (messages [][]byte, blame []string) {
	y := openYard(t, kind)
	viewer, rival := y.person(south, 1, gametest.Over(gametest.Broadband())), y.Join()
	rival.Player.SetTeam(2)
	open := y.monster(northEast)
	y.Run(time.Second)
	viewer.OnReceive = func(msg []byte) { messages = append(messages, fmt.Append(nil, y.Elapsed(), string(msg))) }

	secret, hat := rival.Player.Spawn(0, at(north), hitbox, hidden), y.Game.Spawn()
	if err := y.Game.SetParent(hat, secret, r3.Vec{Y: 2}); err != nil {
		t.Fatal(err)
	}
	for _, e := range []ecs.Entity{secret, hat} {
		s := y.Game.On(e)
		poke.Handle(s, func(*game.Call, struct{}) (ecs.Entity, error) { return e, nil }, game.Anyone(), game.Cooldown(time.Second))
		s.Every(250*time.Millisecond, func() {
			health.Set(s, health.Get(s)+1)
			shout.Send(s, "here")
			shout.SendTo(s, "you", viewer.Player)
			flash.Send(s, struct{}{})
			y.transform(secret).Position.X += 0.1
		})
	}
	if !exists {
		y.Game.Despawn(secret)
	}
	y.Game.On(open).Every(250*time.Millisecond, func() { y.transform(open).Position.X++ })

	hostile := viewer.Hostile()
	for i := range uint64(5) {
		for j, e := range []ecs.Entity{secret, hat} {
			call := gametest.Call{Entity: e, Name: "poke", Args: struct{}{}, ID: 1 + 4*i + 2*uint64(j)}
			again := call
			again.ID++
			hostile.Send(call, gametest.Step{Time: 200 * time.Millisecond}, again, gametest.Write{Entity: e, Name: "health", Value: int32(1)},
				gametest.Step{Time: time.Second / 60}, gametest.Move{Entity: e, Position: &south}, gametest.Destroy{Entity: e})
		}
		y.Run(time.Second)
	}
	hostile.Send(gametest.Resync{})
	y.Run(time.Second)
	y.Game.Despawn(hat)
	y.Run(time.Second)
	viewer.Player.Kick("that is all")
	y.Run(time.Second)
	for _, refusal := range y.Refusals {
		blame = append(blame, refusal.Rule)
	}
	return messages, blame
}

func TestOneThatJumpsOutOfSightIsNotFollowed(t *testing.T) {
	jumps := map[string]func(*yard, ecs.Entity){
		"a teleport": func(y *yard, e ecs.Entity) { y.Game.Teleport(e, north) },
		"a write":    func(y *yard, e ecs.Entity) { y.transform(e).Position = north },
	}
	for name, jump := range jumps {
		for wait := range 6 { // at each point of a sync, and of the time that it lingers
			for _, dies := range []bool{false, true} {
				y := openYard(t, game.Type{})
				viewer, monster := y.person(south, 0), y.monster(northEast)
				y.expect(viewer.Client, monster, true, "in the open")
				for range wait {
					y.Step()
				}
				held := viewer.Entity(monster)
				bot.On(viewer.Client.Client, shout, func(_ *bot.Entity, what string) { t.Errorf("after %s it shouted %q", name, what) })
				jump(y, monster)
				health.Set(y.Game.On(monster), 5)
				shout.Send(y.Game.On(monster), "I am here now")
				if dies {
					y.Game.Despawn(monster)
				}
				y.expect(viewer.Client, monster, false, "after "+name)
				if got := held.Latest().Position; r3.Norm(r3.Sub(got, northEast)) > 0.01 || bot.Has(held, health) {
					t.Errorf("after %s the client has it at %v, with the health %d", name, got, bot.Get(held, health))
				}
			}
		}
	}
}

// Whatever hidden entities do in a walled cell, a client outside is never told of them, and is told of the same things in the open.
func TestNothingInACellIsEverTold(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 19))
		y := openYard(t, game.Type{Parenting: true, Sight: game.Sight{Shared: seed%2 == 0}}, gametest.WithSeed(seed))
		cell := r3.Vec{X: 60}
		for _, side := range []r3.Vec{{X: 1}, {X: -1}, {Z: 1}, {Z: -1}} {
			y.box(r3.Add(cell, r3.Scale(6, side)), r3.Vec{X: 13 - 12*math.Abs(side.X), Y: 16, Z: 13 - 12*math.Abs(side.Z)}, 0)
		}
		viewer, inmate := y.person(r3.Vec{X: 60, Z: -20}, 1, gametest.Over(gametest.WiFi())), y.person(cell, 2)
		y.Game.Attach(inmate.body, scripts.Weapon{Trigger: rifle, Hitscan: seed%3 == 0, Speed: 60})
		viewer.walk(pacing(45, 75))
		secrets, gun := []ecs.Entity{inmate.body}, bot.Weapon{Trigger: rifle}
		inside := func() r3.Vec { return r3.Add(cell, r3.Vec{X: random.Float64()*8 - 4, Z: random.Float64()*8 - 4}) }
		y.Game.World().OnDespawn(func(e ecs.Entity) { secrets = append(secrets, e) }) // the projectiles too
		y.Run(time.Second)
		for range 400 {
			e := secrets[max(len(secrets)-1-random.IntN(8), 0)]
			switch act := random.IntN(12); {
			case act == 0:
				secrets = append(secrets, y.monster(inside()))
			case act == 1:
				gun.Fire(inmate.Entity(inmate.body), r3.Vec{X: random.NormFloat64(), Z: random.NormFloat64()})
			case act == 2 && random.IntN(8) == 0:
				viewer.Drop()
				viewer.Resume()
			case !y.Game.World().Alive(e):
			case act == 3:
				child := y.Game.Spawn()
				if y.Game.SetParent(child, e, r3.Vec{}) != nil {
					y.Game.Despawn(child)
				}
				secrets = append(secrets, child)
			case act == 4 && e != inmate.body:
				y.Game.Despawn(e)
			case act == 5 && y.Game.Parent(e).IsZero():
				y.Game.Teleport(e, inside())
			case act == 6:
				y.Game.RevealToTeam(e, time.Second, 2)
			case act == 7:
				flash.Send(y.Game.On(e), struct{}{})
			case act == 8:
				shout.SendTo(y.Game.On(e), "psst", viewer.Player)
			default:
				enemy.Set(y.Game.On(e), inmate.body)
				shout.Send(y.Game.On(e), "help")
			}
			for range random.IntN(3) {
				y.Step()
			}
		}
		y.Run(time.Second)
		viewer.NeverTold(secrets...)
		y.Game.Teleport(viewer.body, cell)
		y.Run(time.Second)
		if !viewer.Told(inmate.body) || viewer.Desyncs()+inmate.Desyncs() > 0 {
			t.Errorf("seed %d: told of the inmate from inside the cell %v, with %d desyncs", seed, viewer.Told(inmate.body), viewer.Desyncs()+inmate.Desyncs())
		}
	}
}

func TestASoundTellsOnlyItsCell(t *testing.T) {
	step := game.NewSound("step", 20, 4)
	y := openYard(t, game.Type{Schema: game.Schema{step}})
	near, far := y.person(south, 0), y.person(r3.Vec{X: -10, Z: -10.1}, 0)
	var heard []game.Noise
	bot.On(near.Client.Client, step.Heard, func(_ *bot.Entity, n game.Noise) { heard = append(heard, n) })
	bot.On(far.Client.Client, step.Heard, func(_ *bot.Entity, n game.Noise) { t.Errorf("%+v was heard from over 20 m off its cell's centre", n) })
	monster := y.monster(north)
	for _, p := range []r3.Vec{{X: -11.9, Z: 8.1}, {X: -8.1, Y: -0.001, Z: 11.9}, north} {
		y.Game.Teleport(monster, p)
		step.Play(y.Game.On(monster))
		y.Sync()
	}
	near.NeverTold(monster)
	y.Game.Reveal(monster, time.Second)
	y.Sync()
	step.Play(y.Game.On(monster))
	y.Sync()
	y.Game.Reveal(monster, 0)
	y.Game.Teleport(monster, r3.Vec{X: -12})
	y.expect(near.Client, monster, true, "beside the listener")
	y.Game.Teleport(monster, north)
	step.Play(y.Game.On(monster)) // which must not say that this is where it went
	y.Sync()
	coarse := game.Noise{Place: r3.Vec{X: -10, Y: 2, Z: 10}}
	if want := []game.Noise{coarse, coarse, coarse, {Place: coarse.Place, Entity: monster}, coarse}; !slices.Equal(heard, want) {
		t.Errorf("heard %+v, want %+v", heard, want)
	}
}

// The first hidden entity of a room may come at any moment, and so may the wall that it is behind.
func TestWallsHideBetweenSyncs(t *testing.T) {
	for name, kind := range map[string]game.Type{"quick": {}, "slow": {TickRate: 4, FramesPerSync: 2}} {
		for wait := range 2 {
			t.Run(fmt.Sprint(name, wait), func(t *testing.T) {
				y := openYard(t, kind)
				c := y.Join()
				c.Player.Spawn(0, at(south), hitbox)
				var secrets []ecs.Entity
				poke.Handle(y.Game, func(*game.Call, struct{}) (ecs.Entity, error) {
					place := north
					if len(secrets) > 0 {
						place = r3.Vec{X: -10, Z: -10}
						y.box(r3.Vec{X: -10, Z: -5}, r3.Vec{X: 20, Y: 16, Z: 1}, 0)
					}
					secrets = append(secrets, y.monster(place))
					shout.Send(y.Game.On(secrets[len(secrets)-1]), "I am born")
					return ecs.Entity{}, nil
				})
				for range 2 {
					y.Run(2 * time.Second)
					y.Sync()
					for range wait {
						y.Step()
					}
					bot.Ask(c.Room(), poke, struct{}{})
				}
				y.Run(2 * time.Second)
				c.NeverTold(secrets[0], secrets[1])
			})
		}
	}
}

func TestOnlyThoseWhoSeeAnEndAreToldOfIt(t *testing.T) {
	y := openYard(t, game.Type{Parenting: true, Sight: game.Sight{Shared: true}})
	left, witness, monster := y.person(south, 1), y.person(r3.Vec{X: -12, Z: 10}, 2), y.monster(northEast)
	y.hold(y.Game.Spawn(), monster)
	y.Run(time.Second)
	var told [2][]bool
	for i, p := range []person{left, witness} {
		p.OnRemove(func(_ *bot.Entity, destroyed bool) { told[i] = append(told[i], destroyed) })
	}
	y.Game.Teleport(monster, north)
	y.Game.Despawn(monster)
	y.Run(time.Second)
	if !slices.Equal(told[0], []bool{false, false}) || !slices.Equal(told[1], []bool{true, true}) || left.Desyncs()+witness.Desyncs() > 0 {
		t.Errorf("it and its hat were destroyed: %v for one whom it had left, and %v for a witness", told[0], told[1])
	}
}

func TestWhatIsDroppedStaysHidden(t *testing.T) {
	drops := map[string]func(*yard, ecs.Entity){
		"let go":   func(y *yard, e ecs.Entity) { y.Game.Unparent(e) },
		"put down": func(y *yard, e ecs.Entity) { y.Game.Teleport(e, r3.Add(north, r3.Vec{X: 1})) },
	}
	ends := map[string]func(*yard, ecs.Entity){
		"picked up":  func(y *yard, e ecs.Entity) { y.hold(e, y.Game.Spawn(at(north))) },
		"sent home":  func(y *yard, e ecs.Entity) { y.Game.Teleport(e, r3.Vec{X: -10, Z: 30}) },
		"made solid": func(y *yard, e ecs.Entity) { ecs.Set(y.Game.World(), e, components.Solid{Shape: collision.Sphere(1)}) },
	}
	for how, drop := range drops {
		for then, end := range ends {
			y := openYard(t, game.Type{Parenting: true})
			viewer, witness, monster := y.person(south, 0), y.person(r3.Vec{X: -12, Z: 10}, 0), y.monster(north)
			torch := y.hold(y.Game.Spawn(), monster)
			y.Game.On(monster).OnDetach(func() { drop(y, torch) })
			y.Sync()
			y.Game.Despawn(monster)
			y.expect(witness.Client, torch, true, how)
			viewer.NeverTold(torch)
			end(y, torch)
			y.expect(viewer.Client, torch, true, how+" and "+then)
		}
	}
}
