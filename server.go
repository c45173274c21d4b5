// Package umpire serves multiplayer games to browsers. Package game is where a
// game is written; this package runs its rooms and lets players in.
//
// [ListenAndServe] is a whole program: it serves the game's files, the
// WebSocket and the browser SDK, and drains when it is told to stop. To share
// a mux or serve TLS, make a [Server], which is an http.Handler.
//
// The zero [Config] admits guests from the server's own pages, under the
// default [Limits]. Config.Auth adds accounts, and package jwtauth has a
// ready one. Config.Inspect adds a live inspector and profiles, and package
// metrics serves Prometheus there. docs/operating.md covers the rest of running a server.
package umpire

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/admission"
	"github.com/umpire/umpire/internal/archive"
	"github.com/umpire/umpire/internal/describe"
	"github.com/umpire/umpire/internal/devrooms"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/inspector"
	"github.com/umpire/umpire/internal/limits"
	"github.com/umpire/umpire/internal/queue"
	"github.com/umpire/umpire/internal/review"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/saves"
	"github.com/umpire/umpire/internal/travel"
	"github.com/umpire/umpire/net"
)

const (
	// stopGrace is the least time that closed rooms have for their hooks and slow
	// work, and the most that sockets have meanwhile to close.
	stopGrace = 5 * time.Second
	// travelTime is how long a server in a cluster stays, with or without rooms,
	// to send on the clients that others had already sent to it, and those of the rooms that it has put away.
	travelTime = time.Second
)

// A Server runs rooms and lets players into them. It is an http.Handler: see
// [Server.ServeHTTP]. An http.Server does not wait for WebSockets, so stop
// this one first, with [Server.Shutdown].
type Server struct {
	config    Config
	limits    limits.Limits
	addresses *address.Resolver
	upgrader  *net.Upgrader
	directory *directory.Member
	rooms     *rooms.Table
	archive   *archive.Archive // nil if it records nothing
	saves     *saves.Keeper    // nil if the game has no store
	roomSaves *saves.Keeper    // the same, or that of devRooms
	devRooms  *devrooms.Store  // nil unless `umpire dev` runs a game that has no store
	listing   *rooms.Listing
	bans      *admission.Bans
	gate      *admission.Gate
	travel    *travel.Agent
	queue     *queue.Service
	library   *review.Library // nil, as is evidence, if nothing is recorded
	evidence  *review.Evidence
	inspector *inspector.Inspector // nil while it is off
	own       ownRoutes
	store     database

	stopTasks func() // ends what start began, and waits for it
}

// NewServer returns a server for the room types. Its error names each wrong setting.
//
// When `umpire gen` runs the program, NewServer describes the types to it and exits.
// It also exits after a `data` or `replay` command that [Config.ParseFlags] has read.
func NewServer(config Config, types ...game.Type) (*Server, error) {
	config, configErr := config.forWatching().withDefaults()
	if err := config.runDataCommand(); err != nil {
		return nil, err
	}
	checked, limitsErr := limits.New(limits.Settings(config.Limits))
	addresses, proxiesErr := address.NewResolver(address.Config{Proxies: config.Proxies, Header: config.ProxyHeader, Hops: config.ProxyHops, Log: config.Log})
	compiled, typesErr := rooms.Compile(types)
	if err := errors.Join(configErr, limitsErr, proxiesErr, typesErr); err != nil {
		return nil, err
	}
	if err := describe.IfAsked(compiled); err != nil {
		return nil, err
	}
	config.replayIfAsked(compiled)
	upgrader, err := net.NewUpgrader(checked.OfSocket(config.Origins))
	if err != nil {
		return nil, fmt.Errorf("umpire: Config.Origins: %w", err)
	}

	s := &Server{config: config, limits: checked, addresses: addresses, upgrader: upgrader}
	if err := s.openArchive(); err != nil {
		return nil, err
	}
	if err := s.openStore(compiled); err != nil {
		_ = s.archive.Close(0) // nothing was written
		return nil, err
	}
	if config.Inspect != "" {
		s.inspector, err = inspector.Listen(onLocalhost(config.Inspect), config.InspectToken, compiled.Names(), config.Log)
		if err != nil {
			_, _ = s.archive.Close(0), s.store.close(context.Background(), time.Now()) // nothing was written
			return nil, fmt.Errorf("umpire: the inspector cannot listen on %q (Config.Inspect and InspectToken, or UMPIRE_INSPECT and UMPIRE_INSPECT_TOKEN): %w", config.Inspect, err)
		}
	}
	s.assemble(compiled)
	s.start()
	return s, nil
}

