package gametest

import (
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/seat"
)

// A stage is a test's simulated time and its clients. A Room has one, and so have the servers of one cluster.
type stage struct {
	t       TB
	rate    int    // steps a second
	steps   uint64 // so far
	step    func() // adds to steps, and runs the rooms and then the clients
	clients []*Client
}

// framesPerTick returns how many steps of a stage make a tick. A slow room wakes, and its clients draw, between its ticks.
func framesPerTick(kind *host.Type) int {
	if !kind.Prompt {
		return 1
	}
	return (runner.WakeRate + kind.TickRate - 1) / kind.TickRate
}

// now is the links' clock. It runs on after a room has closed.
func (s *stage) now() time.Duration { return (&seat.Config{TickRate: s.rate}).Time(s.steps) }

func (s *stage) runClients() {
	for _, c := range s.clients {
		c.frame()
	}
}

// catchUp lets each client with no Link see all that has arrived, so that a test that is not about time need not wait for it to be drawn.
func (s *stage) catchUp() {
	for _, c := range s.clients {
		if c.link == (Link{}) && !c.Paused {
			c.controls.TellAll()
		}
	}
}

func (s *stage) run(d time.Duration) {
	s.t.Helper()
	for end := s.now() + d - time.Microsecond; s.now() < end; {
		s.step()
	}
	s.catchUp()
}

func (s *stage) until(limit time.Duration, done func() bool) {
	s.t.Helper()
	for end := s.now() + limit; !done(); s.step() {
		if s.now() >= end {
			s.t.Fatalf("what the test waited for did not happen in %v of simulated time", limit)
			return
		}
	}
	s.catchUp()
}
