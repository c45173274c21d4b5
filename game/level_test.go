package game_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/systems"
)

// yardWith has a floor at y = 0, and a wall whose near face is at an x.
func yardWith(wall float64) *level.Level {
	return level.New([]collision.Collider{
		{Shape: collision.Box(r3.Vec{X: 80, Y: 2, Z: 80}), Position: r3.Vec{Y: -1}},
		{Shape: collision.Box(r3.Vec{X: 0.5, Y: 20, Z: 80}), Position: r3.Vec{X: wall + 0.25}},
	}, level.Marker{Name: "start", Position: r3.Vec{X: 1}})
}

// wallOf returns where a level has the wall of yardWith.
func wallOf(l *collision.Level) float64 {
	hit, _ := l.Ray(r3.Vec{Y: 1}, r3.Vec{X: 64, Y: 1})
	return float64(float32(hit.Point.X))
}

func TestAJoinToFiveThousandBoxesIsUnderFiveKilobytes(t *testing.T) {
	random, boxes := rand.New(rand.NewPCG(1, 1)), make([]collision.Collider, 5000)
	for i := range boxes {
		boxes[i] = collision.Collider{Shape: collision.Box(r3.Vec{X: 1, Y: random.Float64(), Z: 1}), Position: r3.Vec{X: 500 * random.Float64(), Z: 500 * random.Float64()}}
	}
	kind, received := game.Type{Name: "city", Level: level.New(boxes)}, 0
	room := gametest.Open(t, kind)
	client := room.Join(gametest.Before(func(c *gametest.Client) { c.OnReceive = func(msg []byte) { received += len(msg) } }))
	room.Run(time.Second)
	t.Logf("%d bytes", received)
	if received == 0 || received >= 5000 {
		t.Errorf("the join and its first second took %d bytes", received)
	}
	if !slices.Equal(collidersIn(client.Level()), boxes) {
		t.Error("the client does not have the level")
	}
	if gametest.Open(t, kind).Game.Level().Base() != room.Game.Level().Base() {
		t.Error("two rooms do not share one index")
	}
}

// The lift keeps changing nearby, so moves are judged against a view of the past, which must have the asset too.
func TestTheChecksHoldAnOwnerToTheLevel(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "yard", Level: yardWith(6)})
	oracle, r := room.Oracle(), room.Game
	lift := r.On(r.Spawn(ecs.With(components.At(5, 2.3, 0)), ecs.With(components.Solid{Shape: collision.Sphere(0.2)})))
	r.AddSystem("lift", systems.Gameplay, func(r *game.Room) { lift.Transform().Position.Z = float64(r.Tick()%20) / 100 })
	client := room.Join(gametest.Over(gametest.WiFi()))
	e := client.Player.Spawn(components.MayMove, ecs.With(components.Transform{Position: r.LevelAsset().Marker("start").Position}))
	r.Attach(e, scripts.SpeedLimit{Body: &character.Config{}})
	room.Until(settling, func() bool { return len(client.Controlled()) == 1 })

	control, cheating := client.Entity(e).Control(), false
	state := character.State{Position: control.Position}
	client.OnStep(func(dt float64) {
		if cheating {
			control.Position.X += 4 * dt
			return
		}
		character.Config{}.Step(client.Level(), &state, character.Input{X: 1}, dt)
		control.Position = state.Position
	})
	room.Run(3 * time.Second)
	expectRules(t, room)
	expectNear(t, "the server", r.On(e).Transform().Position, r3.Vec{X: 5.6}, 0.05)

	cheating = true
	room.Run(3 * time.Second)
	if x := r.On(e).Transform().Position.X; x > 5.75 || len(room.Refusals) == 0 {
		t.Errorf("a walk through the wall reached x = %v, with %d refusals", x, len(room.Refusals))
	}
	if found := oracle.Violations(); len(found) > 0 {
		t.Errorf("the oracle found %v", found)
	}
}

