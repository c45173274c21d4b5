package main

import (
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/gametest"
)

// Time is simulated, so minutes of play take a moment.
func TestARoundIsWonOverABadNetwork(t *testing.T) {
	room := gametest.Open(t, gems)
	ann, bob := room.Join(gametest.Over(gametest.Mobile())), room.Join()
	chaseGems(ann.Client)

	var winner string
	bot.On(bob.Client, won, func(_ *bot.Entity, name string) { winner = name })
	room.Until(2*time.Minute, func() bool { return winner != "" })

	if want := bot.Get(ann.Me(), name); winner != want {
		t.Errorf("Bob saw %q win, want %q", winner, want)
	}
	if len(room.Refusals) > 0 {
		t.Errorf("an honest player was corrected: %+v", room.Refusals)
	}
}

func TestTeleportingGainsNothing(t *testing.T) {
	room := gametest.Open(t, gems)
	cheat, bob := room.Join(), room.Join()

	me := cheat.Controlled()[0]
	me.Control().Position.X = tuning.Edge
	room.Run(time.Second)

	if seen := bob.Entity(me.ID()).Latest().Position.X; seen > 1 {
		t.Errorf("Bob saw the cheat jump %.1f m", seen)
	}
}
