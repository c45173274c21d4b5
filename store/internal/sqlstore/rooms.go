package sqlstore

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

// roomColumns are those of umpire_rooms.
const roomColumns = "owner, id, invite, type, name, build, waiting, users, written, bytes, data"

func (t *tx) storeRoom(w *storage.RoomWrite) {
	if w == nil {
		return
	}
	t.exec(`DELETE FROM umpire_rooms WHERE owner = ?`, w.Claim().Owner)
	if w.Remove {
		return
	}
	waiting := 0
	if w.Waiting {
		waiting = 1
	}
	var users strings.Builder
	for _, user := range w.Users {
		users.WriteString(storage.UserMark(user))
	}
	t.exec(`INSERT INTO umpire_rooms (`+roomColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, NOW, ?, ?)`,
		w.Claim().Owner, w.ID, w.Invite, w.Type, w.Name, w.Build, waiting, users.String(), len(w.Data), w.Data)
}

// Rooms implements storage.Store.
func (db *DB) Rooms(ctx context.Context, q storage.RoomQuery) (found []storage.StoredRoom, err error) {
	if err := q.Check(); err != nil {
		return nil, err
	}
	statement, args := findRooms(q)
	err = db.read(ctx, func(t *tx) {
		found = nil
		var (
			r                storage.StoredRoom
			waiting, written int64
			holder           sql.NullString
			fence, left      sql.NullInt64
		)
		for range t.query(statement, args...).each(&r.ID, &r.Invite, &r.Type, &r.Name, &r.Build, &waiting, &written, &r.Bytes, &r.Data, &holder, &fence, &left) {
			r.Waiting, r.Written, r.Held = waiting == 1, time.UnixMicro(written), nil
			if holder.Valid {
				r.Held = new(storage.NewHeld(holder.String, storage.Fence(fence.Int64), time.Duration(left.Int64)*time.Microsecond))
			}
			found = append(found, r)
		}
	})
	slices.SortFunc(found, func(a, b storage.StoredRoom) int { return strings.Compare(a.Key(), b.Key()) })
	return found, err
}

func findRooms(q storage.RoomQuery) (statement string, args []any) {
	data := "NULL"
	if q.Data {
		data = "r.data"
	}
	statement = `SELECT r.id, r.invite, r.type, r.name, r.build, r.waiting, r.written, r.bytes, ` + data + `, l.holder, l.fence, l.expires - NOW
		FROM umpire_rooms r LEFT JOIN umpire_leases l ON l.owner = r.owner WHERE TRUE`
	if q.Key != "" {
		q.Key = storage.RoomPrefix + q.Key
	}
	for _, c := range [][2]string{{"r.owner", q.Key}, {"r.id", q.ID}, {"r.invite", q.Invite}} {
		if c[1] != "" {
			statement, args = statement+` AND `+c[0]+` = ?`, append(args, c[1])
		}
	}
	if q.Waiting || q.User != "" {
		statement += ` AND r.waiting = 1`
	}
	if q.User != "" {
		statement, args = statement+` AND r.users LIKE ?`, append(args, "%"+storage.UserMark(q.User)+"%")
	}
	return statement, args
}
