package game_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/scripts"
)

// A yard is a room that logs what its volumes hear: "+a" for an entry into a, and "-a" for an exit.
type yard struct {
	*gametest.Room
	t   *testing.T
	log []string
}

func openYard(t *testing.T, schema ...game.Entry) *yard {
	return &yard{Room: gametest.Open(t, game.Type{Name: "yard", Schema: schema}), t: t}
}

// slab is a volume across the x axis.
func slab(x, thickness float64) collision.Collider {
	return collision.Collider{Shape: collision.Box(r3.Vec{X: thickness, Y: 2, Z: 2}), Position: r3.Vec{X: x, Y: 1}}
}

func (y *yard) add(s *game.Scope, name string, region collision.Collider) *game.Volume {
	v := s.AddVolume(region)
	v.OnEnter(func(ecs.Entity) { y.log = append(y.log, "+"+name) })
	v.OnExit(func(e ecs.Entity) {
		y.log = append(y.log, "-"+name)
		if !y.Game.World().Alive(e) || !y.Game.World().Alive(s.Entity()) {
			y.t.Errorf("an entity was gone before its exit from %s", name)
		}
	})
	return v
}

func (y *yard) spawn(x float64, parts ...ecs.Part) *game.Scope {
	return y.Game.On(y.Game.Spawn(append(parts, ecs.With(components.At(x, 0, 0)))...))
}

// expect runs a tick, and checks what was heard since the last check.
func (y *yard) expect(want ...string) {
	y.t.Helper()
	y.Step()
	expectList(y.t, "the crossings", y.log, want...)
	y.log = nil
}

func TestAFastMoverCrossesThinVolumesInOrder(t *testing.T) {
	y := openYard(t)
	far := y.add(y.Game.Scope, "far", slab(900, 0))
	y.add(y.Game.Scope, "near", slab(10, 0.01))
	y.add(y.Game.Scope, "wide", slab(500, 900))
	e := y.spawn(0)
	y.expect()
	e.Transform().Position.X = 1000
	y.expect("+near", "-near", "+wide", "+far", "-far", "-wide")
	e.Transform().Position.X = 900
	y.expect("+wide", "+far")
	y.expect()
	expectList(t, "those inside", far.Inside(), e.Entity())
	expectEqual(t, "Contains", far.Contains(e.Entity()), true)
}

func TestATeleportCountsOnlyAtItsEnds(t *testing.T) {
	y := openYard(t)
	for i, name := range []string{"a", "b", "c", "d"} {
		y.add(y.Game.Scope, name, slab(float64(10*i), 2))
	}
	e := y.spawn(20)
	y.expect("+c")
	y.Game.Teleport(e.Entity(), r3.Vec{})
	y.expect("-c", "+a")
	y.Game.Teleport(e.Entity(), r3.Vec{X: 0.5})
	y.expect()
	e.Transform().Position.X = 15
	y.Game.Teleport(e.Entity(), r3.Vec{X: 25})
	e.Transform().Position.X = 35
	y.expect("-a", "+b", "-b", "+d", "-d")
}

func TestAVolumeMovesAndTurnsWithItsEntity(t *testing.T) {
	y := openYard(t)
	carrier, e := y.spawn(0), y.spawn(50)
	y.add(carrier, "ahead", slab(5, 1))
	y.add(carrier, "own", slab(0, 1))
	y.expect()
	carrier.Transform().Position.X = 100
	y.expect("+ahead", "-ahead", "+own", "-own")
	y.Game.Teleport(carrier.Entity(), r3.Vec{X: 45})
	y.expect("+ahead")
	for range 3 { // side by side, however fast
		carrier.Transform().Position.X += 10
		e.Transform().Position.X += 10
		y.expect()
	}
	carrier.Transform().Rotation = components.Yaw(math.Pi)
	y.expect("-ahead")
	y.Game.Teleport(e.Entity(), r3.Vec{X: 70})
	y.expect("+ahead")
}

