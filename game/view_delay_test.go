package game_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/wire"
)

var (
	matchTick = game.NewProp[uint64]("matchTick")
	banner    = game.NewProp[[]byte]("banner")
	cheer     = game.NewEvent[uint64]("cheer")
	whatTick  = game.NewRequest[struct{}, uint64]("whatTick")
)

// broadcast is a match whose state says which tick it is, and whose spectators are delayed unless they ask to be live.
func broadcast(delay time.Duration) game.Type {
	return game.Type{
		Name: "broadcast", MaxSpectators: 3, Schema: game.Schema{matchTick, banner, cheer, whatTick},
		Setup: func(r *game.Room) {
			r.OnUpdate(1, func() { matchTick.Set(r, r.Tick()) })
			whatTick.Handle(r, func(*game.Call, struct{}) (uint64, error) { return r.Tick(), nil }, game.Spectators())
			r.OnJoin(func(p *game.Player) {
				if p.Spectator && p.Options["live"] == "" {
					p.SetView(game.View{Delay: delay})
				}
			})
		},
	}
}

func watchingLive() []gametest.JoinOption {
	return []gametest.JoinOption{gametest.Spectating(), gametest.WithOptions(map[string]string{"live": "yes"})}
}

func expectBehind(t *testing.T, when string, room *gametest.Room, c *gametest.Client, ticks uint64) {
	t.Helper()
	room.Sync()
	expectEqual(t, when+", the delay in ticks", room.Game.Tick()-bot.Get(c.Room(), matchTick), ticks)
	expectEqual(t, when+", the client's own tick", c.Tick(), bot.Get(c.Room(), matchTick))
}

func TestADelayHoldsFromTheFirstSyncAndThroughAResume(t *testing.T) {
	room := gametest.Open(t, broadcast(2*time.Minute))
	room.Join()
	var notices []string
	fan := room.Join(gametest.Spectating(), gametest.Before(func(c *gametest.Client) {
		c.OnNotice(func(kind, _ string) { notices = append(notices, kind) })
	}))
	expectList(t, "the notices", notices, "delay")
	expectBehind(t, "at first", room, fan, 7200)

	late := room.Join()
	room.Run(time.Second)
	if fan.Entity(late.Me().ID()) != nil {
		t.Error("the spectator has been told of a join")
	}
	fan.Drop()
	room.Run(5 * time.Second)
	fan.Resume()
	expectBehind(t, "after a resume", room, fan, 7200)
	fan.Stall(4 * time.Second)
	room.Run(5 * time.Second)
	expectBehind(t, "after a stall", room, fan, 7200)
	fan.SendRaw([]byte{byte(wire.OpResync)})
	room.Run(2 * time.Second)
	expectBehind(t, "after a resync", room, fan, 7200)
	expectRules(t, room, "desync")
	expectEqual(t, "the count of desyncs", fan.Desyncs(), 0)
}

func TestADelayedSpectatorNeitherStallsNorIsBlamed(t *testing.T) {
	room := gametest.Open(t, broadcast(10*time.Second))
	room.Game.OnStall(func(*game.Player) { t.Error("the room took the spectator for stalled") })
	room.Game.OnJoin(func(p *game.Player) {
		p.Spawn(components.MayMoveUnchecked|components.WhileSpectating, ecs.With(components.At(0, 0, 0)))
	})
	fan := room.Join(gametest.Spectating(), gametest.Over(gametest.Broadband()))
	fan.OnStall(func(bool) { t.Error("the spectator took the room for stalled") })
	camera := fan.Controlled()[0]
	fan.OnStep(func(dt float64) { camera.Control().Position.X += dt })
	room.Run(15 * time.Second)

	if trip := fan.Player.RoundTrip(); trip > 300*time.Millisecond {
		t.Errorf("the round trip is %v", trip)
	}
	if behind := float64(fan.Tick()) - camera.DrawnTick(); behind < 0 || behind > 10 {
		t.Errorf("the spectator draws %v ticks behind their newest sync", behind)
	}
	expectNear(t, "the server", ecs.Get[components.Transform](room.Game.World(), camera.ID()).Position, r3.Vec{X: 15}, 0.3)
	expectRules(t, room)
}

