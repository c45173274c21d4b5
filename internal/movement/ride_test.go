package movement

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/geom"
)

func TestAPlatformCarriesWhatIsOnOrAboveIt(t *testing.T) {
	for _, c := range []struct {
		feet     r3.Vec
		grounded bool
		want     r3.Vec
	}{
		{r3.Vec{Z: 1}, true, r3.Vec{X: 1.5, Z: -1}},
		{r3.Vec{Y: 1.5}, false, r3.Vec{X: 0.5}},
		{r3.Vec{Y: 1.7}, false, r3.Vec{}},
		{r3.Vec{X: 3, Y: 0.5}, false, r3.Vec{}},
	} {
		level, platform := &collision.Level{}, box(r3.Vec{Y: -0.5}, r3.Vec{X: 4, Y: 1, Z: 4})
		var r ride
		r.board(level.Add(platform), platform, 1)
		platform.Position.X, platform.Rotation = 0.5, components.Yaw(math.Pi/2)
		level.Move(r.platform, platform)
		whole := func(r3.Vec, float64) *collision.Level { return level }
		by, _ := r.follow(level, whole, limitOf(t, components.SpeedLimit{Body: &character.Config{}}), c.feet, c.grounded, 2)
		near(t, fmt.Sprintf("the error of carrying %v by %v", c.feet, by), geom.Length(r3.Sub(by, c.want)), 0, 1e-6)
	}
}
