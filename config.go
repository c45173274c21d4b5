package umpire

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/directory"
)

// Mount is the path at which ListenAndServe serves a Server, and where the SDK looks for one.
const Mount = "/umpire"

// Config holds a server's settings. The zero value of each is its default.
type Config struct {
	// Auth says who a client is. By default everyone is a guest.
	Auth Auth
	// Origins lists the sites, besides the server's own, whose pages may
	// connect, such as "https://game.example" or "http://localhost:5173".
	// "*" allows every site, which is unsafe if Auth reads cookies.
	Origins []string
	// Proxies lists the addresses or ranges, such as "127.0.0.1" or
	// "10.0.0.0/8", whose X-Forwarded-For header is believed. By default none is.
	Proxies []string
	// Limits bound what clients can make the server do.
	Limits Limits

	// EmptyRoomTimeout is how long a room lasts with nobody in it. Default 30 s.
	EmptyRoomTimeout time.Duration
	// DrainTimeout is how long matches have to finish when the server stops. Default 25 s.
	DrainTimeout time.Duration
	// Log defaults to slog.Default().
	Log *slog.Logger

	// Inspect is an address, such as "localhost:9090", on which to serve the inspector,
	// /metrics and /debug/pprof/. It defaults to $UMPIRE_INSPECT, and with neither they are off.
	Inspect string
	// InspectToken is the bearer token that they need, and defaults to
	// $UMPIRE_INSPECT_TOKEN. Only a loopback address can do without one.
	InspectToken string

	// Directory joins this server to others. By default it stands alone.
	Directory Directory
	// PublicURL is where clients reach this server and no other, such as
	// "https://eu1.game.example". With no path, it gets [Mount]. Directory needs it.
	PublicURL string
}

// A Directory is a list of rooms that servers share. Package cluster makes one.
type Directory = directory.Shared

// A duration below this is a number that was meant as seconds or milliseconds.
const shortestDuration = time.Millisecond

// withDefaults checks the settings and fills in the rest. Its error names each wrong one.
func (c Config) withDefaults() (Config, error) {
	c.Log = cmp.Or(c.Log, slog.Default())
	errs := []error{
		setDuration("EmptyRoomTimeout", &c.EmptyRoomTimeout, 30*time.Second),
		setDuration("DrainTimeout", &c.DrainTimeout, 25*time.Second),
		c.Limits.setDefaults(),
	}
	if c.PublicURL != "" {
		var err error
		c.PublicURL, err = socketURL(c.PublicURL)
		errs = append(errs, err)
	} else if c.Directory != nil {
		errs = append(errs, errors.New("umpire: Config.Directory needs Config.PublicURL, so that other servers can send players here"))
	}
	return c, errors.Join(errs...)
}

func setDuration(name string, setting *time.Duration, byDefault time.Duration) error {
	*setting = cmp.Or(*setting, byDefault)
	if *setting < shortestDuration {
		return fmt.Errorf("umpire: Config.%s is %v: give a positive duration with its unit, such as 10*time.Second, or 0 for %v", name, *setting, byDefault)
	}
	return nil
}

func setCount(name string, setting *int, byDefault int) error {
	*setting = cmp.Or(*setting, byDefault)
	if *setting < 0 {
		return fmt.Errorf("umpire: Config.%s is %d: give a positive number, or 0 for %d", name, *setting, byDefault)
	}
	return nil
}

var socketSchemes = map[string]string{"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}

// socketURL turns a public URL as an operator writes it into the WebSocket's.
func socketURL(public string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(public))
	if err != nil || socketSchemes[u.Scheme] == "" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", fmt.Errorf(`umpire: Config.PublicURL is %q: give a scheme, a host and perhaps a path, such as "https://eu1.game.example"`, public)
	}
	u.Scheme = socketSchemes[u.Scheme]
	u.Path = cmp.Or(strings.TrimRight(u.Path, "/"), Mount)
	return u.String(), nil
}
