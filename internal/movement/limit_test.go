package movement

import (
	"testing"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/components"
)

func TestDefaultsFollowWhatTheyComeFromUntilTheyAreSet(t *testing.T) {
	c := components.SpeedLimit{Body: &character.Config{Speed: 5}, Modes: []components.Mode{{Name: "swim", Up: 2}, {Name: "dash", Max: 30}}}
	expect := func(mode string, want reach) {
		t.Helper()
		c.Fill()
		if got := limitOf(t, c).rule(mode, false).reach; got != want {
			t.Errorf("the speeds of %q are %v, want %v", mode, got, want)
		}
	}
	expect("", reach{5, 12, 55})
	expect("swim", reach{5, 2, 55})
	expect("dash", reach{30, 36, 55})
	c.Body.Speed = 6
	expect("swim", reach{6, 2, 55})
	c.Max, c.Up = 0, 0
	c.Body.Speed = 7
	expect("", reach{0, 0, 55})
	expect("swim", reach{0, 2, 55})
	c.Modes[1].Max = 0
	expect("dash", reach{0, 0, 55})
	c = components.SpeedLimit{Max: 4}
	expect("", reach{4, 12, 55})
}
