package sets_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/validate"
)

// forger joins a client whose inputs the test sends.
func (r *rink) forger() (*skater, func(tick uint64, value any)) {
	s := r.watch()
	hostile := s.Hostile()
	hostile.Rewrite = gametest.OnlyAcks
	s.disc = r.Game.On(s.Player.Spawn(0, ecs.With(components.At(0, 0, 20))))
	play.Drive(s.disc, Disc{})
	r.Run(2 * time.Second)
	return s, func(tick uint64, value any) {
		hostile.Send(gametest.Input{Entity: s.disc.Entity(), Number: tick, Value: value})
	}
}

// pressedAt steps some ticks, and returns those in which a disc was pushed along x.
func (r *rink) pressedAt(disc *game.Scope, ticks int) (pressed []uint64) {
	for range ticks {
		before := play.State(disc).Velocity.X
		if r.Step(); play.State(disc).Velocity.X > before {
			pressed = append(pressed, r.Game.Tick())
		}
	}
	return pressed
}

func (r *rink) rules() (rules []string) {
	for _, refusal := range r.Refusals {
		rules = append(rules, refusal.Rule)
	}
	return slices.Compact(rules)
}

func TestAnInputWaitsForItsTickAndStandsInForAQuarterOfASecond(t *testing.T) {
	for _, early := range []int{40, -40} {
		r := openRink(t)
		s, send := r.forger()
		now := int(r.Game.Tick())
		send(uint64(now+early), Stick{X: 1})
		pressed := r.pressedAt(s.disc, 90)
		if first := uint64(now + max(early, 1)); len(pressed) != 16 || pressed[0] != first {
			t.Errorf("an input %d ticks early, at tick %d, acted in %v", early, now, pressed)
		}
		r.blameless()
	}
}

func TestASilentPlayersMemberCoastsOn(t *testing.T) {
	r := openRink(t)
	s := r.skate(steady, 20)
	s.stick.X = 1
	r.Run(time.Second)
	s.Stall(time.Second)
	for range 50 {
		before := s.disc.Transform().Position.X
		if r.Step(); s.disc.Transform().Position.X <= before {
			t.Fatalf("it stood still in tick %d", r.Game.Tick())
		}
	}
	if speed := play.State(s.disc).Velocity.X; speed > topSpeed/2 {
		t.Errorf("it still has a speed of %v", speed)
	}
}

func TestNoInputsMoveAMemberFasterThanOneInEachTick(t *testing.T) {
	r := openRink(t)
	s, send := r.forger()
	start := r.Game.Tick()
	for range 60 {
		for tick := range r.Game.Tick() + 100 {
			if tick+3 > r.Game.Tick() && tick%7 < 2 {
				send(tick, Stick{X: 1e9})
			}
		}
		r.Step()
	}
	rules := r.rules()
	if x := s.disc.Transform().Position.X; x < 5 || x > topSpeed*float64(r.Game.Tick()-start)/60 || !slices.Contains(rules, "clock") || !slices.Contains(rules, "input-order") {
		t.Errorf("it got to %v, and broke %v", x, rules)
	}
}

func TestAFloodOfInputsIsReadAFewAtATime(t *testing.T) {
	r := openRink(t)
	s, _ := r.forger()
	var flood []gametest.Op
	for tick := range uint64(3000) {
		flood = append(flood, gametest.Input{Entity: s.disc.Entity(), Number: 1000 + tick, Value: Stick{}})
	}
	s.Hostile().Send(flood...)
	r.Step()
	first := len(r.Refusals)
	r.Run(time.Second)
	if first == 0 || first > 1024 || s.Err != nil {
		t.Errorf("%d were refused in the first tick, and the client has %v", first, s.Err)
	}
}

