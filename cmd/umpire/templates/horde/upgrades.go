package main

import (
	"time"

	"github.com/umpire/umpire/game"
)

// gear is what upgrades improve, besides a Hero's orbs and health.
type gear struct {
	damage, speed, novaRadius float64
	leaps                     int
	arcEvery, novaEvery       time.Duration
}

var startingGear = gear{
	damage: 1, speed: 7, novaRadius: 8, leaps: 3,
	arcEvery: 550 * time.Millisecond, novaEvery: 8 * time.Second,
}

// A Card describes an upgrade.
type Card struct{ Name, Effect string }

// An Offer is the cards that a hero may choose from. It has none when there is nothing to choose.
type Offer struct {
	Number uint32 // rises with each deal
	Cards  []Card
}

// A Pick names the offer that it answers, so one that is sent twice cannot take a card that its player never saw.
type Pick struct {
	Offer uint32
	Card  uint8 // an index into its cards
}

var (
	offer  = game.NewProp[Offer]("offer", game.OwnerOnly) // on a hero
	choose = game.NewRPC[Pick]("choose")
)

var upgrades = []struct {
	Card
	apply func(*hero)
}{
	{Card{"Fork", "Lightning hits 3 more"}, func(h *hero) { h.leaps += 3 }},
	{Card{"Storm", "Faster lightning"}, func(h *hero) { h.arcEvery = h.arcEvery * 3 / 4 }},
	{Card{"Wisps", "2 more orbs circle you"}, func(h *hero) { h.Orbs = min(h.Orbs+2, 24) }},
	{Card{"Fury", "Everything hits harder"}, func(h *hero) { h.damage += 0.6 }},
	{Card{"Sunburst", "A wider nova, sooner"}, func(h *hero) { h.novaRadius, h.novaEvery = h.novaRadius+1.5, h.novaEvery*4/5 }},
	{Card{"Gale", "Run faster"}, func(h *hero) { h.speed = min(h.speed+0.9, 14) }},
	{Card{"Hearth", "More health, refilled"}, func(h *hero) { h.MaxHealth += 30; h.heal(h.MaxHealth) }},
}

// deal offers three new cards, if the hero has a pick to spend.
func (h *hero) deal() {
	var cards []Card
	if h.picks > 0 {
		for _, i := range h.Room().Rand().Perm(len(upgrades))[:3] {
			cards = append(cards, upgrades[i].Card)
		}
	}
	offer.Set(h, Offer{Number: offer.Get(h).Number + 1, Cards: cards})
}

func (h *hero) choose(_ *game.Call, pick Pick) error {
	current := offer.Get(h)
	if pick.Offer != current.Number || int(pick.Card) >= len(current.Cards) {
		return &game.Error{Code: "no-card", Message: "That card is not on offer."}
	}
	if h.Health == 0 {
		return &game.Error{Code: "down", Message: "You cannot choose while you are down."}
	}
	for _, upgrade := range upgrades {
		if upgrade.Card == current.Cards[pick.Card] {
			upgrade.apply(h)
		}
	}
	h.picks--
	h.deal()
	return nil
}

func embersFor(level uint16) uint32 { return 6 + 4*uint32(level) + uint32(level)*uint32(level) }

// addEmber counts toward the team's next level, which gives everyone a pick.
func (m *match) addEmber() {
	s := &m.status
	if s.Embers++; s.Embers < s.Needed {
		return
	}
	s.Level++
	s.Embers, s.Needed = 0, embersFor(s.Level)
	for _, h := range m.heroes {
		if h.picks++; h.picks == 1 {
			h.deal()
		}
	}
}
