package umpire

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/inspector"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/net"
)

// A Server runs rooms and lets players into them. It is an http.Handler: see
// [Server.ServeHTTP]. An http.Server does not wait for WebSockets, so stop
// this one first, with [Server.Shutdown].
type Server struct {
	config   Config
	log      *slog.Logger
	types    map[string]*roomType
	upgrader *net.Upgrader
	proxies  proxies
	started  time.Time // every room counts its ticks from here

	memory     directory.Memory // this server alone, and the bans that it knows
	shared     *publisher       // nil without Config.Directory
	publishers []*publisher
	relay      *relay

	inspector *inspector.Inspector // nil while it is off

	ctx      context.Context // ends when the last room has, and with it handshakes and publishing
	cancel   context.CancelFunc
	tasks    sync.WaitGroup // sockets, rooms, their Go work, and publishing
	drained  chan struct{}  // closed when the server is draining and has no room
	stopped  chan struct{}  // closed when no task is left
	warnOnce sync.Once

	mu         sync.Mutex // guards the rest, and each room's seats and listing
	node       directory.Node
	deadline   time.Time // of the drain
	closed     bool      // no new task may start
	rooms      map[string]*room
	invites    map[string]*room
	resumes    map[tokenHash]*seat
	spent      recent // used tickets' and ended rooms' ids
	handshakes quota
	seats      quota
	opened     quota
	redirects  quota
}

// A roomType is a compiled game.Type.
type roomType struct {
	*host.Type
	fingerprint string
	last        roomList
}

// NewServer returns a server for the room types. Its error names each wrong setting.
//
// When `umpire gen` runs the program, NewServer describes the types to it and exits.
func NewServer(config Config, types ...game.Type) (*Server, error) {
	freeLoopback := config.Limits.PerAddress == 0
	config, configErr := config.withDefaults()
	proxies, proxiesErr := parseProxies(config.Proxies)
	compiled, typesErr := compile(types)
	if err := errors.Join(configErr, proxiesErr, typesErr); err != nil {
		return nil, err
	}
	if err := describeIfAsked(compiled); err != nil {
		return nil, err
	}
	upgrader, err := net.NewUpgrader(config.Limits.ofSocket(config.Origins))
	if err != nil {
		return nil, fmt.Errorf("umpire: Config.Origins: %w", err)
	}

	perAddress := quota{most: config.Limits.PerAddress, freeLoopback: freeLoopback}
	s := &Server{
		config: config, log: config.Log, types: compiled, upgrader: upgrader, proxies: proxies, started: time.Now(),
		drained: make(chan struct{}), stopped: make(chan struct{}),
		rooms: map[string]*room{}, invites: map[string]*room{}, resumes: map[tokenHash]*seat{},
		handshakes: perAddress, seats: perAddress, opened: perAddress, redirects: perAddress,
		node: directory.Node{
			ID: newID(), URL: config.PublicURL, Key: []byte(rand.Text()),
			Ready: true, MaxRooms: config.Limits.Rooms, Types: map[string]string{},
		},
	}
	for name, t := range compiled {
		s.node.Types[name] = t.fingerprint
	}
	if err := s.openInspector(); err != nil {
		return nil, err
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.joinDirectories()
	if s.inspector != nil {
		s.tasks.Go(func() { s.inspector.Serve(s.ctx) })
	}
	return s, nil
}

func (s *Server) joinDirectories() {
	s.relay = newRelay(s.node.ID, directory.Of(s.config.Directory), s.log)
	s.publishers = []*publisher{newPublisher(s, &s.memory, ownLease)}
	if s.config.Directory != nil {
		s.shared = newPublisher(s, directory.Of(s.config.Directory), sharedLease)
		s.publishers = append(s.publishers, s.shared)
		unsubscribe := s.relay.subscribeToOthers(banTopic, s.hearBan)
		s.tasks.Go(func() {
			defer unsubscribe()
			s.relay.run(s.ctx)
		})
	}
	for _, p := range s.publishers {
		p.publish()
		s.tasks.Go(func() { p.run(s.ctx) })
	}
}

func compile(types []game.Type) (map[string]*roomType, error) {
	if len(types) == 0 {
		return nil, errors.New("umpire: a server needs at least one game.Type")
	}
	compiled := map[string]*roomType{}
	for _, t := range types {
		checked, err := host.Compile(t)
		switch {
		case err != nil:
			return nil, err
		case compiled[checked.Name] != nil:
			return nil, fmt.Errorf("umpire: two room types have the Name %q", checked.Name)
		case len(checked.Name) > maxName:
			return nil, fmt.Errorf("umpire: the room type's Name %q is over %d bytes", checked.Name, maxName)
		}
		compiled[checked.Name] = &roomType{Type: checked, fingerprint: checked.Schema.Fingerprint()}
	}
	return compiled, nil
}

// typeNamed finds a room type, which a server that has only one lets clients leave out.
func (s *Server) typeNamed(name string) (*roomType, error) {
	if t := s.types[name]; t != nil {
		return t, nil
	}
	names := slices.Sorted(maps.Keys(s.types))
	switch {
	case name != "":
		return nil, refuse(wire.CloseNotFound, "there is no room type %.64q; this server has %s", name, strings.Join(names, ", "))
	case len(names) > 1:
		return nil, refuse(wire.CloseNotFound, "name a room type; this server has %s", strings.Join(names, ", "))
	}
	return s.types[names[0]], nil
}

// liveRooms returns the rooms that run now. Reach into one with its post or visit.
func (s *Server) liveRooms() []*room {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.rooms))
}

// ready reports whether the server takes new players.
func (s *Server) ready() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.node.Ready
}