func TestABadInputIsTheZeroInputAndStopsNobodyElse(t *testing.T) {
	for rule, value := range map[string]any{"bad-value": Stick{X: float32(math.NaN())}, "not-finite": Stick{X: 1, Crash: true}} {
		r := openRink(t)
		honest := r.skate(steady, -20)
		s, send := r.forger()
		honest.stick.X = 1
		for range 60 {
			send(r.Game.Tick()+2, value)
			r.Step()
		}
		blamed := !slices.ContainsFunc(r.Refusals, func(f game.Refusal) bool { return f.Player != s.Player })
		if at := s.disc.Transform().Position; at != (r3.Vec{Z: 20}) || !slices.Equal(r.rules(), []string{rule}) || !blamed {
			t.Errorf("%s: it is at %v, after %v", rule, at, r.rules())
		}
		if len(honest.corrections) > 0 || honest.disc.Transform().Position.X < 5 {
			t.Errorf("%s: another player got to %v, with %v", rule, honest.disc.Transform().Position, honest.corrections)
		}
	}
}

func TestAMemberThatOverflowsByItselfStopsAlone(t *testing.T) {
	r := openRink(t)
	s := r.skate(steady, 20)
	*play.State(r.puck) = Disc{Motion: Motion{r3.Vec{X: 1e12}, r3.Vec{X: 1e6}}}
	s.stick.X = 1
	r.Run(time.Second)
	if x := s.disc.Transform().Position.X; x < 5 || s.drawn(s.disc).X < x || play.State(r.puck).Position.X != 1e12 {
		t.Errorf("the disc is at %v and drawn at %v, and the puck is %+v", x, s.drawn(s.disc), play.State(r.puck))
	}
	r.blameless()
}

func TestNobodyElsesMemberTakesAnInput(t *testing.T) {
	r := openRink(t)
	victim := r.skate(steady, -20)
	s, _ := r.forger()
	for _, e := range []ecs.Entity{victim.disc.Entity(), r.puck.Entity()} {
		s.Hostile().Send(gametest.Input{Entity: e, Number: r.Game.Tick() + 30, Value: Stick{X: 1}})
	}
	r.Run(time.Second)
	if victim.disc.Transform().Position.X != 0 || r.puck.Transform().Position.X != 5 || !slices.Equal(r.rules(), []string{"not-owner"}) {
		t.Errorf("they are at %v and %v, after %v", victim.disc.Transform().Position, r.puck.Transform().Position, r.rules())
	}
}

func TestValidatorsAmendAndRejectInputs(t *testing.T) {
	r := openRink(t)
	s := r.skate(steady, 20, func(in *Stick) validate.Result {
		if in.Z != 0 {
			return validate.Fail
		}
		in.X /= 2
		return validate.Pass
	})
	s.stick = Stick{X: 1, Z: 1}
	r.Run(time.Second)
	if at := s.disc.Transform().Position; at != (r3.Vec{Z: 20}) || !slices.Equal(r.rules(), []string{"validator"}) {
		t.Errorf("it is at %v, after %v", at, r.rules())
	}
	s.stick.Z = 0
	r.Run(3 * time.Second)
	if speed := play.State(s.disc).Velocity.X; speed < 4.5 || speed > 5 {
		t.Errorf("with half the stick it has a speed of %v", speed)
	}
}

func TestAHostileSeesASetsInputs(t *testing.T) {
	r := openRink(t)
	s := r.skate(steady, 20)
	s.Hostile().Rewrite = func(op gametest.Op) []gametest.Op {
		if in, ok := op.(gametest.Input); ok {
			in.Value = Stick{X: -in.Value.(Stick).X}
			op = in
		}
		return []gametest.Op{op}
	}
	s.stick.X = 1
	r.Run(time.Second)
	if x := s.disc.Transform().Position.X; x > -5 {
		t.Errorf("it is at %v", x)
	}
}

func TestALoadTestDrivesMembersWithoutTheStep(t *testing.T) {
	r := openRink(t)
	c := r.Join(gametest.Over(steady))
	disc := r.Game.On(c.Player.Spawn(0, ecs.With(components.At(0, 0, 20))))
	play.Drive(disc, Disc{})
	r.Run(time.Second)
	bot.Internals(host.Door{}, c.Client).SendInputs(func(t *wire.Type) []byte { return wire.Encode(nil, wire.MustTypeFor[Stick](""), &Stick{X: 1}) })
	r.Run(2 * time.Second)
	if x := disc.Transform().Position.X; x < 15 {
		t.Errorf("it is at %v", x)
	}
	r.blameless()
}
