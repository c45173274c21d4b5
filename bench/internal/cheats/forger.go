package cheats

import (
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bench/internal/arena"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/extrapolate"
	"github.com/umpire/umpire/scripts"
)

// A forger is what a page remembers of the ops that it has sent, so as to send more like them.
type forger struct {
	step     *gametest.Step // held until the next op shows whether it is idle
	claimed  r3.Vec         // by the last move
	input    gametest.Input // the last
	ack      gametest.Ack   // the last that it sent
	numbered uint64         // how far its own inputs have put the numbers ahead of the bot's
}

func (p *page) omits(kind string) bool { return slices.Contains(p.omit, kind) }

// rewrite does what is wished with one of the bot's ops.
func (p *page) rewrite(op gametest.Op) []gametest.Op {
	held := p.forger.step
	p.forger.step = nil
	var ops []gametest.Op
	switch op := op.(type) {
	case gametest.Move:
		return p.stride(held, p.forgeMove(op))
	case gametest.Input:
		if op.Epoch != p.input.Epoch {
			p.numbered = 0
		}
		p.input = op
		op.Number, op.Epoch = op.Number+p.numbered, uint32(int(op.Epoch)+p.epoch)
		op.Number = shifted(op.Number, p.stamp)
		return append(p.stride(held, op), p.echo(op)...)
	case gametest.Step:
		op.Time = time.Duration(float64(op.Time) * min(p.stretch, 100))
		p.forger.step = &op
	case gametest.Ack:
		if !p.omits("ack") {
			p.ack = gametest.Ack{Tick: uint64(max(int(op.Tick)-p.ackAge, 0)), Delay: op.Delay + p.ackDelay}
			ops = append(ops, p.ack)
		}
	default:
		if _, calls := op.(gametest.Call); calls && p.guess.N > 0 {
			ops = append(ops, p.forgeGuess())
		}
		if !p.omits("call") {
			ops = append(ops, op)
		}
		if p.repeat == "call" {
			ops = append(ops, op)
		}
	}
	if held == nil || p.omits("idle") || p.omits("step") {
		return ops
	}
	return slices.Insert(ops, 0, gametest.Op(*held))
}

// forgeGuess returns N terms from up to X seconds before the last ack, drawn Vec.X seconds after that ack's moment.
// With the Name "whole" it claims all of the oldest. Otherwise ticks and weights are random, and in any order.
func (p *page) forgeGuess() gametest.Guess {
	t, ack := p.guess, p.ack
	random := rand.New(rand.NewPCG(ack.Tick, uint64(t.Tick)))
	back := min(uint64(max(t.X, 0)*second), ack.Tick)
	guess := gametest.Guess{Lead: max(arena.Time(int(back))-ack.Delay+seconds(t.Vec.X), 0)}
	for range min(t.N, extrapolate.MaxTerms) {
		guess.Terms = append(guess.Terms, gametest.GuessTerm{Tick: ack.Tick - random.Uint64N(back+1), Weight: pick(random, 0, 1, random.Float64())})
	}
	guess.Terms[0].Tick = ack.Tick - back
	if t.Name == "whole" {
		guess.Terms[0].Weight = 1
	}
	return guess
}

func shifted(tick uint64, by int) uint64 { return uint64(max(int(tick)+by, 0)) }

// echo returns inputs that say the opposite of one, for its own tick or others.
func (p *page) echo(op gametest.Input) (ops []gametest.Op) {
	for _, by := range p.echoes {
		in, _ := op.Value.(scripts.WalkInput)
		contrary := scripts.WalkInput{X: -in.X, Z: -in.Z, Jump: !in.Jump}
		ops = append(ops, gametest.Input{Entity: op.Entity, Epoch: op.Epoch, Number: shifted(op.Number, by), Value: contrary})
	}
	return ops
}

func (p *page) forgeMove(move gametest.Move) gametest.Move {
	move.Epoch = uint32(int(move.Epoch) + p.epoch)
	if p.omits("progress") {
		move.Progress = nil
	}
	if p.progress > 0 {
		ahead := p.progress
		if move.Progress != nil {
			ahead += *move.Progress
		}
		move.Progress = &ahead
	}
	return move
}

