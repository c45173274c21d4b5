package wire

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/geom"
)

// A line is both ends of a connection at 60 ticks a second.
type line struct {
	Packer
	reader OpReader
}

func newLine() *line { return &line{NewPacker(60), NewOpReader(60)} }

// readAll gives each op a Reader of its own, as a seat does that pauses.
func readAll(o *OpReader, update []byte) (ops []Op, err error) {
	for len(update) > 0 {
		var op Op
		r := NewReader(slices.Clone(update))
		o.Read(&r, &op)
		if r.Err() != nil {
			return ops, r.Err()
		}
		op.Data = slices.Clone(op.Data)
		ops, update = append(ops, op), r.Rest()
	}
	return ops, nil
}

// step sends one step, and returns its moves and inputs as they are read, and the update's size.
func (l *line) step(t *testing.T, samples ...Sample) ([]Op, int) {
	t.Helper()
	most := l.Size(samples) + 1
	l.Step(samples)
	update := l.Take()
	ops, err := readAll(&l.reader, update)
	if err != nil || len(ops) != 1+len(samples) || ops[0].Kind != OpStep || ops[0].Time != 16667*time.Microsecond || len(update) > most {
		t.Fatalf("a step of %d samples and at most %d bytes took %d, and was read as %+v: %v", len(samples), most, len(update), ops, err)
	}
	return ops[1:], len(update)
}

func (l *line) move(entity uint64, at r3.Vec, q quat.Number, precision float64) Sample {
	format := l.MoveFormat(precision, precision/10)
	op := Op{Kind: OpMove, Has: HasPosition | Width(at) | HasRotation, Entity: ecs.FromBits(entity), Epoch: 3, Position: at, Rotation: q}
	return Sample{Op: op, Format: format[:]}
}

func TestRoundingIsBoundedAndNeverAddsUp(t *testing.T) {
	for _, precision := range []float64{100, 0.01, 0.001, 0.0001} {
		for _, start := range []float64{0, 1020, 9e8} {
			random, l := rand.New(rand.NewPCG(1, 1)), newLine()
			at, yaw := r3.Vec{X: start, Y: 1.0 / 3}, 0.0
			for i := range 3000 {
				wildness := math.Pow(10, float64(i/300%5-4)) // calm and wild stretches change the grid
				at.X, at.Z, yaw = at.X+wildness*random.NormFloat64(), at.Z+wildness*random.Float64(), yaw+wildness*random.Float64()
				sin, cos := math.Sincos(yaw / 2)
				sent := l.move(1, at, quat.Number{Real: cos, Jmag: sin}, precision)
				ops, _ := l.step(t, sent)
				got := ops[0]
				// Single precision has as much error as the finest grids do, but only in a keep.
				if !geom.Within(r3.Sub(got.Position, at), max(min(0.0005, precision/16), 0.000031)) || float32(got.Position.Y) != float32(at.Y) {
					t.Fatalf("with a precision of %v, %v arrived as %v", precision, at, got.Position)
				}
				miss := quat.Sub(got.Rotation, sent.Rotation)
				if max(math.Abs(miss.Real), math.Abs(miss.Jmag)) > min(1.0/8192, precision/80) || miss.Imag != 0 || miss.Kmag != 0 {
					t.Fatalf("with a precision of %v, %v arrived as %v", precision/10, sent.Rotation, got.Rotation)
				}
				if got.Has&^Wide != sent.Has&^Wide || got.Entity != sent.Entity || got.Epoch != sent.Epoch {
					t.Fatalf("%+v arrived as %+v", sent.Op, got)
				}
			}
		}
	}
}

func TestAPositionIsNeverRoundedPastWhereItStopped(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		l, bound := newLine(), random.Float64()
		for _, to := range []float64{3, 2, bound} {
			ops, _ := l.step(t, l.move(1, r3.Vec{X: -to, Y: to}, quat.Number{Real: 1}, 0.01))
			if got := ops[0].Position; got.Y < to || got.X > -to {
				t.Fatalf("a fall to %v arrived as %v", to, got)
			}
		}
	}
}

