package game_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

type spell struct {
	Power  float64
	Fizzle bool
}

var (
	cast   = game.NewRPC[spell]("cast")
	summon = game.NewRequest[spell, bool]("summon")
	mana   = game.NewProp[int32]("mana")
)

// A caster is a duel whose entity answers cast under some rules.
type caster struct {
	*duel
	casts int
}

func openCaster(t *testing.T, link gametest.Link, rules ...game.Rule) *caster {
	t.Helper()
	c := &caster{duel: openDuel(t, game.Schema{cast, summon, mana}, link)}
	cast.Handle(c.scope, func(_ *game.Call, s spell) error {
		if s.Fizzle {
			return errors.New("it fizzled")
		}
		c.casts++
		return nil
	}, rules...)
	return c
}

// volley makes calls in one instant, and returns their codes with "ok" for success.
func (c *caster) volley(on *bot.Entity, spells ...spell) (codes []string) {
	var replies []*bot.Reply[struct{}]
	for _, s := range spells {
		replies = append(replies, bot.Call(on, cast, s))
	}
	c.Until(settling, func() bool { return replies[len(replies)-1].Done })
	for _, reply := range replies {
		if refusal, failed := errors.AsType[*bot.Error](reply.Err); failed {
			codes = append(codes, refusal.Code)
		} else {
			codes = append(codes, "ok")
		}
	}
	return codes
}

// castEvery casts on the first step of each period for a time, and returns how often.
func (c *caster) castEvery(period, length time.Duration, moving bool) (sent int) {
	var elapsed float64
	c.owner.OnStep(func(dt float64) {
		if control := c.mine().Control(); moving && control != nil {
			control.Position.X += dt
		}
		if length > 0 && elapsed >= float64(sent)*period.Seconds()-1e-9 {
			bot.Send(c.mine(), cast, spell{})
			sent++
		}
		elapsed += dt
	})
	c.Run(length)
	length, moving = 0, false
	c.Run(3 * time.Second)
	return sent
}

func TestCallsAtExactlyTheCooldownSurviveBunching(t *testing.T) {
	for _, cooldown := range []time.Duration{100 * time.Millisecond, 70 * time.Millisecond} {
		for _, moving := range []bool{false, true} {
			c := openCaster(t, gametest.Mobile(), game.Cooldown(cooldown))
			c.owner.ClockRate = 1.001
			sent := c.castEvery(cooldown, time.Minute, moving)
			expectEqual(t, "the number of casts", c.casts, sent)
			expectRules(t, c.Room)
		}
	}
}

func TestRapidFireGainsUnderOnePercentInTenMinutes(t *testing.T) {
	for name, cheat := range map[string]struct {
		clockRate float64
		period    time.Duration
	}{"calling on every step": {1, time.Millisecond}, "a fast clock": {3, 100 * time.Millisecond}} {
		t.Run(name, func(t *testing.T) {
			c := openCaster(t, gametest.Link{}, game.Cooldown(100*time.Millisecond))
			c.other.Leave()
			c.owner.ClockRate = cheat.clockRate
			casts := 0
			c.Game.After(10*time.Minute, func() { casts = c.casts })
			c.castEvery(cheat.period, 10*time.Minute, false)
			t.Logf("%d casts where 6000 are fair", casts)
			if casts > 6032 || casts < 5000 || c.owner.Player.Suspicion() < 100 {
				t.Errorf("%d casts, and a suspicion of %v", casts, c.owner.Player.Suspicion())
			}
		})
	}
}

func TestCallsLostToALongOutageAreExcused(t *testing.T) {
	for _, moving := range []bool{false, true} {
		c := openCaster(t, gametest.Broadband(), game.Cooldown(100*time.Millisecond))
		c.Game.After(2*time.Second, func() { c.owner.Stall(3 * time.Second) })
		if sent := c.castEvery(100*time.Millisecond, 10*time.Second, moving); c.casts == sent || c.casts < sent-30 {
			t.Errorf("%d of %d casts ran", c.casts, sent)
		}
		expectEqual(t, "the suspicion", c.owner.Player.Suspicion(), 0)
	}
}

func TestARateLimitAllowsABurstForEachCaller(t *testing.T) {
	c := openCaster(t, gametest.Link{}, game.Anyone(), game.RateLimit(1, 3))
	four := make([]spell, 4)
	expectList(t, "the first burst", c.volley(c.mine(), four...), "ok", "ok", "ok", "rate-limit")
	expectList(t, "another caller's", c.volley(c.seen(), four...), "ok", "ok", "ok", "rate-limit")
	c.Run(time.Second)
	expectList(t, "a second later", c.volley(c.mine(), four...), "ok", "rate-limit", "rate-limit", "rate-limit")
	c.Run(time.Minute)
	expectList(t, "after a rest", c.volley(c.mine(), four...), "ok", "ok", "ok", "rate-limit")
}

