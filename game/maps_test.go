package game_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/game"
)

type keysHeld struct{ Keys []map[string]bool }

func TestAStepMayHoldNoMap(t *testing.T) {
	press := game.NewStep("press", func(*collision.Level, *keysHeld, bool, float64) {})
	_, err := umpire.NewServer(umpire.Config{}, game.Type{Name: "test", Schema: game.Schema{press}})
	if want := `"press" has a map in its input or its state`; !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
