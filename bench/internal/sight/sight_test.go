package sight

import (
	"testing"
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

func TestNobodyIsLateAndLittleIsSent(t *testing.T) {
	for name, c := range map[string]struct {
		Options
		share float64
	}{
		"broadband":                  {Options{Link: gametest.Broadband()}, 0.9},
		"wifi, a mesh and by inputs": {Options{Link: gametest.WiFi(), Mesh: true, Inputs: true}, 0.8},
	} {
		o := c.Options
		o.Seed, o.Players, o.Walls, o.Length = 1, 10, 400, 15*time.Second
		r := Run(t, o)
		if r.Reveals < 10 || r.LateReveals > 0 || r.HiddenShare < c.share || r.BytesRatio > 1.1 || r.Refusals > 0 {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

// At 71 s a player respawns in view of an enemy whom an earlier sync brought, and who has yet to be drawn.
func TestNobodyIsLateToAPlayerWhoHasJustRespawned(t *testing.T) {
	r := Run(t, Options{Link: gametest.WiFi(), Seed: 1, Players: 10, Walls: 400, Length: 72 * time.Second})
	if r.LateReveals > 0 || r.HiddenShare < 0.9 {
		t.Errorf("%+v", r)
	}
}

func TestTheJudgeFindsLateRevealsWithNoLookAhead(t *testing.T) {
	r := Run(t, Options{Link: gametest.WiFi(), Seed: 1, Players: 10, Walls: 100, Length: 5 * time.Second, Sight: game.Sight{MaxDelay: game.None}})
	if r.LateReveals < 10 {
		t.Errorf("%+v", r)
	}
}

func TestTheTallyCountsWhatArrivedAndNotOnlyWhatIsDrawn(t *testing.T) {
	// Syncs are drawn 5 frames after they arrive. The enemy is drawn from frame 52 and in view from 50, in a stall at first.
	var frames []frame
	var glances []glance
	for i := range 100 {
		frames = append(frames, frame{drawing: float64(i), newest: uint64(i + 5), stalled: i == 50})
		glances = append(glances, glance{inView: i >= 50, drawn: i >= 52 || i >= 15 && i < 17})
	}
	var got tally
	got.add(frames, glances)
	if want := (tally{all: 70, inView: 20, late: 1, lateInStalls: 1, reveals: 1, unseen: 20, unsent: 16}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
