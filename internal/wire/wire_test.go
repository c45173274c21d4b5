package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
)

type everything struct {
	On      bool
	HP      int8
	Count   int
	Big     uint64
	Ratio   float32
	URLPath string
	Blob    []byte
	Pair    [2]uint16
	At      r3.Vec
	Facing  quat.Number
	Target  ecs.Entity `umpire:"who"`
	Nested  [][]struct{ N uint8 }
	Named   map[string]map[int8]bool
	Local   func() `umpire:"-"`
}

var everythingType = MustTypeFor[everything]("everything")

var sample = everything{
	On: true, HP: -3, Count: 1 << 40, Big: math.MaxUint64, Ratio: 0.5, URLPath: "é", Blob: []byte{1}, Pair: [2]uint16{1, 65535},
	At: r3.Vec{X: 1}, Facing: quat.Number{Real: 1}, Target: ecs.FromBits(2<<32 | 9), Nested: [][]struct{ N uint8 }{{{7}}},
	Named: map[string]map[int8]bool{"a": {-1: true}},
}

func TestFieldsAreNamedInLowerCamelCase(t *testing.T) {
	var names []string
	for _, f := range everythingType.Fields {
		names = append(names, f.Name)
	}
	if got, want := strings.Join(names, " "), "on hp count big ratio urlPath blob pair at facing who nested named"; got != want {
		t.Errorf("the names are %q, want %q", got, want)
	}
}

type tree struct{ Children []tree }

func TestTypesThatCannotBeSentSayWhy(t *testing.T) {
	for want, value := range map[string]any{
		"cannot be sent":  struct{ P *int }{},
		"contains itself": tree{},
		"send nothing":    []struct{}{},
		"both sent as":    struct{ ID, Id int }{},
	} {
		if _, err := TypeOf(reflect.TypeOf(value)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%T gave %v, want %q", value, err, want)
		}
	}
}

func decodeAs[T any](encoded []byte) error {
	return MustTypeFor[T]("value").Decode(encoded, new(T), &ValueLimits{String: 2, Bytes: 3, List: 4})
}

func TestAClientsValuesAreBounded(t *testing.T) {
	zeros := func(n int) []byte { return AppendBytes(nil, make([]byte, n)) }
	for _, err := range []error{decodeAs[string](zeros(2)), decodeAs[[]byte](zeros(3)), decodeAs[[]bool](zeros(4)), decodeAs[[9]bool](zeros(9))} {
		if err != nil {
			t.Errorf("a value at its limit: %v", err)
		}
	}
	for _, err := range []error{decodeAs[string](zeros(3)), decodeAs[[]byte](zeros(4)), decodeAs[struct{ L []bool }](zeros(5))} {
		if !errors.Is(err, ErrLimit) {
			t.Errorf("a value over its limit: %v", err)
		}
	}
	for want, err := range map[string]error{
		"2 is not a bool":                    decodeAs[bool]([]byte{2}),
		"128 does not fit int8":              decodeAs[int8](AppendUint(nil, 256)),
		"9007199254740992 does not fit uint": decodeAs[uint](AppendUint(nil, uint64(1<<53))),
		"9007199254740992 does not fit int":  decodeAs[int](AppendUint(nil, uint64(1<<54))),
		"-9007199254740992 does not fit int": decodeAs[int](AppendUint(nil, uint64(1<<54-1))),
		"65536 does not fit uint16":          decodeAs[uint16](AppendUint(nil, 1<<16)),
		"an integer is longer than 64 bits":  decodeAs[uint64](bytes.Repeat([]byte{0xff}, 11)),
		"4294967296 does not fit 32 bits":    decodeAs[ecs.Entity](append(AppendUint(nil, uint64(1<<32)), 1)),
		"at: +Inf is not a finite number":    decodeAs[struct{ At r3.Vec }](AppendVec64(nil, r3.Vec{Z: math.Inf(1)})),
		"1 bytes follow the bool":            decodeAs[bool]([]byte{0, 0}),
		"a length of 1 where the type has 2": decodeAs[[2]byte](zeros(1)),
		"the message ends early":             decodeAs[[]r3.Vec](AppendUint(nil, uint64(1<<60))),
	} {
		if err == nil || err.Error() != want {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestASchemaSurvivesJSON(t *testing.T) {
	schema := NewSchema()
	schema.RPCs = []Message{{Name: "all", Args: everythingType, Reply: everythingType}}
	var back Schema
	text, _ := json.Marshal(schema)
	if err := errors.Join(json.Unmarshal(text, &back), back.Check()); err != nil {
		t.Fatal(err)
	}
	if !back.RPCs[0].Args.Equal(everythingType) || back.Fingerprint() != schema.Fingerprint() || back.Fingerprint() == NewSchema().Fingerprint() {
		t.Errorf("the schema came back as %s", back.RPCs[0].Args)
	}
}

// What decodes must be what Skip passes over, and must decode alike once encoded again.
func FuzzValue(f *testing.F) {
	f.Add(Encode(nil, everythingType, &sample))
	f.Add(Encode(nil, everythingType, &everything{}))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := NewReader(data)
		skipped := everythingType.Skip(&r)
		var value, again everything
		if everythingType.Decode(data, &value, &DefaultValueLimits) != nil {
			return
		}
		err := everythingType.Decode(Encode(nil, everythingType, &value), &again, &DefaultValueLimits)
		if err != nil || !reflect.DeepEqual(value, again) || !bytes.Equal(skipped, data) {
			t.Fatalf("%+v came back as %+v: %v", value, again, err)
		}
	})
}

func FuzzOp(f *testing.F) {
	e := ecs.FromBits(1<<32 | 5)
	for _, op := range []Op{
		{Kind: OpAck, Number: 600, Time: -time.Millisecond},
		{Kind: OpStep, Time: 16667 * time.Microsecond},
		{Kind: OpMove, Entity: e, Has: Wide<<1 - 1, Position: r3.Vec{X: 1e6}, Data: []byte("swim")},
		{Kind: OpInput, Entity: e, Number: 3, Data: []byte{1}},
		{Kind: OpCall, Entity: e, Index: 2, Number: 1, Data: []byte{1, 2}},
		{Kind: OpWrite, Entity: e, Index: 7}, {Kind: OpDestroy, Entity: e}, {Kind: OpPing}, {Kind: OpResync},
	} {
		f.Add(op.Append(nil))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var op, again Op
		r := NewReader(data)
		if op.Read(&r); r.Err() != nil {
			return
		}
		encoded := op.Append(nil)
		r = NewReader(encoded)
		if again.Read(&r); r.Err() != nil || r.More() || !bytes.Equal(again.Append(nil), encoded) {
			t.Fatalf("%+v came back as %+v: %v", op, again, r.Err())
		}
	})
}

func TestAnOpsFlagsAndTimesAreBounded(t *testing.T) {
	var op Op
	r := NewReader((&Op{Kind: OpMove, Has: Flat << 1}).Append(nil))
	if op.Read(&r); r.Err() == nil || !strings.Contains(r.Err().Error(), "unknown flags") {
		t.Errorf("an unknown flag gave %v", r.Err())
	}
	for sent, want := range map[time.Duration]time.Duration{math.MaxInt64: 24 * time.Hour, math.MinInt64: -24 * time.Hour} {
		r = NewReader((&Op{Kind: OpStep, Time: sent}).Append(nil))
		if op.Read(&r); op.Time != want {
			t.Errorf("a step of %v was read as %v", sent, op.Time)
		}
	}
}
