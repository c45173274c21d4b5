package extrapolate

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/upright"
)

var update = flag.Bool("update", false, "rewrite the vectors that the SDK is held to")

const vectorsFile = "../../client/testdata/extrapolation.json"

type object = map[string]any

// rounded keeps the file the same on machines that fuse products with sums.
func rounded(x float64) float64 { return math.Round(x*1e5)/1e5 + 0 }

func vector(v r3.Vec) object { return object{"x": rounded(v.X), "y": rounded(v.Y), "z": rounded(v.Z)} }

func TestTheVectorsAreCurrent(t *testing.T) {
	var level, paths, frames []object
	for _, c := range yard {
		level = append(level, object{"shape": object{"half": vector(c.Shape.Half), "radius": c.Shape.Radius}, "position": vector(c.Position)})
	}
	random := rand.New(rand.NewPCG(1, 2))
	step := func(most int) r3.Vec { // whole centimetres
		part := func() float64 { return float64(random.IntN(2*most+1)-most) / 100 }
		return r3.Vec{X: part(), Y: part(), Z: part()}
	}
	for i := range 40 {
		s := Settings{Limit: []uint16{100, 250, 500}[i%3], Stops: i%7 > 0, Radius: 0.375, Height: 1.75, Lift: 0.875}
		rates := [][2]int{{60, 2}, {60, 1}, {20, 4}, {45, 1}, {240, 1}}[i%5]
		at, moved := r3.Add(step(30), r3.Vec{Y: 0.5}), step(30)
		near := r3.Sub(at, moved)
		far := r3.Add(r3.Sub(near, r3.Scale(2, moved)), step(8))
		path := NewPath(s, at, near, far, rates[0], rates[1], upright.Frame{})
		var drawn []object
		for _, lead := range []time.Duration{20, 90, 200, 600} {
			drawn = append(drawn, object{"lead": (lead * time.Millisecond).Seconds(), "position": vector(path.At(lead*time.Millisecond, levelOf(yard)))})
		}
		paths = append(paths, object{
			"settings": object{"limit": s.Limit, "stops": s.Stops, "radius": s.Radius, "height": s.Height, "lift": s.Lift},
			"rates":    object{"tickRate": rates[0], "framesPerSync": rates[1]},
			"samples":  []object{vector(at), vector(near), vector(far)}, "drawn": drawn,
		})
	}
	full, newest := false, uint64(0)
	// Frames fall between microseconds and off the syncs, so that no rounding decides anything.
	var b Blend
	for i := range 300 {
		// Syncs are on time, then stall, come in a trickle, stay late, and recover.
		lag := []time.Duration{-40, time.Duration(i-30) * 20, time.Duration(90-i) * 18, 230, 230, -10, 35, -40, -40, -40}[i/30] * time.Millisecond
		now := 10*time.Second + time.Duration(i)*19_999_871
		newest = max(newest, uint64((now-lag)*30/time.Second)*2)
		b.Advance(now, newest, timeOf(newest))
		frame := object{"time": b.Time.Seconds(), "newest": newest}
		if len(b.Terms) > 0 {
			frame["op"] = hex.EncodeToString(new(b.Op()).Append(nil))
		}
		frames, full = append(frames, frame), full || len(b.Terms) == MaxTerms
	}
	if !full {
		t.Error("the frames never have as many terms as are allowed")
	}

	want, err := json.Marshal(object{"level": level, "paths": paths, "frames": frames})
	if err == nil && *update {
		err = os.WriteFile(vectorsFile, want, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(vectorsFile); !bytes.Equal(bytes.TrimSpace(got), want) {
		t.Errorf("%s is stale: run go test ./internal/extrapolate -update", vectorsFile)
	}
}
