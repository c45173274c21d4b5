package rooms

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/umpire/umpire/internal/host"
)

// cancelTime is how long slow work has to return, once its context has ended.
const cancelTime = 500 * time.Millisecond

// Ready reports whether the table takes new players.
func (t *Table) Ready() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.draining
}

// Drain takes no new players, and puts away the rooms that can be. It tells the others' players of the
// deadline, and closes each of those rooms when its last player leaves. The channel closes with the last room.
func (t *Table) Drain(deadline time.Time) (drained <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.draining {
		return t.drained
	}
	t.draining = true
	left := max(time.Until(deadline), time.Millisecond)
	t.config.Directory.Drain()
	if len(t.rooms) == 0 {
		close(t.drained)
	} else if left > time.Millisecond {
		t.mu.log(t.config.Log, slog.LevelInfo, "draining", "rooms", len(t.rooms), "deadline", left.Round(time.Second))
	}
	t.stop()
	t.stopRooms(deadline)
	return t.drained
}

// Close ends the rooms of a table that is draining. It waits for them and their
// slow work until ctx has ended and a grace has passed, and then cancels the work.
func (t *Table) Close(ctx context.Context, grace time.Duration) error {
	t.hurry()
	<-t.leaving.finished()
	t.mu.Lock()
	for _, r := range t.rooms {
		r.runner.Stop(host.ErrShutdown)
	}
	t.mu.Unlock()

	defer t.cancelWork()
	finished := t.tasks.finished()
	graced, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	for _, deadline := range []context.Context{graced, ctx} {
		select {
		case <-finished:
			return nil
		case <-deadline.Done():
		}
	}

	t.cancelWork()
	select {
	case <-finished:
		return errors.New("umpire: the server stopped, and cancelled Room.Go work that had not finished")
	case <-time.After(cancelTime):
		return errors.New("umpire: the server stopped without waiting for a room or its Room.Go work, which is still running")
	}
}
