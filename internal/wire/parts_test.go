package wire

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestASyncIsPutTogetherAsItWas(t *testing.T) {
	for _, c := range []struct {
		kind        byte
		size, parts int
	}{
		{KindFullSync, 2, 0},
		{KindFullSync, 1 + PartSize, 0},
		{KindFullSync, 2 + PartSize, 1},
		{KindFullSync, 600_000, 146},
		{KindSync, wholeSync, 0},
		{KindSync, wholeSync + 1, 7},
	} {
		sync := make([]byte, c.size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(sync) // it cannot fail
		sync[0] = c.kind
		want := bytes.Clone(sync)
		var parts Parts
		var got []byte
		count := 0
		for msg := range Split(sync) {
			if msg[0] == KindPart {
				parts.Add(msg)
				count++
			} else {
				got = bytes.Clone(parts.Finish(msg))
			}
		}
		if count != c.parts || !bytes.Equal(got, want) || !bytes.Equal(sync, want) || parts.Len() != 0 {
			t.Errorf("%d bytes of kind %d went in %d parts, want %d; %d came back", c.size, c.kind, count, c.parts, len(got))
		}
	}
}
