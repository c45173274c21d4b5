// Package writes validates and commits owners' changes to properties.
package writes

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/props"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/validate"
)

// A Judge decides one room's writes.
type Judge struct {
	*core.Room
	histories *core.Table[writeHistory]
	written   []ecs.Entity // in this tick
}

type writeHistory struct {
	last   map[uint32]lastWrite // by slot
	keys   []string             // committed in this tick
	writer *core.Player         // of those keys
}

type lastWrite struct {
	player     ecs.Entity
	connection int
	at, paid   time.Duration
}

// NewJudge returns a room's judge.
func NewJudge(room *core.Room) *Judge {
	return &Judge{Room: room, histories: core.NewTable[writeHistory](room.World)}
}

// Validate commits a write, or refuses it.
func (s *Judge) Validate(p *core.Player, e *seat.Entry) {
	p.Seat.Written++ // whatever the outcome, the client then shows the server's value
	if !s.Permits(p, e.Entity, components.MayWrite, "write") {
		return
	}
	refusal := core.Refusal{Player: p, Entity: e.Entity}
	slots := s.Schema().Slots
	if uint64(e.Index) >= uint64(len(slots)) || slots[e.Index].Component {
		refusal.Rule, refusal.Detail = "undeclared", fmt.Sprintf("slot %d is not a property", e.Index)
		s.Game.Refused(refusal)
		return
	}
	slot := &slots[e.Index]
	if refusal.Detail = slot.Name; !slot.Writable {
		refusal.Rule = "read-only"
		s.Game.Refused(refusal)
		return
	}
	value := reflect.New(s.Slots[e.Index].Type).Interface()
	if err := slot.Type.Decode(e.Data, value, &s.Limits.Values); err != nil {
		s.RefuseValue(p, e.Entity, slot.Name, err)
		return
	}
	if !s.Game.Affords(p, core.ActWrite, e.Entity) {
		return
	}
	history := s.histories.Ensure(e.Entity)
	change := validate.Property{Key: slot.Name, Value: value, Delta: history.since(p, e)}
	passed := true
	if handlers := s.Handlers.Get(e.Entity); handlers != nil {
		s.ActFor(p, core.ActWrite, func() { passed = core.Passes(&handlers.Properties, &change) })
	}
	if !passed {
		refusal.Rule = cmp.Or(change.Rule, "validator")
		s.Game.Refused(refusal)
		return
	}
	if reflect.TypeOf(change.Value) != reflect.TypeOf(value) {
		panic(fmt.Sprintf("umpire: a validator replaced the %T of property %q with a %T: amend it through the pointer", value, slot.Name, change.Value))
	}
	history.writer = p
	s.commit(e.Entity, history, slot.Name, change.Value)
}

// since returns the client time since the last write of a key. A fast clock does not stretch it.
func (h *writeHistory) since(p *core.Player, e *seat.Entry) (delta time.Duration) {
	if last := h.last[e.Index]; last.player == p.Entity {
		delta = max(e.Paid-last.paid, 0)
		if last.connection == p.Connection { // each has a timeline of its own
			delta = min(delta, e.At-last.at)
		}
	}
	if h.last == nil {
		h.last = map[uint32]lastWrite{}
	}
	h.last[e.Index] = lastWrite{p.Entity, p.Connection, e.At, e.Paid}
	return delta
}

func (s *Judge) commit(e ecs.Entity, history *writeHistory, key string, value any) {
	if !s.World.Alive(e) {
		return
	}
	properties := ecs.Get[components.Properties](s.World, e)
	if properties == nil {
		properties = ecs.Set(s.World, e, components.Properties{})
	}
	(*props.Table)(properties).Store(key, value)
	if len(history.keys) == 0 {
		s.written = append(s.written, e)
	}
	if !slices.Contains(history.keys, key) {
		history.keys = append(history.keys, key)
	}
}

// RunRules runs each entity's rules over several properties, once.
func (s *Judge) RunRules() {
	for _, e := range s.written {
		history := s.histories.Get(e)
		if history == nil {
			continue
		}
		if handlers := s.Handlers.Get(e); handlers != nil {
			for rule := range handlers.AfterWrite.All() {
				s.ActFor(history.writer, core.ActWrite, func() { rule(history.keys) })
			}
		}
		history.keys, history.writer = history.keys[:0], nil
	}
	s.written = s.written[:0]
}
