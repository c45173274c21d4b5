package gametest_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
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

// oneFrame is the longest that a slow room takes to wake.
const oneFrame = time.Second/60 + time.Microsecond

var (
	playTurn  = game.NewRequest[struct{}, int32]("playTurn")
	ponder    = game.NewRequest[int32, struct{}]("ponder") // for some milliseconds
	peekCard  = game.NewRPC[struct{}]("peekCard")
	ringBell  = game.NewRPC[struct{}]("ringBell")
	turnCount = game.NewProp[int32]("turnCount")
	turnTaken = game.NewEvent[int32]("turnTaken")
	gossip    = game.NewTopic[int32]("gossip")

	slowRates = [][2]int{{4, 2}, {4, 1}, {7, 1}, {10, 2}, {60, 30}}
)

// A board is a slow room with one piece, which each turn moves a metre.
type board struct {
	game.Type
	piece ecs.Entity
	rung  int
}

func newBoard(tickRate, framesPerSync int) *board {
	b := &board{}
	b.Type = game.Type{
		Name: "board", TickRate: tickRate, FramesPerSync: framesPerSync,
		Schema: game.Schema{playTurn, ponder, peekCard, ringBell, turnCount, turnTaken},
		Setup: func(r *game.Room) {
			b.piece = r.Spawn(ecs.With(components.At(0, 0, 0)))
			piece := r.On(b.piece)
			playTurn.Handle(r, func(*game.Call, struct{}) (int32, error) {
				turn := turnCount.Get(piece) + 1
				turnCount.Set(piece, turn)
				ecs.Get[components.Transform](r.World(), b.piece).Position.X++
				turnTaken.Send(piece, turn)
				return turn, nil
			}, game.RateLimit(20, 40))
			ponder.HandleLater(r, func(_ *game.Call, ms int32, reply func(struct{}, error)) {
				r.Go(func(context.Context) func() {
					time.Sleep(time.Duration(ms) * time.Millisecond)
					return func() { reply(struct{}{}, nil) }
				})
			})
			peekCard.Handle(r, func(*game.Call, struct{}) error { return nil })
			ringBell.Handle(r, func(*game.Call, struct{}) error { b.rung++; return nil }, game.Cooldown(time.Second))
			gossip.Subscribe(r, func(n int32) { turnCount.Set(r, n) })
		},
	}
	return b
}

// A stepper is a gametest.Room or a gametest.Server.
type stepper interface {
	Run(time.Duration)
	Until(time.Duration, func() bool)
	Elapsed() time.Duration
}

func timeTo(s stepper, done func() bool) time.Duration {
	start := s.Elapsed()
	s.Until(5*time.Second, done)
	return s.Elapsed() - start
}

// countSyncs counts what a client is sent from now on.
func countSyncs(c *gametest.Client) (regular, early *int) {
	regular, early = new(int), new(int)
	c.OnReceive = func(msg []byte) {
		switch {
		case msg[0] != wire.KindSync:
		case len(msg) > 1 && wire.Tag(msg[1]) == wire.TagEarly:
			*early++
		default:
			*regular++
		}
	}
	return regular, early
}

// playTurns has two clients take turns at random moments. A call takes a frame to leave its client, and one to be answered.
func (b *board) playTurns(t *testing.T, s stepper, clients ...*gametest.Client) {
	t.Helper()
	heard := make([]int32, len(clients))
	for i, c := range clients {
		bot.On(c.Client, turnTaken, func(_ *bot.Entity, turn int32) { heard[i] = turn })
	}
	random := rand.New(rand.NewPCG(1, 2))
	for turn := int32(1); turn <= 60; turn++ {
		s.Run(time.Duration(random.IntN(700)) * time.Millisecond)
		reply := bot.Ask(clients[random.IntN(len(clients))].Room(), playTurn, struct{}{})
		took := timeTo(s, func() bool {
			for i, c := range clients {
				piece := c.Entity(b.piece)
				if at := piece.Drawn().Position.X; reply.Done && (bot.Get(piece, turnCount) != turn || heard[i] != turn || at != float64(turn)) {
					t.Fatalf("as turn %d was answered, client %d had turn %d, had heard of %d, and drew the piece at %v",
						turn, i, bot.Get(piece, turnCount), heard[i], at)
				}
			}
			return reply.Done
		})
		if reply.Value != turn || took > 2*oneFrame {
			t.Fatalf("turn %d was answered with %+v after %v", turn, *reply, took)
		}
	}
	for _, c := range clients {
		if c.Desyncs() > 0 {
			t.Errorf("%d checksums did not match", c.Desyncs())
		}
	}
}

