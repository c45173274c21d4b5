package patch_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/patch"
	"github.com/umpire/umpire/internal/wire"
)

type slot struct {
	Item  string
	Count uint16
}

// hoard has every way in which lists, maps and structs nest.
type hoard struct {
	Gold   int32
	Slots  []slot
	Rows   [][]int8
	Tiles  []byte
	Fixed  [3]uint8
	Names  map[string]slot
	Ranks  map[int16][]bool
	Large  map[uint64]struct{}
	Grudge map[ecs.Entity]map[string]float32
}

var hoardType = wire.MustTypeFor[hoard]("hoard")

var words = []string{"", "a", "__proto__", "constructor", "é", "😀", "long sword of", "long sword of fire", "10", "9", "\xff", "\xfe"}

// mutate makes one random change somewhere in v.
func mutate(rng *rand.Rand, v reflect.Value) {
	fresh := func(t reflect.Type) reflect.Value {
		made := reflect.New(t).Elem()
		for range rng.IntN(4) {
			mutate(rng, made)
		}
		return made
	}
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[ecs.Entity]():
		v.Set(reflect.ValueOf(ecs.FromBits(rng.Uint64N(3)<<32 | rng.Uint64N(3))))
	case kind == reflect.Bool:
		v.SetBool(!v.Bool())
	case kind == reflect.String:
		v.SetString(words[rng.IntN(len(words))])
	case v.CanInt():
		v.SetInt(rng.Int64N(200) - 100)
	case v.CanUint():
		v.SetUint(rng.Uint64() >> rng.IntN(64))
	case v.CanFloat():
		v.SetFloat(rng.Float64())
	case kind == reflect.Struct && v.NumField() > 0:
		mutate(rng, v.Field(rng.IntN(v.NumField())))
	case kind == reflect.Array || kind == reflect.Slice && v.Len() > 0 && rng.IntN(2) == 0:
		mutate(rng, v.Index(rng.IntN(v.Len())))
	case kind == reflect.Slice:
		at := rng.IntN(v.Len() + 1)
		next := reflect.AppendSlice(reflect.Zero(v.Type()), v.Slice(0, at))
		for range rng.IntN(3) {
			next = reflect.Append(next, fresh(v.Type().Elem()))
		}
		v.Set(reflect.AppendSlice(next, v.Slice(min(at+rng.IntN(3), v.Len()), v.Len())))
	case kind == reflect.Map:
		mutateMap(rng, v, fresh(v.Type().Key()), fresh(v.Type().Elem()))
	}
}

func mutateMap(rng *rand.Rand, v, key, item reflect.Value) {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	switch choice := rng.IntN(3); {
	case v.IsNil():
		v.Set(reflect.MakeMap(v.Type()))
	case choice == 0 && len(keys) > 0:
		key, item = keys[rng.IntN(len(keys))], reflect.Value{}
	case choice == 1 && len(keys) > 0:
		key = keys[rng.IntN(len(keys))]
		item.Set(v.MapIndex(key))
		mutate(rng, item)
	}
	v.SetMapIndex(key, item)
}

// roundTrip returns the patch between two encodings, having checked what it makes.
func roundTrip(t *testing.T, d *patch.Differ, typ *wire.Type, from, to []byte) []byte {
	t.Helper()
	if bytes.Equal(from, to) {
		return nil
	}
	made := d.Append([]byte("kept"), typ, from, to)[4:]
	r := wire.NewReader(made)
	if got := patch.Apply([]byte("kept"), typ, from, &r)[4:]; r.Err() != nil || r.More() || !bytes.Equal(got, to) {
		t.Fatalf("the patch %x took %x to %x, not %x: %v", made, from, got, to, r.Err())
	}
	return made
}

func diff[T any](t *testing.T, from, to T) []byte {
	t.Helper()
	typ := wire.MustTypeFor[T]("value")
	return roundTrip(t, new(patch.Differ), typ, wire.Encode(nil, typ, &from), wire.Encode(nil, typ, &to))
}

func TestAPatchMakesTheNewValue(t *testing.T) {
	var d patch.Differ
	for seed := range uint64(20) {
		rng, value := rand.New(rand.NewPCG(seed, 0)), hoard{}
		for range 300 {
			from := wire.Encode(nil, hoardType, &value)
			for range 1 << rng.IntN(6) {
				mutate(rng, reflect.ValueOf(&value).Elem())
			}
			roundTrip(t, &d, hoardType, from, wire.Encode(nil, hoardType, &value))
		}
	}
}

// Lists of few different numbers are where a search for moved elements is most easily misled.
func TestAFewEditsFarApartCostOnlyThemselves(t *testing.T) {
	for _, kinds := range []int{2, 4, 100} {
		total := 0
		for seed := range uint64(50) {
			rng, from := rand.New(rand.NewPCG(seed, 0)), make([]byte, 4000)
			for i := range from {
				from[i] = byte(rng.IntN(kinds))
			}
			to := slices.Clone(from)
			for i := range 10 {
				at := i*390 + rng.IntN(100)
				to = slices.Replace(to, at, at+rng.IntN(2), make([]byte, rng.IntN(2))...)
			}
			total += len(diff(t, from, to))
		}
		if each := float64(total) / 500; each > 6 {
			t.Errorf("among %d kinds of byte, an edit takes %.1f bytes", kinds, each)
		}
	}
}

func numbered(n int) (list []slot) {
	for i := range n {
		list = append(list, slot{fmt.Sprint("item", i), uint16(i)})
	}
	return list
}

