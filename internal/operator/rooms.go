package operator

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/umpire/umpire/internal/roomdata"
	"github.com/umpire/umpire/internal/snapshot"
	"github.com/umpire/umpire/internal/storage"
)

func listRooms(ctx context.Context, store storage.Opened, out io.Writer) error {
	rooms, err := store.Rooms(ctx, storage.RoomQuery{})
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KEY\tTYPE\tID\tSTATE\tBYTES\tWRITTEN")
	for _, r := range rooms {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%s\n", r.Key(), r.Type, r.ID, stateOf(r), r.Bytes, r.Written.UTC().Format(time.RFC3339))
	}
	return table.Flush()
}

func stateOf(r storage.StoredRoom) string {
	switch {
	case r.Waiting:
		return "put away"
	case r.Held != nil && !r.Held.Expired:
		return "running"
	case r.Bytes > 0:
		return "stored"
	}
	return "lost"
}

func findRoom(ctx context.Context, store storage.Opened, key string) (storage.StoredRoom, error) {
	found, err := store.Rooms(ctx, storage.RoomQuery{Key: key, Data: true})
	if err != nil {
		return storage.StoredRoom{}, err
	}
	if len(found) == 0 {
		return storage.StoredRoom{}, fmt.Errorf("%s has no room with the key %q: `data rooms` lists them", store.Where, key)
	}
	return found[0], nil
}

// exportRoom prints a snapshot that it cannot read as its bytes, since that is when an operator most needs a copy.
func exportRoom(ctx context.Context, store storage.Opened, key string) (string, error) {
	r, err := findRoom(ctx, store, key)
	if err != nil {
		return "", err
	}
	export := struct {
		Key      string          `json:"key"`
		ID       string          `json:"id"`
		State    string          `json:"state"`
		Written  time.Time       `json:"written"`
		Snapshot json.RawMessage `json:"snapshot,omitempty"`
		Error    string          `json:"error,omitempty"`
		Bytes    []byte          `json:"bytes,omitempty"`
	}{Key: key, ID: r.ID, State: stateOf(r), Written: r.Written.UTC()}
	if r.Bytes == 0 {
		return indented(export)
	}
	data, err := roomdata.Decode(r.Data)
	if err == nil {
		export.Snapshot, err = snapshot.JSON(data.Snapshot)
	}
	if err != nil {
		export.Snapshot, export.Error, export.Bytes = nil, err.Error(), r.Data
	}
	return indented(export)
}

func deleteRoom(ctx context.Context, store storage.Opened, key string) (string, error) {
	r, err := findRoom(ctx, store, key)
	if err != nil {
		return "", err
	}
	claim := r.Claim()
	claim.Holder, claim.TTL = "operator/"+rand.Text(), renewalTime
	lease, err := acquire(ctx, store, claim)
	if err != nil {
		return "", err
	}
	removal := storage.RoomWrite{StoredRoom: r, Fence: lease.Fence, Remove: true}
	return fmt.Sprintf("Deleted the room %q from %s.", key, store.Where), store.Write(ctx, storage.Batch{Room: &removal, Release: []storage.Fence{lease.Fence}})
}
