package cluster

import (
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

var schemes = map[string]string{"redis": "redis", "rediss": "rediss", "valkey": "redis", "valkeys": "rediss", "unix": "unix"}

var errMalformed = errors.New("has a malformed host or port: write redis://:PASSWORD@HOST:PORT, with an IPv6 host in brackets")

// parseURL reads a URL as people type it. Its errors follow the words "the Redis
// URL", and quote nothing: in a mistyped URL, any part may be the password.
func parseURL(typed string) (*redis.Options, error) {
	typed = strings.TrimSpace(typed)
	if n := len(typed); n > 1 && typed[0] == typed[n-1] && strings.ContainsAny(typed[:1], `"'`) {
		typed = typed[1 : n-1] // Docker's --env-file keeps quotes
	}
	if typed == "" {
		return nil, errors.New(`is empty: give one such as "redis://localhost:6379"`)
	}
	scheme, rest, found := strings.Cut(typed, "://")
	if !found {
		scheme, rest = "redis", typed
	}
	scheme = schemes[strings.ToLower(scheme)]
	if scheme == "" || !found && strings.Contains(typed, ":/") {
		return nil, errors.New("must start with redis://, rediss:// for TLS, or unix://")
	}

	if strings.Contains(rest, "?password=") || strings.Contains(rest, "&password=") {
		return nil, errors.New("has its password as an option: it goes before the host, as redis://:PASSWORD@HOST")
	}
	// Generated passwords hold "/", "?", "#" and "@", at which url.Parse would cut them.
	credentials := ""
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		credentials, rest = rest[:at], rest[at+1:]
	}
	options, err := parseAddress(scheme, rest)
	if err != nil {
		return nil, err
	}
	user, password, both := strings.Cut(credentials, ":")
	if !both {
		user, password = "", user // as redis-cli reads it
	}
	var userErr, passwordErr error
	options.Username, userErr = url.PathUnescape(user)
	options.Password, passwordErr = url.PathUnescape(password)
	if userErr != nil || passwordErr != nil {
		return nil, errors.New(`has a "%" in its user or password: write it as "%25"`)
	}
	return options, nil
}

// parseAddress reads what follows the credentials.
func parseAddress(scheme, rest string) (*redis.Options, error) {
	host, _, _ := strings.Cut(rest, "/")
	if strings.Contains(host, ",") {
		return nil, errors.New("has a list: give one host, as redis://:PASSWORD@HOST:PORT; Sentinel and Redis Cluster are not supported")
	}
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil || u.Fragment != "" {
		return nil, errMalformed
	}
	if scheme == "unix" {
		if u.Host != "" || u.Path == "" {
			return nil, errors.New(`needs a socket's whole path, as in "unix:///run/redis/redis.sock"`)
		}
	} else if err := checkHost(u); err != nil {
		return nil, err
	}
	options, err := redis.ParseURL(u.String())
	if err != nil {
		return nil, errors.New(`has an option after "?" that go-redis does not take, or a wrong value for one`)
	}
	return options, nil
}

func checkHost(u *url.URL) error {
	if u.Hostname() == "" {
		return errors.New(`has no host: give one such as "redis://localhost:6379"`)
	}
	if _, err := strconv.Atoi(u.Hostname()); err == nil {
		return errors.New(`has a number for its host: give one such as "redis://localhost:6379"`)
	}
	if strings.Contains(u.Hostname(), ":") && !strings.HasPrefix(u.Host, "[") {
		return errMalformed
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return errors.New("has a port that is not from 1 to 65535")
	}
	if database := strings.Trim(u.Path, "/"); database != "" {
		if _, err := strconv.ParseUint(database, 10, 31); err != nil {
			return errors.New(`has a path that is not a database number, such as "/0"`)
		}
	}
	return nil
}
