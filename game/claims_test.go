package game_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/validate"
)

// moveTo is a move of the duel's entity along X, in its first epoch.
func (d *duel) moveTo(x float64) wire.Op {
	return wire.Op{Kind: wire.OpMove, Entity: d.entity, Epoch: 1, Has: wire.HasPosition, Position: r3.Vec{X: x}}
}

func stepOf(length time.Duration) wire.Op { return wire.Op{Kind: wire.OpStep, Time: length} }

// muteOwner leaves the owner's client only its acknowledgements to send.
func (d *duel) muteOwner() { d.owner.Hostile().Rewrite = gametest.OnlyAcks }

// recordDeltas collects the time that each of the owner's moves is given.
func (d *duel) recordDeltas() *[]time.Duration {
	var deltas []time.Duration
	d.scope.ValidateMove(func(m *validate.Move) validate.Result { deltas = append(deltas, m.Delta); return validate.Pass })
	return &deltas
}

func TestAStepsTimeGoesToOneMoveAndIsBounded(t *testing.T) {
	d := openDuel(t, nil, gametest.Link{})
	d.muteOwner()
	deltas := d.recordDeltas()
	sendOps(d.owner, stepOf(16*time.Millisecond), d.moveTo(1), d.moveTo(2), stepOf(600*time.Millisecond), d.moveTo(3))
	d.Run(3 * time.Second)
	expectList(t, "the moves' times", *deltas, 16*time.Millisecond, 0, wire.MaxStep)
}

func TestIdlingBuysNoMoreBacklogThanTheGracePeriodAndAFrame(t *testing.T) {
	d := openDuel(t, nil, gametest.Link{})
	d.muteOwner()
	d.Run(10 * time.Second)
	deltas := d.recordDeltas()
	var burst []wire.Op
	for i := range 50 {
		burst = append(burst, stepOf(100*time.Millisecond), d.moveTo(float64(i)))
	}
	sendOps(d.owner, burst...)
	d.Run(10 * time.Second)
	var total time.Duration
	for _, delta := range *deltas {
		total += delta
	}
	expectEqual(t, "the time that five seconds of moves are given", total, 1600*time.Millisecond)
	expectRules(t, d.Room, "clock")
}

func TestAWritesDeltaIsNoMoreThanItsClientClaims(t *testing.T) {
	d := openDuel(t, props, gametest.Link{})
	d.muteOwner()
	var last time.Duration
	heat.Validate(d.scope, func(_ *float64, delta time.Duration) validate.Result { last = delta; return validate.Pass })
	for range 2 {
		sendOps(d.owner, stepOf(100*time.Millisecond), wire.Op{Kind: wire.OpWrite, Entity: d.entity, Index: heatSlot, Data: wire.AppendFloat64(nil, 1)})
		d.Run(5 * time.Second)
	}
	expectEqual(t, "the second write's delta", last, 100*time.Millisecond)
}

func TestAMoveInAnEpochThatWasNotAnnouncedIsDropped(t *testing.T) {
	d := openDuel(t, nil, gametest.Link{})
	guessed := d.moveTo(5)
	guessed.Epoch++
	sendOps(d.owner, stepOf(time.Millisecond), d.moveTo(math.NaN()), guessed)
	d.settle()
	d.expectAt(t, r3.Vec{})
}

func TestAnInputInAnEpochThatWasNotAnnouncedIsDropped(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "carts", FramesPerSync: 30, Schema: game.Schema{throttle}})
	client := room.Join()
	room.Sync()
	cart := room.Game.On(client.Player.Spawn(0, origin))
	throttle.Drive(cart, Cart{Fuel: 30})
	input := wire.Op{Kind: wire.OpInput, Entity: cart.Entity(), Epoch: 1, Number: 1, Data: wire.AppendFloat64(nil, 6)}
	for _, want := range []float64{0, 0.1} { // the first is early, and the second is not
		sendOps(client, stepOf(time.Second/60), input)
		room.Run(2 * time.Second)
		expectNear(t, "the client", client.Entity(cart.Entity()).Latest().Position, r3.Vec{X: want}, 0.01)
	}
}

func TestAcknowledgingACorrectionThatWasNotSentIsRefused(t *testing.T) {
	d := openDuel(t, nil, gametest.Link{})
	sendOps(d.owner, stepOf(time.Millisecond), wire.Op{Kind: wire.OpMove, Entity: d.entity, Epoch: 1, Has: wire.HasProgress, Number: wire.ProgressUnit})
	d.settle()
	expectRules(t, d.Room, "forged-ack")
}

func TestCorrectionsThatAreNeverAcknowledgedEndInAReset(t *testing.T) {
	d := openDuel(t, nil, gametest.Link{})
	d.muteOwner()
	d.corrections = nil
	for range 300 {
		d.scope.Transform().Position.X += 0.1
		d.Sync()
	}
	expectEqual(t, "the corrections before a reset", slices.IndexFunc(d.corrections, func(c bot.Correction) bool { return c.Reset }), 256)
}

func TestAnOldAcknowledgementChangesNothing(t *testing.T) {
	d := openDuel(t, nil, gametest.Link{})
	d.Run(5 * time.Second)
	d.owner.Hostile().Rewrite = func(op gametest.Op) []gametest.Op { return []gametest.Op{op, gametest.Ack{Tick: 1}} }
	d.Run(5 * time.Second)
	if got := d.owner.Player.RoundTrip(); got > 100*time.Millisecond {
		t.Errorf("the round trip of a direct link is %v", got)
	}
}

func TestFullSyncsAreSpacedAndEachMustBeAcknowledged(t *testing.T) {
	for acknowledges, want := range map[bool]int{true: 5, false: 1} {
		d := openDuel(t, nil, gametest.Link{})
		d.settle()
		if !acknowledges {
			d.owner.Hostile().Rewrite = func(gametest.Op) []gametest.Op { return nil }
		}
		full := 0
		d.owner.OnReceive = func(msg []byte) {
			if msg[0] == wire.KindFullSync {
				full++
			}
		}
		for range 270 { // four and a half seconds
			sendOps(d.owner, wire.Op{Kind: wire.OpResync})
			d.Step()
		}
		expectEqual(t, "the number of full syncs", full, want)
	}
}

func TestCallsThatAStallBunchedAreNoVolley(t *testing.T) {
	d := openDuel(t, calls, gametest.Link{})
	var ticks []uint64
	poke.Handle(d.scope, func(*game.Call, struct{}) error { ticks = append(ticks, d.Game.Tick()); return nil })
	d.settle()
	d.owner.Stall(800 * time.Millisecond)
	for range 4 {
		bot.Send(d.mine(), poke, struct{}{})
		d.Run(200 * time.Millisecond)
	}
	d.settle()
	expectEqual(t, "the number of ticks in which the four ran", len(slices.Compact(ticks)), 4)
}

func TestAClientCannotClaimToDrawLongBeforeWhatItHasAcknowledged(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "range", MaxRewind: time.Second, Schema: calls})
	client := room.Join()
	room.Run(5 * time.Second)
	room.Sync()
	acknowledged := room.Game.Now()
	var back time.Duration
	poke.Handle(room.Game, func(c *game.Call, _ struct{}) error { back = acknowledged - c.Rewind().Time; return nil })
	sendOps(client, wire.Op{Kind: wire.OpAck, Number: room.Game.Tick(), Time: time.Minute}, wire.Op{Kind: wire.OpCall, Entity: room.Game.Entity()})
	room.Run(settling)
	expectEqual(t, "how far before the sync the call is rewound", back, 250*time.Millisecond)
}