func TestASlowRoomAnswersAtOnceAndShowsEverybodyWhatTheCallDid(t *testing.T) {
	for _, rates := range slowRates {
		t.Run(fmt.Sprint("open", rates), func(t *testing.T) {
			b := newBoard(rates[0], rates[1])
			room := gametest.Open(t, b.Type)
			b.playTurns(t, room, room.Join(), room.Join())
		})
	}
	synctest.Test(t, func(t *testing.T) {
		b := newBoard(4, 2)
		server := gametest.Serve(t, umpire.Config{}, b.Type)
		b.playTurns(t, server, server.Join(bot.Options{}), server.Join(bot.Options{}))
	})
}

func TestASlowRoomTakesAtOnceWhatComesFromOutside(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := gametest.Serve(t, umpire.Config{}, newBoard(4, 2).Type)
		soon := func(what string, took time.Duration, frames int) {
			t.Helper()
			if took > time.Duration(frames)*oneFrame {
				t.Errorf("%s took %v", what, took)
			}
		}
		first := server.Join(bot.Options{})
		soon("a new room's first join", server.Elapsed(), 3)
		room := first.Player.Room()

		start := server.Elapsed()
		second := server.Join(bot.Options{})
		soon("a join", server.Elapsed()-start, 3)
		id := second.Me().ID()
		if first.Entity(id) == nil {
			t.Error("the first player has not been told of the second")
		}

		server.Run(time.Second)
		reply := bot.Ask(first.Room(), ponder, 40)
		soon("40 ms of slow work", timeTo(server, func() bool { return reply.Done }), 5)

		room.Post(func() { turnCount.Set(room, 1) })
		soon("a posted function", timeTo(server, func() bool { return bot.Get(second.Room(), turnCount) == 1 }), 1)

		server.Run(time.Second)
		if err := gossip.Publish(room, 2); err != nil {
			t.Fatal(err)
		}
		soon("a topic's message", timeTo(server, func() bool { return bot.Get(second.Room(), turnCount) == 2 }), 1)

		second.Leave()
		soon("leaving", timeTo(server, func() bool { return first.Entity(id) == nil }), 2)
	})
}

func TestAFloodChangesNeitherASlowRoomsPaceNorItsCooldowns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBoard(4, 2)
		server := gametest.Serve(t, umpire.Config{}, b.Type)
		flooder, other := server.Join(bot.Options{}), server.Join(bot.Options{})
		room := flooder.Player.Room()
		var updates, timers, posts int
		room.OnUpdate(0, func() { updates++ })
		room.Every(time.Second, func() { timers++ })
		var again func()
		again = func() {
			posts++
			turnCount.Set(room, int32(posts))
			room.Post(again)
		}
		room.Post(again)
		regular, early := countSyncs(other)

		for start := server.Elapsed(); server.Elapsed() < start+10*time.Second; server.Step() {
			for range 5 {
				bot.Send(flooder.Room(), ringBell, struct{}{})
			}
		}
		if updates != 40 || *regular != 20 || timers < 9 || timers > 10 {
			t.Errorf("10 s brought %d updates, %d regular syncs and %d timers, want 40, 20 and 9 or 10", updates, *regular, timers)
		}
		if *early < 590 || *early > 620 || posts > 640 {
			t.Errorf("10 s brought %d early syncs and %d posted functions, want about 600", *early, posts)
		}
		if b.rung < 9 || b.rung > 11 {
			t.Errorf("a cooldown of 1 s let %d calls through in 10 s", b.rung)
		}
	})
}

