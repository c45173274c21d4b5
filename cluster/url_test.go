package cluster

import (
	"fmt"
	"strings"
	"testing"
)

func TestURLsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{ // address, user, password, database and TLS
		"redis://localhost":                         "localhost:6379   0 false",
		"localhost:7000":                            "localhost:7000   0 false",
		" REDIS://cache.test:7000/\r\n":             "cache.test:7000   0 false",
		`"redis://[::1]:7000/3"`:                    "[::1]:7000   3 false",
		"'valkeys://cache.test?db=2&pool_size=4'":   "cache.test:6379   2 true",
		"rediss://ann:secret@cache.test:6380/1":     "cache.test:6380 ann secret 1 true",
		"redis://secret@cache.test":                 "cache.test:6379  secret 0 false",
		":secret@cache.test":                        "cache.test:6379  secret 0 false",
		"redis://:12/s+e?c#r@e:t, =@cache.test/1":   "cache.test:6379  12/s+e?c#r@e:t, = 1 false",
		"redis://default:p%40ss%25@cache.test":      "cache.test:6379 default p@ss% 0 false",
		"unix://:secret@/run/redis/redis.sock?db=4": "/run/redis/redis.sock  secret 4 false",
	} {
		o, err := parseURL(typed)
		if err != nil {
			t.Errorf("%q: %v", typed, err)
		} else if got := fmt.Sprintf("%s %s %s %d %t", o.Addr, o.Username, o.Password, o.DB, o.TLSConfig != nil); got != want {
			t.Errorf("%q gave %q, want %q", typed, got, want)
		}
	}
}

func TestAWrongURLIsRefusedByNameWithoutItsPassword(t *testing.T) {
	for typed, want := range map[string]string{
		" ":                                      "is empty",
		"https://:secret@cache.test":             "must start with redis://",
		"redis:/:secret@cache.test":              "must start with redis://",
		"redis-cli -u redis://:secret@cache":     "must start with redis://",
		"redis-sentinel://:secret@cache.test":    "must start with redis://",
		"redis://:secret@":                       "no host",
		"redis://:secret":                        "malformed host or port",
		"redis://cache.test:6379:secret":         "malformed host or port",
		"cache.test:6380,password=secret":        "has a list",
		"redis://:secret@a.test:1,b.test:2":      "has a list",
		"redis://:secret%zz@cache.test":          "%25",
		"redis://cache.test/secret":              "database number",
		"redis://cache.test?password=secret":     "goes before the host",
		"redis://cache.test?password=a@secret":   "goes before the host",
		"redis://cache.test?dial_timeout=secret": "an option",
		"redis://:secret@cache.test:99999":       "port",
		"6379":                                   "number for its host",
		"unix://redis.sock":                      "whole path",
	} {
		if _, err := parseURL(typed); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v; want %q", typed, err, want)
		}
	}
}
