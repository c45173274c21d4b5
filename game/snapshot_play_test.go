package game_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"log/slog"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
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
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/snapshot"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/step"
)

type puck struct{ Position, Velocity r3.Vec }

func slidePucks(t *step.Tick[float32, puck]) {
	for _, m := range t.Members {
		m.State.Velocity.X += float64(m.Input) * t.Delta
		m.State.Position = r3.Add(m.State.Position, r3.Scale(t.Delta, m.State.Velocity))
	}
}

var (
	yardPucks = game.NewSet("pucks", slidePucks)
	yardGun   = game.NewTrigger("gun")
	yardHits  = game.NewProp[int]("hits")
	yardNews  = game.NewEvent[string]("news")
)

// playground has a little of everything: players who send positions, inputs or a set's inputs, by their option "by", and who shoot at a target.
func playground(speed float64) game.Type {
	animate := func(p *game.Player) {
		r := p.Room()
		var body ecs.Entity
		if !r.On(p.Entity()).Keep("body", &body) {
			may := map[string]components.Permission{"positions": components.MayMove}[p.Options["by"]]
			body = p.Spawn(may, ecs.With(components.At(0, 0, 0)), ecs.With(components.Standing(0.4, 1.8)))
			if p.Options["by"] != "set" {
				ecs.Set(r.World(), body, components.Hidden{})
			}
		}
		r.Attach(body, scripts.Weapon{Trigger: yardGun, Speed: 10, Radius: 0.1, OnHit: func(*scripts.Shot, game.Hit) { yardHits.Set(r, yardHits.Get(r)+1) }})
		switch p.Options["by"] {
		case "positions":
			r.Attach(body, scripts.SpeedLimit{Body: &character.Config{Speed: speed}})
		case "inputs":
			r.Attach(body, scripts.Character{Config: character.Config{Speed: speed}})
		case "set":
			yardPucks.Drive(r.On(body), puck{})
		}
	}
	attach := func(r *game.Room) {
		var ball ecs.Entity
		if !r.Keep("ball", &ball) {
			r.Spawn(ecs.With(components.At(0, -0.5, 0)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 900, Y: 1, Z: 900})}))
			r.Spawn(ecs.With(components.At(0, 0, 25)), ecs.With(components.Hitbox{Shape: collision.Box(r3.Vec{X: 900, Y: 50, Z: 1})}))
			ball = r.Spawn(ecs.With(components.At(0, 9, 0)))
		}
		yardPucks.Add(r.On(ball), puck{Velocity: r3.Vec{Z: -1}})
		r.OnJoin(animate)
		for _, p := range r.Players() {
			animate(p)
		}
	}
	kind := portable(game.Schema{scripts.Walk, yardPucks, yardGun, yardHits, yardNews}, attach)
	kind.Interest.Radius = 60
	return kind
}

// joinYard adds a client who runs and jumps for as long as the room lasts.
func joinYard(room *gametest.Room, by string, speed *float64) *gametest.Client {
	link := gametest.Link{Delay: 50 * time.Millisecond, Jitter: 5 * time.Millisecond}
	return room.Join(gametest.As(by, nil), gametest.WithOptions(map[string]string{"by": by}), gametest.Over(link), gametest.Before(func(c *gametest.Client) {
		bot.Predict(c.Client, scripts.Walk, func(*bot.Entity, scripts.WalkState) scripts.WalkInput { return scripts.WalkInput{X: 1, Jump: true} })
		bot.PredictSet(c.Client, yardPucks, func(*bot.Entity, puck) float32 { return 1 })
		c.OnStep(func(dt float64) {
			for _, e := range c.Controlled() {
				control := e.Control()
				state := character.State{Position: control.Position, Velocity: control.Velocity}
				character.Config{Speed: *speed}.WithDefaults().Step(c.Level(), &state, character.Input{X: 1, Jump: true}, dt)
				control.Position, control.Velocity = state.Position, state.Velocity
			}
		})
	}))
}

