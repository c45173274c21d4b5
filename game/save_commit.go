package game

import (
	"errors"
	"slices"

	"github.com/umpire/umpire/internal/host"
)

// maxCommits bounds one room's commits that are waiting for the store.
const maxCommits = 1 << 14

// The errors of [Room.Commit], [GameSave.Update] and [Leaderboard.Submit].
var (
	// ErrSavesLost says that the changes will never be stored. This server fell silent for
	// so long that another took over one of the room's saves, and the room is closing.
	ErrSavesLost = errors.New("another server has taken over one of the room's saves")
	// ErrSavesBehind says that too many callbacks are waiting for the store to add this one. The changes still wait, and may yet be stored.
	ErrSavesBehind = errors.New("too many of the room's commits are waiting for the store")
	// ErrNotUpdated says that an update's function never ran, so nothing was changed. It comes wrapped with the reason.
	ErrNotUpdated = errors.New("the game's save was not updated")
)

// A commit waits for an entry to be stored.
type commit struct {
	serial uint64
	wait   wait
	answer func(error)
}

// Commit stores the room's saves and scores as they are at the end of this tick, without the usual delay.
// Then gets nil once they are durable, which is the time to confirm a purchase. While the database is
// down, it waits. If the room closes first, the saves are still stored and then does not run. It may be nil.
func (r *Room) Commit(then func(error)) {
	s := &r.saves
	if r.host.Ledger == nil {
		panic("umpire: Commit needs a Type that lists Saves or Leaderboards")
	}
	s.entry.Urgent = true
	if then == nil {
		return
	}
	finish := r.chargeWork()
	answer := func(err error) { finish(func() { then(err) }) }
	if len(s.commits) >= maxCommits {
		r.host.Later(func() { answer(ErrSavesBehind) })
		return
	}
	s.commits = append(s.commits, commit{s.entry.Serial + 1, s.newWait(), answer})
}

func (c controls) Saved(news host.SaveNews) {
	s := &c.saves
	if c.status.Closed != nil {
		return
	}
	s.checkpointDue = s.checkpointDue || news.Checkpoint
	s.setGame(news.Game)
	if news.Lent != nil {
		s.runUpdates(news.Lent)
	}
	s.stored = max(s.stored, news.Stored)
	for len(s.commits) > 0 && s.commits[0].serial <= news.Stored {
		answer := s.commits[0].answer
		s.commits[0], s.commits = commit{}, s.commits[1:]
		answer(nil)
	}
	if !news.Lost {
		return
	}
	for _, u := range slices.Clone(s.updates) {
		s.refuse(u, ErrSavesLost)
	}
	for _, waiting := range slices.Clone(s.commits) {
		waiting.answer(ErrSavesLost)
	}
	c.Close(host.ErrRoomFailed)
}