func TestWhatAPackCannotSayArrivesAsALongOp(t *testing.T) {
	for name, change := range map[string]func(*Sample){
		"exact":        func(s *Sample) { s.Exact = true },
		"a mode":       func(s *Sample) { s.Has, s.Data = s.Has|HasMode, []byte("swim") },
		"a scale":      func(s *Sample) { s.Has, s.Scale = s.Has|HasScale, r3.Vec{X: 2, Y: 2, Z: 2} },
		"a new part":   func(s *Sample) { s.Has, s.Number = s.Has|HasProgress, 77 },
		"a new epoch":  func(s *Sample) { s.Epoch++ },
		"NaN":          func(s *Sample) { s.Position.X = math.NaN() },
		"an infinity":  func(s *Sample) { s.Rotation.Real = math.Inf(1) },
		"a vast leap":  func(s *Sample) { s.Has, s.Position.X = s.Has|Wide, 1e300 },
		"a bad format": func(s *Sample) { s.Format = nil },
	} {
		l := newLine()
		for i := range 7 {
			s := l.move(1, r3.Vec{X: 0.1 * float64(i)}, quat.Number{Real: 1, Imag: 0.01 * float64(i)}, 0.01)
			if i == 3 {
				change(&s)
			}
			ops, _ := l.step(t, s)
			if i == 3 && !bytes.Equal(ops[0].Append(nil), s.Append(nil)) || i != 3 && !geom.Within(r3.Sub(ops[0].Position, s.Position), 0.0005) {
				t.Errorf("with %s in step 3, step %d was %+v and arrived as %+v", name, i, s.Op, ops[0])
			}
		}
	}
}

func TestEntitiesBeyondTheLanesGoLongUntilOneIsFree(t *testing.T) {
	l := newLine()
	run := func(first, last uint64) (size int) {
		for i := range 2 * staleAfter {
			var samples []Sample
			for e := first; e <= last; e++ {
				samples = append(samples, l.move(e, r3.Vec{X: float64(i), Y: float64(e)}, quat.Number{Real: 1}, 0.01))
			}
			var ops []Op
			ops, size = l.step(t, samples...)
			for j, op := range ops {
				if op.Entity != samples[j].Entity || op.Position != samples[j].Position {
					t.Fatalf("%+v arrived as %+v", samples[j].Op, op)
				}
			}
		}
		return size
	}
	if size := run(1, maxLanes+2); size > maxLanes/2+2*33+2 {
		t.Errorf("a steady step of %d entities takes %d bytes", maxLanes+2, size)
	}
	if size := run(100, 103); size > 5 {
		t.Errorf("a steady step of four newcomers takes %d bytes", size)
	}
}

func TestAnInputChangesOnlyInItsFloat32s(t *testing.T) {
	type input struct {
		Stick  []float32
		Exact  float64
		Aim    r3.Vec
		Down   bool
		Slot   uint8
		Turn   int32
		Big    uint64
		Target ecs.Entity
		Word   string
	}
	kind, random, l := MustTypeFor[input]("input"), rand.New(rand.NewPCG(3, 3)), newLine()
	in := input{Stick: []float32{0, 0}}
	changes := []func(){
		func() { in.Stick[0] = float32(random.NormFloat64() * math.Pow(10, float64(random.IntN(30)-10))) },
		func() { in.Stick = append(in.Stick[:1], make([]float32, random.IntN(3))...) },
		func() { in.Exact, in.Aim.Y = random.NormFloat64()*1e-9, random.Float64() },
		func() { in.Down, in.Slot = !in.Down, uint8(random.Uint32()) },
		func() { in.Turn = int32(random.Uint32()) >> random.IntN(32) },
		func() { in.Big, in.Target = random.Uint64()>>random.IntN(64), ecs.FromBits(random.Uint64()) },
		func() { in.Word = strings.Repeat("é", random.IntN(20)) },
	}
	for number := range uint64(5000) {
		changes[random.IntN(len(changes))]()
		sent := Op{Kind: OpInput, Entity: ecs.FromBits(1), Number: number + number/100, Data: Encode(nil, kind, &in)}
		ops, _ := l.step(t, Sample{Op: sent, Format: kind.RoundInput(nil, sent.Data)})
		var got input
		if err := kind.Decode(ops[0].Data, &got, nil); err != nil || !reflect.DeepEqual(ops[0], sent) {
			t.Fatalf("%+v arrived as %+v: %v", sent, ops[0], err)
		}
		for i, v := range got.Stick {
			if math.Abs(float64(v)-float64(in.Stick[i])) > 1.0/8192 || math.Mod(float64(v), 1.0/4096) != 0 {
				t.Fatalf("%v was rounded to %v", in.Stick[i], v)
			}
		}
		got.Stick = in.Stick
		if !reflect.DeepEqual(got, in) {
			t.Fatalf("%+v arrived as %+v", in, got)
		}
	}
}

func TestAcksAndIdleTime(t *testing.T) {
	const step, ms = 16667 * time.Microsecond, time.Millisecond
	l := newLine()
	l.Ack(1<<40, 41400*time.Microsecond)
	l.Idle(900 * step)
	l.Idle(step + time.Microsecond)
	l.Ack(1<<40+2, -7600*time.Microsecond)
	want := []Op{
		{Kind: OpAck, Number: 1 << 40, Time: 41 * ms},
		{Kind: OpStep, Time: 900 * step},
		{Kind: OpStep, Time: step + time.Microsecond},
		{Kind: OpAck, Number: 1<<40 + 2, Time: -8 * ms},
	}
	if got, err := readAll(&l.reader, l.Take()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v: %v", got, err)
	}
}

