package character_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
)

var update = flag.Bool("update", false, "rewrite the vectors shared with the browser SDK")

type object = map[string]any

// queries records what a level answers for each of its own colliders, lifted and then moved somewhere else.
func (d dice) queries(level *collision.Level) (all []object) {
	for id, c := range level.All() {
		c.Position.Y += d.size(4)
		to := r3.Vec{X: d.around(9), Y: d.around(2), Z: d.around(9)}
		overlap := []collision.ID{}
		level.Overlap(c, func(id collision.ID) bool {
			overlap = append(overlap, id)
			return true
		})
		ray, _ := level.Ray(c.Position, to)
		sweep, _ := level.Sweep(c, to)
		all = append(all, object{"ID": id, "Position": c.Position, "To": to, "Ray": ray, "Sweep": sweep, "Overlap": overlap})
	}
	return all
}

// The browser SDK's tests replay these vectors, for both collision and the controller.
func TestSharedVectors(t *testing.T) {
	const path, steps = "../client/testdata/movement.json", 45
	odd := character.Config{Radius: 0.3, Height: 1.1, Speed: 13, JumpSpeed: 14, Gravity: 30, MaxFallSpeed: 12, Acceleration: 50, MaxSlope: 0.7, StepHeight: 0.5}
	var scenes []object
	for seed, config := range []character.Config{{}, {StepHeight: -1}, odd, {}, odd} {
		d := dice{rand.New(rand.NewPCG(uint64(seed), 3))}
		level := d.clutter(24)
		if seed > 2 {
			level = d.clutter(4)
			for i := range 16 { // a pyramid of uneven steps
				side := 12 - float64(i)*0.625
				level.Add(box(r3.Vec{X: side, Y: float64(i+1)*0.4375 + d.size(1)/4, Z: side}, r3.Vec{}))
			}
		}
		var colliders []collision.Collider
		for _, c := range level.All() {
			colliders = append(colliders, c)
		}
		var runs []object
		for range 8 {
			s := character.State{Position: r3.Vec{X: d.around(6), Y: d.size(6), Z: d.around(6)}, Velocity: r3.Vec{X: d.around(20), Y: -d.size(40)}}
			start, legs := s, []object{}
			for range 5 {
				in := d.input()
				in.X /= 3 // no longer exact in 32 bits
				for range steps {
					config.Step(level, &s, in, dt)
				}
				legs = append(legs, object{"Input": in, "Steps": steps, "End": s})
			}
			runs = append(runs, object{"Start": start, "Legs": legs})
		}
		scenes = append(scenes, object{"Config": config, "Colliders": colliders, "Queries": d.queries(level), "Runs": runs})
	}
	got, err := json.Marshal(scenes)
	if err == nil && *update {
		err = os.WriteFile(path, got, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if want, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s differs (%v); if that is meant, run with -update and change the SDK to match", path, err)
	}
}
