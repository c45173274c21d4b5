package client_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/wire"
)

// A given is a move or an input, before it is packed.
type given struct {
	Entity uint32 `json:"entity"` // its index, in generation 0
	Epoch  uint32 `json:"epoch"`
	Number uint64 `json:"number,omitempty"` // an input's
	Input  string `json:"input,omitempty"`  // the value, not yet rounded
	Move   string `json:"move,omitempty"`   // the long op
	Parts  []any  `json:"parts,omitempty"`  // its position, rotation and progress, or null for what it lacks
	Exact  bool   `json:"exact,omitempty"`  // it needs a keep
}

// A packedUpdate is an ack, an idle step unless that is 0, and steps. Times are in microseconds.
type packedUpdate struct {
	Ack   [2]int64  `json:"ack"`
	Idle  int64     `json:"idle,omitempty"`
	Steps [][]given `json:"steps"`
	Bytes string    `json:"bytes"`
}

// everyKind has each kind of channel, and a length that varies.
type everyKind struct {
	Stick  [2]float32
	Jump   bool
	Slot   uint8
	Turn   int16
	Big    uint64
	Exact  float64
	Target ecs.Entity
	Word   string
}

// An entity has the precision of its index, modulo their number.
var packedPrecisions = []motion.Precision{{Position: 0.01, Rotation: 0.001}, {Position: 0.0001, Rotation: 0.00001}, {Position: 0.004, Rotation: 0.0005}}

// A packedScene makes up ops. Its numbers are whole thousandths, so that every processor has the same.
type packedScene struct {
	random *rand.Rand
	packer wire.Packer
	input  *wire.Type
	parts  map[uint32]*[8]int
	value  everyKind
	number uint64
	epoch  uint32
}

func (s *packedScene) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func (s *packedScene) move(index uint32) (wire.Sample, given) {
	if s.parts[index] == nil {
		s.parts[index] = &[8]int{0: int(index%3) * 1_023_500}
	}
	n, op := s.parts[index], wire.Op{Kind: wire.OpMove, Entity: ecs.FromBits(uint64(index)), Epoch: s.epoch}
	for _, part := range []struct {
		flag     uint8
		from, to int
	}{{wire.HasPosition, 0, 3}, {wire.HasRotation, 3, 7}, {wire.HasProgress, 7, 8}} {
		if op.Has != 0 && s.oneIn(2) || part.flag == wire.HasPosition && s.oneIn(8) {
			continue
		}
		op.Has |= part.flag
		n[part.from] += 1 + s.random.IntN(90)
		for i := part.from + 1; i < part.to; i++ {
			n[i] -= s.random.IntN(3) * s.random.IntN(20)
		}
	}
	if s.oneIn(60) { // a leap that no code is worth
		n[1], n[2] = n[1]+s.random.IntN(1e12), n[2]+s.random.IntN(1e12)
	}
	g := given{Entity: index, Epoch: s.epoch, Parts: make([]any, 8), Exact: s.oneIn(25)}
	var v [7]float64
	for i, flag := range []uint8{1, 1, 1, 2, 2, 2, 2} {
		v[i] = float64(n[i]) / 1000
		if op.Has&flag != 0 {
			g.Parts[i] = v[i]
		}
	}
	op.Position, op.Rotation = r3.Vec{X: v[0], Y: v[1], Z: v[2]}, quat.Number{Imag: v[3], Jmag: v[4], Kmag: v[5], Real: v[6]}
	if op.Has&wire.HasPosition != 0 {
		op.Has |= wire.Width(op.Position)
	}
	if op.Has&wire.HasProgress != 0 {
		op.Number, g.Parts[7] = uint64(n[7]), n[7]
	}
	g.Move = hex.EncodeToString(op.Append(nil))
	precision := packedPrecisions[int(index)%len(packedPrecisions)]
	format := s.packer.MoveFormat(precision.Position, precision.Rotation)
	return wire.Sample{Op: op, Format: format[:], Exact: g.Exact}, g
}

