package main

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/umpire/umpire/ecs"
)

func init() { register("ecs", "iteration, look-up and structural changes in the entity store", runECS) }

func runECS(args []string) error {
	flags := flag.NewFlagSet("ecs", flag.ExitOnError)
	rounds := flags.Int("rounds", 21, "passes over the entities; each figure is the median")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *rounds < 1 || flags.NArg() > 0 {
		return fmt.Errorf("want only -rounds N, with N at least 1; got %q", args)
	}

	const n = 100_000
	type (
		position struct{ X, Y float64 }
		velocity struct{ X, Y float64 }
		health   struct{ Points float64 }
	)
	w, scratch := ecs.NewWorld(), ecs.NewWorld()
	entities, spawned := make([]ecs.Entity, n), make([]ecs.Entity, n)
	plainP, plainV := make([]position, n), make([]velocity, n)
	for i := range entities {
		entities[i] = w.Spawn(ecs.With(position{}), ecs.With(velocity{1, 2}))
		plainV[i] = velocity{1, 2}
	}
	moving, positions, healths := ecs.NewQuery2[position, velocity](w), ecs.NewMap[position](w), ecs.NewMap[health](w)

	// Each pass warms the cache with one run and times the next. Passes take
	// turns, so that a busy machine slows all alike.
	passes := []struct {
		name string
		run  func()
	}{
		{"slices_ns", func() {
			for i := range plainP {
				plainP[i].X += plainV[i].X
				plainP[i].Y += plainV[i].Y
			}
		}},
		{"iterate_ns", func() {
			moving.Columns(func(_ []ecs.Entity, p []position, v []velocity) {
				for i := range p {
					p[i].X += v[i].X
					p[i].Y += v[i].Y
				}
			})
		}},
		{"each_ns", func() {
			moving.Each(func(_ ecs.Entity, p *position, v *velocity) { p.X, p.Y = p.X+v.X, p.Y+v.Y })
		}},
		{"get_ns", func() {
			for _, e := range entities {
				positions.Get(e).X++
			}
		}},
		{"get_by_type_ns", func() {
			for _, e := range entities {
				ecs.Get[position](w, e).X++
			}
		}},
		{"create_remove_ns", func() {
			for i := range spawned {
				spawned[i] = scratch.Spawn(ecs.With(position{}), ecs.With(velocity{1, float64(i)}))
			}
			for _, e := range spawned {
				scratch.Despawn(e)
			}
		}},
		{"add_remove_ns", func() {
			for _, e := range entities {
				healths.Set(e, health{1})
			}
			for _, e := range entities {
				healths.Remove(e)
			}
		}},
	}
	samples := map[string][]float64{}
	for round := range *rounds {
		for _, pass := range passes {
			pass.run()
			start := time.Now()
			pass.run()
			samples[pass.name] = append(samples[pass.name], float64(time.Since(start))/n)
		}
		samples["iterate_vs_slices"] = append(samples["iterate_vs_slices"], samples["iterate_ns"][round]/samples["slices_ns"][round])
	}
	result := map[string]float64{"entities": n, "allocations": 0}
	for name, s := range samples {
		slices.Sort(s)
		result[name] = math.Round(s[len(s)/2]*100) / 100
	}
	for _, pass := range passes {
		result["allocations"] += testing.AllocsPerRun(1, pass.run)
	}
	return printJSON(result)
}
