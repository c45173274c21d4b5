package game_test

import (
	"maps"
	"math"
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
)

var (
	glance   = game.NewRPC[struct{}]("glance")
	unitBall = components.Hitbox{Shape: collision.Sphere(0.5)}
)

// rollBall spawns a ball at z = 10 whose x is a function of server time in seconds.
func rollBall(r *game.Room, x func(float64) float64) ecs.Entity {
	e := r.Spawn(ecs.With(components.At(x(r.Now().Seconds()), 0, 10)), ecs.With(unitBall))
	s := r.On(e)
	s.OnUpdate(0, func() { s.Transform().Position.X = x(r.Now().Seconds()) })
	return e
}

func raiseWall(r *game.Room, x, z, width float64) ecs.Entity {
	return r.Spawn(ecs.With(components.At(x, 0, z)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: width, Y: 9, Z: 0.01})}))
}

func TestARewindIsWhatTheCallerDrew(t *testing.T) {
	for name, stall := range map[string]time.Duration{"on time": 0, "after a stall": 200 * time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			d := openDuel(t, game.Schema{glance}, gametest.Link{Delay: 53 * time.Millisecond, Jitter: 5 * time.Millisecond})
			// It turns so sharply that the ticks between syncs are far from the line that clients draw.
			ball := rollBall(d.Game, func(t float64) float64 { return 5 * math.Sin(40*t) })
			var rewound, drawn []float64
			glance.Handle(d.scope, func(c *game.Call, _ struct{}) error {
				rewound = append(rewound, maps.Collect(c.Rewind().Hitboxes())[ball].Position.X)
				return nil
			})
			d.settle()
			for i := range 120 {
				if i == 60 {
					d.owner.Stall(stall)
				}
				drawn = append(drawn, d.owner.Entity(ball).Drawn().Position.X)
				bot.Send(d.mine(), glance, struct{}{})
				d.Step()
			}
			d.settle()
			if !slices.EqualFunc(rewound, drawn, func(a, b float64) bool { return math.Abs(a-b) < 0.0055 }) {
				t.Errorf("rewound to %.2f\ndrawn at %.2f", rewound, drawn)
			}
		})
	}
}

func TestACallThatIsTooOldIsRewoundOnlySoFar(t *testing.T) {
	for _, c := range []struct {
		setting, delay, age time.Duration
		tooOld              bool
	}{
		{0, 200 * time.Millisecond, 450 * time.Millisecond, false},
		{0, 400 * time.Millisecond, 500 * time.Millisecond, true},
		{time.Second, 400 * time.Millisecond, 850 * time.Millisecond, false},
		{game.None, 50 * time.Millisecond, 0, true},
	} {
		room := gametest.Open(t, game.Type{Name: "old", Schema: game.Schema{glance}, MaxRewind: c.setting})
		client := room.Join(gametest.Over(gametest.Link{Delay: c.delay}))
		age, tooOld := time.Hour, false
		glance.Handle(room.Game, func(call *game.Call, _ struct{}) error {
			age, tooOld = room.Game.Now()-call.Rewind().Time, call.Rewind().TooOld
			return nil
		})
		room.Run(3 * time.Second)
		bot.Send(client.Room(), glance, struct{}{})
		room.Run(time.Second)
		if (age-c.age).Abs() > 20*time.Millisecond || tooOld != c.tooOld {
			t.Errorf("%+v: rewound by %v, too old: %v", c, age, tooOld)
		}
	}
}

func TestTheHistoryCoversTheOldestShotsWaitOnATimeline(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "past"})
	ball := rollBall(room.Game, func(t float64) float64 { return t })
	room.Run(10 * time.Second)
	for range 4 {
		room.Step()
		for ago, want := range map[time.Duration]float64{0: 0, 5 * time.Millisecond: 0.005, 1990 * time.Millisecond: 1.99, time.Hour: 2} {
			got := maps.Collect(room.Game.Rewind(room.Game.Now() - ago).Hitboxes())[ball].Position
			expectNear(t, "the rewind by "+ago.String(), got, r3.Vec{X: room.Game.Now().Seconds() - want, Z: 10}, 1e-6)
		}
	}
}

