package sqlstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// backup copies one moment of a SQLite database to a new file, and holds up no writer. The file appears whole or not at all.
func (db *DB) backup(ctx context.Context, typed string) error {
	if db.name != sqlite.name {
		return errors.New("the database is Postgres: back it up with pg_dump")
	}
	path, err := parsePath(tidy(typed))
	if err != nil {
		return fmt.Errorf("the backup's path %w", err)
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and a backup replaces nothing: name a new file", path)
	}
	partial := filepath.Join(filepath.Dir(path), "."+rand.Text()+".partial")
	defer func() { _ = os.Remove(partial) }() // it is gone if all went well
	steps := []func() error{
		func() error { return os.MkdirAll(filepath.Dir(path), 0o700) },
		func() error { return createEmpty(partial) },
		func() error {
			return retry(ctx, retryPause, isBusy, func() error {
				_, err := db.reader.ExecContext(ctx, `VACUUM INTO ?`, partial)
				return err
			})
		},
		func() error { return flush(partial, os.O_WRONLY) },
		func() error { return os.Rename(partial, path) },
	}
	if runtime.GOOS != "windows" { // which cannot flush a folder
		steps = append(steps, func() error { return flush(filepath.Dir(path), os.O_RDONLY) })
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return fmt.Errorf("cannot back up to %s: %w", path, err)
		}
	}
	return nil
}

func flush(path string, mode int) error {
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
