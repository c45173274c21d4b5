package gametest

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/storage"
)

// A Server is a real umpire.Server under a test's control. Its rooms run only
// while the test steps or waits, so in between the test may read and act on any of them.
//
// Its clients run only while the test steps. To see what they make of a call that
// waits, such as Shutdown, start it with go and then step.
type Server struct {
	*umpire.Server
	// Seed seeds the rooms that open here from now on, and the links of those who join here. It starts at 1.
	Seed uint64
	// Store is the server's database, or nil if its config has none and its types need none.
	Store *Store

	world    *world
	url      string
	listener *listener
	web      http.Server
	config   umpire.Config
	types    []game.Type
	serving  atomic.Pointer[umpire.Server] // the embedded one, for the network's goroutines
}

// Serve starts a server on a network in memory. Call it inside synctest.Test, whose
// clock it runs on. The server closes when the test ends. A panic in a room's code
// or in Auth fails the test.
//
// It ignores the config's Inspect, Directory and PublicURL, and by default logs nothing.
// A game that has or needs a store, as for a Snapshot, gets an empty one from [NewStore], unless its config has one of those.
func Serve(t TB, config umpire.Config, types ...game.Type) *Server {
	t.Helper()
	config.Directory = nil
	return serve(t, 1, config, types)[0]
}

// Cluster is [Serve] for n servers that share a directory. To step one is to step them all.
func Cluster(t TB, n int, config umpire.Config, types ...game.Type) []*Server {
	t.Helper()
	config.Directory = directory.Share(new(directory.Memory))
	return serve(t, n, config, types)
}

func serve(t TB, n int, config umpire.Config, types []game.Type) []*Server {
	t.Helper()
	if !inBubble() {
		t.Fatalf("a server runs in simulated time only inside synctest.Test(t, func(t *testing.T) { ... })")
	}
	compiled, err := rooms.Compile(types)
	if err != nil {
		t.Fatalf("%v", err)
	}
	w := newWorld(t, compiled)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	needed := slices.ContainsFunc(compiled.Names(), func(name string) bool { return compiled[name].NeedsStore || compiled[name].Snapshots })
	if (needed || config.Store != nil) && storage.MemoryOf(config.Store) == nil {
		config.Store = NewStore()
	}
	config.Auth = w.auth(config.Auth)
	for i := range n {
		s := &Server{Seed: 1, Store: storeOf(config.Store), world: w, url: fmt.Sprintf("ws://server%d.test%s", i+1, umpire.Mount), listener: newListener()}
		s.config, s.types = config, types
		s.config.PublicURL = s.url
		s.start()
		s.web.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.serving.Load().ServeHTTP(w, r) })
		go func() { _ = s.web.Serve(s.listener) }() // it fails only by being closed
		w.servers = append(w.servers, s)
	}
	return w.servers
}

// auth returns a hook that knows the clients who join with As, and leaves the rest to the game's, which may be nil.
func (w *world) auth(games umpire.Auth) umpire.Auth {
	return func(ctx context.Context, login umpire.Login) (umpire.Identity, error) {
		if identity, known := w.identities.Load(login.Token); known {
			return identity.(umpire.Identity), nil
		}
		if games == nil {
			return umpire.Identity{}, nil
		}
		defer func() {
			if cause := recover(); cause != nil {
				w.panicked("Auth", cause)
				panic(cause)
			}
		}()
		return games(ctx, login)
	}
}

// Rooms returns this server's open rooms of a type, oldest first.
func (s *Server) Rooms(kind game.Type) (open []*game.Room) {
	for _, r := range s.world.running() {
		if r.server == s && r.kind.Name == kind.Name && r.game != nil && r.runner.Ending() == nil {
			open = append(open, r.game)
		}
	}
	return open
}

// Elapsed returns the simulated time from the server's start to the last step.
func (s *Server) Elapsed() time.Duration { return s.world.now() }

// Step lets one tick of the fastest room type pass, or if one is slow at most 1/60 s, and then runs one frame of each client.
func (s *Server) Step() {
	s.world.t.Helper()
	s.world.step()
}

// Run steps for a span of simulated time.
func (s *Server) Run(d time.Duration) {
	s.world.t.Helper()
	s.world.keepUp()
	s.world.run(d)
}

// Until steps until done reports true, and fails the test if that takes longer than limit.
func (s *Server) Until(limit time.Duration, done func() bool) {
	s.world.t.Helper()
	s.world.keepUp()
	s.world.until(limit, done)
}