func TestTheOracleSeesAWalkThroughTheLevel(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "yard", Level: yardWith(2)})
	oracle, client := room.Oracle(), room.Join()
	e := client.Player.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0)))
	room.Game.Attach(e, scripts.SpeedLimit{}) // which knows nothing of walls
	oracle.Limit(e, func() components.SpeedLimit { return components.SpeedLimit{Body: &character.Config{}} })
	room.Run(settling)
	client.OnStep(func(dt float64) { client.Entity(e).Control().Position.X += 4 * dt })
	room.Run(time.Second)
	if found := oracle.Violations(); !slices.ContainsFunc(found, func(f gametest.Finding) bool { return f.Guarantee == "wall" }) {
		t.Errorf("the oracle found only %v", found)
	}
}

// A page that is downloading the level applies no sync. One that is paused looks the same to the server.
func TestASlowDownloadCostsAPlayerNothing(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "yard", Level: yardWith(6), TickRate: 20, Schema: game.Schema{scripts.Walk}, Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			r.Attach(p.Spawn(components.MayMove, ecs.With(components.At(0, 1, 3))), scripts.SpeedLimit{Body: &character.Config{}})
			r.Attach(p.Spawn(0, ecs.With(components.At(0, 1, 0))), scripts.Character{})
		})
	}})
	client := room.Join(gametest.Before(func(c *gametest.Client) {
		c.Paused = true
		room.Game.After(2*time.Minute, func() { c.Paused = false })
	}))
	room.Run(300 * time.Millisecond)
	if trip := client.Player.RoundTrip(); trip > 200*time.Millisecond {
		t.Errorf("the download counts as a round trip of %v", trip)
	}
	room.Run(2 * time.Second)
	corrections := 0
	client.OnCorrection(func(*bot.Entity, bot.Correction) { corrections++ })
	bot.Predict(client.Client, scripts.Walk, func(*bot.Entity, scripts.WalkState) scripts.WalkInput { return scripts.WalkInput{X: 1} })
	room.Run(2 * time.Second)
	if client.Err != nil || corrections > 0 || client.Player.Suspicion() > 0 {
		t.Fatalf("the client has the error %v, %d corrections and a suspicion of %v", client.Err, corrections, client.Player.Suspicion())
	}
	expectNear(t, "its owner", client.Driven()[0].Drawn().Position, r3.Vec{X: 5.6}, 0.05)
}

func TestRoomsOfOneTypeHaveTheirOwnLevels(t *testing.T) { synctest.Test(t, roomsHaveTheirOwnLevels) }

func roomsHaveTheirOwnLevels(t *testing.T) {
	var seated *bot.Seated
	kind := game.Type{Name: "yard", Level: yardWith(6), Setup: func(r *game.Room) {
		if r.Name() == "wide" {
			r.SetLevel(yardWith(30))
			seated = bot.Seat(r, nil)
		}
	}}
	server := gametest.Serve(t, umpire.Config{}, kind)
	client := server.Join(bot.Options{})
	expectEqual(t, "the first room's wall", wallOf(client.Level()), 6)

	var onArrival float64
	client.OnMove(func() { onArrival = wallOf(client.Level()) })
	client.Player.Move(game.Destination{Type: "yard", Name: "wide"}, nil)
	server.Until(5*time.Second, func() bool { return onArrival != 0 })
	expectEqual(t, "the wall on arrival", onArrival, 30)
	expectEqual(t, "the seated bot's wall", wallOf(seated.Level()), 30)

	client.Drop()
	client.Resume()
	server.Until(5*time.Second, client.Joined)
	expectEqual(t, "the wall after a resume", wallOf(client.Level()), 30)
}

func TestSetLevelNamesWhatToChange(t *testing.T) {
	mesh, _ := collision.NewHeightField(make([]float64, 4), 2, 1)
	inSetup := func(own, other *level.Level, mentions string) {
		t.Helper()
		gametest.Open(t, game.Type{Name: "yard", Level: own, Setup: func(r *game.Room) {
			expectPanic(t, mentions, func() { r.SetLevel(other) })
		}})
	}
	inSetup(nil, yardWith(1), "set Type.Level")
	inSetup(yardWith(1), nil, "level.New(nil)")
	inSetup(yardWith(1), &level.Level{}, "level.New or level.Load")
	inSetup(yardWith(1), level.New([]collision.Collider{{Mesh: mesh}}), "one that has a mesh")
	room := gametest.Open(t, game.Type{Name: "yard", Level: level.New(nil)})
	expectPanic(t, "is for Setup", func() { room.Game.SetLevel(yardWith(1)) })
}
