package game_test

import (
	"fmt"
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
	"github.com/umpire/umpire/systems"
)

func collidersIn(l *collision.Level) (all []collision.Collider) {
	for _, c := range l.All() {
		all = append(all, c)
	}
	return all
}

// A solid at rest is not described at each sync, so each way of ending its rest must be noticed.
func TestClientsFollowASolidThatHasRested(t *testing.T) {
	cube := components.Solid{Shape: collision.Box(r3.Vec{X: 1, Y: 1, Z: 1})}
	colour := game.NewProp[string]("colour")
	room := gametest.Open(t, game.Type{Name: "walls", Schema: game.Schema{colour}, Interest: game.Interest{Radius: 20}})
	r, w := room.Game, room.Game.World()
	first := r.Spawn(ecs.With(components.At(1, 0, 0)), ecs.With(cube))
	far := r.Spawn(ecs.With(components.At(500, 0, 0)), ecs.With(cube))
	client := room.Join()
	for _, step := range []struct {
		name   string
		change func()
		solids int // that the client should then have
	}{
		{"nothing", func() {}, 2},
		{"a move through a pointer", func() { r.On(far).Transform().Position.X += 0.0001 }, 2},
		{"a turn", func() { r.On(far).Transform().Rotation = components.Yaw(1) }, 2},
		{"a shape through a pointer", func() { ecs.Get[components.Solid](w, far).Shape.Radius = 2 }, 2},
		{"a property, which moves it in memory", func() { colour.Set(r.On(first), "red") }, 2},
		{"hiding it", func() { ecs.Set(w, far, components.Groups{"secret"}) }, 1},
		{"showing it", func() { ecs.Remove[components.Groups](w, far) }, 2},
		{"removing its Solid", func() { ecs.Remove[components.Solid](w, far) }, 1},
		{"adding that again", func() { ecs.Set(w, far, cube) }, 2},
		{"both within a sync", func() {
			ecs.Remove[components.Solid](w, far)
			r.Level()
			ecs.Set(w, far, components.Solid{Shape: collision.Sphere(3)})
		}, 2},
		{"a despawn, and another in its place", func() {
			r.Despawn(far)
			far = r.Spawn(ecs.With(components.At(500, 0, 0)), ecs.With(cube))
		}, 2},
		{"removing its Transform", func() { ecs.Remove[components.Transform](w, far) }, 1},
	} {
		step.change()
		for range 4 {
			room.Sync()
		}
		want := collidersIn(r.Level())[:step.solids]
		if got := collidersIn(client.Level()); !slices.Equal(got, want) {
			t.Fatalf("after %s the client has %v, and should have %v", step.name, got, want)
		}
		if seen := client.Entity(far) != nil; step.name == "removing its Solid" && seen {
			t.Fatal("what is no longer solid is still seen from afar")
		}
	}
}

func TestAClientHearsThatARestingSolidTeleportedToWhereItWas(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "walls"})
	wall := room.Game.Spawn(ecs.With(components.At(1, 0, 0)), ecs.With(components.Solid{Shape: collision.Sphere(1)}))
	client := room.Join()
	room.Run(time.Second)
	var changed []string
	client.OnChange(func(_ *bot.Entity, name string) { changed = append(changed, name) })
	room.Game.Teleport(wall, r3.Vec{X: 1})
	room.Run(time.Second)
	if !slices.Contains(changed, "$teleports") {
		t.Errorf("it heard of %q", changed)
	}
}

