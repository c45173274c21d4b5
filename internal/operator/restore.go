package operator

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

// renewalTime is how long a holder whose lease has run out gets to renew it, as after an outage.
const renewalTime = 2500 * time.Millisecond

func restore(ctx context.Context, store storage.Opened, file string) (string, error) {
	var export storage.Export
	if err := readFile(file, &export); err != nil {
		return "", fmt.Errorf("%w: give what `data export` printed", err)
	}
	if export.User == "" {
		return "", fmt.Errorf("%s names no user: give what `data export` printed", file)
	}
	var scores []storage.Score
	for _, s := range export.Scores {
		scores = append(scores, storage.Score{Board: s.Board, Keep: storage.Restore, User: export.User, Name: s.Entry.Name, Value: s.Score, At: s.At})
	}
	said := fmt.Sprintf("Imported %q into %s. Saves: %d. Scores: %d.", export.User, store.Where, len(export.Saves), len(scores))
	return said, put(ctx, store, storage.Account(export.User), export.Saves, scores)
}

func write(ctx context.Context, store storage.Opened, owner storage.Owner, file string) (string, error) {
	if kind, name, _ := strings.Cut(string(owner), ":"); owner != storage.Game && (name == "" || kind != "room" && kind != "account") {
		return "", fmt.Errorf(`%q is no owner: one is "game", "room:TYPE/NAME" or "account:USER"`, owner)
	}
	var saves map[string]storage.Value
	if err := readFile(file, &saves); err != nil {
		return "", fmt.Errorf("%w: give what `data read` printed", err)
	}
	return fmt.Sprintf("Wrote %q to %s. Saves: %d.", owner, store.Where, len(saves)), put(ctx, store, owner, saves, nil)
}

func readFile(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if decoder.More() {
		return fmt.Errorf("%s has more than one value", path)
	}
	return nil
}

// put replaces some of an owner's saves and scores, in one transaction and under a lease. The others stay.
func put(ctx context.Context, store storage.Store, owner storage.Owner, saves map[string]storage.Value, scores []storage.Score) error {
	batch := storage.Batch{Scores: scores}
	for name, value := range saves {
		var data bytes.Buffer
		if value.Version < 1 || json.Compact(&data, value.Data) != nil {
			return fmt.Errorf(`the save %q needs a "version" from 1, and its "data"`, name)
		}
		batch.Writes = append(batch.Writes, storage.Write{Owner: owner, Name: name, Value: storage.Value{Version: value.Version, Data: data.Bytes()}})
	}
	if err := batch.Check(); err != nil {
		return err
	}
	if len(saves) > 0 {
		lease, err := acquire(ctx, store, storage.Claim{Owner: owner, Names: slices.Collect(maps.Keys(saves)), Holder: "operator/" + rand.Text(), TTL: renewalTime})
		if err != nil {
			return err
		}
		batch.Release = []storage.Fence{lease.Fence}
		for i := range batch.Writes {
			batch.Writes[i].Fence = lease.Fence
		}
	}
	return store.Write(ctx, batch)
}

// acquire takes over only from a holder that has stopped renewing.
func acquire(ctx context.Context, store storage.Store, claim storage.Claim) (storage.Lease, error) {
	lease, err := store.Acquire(ctx, claim)
	if held, ok := errors.AsType[*storage.HeldError](err); ok && held.By[0].Expired {
		time.Sleep(renewalTime)
		claim.Takeover = true
		lease, err = store.Acquire(ctx, claim)
	}
	if _, held := errors.AsType[*storage.HeldError](err); held {
		return lease, fmt.Errorf("a room is using the saves of %q, so nothing was changed: try again when it has let them go", claim.Owner)
	}
	return lease, err
}
