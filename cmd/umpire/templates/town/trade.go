package main

import (
	"maps"
	"slices"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

// askTime is how long a request to trade stands, so that no answer opens a dialog in some later fight.
const askTime = 15 * time.Second

// A Deal is one player's view of a trade.
type Deal struct {
	With ecs.Entity // the other hero
	// Number changes with either offer. An agreement names it, so nobody agrees to what they have not seen.
	Number            uint32
	Mine, Theirs      Items
	IAgree, TheyAgree bool
}

var (
	deal = game.NewProp[Deal]("deal", game.OwnerOnly) // on a hero who is trading

	// A player calls these on their hero. A trade opens once each of two has asked the other.
	ask     = game.NewRPC[ecs.Entity]("ask")
	offer   = game.NewRPC[Items]("offer")
	agree   = game.NewRPC[uint32]("agree")
	decline = game.NewRPC[struct{}]("decline")
)

// A trade is one hero's side of a deal. It holds no items. They stay in the two saves until one tick swaps them,
// and a room stores its ticks whole. So neither a player who leaves nor a server that dies can lose an item or copy one.
type trade struct {
	partner *hero
	number  uint32
	offered Items
	agreed  bool
}

func (h *hero) handleTrading() {
	trading := game.Require(func(*game.Call) error {
		if h.trade == nil {
			return refuse("The trade is over.")
		}
		return nil
	})
	ask.Handle(h, h.ask, game.RateLimit(0.5, 3))
	offer.Handle(h, h.offer, trading, game.RateLimit(15, 30))
	agree.Handle(h, h.agree, trading)
	decline.Handle(h, func(*game.Call, struct{}) error {
		h.endTrade()
		return nil
	})
}

func (h *hero) ask(c *game.Call, body ecs.Entity) error {
	i := slices.IndexFunc(h.w.heroes, func(other *hero) bool {
		return other != h && other.Entity() == body && distance(c.Position, other.at()) < 2*talkReach
	})
	if i < 0 || !h.w.inSight(c.Position, h.w.heroes[i].at()) {
		return refuse("Stand next to someone to trade.")
	}
	switch other := h.w.heroes[i]; {
	case h.trade != nil || other.trade != nil:
		return refuse("One of you is trading already.")
	case other.asked != h || h.w.Now() > other.askedAt+askTime:
		h.asked, h.askedAt = other, h.w.Now()
		h.tell("You asked " + other.Name + " to trade.")
		other.tell(h.Name + " asks to trade. To accept, press Trade beside them.")
	default:
		h.asked, other.asked = nil, nil
		h.trade, other.trade = &trade{partner: other}, &trade{partner: h}
		h.reopenTrade()
	}
	return nil
}

func (h *hero) offer(_ *game.Call, items Items) error {
	maps.DeleteFunc(items, func(_ string, count uint16) bool { return count == 0 })
	if !h.Items.covers(items) {
		return refuse("You do not have that.")
	}
	h.trade.offered = items
	h.reopenTrade()
	return nil
}

func (h *hero) agree(_ *game.Call, number uint32) error {
	if number != h.trade.number {
		return refuse("The offer has changed.")
	}
	h.trade.agreed = true
	other := h.trade.partner
	if !other.trade.agreed {
		h.showTrade()
		other.showTrade()
		return nil
	}

	// Either may have spent or found something since they made their offer.
	mine, theirs := h.trade.offered, other.trade.offered
	news := "The trade failed: something is missing, or a bag is full."
	if h.Items.covers(mine) && other.Items.covers(theirs) && h.Items.fits(theirs) && other.Items.fits(mine) {
		h.pay(mine)
		other.pay(theirs)
		h.gain(theirs)
		other.gain(mine)
		news = "The trade is done."
	}
	h.endTrade()
	h.w.Commit(func(err error) { // so that what they are told is stored
		if err == nil {
			told.SendTo(h.w, news, h.player, other.player)
		}
	})
	return nil
}

// reopenTrade gives the offers a new number, and takes back both agreements.
func (h *hero) reopenTrade() {
	h.w.offers++
	other := h.trade.partner
	h.trade.number, other.trade.number = h.w.offers, h.w.offers
	h.trade.agreed, other.trade.agreed = false, false
	h.showTrade()
	other.showTrade()
}

func (h *hero) showTrade() {
	mine, theirs := h.trade, h.trade.partner.trade
	deal.Set(h, Deal{
		With: mine.partner.Entity(), Number: mine.number,
		Mine: mine.offered, Theirs: theirs.offered, IAgree: mine.agreed, TheyAgree: theirs.agreed,
	})
}

func (h *hero) endTrade() {
	if h.trade == nil {
		return
	}
	for _, side := range []*hero{h, h.trade.partner} {
		side.trade = nil
		deal.Delete(side)
	}
}