func bodyIn(room *gametest.Room, c *gametest.Client) (body *game.Scope) {
	ecs.NewQuery[components.Hitbox](room.Game.World()).Each(func(e ecs.Entity, _ *components.Hitbox) {
		if s := room.Game.On(e); s.Owner() == c.Player {
			body = s
		}
	})
	return body
}

func TestEveryKindOfMovementGoesOnThroughRestartsWithNoRefusal(t *testing.T) {
	gametest.CheckSnapshots(t, playground(6), func(room *gametest.Room) {
		var clients []*gametest.Client
		for _, by := range []string{"positions", "inputs", "set"} {
			c := joinYard(room, by, new(6.0))
			c.OnCorrection(func(_ *bot.Entity, correction bot.Correction) {
				if !correction.Reset {
					t.Errorf("the player who sends %s was corrected: %+v", by, correction)
				}
			})
			clients = append(clients, c)
		}
		room.Run(12 * time.Second)
		for _, c := range clients {
			if x := bodyIn(room, c).Transform().Position.X; x < 30 || c.Desyncs() > 0 {
				t.Errorf("the player who sends %s got to %v, with %d desyncs", c.Player.User, x, c.Desyncs())
			}
		}
		if len(room.Refusals) > 0 {
			t.Errorf("refusals: %+v", room.Refusals)
		}
	})
}

func TestABuildWithAnotherSpeedAppliesItToRestoredBodies(t *testing.T) {
	room, speed := gametest.Open(t, playground(4)), 4.0
	sender, driver := joinYard(room, "positions", &speed), joinYard(room, "inputs", &speed)
	room.Run(time.Second)
	limit := func() *components.SpeedLimit {
		return ecs.Get[components.SpeedLimit](room.Game.World(), bodyIn(room, sender).Entity())
	}
	limit().Max = 5
	room.Restart()
	if limit().Max != 5 {
		t.Errorf("the game's own change of the limit became %v", limit().Max)
	}
	room.RestartAs(playground(9))
	speed = 9
	room.Run(2 * time.Second)
	if got := scripts.Walk.State(bodyIn(room, driver)).Config.Speed; got != 9 || limit().Max != 9 || len(room.Refusals) > 0 {
		t.Errorf("speeds %v and %v, refusals %+v", got, limit().Max, room.Refusals)
	}
}

func TestAShotInFlightLandsAfterARestartOrIsRemovedIfNoWeaponTakesItUp(t *testing.T) {
	for _, c := range []struct {
		dies, adopts bool
		hits         int
	}{{false, false, 1}, {true, true, 1}, {true, false, 0}} {
		kind := playground(4)
		room := gametest.Open(t, kind)
		shooter := joinYard(room, "standing", new(0.0))
		room.Run(time.Second)
		body := bodyIn(room, shooter).Entity()
		bot.Ask(shooter.Entity(body), yardGun.Fire, game.Aim{Direction: r3.Vec{Z: 1}})
		room.Run(time.Second)
		if c.dies {
			room.Game.Despawn(body)
		}
		hooks := kind.Snapshot.(game.Snapshot[struct{}])
		kind.Snapshot = game.Snapshot[struct{}]{Restore: func(r *game.Room, none struct{}) {
			if c.adopts {
				scripts.Weapon{Trigger: yardGun, Speed: 10, OnHit: func(*scripts.Shot, game.Hit) { yardHits.Set(r, 1) }}.Adopt(r)
			}
			hooks.Restore(r, none)
		}}
		room.RestartAs(kind)
		room.Run(2 * time.Second)
		if hits, flying := yardHits.Get(room.Game), ecs.NewQuery[components.NoFollow](room.Game.World()).Count(); hits != c.hits || flying > 0 {
			t.Errorf("%+v: %d hits, and %d shots are left", c, hits, flying)
		}
	}
}