func TestALifeThatHasEndedIsNeverHit(t *testing.T) {
	for name, end := range map[string]func(*gametest.Room, ecs.Entity){
		"despawned":   func(r *gametest.Room, e ecs.Entity) { r.Game.Despawn(e) },
		"hitbox gone": func(r *gametest.Room, e ecs.Entity) { ecs.Remove[components.Hitbox](r.Game.World(), e) },
		"teleported":  func(r *gametest.Room, e ecs.Entity) { r.Game.Teleport(e, r3.Vec{Z: 20}) },
		"replaced": func(r *gametest.Room, e ecs.Entity) {
			r.Game.Despawn(e)
			rollBall(r.Game, func(float64) float64 { return 0 })
		},
		"revived": func(r *gametest.Room, e ecs.Entity) {
			ecs.Remove[components.Hitbox](r.Game.World(), e)
			r.Sync()
			r.Sync()
			ecs.Set(r.Game.World(), e, unitBall)
		},
	} {
		t.Run(name, func(t *testing.T) {
			room := gametest.Open(t, game.Type{Name: "lives"})
			ball := rollBall(room.Game, func(float64) float64 { return 0 })
			room.Run(time.Second)
			hits := func(at time.Duration) bool {
				_, hit := room.Game.Rewind(at).Ray(r3.Vec{}, r3.Vec{Z: 30})
				return hit
			}
			lastSync := room.Game.Now()
			expectEqual(t, "a hit in life", hits(lastSync-time.Millisecond), true)
			end(room, ball)
			for range 4 {
				expectEqual(t, "a hit on the old life", hits(lastSync-time.Millisecond), false)
				room.Step()
				expectEqual(t, "a hit between two lives", hits(lastSync+10*time.Millisecond), false)
			}
			expectEqual(t, "a hit on a new life", hits(room.Game.Now()-time.Millisecond), name != "despawned" && name != "hitbox gone")
		})
	}
}

func TestWallsBlockRaysSweepsAndOverlaps(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "walls"})
	ball := rollBall(room.Game, func(t float64) float64 { return 8 * (t - 1) })
	room.Run(1500 * time.Millisecond)
	past, to := room.Game.Rewind(time.Second), r3.Vec{Z: 20}
	pellet, blast := collision.Collider{Shape: collision.Sphere(0.25)}, collision.Collider{Shape: collision.Sphere(2), Position: r3.Vec{Z: 8}}
	expect := func(entity ecs.Entity, surface float64, blasted ...ecs.Entity) {
		t.Helper()
		ray, _ := past.Ray(r3.Vec{}, to)
		sweep, _ := past.Sweep(pellet, to)
		for _, hit := range []game.Hit{ray, sweep} {
			expectEqual(t, "what was struck", hit.Entity, entity)
			expectEqual(t, "whether it is a wall", hit.Wall, entity != ball)
			expectNear(t, "the hit", hit.Point, r3.Vec{Z: surface}, 1e-4)
		}
		expectList(t, "those in the blast", slices.Collect(past.Overlap(blast)), blasted...)
	}
	behind := raiseWall(room.Game, 0, 12, 9)
	expect(ball, 9.5, ball)
	past.Skip = func(e ecs.Entity) bool { return e == ball }
	expect(behind, 11.995)
	past.Skip = nil
	expect(raiseWall(room.Game, 0, 9, 9), 8.995)
}

func TestATargetCannotCrossALastingSweep(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "crossing"})
	rollBall(room.Game, func(t float64) float64 { return 300 * (t - 0.51) })
	room.Run(time.Second)
	past, from, to := room.Game.Rewind(500*time.Millisecond), r3.Vec{Z: 9.9}, r3.Vec{Z: 10.1}
	_, hit := past.Ray(from, to)
	expectEqual(t, "a hit in an instant", hit, false)
	past.Lasting = 20 * time.Millisecond
	_, hit = past.Ray(from, to)
	expectEqual(t, "a hit over a tick", hit, true)
}

func TestAHitboxTurnsOnlyIfAsked(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "turning"})
	at, ahead := components.Transform{Rotation: components.Yaw(math.Pi / 2)}, r3.Vec{Z: 2}
	fixed := room.Game.Spawn(ecs.With(at), ecs.With(components.Hitbox{Offset: ahead}))
	turning := room.Game.Spawn(ecs.With(at), ecs.With(components.Hitbox{Offset: ahead, Turns: true}))
	room.Run(time.Second)
	hitboxes := maps.Collect(room.Game.Rewind(510 * time.Millisecond).Hitboxes())
	expectNear(t, "the fixed hitbox", hitboxes[fixed].Position, ahead, 1e-9)
	expectNear(t, "the turning hitbox", hitboxes[turning].Position, r3.Vec{X: 2}, 1e-9)
}

func TestHistoryAndQueriesAllocateNothing(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "busy"})
	for range 50 {
		rollBall(room.Game, math.Sin)
	}
	room.Run(3 * time.Second)
	expectEqual(t, "the allocations in a sync", testing.AllocsPerRun(100, func() {
		room.Sync()
		room.Game.Rewind(room.Game.Now()-time.Second).Ray(r3.Vec{}, r3.Vec{Z: 20})
	}), 0)
}
