package game

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/internal/wire"
)

// A Call describes an RPC that a client made. It is valid until the handler returns.
type Call struct {
	Player *Player
	// Position is where the entity was when the call was made: for its owner's
	// calls, the end of the last move that they made before it.
	Position r3.Vec
	// Crouch is the share of its height that the entity, or what carries it, had then lost by crouching.
	// An eye that is h above the feet while it stands was at h * (1 - Crouch).
	Crouch float64

	call   *core.Call
	rpc    string
	scope  *Scope
	checks []check
}

// A handler is one RPC's answer on one target, with its rules.
type handler struct {
	core.RPCHandler
	scope   *Scope
	name    string
	args    reflect.Type
	checks  []func() check
	meters  int // how many of those are
	callers map[*Player][]check
	costs   *costs
}

// admit checks a call against every rule. It charges for one that passes, and refuses any other.
func (h *handler) admit(c *Call, args any) bool {
	if o := c.Player.caller.calls.object(h.scope.room, h.costs); o != nil {
		h.refuse(c, o)
		return false
	}
	c.checks = h.checksOf(c.Player)
	for _, k := range c.checks {
		if o := k.object(c, args); o != nil {
			h.refuse(c, o)
			return false
		}
	}
	for _, k := range c.checks {
		k.charge(c)
	}
	return true
}

func (h *handler) refuse(c *Call, o *objection) {
	message := h.name + ": " + o.why
	h.scope.room.Refuse(Refusal{
		Player: c.Player, Entity: h.scope.entity, Rule: o.code, Claimed: o.claimed, Allowed: o.allowed, Detail: message, Excused: o.excused || o.blameless,
	})
	if o.excused {
		c.call.Player.SparedUntil = h.scope.room.Now() + time.Second
	}
	c.call.Player.FailWith(c.call.Number, cmp.Or(o.failure, core.Failure{Code: o.code, Message: message}))
}

func (h *handler) spare(p *core.Player, clock time.Duration) bool {
	c := &Call{Player: h.scope.room.playerOf(p), call: &core.Call{Entry: &seat.Entry{Clock: clock}}, scope: h.scope}
	return !slices.ContainsFunc(h.checksOf(c.Player), func(k check) bool {
		m, metered := k.(*meter)
		return metered && !m.spare(c)
	})
}

func (h *handler) forget() { clear(h.callers) }

func (h *handler) checksOf(p *Player) []check {
	checks := h.callers[p]
	if len(checks) < len(h.checks) {
		maps.DeleteFunc(h.callers, func(caller *Player, _ []check) bool { return caller.left })
		for _, newCheck := range h.checks {
			checks = append(checks, newCheck())
		}
		h.callers[p] = checks
	}
	return checks
}

// An RPC is a call from a client to the server, with arguments of type A. The
// client may await it, and then learns whether the handler failed: see [Error].
type RPC[A any] struct{ declaration }

// NewRPC declares an RPC. For one without arguments, A is struct{}.
func NewRPC[A any](name string) *RPC[A] { return &RPC[A]{declare[A](rpcs, name)} }

// Handle answers the RPC on an entity, a player or the room, for as long as the target lasts.
func (r *RPC[A]) Handle(t Target, run func(*Call, A) error, rules ...Rule) {
	handle(t, &r.declaration, rules, func(c *Call, args A) { c.answer(nil, run(c, args)) })
}

// A Request is an [RPC] that replies with a value of type R.
type Request[A, R any] struct{ declaration }

// NewRequest declares a request.
func NewRequest[A, R any](name string) *Request[A, R] {
	r := &Request[A, R]{declare[A](rpcs, name)}
	r.message.Reply = wire.MustTypeFor[R]("the reply of " + name)
	return r
}

// Handle answers the request on an entity, a player or the room, for as long as the target lasts.
func (r *Request[A, R]) Handle(t Target, run func(*Call, A) (R, error), rules ...Rule) {
	handle(t, &r.declaration, rules, func(c *Call, args A) {
		result, err := run(c, args)
		c.answer(wire.Encode(nil, r.message.Reply, &result), err)
	})
}

