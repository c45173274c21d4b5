package sqlstore

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// format is the number of the last migration.
const format = 2

//go:embed migrations
var migrations embed.FS

// errOlder is the error of a database that has migrations to come.
var errOlder = errors.New("it has no tables, or those of an earlier release")

// checkFormat fails unless the database has this release's tables. It changes nothing.
func (db *DB) checkFormat(ctx context.Context) error {
	var found int
	err := db.read(ctx, func(t *tx) {
		var exists bool
		t.query(db.hasFormat).first(&exists)
		if exists {
			t.query(`SELECT COALESCE(MAX(version_id), 0) FROM umpire_format`).first(&found)
		}
	})
	switch {
	case err != nil:
		return err
	case found > format:
		return fmt.Errorf("it has format %d, from a later release of Umpire, and this one reads up to %d: run the later release, or restore a backup", found, format)
	case found < format:
		return errOlder
	}
	return nil
}

// migrate applies each missing migration in a transaction. The caller keeps other servers out meanwhile.
func (db *DB) migrate(ctx context.Context) error {
	if err := db.checkFormat(ctx); !errors.Is(err, errOlder) {
		return err
	}
	files, _ := fs.Sub(migrations, "migrations/"+db.name) // it fails only for a malformed name
	dialect := map[string]goose.Dialect{"sqlite": goose.DialectSQLite3, "postgres": goose.DialectPostgres}[db.name]
	// A game may use goose for tables of its own, in the same database.
	provider, err := goose.NewProvider(dialect, db.writer, files, goose.WithTableName("umpire_format"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("making its tables: %w", err)
	}
	return nil
}
