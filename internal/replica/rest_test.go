package replica

import (
	"reflect"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/wire"
)

// Package game tests what clients see of resting solids. This shows that they do rest.
func TestAStillSolidIsKeptWithoutADescription(t *testing.T) {
	e := NewEncoder(Config{Schema: wire.NewSchema(), Precision: motion.Precision{Position: 0.01, Rotation: 0.001}})
	wall, described := ecs.NewWorld().Spawn(), 0
	for sync := range 10 {
		e.Begin()
		if sync == 0 {
			e.SetSolid(e.Record(wall), reflect.ValueOf(&collision.Collider{}).Elem())
		}
		if !e.Resting(wall) {
			described++
			e.Place(e.Record(wall), r3.Vec{X: 3}, quat.Number{})
		}
		e.End()
	}
	if described != 2 || len(e.records) != 0 || !e.Knows(wall) {
		t.Errorf("it was described %d times, and a sync visits %d records", described, len(e.records))
	}
	e.Begin()
	e.ClearSolid(wall)
	e.End()
	if e.Knows(wall) {
		t.Error("it outlived its solid")
	}
}
