package game_test

import (
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/validate"
)

var (
	heat   = game.NewProp[float64]("heat", game.Writable)
	motto  = game.NewProp[string]("motto", game.Writable)
	points = game.NewProp[int32]("points")
	props  = game.Schema{heat, motto, points}
	slow   = gametest.Link{Delay: 100 * time.Millisecond}
)

// The slots of props on the wire.
var heatSlot, mottoSlot = uint32(len(wire.NewSchema().Slots)), uint32(len(wire.NewSchema().Slots) + 1)

func TestVerdictsCombine(t *testing.T) {
	const pass, fail, abort = validate.Pass, validate.Fail, validate.Abort
	for name, c := range map[string]struct {
		verdicts []validate.Result
		ran      int
		accepted bool
	}{
		"none":            {nil, 0, true},
		"all pass":        {[]validate.Result{pass, pass}, 2, true},
		"fail, then pass": {[]validate.Result{fail, pass}, 2, false},
		"pass, then fail": {[]validate.Result{pass, fail, pass}, 3, false},
		"abort":           {[]validate.Result{pass, abort, pass}, 2, false},
		"zero":            {make([]validate.Result, 1), 1, false},
	} {
		t.Run(name, func(t *testing.T) {
			d := openDuel(t, props, slow)
			moves, writes := 0, 0
			for _, verdict := range c.verdicts {
				d.scope.ValidateMove(func(m *validate.Move) validate.Result {
					if m.To.Position != m.From.Position {
						moves++
						return verdict
					}
					return validate.Pass
				})
				d.scope.ValidateProperty(func(*validate.Property) validate.Result { writes++; return verdict })
			}
			d.mine().Control().Position.X = 1
			bot.Set(d.mine(), heat, 1)
			expectEqual(t, "the owner's own write", bot.Get(d.mine(), heat), 1)
			d.settle()

			want := 0.0
			if c.accepted {
				want = 1
			}
			d.expectAt(t, r3.Vec{X: want})
			expectList(t, "the heats", []float64{heat.Get(d.scope), bot.Get(d.mine(), heat), bot.Get(d.seen(), heat)}, want, want, want)
			expectList(t, "the validators run", []int{moves, writes}, c.ran, c.ran)
		})
	}
}

func TestLaterValidatorsSeeAnAmendmentAndTheOwnerGetsIt(t *testing.T) {
	d := openDuel(t, props, slow)
	var sawY, sawHeat float64
	d.scope.ValidateMove(func(m *validate.Move) validate.Result {
		m.To.Position.Y, m.To.Rotation = min(m.To.Position.Y, 0.99), components.Yaw(1)
		return validate.Pass
	})
	d.scope.ValidateMove(func(m *validate.Move) validate.Result { sawY = max(sawY, m.To.Position.Y); return validate.Pass })
	heat.Validate(d.scope, func(v *float64, _ time.Duration) validate.Result { *v = min(*v, 5); return validate.Pass })
	heat.Validate(d.scope, func(v *float64, _ time.Duration) validate.Result { sawHeat = *v; return validate.Pass })

	d.mine().Control().Position, d.mine().Control().Rotation = r3.Vec{X: 2, Y: 1}, components.Yaw(2)
	bot.Set(d.mine(), heat, 9)
	d.settle()

	d.expectAt(t, r3.Vec{X: 2, Y: 0.99})
	if miss := quat.Abs(quat.Sub(d.mine().Control().Rotation, components.Yaw(1))); miss > 1e-6 {
		t.Errorf("the owner's rotation is %v from the amended one", miss)
	}
	expectList(t, "what the later validators saw", []float64{sawY, sawHeat}, 0.99, 5)
	expectEqual(t, "the owner's heat", bot.Get(d.mine(), heat), 5)
	expectEqual(t, "the number of corrections", len(d.corrections), 1)
	expectRules(t, d.Room)
}

func TestTheLastSubstituteStands(t *testing.T) {
	d := openDuel(t, props, slow)
	for _, substitute := range []float64{3, 4} {
		d.scope.ValidateMove(func(m *validate.Move) validate.Result {
			if m.To.Position.X < 10 {
				return validate.Pass
			}
			d.scope.Transform().Position.X, m.Rule = substitute, "fence"
			return validate.Fail
		})
		heat.Validate(d.scope, func(*float64, time.Duration) validate.Result { heat.Set(d.scope, substitute); return validate.Fail })
	}
	d.mine().Control().Position = r3.Vec{X: 20, Z: 1}
	d.Step()
	bot.Set(d.mine(), heat, 9)
	d.settle()
	d.expectAt(t, r3.Vec{X: 4})
	expectEqual(t, "the owner's heat", bot.Get(d.mine(), heat), 4)
	expectRules(t, d.Room, "fence", "validator")
}

