package game

import (
	"fmt"

	"github.com/umpire/umpire/internal/host"
)

// maxUpdates bounds one room's updates that are waiting for their turn.
const maxUpdates = 1024

// A GameSave is one value for the whole game, such as a shared goal or a record.
// Each room reads a copy, and borrows the real one for a moment through Update.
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

// Update runs change once on the newest value, between two later ticks, while no other room can.
// Change may use the room. All that it does to this save, to other saves and to leaderboards is
// stored together or not at all, so put both sides of a payment in it.
//
// The saves of players who leave meanwhile wait for it. If the room closes first, it runs after that, unless the room failed.
// Then, unless nil, is as for [Room.Commit], or gets [ErrNotUpdated] if change never ran.
func (s *GameSave[T]) Update(r *Room, change func(*T), then func(error)) {
	saves := &r.saves
	u := update{index: saves.indexOf(&s.kind), change: func(value any) { change(value.(*T)) }, then: then, finish: r.chargeWork()}
	if len(saves.updates) >= maxUpdates {
		r.host.Later(func() { saves.refuse(u, fmt.Errorf("%w: %d are waiting for the store", ErrNotUpdated, maxUpdates)) })
		return
	}
	u.wait = saves.newWait()
	saves.updates = append(saves.updates, u)
}

// An update waits for the room to be lent the whole game's saves.
type update struct {
	index  int // of its save
	wait   wait
	change func(any)
	then   func(error)
	finish func(func())
}

// askForLoan adds to the tick's entry, if updates are waiting and no loan is on its way.
func (s *roomSaves) askForLoan() {
	if len(s.updates) > 0 && !s.borrowing {
		s.borrowing = true
		s.entry.Borrow = func(loan *host.Loan) { s.room.survive(func() { s.runUpdates(loan) }) }
	}
}

// runUpdates uses a loan and gives it back at once, as a tick of its own, since other rooms are waiting.
func (s *roomSaves) runUpdates(loan *host.Loan) {
	if s.room.failed {
		return
	}
	updates := s.updates
	s.updates, s.borrowing = nil, false
	s.setGame(loan.Data)
	for _, u := range updates {
		if loan.Err != nil {
			s.refuse(u, fmt.Errorf("%w: %w", ErrNotUpdated, loan.Err))
			continue
		}
		u.finish(func() {
			u.change(s.own[u.index].open())
			s.room.Commit(u.then)
		})
		s.keepLeaversFor(u.wait)
	}
	for i := range s.own {
		if slot := &s.own[i]; slot.Kind == host.GameSave && slot.value != nil && loan.Err == nil {
			s.collect(slot)
			slot.value = nil // so that a pointer which was kept changes nothing
		}
	}
	s.entry.Left = append(s.entry.Left, host.GameKey)
	s.endTick()
}

// setGame replaces some of the room's copies of the whole game's saves.
func (s *roomSaves) setGame(game host.SaveData) {
	for i, t := range s.types {
		if data := game[t.Name]; t.Kind == host.GameSave && data != nil {
			s.own[i] = saveSlot{saveType: t, key: host.GameKey, data: data, large: s.own[i].large}
		}
	}
}

func (s *roomSaves) refuse(u update, why error) {
	u.finish(func() {
		if u.then != nil {
			u.then(why)
		} else {
			s.logDropped("an update of the game's save did not run", s.types[u.index].Name, why)
		}
	})
}
