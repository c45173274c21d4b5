package game_test

import (
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/game"
)

type glider struct{ Position r3.Vec }

func glide(_ *collision.Level, s *glider, by float64, dt float64) { s.Position.X += by * dt }

func TestThePagesStepsNeedNamesOfTheirOwn(t *testing.T) {
	for _, schema := range []game.Schema{
		{game.NewStep("glide", glide), game.NewStep("glide", glide)},
		{game.NewInput("glide", glide).ForPage(), game.NewStep("glide", glide)},
	} {
		_, err := umpire.NewServer(umpire.Config{}, game.Type{Name: "sky", Schema: schema})
		if err == nil || !strings.Contains(err.Error(), `lists the name "glide" twice`) {
			t.Errorf("got %v", err)
		}
	}
}