func TestAReplyWaitsOutTheDelayAndComesOnce(t *testing.T) {
	room := gametest.Open(t, broadcast(3*time.Second))
	fan := room.Join(gametest.Spectating())
	asked, reply := room.Game.Tick(), bot.Ask(fan.Room(), whatTick, struct{}{})
	room.Run(time.Second)
	fan.Drop()
	fan.Resume()
	room.Until(4*time.Second, func() bool { return reply.Done })
	if reply.Err != nil || reply.Value > asked+6 || room.Game.Tick() < reply.Value+180 {
		t.Errorf("a call of tick %d was answered with %d at %d: %v", asked, reply.Value, room.Game.Tick(), reply.Err)
	}
}

func TestADelayCanBeginGrowAndShrink(t *testing.T) {
	room := gametest.Open(t, broadcast(0))
	runner := room.Game.Spawn(ecs.With(components.At(0, 0, 0)))
	fan := room.Join(gametest.Spectating())
	fan.OnStall(func(bool) { t.Error("the spectator took a wait for a stall") })
	var sent, heard []uint64
	bot.On(fan.Client, cheer, func(_ *bot.Entity, tick uint64) { heard = append(heard, tick) })
	cheering := room.Game.Every(100*time.Millisecond, func() {
		sent = append(sent, room.Game.Tick())
		cheer.Send(room.Game, room.Game.Tick())
	})
	for _, delay := range []time.Duration{2 * time.Second, 5 * time.Second, time.Second, 0} {
		before := fan.Player.View().Delay
		fan.Player.SetView(game.View{Delay: delay})
		room.Run(max(delay-before, 0) + 500*time.Millisecond)
		expectBehind(t, fmt.Sprint("with ", delay), room, fan, max(uint64(delay.Seconds()*60), 2))
		room.Step()
		if behind := float64(fan.Tick()) - fan.Entity(runner).DrawnTick(); behind < 0.5 || behind > 6 {
			t.Errorf("with %v, the spectator draws %v ticks behind their newest sync", delay, behind)
		}
	}
	cheering.Stop()
	room.Run(time.Second)
	expectList(t, "the events", heard, sent...)
}

func TestADelayIsOnlyForSpectatorsAndHasALimit(t *testing.T) {
	room := gametest.Open(t, broadcast(0))
	player, fan := room.Join().Player, room.Join(gametest.Spectating()).Player
	expectPanic(t, "p.Spectator", func() { player.SetView(game.View{Delay: time.Second}) })
	expectPanic(t, "outside", func() { fan.SetView(game.View{Delay: game.MaxDelay + 1}) })
	expectPanic(t, "outside", func() { fan.SetView(game.View{Delay: -1}) })
}

func TestAKickShowsADelayedSpectatorNothingOfThePresent(t *testing.T) {
	room := gametest.Open(t, broadcast(time.Second))
	fan := room.Join(gametest.Spectating())
	last := fan.Tick()
	fan.Player.Kick("bye")
	room.Run(2 * time.Second)
	if fan.Err == nil || fan.Err.Code != "kicked" || fan.Tick() != last {
		t.Errorf("the spectator went from tick %d to %d, and ended with %v", last, fan.Tick(), fan.Err)
	}
}

func TestADelayedSpectatorSeesAMatchToItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kind := broadcast(5 * time.Second)
		server := gametest.Serve(t, umpire.Config{EmptyRoomTimeout: time.Second}, kind)
		player := server.Join(bot.Options{})
		fan := server.Join(bot.Options{Room: player.RoomID(), Spectate: true})
		room, left, ended := player.Player.Room(), 0, uint64(0)
		room.OnLeave(func(*game.Player) { left, ended = left+1, room.Tick() })
		room.OnResume(func(*game.Player) { t.Error("a hook ran after the end") })
		var heard []uint64
		bot.On(fan.Client, cheer, func(_ *bot.Entity, goals uint64) { heard = append(heard, goals) })
		cheer.Send(room, 3)
		room.Close("Red wins")
		server.Run(time.Second)
		if player.Err == nil || left != 2 || fan.Err != nil || len(heard) > 0 {
			t.Fatalf("a second after the end, the player has %v and the spectator %v and %v, and %d have left", player.Err, fan.Err, heard, left)
		}

		room.Post(func() { t.Error("a posted function ran after the end") })
		if late := server.Join(bot.Options{Room: player.RoomID(), Spectate: true}); late.Err == nil {
			t.Error("a spectator joined after the end")
		}
		if next := server.Join(bot.Options{}); next.Err != nil || next.RoomID() == player.RoomID() {
			t.Errorf("a new player got room %q: %v", next.RoomID(), next.Err)
		}
		fan.Drop()
		server.Run(time.Second)
		fan.Resume()
		server.Until(5*time.Second, func() bool { return fan.Err != nil })
		expectEqual(t, "the reason", fan.Err.Message, "Red wins")
		expectEqual(t, "the last tick shown", bot.Get(fan.Room(), matchTick), ended)
		expectList(t, "the events", heard, 3)
		server.Run(time.Second)
		expectEqual(t, "the count of rooms", len(server.Rooms(kind)), 1)
		expectEqual(t, "the count of leaves", left, 2)
	})
}

func TestALongDelayOutlastsTheLinksPatienceAndANewPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := gametest.Serve(t, umpire.Config{}, broadcast(time.Minute))
		player := server.Join(bot.Options{})
		var waits []time.Duration
		options := bot.Options{Room: player.RoomID(), Spectate: true, OnDelay: func(d time.Duration) { waits = append(waits, d) }}
		first := server.Join(options, gametest.As("fan", nil))
		bot.Ask(first.Room(), whatTick, struct{}{})
		server.Run(time.Second)
		first.Drop()
		server.Run(time.Second)

		room := player.Player.Room()
		again := server.Join(options, gametest.As("fan", nil))
		expectList(t, "the waits", waits, time.Minute, 0)
		if behind := room.Tick() - bot.Get(again.Room(), matchTick); behind < 3600 || behind > 3604 {
			t.Errorf("the new page is %d ticks behind", behind)
		}
		asked, reply := room.Tick(), bot.Ask(again.Room(), whatTick, struct{}{}) // it has the id of the old page's call
		server.Until(61*time.Second, func() bool { return reply.Done })
		if reply.Err != nil || reply.Value < asked {
			t.Errorf("a call of tick %d was answered with %d: %v", asked, reply.Value, reply.Err)
		}
	})
}

func TestAStopDoesNotWaitForADelayOrCutItShort(t *testing.T) {
	room := gametest.Open(t, broadcast(time.Minute))
	fan := room.Join(gametest.Spectating())
	room.Game.Close("over")
	room.Run(time.Second)
	last := fan.Tick()
	room.Drain(time.Minute)
	room.Until(time.Second, func() bool { return fan.Err != nil })
	if fan.Err.Code != "shutdown" || fan.Tick() > last+2 {
		t.Errorf("the spectator went from tick %d to %d, and ended with %v", last, fan.Tick(), fan.Err)
	}
}

