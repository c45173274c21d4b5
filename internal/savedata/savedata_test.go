package savedata

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
)

type item struct {
	ID     string
	Level  int
	Inside []item `json:",omitempty"`
}

type base struct{ Rank int }

type everything struct {
	base
	On      bool `json:"on,omitempty"`
	Name    string
	Luck    float32   `json:",string"`
	When    time.Time `json:",omitzero"`
	Big     *big.Int
	From    netip.Addr
	Raw     json.RawMessage
	Bytes   []byte
	Pair    [2]string
	Bag     []item
	Pet     *item
	Counts  map[string]int
	Chests  map[int][]item
	Nothing struct{}
	Last    int    `json:",omitempty"`
	Cache   func() `json:"-"`
}

func sample() *everything {
	return &everything{
		Name: "ann", Big: big.NewInt(5), Bytes: []byte{1, 2}, Pair: [2]string{"a", "b"}, Pet: &item{},
		Bag: []item{{ID: "box", Inside: []item{{ID: "key"}}}, {ID: "cup"}}, Counts: map[string]int{"a": 1, "b": 2},
		Chests: map[int][]item{1: {{ID: "gem"}}},
	}
}

func TestATrackerFollowsEveryChangeAndEncodesAsJSONDoes(t *testing.T) {
	if err := Check(reflect.TypeFor[everything]()); err != nil {
		t.Fatal(err)
	}
	layout := LayoutOf(reflect.TypeFor[everything]())
	for i, change := range []func(*everything){
		func(v *everything) { v.Rank++ },
		func(v *everything) { v.On = true },
		func(v *everything) { v.Name = "bob" },
		func(v *everything) { v.Luck = 0.5 },
		func(v *everything) { v.When = v.When.Add(1) },
		func(v *everything) { v.Big.SetInt64(6) },
		func(v *everything) { v.From = netip.IPv6Loopback() },
		func(v *everything) { v.Raw = []byte("1") },
		func(v *everything) { v.Bytes[1]++ },
		func(v *everything) { v.Pair[0], v.Pair[1] = "b", "a" },
		func(v *everything) { v.Bag[0], v.Bag[1] = v.Bag[1], v.Bag[0] },
		func(v *everything) { v.Bag[0].Inside[0].Level++ },
		func(v *everything) { v.Bag = append(v.Bag, item{}) },
		func(v *everything) { v.Pet.Level++ },
		func(v *everything) { v.Pet = nil },
		func(v *everything) { v.Counts["a"], v.Counts["b"] = 2, 1 },
		func(v *everything) { v.Counts[""] = 0 },
		func(v *everything) { v.Chests[1][0].ID = "pearl" },
	} {
		v := sample()
		tracker := layout.Track(v)
		_, _ = tracker.Encode() // so that it has parts to reuse
		v.Cache, v.Counts, v.Chests = func() {}, sample().Counts, sample().Chests
		if tracker.Changed() {
			t.Fatal("an equal value counts as changed")
		}
		change(v)
		changed := tracker.Changed()
		got, err := tracker.Encode()
		if want, _ := json.Marshal(v); !changed || err != nil || string(got) != string(want) {
			t.Errorf("change %d: noticed %v, and encoded as %s, %v; want %s", i, changed, got, err, want)
		}
	}
}

func TestATrackerTakesValuesThatAreNoStructs(t *testing.T) {
	value := []int{1}
	tracker := LayoutOf(reflect.TypeOf(value)).Track(&value)
	value[0]++
	changed := tracker.Changed()
	if got, _ := tracker.Encode(); !changed || string(got) != "[2]" {
		t.Errorf("noticed %v, and encoded as %s", changed, got)
	}
}

func TestAValueThatContainsItselfPanics(t *testing.T) {
	type ring struct{ Next, Previous *ring }
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "contains itself") {
			t.Errorf("got %s", cause)
		}
	}()
	r := &ring{}
	r.Next, r.Previous = r, r
	LayoutOf(reflect.TypeFor[ring]()).Track(r)
}

type oneWay int

func (oneWay) MarshalText() ([]byte, error) { return []byte("one"), nil }

