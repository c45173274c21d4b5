package sqlstore

import (
	"strings"
	"testing"
)

func TestURLsAsTheyAreTyped(t *testing.T) {
	for typed, password := range map[string]string{
		"postgres://me:hunter2@127.0.0.1:5433/game":                                        "hunter2",
		" 'PostgreSQL://me:hunter2@127.0.0.1:5433/game?sslmode=require'\n":                 "hunter2",
		`"postgresql://me:hun/t?e#r@2 +%@127.0.0.1:5433/game?application_name=a@b"`:        "hun/t?e#r@2 +%",
		"postgres://me:hun%2Fter%402:@127.0.0.1:5433/game?pool_max_conns=4":                "hun/ter@2:",
		"postgres://127.0.0.1:5433/game?user=me&password=hunter@2":                         "hunter@2",
		"host=127.0.0.1 port=5433 dbname=game user=me password='hunter 2' sslmode=disable": "hunter 2",
	} {
		at, err := parseLocation(typed)
		if err != nil {
			t.Errorf("%q: %v", typed, err)
		} else if at.postgres.User != "me" || at.postgres.Password != password || at.String() != "postgres://127.0.0.1:5433/game" {
			t.Errorf("%q is %s, as %s with %q", typed, at, at.postgres.User, at.postgres.Password)
		}
	}
}

func TestAMistypedURLIsNoFileAndShowsNoPassword(t *testing.T) {
	for _, typed := range []string{
		"", `""`, ":memory:", "$DATABASE_URL", "localhost:5432/game", "sqlite://game.db", "file:game.db",
		"postgres:/me:hunter2@localhost/game", "postgres//me:hunter2@localhost/game", "me:hunter2@localhost/game", "m:hunter2@localhost",
		"mysql://me:hunter2@localhost/game", "jdbc:postgresql://localhost/game?password=hunter2", "psql postgres://me:hunter2@localhost",
		"DATABASE_URL=postgres://me:hunter2@localhost", `"postgres://me:hunter2@localhost/game`, "Host=localhost;Password=hunter2",
		"postgres://me:hunter2/game", "postgres://me:hunter2@localhost:port/game", "postgres://me:hunter2@localhost:99999/game",
		"postgres://me:hunter2@localhost/game?sslmode=hunter2", "postgres://me:hunter2@localhost/game?pool_max_conns=1",
		"postgres://localhost/game&password=hunter2", "host=localhost;password=hunter2", "host=localhost password='hunter2",
		"postgres://me:hunter2@localhost/game?sslmode=verify-full&sslrootcert=missing.pem",
	} {
		if at, err := parseLocation(typed); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %s and %v", typed, at, err)
		}
	}
}