func TestASlowRoomPlaysOutItsDelayAndReplays(t *testing.T) {
	kind := broadcast(3 * time.Second)
	kind.TickRate, kind.FramesPerSync = 4, 2
	setup := kind.Setup
	kind.Setup = func(r *game.Room) {
		setup(r)
		r.After(5*time.Second, func() { r.Close("over") })
	}
	room := gametest.Open(t, kind, gametest.WithRecording())
	player := room.Join()
	fan := room.Join(gametest.Spectating())
	room.Until(5*time.Second, func() bool { return player.Err != nil })
	fan.Drop()
	room.Run(time.Second)
	fan.Resume()
	room.Until(3*time.Second, func() bool { return fan.Err != nil })
	expectEqual(t, "the reason", fan.Err.Message, "over")
	expectEqual(t, "the last tick shown", bot.Get(fan.Room(), matchTick), bot.Get(player.Room(), matchTick))

	file := filepath.Join(t.TempDir(), "match")
	room.SaveRecording(file)
	replay := gametest.OpenRecording(t, kind, file)
	replay.Finish()
	if err := replay.Difference(); err != nil {
		t.Error(err)
	}
}

func TestADelayOutlivesARestart(t *testing.T) {
	kind := broadcast(2 * time.Second)
	kind.Snapshot = game.Snapshot[struct{}]{Restore: func(r *game.Room, _ struct{}) { kind.Setup(r) }}
	room := gametest.Open(t, kind)
	room.Join()
	fan := room.Join(gametest.Spectating())
	reply := bot.Ask(fan.Room(), whatTick, struct{}{})
	room.Run(time.Second)
	room.Restart()
	expectBehind(t, "after a restart", room, fan, 120)
	room.Until(3*time.Second, func() bool { return reply.Done })
	expectEqual(t, "the count of desyncs", fan.Desyncs(), 0)
	expectRules(t, room)
}

func TestADelayThatHoldsTooMuchLeavesAGap(t *testing.T) {
	var log strings.Builder
	room := gametest.Open(t, broadcast(3*time.Second), gametest.WithLog(slog.New(slog.NewTextHandler(&log, nil))))
	fan := room.Join(gametest.Spectating())
	received, gaps := 0, 0
	fan.OnReceive = func(msg []byte) { received += len(msg) }
	fan.OnNotice(func(kind, _ string) { gaps += strings.Count(kind, "gap") })
	for i := range 40 { // 40 MiB in all
		banner.Set(room.Game, slices.Repeat([]byte{byte(i)}, 1<<20))
		cheer.Send(room.Game, 0)
		room.Sync()
	}
	banner.Set(room.Game, nil)
	room.Run(8 * time.Second)
	expectBehind(t, "afterwards", room, fan, 180)
	if received > 18<<20 || gaps != 1 || strings.Count(log.String(), "View.Delay") != 1 {
		t.Errorf("the spectator got %d MiB and %d notices of a gap, and the log has %q", received>>20, gaps, log.String())
	}
}

// A testimony is what a client held after each regular sync, and the events and ends that it was told of.
type testimony struct {
	states map[uint64]string
	events []string
	ends   map[ecs.Entity]bool
}

func testify(c *gametest.Client, into *testimony) {
	c.Immediate = true
	*into = testimony{states: map[uint64]string{}, ends: map[ecs.Entity]bool{}}
	bot.On(c.Client, cheer, func(e *bot.Entity, n uint64) { into.events = append(into.events, fmt.Sprint(e.ID(), n)) })
	c.OnRemove(func(e *bot.Entity, destroyed bool) { into.ends[e.ID()] = destroyed })
	c.OnReceive = func([]byte) {
		if _, noted := into.states[c.Tick()]; noted || !c.Joined() {
			return
		}
		var state []string
		for _, e := range c.Entities() {
			if e.HasTransform() {
				state = append(state, fmt.Sprint(e.ID(), e.Latest().Position))
			}
		}
		slices.Sort(state)
		into.states[c.Tick()] = strings.Join(state, " ")
	}
}

