package main

import (
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/gametest"
)

func (p *player) deal() Deal { return bot.Get(p.body(), deal) }

func (p *player) offer(items Items) string { return p.done(bot.Call(p.body(), offer, items)) }
func (p *player) agree(number uint32) string {
	return p.done(bot.Call(p.body(), agree, number))
}

func trading(t *testing.T, hers, his Items, test func(ann, bob *player)) {
	inTown(t, func(s town) {
		ann, bob := s.arrive("ann", hers), s.arrive("bob", his)
		s.done(bot.Call(ann.body(), ask, bob.body().ID()))
		if bot.Has(bob.body(), deal) {
			s.t.Fatal("a trade opened before Bob had asked")
		}
		s.done(bot.Call(bob.body(), ask, ann.body().ID()))
		test(ann, bob)
	})
}

func (p *player) mustHave(want Items) {
	p.t.Helper()
	p.Run(3 * time.Second)
	if !maps.Equal(p.saved(), want) {
		p.t.Errorf("%s has saved %v, want %v", p.user, p.saved(), want)
	}
}

func TestATradeNeedsBothToAgreeToTheSameOffer(t *testing.T) {
	trading(t, Items{"coin": 30}, Items{"gem": 2, "sword": 1}, func(ann, bob *player) {
		ann.offer(Items{"coin": 30})
		bob.offer(Items{"sword": 1})
		seen := ann.deal().Number
		ann.agree(seen)
		bob.offer(Items{"gem": 1})
		bob.agree(bob.deal().Number)
		if reason := ann.agree(seen); reason != "The offer has changed." {
			ann.t.Errorf("agreeing to an old offer got %q", reason)
		}
		ann.mustHave(Items{"coin": 30})

		ann.agree(ann.deal().Number)
		ann.mustHave(Items{"gem": 1})
		bob.mustHave(Items{"coin": 30, "gem": 1, "sword": 1})
		if bot.Has(ann.body(), deal) || !maps.Equal(ann.bag(), Items{"gem": 1}) {
			ann.t.Errorf("Ann sees %v and %v", ann.deal(), ann.bag())
		}
	})
}

func TestARequestToTradeLapses(t *testing.T) {
	inTown(t, func(s town) {
		ann, bob := s.arrive("ann", nil), s.arrive("bob", nil)
		s.done(bot.Call(ann.body(), ask, bob.body().ID()))
		s.Run(askTime + time.Second)
		s.done(bot.Call(bob.body(), ask, ann.body().ID()))
		if bot.Has(bob.body(), deal) {
			s.t.Error("a late answer opened a trade")
		}
		s.done(bot.Call(ann.body(), ask, bob.body().ID()))
		if !bot.Has(ann.body(), deal) {
			s.t.Error("Ann could not accept that answer as a request")
		}
	})
}

func TestAFallTakesItsShareOfWhatWasOffered(t *testing.T) {
	trading(t, Items{"coin": 20}, Items{"gem": 1}, func(ann, bob *player) {
		ann.offer(Items{"coin": 20})
		bob.offer(Items{"gem": 1})
		ann.agree(ann.deal().Number)
		ann.hero().wound(hearts)
		bob.agree(bob.deal().Number)
		ann.mustHave(Items{"coin": 15})
		bob.mustHave(Items{"gem": 1})
	})
}

func TestWhatWasOfferedAndThenSpentIsNotTraded(t *testing.T) {
	trading(t, Items{"coin": 8}, Items{"gem": 1}, func(ann, bob *player) {
		if reason := ann.offer(Items{"coin": 9}); reason == "" {
			ann.t.Error("Ann offered more than she has")
		}
		ann.offer(Items{"coin": 8})
		bob.offer(Items{"gem": 1})
		ann.agree(ann.deal().Number)
		smith := ann.sees(drawnAs("smith"))
		ann.walkTo(smith.Drawn().Position)
		ann.done(bot.Call(smith, buy, "potion"))
		bob.agree(bob.deal().Number)
		ann.mustHave(Items{"potion": 1})
		bob.mustHave(Items{"gem": 1})
	})
}

func TestAFullBagOrALeaverEndsATradeWithNothingMoved(t *testing.T) {
	trading(t, Items{"coin": 5}, Items{"coin": maxStack, "gem": 1}, func(ann, bob *player) {
		ann.offer(Items{"coin": 5})
		bob.offer(Items{"gem": 1})
		ann.agree(ann.deal().Number)
		bob.agree(bob.deal().Number)
		ann.mustHave(Items{"coin": 5})
		bob.mustHave(Items{"coin": maxStack, "gem": 1})
	})
	trading(t, Items{"coin": 5}, Items{"gem": 1}, func(ann, bob *player) {
		ann.offer(Items{"coin": 5})
		number := ann.deal().Number
		ann.agree(number)
		ann.takeTheDoor()
		if reason := bob.agree(number); reason != "The trade is over." {
			ann.t.Errorf("agreeing with someone who has left got %q", reason)
		}
		bob.mustHave(Items{"gem": 1})
	})
}

// Three players make calls at random, leave and come back. The database always has each coin once.
func TestNoOrderOfCallsMakesOrLosesACoin(t *testing.T) {
	inTown(t, func(s town) {
		random := rand.New(rand.NewPCG(1, 2))
		var players []*player
		for _, user := range []string{"ann", "bob", "cat"} {
			players = append(players, s.arrive(user, Items{"coin": 100}, gametest.Over(gametest.WiFi())))
		}
		changes, last := 0, uint16(100)
		for range 1000 {
			i := random.IntN(3)
			p := players[i]
			switch roll := random.IntN(100); {
			case roll < 10 || roll < 90 && !bot.Has(p.body(), deal):
				bot.Send(p.body(), ask, players[(i+1+random.IntN(2))%3].body().ID())
			case roll < 30 || roll < 90 && len(p.deal().Mine)+len(p.deal().Theirs) == 0:
				bot.Send(p.body(), offer, Items{"coin": uint16(random.IntN(60)), "nothing": uint16(random.IntN(9) / 8)})
			case roll < 97:
				bot.Send(p.body(), agree, p.deal().Number)
			case roll < 99:
				bot.Send(p.body(), decline, struct{}{})
			default:
				p.Leave()
				players[i] = s.arrive(p.user, nil)
			}
			s.Run(100 * ms)
			ann, bob, cat := players[0].saved(), players[1].saved(), players[2].saved()
			if ann["coin"]+bob["coin"]+cat["coin"] != 300 || max(len(ann), len(bob), len(cat)) > 1 {
				s.t.Fatalf("the saves have %v, %v and %v", ann, bob, cat)
			}
			if ann["coin"] != last {
				changes, last = changes+1, ann["coin"]
			}
		}
		if changes < 5 {
			s.t.Errorf("Ann traded only %d times", changes)
		}
	})
}
