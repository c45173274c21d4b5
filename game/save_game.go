package game

import (
	"errors"
	"fmt"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/savedata"
)

// maxUpdates bounds one room's updates that are waiting for the store.
const maxUpdates = 1024

// A GameSave is one value for the whole game, such as a shared goal or a record.
// No room holds it: each reads a copy, and changes it through Update.
type GameSave[T any] struct{ kind saveType }

// NewGameSave declares a save of the whole game. A Type that uses it must list it in Saves.
func NewGameSave[T any](name string, options ...SaveOption) *GameSave[T] {
	return &GameSave[T]{declareSave[T](host.GameSave, name, options)}
}

// Get returns the room's copy of the save. It was loaded before Setup, and follows
// the store within about 2 s. Changing a map or a slice in it stores nothing.
func (s *GameSave[T]) Get(r *Room) T {
	return *r.saves.own[r.saves.indexOf(&s.kind)].open().(*T)
}

// Initial returns a new copy of the value that the save has until it is first stored.
func (s *GameSave[T]) Initial() T { return initialOf[T](&s.kind) }

// Update changes the newest stored value, in turn with all other rooms' updates, and in the
// same transaction as this tick's other changes. It takes effect once, even if the room closes first.
//
// Change runs later, on another goroutine and perhaps more than once, so it must use nothing
// but its argument and values that no longer change. Its error drops this update alone.
// Then, unless nil, gets the stored value or the error, if the room is still open.
func (s *GameSave[T]) Update(r *Room, change func(*T) error, then func(T, error)) {
	r.saves.indexOf(&s.kind)
	finish := r.chargeWork()
	answer := func(outcome host.SaveOutcome) {
		value, err := new(T), outcome.Err
		if err == nil {
			value = s.kind.mustDecode(outcome.Data).(*T)
		}
		finish(func() {
			if then != nil {
				then(*value, err)
			} else if _, meant := errors.AsType[*Error](err); err != nil && !meant {
				r.saves.logDropped(s.kind.Name, err)
			}
		})
	}
	if len(r.saves.updating) >= maxUpdates {
		r.Post(func() { answer(host.SaveOutcome{Err: ErrSavesBehind}) })
		return
	}
	r.saves.updating = append(r.saves.updating, answer)
	entry := &r.saves.entry
	entry.Urgent = entry.Urgent || then != nil
	entry.Updates = append(entry.Updates, host.SaveUpdate{Name: s.kind.Name, Apply: func(data []byte) (_ []byte, err error) {
		defer errorFromPanic(&err)
		value := s.kind.mustDecode(data).(*T)
		if err := change(value); err != nil {
			return nil, err
		}
		data, err = savedata.Encode(value)
		if err != nil {
			return nil, fmt.Errorf("the save %q cannot be stored: %w", s.kind.Name, err)
		}
		return data, nil
	}})
}
