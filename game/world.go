package game

import (
	"errors"
	"fmt"
	"time"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/roomdata"
	"github.com/umpire/umpire/internal/snapshot"
)

// minPersist is the shortest Type.Persist.
const minPersist = time.Second

func (t *Type) checkPersist() error {
	switch {
	case t.Persist == 0:
	case t.Persist < minPersist:
		return fmt.Errorf("its Persist is %v: give at least %v, such as 30 * time.Second", t.Persist, minPersist)
	case t.Snapshot == nil:
		return errors.New("its Persist needs a Snapshot, which says how a room comes back")
	}
	return nil
}

// checkpoint adds a world's snapshot to the entry of this tick. A world that cannot give one fails, since none of its saves can be stored without it.
func (s *roomSaves) checkpoint() {
	r := s.room
	s.checkpointDue = false
	if r.kind.Persist == 0 || r.host.Name == "" || r.host.Ledger == nil || r.failed {
		return
	}
	data, err := r.encode(withoutSeats)
	if err == nil {
		err = roomdata.Data{Snapshot: data}.Check()
	}
	if err != nil {
		panic(fmt.Sprintf("umpire: the world cannot be stored, so nothing since its last snapshot is: %v", err))
	}
	s.entry.Snapshot, s.entry.Urgent = data, true
}

// amendWorld keeps the closing of a world out of its snapshot, so that it wakes as an empty room that is open.
func (r *Room) amendWorld(s *roomState) {
	s.Closing = nil
	for _, seated := range r.core.Players {
		if p := r.playerOf(seated); p != nil && p.left { // their entities stay in a room that is closing
			who := snapshot.Identity{Key: seated.Key, User: p.User, Spectator: p.Spectator}
			s.Seats = append(s.Seats, savedSeat{Identity: who, SavedPlayer: core.SavedPlayer{Entity: seated.Entity}, Vacated: true, Left: true})
		}
	}
}
