// Package operator has the `data` commands of a game's own binary, which knows where
// its database is and has the same format. They are safe while the game runs.
package operator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/umpire/umpire/internal/storage"
)

// Usage lists the commands.
const Usage = `  data export USER        print an account's or a guest's saves, standings and ban, as JSON
  data import FILE        put back the saves and standings of an export
  data delete USER        remove their saves and scores
  data read OWNER         print the saves of "game", "room:TYPE/NAME" or "account:USER"
  data write OWNER FILE   put back the saves that read printed
  data rooms              list the rooms that are stored or put away, with their keys
  data room KEY           print one's snapshot, as JSON
  data delete-room KEY    remove one that is not running, so that its name opens a fresh room
  data backup FILE        copy a SQLite database to a new file
  data copy LOCATION      copy a stopped game's database to an empty one, such as a postgres:// URL`

// A Command acts on a store, and prints what it found or did.
type Command func(ctx context.Context, store storage.Opened, out io.Writer) error

// Parse reads the words after "data".
func Parse(words []string) (Command, error) {
	commands := map[string]func(context.Context, storage.Opened, string) (string, error){
		"export": export, "delete": remove, "read": read, "backup": backup, "import": restore, "copy": copyTo,
		"room": exportRoom, "delete-room": deleteRoom,
	}
	if len(words) == 1 && words[0] == "rooms" {
		return listRooms, nil
	}
	if len(words) == 3 && words[0] == "write" {
		owner := storage.Owner(words[1])
		words = []string{"write", words[2]}
		commands["write"] = func(ctx context.Context, store storage.Opened, file string) (string, error) {
			return write(ctx, store, owner, file)
		}
	}
	if len(words) != 2 || commands[words[0]] == nil || strings.TrimSpace(words[1]) == "" {
		return nil, errors.New("give any flags, and then one of these, with quotes round a value that has spaces:\n" + Usage)
	}
	return func(ctx context.Context, store storage.Opened, out io.Writer) error {
		said, err := commands[words[0]](ctx, store, words[1])
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(out, said)
		return err
	}, nil
}

// find fails for a user of whom there is nothing, since their id may be mistyped.
func find(ctx context.Context, store storage.Opened, user string) (storage.Export, error) {
	found, err := store.Export(ctx, user)
	if err == nil && len(found.Saves)+len(found.Scores)+len(found.Former) == 0 && found.Ban == nil {
		err = fmt.Errorf("%s has nothing about the user %q", store.Where, user)
	}
	return found, err
}

func export(ctx context.Context, store storage.Opened, user string) (string, error) {
	found, err := find(ctx, store, user)
	if err != nil {
		return "", err
	}
	return indented(found)
}

func remove(ctx context.Context, store storage.Opened, user string) (string, error) {
	found, err := store.Export(ctx, user)
	if err == nil { // even if there is nothing, since a seat may be about to write
		err = store.Delete(ctx, user)
	}
	if err == nil && len(found.Saves)+len(found.Scores)+len(found.Former) == 0 {
		err = fmt.Errorf("%s has no save or score of the user %q, so none was deleted", store.Where, user)
	}
	return fmt.Sprintf("Deleted %q from %s. Saves: %d. Scores: %d.", user, store.Where, len(found.Saves), len(found.Scores)), err
}

func read(ctx context.Context, store storage.Opened, owner string) (string, error) {
	saves, err := store.Read(ctx, storage.Owner(owner))
	if err != nil {
		return "", err
	}
	if len(saves) == 0 {
		return "", fmt.Errorf(`%s has no save of %q: an owner is "game", "room:TYPE/NAME" or "account:USER"`, store.Where, owner)
	}
	return indented(saves)
}

func backup(ctx context.Context, store storage.Opened, path string) (string, error) {
	return fmt.Sprintf("Copied %s to %s.", store.Where, path), store.Backup(ctx, path)
}

func copyTo(ctx context.Context, store storage.Opened, location string) (string, error) {
	if store.Copy == nil {
		return "", fmt.Errorf("%s cannot be copied", store.Where)
	}
	where, err := store.Copy(ctx, location)
	return fmt.Sprintf("Copied %s to %s.", store.Where, where), err
}

func indented(value any) (string, error) {
	text, err := json.MarshalIndent(value, "", "  ")
	return string(text), err
}
