package travel

import (
	"context"
	"errors"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/storage"
)

// findStored asks the store about a room that can outlive its server, and returns its record. If some server has the
// room's lease, it waits until the directory lists the room, or that lease has ended. So no second copy is planned.
func (a *Agent) findStored(ctx context.Context, q storage.RoomQuery) (record storage.StoredRoom, to directory.Placement, running bool, err error) {
	for {
		record, err = a.table.Recall(ctx, q)
		_, running = rooms.Host(record)
		switch {
		case errors.Is(err, rooms.ErrAway):
		case err != nil || !running:
			return record, to, false, err
		default:
			to, err = a.locate(ctx, record.ID)
			if !errors.Is(err, rooms.ErrNoRoom) {
				return record, to, err == nil, err
			}
		}
		if !pause(ctx, retryGap) {
			return record, to, false, rooms.ErrAway
		}
	}
}