// Whatever happens to solids, and however long they have rested, a client holds what the server has.
func TestRestingSolidsUnderSeededChanges(t *testing.T) {
	cube := components.Solid{Shape: collision.Box(r3.Vec{X: 1, Y: 1, Z: 1})}
	colour := game.NewProp[int32]("colour")
	room := gametest.Open(t, game.Type{Name: "walls", Schema: game.Schema{colour}})
	r, w, random := room.Game, room.Game.World(), rand.New(rand.NewPCG(1, 2))
	walls := make([]ecs.Entity, 40)
	for i := range walls {
		walls[i] = r.Spawn(ecs.With(components.At(float64(i), 0, 0)), ecs.With(cube))
	}
	runner := r.On(r.Spawn(ecs.With(components.At(0, 0, 0)))) // so that syncs have motion to code
	r.AddSystem("run", systems.Replication-1, func(*game.Room) { runner.Transform().Position.X = random.Float64() })
	changes := []func(e *ecs.Entity){
		func(e *ecs.Entity) { r.On(*e).Transform().Position.Y++ },
		func(e *ecs.Entity) { r.On(*e).Transform().Scale.X = float64(1 + random.IntN(2)) },
		func(e *ecs.Entity) { colour.Set(r.On(*e), random.Int32()) },
		func(e *ecs.Entity) { r.Teleport(*e, r.On(*e).Transform().Position) },
		func(e *ecs.Entity) { colour.Delete(r.On(*e)) },
		func(e *ecs.Entity) { ecs.Set(w, *e, components.Team(random.IntN(2))) },
		func(e *ecs.Entity) {
			ecs.Set(w, *e, components.Precision{Position: []float64{0.01, 0.001}[random.IntN(2)]})
		},
		func(e *ecs.Entity) { ecs.Remove[components.Precision](w, *e) },
		func(e *ecs.Entity) { ecs.Remove[components.Solid](w, *e) },
		func(e *ecs.Entity) { ecs.Set(w, *e, cube) },
	}
	for range 3 { // so that many are bare enough to rest
		changes = append(changes, func(e *ecs.Entity) {
			r.Despawn(*e)
			*e = r.Spawn(ecs.With(components.At(0, 0, 0)), ecs.With(cube))
		})
	}
	client := room.Join()
	others := len(client.Entities()) - len(walls)
	for round := range 300 {
		for range 3 {
			changes[random.IntN(len(changes))](&walls[random.IntN(len(walls))])
		}
		for range 4 {
			room.Sync()
		}
		for _, e := range walls {
			seen, want := client.Entity(e), r.On(e).Transform()
			if seen == nil || r3.Norm(r3.Sub(seen.Latest().Position, want.Position)) > 0.02 || seen.Latest().Scale != want.Scale ||
				seen.Team() != teamOf(w, e) || bot.Get(seen, colour) != colour.Get(r.On(e)) {
				t.Fatalf("in round %d the client has %+v of %v, which is at %v", round, seen, e, want)
			}
		}
		solids := len(collidersIn(client.Level()))
		if len(client.Entities()) != others+len(walls) || solids != len(collidersIn(r.Level())) || client.Desyncs() > 0 {
			t.Fatalf("in round %d the client has %d entities, %d solids and %d desyncs", round, len(client.Entities()), solids, client.Desyncs())
		}
	}
}

func teamOf(w *ecs.World, e ecs.Entity) components.Team {
	if team := ecs.Get[components.Team](w, e); team != nil {
		return *team
	}
	return 0
}

// BenchmarkStillSolids times the server's two ticks and one sync, in a room where one entity moves.
func BenchmarkStillSolids(b *testing.B) {
	for _, solids := range []int{0, 5000} {
		b.Run(fmt.Sprint(solids), func(b *testing.B) {
			room := gametest.Open(b, game.Type{Name: "walls"})
			r := room.Game
			for i := range solids {
				r.Spawn(ecs.With(components.At(float64(i%100), 0, float64(i/100))), ecs.With(components.Solid{Shape: collision.Sphere(0.4)}))
			}
			mover := r.On(r.Spawn(ecs.With(components.At(0, 5, 0))))
			var began time.Time
			var spent time.Duration
			r.AddSystem("begin", systems.Joins-1, func(*game.Room) { began = time.Now() })
			r.AddSystem("end", systems.Replication+1, func(*game.Room) { spent += time.Since(began) })
			room.Join()
			var all []time.Duration
			for b.Loop() {
				spent, mover.Transform().Position.X = 0, r.Rand().Float64()
				room.Sync()
				all = append(all, spent)
			}
			slices.Sort(all)
			b.ReportMetric(all[len(all)/2].Seconds()*1e6, "median-server-µs")
		})
	}
}
