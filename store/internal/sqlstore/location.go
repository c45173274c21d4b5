package sqlstore

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// defaultConnections lets nine servers share a Postgres with its default limit of 100.
const defaultConnections = 10

// A location is a SQLite file or else a Postgres database.
type location struct {
	path        string // absolute
	postgres    *pgx.ConnConfig
	connections int
}

// String has no password.
func (l location) String() string {
	if l.postgres == nil {
		return l.path
	}
	return "postgres://" + net.JoinHostPort(l.postgres.Host, strconv.Itoa(int(l.postgres.Port))) + "/" + l.postgres.Database
}

var (
	postgresScheme = regexp.MustCompile(`^(?i:postgres(ql)?)://`)
	postgresPairs  = regexp.MustCompile(`^(host|hostaddr|port|dbname|user|password|service|sslmode)\s*=`)
	// No path of a file looks like these: a scheme, a host and port, a password, settings, or a variable that was not expanded.
	notAPath   = regexp.MustCompile(`^[^/\\]{2,}:|^[:$"']|://|:.*@|(?i:password|pwd)\s*=`)
	urlOptions = regexp.MustCompile(`[/@][^/@?]*(\?[a-z_]+=)`)
)

// tidy drops the spaces and quotes that a file of variables leaves on a value.
func tidy(typed string) string {
	typed = strings.TrimSpace(typed)
	if n := len(typed); n > 1 && typed[0] == typed[n-1] && strings.ContainsAny(typed[:1], `"'`) {
		return strings.TrimSpace(typed[1 : n-1])
	}
	return typed
}

// parseLocation reads a path or a URL as people type it. Its errors quote nothing: in a mistyped URL, any part may be the password.
func parseLocation(typed string) (at location, err error) {
	typed = tidy(typed)
	switch {
	case postgresScheme.MatchString(typed):
		at, err = parsePostgres(escapeCredentials(postgresScheme.ReplaceAllString(typed, "")))
	case postgresPairs.MatchString(typed):
		at, err = parsePostgres(typed)
	case typed == "" || notAPath.MatchString(typed):
		err = errors.New(`must be a file's path with no scheme, such as "data/game.db", or a URL such as "postgres://USER:PASSWORD@HOST/DATABASE"`)
	default:
		at.path, err = parsePath(typed)
	}
	if err != nil {
		return at, fmt.Errorf("the database's location (in store.At, -store or $DATABASE_URL) %w", err)
	}
	return at, nil
}

func parsePath(typed string) (string, error) {
	if typed == "" || os.IsPathSeparator(typed[len(typed)-1]) {
		return "", errors.New(`must end in a file's name, as "data/game.db" does`)
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(typed), "~/") {
		typed = filepath.Join(home, typed[2:])
	}
	return filepath.Abs(typed)
}

// escapeCredentials makes a URL of what follows the scheme. Generated passwords hold "/", "?", "#", "@" and "%", at which a parser would cut them.
func escapeCredentials(rest string) string {
	address := rest
	if found := urlOptions.FindStringSubmatchIndex(rest); found != nil {
		address = rest[:found[2]]
	}
	at := strings.LastIndex(address, "@")
	if at < 0 {
		return "postgres://" + rest
	}
	parts := strings.SplitN(rest[:at], ":", 2)
	for i, part := range parts {
		if plain, err := url.PathUnescape(part); err == nil {
			part = plain
		}
		parts[i] = strings.ReplaceAll(url.QueryEscape(part), "+", "%20")
	}
	return "postgres://" + strings.Join(parts, ":") + rest[at:]
}

func parsePostgres(settings string) (location, error) {
	config, err := pgx.ParseConfig(settings)
	if missing, ok := errors.AsType[*os.PathError](err); ok {
		return location{}, fmt.Errorf("names a file that cannot be read: %w", missing)
	}
	// If a space was left out, or the "@", then the password is part of something that errors would quote.
	if err != nil || strings.ContainsAny(config.Host+config.Database+config.User, "=;") || strings.ContainsAny(config.Database, "@:") || strings.Contains(config.Host, "@") {
		return location{}, errors.New(`has a malformed host, port or option: write "postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=require"`)
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 5*time.Second)
	params := config.RuntimeParams
	params["application_name"] = cmp.Or(params["application_name"], "umpire")
	connections, err := strconv.Atoi(cmp.Or(params["pool_max_conns"], params["connection_limit"], strconv.Itoa(defaultConnections)))
	if err != nil || connections < 2 {
		return location{}, errors.New("must have a pool_max_conns of 2 or more")
	}
	// Hosts hand out URLs with Prisma's options, which Postgres would refuse.
	if schema := params["schema"]; schema != "" && schema != "public" {
		params["search_path"] = pgx.Identifier{schema}.Sanitize()
	}
	if params["pgbouncer"] == "true" { // a pooler may not keep named statements
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	for _, ours := range []string{"pool_max_conns", "connection_limit", "schema", "pgbouncer"} {
		delete(params, ours)
	}
	return location{postgres: config, connections: connections}, nil
}
