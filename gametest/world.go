package gametest

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/runner"
)

const (
	// turns is how far a step runs past its tick. Each room ticks a nanosecond after
	// the one that opened before it, so that no two run at once and their order is fixed.
	turns = time.Millisecond
	// lingering is the time that goroutines have to end, once the servers have closed.
	lingering = time.Minute
)

// A world is the servers of one test, and the network that leads to them.
type world struct {
	stage
	start      time.Time
	servers    []*Server
	bridges    []*bridge
	identities sync.Map // umpire.Identity by token, of the clients that join with As

	mu      sync.Mutex // guards the rest, which the servers' goroutines write
	rooms   []*hosted  // that have not closed, oldest first
	byID    map[string]*hosted
	opened  int
	failure error // the first panic that the test has not been told of
}

// A hosted room is one that a server has opened.
type hosted struct {
	server *Server
	kind   *host.Type
	runner *runner.Room
	game   *game.Room // nil until Setup has returned
	closed bool
}

func inBubble() (inside bool) {
	defer func() { inside = recover() == nil }()
	synctest.Wait()
	return true
}

func newWorld(t TB, types rooms.Types) *world {
	w := &world{stage: stage{t: t}, start: time.Now(), byID: map[string]*hosted{}}
	for _, kind := range types {
		w.rate = max(w.rate, kind.TickRate*framesPerTick(kind))
	}
	w.step = w.advance
	t.Cleanup(w.close)
	return w
}

// launch makes a room's runner, with a seed and a turn that follow from how many rooms came before it.
func (w *world) launch(s *Server, config runner.Config) (*runner.Room, time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	number := w.opened
	w.opened++
	r := &hosted{server: s, kind: config.Type}
	watched := *r.kind
	watched.Open = func(c host.Config) host.Room {
		opened := r.kind.Open(c)
		r.game = games.RoomOf(opened)
		return opened
	}
	config.Type, config.Room.Seed = &watched, new(s.Seed+uint64(number)<<32)
	config.Transport = closeWatcher{config.Transport, &r.closed}
	config.OnPanic = func(cause any) { w.panicked(fmt.Sprintf("a room of type %q", r.kind.Name), cause) }
	r.runner = runner.New(config)
	w.rooms, w.byID[config.Room.ID] = append(w.rooms, r), r
	return r.runner, w.start.Add(time.Duration(number) % turns)
}

// A closeWatcher notes when a room has run the last of the game's code.
type closeWatcher struct {
	runner.Transport
	closed *bool
}

func (c closeWatcher) Close() {
	c.Transport.Close()
	*c.closed = true
}

// running waits until the servers have nothing more to do at this instant, and returns the rooms that have not closed.
func (w *world) running() []*hosted {
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.rooms = slices.DeleteFunc(w.rooms, func(r *hosted) bool { return r.closed })
	return w.rooms
}

func (w *world) room(id string) *hosted {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.byID[id]
}

// keepUp counts the time for which the test has waited without stepping.
func (w *world) keepUp() {
	w.steps = max(w.steps, uint64(time.Since(w.start).Seconds()*float64(w.rate)))
}

// advance is one step: what has crossed the links reaches the servers, their rooms tick, and the clients answer.
func (w *world) advance() {
	w.t.Helper()
	w.keepUp()
	w.steps++
	for _, r := range w.running() {
		// A sleep orders nothing for the race detector. This takes a lock that the
		// room takes before it ticks, and so puts all that the test has done before that.
		_ = r.runner.Ending()
	}
	w.bridges = slices.DeleteFunc(w.bridges, func(b *bridge) bool { return !b.carryUp(w.now()) })
	time.Sleep(time.Until(w.start.Add(w.now() + turns)))
	synctest.Wait()
	w.failIfPanicked()
	for _, b := range w.bridges {
		b.carryDown(w.now())
	}
	w.runClients()
}

// panicked must be called while the panic's stack is still there.
func (w *world) panicked(where string, cause any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure == nil {
		w.failure = fmt.Errorf("%s panicked: %v\n\n%s", where, cause, debug.Stack())
	}
}

func (w *world) failIfPanicked() {
	w.mu.Lock()
	failure := w.failure
	w.failure = nil
	w.mu.Unlock()
	if failure != nil {
		w.t.Helper()
		w.t.Fatalf("%v", failure)
	}
}

// close ends every goroutine that the world began, as synctest requires.
func (w *world) close() {
	for _, r := range w.running() {
		r.runner.Stop(host.ErrShutdown) // before the links end, so that the game sees no drops
	}
	for _, b := range w.bridges {
		b.cut()
	}
	var errs []error
	for _, s := range w.servers {
		errs = append(errs, s.Close(), s.web.Close())
	}
	time.Sleep(lingering)
	w.failIfPanicked()
	if err := errors.Join(errs...); err != nil {
		w.t.Fatalf("%v", err)
	}
}
