// Package inspector is a server's second listener: the inspector page and its
// API, profiles, and the figures that package metrics serves there.
//
// Every game links it, so it must cost nothing until it is used. That is why it
// serves runtime/pprof by itself: net/http/pprof registers on the default mux.
package inspector

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/umpire/umpire/internal/archive"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	transport "github.com/umpire/umpire/net"
)

//go:embed web/index.html web/style.css web/recording.css web/inspector.bundle.js
var web embed.FS

// shortestToken keeps a token out of reach of guessing.
const shortestToken = 16

// A Source is the server that is being inspected.
type Source interface {
	State() State
	// Cluster lists the directory's nodes and rooms.
	Cluster(ctx context.Context) ([]directory.Node, []directory.Room, error)
	// Visit runs f on a room's goroutine. It fails with ErrNoRoom, or when ctx ends first.
	Visit(ctx context.Context, room string, f func(host.Inspected, *Probe)) error
	// Kick ends a seat in a room.
	Kick(room, key, reason string)
}

// ErrNoRoom says that a room is not on this server.
var ErrNoRoom = errors.New("the room has ended, or is not on this server")

// State is a server at one moment.
type State struct {
	Node        string
	Ready       bool
	DirectoryUp bool
	Uptime      time.Duration
	Rooms       []directory.Room
	Traffic     transport.Traffic
	Saves       *Saves           // nil if the game has no store
	Recordings  *archive.Figures // nil if nothing is recorded
}

// An Inspector keeps one server's figures, and serves them.
type Inspector struct {
	source   Source
	bans     Bans
	census   census
	token    string
	log      *slog.Logger
	listener net.Listener
	types    map[string]*totals // fixed by Listen
	queues   func() Queues
	closes   counters // by the code's name

	recordings http.Handler // nil if nothing is recorded
}

// Listen opens the listener for a server that has the room types. It refuses
// to listen beyond loopback without a token.
func Listen(addr, token string, types []string, log *slog.Logger) (*Inspector, error) {
	bound, err := net.ResolveTCPAddr("tcp", addr)
	switch {
	case err != nil:
		return nil, fmt.Errorf(`give an address like "localhost:9090": %w`, err)
	case token == "" && !bound.IP.IsLoopback():
		return nil, errors.New("other machines could reach that address, so it needs a token")
	case token != "" && !validToken(token):
		return nil, fmt.Errorf("its token must be at least %d ASCII letters, digits or signs, with no spaces", shortestToken)
	}
	listener, err := net.ListenTCP("tcp", bound)
	if err != nil {
		return nil, err
	}
	in := &Inspector{token: token, log: log, listener: listener, types: map[string]*totals{}}
	for _, name := range types {
		in.types[name] = new(totals)
	}
	return in, nil
}

// URL returns where a browser on this machine finds the page.
func (in *Inspector) URL() string {
	bound := in.listener.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d", bound.Port)
	}
	return "http://" + bound.String()
}

// Serve answers requests about a server until ctx ends, and closes the listener.
func (in *Inspector) Serve(ctx context.Context, source Source, bans Bans, metrics Exporter) {
	in.source, in.bans = source, bans
	in.serve(ctx, map[string]http.HandlerFunc{
		"GET /metrics":              in.metricsHandler(metrics),
		"GET /api/server":           in.serveServer,
		"GET /api/cluster":          in.serveCluster,
		"GET /api/queues":           in.serveQueues,
		"GET /api/rooms/{id}":       in.serveRoom,
		"GET /api/levels/{id}":      serveLevel,
		"POST /api/rooms/{id}/kick": in.kick,
		"GET /api/players":          in.searchPlayers,
		"GET /api/suspicion":        in.serveSuspicion,
		"GET /api/bans":             in.listBans,
		"POST /api/bans/reach":      in.serveReach,
		"POST /api/bans/add":        in.ban,
		"POST /api/bans/lift":       in.lift,
		"GET /debug/pprof":          listProfiles, // the mux's redirect would lose a proxy's prefix
		"GET /debug/pprof/{$}":      listProfiles,
		"GET /debug/pprof/{name}":   serveProfile,
	})
}

func (in *Inspector) serve(ctx context.Context, routes map[string]http.HandlerFunc) {
	server := &http.Server{
		Handler: in.guard(routes), ErrorLog: slog.NewLogLogger(in.log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		WriteTimeout: longestProfile + time.Minute,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(in.listener); !errors.Is(err, http.ErrServerClosed) {
		in.log.Error("the inspector has stopped", "error", err)
	}
}

func (in *Inspector) guard(routes map[string]http.HandlerFunc) http.Handler {
	mux := http.NewServeMux()
	page, _ := fs.Sub(web, "web")                // the name is valid
	mux.Handle("GET /", http.FileServerFS(page)) // it holds no data, and asks for the token
	routes["GET /api/recordings"], routes["GET /api/recordings/"] = in.serveRecordings, in.serveRecordings
	for pattern, handler := range routes {
		mux.Handle(pattern, in.needToken(handler))
	}
	return in.refuseOtherSites(mux)
}