// stride returns what becomes of a move or an input, and the step that it came in.
func (p *page) stride(step *gametest.Step, op gametest.Op) (ops []gametest.Op) {
	from := p.claimed
	move, moves := op.(gametest.Move)
	if moves && move.Position != nil {
		p.claimed = *move.Position
	}
	switch {
	case step == nil || p.omits("step"):
		return []gametest.Op{op}
	case p.omits("move"):
		return []gametest.Op{*step}
	case p.split > 0 && moves:
		first, part := move, time.Duration(float64(step.Time)*min(p.split, 1)).Round(time.Microsecond)
		first.Position, first.Mode = new(r3.Add(from, r3.Scale(p.split, r3.Sub(p.claimed, from)))), new(p.splitMode)
		move.Mode = new("")
		return []gametest.Op{gametest.Step{Time: part}, first, gametest.Step{Time: step.Time - part}, move}
	case p.repeat == "move":
		return []gametest.Op{*step, op, p.again(op)}
	case p.repeat == "stride":
		return []gametest.Op{*step, op, *step, p.again(op)}
	}
	return []gametest.Op{*step, op}
}

// again returns a move as it is, and an input with the next number.
func (p *page) again(op gametest.Op) gametest.Op {
	if input, ok := op.(gametest.Input); ok {
		p.numbered++
		input.Number++
		return input
	}
	return op
}

// sendOwn sends N times the ops that the letters of a trick's Name stand for: an ack, an idle step of X seconds,
// a move or input in such a step at the velocity Vec, a shot, a dash, a call that does nothing, and a resync.
func (p *page) sendOwn(t Trick) {
	const perUpdate = 40
	avatar := p.game.Avatar
	var ops []gametest.Op
	for range t.N {
		for _, letter := range t.Name {
			switch letter {
			case 'a':
				ops = append(ops, gametest.Ack{Tick: p.Tick()})
			case 'i':
				ops = append(ops, gametest.Step{Time: seconds(t.X)})
			case 'm':
				ops = append(ops, gametest.Step{Time: seconds(t.X)}, p.ownMove(t))
			case 'f':
				ops = append(ops, gametest.Call{Entity: avatar, Name: "fire", Args: game.Aim{Direction: r3.Vec{Y: 1}}})
			case 'd':
				ops = append(ops, gametest.Call{Entity: avatar, Name: "dash"})
			case 'c':
				ops = append(ops, gametest.Call{Entity: avatar, Name: "mark", Args: uint32(0)})
			default:
				ops = append(ops, gametest.Resync{})
			}
		}
		if len(ops) >= perUpdate {
			p.Send(ops...)
			ops = ops[:0]
		}
	}
	p.Send(ops...)
}

func (p *page) ownMove(t Trick) gametest.Op {
	if p.game.Plan.Inputs {
		p.numbered++
		in := scripts.WalkInput{X: float32(t.Vec.X), Z: float32(t.Vec.Z), Jump: t.Vec.Y > 0}
		if p.game.Plan.Set {
			return gametest.Input{Entity: p.game.Avatar, Number: shifted(max(p.input.Number, p.Tick())+p.numbered, p.stamp), Value: in}
		}
		return gametest.Input{Entity: p.game.Avatar, Epoch: max(p.input.Epoch, 1), Number: p.input.Number + p.numbered, Value: in}
	}
	move := gametest.Move{Entity: p.game.Avatar, Mode: new(arena.DashMode)}
	// The server's own state, so that it is as well informed as a client could be.
	if state := ecs.Get[components.CorrectionState](p.game.Game.World(), p.game.Avatar); state != nil {
		move.Epoch = state.Epoch
	}
	if avatar := p.avatar(); avatar != nil && avatar.Control() != nil && t.Vec != (r3.Vec{}) {
		k := avatar.Control()
		k.Position = r3.Add(k.Position, r3.Scale(t.X, t.Vec))
		p.claimed, move.Position = k.Position, new(k.Position)
	}
	return move
}
