package track

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/wire"
)

// The bytes in this file are format 1's, and must read alike for ever. If the wire's encoding changes, the writer must convert.

func unhex(text string) []byte {
	data, _ := hex.DecodeString(strings.Join(strings.Fields(text), ""))
	return data
}

func TestValuesOfFormat1(t *testing.T) {
	type all struct {
		Yes      bool
		Byte     uint8
		Int      int16
		Uint     uint64
		Single   float32
		Double   float64
		Text     string
		Data     []byte
		Vector   r3.Vec
		Rotation quat.Number
		Entity   ecs.Entity
		List     [2]int8
		Map      map[string]uint16
	}
	value := all{true, 200, -300, 1 << 40, 1.5, -2, "é", []byte{7}, r3.Vec{X: 1, Z: 2}, quat.Number{Real: 1}, ecs.FromBits(2<<32 | 3), [2]int8{-1, 1}, map[string]uint16{"b": 300, "a": 1}}
	golden := unhex(`01 c8 d704 808080808020 0000c03f 00000000000000c0 02c3a9 0107
		000000000000f03f 0000000000000000 0000000000000040  0000000000000000 0000000000000000 0000000000000000 000000000000f03f
		0302 020102 02 016101 0162ac02`)
	today := wire.MustTypeFor[all]("all")
	if written := wire.Encode(nil, today, &value); !reflect.DeepEqual(written, golden) {
		t.Errorf("the writer would copy %x", written)
	}
	read, err := TypeOf(today).Decode(golden)
	want := `{yes: true, byte: 200, int: -300, uint: 1099511627776, single: 1.5, double: -2, text: "é", data: [7], vector: (1, 0, 2), ` +
		`rotation: (0, 0, 0, 1), entity: ` + value.Entity.String() + `, list: [-1, 1], map: [{key: "a", item: 1}, {key: "b", item: 300}]}`
	if got := TypeOf(today).Text(read); err != nil || got != want {
		t.Errorf("read %s, %v", got, err)
	}
}

// A stage is a room of one player and one thing.
type stage struct{ tick uint64 }

func (s *stage) Tick() uint64           { return s.tick }
func (s *stage) Sync() (uint64, uint16) { return s.tick, 0 }
func (s *stage) Level() []byte          { return nil }
func (s *stage) Seated(p ecs.Entity) (Mark, bool) {
	return Mark{Kind: Seated, Player: p.Bits(), User: "ann"}, true
}

var (
	player, thing = ecs.FromBits(1<<32 | 1), ecs.FromBits(1<<32 | 2)
	header        = recording.Header{TickRate: 60, FramesPerSync: 2}
)

type Note struct {
	Text  string
	Score map[string]int
}

// perform writes four syncs, in which the thing appears, moves, changes and is destroyed.
func perform(x float64, note Note, said int) (blocks []recording.Block) {
	schema := &wire.Schema{
		Slots:  []wire.Slot{{Name: "note", Type: wire.MustTypeFor[Note]("note"), Audience: wire.Owner}},
		Events: []wire.Message{{Name: "said", Args: wire.MustTypeFor[int]("said")}},
	}
	s, e := new(stage), replica.NewEncoder(replica.Config{Schema: schema, Precision: motion.Precision{Position: 0.5, Rotation: 0.0625}})
	w := NewWriter(s, NewOutline(ecs.FromBits(1<<32), schema, wire.Constants{Values: []wire.Constant{{Name: "SIZE", Literal: "3"}}}, collision.Flat{}))
	e.OnEnd(w.Sync)
	e.AddViewer(player)
	for i, note := range []Note{{Text: "a long first note"}, {Text: "a long first note"}, note, {}} {
		s.tick += 2
		e.Begin()
		e.Record(player)
		if i < 3 {
			r := e.Record(thing)
			e.Place(r, r3.Vec{X: float64(min(i, 1)) * x}, quat.Number{Real: 1})
			e.Set(r, 0, reflect.ValueOf(&note).Elem())
			r.SetOwner(player)
		}
		if i == 2 {
			w.Event(wire.Private{Entity: thing, Data: wire.Encode(nil, schema.Events[0].Args, &said)}, true, []uint32{1})
			w.Mark(Mark{Kind: Refusal, Player: player.Bits(), Rule: "speed", Claimed: math.Inf(1), Allowed: math.NaN(), ClaimedAt: &[3]float64{9}})
		}
		e.End()
	}
	w.Cut(true, func(b recording.Block) {
		b.Data = slices.Clone(b.Data)
		blocks = append(blocks, b)
	})
	return blocks
}

var usual = Note{Text: "a long other note"}