// HandleLater is Handle for an answer that takes time, such as one from
// [Room.Go]. Call reply once, on the room's goroutine. While a player has too
// many calls unanswered, 256 by default, their next are refused with "busy".
func (r *Request[A, R]) HandleLater(t Target, run func(c *Call, args A, reply func(R, error)), rules ...Rule) {
	handle(t, &r.declaration, rules, func(c *Call, args A) {
		to, answered := c.replier(), false
		to.player.room.cause.costs.waits = true
		to.player.caller.calls.unanswered++
		to.player.unanswered = append(to.player.unanswered, &to)
		c.tookEffect()
		run(c, args, func(result R, err error) {
			if !answered {
				answered = true
				to.player.caller.calls.unanswered--
				to.player.unanswered = slices.DeleteFunc(to.player.unanswered, func(other *replier) bool { return other == &to })
				to.reply(wire.Encode(nil, r.message.Reply, &result), err)
			}
		})
	})
}

func handle[A any](t Target, d *declaration, rules []Rule, run func(*Call, A)) {
	s := t.scope()
	room := s.room
	index := room.contract.indexOf(d)
	if s.detached {
		return
	}
	h := &handler{scope: s, name: d.message.Name, args: reflect.TypeFor[A](), callers: map[*Player][]check{}, costs: room.costsOf(index)}
	for _, rule := range rules {
		rule.apply(h)
	}
	h.Spare, h.Forget = h.spare, h.forget
	h.Run = func(call *core.Call) {
		if d.aimed && call.Player.Seat.MadeBefore(call.Number) {
			call.Player.Fail(call.Number, "stale", d.message.Name+": the link broke before the call arrived")
			return
		}
		var args A
		if err := d.message.Args.Decode(call.Data, &args, &room.core.Limits.Values); err != nil {
			call.Player.Fail(call.Number, "bad-value", d.message.Name+": "+err.Error())
			room.core.RefuseValue(call.Player, call.Entity, d.message.Name, err)
			return
		}
		c := &Call{Player: room.playerOf(call.Player), Position: call.Position, Crouch: call.Crouch, call: call, rpc: h.name, scope: s}
		room.actFor(room.newCause(c.Player, &c.Player.caller.calls, h.costs), func() { // rules run the game's code too
			if h.admit(c, &args) {
				run(c, args)
			}
		})
	}
	handlers := s.handlers()
	if handlers.RPCs[index] != nil {
		panic(fmt.Sprintf("umpire: %v already has a handler for %q: detach the script that added it first", s.entity, d.message.Name))
	}
	if handlers.RPCs == nil {
		handlers.RPCs = map[int]*core.RPCHandler{}
	}
	handlers.RPCs[index] = &h.RPCHandler
	s.OnDetach(func() { delete(handlers.RPCs, index) })
}

// answer replies to a call whose handler has returned.
func (c *Call) answer(result []byte, err error) {
	if err == nil {
		c.tookEffect()
	}
	c.replier().reply(result, err)
}

func (c *Call) tookEffect() {
	if o := c.scope.room.host.Observer; o != nil {
		w := c.Rewind()
		o.Called(c.Player.Entity(), c.scope.entity, c.rpc, host.Aim{Time: w.Time, Guessed: w.Guessed(), Hitboxes: w.Hitboxes()})
	}
}

// A replier answers one call, to the client that made it.
type replier struct {
	player  *Player
	rpc     string
	caller  int
	id      uint64
	charged []check
}

func (c *Call) replier() replier {
	return replier{c.Player, c.rpc, c.call.Player.Caller, c.call.Number, c.checks}
}

func (r replier) reply(result []byte, err error) {
	seated := r.player.core
	if r.caller != seated.Caller {
		r.id = 0
	}
	if err != nil {
		for _, k := range r.charged {
			k.refund()
		}
		seated.FailWith(r.id, r.player.room.callFailure(r.player, r.rpc, err))
	} else if r.id != 0 {
		seated.Seat.Queue(&wire.Private{Tag: wire.TagReply, Number: r.id, Data: result})
	}
}
