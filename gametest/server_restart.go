package gametest

import (
	"context"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/runner"
)

// start runs a new process of the server, at the address that it has.
func (s *Server) start() {
	w := s.world
	w.t.Helper()
	umpire.Internals(host.Door{}, &s.config, func(c runner.Config) (*runner.Room, time.Time) { return w.launch(s, c) })
	started, err := umpire.NewServer(s.config, s.types...)
	if err != nil {
		w.t.Fatalf("%v", err)
	}
	s.Server = started
	s.serving.Store(started)
}

// Restart stops the server as a deploy does, and starts another in its place, with the same store.
// Any types replace the old ones, as a new build's would. It steps meanwhile.
//
// The clients of rooms that were put away resume, and their Player is the restored one. One that
// the new build refuses has an Err. Rooms that could not be put away drain first, for up to DrainTimeout.
func (s *Server) Restart(types ...game.Type) {
	w := s.world
	w.t.Helper()
	w.keepUp()
	stopped := make(chan error, 1)
	go func() { stopped <- s.Shutdown(context.Background()) }()
	for len(stopped) == 0 {
		w.step()
		if len(w.servers) > 1 {
			w.resumeRestarted()
		}
	}
	if err := <-stopped; err != nil {
		w.t.Fatalf("%v", err)
	}
	if len(types) > 0 {
		s.types = types
	}
	s.start()
	w.step()
	w.resumeRestarted()
}

func (w *world) resumeRestarted() {
	w.t.Helper()
	for _, c := range w.clients {
		if c.Err != nil && c.Err.Message == host.ErrRestarting.Reason && !c.Paused {
			c.Resume()
		}
	}
}