// assemble makes the server's parts, each from those before it.
func (s *Server) assemble(types rooms.Types) {
	log := s.config.Log
	s.directory = directory.NewMember(directory.Node{
		ID: rooms.NewID(), URL: s.config.PublicURL, Key: []byte(rand.Text()),
		Ready: true, MaxRooms: s.limits.Rooms, Types: types.Builds(),
	}, directory.Of(s.config.Directory), log)
	if s.store.Store != nil {
		s.saves = saves.New(saves.Config{Store: s.store.Store, Exchange: s.directory.Exchange(), Log: log})
		s.saves.Boards.Serve(s.directory.Exchange())
	}
	s.roomSaves = s.saves
	if s.devRooms != nil {
		s.roomSaves = saves.New(saves.Config{Store: s.devRooms.Memory, Exchange: s.directory.Exchange(), Log: log})
	}
	s.rooms = rooms.New(rooms.Config{
		Types: types, Limits: s.limits, EmptyTimeout: s.config.EmptyRoomTimeout, Launch: s.config.launch, Dev: os.Getenv(devrooms.Variable) != "",
		Directory: s.directory, Saves: s.roomSaves, Archive: s.archive, Inspector: s.inspector, Log: log,
	})
	s.travel = travel.New(types, s.rooms, s.directory)
	s.queue = queue.New(queue.Config{Exchange: s.directory.Exchange(), Directory: s.directory, Present: s.rooms.Present, Log: log})
	s.listing = rooms.NewListing(types, s.directory)
	s.bans = &admission.Bans{Directory: s.directory, Rooms: s.rooms, GuestBan: s.limits.GuestBan, Log: log}
	s.gate = admission.New(admission.Config{
		Auth: s.config.Auth.forGate(), Types: types, Limits: s.limits, Upgrader: s.upgrader, Addresses: s.addresses,
		Rooms: s.rooms, Saves: s.saves, Bans: s.bans, Directory: s.directory, Inspector: s.inspector, Log: log,
		Theatre: s.newTheatre(), Book: s.travel.Book,
	})
}

// start begins the work that lasts as long as the server.
func (s *Server) start() {
	ctx, cancel := context.WithCancel(context.Background())
	s.store.start(s.directory)
	leave := s.directory.Start(s.onBan)
	s.rooms.Sweep(s.gate.Readmit)
	var tasks sync.WaitGroup
	tasks.Go(func() { s.bans.Recheck(ctx) })
	tasks.Go(func() { s.gate.RecheckSeats(ctx) })
	tasks.Go(func() { s.queue.Run(ctx) })
	if s.library != nil {
		tasks.Go(func() { s.evidence.Run(ctx) })
	}
	if s.library != nil && s.inspector != nil {
		s.inspector.ShowRecordings(s.library.Handler())
	}
	if s.inspector != nil {
		s.inspector.ShowQueues(s.queue.Figures)
		tasks.Go(func() {
			s.inspector.Serve(ctx, rooms.Inspected{Table: s.rooms, Upgrader: s.upgrader}, admission.Operator{Bans: s.bans, Addresses: s.addresses}, s.config.Metrics)
		})
	}
	s.stopTasks = func() {
		cancel()
		leave()
		tasks.Wait()
		if s.library != nil {
			s.library.Close()
		}
	}
}

// InspectorURL returns where the inspector, /metrics and /debug/pprof/ are, or "" if they are off.
func (s *Server) InspectorURL() string {
	if s.inspector == nil {
		return ""
	}
	return s.inspector.URL()
}

// Shutdown drains the server. It takes no new players. A room whose type has a
// Snapshot is put away in the store, for the next server to bring back. It tells
// the players of the others, and closes each when its last player leaves. Dropped
// players may still resume. When ctx ends or Config.DrainTimeout passes, it closes the rest.
//
// Work that rooms began with Room.Go, and saves that wait for the store, have until that
// deadline, and at least 5 s after the last room closes. Shutdown returns when
// everything has stopped, or with an error if it had to cancel or leave such
// work. A second call can bring the end forward.
func (s *Server) Shutdown(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.config.DrainTimeout)
	defer cancel()
	deadline, _ := ctx.Deadline()
	drained := s.rooms.Drain(deadline)
	s.queue.Drain()
	began := time.Now()
	select {
	case <-drained:
	case <-ctx.Done():
	}
	if s.directory.Clustered() {
		select {
		case <-time.After(travelTime - min(time.Since(began), time.Since(s.rooms.LastPutAway()))):
		case <-ctx.Done():
		}
	}

	s.travel.Close()
	socketsEnded, giveUp := s.gate.Close(), time.After(stopGrace)
	err := s.rooms.Close(ctx, stopGrace)
	graceEnds := time.Now().Add(stopGrace)
	err = errors.Join(err, s.roomSaves.Close(ctx, stopGrace), s.devRooms.Close())
	select {
	case <-socketsEnded:
	case <-giveUp: // a stuck room holds them
	}
	s.stopTasks() // after the rooms, so that their last bans are published
	err = errors.Join(err, s.store.close(ctx, graceEnds), s.archive.Close(stopGrace))
	s.evidence.Finish()
	return err
}

// Close is [Server.Shutdown] with no time for matches to finish.
func (s *Server) Close() error {
	ctx, cancel := context.WithDeadline(context.Background(), time.Now())
	defer cancel()
	return s.Shutdown(ctx)
}