var format1 = []recording.Block{
	{Kind: recording.Outline, Data: []byte(`{"room":4294967296,"slots":[{"name":"note","type":{"kind":"struct","fields":[` +
		`{"name":"text","type":{"kind":"string"}},{"name":"score","type":{"kind":"map","elem":{"kind":"struct","fields":[` +
		`{"name":"key","type":{"kind":"string"}},{"name":"item","type":{"kind":"int"}}]}}}]},"only":"owner"}],` +
		`"events":[{"name":"said","type":{"kind":"int"}}],"constants":[{"name":"SIZE","value":"3"}]}`)},
	{Kind: recording.KeyFrame, First: 2, Last: 2, Data: unhex(`0200
		010101 080100
		010201 02 000000000000d03f 000000000000a03f  044040  0500 13 11 61206c6f6e67206669727374206e6f7465 00  080100  09010100
		010101 0b000100
		00`)},
	{Kind: recording.State, First: 4, Last: 8, Data: unhex(`
		0400  120110  00
		0200  010201 0600 08 0805056f74686572  0c 01 0201 0101 010a  00
		0200  010201 0a  00`)},
	{Kind: recording.Marks, First: 2, Last: 6, Data: []byte(`[{"tick":2,"kind":"seated","player":4294967297,"user":"ann"},` +
		`{"tick":6,"kind":"refusal","player":4294967297,"rule":"speed","claimed":1.7976931348623157e+308,"claimedAt":[9,0,0]}]`)},
	{Kind: recording.KeyFrame, First: 8, Last: 8, Data: unhex(`0800  010101 080100 0b000100  00`)},
}

func fileOf(t *testing.T, blocks []recording.Block) *recording.File {
	t.Helper()
	file, err := recording.OpenBytes(recording.AppendSecond(recording.AppendHeader(nil, header), blocks...))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestTheWriterWritesFormat1(t *testing.T) {
	blocks := perform(2, usual, 5)
	if len(blocks) != len(format1) {
		t.Fatalf("%d blocks", len(blocks))
	}
	for i, b := range blocks {
		if !reflect.DeepEqual(b, format1[i]) {
			t.Errorf("block %d is of kind %d, ticks %d to %d:\n%q\n% x", i, b.Kind, b.First, b.Last, b.Data, b.Data)
		}
	}
}

func TestFormat1Reads(t *testing.T) {
	r, err := Open(fileOf(t, format1))
	if err != nil {
		t.Fatal(err)
	}
	var story []string
	c, err := r.Seek(0)
	for ; err == nil; err = c.Next() {
		e, me := c.Entity(thing), c.Entity(player)
		note := c.valueOf(e, "note").text()
		story = append(story, fmt.Sprint(c.Moment.Tick(), " ", e.existence(), " ", e.Position().X, " ", note, " ", me.Sees(e) && me.Reads(e, r.Outline.Slots[0]), " ", len(c.Events)))
	}
	want := []string{
		`2 alive 0 {text: "a long first note", score: []} true 0`, `4 alive 2 {text: "a long first note", score: []} true 0`,
		`6 alive 2 {text: "a long other note", score: []} true 1`, `8 destroyed 2 {text: "a long other note", score: []} true 0`,
	}
	if !errors.Is(err, io.EOF) || !slices.Equal(story, want) {
		t.Errorf("%v, after\n%s", err, strings.Join(story, "\n"))
	}
	marks, err := r.Marks(3, 100)
	if err != nil || len(marks) != 1 || marks[0].Rule != "speed" || marks[0].Tick != 6 || *marks[0].ClaimedAt != [3]float64{9} {
		t.Errorf("the marks are %+v, %v", marks, err)
	}
}

func TestCompareNamesTheFirstDifference(t *testing.T) {
	recorded := fileOf(t, perform(2, Note{Text: "same", Score: map[string]int{"ann": 1, "bob": 2}}, 5))
	same := Note{Text: "same", Score: map[string]int{"ann": 1, "bob": 2}}
	for want, blocks := range map[string][]recording.Block{
		"<nil>": perform(2, same, 5),
		"tick 4, entity THING, position: recorded (2, 0, 0), replayed (3, 0, 0)": perform(3, Note{}, 6),
		`tick 6, entity THING, note.score["bob"]: recorded 2, replayed 3`:        perform(2, Note{Text: "same", Score: map[string]int{"ann": 1, "bob": 3}}, 6),
		`tick 6, entity THING, note.score["bob"]: recorded 2, replayed nothing`:  perform(2, Note{Text: "same", Score: map[string]int{"ann": 1}}, 5),
		"tick 6, entity THING, event said: recorded 5, replayed 6":               perform(2, same, 6),
	} {
		d, err := Compare(recorded, fileOf(t, blocks))
		if got := strings.Replace(fmt.Sprint(d), thing.String(), "THING", 1); got != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestADamagedFrameIsAnError(t *testing.T) {
	for cut := 1; cut < len(format1[2].Data); cut++ {
		blocks := slices.Clone(format1[:3])
		blocks[2].Data = append(slices.Clone(blocks[2].Data[:cut]), 0xff)
		r, err := Open(fileOf(t, blocks))
		if err == nil {
			_, err = r.Seek(At(100))
		}
		if !errors.Is(err, recording.ErrDamaged) {
			t.Errorf("cut at %d: %v", cut, err)
		}
	}
}

func TestAFloodOfRefusalsIsCounted(t *testing.T) {
	var ms marks
	for i := range 1000 {
		ms.add(Mark{Kind: Refusal, Player: 1, Excused: i < 999})
	}
	if n := len(ms.list); n != maxRefusals+1 || ms.list[n-2].Unlisted != 999-maxRefusals || ms.list[n-1].Excused {
		t.Errorf("%d marks, which end with %+v", n, ms.list[n-2:])
	}
}
