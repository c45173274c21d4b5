package game

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"time"
)

// A Rule changes who may call a handler, or when.
//
// Rules are checked in the order given, and kept for each entity and caller.
// The first that fails is reported as a [Refusal], and the caller gets its code
// and a message. A call that is refused, uses up nothing. Nor does one whose
// handler returns an error, except that it counts against a [RateLimit].
type Rule interface {
	apply(*handler)
}

type ruleFunc func(*handler)

func (f ruleFunc) apply(h *handler) { f(h) }

// A Number is what a [Cost] counts or a [Range] bounds.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Anyone opens an entity's RPC to every player who sees the entity. Without it
// only the owner may call. The room's own RPCs are always open to all players.
func Anyone() Rule { return ruleFunc(func(h *handler) { h.Anyone = true }) }

// Spectators lets spectators call as players do.
func Spectators() Rule { return ruleFunc(func(h *handler) { h.Spectators = true }) }

// Cooldown keeps a caller's calls a time apart in server time, or refuses with "cooldown". Calls that
// the network bunches wait for their turn, and a fast clock gains nothing. A cooldown that has
// begun runs on through a reconnect, a change of the entity's owner, and a new handler for the RPC.
// The page is expected to keep to it, so a call that comes too soon adds suspicion.
func Cooldown(d time.Duration) Rule {
	if d <= 0 {
		panic("umpire: Cooldown needs a positive time: for none, leave the rule out")
	}
	return meterRule("cooldown", d, 1, true)
}

// RateLimit allows a burst of calls at once and then so many a second, or
// refuses with "rate-limit". It counts time as [Cooldown] does. Calls whose
// handler fails count too, so it limits guesses. Its refusals add no suspicion, so it suits chat.
func RateLimit(perSecond float64, burst int) Rule {
	if !(perSecond > 0 && perSecond <= 1e6 && burst >= 1 && float64(burst)/perSecond <= forever.Seconds()) {
		panic(fmt.Sprintf("umpire: RateLimit(%v, %d) needs a positive rate of at most a million, and a burst of at least 1", perSecond, burst))
	}
	return meterRule("rate-limit", time.Duration(float64(time.Second)/perSecond), burst, false)
}

func meterRule(code string, interval time.Duration, burst int, cooldown bool) Rule {
	return ruleFunc(func(h *handler) {
		// A client acts between whole steps, so a call may come one early. The next is then due as late as ever.
		rounding := min(h.scope.room.core.Seat.Delta+time.Millisecond, interval)
		early, key := time.Duration(burst-1)*interval+rounding, meterKey{h.name, code, h.meters}
		h.Window, h.meters = max(h.Window, interval+early), h.meters+1
		h.checks = append(h.checks, func() check {
			owned := !h.Anyone && h.scope.entity != h.scope.room.core.Entity
			return &meter{dues: h.scope.duesOf(key), code: code, cooldown: cooldown, owned: owned, interval: interval, early: early}
		})
	})
}

// Cost takes an amount from a property, or refuses with "cost". The property is
// the called entity's if the caller owns that and it has one, and otherwise
// their player's. It is taken before the handler runs, and given back if that fails.
func Cost[T Number](from *Prop[T], amount T) Rule {
	if from == nil || cmp.Less(amount, 0) { // NaN is less than any number
		panic("umpire: Cost needs a property, and an amount that is not negative")
	}
	return ruleFunc(func(h *handler) {
		h.checks = append(h.checks, func() check { return &cost[T]{from: from, amount: amount} })
	})
}

// Range requires a number that comes from the arguments to be from low to high,
// which NaN never is, or refuses with "range". The name is for the message.
func Range[A any, T Number](name string, of func(A) T, low, high T) Rule {
	if cmp.Less(high, low) || math.IsNaN(float64(low)) {
		panic(fmt.Sprintf("umpire: the Range of %s is from %v to %v: put the lower first", name, low, high))
	}
	within := stateless(func(_ *Call, args any) *objection {
		value := of(*args.(*A))
		if low <= value && value <= high {
			return nil
		}
		o := &objection{code: "range", why: fmt.Sprintf("%s is %v: it must be from %v to %v", name, value, low, high)}
		if claimed := float64(value); math.Abs(claimed) <= math.MaxFloat64 {
			o.claimed, o.allowed = claimed, float64(min(max(value, low), high))
		}
		return o
	})
	return ruleFunc(func(h *handler) {
		if got := reflect.TypeFor[A](); got != h.args {
			panic(fmt.Sprintf("umpire: the Range of %s reads a %v, but the arguments of %q are a %v", name, got, h.name, h.args))
		}
		h.checks = append(h.checks, func() check { return within })
	})
}

// Require refuses calls while a condition on the game's state returns an error,
// as for a player who is dead. The caller is shown only an [Error].
func Require(condition func(*Call) error) Rule {
	return ruleFunc(func(h *handler) {
		h.checks = append(h.checks, func() check { return &requirement{condition: condition} })
	})
}
