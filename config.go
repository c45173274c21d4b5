package umpire

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/admission"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/inspector"
	"github.com/umpire/umpire/internal/limits"
	"github.com/umpire/umpire/internal/playback"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/storage"
)

// Mount is the path at which ListenAndServe serves a Server, and where the SDK looks for one.
const Mount = "/umpire"

// Config holds a server's settings. The zero value of each is its default.
type Config struct {
	// Auth says who a client is. By default everyone is a guest.
	Auth Auth
	// Origins lists the sites, besides the server's own, whose pages may
	// connect, such as "https://game.example" or "http://localhost:5173", or
	// "https://*.game.example" for its subdomains. "*" allows every site, and
	// "null" any sandboxed frame; both are unsafe if Auth reads cookies.
	Origins []string
	// Proxies lists the addresses or ranges, such as "10.0.0.0/8", whose word on a
	// client's address is believed. A proxy on this machine always is.
	Proxies []string
	// ProxyHeader is where proxies put that address, such as "Fly-Client-IP". Default X-Forwarded-For.
	ProxyHeader string
	// ProxyHops is the client's place in that header's list, where 1 is the last
	// entry. By default it is the last entry that is not one of Proxies.
	//
	// If this or ProxyHeader is set and Proxies is not, then private addresses,
	// Cloudflare and Google's load balancers are believed.
	ProxyHops int
	// Prefix is a path, such as "/games/gems", that a proxy leaves on its requests. ListenAndServe
	// then serves everything both under it and without it. A proxy that strips its prefix needs none.
	Prefix string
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
	// Metrics serves /metrics at that address. Set it to metrics.New(). By default there are none.
	Metrics Metrics

	// Directory joins this server to others. By default it stands alone.
	Directory Directory
	// PublicURL is where clients reach this server and no other, such as
	// "https://eu1.game.example". With no path, it gets [Mount]. Directory needs it.
	// A path such as "./eu1/umpire" is resolved against the address that the client
	// joined, and so keeps it on its page's origin and under any prefix.
	PublicURL string

	// Store is the database for saves, leaderboards and bans. Set it to
	// store.At("data/game.db") for a SQLite file. By default nothing outlasts the process.
	Store Store

	// Recording writes rooms to files, for replays. By default none is.
	Recording Recording

	watch  playback.Local // from `umpire replay --watch`
	replay string         // a file, from ParseFlags
	data   dataFlags      // from ParseFlags
	launch rooms.Launcher // nil, except in simulated time
}

// Internals is how package gametest has a server's rooms run in simulated time. A game cannot call it.
func Internals(_ host.Door, c *Config, launch rooms.Launcher) { c.launch = launch }

// A Directory is a list of rooms that servers share. Package cluster makes one.
type Directory = directory.Shared

// A Store is a database that a server opens and closes. Package store makes one.
type Store = storage.Source

// Metrics serves a server's figures to Prometheus. Package metrics makes one.
type Metrics = inspector.Exporter

