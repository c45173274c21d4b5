package sqlstore

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

// Whatever gives out, replaces or relies on a lease holds its owner's lock. So a write that
// found its lease standing is stored before the next holder reads.

// A lease is a row of umpire_leases.
type lease struct {
	storage.Held
	owner storage.Owner
	names []string
	void  bool
}

// leases returns those that meet a condition, by rising fence.
func (t *tx) leases(condition string, args ...any) (found []lease) {
	var l lease
	var names []byte
	var left int64
	q := t.query(`SELECT fence, owner, names, holder, expires - NOW, void FROM umpire_leases WHERE `+condition, args...)
	for range q.each(&l.Fence, &l.owner, &names, &l.Holder, &left, &l.void) {
		l.Held, l.names = storage.NewHeld(l.Holder, l.Fence, time.Duration(left)*time.Microsecond), nil
		t.err = json.Unmarshal(names, &l.names)
		if t.err != nil {
			break
		}
		found = append(found, l)
	}
	slices.SortFunc(found, func(a, b lease) int { return cmp.Compare(a.Fence, b.Fence) })
	return found
}

// held returns the leases on any of the named saves, or with no names all of the owner's.
func (t *tx) held(owner storage.Owner, names ...string) (held []storage.Held) {
	for _, l := range t.leases(`owner = ? AND NOT void`, owner) {
		if names == nil || slices.ContainsFunc(names, func(name string) bool { return slices.Contains(l.names, name) }) {
			held = append(held, l.Held)
		}
	}
	return held
}

func (t *tx) end(held []storage.Held) {
	for _, l := range held {
		t.exec(`DELETE FROM umpire_leases WHERE fence = ?`, l.Fence)
	}
}

func (t *tx) saves(owner storage.Owner) map[string]storage.Value {
	values := map[string]storage.Value{}
	var name, data string
	var version int
	for range t.query(`SELECT name, version, data FROM umpire_saves WHERE owner = ?`, owner).each(&name, &version, &data) {
		values[name] = storage.Value{Version: version, Data: []byte(data)}
	}
	return values
}

// Acquire implements storage.Store.
func (db *DB) Acquire(ctx context.Context, c storage.Claim) (storage.Lease, error) {
	if err := c.Check(); err != nil {
		return storage.Lease{}, err
	}
	names, _ := json.Marshal(c.Names) // strings, which cannot fail
	var got storage.Lease
	err := db.write(ctx, []string{string(c.Owner)}, func(t *tx) error {
		inWay := t.held(c.Owner, c.Names...)
		if err := c.Against(inWay); err != nil {
			return err
		}
		t.end(inWay)
		t.query(`INSERT INTO umpire_leases (owner, names, holder, expires) VALUES (?, ?, ?, NOW + ?) RETURNING fence`,
			c.Owner, string(names), c.Holder, c.TTL.Microseconds()).first(&got.Fence)
		got.Values = t.saves(c.Owner)
		t.noteVisit(c.Owner)
		return nil
	})
	if err != nil {
		return storage.Lease{}, err
	}
	maps.DeleteFunc(got.Values, func(name string, _ storage.Value) bool { return !slices.Contains(c.Names, name) })
	return got, nil
}

// Renew implements storage.Store. It passes over a lease that another transaction is ending, and so waits for nobody.
func (db *DB) Renew(ctx context.Context, fences []storage.Fence, ttl time.Duration) ([]storage.Fence, error) {
	var standing map[storage.Fence]bool
	err := db.write(ctx, nil, func(t *tx) error {
		standing = map[storage.Fence]bool{}
		for marks, args := range lists("?", fences) {
			find := `SELECT fence FROM umpire_leases WHERE NOT void AND fence IN (` + marks + `)`
			t.exec(`UPDATE umpire_leases SET expires = NOW + ? WHERE fence IN (`+find+t.skipLocked+`)`, append([]any{ttl.Microseconds()}, args...)...)
			var fence storage.Fence
			for range t.query(find, args...).each(&fence) {
				standing[fence] = true
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var lost []storage.Fence
	for _, fence := range fences {
		if !standing[fence] {
			lost = append(lost, fence)
		}
	}
	return lost, nil
}

// Write implements storage.Store.
func (db *DB) Write(ctx context.Context, b storage.Batch) error {
	if err := b.Check(); err != nil {
		return err
	}
	var locks []string
	for _, w := range b.Guarded() {
		locks = append(locks, string(w.Owner))
	}
	if len(b.Scores) > 0 {
		locks = append(locks, scoresLock)
	}
	return db.write(ctx, locks, func(t *tx) error {
		const advance = `INSERT INTO umpire_writers (writer, seq, written) VALUES (?, ?, NOW)
			ON CONFLICT (writer) DO UPDATE SET seq = excluded.seq, written = excluded.written WHERE umpire_writers.seq < excluded.seq`
		if b.Writer != "" && t.exec(advance, b.Writer, b.Seq) == 0 {
			return nil
		}
		writes, err := t.fenced(b.Guarded())
		if err != nil {
			return err
		}
		if b.Room != nil { // its lease is never void, so its guard is the last
			writes = writes[:len(writes)-1]
		}
		t.store(writes)
		t.storeRoom(b.Room)
		t.count(b.Scores)
		for marks, args := range lists("?", b.Release) {
			t.exec(`DELETE FROM umpire_leases WHERE fence IN (`+marks+`)`, args...)
		}
		return nil
	})
}

// fenced returns the writes but those under void leases, or an error if any has no lease.
func (t *tx) fenced(writes []storage.Write) (kept []storage.Write, err error) {
	var fences, lost []storage.Fence
	for _, w := range writes {
		fences = append(fences, w.Fence)
	}
	leases := map[storage.Fence]lease{}
	for marks, args := range lists("?", fences) {
		for _, l := range t.leases(`fence IN (`+marks+`)`, args...) {
			leases[l.Fence] = l
		}
	}
	for _, w := range writes {
		if l := leases[w.Fence]; l.owner != w.Owner || !slices.Contains(l.names, w.Name) {
			lost = append(lost, w.Fence)
		} else if !l.void {
			kept = append(kept, w)
		}
	}
	if lost != nil {
		slices.Sort(lost)
		return nil, &storage.LostError{Fences: slices.Compact(lost)}
	}
	return kept, nil
}

// store applies the last write to each save. Postgres lets a statement change a row only once.
func (t *tx) store(writes []storage.Write) {
	var values []any
	seen := map[[2]string]bool{}
	for _, w := range slices.Backward(writes) {
		key := [2]string{string(w.Owner), w.Name}
		if !seen[key] {
			values = append(values, w.Owner, w.Name, w.Value.Version, string(w.Value.Data))
		}
		seen[key] = true
	}
	for rows, args := range lists("(?, ?, ?, ?, NOW)", values) {
		t.exec(`INSERT INTO umpire_saves (owner, name, version, data, written) VALUES `+rows+`
			ON CONFLICT (owner, name) DO UPDATE SET version = excluded.version, data = excluded.data, written = excluded.written`, args...)
	}
}

// Read implements storage.Store.
func (db *DB) Read(ctx context.Context, owner storage.Owner) (values map[string]storage.Value, err error) {
	if err := storage.CheckKeys(string(owner)); err != nil {
		return nil, err
	}
	err = db.read(ctx, func(t *tx) { values = t.saves(owner) })
	return values, err
}
