package scripts_test

import (
	"testing"
	"time"

	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

// backtrack is how much further back than it draws that the cheat asks to be rewound.
const backtrack = 300 * time.Millisecond

// forgeAcks rewrites each ack that a client sends.
func forgeAcks(c *gametest.Client, forge func(*gametest.Ack)) {
	c.Hostile().Rewrite = func(op gametest.Op) []gametest.Op {
		if ack, ok := op.(gametest.Ack); ok {
			forge(&ack)
			op = ack
		}
		return []gametest.Op{op}
	}
}

// Each cheat takes 400 ms, and in that time lands one shot on the past.
var backtrackers = map[string]struct {
	shoot func(*gallery)
	// What docs/combat.md admits to: the mean gain, and how many of 60 shots gain all that they ask.
	mean  time.Duration
	whole int
}{
	"lying about the interpolation delay": {func(g *gallery) {
		g.Run(400 * time.Millisecond)
		forgeAcks(g.client, func(ack *gametest.Ack) { ack.Delay += backtrack })
		g.gun.Fire(g.shooter, downrange)
		g.Step()
	}, 100 * time.Millisecond, 0},
	"withholding acks": {func(g *gallery) {
		g.Run(50 * time.Millisecond)
		frozen := g.client.Tick()
		forgeAcks(g.client, func(ack *gametest.Ack) { *ack = gametest.Ack{Tick: frozen} })
		g.Run(350 * time.Millisecond)
		g.gun.Fire(g.shooter, downrange)
		g.Step()
	}, 130 * time.Millisecond, 2},
	"holding updates back": {func(g *gallery) {
		g.Run(100 * time.Millisecond)
		g.client.Hostile().Hold()
		g.gun.Fire(g.shooter, downrange)
		g.Run(backtrack + 10*time.Millisecond)
		g.client.Hostile().Release()
	}, 250 * time.Millisecond, 8},
}

func TestBacktrackingGainsLittle(t *testing.T) {
	for name, cheat := range backtrackers {
		t.Run(name, func(t *testing.T) {
			g := openGallery(t, gametest.Link{Delay: 20 * time.Millisecond}, scripts.Weapon{Hitscan: true})
			var total time.Duration
			var whole int
			for range 60 {
				g.gun.Fire(g.shooter, downrange)
				g.Run(100 * time.Millisecond)
				cheat.shoot(g)
				g.client.Hostile().Rewrite = nil
				g.Run(480 * time.Millisecond)
				gain := g.ages[len(g.ages)-1] - g.ages[0]
				if total += gain; gain > backtrack-20*time.Millisecond {
					whole++
				}
			}
			mean := total / 60
			t.Logf("asking for %v gains %v on average, and all of it on %d shots of 60", backtrack, mean.Round(time.Millisecond), whole)
			if len(g.shots) != 120 || mean > cheat.mean || whole > cheat.whole {
				t.Errorf("%d shots ran; want a mean of at most %v and %d whole gains", len(g.shots), cheat.mean, cheat.whole)
			}
		})
	}
}
