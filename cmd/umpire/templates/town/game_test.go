package main

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/level"
)

func TestEveryMarkerOfTheMapsCanBeReached(t *testing.T) {
	inTown(t, func(s town) {
		ann := s.arrive("ann", nil)
		for range 2 {
			w := ann.world()
			for _, marker := range w.ground.Markers("monster", "villager", "door", "arrival") {
				if _, found := w.grid.Path(ann.at(), marker.Position); !found {
					s.t.Errorf("in the %s there is no way to the %s %s at %v", w.Type(), marker.Class, marker.Name, marker.Position)
				}
			}
			ann.takeTheDoor()
		}
		if far := distance(ann.at(), village.Level.Marker("crypt").Position); far > 10 {
			s.t.Errorf("Ann came back %.0f pixels from the crypt's door", far)
		}
	})
}

func TestOnABadLinkTheSwordStaysInHandAndNobodyIsCorrected(t *testing.T) {
	inTown(t, func(s town) {
		ann, bob := s.arrive("ann", Items{"sword": 1}, gametest.Over(gametest.Mobile())), s.arrive("bob", nil)
		ann.OnCorrection(func(_ *bot.Entity, c bot.Correction) { s.t.Errorf("corrected by %v", c.Offset) })
		s.Run(time.Second)
		ann.route = []r3.Vec{{X: 90, Y: 150}} // straight at a house, and along its wall
		for range 600 {
			s.Step()
			for _, viewer := range []*player{ann, bob} {
				sword := viewer.sees(func(e *bot.Entity) bool { return bot.Get(e, sprite) == "sword" })
				if far := distance(sword.Drawn().Position, viewer.Entity(ann.body().ID()).Drawn().Position); far > 5.1 {
					s.t.Fatalf("%s sees the sword %.1f pixels from Ann", viewer.user, far)
				}
			}
		}
		if ann.at().X > 250 {
			s.t.Errorf("Ann got only to %v", ann.at())
		}
	})
}

func TestAMonsterFollowsRoundAWallAndAFallenHeroWakesAtHome(t *testing.T) {
	inTown(t, func(s town) {
		ann := s.arrive("ann", Items{"coin": 20})
		ann.takeTheDoor()
		w := ann.world()
		m := w.addMonster(level.Marker{Name: "warden", Position: r3.Vec{X: 296, Y: 504}})
		m.Target = w.heroes[0].player
		if w.inSight(m.at(), ann.at()) {
			s.t.Fatal("the scene has no wall in the way")
		}
		s.Until(15*time.Second, func() bool { return bot.Get(ann.body(), health).Now == 0 })
		if reason := s.done(bot.Call(ann.body(), swing, 0)); reason != "You have fallen." {
			s.t.Errorf("a fallen hero's swing got %q", reason)
		}
		s.Until(5*time.Second, func() bool { return ann.RoomType() == "village" && len(ann.Controlled()) > 0 })
		if life := bot.Get(ann.body(), health); life.Now != hearts || ann.bag()["coin"] != 15 {
			s.t.Errorf("Ann woke with %v and %v", life, ann.bag())
		}
	})
}

func TestSilenceStopsNewAttacksButNotOneThatHasBegun(t *testing.T) {
	inTown(t, func(s town) {
		ann := s.arrive("ann", nil)
		ann.Stall(5 * time.Second)
		s.Run(time.Second / 2)
		m := ann.world().addMonster(level.Marker{Name: "warden", Position: r3.Add(ann.at(), r3.Vec{X: 30})})
		s.Until(time.Second, func() bool { return winding.Get(m) })
		s.Run(4 * time.Second)
		if life := health.Get(ann.hero()); life.Now != hearts-m.damage {
			s.t.Errorf("Ann has %d hearts, want one wound", life.Now)
		}
	})
}

func TestNothingReachesThroughAWall(t *testing.T) {
	inTown(t, func(s town) {
		ann, bob := s.arrive("ann", nil), s.arrive("bob", nil)
		ann.takeTheDoor()
		bob.takeTheDoor()
		// They stand on the two sides of the gate, and a chest is on Bob's.
		gate := crypt.Level.Markers("gate")[0].Position
		ann.place(r3.Add(gate, r3.Vec{Y: 14}))
		bob.place(r3.Add(gate, r3.Vec{Y: -14}))
		chest := ann.world().addMonster(level.Marker{Name: "chest", Position: r3.Add(gate, r3.Vec{Y: -18})})
		s.Run(time.Second / 4)
		if reason := s.done(bot.Call(ann.body(), ask, bob.body().ID())); reason != "Stand next to someone to trade." {
			s.t.Errorf("asking to trade got %q", reason)
		}
		s.done(bot.Call(ann.body(), swing, -math.Pi/2))
		if life := health.Get(chest); life.Now != life.Max {
			s.t.Error("Ann struck the chest")
		}
		chest.wound(bob.hero(), chest.health)
		s.Run(time.Second)
		if len(ann.bag()) > 0 || bob.bag()["gem"] != 1 {
			s.t.Errorf("Ann has %v, and Bob %v", ann.bag(), bob.bag())
		}

		ann.hero().gain(Items{"key": 1})
		s.Run(time.Second / 2)
		if ann.sees(drawnAs("gate")) != nil || ann.bag()["key"] > 0 {
			s.t.Error("a key that Ann was handed at the gate did not open it")
		}
	})
}

