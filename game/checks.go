package game

import (
	"fmt"
	"time"

	"github.com/umpire/umpire/internal/core"
)

// A check is one rule's state for one caller.
type check interface {
	// object says what is wrong with a call, if anything. args points to its arguments.
	object(c *Call, args any) *objection
	// charge takes what a call that passed every check uses up.
	charge(c *Call)
	// refund undoes a charge.
	refund()
}

type objection struct {
	code, why        string
	claimed, allowed float64
	excused          bool         // the caller could not have known, and may be acting as if the call had run
	blameless        bool         // honest players break the rule too
	failure          core.Failure // what the caller is told, if the game's code has said
}

// free is part of a check that uses nothing up.
type free struct{}

func (free) charge(*Call) {}
func (free) refund()      {}

type stateless func(*Call, any) *objection

func (f stateless) object(c *Call, args any) *objection { return f(c, args) }
func (stateless) charge(*Call)                          {}
func (stateless) refund()                               {}

// newsLasts is how long after a refusal the next is taken to have the same cause.
const newsLasts = 2 * time.Second

// news excuses the calls that a client made before it could know that they would fail.
type news struct {
	tick uint64 // of the first in a run of refusals; 0 outside one
	last time.Duration
}

func (n *news) unheard(c *Call) bool {
	r := c.scope.room
	if n.tick == 0 || r.Now()-n.last > newsLasts {
		n.tick = r.Tick()
	}
	n.last = r.Now()
	return c.call.Acked < n.tick
}

type requirement struct {
	free
	news
	condition func(*Call) error
}

func (q *requirement) object(c *Call, _ any) *objection {
	err := q.condition(c)
	if err == nil {
		q.news = news{}
		return nil
	}
	shown := c.scope.room.callFailure(c.Player, c.rpc, err)
	return &objection{code: shown.Code, why: shown.Message, failure: shown, excused: q.unheard(c)}
}

type cost[T Number] struct {
	news
	from   *Prop[T]
	amount T
	payer  Target
}

func (k *cost[T]) object(c *Call, _ any) *objection {
	if k.payer = c.Player; c.scope.Owner() == c.Player && k.from.Has(c.scope) {
		k.payer = c.scope
	}
	held := k.from.Get(k.payer)
	if held >= k.amount {
		k.news = news{}
		return nil
	}
	return &objection{
		code: "cost", why: fmt.Sprintf("it costs %v %s, and there is %v", k.amount, k.from.Key(), held),
		claimed: float64(k.amount), allowed: float64(held), excused: k.unheard(c),
	}
}

func (k *cost[T]) charge(*Call) { k.from.Set(k.payer, k.from.Get(k.payer)-k.amount) }
func (k *cost[T]) refund()      { k.from.Set(k.payer, k.from.Get(k.payer)+k.amount) }