func TestAFastClockGainsNothingInASlowRoom(t *testing.T) {
	for _, rates := range slowRates {
		b := newBoard(rates[0], rates[1])
		room := gametest.Open(t, b.Type)
		room.Oracle().Cooldown("ringBell", time.Second)
		cheat := room.Join()
		cheat.ClockRate = 10
		for room.Elapsed() < 20*time.Second {
			bot.Send(cheat.Room(), ringBell, struct{}{})
			room.Run(100 * time.Millisecond)
		}
		if b.rung < 10 || b.rung > 21 {
			t.Errorf("at %v, a cooldown of 1 s let %d calls through in 20 s", rates, b.rung)
		}
	}
}

func TestOnlyASlowRoomSendsEarlySyncsAndOnlyToThoseWithNews(t *testing.T) {
	patient := newBoard(4, 2)
	patient.WaitForTick = true
	for b, want := range map[*board]int{newBoard(4, 2): 1, patient: 0, newBoard(20, 2): 0, newBoard(60, 2): 0} {
		room := gametest.Open(t, b.Type)
		caller, other := room.Join(), room.Join()
		_, toCaller := countSyncs(caller)
		_, toOther := countSyncs(other)
		room.Run(3 * time.Second)
		reply := bot.Call(caller.Room(), peekCard, struct{}{})
		room.Run(3 * time.Second)
		if !reply.Done || *toCaller != want || *toOther != 0 {
			t.Errorf("at %d ticks a second the caller got %d early syncs and %+v, and the other %d", b.TickRate, *toCaller, *reply, *toOther)
		}
	}
}

func TestInASlowRoomACallStillRunsAfterTheMovesBeforeIt(t *testing.T) {
	for _, rates := range slowRates {
		room := gametest.Open(t, newBoard(rates[0], rates[1]).Type)
		room.Oracle()
		c := room.Join(gametest.Over(gametest.Broadband()))
		body := c.Player.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0)), ecs.With(components.SpeedLimit{Max: 2}))
		var ranAt float64
		peekCard.Handle(room.Game.On(body), func(*game.Call, struct{}) error {
			ranAt = ecs.Get[components.Transform](room.Game.World(), body).Position.X
			return nil
		})
		room.Run(time.Second)
		control := c.Entity(body).Control()
		c.OnStep(func(dt float64) { control.Position.X += 2 * dt })
		for range 30 {
			room.Run(170 * time.Millisecond)
			madeAt, reply := control.Position.X, bot.Call(c.Entity(body), peekCard, struct{}{})
			took := timeTo(room, func() bool { return reply.Done })
			if most := 300*time.Millisecond + 2*time.Second/time.Duration(rates[0]); ranAt < madeAt-0.01 || took > most {
				t.Fatalf("at %v, a call that was made at %.2f m ran at %.2f, and took %v", rates, madeAt, ranAt, took)
			}
		}
		if len(room.Refusals) > 0 {
			t.Errorf("at %v, an honest mover was refused for %+v", rates, room.Refusals[0])
		}
	}
}

func TestACallThatSpawnsABodyIsAnsweredWithItsControl(t *testing.T) {
	room := gametest.Open(t, newBoard(4, 2).Type)
	c := room.Join()
	var body ecs.Entity
	peekCard.Handle(c.Player, func(call *game.Call, _ struct{}) error {
		body = call.Player.Spawn(components.MayMoveUnchecked, ecs.With(components.At(3, 0, 0)))
		return nil
	})
	reply := bot.Call(c.Me(), peekCard, struct{}{})
	took := timeTo(room, func() bool { return reply.Done })
	if control := c.Entity(body).Control(); took > 2*oneFrame || control == nil || control.Position.X != 3 {
		t.Errorf("the answer took %v, and came with the control %+v", took, control)
	}
}

func TestEarlySyncsDoNotDisturbWhatTicksMove(t *testing.T) {
	path := func(calling bool) (drawn []r3.Vec) {
		room := gametest.Open(t, newBoard(10, 3).Type)
		c := room.Join()
		train := room.Game.Spawn(ecs.With(components.At(0, 0, 0)))
		room.Game.OnUpdate(0, func() { ecs.Get[components.Transform](room.Game.World(), train).Position.X += 0.5 })
		room.Run(time.Second)
		for range 40 {
			if calling {
				bot.Ask(c.Room(), playTurn, struct{}{})
			}
			room.Run(70 * time.Millisecond)
			drawn = append(drawn, c.Entity(train).Drawn().Position)
		}
		return drawn
	}
	if quiet, busy := path(false), path(true); !slices.Equal(quiet, busy) || quiet[0] == quiet[39] {
		t.Errorf("among calls it was drawn at\n%v, and otherwise at\n%v", busy, quiet)
	}
}

