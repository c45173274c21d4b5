package sets_test

import (
	"math"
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

func TestAPlayersOwnTouchMovesThePuckAtOnceAndIsNeverCorrected(t *testing.T) {
	r := openRink(t)
	s := r.skate(steady, 0)
	s.stick.X = 1
	r.Until(2*time.Second, func() bool { return distance(s.drawn(s.disc), s.drawn(r.puck)) <= reach })
	r.Step()
	if s.drawn(r.puck).X <= 5 || r.puck.Transform().Position.X != 5 {
		t.Errorf("a frame after the touch the puck is drawn at %v, and is at %v", s.drawn(r.puck), r.puck.Transform().Position)
	}
	r.Run(5 * time.Second)
	r.agree(s, s.disc, r.puck)
	if len(s.corrections) > 0 || len(r.touches) < 3 || len(s.effects) != len(r.touches) {
		t.Errorf("%d corrections, and %d effects for %d touches", len(s.corrections), len(s.effects), len(r.touches))
	}
	r.blameless()
}

func TestAReplayIsExactAtAnyRates(t *testing.T) {
	for _, rates := range [][2]int{{60, 2}, {60, 1}, {20, 3}, {120, 4}, {10, 5}} {
		r := openRink(t, func(k *game.Type) { k.TickRate, k.FramesPerSync = rates[0], rates[1] })
		s := r.skate(steady, 0.3)
		r.Run(5 * time.Second)
		predicted := map[uint64]Disc{}
		bot.PredictSet(s.Client.Client, play, func(e *bot.Entity, _ Disc) Stick {
			return Stick{X: 0.7, Z: float32(math.Sin(e.DrawnTick())) / 9}
		})
		compared := 0
		for range 4 * rates[0] {
			r.Step()
			puck := s.Entity(r.puck.Entity())
			predicted[uint64(math.Ceil(puck.DrawnTick()))], _ = bot.Member(puck, play)
			if was, ok := predicted[r.Game.Tick()]; ok {
				compared++
				if is := *play.State(r.puck); was != is {
					t.Fatalf("at the rates %v, tick %d was predicted as %+v and is %+v", rates, r.Game.Tick(), was, is)
				}
			}
		}
		if compared < 2*rates[0] || len(r.touches) == 0 {
			t.Errorf("at the rates %v, %d ticks were compared, with %d touches", rates, compared, len(r.touches))
		}
	}
}

func TestAnothersTouchIsFadedInAndHeardOnce(t *testing.T) {
	r := openRink(t)
	viewer, striker := r.skate(gametest.Link{Delay: 200 * time.Millisecond}, 20), r.skate(steady, 0)
	striker.stick.X = 1
	last, moved, worst := viewer.drawn(r.puck), r3.Vec{}, 0.0
	for range 180 {
		if r.Step(); len(r.touches) > 0 {
			striker.stick = Stick{}
		}
		now := viewer.drawn(r.puck)
		worst = max(worst, distance(r3.Sub(now, last), moved))
		last, moved = now, r3.Sub(now, last)
	}
	largest := 0.0
	for _, c := range viewer.corrections {
		largest = max(largest, r3.Norm(c.Offset))
	}
	if largest < 0.5 || worst > 0.3 {
		t.Errorf("after a correction of %.2f m the puck was drawn %.2f m from where its velocity led", largest, worst)
	}
	r.agree(viewer, r.puck, striker.disc)
	if len(r.touches) != 1 || len(viewer.effects) != 1 || len(striker.effects) != 1 {
		t.Errorf("%d touches were heard %d times by the viewer and %d by the striker", len(r.touches), len(viewer.effects), len(striker.effects))
	}
}

func TestAnEffectThatOnlyTheServerSawFires(t *testing.T) {
	r := openRink(t)
	viewer, striker := r.skate(steady, 20), r.skate(steady, 0)
	play.OnEffect(r.puck, func(step.Effect) { r.Game.World().Despawn(r.puck.Entity()) })
	if r.Game.Tick()%2 == 1 {
		r.Step()
	}
	*play.State(striker.disc) = Disc{Motion: Motion{r3.Vec{X: 4.2}, r3.Vec{X: 3}}}
	r.Run(time.Second)
	if len(r.touches) != 1 || len(viewer.effects) != 1 {
		t.Fatalf("the server had %v, and the viewer %v", r.touches, viewer.effects)
	}
	if got, want := viewer.effects[0], r.touches[0]; got.Name != "touch" || got.A != want.A || got.B != want.B ||
		distance(got.Position, want.Position) > 0.01 || math.Abs(got.Strength-want.Strength) > 0.001 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestASpectatorDrawsThePastAndHearsEachEffectAsItIsDrawn(t *testing.T) {
	r := openRink(t, func(k *game.Type) { k.MaxSpectators = 1 })
	spectator, s := r.watch(gametest.Over(gametest.Broadband()), gametest.Spectating()), r.skate(steady, 0)
	s.stick.X = 1
	r.Until(2*time.Second, func() bool { return len(spectator.effects) > 0 })
	puck := spectator.Entity(r.puck.Entity())
	state, member := bot.Member(puck, play)
	if apart := distance(spectator.drawn(s.disc), spectator.drawn(r.puck)); apart > reach+0.2 || !member || state.Touches != 1 {
		t.Errorf("the touch was heard with the two drawn %.2f m apart, and the puck's state %+v", apart, state)
	}
	r.agree(s, r.puck)
	if puck.DrawnTick() >= float64(r.Game.Tick()) || len(spectator.corrections) > 0 || len(spectator.effects) != len(r.touches) {
		t.Errorf("tick %v is drawn at %d, after %d corrections and %d effects", puck.DrawnTick(), r.Game.Tick(), len(spectator.corrections), len(spectator.effects))
	}
}

func TestTheLeadCoversJitterAndNotStalls(t *testing.T) {
	for name, c := range map[string]struct {
		link gametest.Link
		most float64 // ticks
	}{"broadband": {gametest.Broadband(), 8}, "wifi": {gametest.WiFi(), 12}, "mobile": {gametest.Mobile(), 19}} {
		r := openRink(t)
		s := r.skate(c.link, 0)
		r.Run(5 * time.Second)
		least, most, jerk := math.Inf(1), 0.0, 0.0
		for range 3600 {
			before := r.lead(s)
			r.Step()
			least, most, jerk = min(least, r.lead(s)), max(most, r.lead(s)), max(jerk, math.Abs(r.lead(s)-before))
		}
		t.Logf("%s: a lead of %.1f to %.1f ticks, and a pace within %.0f%%", name, least, most, 100*jerk)
		if least < c.link.Delay.Seconds()*60+2 || most > c.most || jerk > 0.15 {
			t.Errorf("%s: the lead is too short, too long or unsteady", name)
		}
		r.blameless()
	}
}

// Each upset is followed by two seconds to recover, and then by play that must be predicted exactly.
func TestPredictionRecoversFromEveryUpset(t *testing.T) {
	for name, upset := range map[string]func(*rink, *skater){
		"a stall":       func(r *rink, s *skater) { s.Stall(600 * time.Millisecond); r.Run(time.Second) },
		"an outage":     func(r *rink, s *skater) { s.Stall(4 * time.Second); r.Run(5 * time.Second) },
		"a resume":      func(r *rink, s *skater) { s.Drop(); r.Run(time.Second); s.Resume() },
		"a hidden tab":  func(r *rink, s *skater) { s.Hidden = true; r.Run(20 * time.Second); s.Hidden = false },
		"a frozen page": func(r *rink, s *skater) { s.Paused = true; r.Run(4 * time.Second); s.Paused = false },
		"a short hitch": func(r *rink, _ *skater) { r.Hitch(300 * time.Millisecond) },
		"a long hitch":  func(r *rink, _ *skater) { r.Hitch(4 * time.Second); r.Run(2 * time.Second) },
		"slow frames":   func(r *rink, s *skater) { s.FrameTime = 200 * time.Millisecond; r.Run(8 * time.Second) },
		"a fast clock":  func(r *rink, s *skater) { s.ClockRate = 1.01; r.Run(20 * time.Second) },
		"a slow clock":  func(r *rink, s *skater) { s.ClockRate = 0.99; r.Run(20 * time.Second) },
		"a full sync":   func(_ *rink, s *skater) { s.Hostile().Send(gametest.Resync{}) },
		"a brief leave": func(r *rink, s *skater) {
			r.Game.Give(s.disc.Entity(), nil, 0)
			r.Sync()
			r.Game.Give(s.disc.Entity(), s.Player, 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := openRink(t)
			s := r.skate(steady, 0)
			s.stick.Z = 1
			upset(r, s)
			r.Run(2 * time.Second)
			s.corrections = nil
			for i := range 12 {
				s.stick.Z = float32(1 - i%2*2)
				r.Run(200 * time.Millisecond)
			}
			s.stick = Stick{X: -1}
			r.Run(time.Second)
			if lead := r.lead(s); len(s.corrections) > 0 || lead > 10+2*60*s.FrameTime.Seconds() || play.State(s.disc).Velocity.X > -5 {
				t.Errorf("%d corrections, a lead of %.1f ticks, and the state %+v", len(s.corrections), lead, *play.State(s.disc))
			}
			r.agree(s, s.disc)
			if name != "a full sync" {
				r.blameless()
			}
		})
	}
}

func TestPredictionStopsAtItsHorizon(t *testing.T) {
	r := openRink(t)
	s := r.skate(steady, 0)
	s.Stall(4 * time.Second)
	r.Run(3 * time.Second)
	if ahead := s.Entity(s.disc.Entity()).DrawnTick() - float64(s.Tick()); ahead != 77 {
		t.Errorf("it draws %v ticks past its last sync", ahead)
	}
}

func TestAGameThatAsksLateStillPredicts(t *testing.T) {
	r := openRink(t)
	c := r.Join(gametest.Over(steady))
	r.Game.Push(r.puck.Entity(), r3.Vec{X: 3})
	r.Run(9 * time.Second)
	bot.PredictSet(c.Client, play, func(*bot.Entity, Disc) Stick { return Stick{} })
	r.Run(100 * time.Millisecond)
	if state, ok := bot.Member(c.Entity(r.puck.Entity()), play); !ok || distance(state.Position, r.puck.Transform().Position) > 0.01 {
		t.Errorf("it has %+v, %v", state, ok)
	}
}

func TestARoomsOwnBotPlaysWithTheShortestLead(t *testing.T) {
	r := openRink(t)
	var disc *game.Scope
	r.Game.OnJoin(func(p *game.Player) {
		disc = r.Game.On(p.Spawn(0, ecs.With(components.At(0, 0, 0))))
		play.Drive(disc, Disc{})
	})
	b := bot.Seat(r.Game, nil)
	bot.PredictSet(&b.Client, play, func(*bot.Entity, Disc) Stick { return Stick{X: 1} })
	r.Run(5 * time.Second)
	if lead := b.Entity(disc.Entity()).DrawnTick() - float64(r.Game.Tick()); lead > 5 || len(r.touches) == 0 {
		t.Errorf("it runs %v ticks ahead, and made %d touches", lead, len(r.touches))
	}
	r.blameless()
}

func TestAPlayerWhoDrivesAgainKeepsTheirLead(t *testing.T) {
	for _, clockRate := range []float64{1, 1.01, 0.99} {
		r := openRink(t)
		s := r.skate(gametest.Link{Delay: 120 * time.Millisecond}, 20)
		r.Run(3 * time.Second)
		settled := r.lead(s)
		r.Game.Give(s.disc.Entity(), nil, 0)
		s.ClockRate = clockRate
		r.Run(20 * time.Second)
		r.Game.Give(s.disc.Entity(), s.Player, 0)
		for i := range 10 {
			r.Run(200 * time.Millisecond)
			s.stick.X = float32(i%2*2 - 1)
			if lead := r.lead(s); lead < settled-2 || lead > settled+2 {
				t.Errorf("with a clock of %v, the lead went from %.1f to %.1f", clockRate, settled, lead)
			}
		}
		if len(s.corrections) > 0 {
			t.Errorf("with a clock of %v there were the corrections %v", clockRate, s.corrections)
		}
	}
}

func TestThePredictionRunsOnToTheHorizonWhileTheLinkIsDown(t *testing.T) {
	r := openRink(t)
	s := r.skate(steady, 20)
	s.stick.X = 1
	r.Run(time.Second)
	from := s.drawn(s.disc).X
	s.Drop()
	r.Run(500 * time.Millisecond)
	early := s.drawn(s.disc).X - from
	r.Run(2 * time.Second)
	if late := s.drawn(s.disc).X - from; early < 4.5 || early > 5.5 || late < 10 || late > 13 {
		t.Errorf("it was drawn %v m on after 0.5 s, and %v m in the end", early, late)
	}
	s.Resume()
	r.agree(s, s.disc)
	r.blameless()
}
