package umpire

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/admission"
	sockets "github.com/umpire/umpire/net"
)

// ParseFlags takes the settings that differ from one host to the next from a command line, or else
// from the environment. What neither gives stays as it is. It returns the address for [ListenAndServe].
//
//	-addr          PORT           "localhost:8080" by default; a bare $PORT is on every interface
//	-origins       ORIGINS        Origins, with commas or spaces between
//	-proxies       PROXIES        Proxies, likewise
//	-proxy-header  PROXY_HEADER   ProxyHeader
//	-proxy-hops    PROXY_HOPS     ProxyHops
//	-drain         DRAIN_TIMEOUT  DrainTimeout, such as 90s or 5m
//	-prefix        PATH_PREFIX    Prefix
//	-public-url    PUBLIC_URL     PublicURL
//	-store         DATABASE_URL   where Store is, if the game has one
//	-record        RECORD_DIR     Recording.Dir, or off
//	-record-last   RECORD_LAST    Recording.Last, such as 5m
//	-record-size   RECORD_SIZE    Recording.MaxBytes, such as 20GB
//	-record-age    RECORD_AGE     Recording.MaxAge, such as 72h
//
// After the flags may come an operator's command, such as `data export USER`,
// `data backup FILE` or `replay FILE`, which [NewServer] then runs instead of serving.
//
// It adds those flags to the set and parses args with it, so define the game's own first.
// Its error names each flag or variable that is wrong.
func (c *Config) ParseFlags(flags *flag.FlagSet, args []string) (addr string, err error) {
	settings := []*setting{
		{flag: "origins", variable: "ORIGINS", usage: "other `sites` whose pages may connect", set: setList(&c.Origins, checkOrigin), list: true},
		{flag: "proxies", variable: "PROXIES", usage: "the `addresses` or ranges of your proxies", set: setList(&c.Proxies, checkProxy), list: true},
		{flag: "proxy-header", variable: "PROXY_HEADER", usage: "the `header` in which they name the client", set: setText(&c.ProxyHeader, checkHeader)},
		{flag: "proxy-hops", variable: "PROXY_HOPS", usage: "the client's `place` in that header, from the end", set: c.setHops},
		{flag: "drain", variable: "DRAIN_TIMEOUT", usage: "the `time` that matches have to finish on SIGTERM, such as 90s", set: setTime(&c.DrainTimeout)},
		{flag: "prefix", variable: "PATH_PREFIX", usage: "the `path` that a proxy leaves before the game's own", set: setText(&c.Prefix, checkPrefix)},
		{flag: "public-url", variable: "PUBLIC_URL", usage: "in a cluster, the `URL` at which players reach this server", set: setText(&c.PublicURL, checkPublicURL)},
	}
	for _, s := range c.Recording.settings() {
		if flags.Lookup(s.flag) == nil { // or it is the game's own
			settings = append(settings, s)
		}
	}
	for _, s := range settings {
		flags.Func(s.flag, s.usage+" (default $"+s.variable+")", s.note)
	}
	c.data.define(flags)
	flags.StringVar(&addr, "addr", "", "the `address` to listen on; \":8080\" lets other machines join (default $PORT, or localhost:8080)")
	if err := flags.Parse(args); err != nil {
		return "", err
	}
	rest, err := c.data.parse(flags.Args())
	if err == nil {
		rest, err = c.parseReplay(rest)
	}
	switch {
	case err != nil:
		return "", err
	case len(rest) > 0 && (c.data.flagged || strings.ContainsAny(rest[0], "@=")): // it may be part of a password
		return "", errors.New("umpire: an argument is not a flag: put quotes round a value that has spaces, and -store before a database's URL")
	case len(rest) > 0: // the flags after it were not read
		return "", fmt.Errorf("umpire: %q is not a flag: put quotes round a value that has spaces", rest[0])
	}
	addr = unquote(addr)
	if addr == "" {
		addr, err = addressOfPort(unquote(os.Getenv("PORT")))
	}
	for _, s := range settings {
		err = errors.Join(err, s.apply())
	}
	return addr, err
}

// A setting is a field of Config that a flag or a variable can give.
type setting struct {
	flag, variable, usage string
	set                   func(text string) error
	list                  bool   // a flag that is repeated adds to it
	given                 string // by the flag
}

func (s *setting) note(text string) error {
	text = unquote(text)
	if s.list && s.given != "" {
		text = s.given + "," + text
	}
	s.given = text
	return nil
}

func (s *setting) apply() error {
	source, text := "-"+s.flag, s.given
	if text == "" {
		source, text = "$"+s.variable, unquote(os.Getenv(s.variable))
	}
	if text == "" {
		return nil
	}
	if err := s.set(text); err != nil {
		return fmt.Errorf("umpire: %s is %q: %w", source, text, err)
	}
	return nil
}

// unquote drops the pair of quotes and the line's end that a file of variables leaves on a value.
func unquote(text string) string {
	text = strings.TrimSpace(text)
	for _, quote := range []string{`"`, "'"} {
		if parts := strings.Split(text, quote); len(parts) == 3 && parts[0] == "" && parts[2] == "" {
			return parts[1]
		}
	}
	return text
}

// addressOfPort reads $PORT. A host that sets it connects from outside the machine or container.
func addressOfPort(text string) (string, error) {
	host, port, err := net.SplitHostPort(cmp.Or(text, defaultAddr))
	if err != nil {
		host, port = "", text
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", fmt.Errorf(`umpire: $PORT is %q: give a number up to 65535, or an address such as "127.0.0.1:8080"`, text)
	}
	return net.JoinHostPort(host, port), nil
}

func setText(field *string, check func(string) error) func(string) error {
	return func(text string) error {
		*field = text
		return check(text)
	}
}

func setList(field *[]string, check func(string) error) func(string) error {
	return func(text string) error {
		if strings.ContainsAny(text, `;"'`) {
			return errors.New("give a list with only commas or spaces between its entries")
		}
		*field = strings.Fields(strings.ReplaceAll(text, ",", " "))
		for _, entry := range *field {
			if err := check(entry); err != nil {
				return err
			}
		}
		return nil
	}
}

func (c *Config) setHops(text string) (err error) {
	c.ProxyHops, err = strconv.Atoi(text)
	if err != nil {
		return errors.New("give a whole number")
	}
	if checkHeader(c.ProxyHeader) != nil {
		return nil // that is the header's error
	}
	return checkProxies(address.Config{Header: c.ProxyHeader, Hops: c.ProxyHops})
}

func setTime(field *time.Duration) func(string) error {
	return func(text string) error {
		d, err := time.ParseDuration(text)
		if err != nil || d < 0 {
			return errors.New("give a number and then s, m or h, such as 90s or 1.5m")
		}
		*field = max(d, time.Millisecond) // in a Config, 0 means the default
		return nil
	}
}

// These are NewServer's own checks, made early so that an error has the name that was typed.

func checkOrigin(origin string) error {
	_, err := sockets.NewUpgrader(sockets.Config{Origins: []string{origin}})
	return err
}

func checkProxy(proxy string) error {
	if err := checkProxies(address.Config{Proxies: []string{proxy}}); err != nil {
		return fmt.Errorf("proxy %q: %w", proxy, err)
	}
	return nil
}

func checkHeader(header string) error { return checkProxies(address.Config{Header: header}) }

func checkProxies(config address.Config) error {
	_, err := address.NewResolver(config)
	return errors.Unwrap(err)
}

func checkPublicURL(url string) error {
	_, err := admission.SocketURL(url, Mount)
	return err
}