// playWithDrops takes turns over links that keep failing, and returns all that the clients were sent.
func playWithDrops(t *testing.T, seed uint64) (sent []byte) {
	t.Helper()
	room := gametest.Open(t, newBoard(4, 2).Type, gametest.WithSeed(seed))
	clients := []*gametest.Client{room.Join(gametest.Over(gametest.WiFi())), room.Join()}
	heard, fallen := make([][]int32, 2), make([][]int32, 2)
	for i, c := range clients {
		c.OnReceive = func(msg []byte) { sent = append(sent, msg...) }
		bot.On(c.Client, turnTaken, func(e *bot.Entity, turn int32) {
			if turn > 0 {
				heard[i] = append(heard[i], turn)
			} else {
				fallen[i] = append(fallen[i], -turn)
			}
		})
	}
	random := rand.New(rand.NewPCG(seed, 0))
	var replies []*bot.Reply[int32]
	var turns, answers []int32
	for turn := int32(1); turn <= 150; turn++ {
		replies, turns = append(replies, bot.Ask(clients[random.IntN(2)].Room(), playTurn, struct{}{})), append(turns, turn)
		room.Game.Post(func() { // an entity that only its event keeps
			pawn := room.Game.Spawn(ecs.With(components.At(1, 0, 1)))
			turnTaken.Send(room.Game.On(pawn), -turn)
			room.Game.After(0, func() { room.Game.Despawn(pawn) })
		})
		room.Run(time.Duration(random.IntN(150)) * time.Millisecond)
		if c := clients[random.IntN(2)]; random.IntN(3) == 0 {
			c.Drop()
			room.Run(time.Duration(random.IntN(100)) * time.Millisecond)
			c.Resume()
		}
	}
	room.Run(3 * time.Second)
	for _, reply := range replies {
		answers = append(answers, reply.Value)
	}
	if slices.Sort(answers); !slices.Equal(answers, turns) {
		t.Errorf("seed %d: the answers were %v", seed, answers)
	}
	for i, c := range clients {
		if !slices.Equal(heard[i], turns) || !slices.Equal(fallen[i], turns) || c.Desyncs() > 0 || len(c.Entities()) != 4 {
			t.Errorf("seed %d: client %d heard %v and %v, desynced %d times and holds %d entities",
				seed, i, heard[i], fallen[i], c.Desyncs(), len(c.Entities()))
		}
	}
	return sent
}

func TestResumingAmongEarlySyncsLosesAndRepeatsNothing(t *testing.T) {
	for seed := range uint64(10) {
		if !slices.Equal(playWithDrops(t, seed), playWithDrops(t, seed)) {
			t.Errorf("seed %d played differently the second time", seed)
		}
	}
}

func TestWithNoGraceAnEarlySyncShowsNothingToAnOwnerWhoDartsOut(t *testing.T) {
	b := newBoard(60, 30)
	b.Grace, b.Interest = game.None, game.Interest{Radius: 4}
	room := gametest.Open(t, b.Type)
	c := room.Join()
	body := c.Player.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0)), ecs.With(components.SpeedLimit{Max: 8}))
	secret := room.Game.Spawn(ecs.With(components.At(60, 0, 0)))
	room.Run(time.Second)
	room.Sync()
	c.OnAdd(func(e *bot.Entity) {
		if e.ID() == secret {
			t.Error("the client saw what is 60 m away")
		}
	})
	control := c.Entity(body).Control()
	c.OnStep(func(dt float64) { control.Position.X += 8 * dt })
	c.ClockRate = 25
	farthest := 0.0
	for range 25 {
		bot.Send(c.Room(), peekCard, struct{}{})
		room.Step()
		farthest = max(farthest, ecs.Get[components.Transform](room.Game.World(), body).Position.X)
	}
	if farthest < 60 {
		t.Errorf("it darted only %.1f m", farthest)
	}
}
