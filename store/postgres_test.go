//go:build services

package store_test

import (
	"os"
	"path"
	"testing"

	"github.com/umpire/umpire/internal/pgtest"
)

func TestFormat1OnPostgres(t *testing.T) {
	t.Parallel()
	server, err := pgtest.Start(0, "fsync=off")
	check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	url, err := server.NewDatabase()
	check(t, err)
	dump, err := os.ReadFile("testdata/format1.sql")
	check(t, err)
	_, err = server.SQL(path.Base(url), string(dump))
	check(t, err)
	playOnFormat1(t, url)

	f := folder{t, t.TempDir(), []string{"DATABASE_URL=" + url}}
	f.want(true, `"Visits": 3`, "data", "export", "ann")
	f.want(true, "from postgres://"+server.Addr+"/game1. Saves: 1.", "data", "delete", "ann")
}
