package game

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/savedata"
	"github.com/umpire/umpire/internal/wire"
)

var errSaveFull = host.Errorf(wire.CloseLimit, "your saved progress is full; all of it has been kept")

// roomSaves is a room's side of its saves. At the end of each tick it finds those that have changed, and
// gives the ledger their JSON as one entry. So the ledger always has the last whole tick and nothing of a
// later one, whether the room goes on, panics or hangs.
type roomSaves struct {
	room  *Room
	types []*saveType // as the Type lists them; a player's slots and own have the same order
	own   []saveSlot  // the room's, and its copies of the game's

	held           []*saveSlot // that the game has a pointer to
	departed       []*saveSlot // likewise, of players who have left; oldest first
	lentDeparted   bool        // in this tick
	leavers        []leaver
	entry          host.SaveEntry
	commits        []commit // oldest first
	updates        []update // likewise
	waits          wait     // the last that was given out
	borrowing      bool     // a loan is on its way
	checkpointDue  bool     // the ledger wants a snapshot of this world
	scored, stored uint64   // the serials of the last entry with a score, and of the last that is durable
	dropLog        logShare
}

// A saveSlot is one save in a room.
type saveSlot struct {
	*saveType
	key, user string            // of the seat, or empty for the room's own
	scratch   bool              // it is never stored
	data      []byte            // as of the last whole tick
	value     any               // nil until the game first asks for it
	tracker   *savedata.Tracker // of value
	watched   bool              // it is among held or departed
	gone      bool              // the ledger has let it go
	large     bool              // the log has said so
}

func (s *roomSaves) open(r *Room) {
	s.room = r
	for _, listed := range r.kind.Saves {
		t := listed.saved()
		s.types = append(s.types, t)
		loaded := r.host.Saves.Own
		if t.Kind == host.GameSave {
			loaded = r.host.Saves.Game
		}
		s.own = append(s.own, newSaveSlot(t, loaded))
	}
}

func newSaveSlot(t *saveType, loaded host.SaveData) saveSlot {
	if loaded == nil {
		return saveSlot{saveType: t, data: t.initial, scratch: true}
	}
	return saveSlot{saveType: t, data: loaded[t.Name]}
}

// seat returns a new player's slots.
func (s *roomSaves) seat(j host.Join) []saveSlot {
	slots := make([]saveSlot, len(s.types))
	for i, t := range s.types {
		if t.Kind == host.AccountSave && j.Saves == nil && !j.Bot {
			panic("umpire: a player was seated without their saves")
		}
		slots[i] = newSaveSlot(t, j.Saves)
		slots[i].key, slots[i].user = j.Key, j.User
	}
	return slots
}

func (s *roomSaves) indexOf(t *saveType) int {
	i := slices.Index(s.types, t)
	if i < 0 {
		panic(fmt.Sprintf("umpire: the save %q is not listed in the Saves of the room type %q", t.Name, s.room.kind.Name))
	}
	return i
}

// lend returns a slot's value, and from then on watches it for changes.
func (s *roomSaves) lend(slot *saveSlot) any {
	s.lentDeparted = s.lentDeparted || slot.gone
	switch {
	case slot.watched:
	case slot.gone:
		s.departed = append(s.departed, slot)
	case !slot.scratch:
		s.held = append(s.held, slot)
	case slot.Kind == host.RoomSave:
		s.room.Log().Warn("the room has no name, so its save will not be stored", "save", slot.Name)
	}
	slot.watched = true
	return slot.open()
}

func (slot *saveSlot) open() any {
	if slot.value == nil {
		slot.value = slot.mustDecode(slot.data)
		slot.tracker = slot.layout.Track(slot.value)
	}
	return slot.value
}

// mustDecode takes JSON that this build made.
func (t *saveType) mustDecode(data []byte) any {
	value, err := t.decode(data)
	if err != nil {
		panic(fmt.Sprintf("umpire: the save %q cannot read its own JSON: %v", t.Name, err))
	}
	return value
}

// refresh brings a slot's JSON up to date, and reports whether that changed it.
func (slot *saveSlot) refresh() bool {
	if !slot.tracker.Changed() {
		return false
	}
	data, err := slot.tracker.Encode()
	if err != nil {
		panic(fmt.Sprintf("umpire: %s cannot be stored, so nothing of this tick is: %v", slot, err))
	}
	changed := !bytes.Equal(data, slot.data)
	slot.data = data
	return changed
}

func (slot *saveSlot) String() string {
	if slot.Kind != host.AccountSave {
		return fmt.Sprintf("the save %q", slot.Name)
	}
	return fmt.Sprintf("the save %q of %q", slot.Name, slot.user)
}

// endTick records a whole tick. If it panics, nothing of the tick is recorded.
func (s *roomSaves) endTick() {
	if s.room.host.Ledger == nil || s.room.failed {
		return
	}
	for _, slot := range s.held {
		s.collect(slot)
	}
	s.checkDeparted()
	s.letGo()
	s.askForLoan()
	entry := &s.entry
	entry.Closed = s.room.status.Closed != nil
	if entry.Urgent || entry.Closed || entry.Borrow != nil || len(entry.Changes)+len(entry.Scores)+len(entry.Left) > 0 {
		entry.Serial++
		recorded := *entry // first, since a closed room's loan may be used as soon as it is asked for
		*entry = host.SaveEntry{Serial: entry.Serial}
		s.room.host.Ledger.Record(recorded)
		if !recorded.Closed {
			entry.Changes = recorded.Changes[:0]
		}
	}
}

// collect adds a save to the tick's entry, if it has changed.
func (s *roomSaves) collect(slot *saveSlot) {
	before := len(slot.data)
	if slot.refresh() {
		s.entry.Changes = append(s.entry.Changes, host.SaveChange{Key: slot.key, Name: slot.Name, Data: slot.data})
		s.checkSize(slot, before)
	}
}

// checkSize acts on a save that has grown. One that has not is left alone, so that its owner can empty it.
func (s *roomSaves) checkSize(slot *saveSlot, before int) {
	size := len(slot.data)
	if size <= max(before, savedata.FullBytes/2) {
		return
	}
	if !slot.large {
		slot.large = true
		s.room.Log().Warn("a save is large: bound what can be added to it", "save", slot.Name, "user", slot.user, "bytes", size)
	}
	switch {
	case slot.Kind == host.AccountSave && size > savedata.FullBytes:
		s.room.Log().Error("a save is full, so its seat ends", "save", slot.Name, "user", slot.user, "bytes", size, "limit", savedata.FullBytes)
		controls{s.room}.Kick(slot.key, errSaveFull)
	case size > savedata.SharedBytes:
		panic(fmt.Sprintf("umpire: %s has %d bytes, and the limit is %d, so nothing of this tick is stored", slot, size, savedata.SharedBytes))
	}
}

func (s *roomSaves) logDropped(message, name string, why error) {
	r := s.room
	if unlogged, ok := r.errorLog.take(r.Now(), &s.dropLog); ok {
		r.Log().Error(message, "name", name, "error", why, "unlogged", unlogged)
	}
}