// Limits bound what clients can make a server do. The zero value of each is a
// default well above what real games bring. docs/operating.md has their close codes.
type Limits struct {
	// MessageBytes bounds one message from a client. Default 64 KiB.
	MessageBytes int
	// MessagesPerSecond and BytesPerSecond bound what each client sends. Defaults 300 and 64 KiB.
	MessagesPerSecond, BytesPerSecond int
	// Burst is how much time at those rates may arrive at once, as after a stall. Default 20 s.
	Burst time.Duration
	// StringBytes, BlobBytes and ListLength bound the strings, byte slices and
	// lists that a client sends. Defaults 4 KiB, 32 KiB and 4,096.
	StringBytes, BlobBytes, ListLength int
	// Entities bounds how many a player owns at once. Default 1,024.
	Entities int
	// PendingCalls bounds a player's calls that HandleLater has yet to answer, and
	// the unfinished Room.Go work that their calls started. Default 256.
	PendingCalls int
	// Spawns bounds the entities, whoever owns them, that one player's calls have
	// spawned and that still exist, and separately the timers and scripts that they
	// started. At most 64 count for one call. Past it a player may add one a second. Default 16,384.
	Spawns int
	// ReplyBytes is how much of its replies a client may leave unacknowledged
	// before its next requests wait. A tick runs 32 of them for each MiB. Default 1 MiB.
	ReplyBytes int
	// EventBytesPerSecond bounds the events that one player's calls send, as the room's
	// average player receives them, and separately the topics' messages that they publish,
	// each counted as at least 4 KiB. Four seconds' worth may go at once. Default 256 KiB.
	EventBytesPerSecond int

	// UnsentBytes bounds the output that waits for a client that is not reading,
	// besides its largest message, which may be a room's whole state. Default 8 MiB.
	UnsentBytes int
	// Silence is how long a link may send nothing, not even a pong, before it
	// counts as dropped. Pings go out five times as often. Default 20 s.
	Silence time.Duration
	// Handshake is the time for a client's hello to arrive, and again for Auth
	// and matchmaking. Default 10 s.
	Handshake time.Duration

	// PerAddress bounds, each by itself, the seats that one address holds, its
	// unfinished handshakes, and the rooms that it opened and that still run.
	// The default is 256, enough for a school behind one NAT. Loopback is free of
	// this limit and the next three, unless you set one of the four.
	PerAddress int
	// Connections bounds one address's HTTP connections under ListenAndServe, and
	// its WebSockets that have no seat. Default 8 times PerAddress.
	Connections int
	// JoinsPerSecond bounds one address's joins and resumes. Burst's worth may come at once. Default 64.
	JoinsPerSecond int
	// AbandonedRooms bounds the rooms that one address opened and that tick with
	// nobody connected. More are paused until someone comes or they end. Default 16.
	AbandonedRooms int

	// Rooms bounds the rooms on this server. Default 1,024.
	Rooms int
	// StuckRoom is how long a room's Setup or one tick may take before the room
	// fails. It is logged and unlisted after a quarter of that. Default 20 s.
	StuckRoom time.Duration
	// GuestBan is the longest that a guest's ban lasts. It keeps out every new
	// guest at that address, so it is kept short. Default 1 hour.
	GuestBan time.Duration

	// GuestsPerDay bounds the new guests from one address who join types that have saves or leaderboards, since each may
	// add rows. One who has any is never refused. Loopback is free of it as of PerAddress. Default 2,048.
	GuestsPerDay int
	// GuestIdle is how long after their last play a guest's saves, scores and ban are removed.
	// It is at least a day. By default they are kept for ever.
	GuestIdle time.Duration

	// Watchers bounds the clients who watch replays at once. One address may have a quarter of them. Default 256.
	Watchers int
}

// withDefaults checks the settings that are not Limits or about proxies, and
// fills in the rest of them. Its error names each wrong one.
func (c Config) withDefaults() (Config, error) {
	c.Log = cmp.Or(c.Log, slog.Default())
	c.Inspect = cmp.Or(strings.TrimSpace(c.Inspect), strings.TrimSpace(os.Getenv("UMPIRE_INSPECT")))
	c.InspectToken = cmp.Or(strings.TrimSpace(c.InspectToken), strings.TrimSpace(os.Getenv("UMPIRE_INSPECT_TOKEN")))
	if c.launch != nil { // simulated time stands still while anything waits on a real socket
		c.Inspect = ""
	}
	errs := []error{
		limits.SetDuration("EmptyRoomTimeout", &c.EmptyRoomTimeout, 30*time.Second),
		limits.SetDuration("DrainTimeout", &c.DrainTimeout, 25*time.Second),
		c.Recording.setDefaults(),
	}
	if err := checkPrefix(c.Prefix); err != nil {
		errs = append(errs, fmt.Errorf("umpire: Config.Prefix is %q: %w", c.Prefix, err))
	}
	c.Prefix = strings.TrimSuffix(path.Clean("/"+strings.TrimSpace(c.Prefix)), "/")
	if c.PublicURL != "" {
		url, err := admission.SocketURL(c.PublicURL, Mount)
		if err != nil {
			errs = append(errs, fmt.Errorf("umpire: Config.PublicURL is %q: %w", c.PublicURL, err))
		}
		c.PublicURL = url
	} else if c.Directory != nil {
		errs = append(errs, errors.New("umpire: Config.Directory needs Config.PublicURL, so that other servers can send players here"))
	}
	return c, errors.Join(errs...)
}

func checkPrefix(prefix string) error {
	if strings.ContainsAny(prefix, ":?#*\\") {
		return errors.New(`give only a path, such as "/games/gems"`)
	}
	return nil
}