func TestADelayedSpectatorIsShownWhatALiveOneWas(t *testing.T) {
	for seed := range uint64(8) {
		kind := broadcast(4 * time.Second)
		kind.Interest.Radius, kind.Parenting, kind.TickRate = 12, true, 60
		if seed%2 == 1 {
			kind.TickRate, kind.FramesPerSync = 4, 1
		}
		room := gametest.Open(t, kind, gametest.WithSeed(seed))
		r, random := room.Game, rand.New(rand.NewPCG(seed, 0))
		eye := r.Spawn(ecs.With(components.At(0, 0, 0)))
		r.OnJoin(func(p *game.Player) { p.Follow(eye) })
		var was, shown testimony
		live := room.Join(append(watchingLive(), gametest.Before(func(c *gametest.Client) { testify(c, &was) }))...)
		fan := room.Join(gametest.Spectating(), gametest.Over(gametest.WiFi()), gametest.Before(func(c *gametest.Client) { testify(c, &shown) }))

		var things []ecs.Entity
		events := uint64(0)
		stir := func() {
			things = slices.DeleteFunc(things, func(e ecs.Entity) bool { return !r.World().Alive(e) })
			things = append(things, r.Spawn(ecs.With(components.At(random.Float64()*40, 0, 0))))
			e := things[random.IntN(len(things))]
			events++
			cheer.Send(r.On(e), events)
			switch random.IntN(4) {
			case 0, 1:
				r.World().Despawn(e)
			case 2:
				_ = r.SetParent(things[len(things)-1], e, r3.Vec{Y: 1}) // it may be e itself
			}
		}
		whatTick.Handle(r.On(live.Me().ID()), func(*game.Call, struct{}) (uint64, error) { stir(); return 0, nil }, game.Spectators())
		r.OnUpdate(1, func() {
			for _, e := range things {
				if at := ecs.Get[components.Transform](r.World(), e); at != nil && r.Parent(e).IsZero() {
					at.Position.Z += 8 / float64(kind.TickRate)
				}
			}
		})
		for range 150 {
			bot.Ask(live.Me(), whatTick, struct{}{})
			room.Run(130 * time.Millisecond)
			switch n := random.IntN(30); {
			case fan.Err != nil && n < 5:
				fan.Resume()
			case fan.Err == nil && n == 0:
				fan.Drop()
			case fan.Err == nil && n == 1:
				fan.Stall(2500 * time.Millisecond)
			}
			if ahead := fan.Tick() + uint64(4*kind.TickRate); ahead > r.Tick() {
				t.Fatalf("seed %d: at tick %d the spectator has %d", seed, r.Tick(), fan.Tick())
			}
		}
		if fan.Err != nil {
			fan.Resume()
		}
		room.Run(8 * time.Second)

		if len(was.events) < 20 || len(shown.states) < 30 {
			t.Fatalf("seed %d: only %d events and %d syncs", seed, len(was.events), len(shown.states))
		}
		expectList(t, fmt.Sprint("with seed ", seed, ", the events"), shown.events, was.events...)
		for tick, state := range shown.states {
			expectEqual(t, fmt.Sprint("with seed ", seed, ", the state at tick ", tick), state, was.states[tick])
		}
		for e, destroyed := range shown.ends {
			if destroyed && !was.ends[e] {
				t.Errorf("with seed %d, only the delayed spectator saw %v destroyed", seed, e)
			}
		}
		expectEqual(t, "the count of desyncs", fan.Desyncs(), 0)
		expectRules(t, room)
	}
}

func TestADelayedSpectatorFollowsASet(t *testing.T) {
	c := openCarry(t, "in a set", func(kind *game.Type) { kind.MaxSpectators = 1 })
	c.Game.OnJoin(func(p *game.Player) { p.SetView(game.View{Delay: 2 * time.Second}) })
	fan := c.Join(gametest.Spectating())
	bot.PredictSet(fan.Client, skating, func(*bot.Entity, skate) float32 { return 0 })
	was := c.at(c.body)
	fan.Drop()
	c.Run(1900 * time.Millisecond)
	fan.Resume()
	c.Run(100 * time.Millisecond)
	if _, member := bot.Member(fan.Entity(c.body), skating); !member || fan.Err != nil {
		t.Errorf("the spectator has no state of the member: %v", fan.Err)
	}
	expectNear(t, "the spectator", fan.Entity(c.body).Latest().Position, was, 0.7)
}
