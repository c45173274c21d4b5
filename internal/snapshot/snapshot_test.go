package snapshot

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/ecs"
)

type inner struct{ Depth int8 }

type everything struct {
	inner
	Yes          bool
	Least        int64
	Most         uint64
	Third, Far   float64
	Small        float32
	Text         string `snapshot:"Words"`
	Bytes, Empty []byte
	None, Some   []string
	Nil, Filled  map[ecs.Entity][2]int
	Next         *everything
	When         time.Time
	Where        netip.Addr
}

func sample() everything {
	return everything{
		inner{-3}, true, math.MinInt64, math.MaxUint64, 1.0 / 3, math.Inf(-1), 0.1, "caf\xe9", []byte{0}, []byte{}, nil, []string{"", "b"},
		nil, map[ecs.Entity][2]int{ecs.FromBits(1<<32 | 7): {0, 1}, ecs.FromBits(2<<32 | 300): {}}, &everything{},
		time.Date(2020, 1, 2, 3, 4, 5, 6, time.UTC), netip.MustParseAddr("192.0.2.1"),
	}
}

func convert(t *testing.T, from, to any) error {
	t.Helper()
	data, err := Encode(from)
	if err != nil {
		return err
	}
	v, err := Open(data)
	if err != nil {
		t.Fatal(err)
	}
	return v.Decode(to, nil)
}

func TestEveryValueComesBackAsItWas(t *testing.T) {
	var got everything
	if err := convert(t, new(sample()), &got); err != nil || !reflect.DeepEqual(got, sample()) {
		t.Errorf("got %+v, %v", got, err)
	}
	first, _ := Encode(new(sample()))
	for range 20 {
		if again, _ := Encode(new(sample())); !bytes.Equal(first, again) {
			t.Fatal("a map's order reached the bytes")
		}
	}
}

func TestANumberGoesIntoAnyTypeThatHoldsIt(t *testing.T) {
	for _, c := range []struct{ from, want any }{{new(-3), new(float32(-3))}, {new(-2.0), new(int8(-2))}, {new(255), new(uint8(255))}} {
		got := reflect.New(reflect.TypeOf(c.want).Elem()).Interface()
		if err := convert(t, c.from, got); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%T to %T: %v", c.from, c.want, err)
		}
	}
	for _, c := range [][2]any{{new(256), new(uint8)}, {new(-1), new(uint)}, {new(0.5), new(int)}, {new(uint64(1 << 63)), new(int64)}, {new(math.NaN()), new(int)}} {
		if convert(t, c[0], c[1]) == nil {
			t.Errorf("a %T went into a %T that cannot hold it", c[0], c[1])
		}
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	var other struct{ Filled map[ecs.Entity][]string }
	if err := convert(t, new(sample()), &other); err == nil || !strings.Contains(err.Error(), "Filled[7v1][0]: an integer was stored") {
		t.Errorf("got %v", err)
	}
	cycle := sample()
	cycle.Next = &cycle
	if _, err := Encode(&cycle); err == nil || !strings.Contains(err.Error(), "Next.Next") || !strings.Contains(err.Error(), "cycle") {
		t.Errorf("got %v", err)
	}
}

func TestASmallSnapshotCannotAskForMuchMemory(t *testing.T) {
	var large []struct{ Cells [1 << 16]byte }
	if err := convert(t, new(make([]struct{}, 10000)), &large); err == nil || !strings.Contains(err.Error(), "memory") {
		t.Errorf("got %v", err)
	}
}

func FuzzOpen(f *testing.F) {
	good, _ := Encode(new(sample()))
	f.Add(good[:len(good)-crc32.Size])
	f.Add([]byte(magic + "\x01\x00" + strings.Repeat("\x0a\x01", 5000)))
	f.Fuzz(func(t *testing.T, body []byte) {
		data := binary.LittleEndian.AppendUint32(bytes.Clone(body), crc32.Checksum(body, castagnoli))
		v, err := Open(data)
		if err != nil {
			return
		}
		_, _ = Describe(data)
		if _, err := JSON(data); err != nil {
			t.Error(err)
		}
		_ = v.Decode(new(everything), nil)
	})
}
