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
	Partner *game.Player
	Number  uint32
	Offered Items
	Agreed  bool
}

func (h *hero) partner() *hero { return h.w.heroOf(h.Trade.Partner) }

func (h *hero) handleTrading() {
	trading := game.Require(func(*game.Call) error {
		if h.Trade == nil {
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
	case h.Trade != nil || other.Trade != nil:
		return refuse("One of you is trading already.")
	case other.Asked != h.player || h.w.Now() > other.AskedAt+askTime:
		h.Asked, h.AskedAt = other.player, h.w.Now()
		h.tell("You asked " + other.Name + " to trade.")
		other.tell(h.Name + " asks to trade. To accept, press Trade beside them.")
	default:
		h.Asked, other.Asked = nil, nil
		h.Trade, other.Trade = &trade{Partner: other.player}, &trade{Partner: h.player}
		h.reopenTrade()
	}
	return nil
}

func (h *hero) offer(_ *game.Call, items Items) error {
	maps.DeleteFunc(items, func(_ string, count uint16) bool { return count == 0 })
	if !h.Items.covers(items) {
		return refuse("You do not have that.")
	}
	h.Trade.Offered = items
	h.reopenTrade()
	return nil
}

func (h *hero) agree(_ *game.Call, number uint32) error {
	if number != h.Trade.Number {
		return refuse("The offer has changed.")
	}
	h.Trade.Agreed = true
	other := h.partner()
	if !other.Trade.Agreed {
		h.showTrade()
		other.showTrade()
		return nil
	}

	// Either may have spent or found something since they made their offer.
	mine, theirs := h.Trade.Offered, other.Trade.Offered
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
	other := h.partner()
	h.Trade.Number, other.Trade.Number = h.w.offers, h.w.offers
	h.Trade.Agreed, other.Trade.Agreed = false, false
	h.showTrade()
	other.showTrade()
}

func (h *hero) showTrade() {
	mine, theirs := h.Trade, h.partner().Trade
	deal.Set(h, Deal{
		With: h.partner().Entity(), Number: mine.Number,
		Mine: mine.Offered, Theirs: theirs.Offered, IAgree: mine.Agreed, TheyAgree: theirs.Agreed,
	})
}

func (h *hero) endTrade() {
	if h.Trade == nil {
		return
	}
	for _, side := range []*hero{h, h.partner()} {
		side.Trade = nil
		deal.Delete(side)
	}
}
