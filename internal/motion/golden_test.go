package motion

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"testing"
)

var updateGolden = flag.Bool("update", false, "rewrite the golden vectors")

const goldenPath = "../../client/testdata/motion.json"

// golden is one group's stream. client/test/motion.test.ts decodes the same file.
type golden struct {
	Name        string       `json:"name"`
	Chunks      [][]byte     `json:"chunks"`
	Hashes      []uint32     `json:"hashes"` // of every track after each sync, XORed
	Checkpoints []checkpoint `json:"checkpoints"`
}

type checkpoint struct {
	Sync      int          `json:"sync"`
	Keyframes []byte       `json:"keyframes"`
	Poses     [][7]float64 `json:"poses"`
}

// TestGolden decodes the committed streams. It does not encode them again: the last bits of sines differ by processor.
func TestGolden(t *testing.T) {
	if *updateGolden {
		writeGolden(t)
	}
	file, err := os.ReadFile(goldenPath)
	if err != nil {
		t.Fatal(err)
	}
	var goldens []golden
	if err := json.Unmarshal(file, &goldens); err != nil || len(goldens) == 0 {
		t.Fatalf("%d streams, error %v", len(goldens), err)
	}
	for _, g := range goldens {
		tracks := make([]Track, len(g.Checkpoints[0].Poses))
		keyframes := g.Checkpoints[0].Keyframes
		for i := range tracks {
			n, err := tracks[i].ReadState(keyframes)
			if err != nil {
				t.Fatal(err)
			}
			keyframes = keyframes[n:]
		}
		var decoder Decoder
		for sync := 1; sync < len(g.Chunks); sync++ {
			decoder.Reset(g.Chunks[sync])
			for i := range tracks {
				decoder.Get(&tracks[i])
				tracks[i].Advance()
			}
			if hashAll(tracks) != g.Hashes[sync] {
				t.Fatalf("%s: the state differs at sync %d", g.Name, sync)
			}
			for _, want := range g.Checkpoints {
				if got := takeCheckpoint(sync, tracks); want.Sync == sync &&
					(!bytes.Equal(got.Keyframes, want.Keyframes) || !slices.Equal(got.Poses, want.Poses)) {
					t.Fatalf("%s: got %v, want %v", g.Name, got, want)
				}
			}
		}
	}
}

func writeGolden(t *testing.T) {
	all := append([]kind{{"wild", wild}}, kinds...)
	var lines [][]byte
	for _, g := range []golden{
		makeGolden("usual", Precision{Position: 0.01, Rotation: 0.001}, all),
		makeGolden("finest", Precision{Position: MinPosition, Rotation: MinRotation}, all[:4]),
		makeGolden("odd", Precision{Position: 1.0 / 3, Rotation: 0.0789}, all),
		makeGolden("alone", Precision{Position: 0.025, Rotation: 0.008}, []kind{{"patrol", patrol}}),
	} {
		line, err := json.Marshal(g)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, line)
	}
	file := slices.Concat([]byte("[\n"), bytes.Join(lines, []byte(",\n")), []byte("\n]\n"))
	if err := os.WriteFile(goldenPath, file, 0o644); err != nil {
		t.Fatal(err)
	}
}

func makeGolden(name string, precision Precision, kinds []kind) golden {
	g, d := golden{Name: name}, newDice(uint64(len(name)))
	movers, tracks := make([]mover, len(kinds)), make([]Track, len(kinds))
	var encoder Encoder
	for sync := range 301 {
		for i, k := range kinds {
			if sync == 0 {
				movers[i] = k.make(d)
				p := movers[i]()
				tracks[i].Reset(precision, p.position, p.rotation)
				encoder.Put(Residual{})
			} else {
				p := movers[i]()
				encoder.Put(encoder.Observe(&tracks[i], p.position, p.rotation, d.every(8)))
			}
		}
		g.Chunks, g.Hashes = append(g.Chunks, encoder.Finish([]byte{})), append(g.Hashes, hashAll(tracks))
		if sync%100 == 0 {
			g.Checkpoints = append(g.Checkpoints, takeCheckpoint(sync, tracks))
		}
	}
	return g
}

func takeCheckpoint(sync int, tracks []Track) checkpoint {
	c := checkpoint{Sync: sync}
	for i := range tracks {
		p, q := tracks[i].Position(), tracks[i].Rotation()
		c.Keyframes = tracks[i].AppendState(c.Keyframes)
		c.Poses = append(c.Poses, [7]float64{p.X, p.Y, p.Z, q.Imag, q.Jmag, q.Kmag, q.Real})
	}
	return c
}

func hashAll(tracks []Track) (hash uint32) {
	for i := range tracks {
		hash ^= tracks[i].Hash()
	}
	return hash
}
