package game

import (
	"errors"
	"fmt"
	"math"

	"github.com/umpire/umpire/collision"
)

// Flat makes a room type two-dimensional: see [Type.Flat].
type Flat = collision.Flat

// Flat returns the room type's Flat, which is zero unless it is two-dimensional.
func (r *Room) Flat() Flat { return r.kind.Flat }

// The range of a Flat's Unit, within which the codec has its default precision.
const minUnit, maxUnit = 0.01, 10000

func (t *Type) checkFlat() error {
	if f := t.Flat; f != (Flat{}) && !(f.Unit >= minUnit && f.Unit <= maxUnit) {
		return fmt.Errorf("Flat.Unit is %v: it must be from %v to %v. Give the size of a tile in your units, such as 16", f.Unit, minUnit, maxUnit)
	}
	if t.Flat.On() && t.Level != nil && t.Level.Solids() != nil && assetOf(t.Level).Meshes {
		return errors.New("the Level has a mesh, which a Flat type's controllers would walk through: build it from boxes, circles and capsules")
	}
	return nil
}

// defaultPrecision returns a centimetre, less what makes it 1, 2 or 5 times a power of ten, which a keyframe says in one byte.
func defaultPrecision(f Flat) float64 {
	if !(f.Unit >= minUnit && f.Unit <= maxUnit) {
		return 0.01
	}
	best := minUnit / 100
	for power := 1.0; power <= maxUnit/minUnit; power *= 10 {
		for _, digit := range []float64{1, 2, 5} {
			if digit*power <= math.Round(f.Unit/minUnit) {
				best = digit * power / (100 / minUnit)
			}
		}
	}
	return best
}
