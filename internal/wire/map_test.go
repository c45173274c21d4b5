package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/umpire/umpire/ecs"
)

func encoded[T any](value T) string { return string(Encode(nil, MustTypeFor[T]("value"), &value)) }

func TestAMapIsSentInTheOrderOfItsKeys(t *testing.T) {
	for got, want := range map[string]string{
		encoded(map[string]uint8{"b": 1, "ab": 2, "": 3}):              "\x03\x00\x03\x02ab\x02\x01b\x01",
		encoded(map[string]struct{}{"12345678b": {}, "12345678a": {}}): "\x02\x0912345678a\x0912345678b",
		encoded(map[int8]bool{1: true, -2: false, 0: true}):            "\x03\x03\x00\x00\x01\x02\x01",
		encoded(map[uint16]struct{}{256: {}, 129: {}, 2: {}}):          "\x03\x02\x81\x01\x80\x02",
		encoded(map[string]uint8{"\xff": 2, "\xfe": 1}):                "\x01\x03\uFFFD\x01",
		encoded(map[string]uint8(nil)):                                 "\x00",

		encoded(map[ecs.Entity]struct{}{ecs.FromBits(2<<32 | 1): {}, ecs.FromBits(1<<32 | 9): {}}): "\x02\x09\x01\x01\x02",
	} {
		if got != want {
			t.Errorf("the map is %q, want %q", got, want)
		}
	}
}

func TestAClientsMapIsBoundedAndMayBeInAnyOrder(t *testing.T) {
	value := map[uint8][]bool{9: nil}
	err := MustTypeFor[map[uint8][]bool]("value").Decode([]byte{2, 5, 1, 1, 4, 1, 0}, &value, &DefaultValueLimits)
	if got := fmt.Sprint(value, err); got != "map[4:[false] 5:[true]] <nil>" {
		t.Errorf("the map is %s", got)
	}
	if err := decodeAs[map[uint8]struct{}]([]byte{5, 1, 2, 3, 4, 5}); !errors.Is(err, ErrLimit) {
		t.Errorf("a map over its limit: %v", err)
	}
	for want, err := range map[string]error{
		"a map has a key twice":  decodeAs[map[uint8]bool]([]byte{2, 1, 0, 1, 1}),
		"a string is not UTF-8":  decodeAs[map[string]bool]([]byte{1, 1, 0xff, 0}),
		"the message ends early": decodeAs[map[uint8]bool](AppendUint(nil, uint64(1<<60))),
	} {
		if err == nil || err.Error() != want {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestAClientsEmptyMapsAllocateNoItems(t *testing.T) {
	var value []map[uint8][1000]int64
	kind, message := MustTypeFor[[]map[uint8][1000]int64]("value"), append([]byte{100}, make([]byte, 100)...)
	allocations := testing.AllocsPerRun(1, func() {
		if err := kind.Decode(message, &value, &DefaultValueLimits); err != nil || len(value) != 100 {
			t.Errorf("it decoded %d maps: %v", len(value), err)
		}
	})
	if allocations > 110 {
		t.Errorf("100 empty maps took %v allocations", allocations)
	}
}

type branches map[string]branches

func TestAMapThatCannotBeSentSaysWhy(t *testing.T) {
	for want, value := range map[string]any{
		"keys must be strings, integers or entities": map[float64]int{},
		"*int cannot be sent":                        map[int]*int{},
		"contains itself":                            branches{},
	} {
		if _, err := TypeOf(reflect.TypeOf(value)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%T gave %v, want %q", value, err, want)
		}
	}
	for _, text := range []string{`{"kind":"map"}`, `{"kind":"map","elem":{"kind":"bool"}}`, `{"kind":"map","elem":{"kind":"struct","fields":[{},{}]}}`} {
		var described Type
		if err := json.Unmarshal([]byte(text), &described); err != nil || described.check(0) == nil {
			t.Errorf("the type %s was accepted, or is not JSON: %v", text, err)
		}
	}
}

func TestAConstantMapIsAMapInThePage(t *testing.T) {
	c, err := NewConstant("PRICES", map[string][]int64{"bow": {2}, "__proto__": nil})
	if want := `new globalThis.Map([["__proto__", []], ["bow", [2n]]])`; err != nil || c.Literal != want {
		t.Errorf("the literal is %s, want %s: %v", c.Literal, want, err)
	}
}

func BenchmarkMap(b *testing.B) {
	for _, n := range []int{20, 200} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			t, value := MustTypeFor[map[string]uint16]("value"), map[string]uint16{}
			for i := range n {
				value[fmt.Sprint("item", i)] = uint16(i)
			}
			var dst []byte
			b.ReportAllocs()
			for b.Loop() {
				dst = Encode(dst[:0], t, &value)
			}
		})
	}
}