func TestTheSmithSellsOnlyHisWaresToThoseWhoAreNearAndPay(t *testing.T) {
	inTown(t, func(s town) {
		ann := s.arrive("ann", Items{"coin": 45, "gem": 2})
		smith := ann.sees(drawnAs("smith"))
		refused := func(item, want string) {
			if got := s.done(bot.Call(smith, buy, item)); got != want {
				s.t.Errorf("buying %q got %q, want %q", item, got, want)
			}
		}
		refused("mail", "You are too far away.")
		ann.walkTo(smith.Drawn().Position)
		refused("crown", "That is not for sale.")
		refused("", "That is not for sale.")
		refused("flameblade", "You cannot afford that.")
		refused("mail", "")
		if life := bot.Get(ann.body(), health); life != (Health{9, 9}) || !maps.Equal(ann.bag(), Items{"coin": 10, "gem": 2, "mail": 1}) {
			s.t.Errorf("Ann has %v and %v", life, ann.bag())
		}
	})
}

func TestChatIsOneShortLineAtATime(t *testing.T) {
	inTown(t, func(s town) {
		ann, bob := s.arrive("ann", Items{}), s.arrive("bob", nil)
		var heard []string
		bot.On(bob.Client.Client, said, func(_ *bot.Entity, line Line) { heard = append(heard, line.Name+": "+line.Text) })
		for _, text := range []string{"<b>hi</b>\x00", " \n ", strings.Repeat("é", 500), "4", "5", "6"} {
			bot.Send(ann.body(), say, text)
		}
		s.Run(time.Second)
		if want := []string{"ann: <b>hi</b>", "ann: " + strings.Repeat("é", maxChat), "ann: 4"}; !slices.Equal(heard, want) {
			s.t.Errorf("Bob heard %q", heard)
		}
	})
}

// The player never dodges, so this is the least that the game asks.
func TestTheCrownCanBeWonAlone(t *testing.T) {
	inTown(t, func(s town) {
		ann := s.arrive("ann", nil, gametest.Over(gametest.Broadband()))
		visits := 0
		for !ann.bag().covers(Items{"crown": 1}) {
			visits++
			if s.Elapsed() > 15*time.Minute {
				s.t.Fatalf("Ann gave up, with %v", ann.bag())
			}
			ann.shop()
			ann.takeTheDoor()
			ann.raid()
		}
		elder := ann.sees(drawnAs("elder"))
		ann.walkTo(elder.Drawn().Position)
		bot.Ask(elder, talk, struct{}{})
		s.Run(3 * time.Second)
		worn := ann.sees(func(e *bot.Entity) bool { return bot.Get(e, sprite) == "crown" })
		if worn == nil || worn.Parent() != ann.body().ID() || ann.saved()["crown"] > 0 || ann.saved()["coin"] < reward {
			s.t.Errorf("Ann wears %v, and has %v", worn, ann.saved())
		}
		s.t.Logf("it took %v, and %d visits to the crypt", s.Elapsed().Round(time.Second), visits)
	})
}

func (p *player) shop() {
	smith := p.sees(drawnAs("smith"))
	p.walkTo(smith.Drawn().Position)
	for _, item := range []string{"sword", "mail", "flameblade", "potion"} {
		if p.bag()[item] == 0 {
			p.done(bot.Call(smith, buy, item))
		}
	}
}

// raid fights towards the crown, until the player is back in the village.
func (p *player) raid() {
	for began := p.Elapsed(); p.RoomType() == "crypt"; p.Run(swingTime + 20*ms) {
		if p.Elapsed()-began > 5*time.Minute {
			p.t.Fatalf("%s is stuck at %v", p.user, p.at())
		}
		if p.bag()["crown"] > 0 {
			p.takeTheDoor()
			break
		}
		if bot.Get(p.body(), health).Now <= 2 {
			bot.Send(p.body(), drink, struct{}{})
		}
		near := p.sees(func(e *bot.Entity) bool {
			at, picture := e.Drawn().Position, bot.Get(e, sprite)
			wanted := kinds[picture].health > 0 || picture == "coin" || picture == "potion" || picture == "heart"
			return wanted && distance(p.at(), at) < 70 && p.world().inSight(p.at(), at)
		})
		gate := p.sees(drawnAs("gate"))
		switch {
		case near != nil:
			p.route = []r3.Vec{near.Drawn().Position}
			if bot.Has(near, health) && distance(p.at(), p.route[0]) < swordReach {
				bot.Send(p.body(), swing, float32(bearing(p.at(), p.route[0])))
				p.route = nil
			}
		case gate != nil && p.bag()["key"] == 0:
			p.headFor(crypt.Level.Marker("warden").Position)
		default:
			p.headFor(crypt.Level.Marker("king").Position)
		}
	}
	p.Until(time.Second, func() bool { return len(p.Controlled()) > 0 })
}