func TestValidatorsAreToldWhatChangedAndOverHowLong(t *testing.T) {
	d := openDuel(t, props, slow)
	var changed []validate.Fields
	var deltas []time.Duration
	var keys []string
	d.scope.ValidateMove(func(m *validate.Move) validate.Result {
		changed, deltas = append(changed, m.Changed), append(deltas, m.Delta.Round(time.Millisecond))
		return validate.Pass
	})
	d.scope.ValidateProperty(func(p *validate.Property) validate.Result {
		keys, deltas = append(keys, p.Key), append(deltas, p.Delta.Round(time.Millisecond))
		return validate.Pass
	})
	k := d.mine().Control()
	for _, change := range []func(){func() { k.Position.X++ }, func() { k.Rotation = components.Yaw(1) }, func() { k.Scale.Y = 2.1 }} {
		change()
		d.Step()
	}
	bot.Set(d.mine(), heat, 1)
	bot.Set(d.mine(), motto, "go")
	d.Run(500 * time.Millisecond)
	bot.Set(d.mine(), heat, 2)
	d.settle()

	const step = 17 * time.Millisecond
	expectList(t, "the changes", changed, validate.Position, validate.Rotation, validate.Scale)
	expectList(t, "the keys", keys, "heat", "motto", "heat")
	expectList(t, "the deltas", deltas, step, step, step, 0, 0, 500*time.Millisecond)
	expectEqual(t, "the scale that others see", d.seen().Latest().Scale, r3.Vec{X: 1, Y: 2.1, Z: 1})
}

func TestARuleOverSeveralPropertiesRunsOnce(t *testing.T) {
	d := openDuel(t, props, slow)
	runs := 0
	d.scope.AfterWrite(func(keys []string) {
		runs++
		expectList(t, "the keys", keys, "heat", "motto")
		heat.Set(d.scope, float64(len(motto.Get(d.scope))))
	})
	bot.Set(d.mine(), heat, 1)
	bot.Set(d.mine(), motto, "four")
	bot.Set(d.mine(), heat, 2)
	d.settle()
	expectEqual(t, "the number of runs", runs, 1)
	expectEqual(t, "the owner's heat", bot.Get(d.mine(), heat), 4)
}

