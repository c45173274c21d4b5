package scripts

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/validate"
)

func clamp[T game.Number](v, low, high T) T { return min(max(v, low), high) }

// AllowKeys lets the owner write only these of the writable properties.
func AllowKeys(props ...interface{ Key() string }) game.Script {
	return game.ScriptFunc(func(s *game.Scope) {
		s.ValidateProperty(func(p *validate.Property) validate.Result {
			if slices.ContainsFunc(props, func(allowed interface{ Key() string }) bool { return allowed.Key() == p.Key }) {
				return validate.Pass
			}
			p.Rule = "key"
			return validate.Abort
		})
	})
}

// Range keeps the owner's writes to a property from Min to Max.
type Range[T game.Number] struct {
	Prop     *game.Prop[T]
	Min, Max T
	// Refuse rejects a value that is out of range. By default it is clamped.
	Refuse bool
}

// Attach implements game.Script.
func (r Range[T]) Attach(s *game.Scope) {
	if ordered := r.Min <= r.Max; r.Prop == nil || !ordered {
		panic(fmt.Sprintf("umpire: scripts.Range needs a Prop, and a Min (%v) that is at most its Max (%v)", r.Min, r.Max))
	}
	s.ValidateProperty(func(p *validate.Property) validate.Result {
		if p.Key != r.Prop.Key() {
			return validate.Pass
		}
		value := p.Value.(*T)
		inRange := clamp(*value, r.Min, r.Max)
		if r.Refuse && inRange != *value {
			p.Rule = "range"
			return validate.Fail
		}
		*value = inRange
		return validate.Pass
	})
}

// Within keeps two properties at most Distance apart, however the owner writes
// them. The one that was written is pulled toward the other; if both were, B is.
type Within[T game.Number] struct {
	A, B     *game.Prop[T]
	Distance T
}

// Attach implements game.Script.
func (w Within[T]) Attach(s *game.Scope) {
	if w.A == nil || w.B == nil || cmp.Less(w.Distance, 0) { // NaN is less than any number
		panic("umpire: scripts.Within needs two Props and a Distance that is not negative")
	}
	s.AfterWrite(func(keys []string) {
		switch {
		case slices.Contains(keys, w.B.Key()):
			w.B.Set(s, pull(w.B.Get(s), w.A.Get(s), w.Distance))
		case slices.Contains(keys, w.A.Key()):
			w.A.Set(s, pull(w.A.Get(s), w.B.Get(s), w.Distance))
		}
	})
}

// pull returns the value nearest to v that is within a distance of anchor. A bound that overflows is no bound.
func pull[T game.Number](v, anchor, distance T) T {
	if high := anchor + distance; high >= anchor && v > high {
		return high
	}
	if low := anchor - distance; low <= anchor && v < low {
		return low
	}
	return v
}