func TestASlowRoomAndItsSpectatorsGoOnThroughRestarts(t *testing.T) {
	say := game.NewRPC[string]("say")
	kind := portable(game.Schema{say, yardNews}, func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			if p.Spectator {
				p.SetView(game.View{Delay: time.Second})
			}
		})
		say.Handle(r, func(_ *game.Call, text string) error {
			yardNews.Send(r, text)
			return nil
		})
	})
	kind.TickRate = 4
	gametest.CheckSnapshots(t, kind, func(room *gametest.Room) {
		player, spectator := room.Join(), room.Join(gametest.Spectating())
		var heard, want string
		bot.On(player.Client, yardNews, func(_ *bot.Entity, text string) { heard += text })
		spectator.OnReceive = func(msg []byte) {
			if bytes.Contains(msg, fmt.Append(nil, "<", len(want)/4+10, ">")) {
				t.Error("the spectator was shown the present")
			}
		}
		for i := 11; i < 50; i++ {
			text := fmt.Sprint("<", i, ">")
			want += text
			reply := bot.Call(player.Room(), say, text)
			room.Until(time.Second, func() bool { return reply.Done })
			room.Run(130 * time.Millisecond)
		}
		if heard != want || spectator.Err != nil {
			t.Errorf("heard %q; the spectator has %v", heard, spectator.Err)
		}
	})
}

func TestTakingSnapshotsChangesNoByteOfPlay(t *testing.T) {
	play := func(taking bool) (received []byte) {
		room := gametest.Open(t, playground(6))
		for _, by := range []string{"positions", "inputs", "set"} {
			joinYard(room, by, new(6.0)).OnReceive = func(msg []byte) { received = append(received, msg...) }
		}
		for range 120 {
			room.Step()
			if taking {
				room.Snapshot()
			}
		}
		return received
	}
	if plain, taken := play(false), play(true); len(plain) == 0 || !bytes.Equal(plain, taken) {
		t.Error("the clients were sent other bytes")
	}
}

// busyYard has players in the air, a shot in flight and an event that is owed.
func busyYard(t gametest.TB) *gametest.Room {
	room := gametest.Open(t, playground(6))
	for _, by := range []string{"positions", "inputs", "set"} {
		c := joinYard(room, by, new(6.0))
		room.Run(300 * time.Millisecond)
		bot.Ask(c.Entity(bodyIn(room, c).Entity()), yardGun.Fire, game.Aim{Direction: r3.Vec{Z: 1}})
	}
	room.Run(500 * time.Millisecond)
	yardNews.Send(room.Game, "good news")
	return room
}