func TestNonsenseIsRefusedBeforeAnyValidator(t *testing.T) {
	step := wire.Op{Kind: wire.OpStep, Time: 16 * time.Millisecond}
	move := func(has uint8, v r3.Vec, q quat.Number) wire.Op {
		return wire.Op{Kind: wire.OpMove, Epoch: 1, Has: has, Position: v, Scale: v, Rotation: q}
	}
	write := func(slot uint32, data []byte) wire.Op { return wire.Op{Kind: wire.OpWrite, Index: slot, Data: data} }
	for name, c := range map[string]struct {
		ops      []wire.Op
		stranger bool
		rule     string
	}{
		"NaN position":      {ops: []wire.Op{step, move(wire.HasPosition, r3.Vec{X: math.NaN()}, quat.Number{})}, rule: "not-finite"},
		"infinite scale":    {ops: []wire.Op{step, move(wire.HasScale, r3.Vec{Y: math.Inf(1)}, quat.Number{})}, rule: "not-finite"},
		"NaN rotation":      {ops: []wire.Op{step, move(wire.HasRotation, r3.Vec{}, quat.NaN())}, rule: "bad-rotation"},
		"zero rotation":     {ops: []wire.Op{step, move(wire.HasRotation, r3.Vec{}, quat.Number{})}, rule: "bad-rotation"},
		"long rotation":     {ops: []wire.Op{step, move(wire.HasRotation, r3.Vec{}, quat.Number{Real: 2})}, rule: "bad-rotation"},
		"undeclared call":   {ops: []wire.Op{{Kind: wire.OpCall, Index: 99}}, rule: "undeclared"},
		"negative delta":    {ops: []wire.Op{{Kind: wire.OpStep, Time: -time.Second}, move(wire.HasPosition, r3.Vec{X: 1}, quat.Number{})}, rule: "negative-delta"},
		"NaN property":      {ops: []wire.Op{write(heatSlot, wire.AppendFloat64(nil, math.NaN()))}, rule: "bad-value"},
		"wrong type":        {ops: []wire.Op{write(heatSlot, wire.AppendBytes(nil, "hot"))}, rule: "bad-value"},
		"invalid UTF-8":     {ops: []wire.Op{write(mottoSlot, wire.AppendBytes(nil, "\xff"))}, rule: "bad-value"},
		"undeclared key":    {ops: []wire.Op{write(99, nil)}, rule: "undeclared"},
		"built-in slot":     {ops: []wire.Op{write(wire.SlotTeam, []byte{1})}, rule: "undeclared"},
		"read-only key":     {ops: []wire.Op{write(mottoSlot+1, []byte{2})}, rule: "read-only"},
		"stranger's move":   {ops: []wire.Op{step, move(wire.HasPosition, r3.Vec{X: 1}, quat.Number{})}, stranger: true, rule: "not-owner"},
		"stranger's write":  {ops: []wire.Op{write(heatSlot, wire.AppendFloat64(nil, 1))}, stranger: true, rule: "not-owner"},
		"stranger destroys": {ops: []wire.Op{{Kind: wire.OpDestroy}}, stranger: true, rule: "not-owner"},
	} {
		t.Run(name, func(t *testing.T) {
			d := openDuel(t, props, slow)
			d.scope.ValidateMove(func(*validate.Move) validate.Result { t.Error("a move validator ran"); return validate.Pass })
			d.scope.ValidateProperty(func(*validate.Property) validate.Result { t.Error("a property validator ran"); return validate.Pass })
			var update []byte
			for _, op := range c.ops {
				op.Entity = d.entity
				update = op.Append(update)
			}
			sender := d.owner
			if c.stranger {
				sender = d.other
			}
			sender.SendRaw(update)
			d.settle()
			expectRules(t, d.Room, c.rule)
			d.expectAt(t, r3.Vec{})
			if heat.Has(d.scope) || motto.Has(d.scope) || points.Has(d.scope) || sender.Err != nil {
				t.Errorf("a property was written, or the sender was closed: %v", sender.Err)
			}
		})
	}
}

func TestAnOwnerMayWriteNothingUntilAllowed(t *testing.T) {
	d := openDuel(t, props, gametest.Link{})
	e := d.owner.Player.Spawn(0, ecs.With(components.At(0, 0, 0)))
	d.settle()
	if d.owner.Entity(e).Control() != nil {
		t.Error("the owner was given control")
	}
	bot.Set(d.owner.Entity(e), heat, 1)
	bot.Set(d.owner.Me(), heat, 1)
	d.owner.Entity(e).Destroy()
	d.mine().Destroy()
	d.settle()
	expectRules(t, d.Room, "not-permitted", "not-permitted", "not-permitted")
	expectEqual(t, "the owner's heat", bot.Get(d.owner.Entity(e), heat), 0)
	expectEqual(t, "the entity that may be destroyed", d.seen(), nil)
}

func TestMalformedAndOversizedUpdatesCloseWithTheCause(t *testing.T) {
	for want, update := range map[bot.Error]func(*duel) []byte{
		{Code: "protocol", Message: "malformed update: unknown op 100"}:         func(*duel) []byte { return []byte{100} },
		{Code: "protocol", Message: "malformed update: the message ends early"}: func(*duel) []byte { return []byte{byte(wire.OpMove), 1} },
		{Code: "protocol", Message: "malformed update: it acknowledges sync 9999, which was not sent"}: func(*duel) []byte {
			return (&wire.Op{Kind: wire.OpAck, Number: 9999}).Append(nil)
		},
		{Code: "limit", Message: "a mode's name of 33 bytes is over the limit of 32"}: func(d *duel) []byte {
			return (&wire.Op{Kind: wire.OpMove, Entity: d.entity, Has: wire.HasMode, Data: make([]byte, 33)}).Append(nil)
		},
		{Code: "limit", Message: "motto: a string of length 4097 is over the limit of 4096"}: func(d *duel) []byte {
			return (&wire.Op{Kind: wire.OpWrite, Entity: d.entity, Index: mottoSlot, Data: wire.AppendBytes(nil, make([]byte, 4097))}).Append(nil)
		},
	} {
		d := openDuel(t, props, gametest.Link{})
		d.owner.SendRaw(update(d))
		d.Until(settling, func() bool { return d.owner.Err != nil })
		expectEqual(t, "the close", *d.owner.Err, want)
		d.settle()
		expectEqual(t, "the other player's error", d.other.Err, nil)
	}
}