func TestEveryWayOutIsAnExit(t *testing.T) {
	for name, leave := range map[string]func(y *yard, v *game.Volume, carrier *game.Scope, c *gametest.Client, e ecs.Entity){
		"a despawn": func(y *yard, _ *game.Volume, _ *game.Scope, _ *gametest.Client, e ecs.Entity) { y.Game.Despawn(e) },
		"the volume's despawn": func(y *yard, _ *game.Volume, s *game.Scope, _ *gametest.Client, _ ecs.Entity) {
			y.Game.Despawn(s.Entity())
		},
		"Remove":         func(_ *yard, v *game.Volume, _ *game.Scope, _ *gametest.Client, _ ecs.Entity) { v.Remove(); v.Remove() },
		"a leave":        func(_ *yard, _ *game.Volume, _ *game.Scope, c *gametest.Client, _ ecs.Entity) { c.Leave() },
		"the room's end": func(y *yard, _ *game.Volume, _ *game.Scope, _ *gametest.Client, _ ecs.Entity) { y.Game.Close("over") },
		"no Transform": func(y *yard, _ *game.Volume, _ *game.Scope, _ *gametest.Client, e ecs.Entity) {
			ecs.Remove[components.Transform](y.Game.World(), e)
		},
	} {
		t.Run(name, func(t *testing.T) {
			y := openYard(t)
			client, carrier := y.Join(), y.spawn(0)
			v := y.add(carrier, "a", slab(0, 2))
			var left []*game.Player
			v.OnPlayerExit(func(p *game.Player, _ ecs.Entity) { left = append(left, p) })
			e := client.Player.Spawn(components.MayMoveUnchecked, ecs.With(components.At(0, 0, 0)))
			y.expect("+a")
			leave(y, v, carrier, client, e)
			y.Run(settling)
			y.expect("-a")
			expectList(t, "the players who left", left, client.Player)
			expectList(t, "those inside", v.Inside())
		})
	}
}

func TestAnEntityIsSensedAsItsHitboxOrAPoint(t *testing.T) {
	y := openYard(t)
	v, crate := y.Game.AddVolume(slab(0, 2)), ecs.With(components.Solid{Shape: collision.Sphere(1)})
	hitbox := ecs.With(components.Standing(0.4, 1.8))
	y.spawn(1.3)
	y.spawn(0, crate)
	want := []ecs.Entity{y.spawn(1).Entity(), y.spawn(1.3, hitbox).Entity(), y.spawn(0, crate, hitbox).Entity()}
	y.Step()
	inside := v.Inside()
	slices.SortFunc(inside, func(a, b ecs.Entity) int { return a.Index() - b.Index() })
	expectList(t, "those inside", inside, want...)
	expectPanic(t, "give it a Shape", func() { y.Game.AddVolume(collision.Collider{}) })
	expectPanic(t, "finite", func() { y.Game.AddVolume(slab(math.NaN(), 1)) })
}

func TestWhatAHandlerTeleportsGoesNoFurther(t *testing.T) {
	y := openYard(t)
	y.add(y.Game.Scope, "pit", slab(10, 1)).OnEnter(func(e ecs.Entity) { y.Game.Teleport(e, r3.Vec{X: -20}) })
	y.add(y.Game.Scope, "goal", slab(20, 1))
	y.add(y.Game.Scope, "portal", slab(-20, 1)).OnEnter(func(e ecs.Entity) { y.Game.Teleport(e, r3.Vec{X: 10}) })
	e := y.spawn(0)
	y.expect()
	e.Transform().Position.X = 20
	y.expect("+pit")
	y.expect("-pit", "+portal")
	y.expect("-portal", "+pit")
}

func TestAPrizeGoesToWhoeverReachesItFirstAndTiesAreShuffled(t *testing.T) {
	y := openYard(t)
	a, b := y.spawn(0), y.spawn(0)
	race := func(reachOfB float64) (winners []ecs.Entity) {
		coin := y.spawn(10)
		coin.AddVolume(slab(0, 1)).OnEnter(func(e ecs.Entity) {
			winners = append(winners, e)
			y.Game.Despawn(coin.Entity())
		})
		y.Game.Teleport(a.Entity(), r3.Vec{})
		y.Game.Teleport(b.Entity(), r3.Vec{})
		y.Step()
		a.Transform().Position.X, b.Transform().Position.X = 10, reachOfB
		y.Step()
		return winners
	}
	wins := 0
	for range 40 {
		expectList(t, "the winners", race(11), b.Entity())
		if slices.Equal(race(10), []ecs.Entity{a.Entity()}) {
			wins++
		}
	}
	if wins < 10 || wins > 30 {
		t.Errorf("the older entity won %d of 40 ties", wins)
	}
}

