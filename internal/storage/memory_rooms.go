package storage

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"time"
)

// Rooms implements Store.
func (m *Memory) Rooms(ctx context.Context, q RoomQuery) (found []StoredRoom, err error) {
	err = m.call(ctx, q.Check(), func() error {
		for _, key := range slices.Sorted(maps.Keys(m.rooms)) {
			r := m.rooms[key]
			if !q.finds(r) {
				continue
			}
			if held := m.held(func(l *memoryLease) bool { return l.Owner == r.Claim().Owner }); held != nil {
				r.Held = &held[0]
			}
			r.Users, r.Data = nil, nil
			if q.Data {
				r.Data = bytes.Clone(m.rooms[key].Data)
			}
			found = append(found, r)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

// AllRooms returns the rooms as they were written, even while the store is down.
func (m *Memory) AllRooms() (all []StoredRoom) {
	m.locked(func() { all = slices.Collect(maps.Values(m.rooms)) })
	return all
}

// PutRoom sets a room's record, whoever holds it and even while the store is down.
func (m *Memory) PutRoom(r StoredRoom) { m.locked(func() { m.writeRoom(RoomWrite{StoredRoom: r}) }) }

func (m *Memory) writeRoom(w RoomWrite) {
	if w.Remove {
		delete(m.rooms, w.Key())
		return
	}
	r := w.StoredRoom
	r.Users, r.Data = slices.Clone(r.Users), bytes.Clone(r.Data)
	r.Bytes, r.Written, r.Held = len(r.Data), time.Now(), nil
	m.rooms[r.Key()] = r
}
