package game

import (
	"errors"
	"slices"

	"github.com/umpire/umpire/internal/host"
)

// maxCommits bounds one room's commits that are waiting for the store.
const maxCommits = 1 << 14

// The errors of [Room.Commit] and [GameSave.Update].
var (
	// ErrSavesLost says that the changes will never be stored. This server fell silent for
	// so long that another took over one of the room's saves, and the room is closing.
	ErrSavesLost = errors.New("another server has taken over one of the room's saves")
	// ErrSavesBehind says that too much is waiting for the store. An update is dropped.
	// The changes before a commit still wait, and may yet be stored.
	ErrSavesBehind = errors.New("too many of the room's commits or updates are waiting for the store")
)

// A commit waits for an entry to be stored.
type commit struct {
	serial uint64
	answer func(error)
}

// Commit stores the room's saves as they are at the end of this tick, without the usual delay.
// Then gets nil once they are durable, which is the time to confirm a purchase. While the database is
// down, it waits. If the room closes first, the saves are still stored and then does not run. It may be nil.
func (r *Room) Commit(then func(error)) {
	s := &r.saves
	if len(s.types) == 0 {
		panic("umpire: Commit needs a Type that lists Saves")
	}
	s.entry.Urgent = true
	if then == nil {
		return
	}
	finish := r.chargeWork()
	answer := func(err error) { finish(func() { then(err) }) }
	if len(s.commits) >= maxCommits {
		r.Post(func() { answer(ErrSavesBehind) })
		return
	}
	s.commits = append(s.commits, commit{s.entry.Serial + 1, answer})
}

func (c controls) Saved(news host.SaveNews) {
	s := &c.saves
	if c.status.Closed != nil {
		return
	}
	for i, t := range s.types {
		if data := news.Game[t.Name]; t.Kind == host.GameSave && data != nil {
			s.own[i] = saveSlot{saveType: t, data: data}
		}
	}
	for _, outcome := range news.Updated {
		answer := s.updating[0]
		s.updating[0], s.updating = nil, s.updating[1:]
		answer(outcome)
	}
	for len(s.commits) > 0 && s.commits[0].serial <= news.Stored {
		answer := s.commits[0].answer
		s.commits[0], s.commits = commit{}, s.commits[1:]
		answer(nil)
	}
	if !news.Lost {
		return
	}
	for _, answer := range slices.Clone(s.updating) {
		answer(host.SaveOutcome{Err: ErrSavesLost})
	}
	for _, waiting := range slices.Clone(s.commits) {
		waiting.answer(ErrSavesLost)
	}
	c.Close(host.ErrRoomFailed)
}
