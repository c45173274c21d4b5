package scripts_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/scripts"
)

func TestAShotStopsAtTheRoomsLevel(t *testing.T) {
	wall := level.New([]collision.Collider{{Shape: collision.Box(r3.Vec{X: 9, Y: 9, Z: 1}), Position: r3.Vec{Z: 8}}})
	eachKindOfWeapon(t, func(t *testing.T, w scripts.Weapon) {
		g := openGalleryOf(t, game.Type{Level: wall}, gametest.WiFi(), w)
		g.dummy(10, 2)
		if hit := g.shoot(downrange); !hit.Wall || !hit.Entity.IsZero() || math.Abs(hit.Point.Z-7.5) > 1e-6 {
			t.Errorf("the shot struck %+v", hit)
		}
		if near := g.dummy(5, 2); g.shoot(downrange).Entity != near {
			t.Errorf("before the wall, the shot struck %+v", g.hits)
		}
	})
}