// Steps come in pairs and after a stall faster, so a tick may hold a corner.
func TestAPlayersPathIsFollowedRoundCorners(t *testing.T) {
	y := openYard(t)
	client := y.Join(gametest.Over(gametest.Mobile()))
	e := client.Player.Spawn(components.MayMoveUnchecked, ecs.With(components.At(0, 0, 0)))
	client.Player.Spawn(0, ecs.With(components.At(5, 0, 0))) // owned, and moved by nobody
	y.Run(settling)
	const steps = 240
	entries, exits, step := 0, 0, 0
	tip := y.Game.AddVolume(slab(5, 0.02))
	tip.OnPlayerEnter(func(p *game.Player, got ecs.Entity) {
		expectEqual(t, "the player", p, client.Player)
		expectEqual(t, "the entity", got, e)
		entries++
	})
	tip.OnPlayerExit(func(*game.Player, ecs.Entity) { exits++ })
	client.OnStep(func(float64) {
		step = min(step+1, steps)
		client.Entity(e).Control().Position.X = float64(step % 2 * 5)
	})
	y.Run(time.Second)
	client.Stall(500 * time.Millisecond)
	y.Run(6 * time.Second)
	expectList(t, "the entries and exits", []int{entries, exits}, steps/2, steps/2)
}

func TestAnInputDrivenPlayerEnters(t *testing.T) {
	room, client, cart := driveCart(t, Throttle{Power: 600})
	var entered []*game.Player
	room.Game.AddVolume(collision.Collider{Shape: collision.Sphere(0.01), Position: r3.Vec{X: 155, Z: 5}}).
		OnPlayerEnter(func(p *game.Player, _ ecs.Entity) { entered = append(entered, p) })
	room.Run(time.Second)
	expectNear(t, "the server", cart.Transform().Position, r3.Vec{X: 300, Z: 5}, 1e-6)
	expectList(t, "those who entered", entered, client.Player)
	if predicted, _ := bot.Predicted(client.Driven()[0], throttle); predicted.Fuel != 0 {
		t.Errorf("the client has %+v", predicted)
	}
}

func TestWhatIsDespawnedOnItsWayStillCrosses(t *testing.T) {
	y := openYard(t)
	for i, name := range []string{"a", "b", "c", "d"} {
		y.add(y.Game.Scope, name, slab(float64(10*i+10), 0.1))
	}
	y.Game.AddVolume(slab(35, 0.1)).OnEnter(func(e ecs.Entity) { y.Game.Despawn(e) })
	shot, caught := y.spawn(0), y.spawn(25)
	y.expect()
	shot.Transform().Position.X = 20
	y.Game.Despawn(shot.Entity())
	y.expect("+a", "-a", "+b", "-b")
	caught.Transform().Position.X = 50
	y.expect("+c", "-c")
}

func TestABundledControllerIsSensedAsItsBody(t *testing.T) {
	y := openYard(t, scripts.Walk)
	y.Game.Spawn(ecs.With(components.At(0, -0.5, 0)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 9, Y: 1, Z: 9})}))
	y.add(y.Game.Scope, "chest", collision.Collider{Shape: collision.Sphere(0.2), Position: r3.Vec{Y: 1.2}})
	y.add(y.Game.Scope, "above", collision.Collider{Shape: collision.Sphere(0.2), Position: r3.Vec{Y: 2.5}})
	client := y.Join()
	y.Game.Attach(client.Player.Spawn(0, ecs.With(components.At(0, 0, 0))), scripts.Character{})
	y.Step()
	y.expect("+chest")
}

func TestASpectatorsCameraIsNoPlayer(t *testing.T) {
	y := &yard{Room: gametest.Open(t, game.Type{Name: "yard", MaxSpectators: 1}), t: t}
	y.add(y.Game.Scope, "a", slab(0, 1)).OnPlayerEnter(func(*game.Player, ecs.Entity) { y.log = append(y.log, "prize") })
	y.Join(gametest.Spectating()).Player.Spawn(components.MayMoveUnchecked|components.WhileSpectating, ecs.With(components.At(0, 0, 0)))
	y.expect("+a")
}