func TestLongOpsBetweenUpdatesDisturbNothing(t *testing.T) {
	l := newLine()
	for i := range 20 {
		forged := l.move(1, r3.Vec{Y: 99}, quat.Number{}, 0.01).Op
		if _, err := readAll(&l.reader, forged.Append(nil)); err != nil {
			t.Fatal(err)
		}
		at := r3.Vec{X: float64(i * i)}
		if ops, _ := l.step(t, l.move(1, at, quat.Number{Real: 1}, 0.01)); ops[0].Position != at {
			t.Fatalf("%v arrived as %v", at, ops[0].Position)
		}
	}
}

// digits returns the bytes of a string of bits, which may have spaces.
func digits(text string) []byte {
	var w bitWriter
	for _, digit := range strings.ReplaceAll(text, " ", "") {
		w.write(uint64(digit-'0'), 1)
	}
	return w.bytes
}

func TestMalformedPacksAndKeepsNameTheirFault(t *testing.T) {
	move, input := (&Op{Kind: OpMove}).Append(nil), (&Op{Kind: OpInput, Data: []byte{0}}).Append(nil)
	keep := func(lane byte, format, op []byte) []byte {
		return append(AppendBytes([]byte{keepByte, lane}, format), op...)
	}
	for _, c := range []struct {
		update []byte
		want   string
	}{
		{digits("1 0001"), "a pack is empty"},
		{digits("1 0000001 1"), "unknown item"},
		{digits("1 01 01 01 1"), "ends early"},
		{digits("1 01"), "ends early"},
		{digits("1 1 0 0001"), "lane 0, which no keep has opened"},
		{append(keep(5, []byte{11, 12}, move), digits("1 00001 000100 0 0001")...), "lane 4, which no keep has opened"},
		{digits("1 001" + strings.Repeat("0", 52) + strings.Repeat("1", 60)), "longer than 52 bits"},
		{digits("1 001 010 1 0001"), "tick of -1 is out of range"},
		{append(keep(0, []byte{formatByte}, input), digits("1 1 1 1 010 0001")...), "byte of -1 is out of range"},
		{keep(64, []byte{11, 12}, move), "lane 64, and there are 64"},
		{keep(0, []byte{11, 12}, []byte{byte(OpResync)}), "not a move or an input"},
		{keep(0, []byte{11, 12}, keep(0, nil, move)), "unknown op 10"},
		{keep(0, []byte{11}, move), "two bytes of up to 30"},
		{keep(0, []byte{11, 31}, move), "two bytes of up to 30"},
		{keep(0, []byte{3}, input), "unknown kind 3"},
		{keep(0, []byte{formatFloat}, input), "does not match its format"},
		{keep(0, nil, input), "does not match its format"},
		{keep(0, make([]byte, 65), input), "65 channels"},
	} {
		reader := NewOpReader(60)
		if _, err := readAll(&reader, c.update); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%08b: got %v, want %q", c.update, err, c.want)
		}
	}
}

// Whatever two updates hold, the reader's work and memory are bounded, and it gives only ops that a long form could.
func FuzzOpReader(f *testing.F) {
	l, kind := newLine(), MustTypeFor[struct{ A, B int16 }]("input")
	update := func(i int) []byte {
		input := Op{Kind: OpInput, Entity: ecs.FromBits(2), Number: uint64(i), Data: []byte{byte(i), 3}}
		l.Ack(uint64(2*i), time.Duration(i)*time.Millisecond)
		l.Idle(time.Duration(i) * l.Packer.step)
		l.Step([]Sample{l.move(1, r3.Vec{X: float64(i)}, quat.Number{Real: 1}, 0.01), {Op: input, Format: kind.RoundInput(nil, input.Data)}})
		return slices.Clone(l.Take())
	}
	f.Add(update(1), update(2))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		reader := NewOpReader(60)
		for _, update := range [][]byte{first, second} {
			ops, err := readAll(&reader, update)
			if len(ops) > 4*len(update) || len(reader.lanes) > maxLanes {
				t.Fatalf("%d bytes made %d ops and %d lanes", len(update), len(ops), len(reader.lanes))
			}
			for _, op := range ops {
				var again Op
				r := NewReader(op.Append(nil))
				again.Read(&r)
				if r.Err() != nil || r.More() || again.Time != op.Time || len(op.Data) > max(len(first), len(second), 8*maxChannels) {
					t.Fatalf("%+v has no long form: %v", op, r.Err())
				}
			}
			if err != nil {
				return
			}
			if reader.packed || reader.bits.used != 0 {
				t.Fatal("a pack outlasts its update")
			}
		}
	})
}
