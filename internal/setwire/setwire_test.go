package setwire

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/step"
)

type placed struct{ Position r3.Vec }

type everything struct {
	placed
	Rotation quat.Number
	Flag     bool
	I8       int8
	I16      int16
	I32      int32
	I64      int64
	I        int
	U8       uint8
	U16      uint16
	U32      uint32
	U64      uint64
	U        uint
	Wheels   [2]struct{ Spin float32 }
	Holder   ecs.Entity
	Secret   string `umpire:"-"`
}

type stick struct{ X float32 }

var rules, _ = NewRules(func(*step.Tick[stick, everything]) {})

func TestAStateIsItsNumbersInTheOrderOfTheWire(t *testing.T) {
	state := everything{
		placed{r3.Vec{X: 1, Y: -0.5, Z: 0.3}}, quat.Number{Real: 1, Jmag: 0.25}, true, -8, -16, -32, math.MinInt64, -1,
		255, 65535, math.MaxUint32, math.MaxUint64, 7, [2]struct{ Spin float32 }{{2}, {1.0 / 8192}}, ecs.FromBits(3<<32 | 9), "kept",
	}
	want := []int64{4096, -2048, 1229, 0, 1024, 0, 4096, 1, -8, -16, -32, math.MinInt64, -1, 255, 65535, math.MaxUint32, -1, 7, 8192, 1, 3<<32 | 9}
	if got := rules.States.Append(nil, &state); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	var read everything
	rules.States.Value(&read, want)
	rules.States.Round(&state)
	if read.Secret = "kept"; read != state {
		t.Errorf("the client has %+v, and the server %+v", read, state)
	}
}

// randomFrames returns a match in which members come and go, and numbers rest, glide and leap.
func randomFrames(seed uint64) (frames []Frame) {
	random := rand.New(rand.NewPCG(seed, 1))
	var members []Member
	for tick := uint64(2); tick < 400; tick += 2 {
		f := Frame{Tick: tick, Whole: tick%100 == 2}
		switch random.IntN(12) {
		case 0, 1:
			role := Role{ecs.FromBits(random.Uint64() >> random.IntN(30)), random.IntN(2) == 0, random.IntN(2) == 0, random.IntN(2) == 0, random.Uint32()}
			n := rules.States.Len()
			if role.Driven {
				n += rules.Inputs.Len()
			}
			members = append(members, Member{role, make([]int64, n)})
		case 2:
			members = members[min(1, len(members)):]
		case 3:
			f.Report = Report{For: 1 + random.Uint64N(tick+70), Slack: random.Int64N(200) - 100}
		case 4:
			f.Effects = []Effect{{step.Effect{Name: "é", A: ecs.FromBits(1<<32 | 5), Position: r3.Vec{X: -900.5, Z: 1}, Strength: 12.25}, tick - 1}}
		}
		for _, m := range members {
			m.Numbers[0] += 40 + random.Int64N(3)
			if random.IntN(5) == 0 {
				m.Numbers[random.IntN(len(m.Numbers))] = int64(random.Uint64()) >> random.IntN(64)
			}
			f.Members = append(f.Members, Member{m.Role, slices.Clone(m.Numbers)})
		}
		frames = append(frames, f)
	}
	return frames
}

func TestFramesReadBackFromAnyWholeOne(t *testing.T) {
	for seed := range uint64(30) {
		writer, reader := rules.NewStream(), rules.NewStream()
		var got Frame
		for i, want := range randomFrames(seed) {
			data := writer.Append(nil, &want)
			if i < int(seed) {
				continue
			}
			read, err := reader.Read(data, want.Tick, &got)
			if err != nil || read != (seed == 0 || i >= 50) {
				t.Fatalf("seed %d, frame %d: %v, %v", seed, i, read, err)
			}
			same := slices.EqualFunc(got.Members, want.Members, func(a, b Member) bool { return reflect.DeepEqual(a, b) })
			if read && (!same || got.Report != want.Report || !slices.Equal(got.Effects, want.Effects)) {
				t.Fatalf("seed %d: got %+v, want %+v", seed, got, want)
			}
		}
	}
}

func TestAMemberThatRestsOrGlidesTakesOneBit(t *testing.T) {
	stream, f := rules.NewStream(), Frame{Whole: true}
	for i := range uint64(8) {
		f.Members = append(f.Members, Member{Role{Entity: ecs.FromBits(i)}, make([]int64, rules.States.Len())})
	}
	var data []byte
	for range 10 {
		f.Members[0].Numbers[0] += 500
		data, f.Whole = stream.Append(nil, &f), false
	}
	if len(data) != 2 {
		t.Errorf("eight take %x", data)
	}
}

// These bytes are the example in docs/protocol.md.
func TestTheDocumentedFrames(t *testing.T) {
	small, _ := NewRules(func(*step.Tick[stick, placed]) {})
	stream := small.NewStream()
	role := Role{Entity: ecs.FromBits(1<<32 | 2), Driven: true, Mine: true, Life: 1}
	first := stream.Append(nil, &Frame{Tick: 2, Whole: true, Members: []Member{{role, []int64{4, 0, 0, 0}}}})
	second := stream.Append(nil, &Frame{Tick: 4, Report: Report{5, 2}, Members: []Member{{role, []int64{5, 0, 0, 0}}}})
	if !slices.Equal(first, []byte{0x03, 0x65, 0xda, 0x44, 0x90}) || !slices.Equal(second, []byte{0x04, 0xc8, 0x2e}) {
		t.Errorf("got %x and %x", first, second)
	}
}

func FuzzRead(f *testing.F) {
	writer := rules.NewStream()
	for _, frame := range randomFrames(1)[:60] {
		f.Add(writer.Append(nil, &frame))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		reader := rules.NewStream()
		var frame Frame
		for range 2 {
			read, err := reader.Read(data, 100, &frame)
			if err != nil && (read || len(frame.Members) > 0) || len(frame.Members) > len(data) {
				t.Errorf("%x gave %v, %v and %d members", data, read, err, len(frame.Members))
			}
		}
	})
}