func (s *packedScene) press(index uint32) (wire.Sample, given) {
	v := &s.value
	v.Stick[s.random.IntN(2)] = float32(s.random.IntN(32769)-16384) / 16384 // with ties to round
	v.Jump, v.Turn = v.Jump != s.oneIn(5), v.Turn+int16(s.random.IntN(81)-40)
	if s.oneIn(6) {
		v.Slot, v.Exact, v.Target = uint8(s.random.IntN(256)), s.random.Float64(), ecs.FromBits(1<<32|s.random.Uint64N(300))
	}
	if s.oneIn(12) {
		v.Big, v.Word = s.random.Uint64()>>s.random.IntN(40), strings.Repeat("é", s.random.IntN(5)*s.random.IntN(9))
	}
	if s.oneIn(40) {
		v.Stick[0] = math.MaxFloat32
	}
	s.number++
	data := wire.Encode(nil, s.input, v)
	g := given{Entity: index, Epoch: s.epoch, Number: s.number, Input: hex.EncodeToString(data)}
	op := wire.Op{Kind: wire.OpInput, Entity: ecs.FromBits(uint64(index)), Epoch: s.epoch, Number: s.number, Data: data}
	return wire.Sample{Op: op, Format: s.input.RoundInput(nil, data)}, g
}

// step moves a few entities. One step has more of them than there are lanes, and a late one has a newcomer.
func (s *packedScene) step(update int) (samples []wire.Sample, all []given) {
	add := func(sample wire.Sample, g given) { samples, all = append(samples, sample), append(all, g) }
	movers := uint32(2)
	if update == 10 {
		movers = 66
	}
	for index := range movers {
		if !s.oneIn(8) || movers > 2 {
			add(s.move(3 + index))
		}
	}
	if update > 75 {
		add(s.move(101))
	}
	if update < 60 || len(samples) == 0 {
		add(s.press(1))
	}
	return samples, all
}

// test/packer.test.ts packs the same ops with the SDK, and must write the same bytes.
func TestPackedVectors(t *testing.T) {
	const tickRate = 24
	s := packedScene{
		random: rand.New(rand.NewPCG(1, 2)), packer: wire.NewPacker(tickRate),
		input: wire.MustTypeFor[everyKind]("input"), parts: map[uint32]*[8]int{},
	}
	var keyframes []string
	for _, precision := range packedPrecisions {
		var track motion.Track
		track.Reset(precision, r3.Vec{}, quat.Number{Real: 1})
		keyframes = append(keyframes, hex.EncodeToString(track.AppendState(nil)))
	}
	var text bytes.Buffer
	write := func(line any) {
		if err := json.NewEncoder(&text).Encode(line); err != nil {
			t.Fatal(err)
		}
	}
	write(map[string]any{"tickRate": tickRate, "input": s.input, "keyframes": keyframes})

	tick, formats := int64(1<<33), map[[2]byte]bool{}
	for i := range 110 {
		tick, s.epoch = tick+2*s.random.Int64N(3), uint32(1+i/50)
		u := packedUpdate{Ack: [2]int64{tick, 250 * (s.random.Int64N(400) - 40)}}
		s.packer.Ack(uint64(tick), time.Duration(u.Ack[1])*time.Microsecond)
		if i > 45 && s.oneIn(4) {
			u.Idle = s.random.Int64N(30)*wire.TickStep(tickRate).Microseconds() + s.random.Int64N(2)
		}
		if u.Idle > 0 {
			s.packer.Idle(time.Duration(u.Idle) * time.Microsecond)
		}
		for range 1 + i%2 {
			samples, all := s.step(i)
			s.packer.Step(samples)
			u.Steps = append(u.Steps, all)
		}
		u.Bytes = hex.EncodeToString(s.packer.Take())
		write(u)
		formats[s.packer.MoveFormat(1, 1)] = true
	}
	if len(formats) != 3 {
		t.Errorf("the vectors use only the grids %v", formats)
	}
	compare(t, "testdata/packed.jsonl", text.Bytes())
}