func TestCommonChangesAreSmall(t *testing.T) {
	list, sword := numbered(200), slot{"sword", 1} // which takes 7 bytes
	edit := func(i, j int, with ...slot) []slot { return slices.Replace(slices.Clone(list), i, j, with...) }
	swapped, sparse := slices.Clone(list), make([]slot, 200)
	swapped[3], swapped[90] = swapped[90], swapped[3]
	sparse[20], sparse[180] = sword, sword
	named := map[string]uint8{}
	for _, s := range list {
		named[s.Item] = 1
	}
	renamed := maps.Clone(named)
	delete(renamed, "item0")
	renamed["item5"], renamed["zest"] = 2, 2
	for name, c := range map[string]struct {
		patch []byte
		most  int
	}{
		"a log that scrolls":       {diff(t, list, append(slices.Clone(list[1:]), sword)), 3 + 9},
		"a move to the front":      {diff(t, list, slices.Insert(edit(90, 91), 0, list[90])), 9 + 4},
		"a swap":                   {diff(t, list, swapped), 9 + 9},
		"half removed":             {diff(t, list, edit(50, 150)), 4},
		"all removed":              {diff(t, list, nil), 4},
		"two among empty slots":    {diff(t, make([]slot, 200), sparse), 9 + 9},
		"three keys of a map":      {diff(t, named, renamed), 3 + 4 + 8},
		"a row within a list":      {diff(t, [][]slot{list, list}, [][]slot{list, edit(100, 101)}), 5},
		"a list within two others": {diff(t, map[int][][]slot{7: {list}}, map[int][][]slot{7: {edit(0, 0, sword)}}), 11},
	} {
		if len(c.patch) > c.most {
			t.Errorf("%s takes %d bytes, and should take at most %d: %x", name, len(c.patch), c.most, c.patch)
		}
	}
}

func TestTheProtocolPageHasARealPatch(t *testing.T) {
	page, err := os.ReadFile("../../docs/protocol.md")
	made := diff(t, []slot{{"axe", 1}, {"bow", 1}, {"cap", 1}}, []slot{{"bow", 1}, {"cap", 5}})
	if text := fmt.Sprintf("`% x`", made); err != nil || !strings.Contains(string(page), text) {
		t.Errorf("the page lacks %s: %v", text, err)
	}
}

func TestAPatchThatDoesNotFitFails(t *testing.T) {
	typ, from := wire.MustTypeFor[[]uint16]("list"), []byte{2, 7, 8}
	for made, want := range map[string]string{
		"1e01": "beyond its list", "1401": "beyond its list", "070300": "beyond its list", "07ffffffffffffffffff0100": "beyond its list",
		"0101": "ends early", "07007f": "ends early", "": "ends early",
	} {
		data, _ := hex.DecodeString(made)
		r := wire.NewReader(data)
		if patch.Apply(nil, typ, from, &r); r.Err() == nil || !strings.Contains(r.Err().Error(), want) {
			t.Errorf("%s gave %v, want %q", made, r.Err(), want)
		}
	}
}

func TestDiffingAllocatesNothing(t *testing.T) {
	var d patch.Differ
	typ, from, to := wire.MustTypeFor[[][]slot]("rows"), [][]slot{numbered(200)}, [][]slot{numbered(210)[5:]}
	a, b, dst := wire.Encode(nil, typ, &from), wire.Encode(nil, typ, &to), make([]byte, 0, 1024)
	if n := testing.AllocsPerRun(10, func() { d.Append(dst, typ, a, b) }); n > 0 {
		t.Errorf("a patch allocates %v times", n)
	}
}

// Any patch either fails or makes a value that can be followed, and one that was made for two values fits them.
func FuzzPatch(f *testing.F) {
	rng, value := rand.New(rand.NewPCG(1, 0)), hoard{}
	for range 5 {
		from := wire.Encode(nil, hoardType, &value)
		for range 40 {
			mutate(rng, reflect.ValueOf(&value).Elem())
		}
		f.Add(from, new(patch.Differ).Append(nil, hoardType, from, wire.Encode(nil, hoardType, &value)))
	}
	f.Fuzz(func(t *testing.T, from, made []byte) {
		var before, after hoard
		if hoardType.Decode(from, &before, nil) != nil {
			return
		}
		r := wire.NewReader(made)
		to := patch.Apply(nil, hoardType, from, &r)
		if r.Err() != nil {
			return
		}
		whole := wire.NewReader(to)
		if hoardType.Skip(&whole); whole.Err() != nil || whole.More() {
			t.Fatalf("the patch made %x, which is no value: %v", to, whole.Err())
		}
		if hoardType.Decode(to, &after, nil) == nil {
			roundTrip(t, new(patch.Differ), hoardType, wire.Encode(nil, hoardType, &before), wire.Encode(nil, hoardType, &after))
		}
	})
}

// The time for an element should not grow with the list, however it changes.
func BenchmarkPatch(b *testing.B) {
	typ := wire.MustTypeFor[[]slot]("list")
	for _, n := range []int{200, 20_000} {
		list := numbered(n)
		one, shuffled := slices.Clone(list), slices.Clone(list)
		one[n/2].Count++
		rand.New(rand.NewPCG(1, 0)).Shuffle(n, reflect.Swapper(shuffled))
		for name, to := range map[string][]slot{"one": one, "shuffled": shuffled, "new": numbered(2 * n)[n:]} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				var d patch.Differ
				var dst []byte
				before, after := wire.Encode(nil, typ, &list), wire.Encode(nil, typ, &to)
				for b.Loop() {
					dst = d.Append(dst[:0], typ, before, after)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/element")
			})
		}
	}
}
