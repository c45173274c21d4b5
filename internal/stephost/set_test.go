package stephost

import (
	"encoding/binary"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/setwire"
	"github.com/umpire/umpire/step"
)

type crate struct{ Position r3.Vec }

// A page drives one member, which is a solid, in a level that has one other.
type page struct {
	*Host
	touched, chosen int // solids in the last step, and inputs in all

	stream           setwire.Stream
	frame            setwire.Frame
	receive, advance []byte // the starts of those requests
	place, message   []byte
}

func openPage(t *testing.T) *page {
	member := ecs.FromBits(1<<32 | 5)
	p := &page{Host: New(""), receive: request(opReceive, 1), advance: request(opAdvance, 1, 7)}
	run := func(t *step.Tick[bool, crate]) {
		p.touched = 0
		t.Level.Near(collision.Collider{}, 1, func(collision.Neighbour) { p.touched++ })
	}
	rules, err := setwire.NewRules(run)
	if err != nil {
		t.Fatal(err)
	}
	p.Functions, p.stream = []Function{Set(run)}, rules.NewStream()
	p.Choose = func(_, input []byte) int {
		p.chosen++
		return copy(input, []byte{1})
	}
	p.frame.Members = []setwire.Member{{Role: setwire.Role{Entity: member, Driven: true, Mine: true}, Numbers: make([]int64, 4)}}
	p.Answer(request(opOpen, 1, 0, 60, 2))
	for id, e := range []ecs.Entity{{}, member} {
		p.place = write(request(opPlace, 7, uint64(id), 1), &collision.Collider{Shape: collision.Sphere(1)})
		p.Answer(appendEntity(p.place, e))
	}
	return p
}

// sync moves the member's solid, gives the module a whole frame with an effect, and draws.
func (p *page) sync() {
	p.Answer(p.place)
	f := &p.frame
	f.Tick, f.Whole = f.Tick+2, true
	f.Effects = append(f.Effects[:0], setwire.Effect{Effect: step.Effect{Name: "thud"}, Tick: f.Tick})
	p.message = p.stream.Append(binary.AppendUvarint(append(p.message[:0], p.receive...), f.Tick), f)
	p.Answer(p.message)
	now := float64(f.Tick) / 60
	p.message = appendFloats(append(p.message[:0], p.advance...), now, now)
	p.Answer(p.message)
}

func TestAStepsLevelLacksItsMembers(t *testing.T) {
	p := openPage(t)
	p.sync()
	if p.touched != 1 {
		t.Errorf("it found %d solids", p.touched)
	}
}

func TestASyncAndItsReplayAllocateNothing(t *testing.T) {
	p := openPage(t)
	for range 10 {
		p.sync()
	}
	if n := testing.AllocsPerRun(50, func() { p.sync() }); n > 0 || p.chosen < 100 {
		t.Errorf("%v allocations, and %d inputs", n, p.chosen)
	}
}