func TestCheckNamesWhatJSONWouldLose(t *testing.T) {
	type mine struct{ Gold [2]big.Int }
	type stamped struct {
		time.Time
		Coins int
	}
	for want, value := range map[string]any{
		"T.Bag[].coins is not exported": struct{ Bag []struct{ coins int } }{},
		"T.Any[] is an interface":       struct{ Any map[string]any }{},
		"T.Done is a chan":              struct{ Done chan int }{},
		"T has keys of type float64":    map[float64]int{},
		"T.How can be marshalled":       struct{ How oneWay }{},
		"T.Gold[] is in a map":          struct{ Gold map[string]big.Int }{},
		"T.Mines[].Gold[] is in a map": struct {
			Own   mine
			Mines map[int]mine
		}{},
		"stamped embeds time.Time": stamped{},
		`T.Rank has the JSON name "Rank"`: struct {
			base
			Rank int
		}{},
	} {
		if err := Check(reflect.TypeOf(value)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// A skin can write a name that it cannot read, and reads an old name as a new one.
type skin struct{ Name string }

func (s skin) MarshalText() ([]byte, error) { return []byte(s.Name), nil }

func (s *skin) UnmarshalText(text []byte) error {
	s.Name = strings.ReplaceAll(string(text), "sword", "blade")
	if s.Name == "odd" {
		return errors.New("no such skin")
	}
	return nil
}

func TestWhatCannotBeReadBackIsNotEncoded(t *testing.T) {
	type save struct {
		Worn  []skin
		Owned map[skin]int
		Gold  map[string][]big.Int
	}
	if err := Check(reflect.TypeFor[save]()); err != nil {
		t.Fatal(err)
	}
	for _, value := range []*save{{Worn: []skin{{"odd"}}}, {Owned: map[skin]int{{"odd"}: 1}}} {
		_, whole := Encode(value)
		_, tracked := LayoutOf(reflect.TypeFor[save]()).Track(value).Encode()
		if got := fmt.Sprint(whole, tracked); strings.Count(got, "read back: no such skin") != 2 {
			t.Errorf("%v gave %s", value, got)
		}
	}
}

func TestNoMapIsNilAfterDecoding(t *testing.T) {
	type tagged struct{ Tags map[string]int }
	type save struct {
		List  []tagged
		Pair  [1]tagged
		Pet   *tagged
		Named map[string]tagged
		Maps  map[string]map[int]int
	}
	value, _ := Decode[save]([]byte(`{"List":[{}],"Pet":{},"Named":{"<":{}},"Maps":{"a":null}}`))
	const want = `{"List":[{"Tags":{}}],"Pair":[{"Tags":{}}],"Pet":{"Tags":{}},"Named":{"<":{"Tags":{}}},"Maps":{"a":{}}}`
	if got, _ := Encode(value); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestUnknownFieldsAreKeptOrRefusedAndNeverGuessedAt(t *testing.T) {
	type save struct {
		Coins int             `json:",omitempty"`
		Stats base            `json:",omitzero"`
		Bag   []item          `json:",omitempty"`
		Pets  map[string]item `json:",omitempty"`
		Held  *item           `json:",omitempty"`
		Skins map[skin]int    `json:",omitempty"`
	}
	for _, c := range []struct {
		stored string
		change func(*save)
		want   string
	}{
		{`{"Coins":1,"Gems":[2]}`, func(s *save) { s.Coins = 0 }, `{"Gems":[2]}`},
		{`{"coins":0,"Gems":2}`, func(s *save) { s.Coins++ }, `{"Coins":1,"Gems":2}`},
		{`{"stats":{"Rank":1,"Luck":3}}`, func(s *save) { s.Stats.Rank = 0 }, `{"Stats":{"Luck":3}}`},
		{`{"Skins":{"sword":1},"Gems":2}`, func(s *save) { clear(s.Skins) }, `{"Gems":2}`},
		{`{"Bag":[{"ID":"a","Glow":0}]}`, func(s *save) { s.Bag[0].Level++ }, `{"Bag":[{"ID":"a","Level":1}]}`},
		{`{"Bag":[{"ID":"a"},{"Inside":[{"Glow":1}]}]}`, nil, "Bag[].Inside[].Glow"},
		{`{"Pets":{"cat":{"Fur":"long"}}}`, nil, "Pets[].Fur"},
		{`{"Held":{"Glow":1}}`, nil, "Held.Glow"},
	} {
		var got string
		unknown, err := FindUnknown(reflect.TypeFor[save](), []byte(c.stored))
		if stray, ok := errors.AsType[*StrayError](err); ok {
			got = stray.Path
		} else if c.change != nil {
			value, _ := Decode[save]([]byte(c.stored))
			c.change(value)
			now, _ := Encode(value)
			got = string(unknown.Restore(now))
		}
		if got != c.want {
			t.Errorf("%s gave %s, want %s", c.stored, got, c.want)
		}
	}
}

// BenchmarkSave gives a save's cost in a tick that leaves it alone, and in one that changes it.
func BenchmarkSave(b *testing.B) {
	type profile struct {
		Name                string
		Coins, Wins, Losses int
		Seen                time.Time
		Items               map[string]int
	}
	for _, items := range []int{0, 20, 200} {
		p := &profile{Name: "ann", Seen: time.Now(), Items: map[string]int{}}
		for i := range items {
			p.Items[fmt.Sprint("item", i)] = i
		}
		tracker := LayoutOf(reflect.TypeFor[profile]()).Track(p)
		for _, change := range []struct {
			name string
			make func()
		}{{"none", func() {}}, {"coins", func() { p.Coins++ }}, {"item", func() { p.Items["item0"]++ }}} {
			b.Run(fmt.Sprint(items, "/", change.name), func(b *testing.B) {
				for b.ReportAllocs(); b.Loop(); {
					change.make()
					if tracker.Changed() {
						_, _ = tracker.Encode()
					}
				}
			})
		}
	}
}
