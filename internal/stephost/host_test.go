package stephost

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
	"pgregory.net/rapid"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

type promoted struct {
	Depth  int16
	hidden int //nolint:unused // it must not be sent
}

type small uint8

type everything struct {
	promoted
	Bool       bool
	I8         int8
	I32        int32
	I64        int64
	Int        int
	U8         uint8
	U16        uint16
	U64        uint64
	F32        float32
	F64        float64
	Text       string `umpire:"renamed"`
	Bytes      []byte
	Fixed      [3]byte
	Smalls     []small
	At         r3.Vec
	Turn       quat.Number
	Target     ecs.Entity
	Grid       [2][]struct{ A, B uint32 }
	ServerOnly int `umpire:"-"`
}

func TestValuesAreAsOnTheWire(t *testing.T) {
	described := wire.MustTypeFor[everything]("everything")
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.Make[everything]().Draw(t, "value")
		v.Depth, v.Target = rapid.Int16().Draw(t, "depth"), ecs.FromBits(rapid.Uint64().Draw(t, "entity"))
		v.Text += rapid.SampledFrom([]string{"", "\xff"}).Draw(t, "ending")
		want := wire.Encode(nil, described, &v)
		if got := write(nil, &v); !bytes.Equal(got, want) {
			t.Fatalf("wrote %x, and the wire has %x", got, want)
		}
		var got, decoded everything
		r := &reader{want}
		read(r, &got)
		if err := described.Decode(want, &decoded, nil); err != nil || len(r.rest) > 0 || !reflect.DeepEqual(got, decoded) {
			t.Fatalf("read %+v with %d bytes left, and the wire has %+v (%v)", got, len(r.rest), decoded, err)
		}
	})
}

func request(numbers ...uint64) (message []byte) {
	for _, n := range numbers {
		message = binary.AppendUvarint(message, n)
	}
	return message
}

// struck is the radius of what a ray down the x axis meets first.
type struck struct{ Radius float64 }

func look(level *collision.Level, s *struck, fail uint8, _ float64) {
	s.Radius = 0
	switch fail {
	case 1:
		panic("first")
	case 2:
		_ = []int{}[fail]
	}
	if hit, ok := level.Ray(r3.Vec{}, r3.Vec{X: 100}); ok {
		collider, _ := level.Get(hit.ID)
		s.Radius = collider.Shape.Radius
	}
}

func lookIn(h *Host, level uint64, fail uint8) (radius float64, ran bool) {
	r := &reader{h.Answer(append(appendFloats(request(opStep, 0, level), 1.0/60, -1), fail))}
	if r.uint() == 0 {
		return 0, false
	}
	return r.float64(), true
}

func TestALevelFollowsThePages(t *testing.T) {
	h := New("hash")
	h.Functions = []Function{Step(look)}
	place := func(id uint64, radius, x float64) {
		change := write(request(opPlace, 7, id, 1), &collision.Collider{Shape: collision.Sphere(radius), Position: r3.Vec{X: x}})
		if _, known := h.level(7).placed[id]; !known {
			change = appendEntity(change, ecs.Entity{})
		}
		h.Answer(change)
	}
	want := func(when string, level uint64, radius float64) {
		t.Helper()
		if got, ran := lookIn(h, level, 0); !ran || got != radius {
			t.Errorf("%s, the ray met a radius of %v, want %v", when, got, radius)
		}
	}
	place(5, 2, 20)
	place(9, 1, 10)
	want("at first", 7, 1)
	want("in another level", 8, 0)
	place(5, 2, 4)
	want("after a move", 7, 2)
	place(9, 1, 0)
	place(5, 2, 0)
	want("in a tie", 7, 2)
	h.Answer(request(opPlace, 7, 5, 0))
	want("after a removal", 7, 1)
	h.Answer(request(opClose, 7))
	want("once it is closed", 7, 0)
}

func TestEachPanicIsLoggedOnceWithItsStack(t *testing.T) {
	var log strings.Builder
	h := New("hash")
	h.Functions, h.Log = []Function{Step(look)}, &log
	for _, fail := range []uint8{1, 2, 1, 2, 0} {
		if _, ran := lookIn(h, 1, fail); ran != (fail == 0) {
			t.Errorf("with the fault %d, ran is %t", fail, ran)
		}
	}
	reports := strings.Split(log.String(), "panic: ")[1:]
	if len(reports) != 2 || !strings.HasPrefix(reports[0], "first\n") || !strings.Contains(reports[1], "index out of range") {
		t.Fatalf("it logged:\n%s", &log)
	}
	for _, report := range reports {
		if lines := strings.Split(report, "\n"); !strings.Contains(lines[3], "stephost.look(") || !strings.Contains(lines[4], "host_test.go:") {
			t.Errorf("the stack does not start at the step:\n%s", report)
		}
	}
}
