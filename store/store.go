// Package store gives a server its database, for saves, leaderboards and bans:
// a SQLite file, which needs no cgo and no set-up, or Postgres, which a cluster needs.
// Only a game that imports it links their drivers. docs/saves.md is the guide.
package store

import (
	"cmp"
	"context"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/store/internal/sqlstore"
)

// At returns the database at a location, for Config.Store. That is the path of a SQLite file, such
// as "data/game.db", or a URL such as "postgres://user:password@host/game". With
// Config.ParseFlags, -store or $DATABASE_URL replaces it.
//
// The server opens it as it starts, makes the file, its folder and the tables if they are
// missing, and closes it last. It refuses a file in a cluster, and a database from a later release.
func At(location string) umpire.Store {
	return storage.Opener(func(ctx context.Context, options storage.Options) (storage.Opened, error) {
		return sqlstore.Open(ctx, cmp.Or(options.Location, location), options)
	})
}
