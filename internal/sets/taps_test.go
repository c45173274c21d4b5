package sets_test

import (
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/step"
)

type Pad struct {
	Kick, Run bool
	Spell     uint8
	Aim       float32
}

type Tally struct {
	Position                        r3.Vec
	Kicks, Spells, Aimed, Runs, Ran int
	Running                         bool
}

var tallies = game.NewSet("tallies", func(t *step.Tick[Pad, Tally]) {
	for _, m := range t.Members {
		s, in := m.State, m.Input
		if in.Kick {
			s.Kicks++
			s.Aimed += int(in.Aim)
		}
		if in.Run {
			s.Ran++
		}
		if in.Run && !s.Running {
			s.Runs++
		}
		s.Spells, s.Running = s.Spells+int(in.Spell), in.Run
	}
})

func openTally(t *testing.T, options ...gametest.JoinOption) (*gametest.Room, *gametest.Client, *game.Scope) {
	r := gametest.Open(t, game.Type{Name: "tally", Schema: game.Schema{tallies}})
	oracle := r.Oracle()
	t.Cleanup(func() {
		if broken := oracle.Violations(); len(broken) > 0 {
			t.Errorf("the oracle found %v", broken)
		}
	})
	c := r.Join(options...)
	member := r.Game.On(c.Player.Spawn(0, ecs.With(components.At(0, 0, 0))))
	tallies.Drive(member, Tally{})
	return r, c, member
}

func TestEachTapOfOneTickActsOnceOnABadLink(t *testing.T) {
	for name, link := range map[string]gametest.Link{"wifi": gametest.WiFi(), "mobile": gametest.Mobile()} {
		r, c, member := openTally(t, gametest.Over(link))
		ticks, want := 0, Tally{}
		bot.PredictSet(c.Client, tallies, func(*bot.Entity, Tally) (in Pad) {
			ticks++
			if ticks%7 == 0 && want.Kicks < 500 {
				in.Kick, in.Aim = true, 1
				want.Kicks, want.Aimed = want.Kicks+1, want.Aimed+1
			}
			if ticks%31 == 0 && want.Kicks < 500 {
				in.Spell = 3
				want.Spells += 3
			}
			return in
		})
		r.Run(65 * time.Second)
		if got := *tallies.State(member); got != want || want.Kicks != 500 {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

// forge has the test send a client's inputs.
func forge(r *gametest.Room, c *gametest.Client, member *game.Scope) func(tick uint64, in Pad) {
	c.Hostile().Rewrite = gametest.OnlyAcks
	r.Run(3 * time.Second)
	return func(tick uint64, in Pad) {
		c.Hostile().Send(gametest.Input{Entity: member.Entity(), Number: tick, Value: in})
	}
}

func TestAHeldButtonStandsInAndATapDoesNot(t *testing.T) {
	r, c, member := openTally(t)
	send := forge(r, c, member)
	send(r.Game.Tick()+2, Pad{Run: true})
	send(r.Game.Tick()+3, Pad{Run: true, Kick: true})
	r.Run(time.Second)
	if got := *tallies.State(member); got != (Tally{Kicks: 1, Runs: 1, Ran: 17}) {
		t.Errorf("got %+v", got)
	}
}

func TestTapsThatWereHeldBackComeNoFasterAndCannotBeSaved(t *testing.T) {
	r, c, member := openTally(t)
	send := forge(r, c, member)
	for i := range uint64(60) {
		send(r.Game.Tick()-60+i, Pad{Kick: i%2 == 0})
	}
	var kicks []int
	for range 60 {
		r.Step()
		kicks = append(kicks, tallies.State(member).Kicks)
	}
	if got := []int{kicks[0], kicks[1], kicks[2], kicks[15], kicks[59]}; !slices.Equal(got, []int{1, 1, 2, 8, 8}) {
		t.Errorf("the kicks came as %v", kicks)
	}
}