// The file is of a busyYard, and is never written again: every release must open it.
func TestASnapshotOfFormat1Opens(t *testing.T) {
	data, err := os.ReadFile("testdata/format1.snapshot")
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := game.Internals(host.Door{}).Compile(playground(6))
	if err != nil {
		t.Fatal(err)
	}
	seats := map[string]host.RestoredSeat{}
	for i := range 3 {
		seats[fmt.Sprint("guest-", i+1)] = host.RestoredSeat{Watcher: host.Unwatched{}}
	}
	controls := compiled.Open(host.Config{Restore: &host.Restore{Data: data, Seats: seats}})
	if why := controls.Status().Closed; why != nil {
		t.Fatal(why.Cause)
	}
	r := game.Internals(host.Door{}).RoomOf(controls)
	got := fmt.Sprint("tick ", r.Tick(), ", ", r.World().Len(), " entities, draws ", r.Rand().IntN(1000))
	ecs.NewQuery[components.Hitbox](r.World()).Each(func(e ecs.Entity, _ *components.Hitbox) {
		if s := r.On(e); s.Owner() != nil {
			got += fmt.Sprintf(", %s at %.2f", s.Owner().User, s.Transform().Position.X)
		}
	})
	for range 180 {
		controls.Step()
	}
	again, _ := controls.Snapshot(true)
	got += fmt.Sprint(", hits ", yardHits.Get(r), ", owed ", bytes.Count(again, []byte("good news")))
	if want := "tick 102, 13 entities, draws 109, set at 0.26, inputs at 6.43, positions at 9.02, hits 3, owed 3"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// reopen restores a snapshot with all its seats.
func reopen(t testing.TB, kind game.Type, data []byte) (host.Room, error) {
	t.Helper()
	compiled, err := game.Internals(host.Door{}).Compile(kind)
	if err != nil {
		t.Fatal(err)
	}
	restore := &host.Restore{Data: data, Seats: map[string]host.RestoredSeat{}}
	summary, _ := snapshot.Describe(data) // Open has the error
	for _, seat := range summary.Seats {
		restore.Seats[seat.Key] = host.RestoredSeat{Watcher: host.Unwatched{}}
	}
	room := compiled.Open(host.Config{Log: slog.New(slog.DiscardHandler), Restore: restore, Panicked: func(cause any) { t.Errorf("the room panicked: %v", cause) }})
	if why := room.Status().Closed; why != nil {
		return nil, why.Cause
	}
	return room, nil
}

// playsOn restores a playground, and plays it past a sync. A tick may refuse a value by name, as it would the game's own.
func playsOn(t testing.TB, data []byte) bool {
	t.Helper()
	room, err := reopen(t, playground(6), data)
	defer func() {
		if fault, ok := recover().(runtime.Error); ok {
			t.Errorf("%v\n%s", fault, debug.Stack())
		}
	}()
	for i := 0; err == nil && i < 4 && room.Status().Closed == nil; i++ {
		room.Step()
	}
	return err == nil
}

// Restoring gives an error or a room that plays, whatever lies behind a good checksum.
func FuzzRestore(f *testing.F) {
	good := busyYard(f).Snapshot()
	f.Add(good[:len(good)-crc32.Size])
	f.Fuzz(func(t *testing.T, body []byte) { playsOn(t, sealed(body)) })
}

// BenchmarkSnapshot has 5,000 entities, each with a transform, a component and a property. One in ten is a moving target.
func BenchmarkSnapshot(b *testing.B) {
	type Unit struct {
		Health int
		Goal   r3.Vec
	}
	label := game.NewProp[string]("label")
	kind := portable(game.Schema{label, game.Replicate[Unit]("unit")}, func(r *game.Room) {
		targets := ecs.NewQuery2[components.Transform, components.Hitbox](r.World())
		r.OnUpdate(0, func() {
			targets.Each(func(_ ecs.Entity, t *components.Transform, _ *components.Hitbox) { t.Position.X += 0.1 })
		})
	})
	room := gametest.Open(b, kind)
	r := room.Game
	for i := range 5000 {
		e := r.Spawn(ecs.With(components.At(r.Rand().Float64(), 0, r.Rand().Float64())), ecs.With(Unit{i, r3.Vec{X: r.Rand().Float64()}}))
		label.Set(r.On(e), "unit")
		if i%10 == 0 {
			ecs.Set(r.World(), e, components.Standing(0.4, 1.8))
		}
	}
	room.Join()
	room.Run(time.Second)
	data := room.Snapshot()
	b.Run("take", func(b *testing.B) {
		for b.Loop() {
			room.Snapshot()
		}
		b.ReportMetric(float64(len(data)), "bytes")
	})
	b.Run("restore", func(b *testing.B) {
		for b.Loop() {
			if err := restoreError(b, kind, data); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func TestAChangedByteGivesAnErrorOrARoom(t *testing.T) {
	good, random := busyYard(t).Snapshot(), rand.New(rand.NewPCG(1, 2))
	refused := 0
	for range 300 {
		body := bytes.Clone(good[:len(good)-crc32.Size])
		body[random.IntN(len(body))] = byte(random.IntN(256))
		if !playsOn(t, sealed(body)) {
			refused++
		}
	}
	if refused == 0 || refused == 300 {
		t.Errorf("%d of 300 were refused", refused)
	}
}

func sealed(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(bytes.Clone(body), crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
}