// Handlers despawn, teleport and remove at random. Each of two listeners must still hear entries and exits
// by turns, and once all is still, the volumes must hold exactly what overlaps them.
func TestEntriesAndExitsStayPairedWhateverHandlersDo(t *testing.T) {
	for seed := range uint64(10) {
		y, dice := openYard(t), rand.New(rand.NewPCG(seed, 1))
		r, meddling := y.Game, true
		somewhere := func() r3.Vec { return r3.Vec{X: 20 * dice.Float64(), Z: 20 * dice.Float64()} }
		var all []ecs.Entity
		volumes, heard := map[ecs.Entity]*game.Volume{}, map[string]int{}
		meddle := func(e ecs.Entity) {
			other := all[dice.IntN(len(all))]
			switch n := dice.IntN(60); {
			case !meddling:
			case n < 2:
				r.Despawn([]ecs.Entity{e, other}[n])
			case n < 8:
				r.Teleport([]ecs.Entity{e, other}[n%2], somewhere())
			case n == 8 && volumes[other] != nil:
				volumes[other].Remove()
				delete(volumes, other)
			}
		}
		for tick := range 200 {
			e := r.Spawn(ecs.With(components.Transform{Position: somewhere()}))
			all = append(all, e)
			if tick%2 == 0 {
				volumes[e] = r.On(e).AddVolume(collision.Collider{Shape: collision.Sphere(3)})
				for listener := range 2 {
					count := func(by int) func(ecs.Entity) {
						return func(visitor ecs.Entity) {
							key := fmt.Sprint(listener, e, visitor)
							heard[key] += by
							if heard[key] != max(by, 0) {
								t.Fatalf("seed %d: %s is out of turn", seed, key)
							}
							meddle(visitor)
						}
					}
					volumes[e].OnEnter(count(1))
					volumes[e].OnExit(count(-1))
				}
			}
			if moved := r.On(all[dice.IntN(len(all))]).Transform(); moved != nil {
				moved.Position = somewhere()
			}
			y.Step()
		}
		meddling = false
		y.Step()
		for carrier, v := range volumes {
			for _, e := range all {
				a, b := r.On(carrier).Transform(), r.On(e).Transform()
				want := a != nil && b != nil && e != carrier && r3.Norm(r3.Sub(a.Position, b.Position)) < 3.002
				if v.Contains(e) != want || (heard[fmt.Sprint(1, carrier, e)] == 1) != want {
					t.Fatalf("seed %d: %v in the volume of %v is not %v", seed, e, carrier, want)
				}
			}
		}
	}
}

// A tick of 1,000 movers among 1,000 volumes, with and without the volumes.
func BenchmarkVolumes(b *testing.B) {
	for _, kind := range []string{"none", "still", "moving"} {
		b.Run(kind, func(b *testing.B) {
			room := gametest.Open(b, game.Type{Name: "yard"})
			r, dice := room.Game, rand.New(rand.NewPCG(1, 1))
			for i := range 1000 {
				at := components.At(200*dice.Float64(), 0, 200*dice.Float64())
				s := r.On(r.Spawn(ecs.With(at), ecs.With(components.Standing(0.4, 1.8))))
				s.OnUpdate(0, func() {
					sin, cos := math.Sincos(float64(i) + r.Now().Seconds())
					s.Transform().Position = r3.Add(at.Position, r3.Vec{X: 8 * cos, Z: 8 * sin})
				})
				switch kind {
				case "still":
					r.AddVolume(collision.Collider{Shape: collision.Sphere(2), Position: r3.Vec{X: 200 * dice.Float64(), Z: 200 * dice.Float64()}})
				case "moving":
					s.AddVolume(collision.Collider{Shape: collision.Sphere(2)})
				}
			}
			room.Run(time.Second)
			b.ReportAllocs()
			for b.Loop() {
				room.Step()
			}
		})
	}
}

func TestAMarkersVolumeSensesInAFlatRoom(t *testing.T) {
	door := level.Marker{Name: "door", Volume: collision.Collider{Shape: collision.Box(r3.Vec{X: 16, Y: 1, Z: 100}), Position: r3.Vec{X: 40, Y: 200}}}
	y := &yard{t: t, Room: gametest.Open(t, game.Type{Name: "town", Flat: game.Flat{Unit: 16, YDown: true}, Level: level.New(nil, door)})}
	y.add(y.Game.Scope, "door", y.Game.LevelAsset().Marker("door").Volume)
	client := y.Join(gametest.Over(gametest.WiFi()))
	e := client.Player.Spawn(components.MayMove, ecs.With(components.At(52, 0, 0))) // only the rim of its body passes through
	y.Game.Attach(e, scripts.SpeedLimit{Body: &character.Config{Radius: 5, Speed: 900}})
	client.OnStep(func(dt float64) {
		for _, mine := range client.Controlled() {
			mine.Control().Position.Y += 900 * dt
		}
	})
	y.Run(settling)
	y.expect("+door", "-door")
	expectRules(t, y.Room)
}

func TestAChildIsSensedWhereItsParentHasIt(t *testing.T) {
	y := &yard{t: t, Room: gametest.Open(t, game.Type{Name: "yard", Parenting: true})}
	y.add(y.Game.Scope, "a", slab(10, 1))
	parent, child := y.spawn(0), y.spawn(0)
	if err := y.Game.SetParent(child.Entity(), parent.Entity(), r3.Vec{X: 5}); err != nil {
		t.Fatal(err)
	}
	y.expect()
	parent.Transform().Position.X = 5
	y.expect("+a")
	y.Game.Teleport(parent.Entity(), r3.Vec{X: 50})
	y.expect("-a")
	y.Game.Teleport(parent.Entity(), r3.Vec{})
	y.expect()
}
