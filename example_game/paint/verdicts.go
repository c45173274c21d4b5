package paint

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/scripts"
)

// This file feeds the page's cheat panel. A real game would keep all of it from its players.

const verdictPeriod = 250 * time.Millisecond

// reportVerdicts is the room's script that tells each player what it refused them, and their suspicion.
// However much they send, they get one event a period for each rule.
func reportVerdicts(s *game.Scope) {
	type tally struct {
		Latest game.Refusal
		Count  uint32
	}
	var tallies []tally
	s.Keep("tallies", &tallies)
	s.OnRefusal(func(r game.Refusal) {
		i := slices.IndexFunc(tallies, func(t tally) bool { return t.Latest.Player == r.Player && t.Latest.Rule == r.Rule })
		if i < 0 {
			tallies = append(tallies, tally{r, 1})
		} else {
			r.Excused = r.Excused && tallies[i].Latest.Excused
			tallies[i] = tally{r, tallies[i].Count + 1}
		}
	})
	s.Every(verdictPeriod, func() {
		for _, t := range tallies {
			r := t.Latest
			verdict.SendTo(s, Verdict{
				Rule: r.Rule, Claimed: float32(r.Claimed), Allowed: float32(r.Allowed),
				Excused: r.Excused, Count: t.Count,
			}, r.Player)
		}
		tallies = nil
		for _, p := range s.Room().Players() {
			suspicion.Set(p, uint32(math.Round(p.Suspicion())))
		}
	})
}

// showHitboxes sends a shooter who has asked for it the past that their shot is tested against.
func (a *arena) showHitboxes(shot *scripts.Shot) {
	if !watchHitboxes.Get(shot.Player) {
		return
	}
	view := Rewound{Seconds: float32((a.Now() - shot.Rewind.Time).Seconds())}
	for body, hitbox := range shot.Rewind.Hitboxes() {
		if shot.Player.Sees(body) { // or this would be a wallhack that works
			view.Feet = append(view.Feet, r3.Sub(hitbox.Position, r3.Vec{Y: hitboxHeight / 2}))
		}
	}
	rewound.SendTo(a.Room, view, shot.Player)
}