func TestARateLimitCountsCallsThatFail(t *testing.T) {
	c := openCaster(t, gametest.Link{}, game.RateLimit(1, 2))
	codes := c.volley(c.mine(), spell{Fizzle: true}, spell{Fizzle: true}, spell{Fizzle: true})
	expectList(t, "the codes", codes, "rejected", "rejected", "rate-limit")
}

func TestReconnectingDoesNotResetACooldown(t *testing.T) {
	c := openCaster(t, gametest.Link{}, game.Cooldown(time.Minute))
	expectList(t, "the first", c.volley(c.mine(), spell{}), "ok")
	c.owner.Drop()
	c.owner.Resume()
	expectList(t, "the second", c.volley(c.mine(), spell{}), "cooldown")
}

func TestOnlyACallThatSucceedsUsesAnythingUp(t *testing.T) {
	power := game.Range("power", func(s spell) float64 { return s.Power }, 0, 10)
	c := openCaster(t, gametest.Link{}, game.Cooldown(time.Second), game.Cost(mana, 3), power)
	mana.Set(c.scope, 7)
	codes := c.volley(c.mine(), spell{Power: 11}, spell{Power: -1}, spell{Fizzle: true}, spell{Power: 10}, spell{})
	expectList(t, "the codes", codes, "range", "range", "rejected", "ok", "cooldown")
	expectEqual(t, "the mana", bot.Get(c.mine(), mana), 4)
	first := c.Refusals[0]
	if first.Claimed != 11 || first.Allowed != 10 || !strings.Contains(first.Detail, "cast: power is 11") {
		t.Errorf("the first refusal is %+v", first)
	}
	expectRules(t, c.Room, "range", "range", "cooldown")
	expectEqual(t, "the suspicion", math.Round(c.owner.Player.Suspicion()), 3)
}

func TestACostFallsOnThePlayerUnlessTheyOwnTheEntity(t *testing.T) {
	c := openCaster(t, gametest.Link{}, game.Anyone(), game.Cost(mana, 2))
	mana.Set(c.scope, 10)
	mana.Set(c.other.Player, 3)
	expectList(t, "the codes", c.volley(c.seen(), spell{}, spell{}), "ok", "cost")
	expectList(t, "the mana", []int32{mana.Get(c.scope), mana.Get(c.other.Player)}, 10, 1)
}

func TestACostIsHeldWhileAnAnswerIsPending(t *testing.T) {
	c := openCaster(t, gametest.Link{})
	var answers []func(bool, error)
	summon.HandleLater(c.scope, func(_ *game.Call, _ spell, reply func(bool, error)) { answers = append(answers, reply) }, game.Cost(mana, 5))
	mana.Set(c.scope, 5)
	bot.Ask(c.mine(), summon, spell{})
	bot.Ask(c.mine(), summon, spell{})
	c.settle()
	expectEqual(t, "the number of summons", len(answers), 1)
	answers[0](false, errors.New("nothing came"))
	answers[0](false, errors.New("nothing came"))
	expectEqual(t, "the mana", mana.Get(c.scope), 5)
}

func TestACallerIsSuspectedOnlyOnceTheyKnewBetter(t *testing.T) {
	alive := true
	living := game.Require(func(*game.Call) error {
		if !alive {
			return &game.Error{Code: "dead", Message: "the dead cast nothing"}
		}
		return nil
	})
	for code, fail := range map[string]func(*caster){"dead": func(*caster) { alive = false }, "cost": func(c *caster) { mana.Set(c.scope, 0) }} {
		c := openCaster(t, gametest.Link{Delay: 100 * time.Millisecond}, living, game.Cost(mana, 1))
		alive = true
		mana.Set(c.scope, 100)
		c.Game.After(500*time.Millisecond, func() { fail(c) })
		c.castEvery(50*time.Millisecond, time.Second, false)
		if len(c.Refusals) < 10 {
			t.Fatalf("refusals: %+v", c.Refusals)
		}
		for i, r := range c.Refusals {
			if inFlight := i < 4; r.Rule != code || inFlight && !r.Excused || i > 5 && r.Excused {
				t.Errorf("refusal %d is %+v", i, r)
			}
		}
	}
}

func TestARuleThatMakesNoSensePanics(t *testing.T) {
	expectPanic(t, "positive time", func() { game.Cooldown(0) })
	expectPanic(t, "positive rate", func() { game.RateLimit(math.NaN(), 1) })
	expectPanic(t, "burst of at least 1", func() { game.RateLimit(1, 0) })
	expectPanic(t, "not negative", func() { game.Cost(mana, -1) })
	expectPanic(t, "lower first", func() { game.Range("power", func(s spell) float64 { return s.Power }, 2, 1) })
	expectPanic(t, `the arguments of "cast"`, func() {
		openCaster(t, gametest.Link{}, game.Range("power", func(n int) int { return n }, 1, 2))
	})
}
