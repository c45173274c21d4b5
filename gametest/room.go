// Package gametest steps a room tick by tick, with the server's own loop and
// limits, and with clients that decode the real wire bytes over simulated links.
// Time is simulated: ten minutes of play take a moment, and a seed always gives the same match.
//
// [Open] runs one room. [Serve] runs a whole server, for what spans rooms.
package gametest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/limits"
	"github.com/umpire/umpire/internal/replay"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/saves"
	"github.com/umpire/umpire/internal/wire"
)

var games = game.Internals(host.Door{})

// TB is the part of testing.TB that a room reports through.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// standalone stands in for a test, outside one.
type standalone struct{}

func (standalone) Helper()                           {}
func (standalone) Cleanup(func())                    {}
func (standalone) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

// A Room is a game's room under a test's control.
type Room struct {
	// Game is the room itself, to act on and inspect between steps.
	Game *game.Room
	// Refusals lists all that the room has refused. A test may clear it.
	Refusals []game.Refusal
	// Store is the room's database.
	Store *Store

	stage
	kind   *host.Type
	limits limits.Limits
	runner *runner.Room
	ledger *saves.Ledger // nil unless the type has saves
	ctx    context.Context
	seed   uint64
	clock  runner.Clock
	work   slowWork
	rules  game.Type // as the game gave it
	oracle *Oracle
	tape   *replay.Memory // nil unless it is recorded
	chosen settings
	params host.Values
	phase  uint64 // the tick that the room was restored at
	check  *check // nil outside CheckSnapshots
}

// An Option changes how a room opens.
type Option func(*settings)

type settings struct {
	seed     uint64
	log      *slog.Logger
	name     string
	params   []game.Value
	metadata map[string]string
	limits   umpire.Limits
	workTime time.Duration
	store    *Store
	recorded bool
	snapshot []byte
}

// WithSeed seeds the room's randomness and its links. The default is 1.
func WithSeed(seed uint64) Option { return func(s *settings) { s.seed = seed } }

// WithLog gives the room a logger. By default it logs nothing.
func WithLog(log *slog.Logger) Option { return func(s *settings) { s.log = log } }

// WithMetadata opens the room as if a client had asked for it with a filter.
func WithMetadata(metadata map[string]string) Option {
	return func(s *settings) { s.metadata = metadata }
}

// WithName opens the room as if server code had asked for it by a name.
func WithName(name string) Option { return func(s *settings) { s.name = name } }

// WithParams opens the room as if server code had made it with parameters.
func WithParams(params ...game.Value) Option { return func(s *settings) { s.params = params } }

// WithLimits opens the room under the limits that the game gives its server.
func WithLimits(l umpire.Limits) Option { return func(s *settings) { s.limits = l } }

// WithStore gives the room a database. By default it has an empty one of its own.
func WithStore(store *Store) Option { return func(s *settings) { s.store = store } }

// WithSlowWork holds back what is given to game.Room.Go for a span of simulated
// time, as a slow database would. What is still held when the test ends runs then.
func WithSlowWork(d time.Duration) Option { return func(s *settings) { s.workTime = d } }

// Open makes a room and runs its Setup. The room closes when the test ends.
// Work given to game.Room.Go runs at once by default, and its result on the next tick.
// A panic in the game's code fails the room, as on a server, and then passes to the test.
// Outside a test t may be nil, and then a failure panics.
func Open(t TB, kind game.Type, options ...Option) *Room {
	if t == nil {
		t = standalone{}
	}
	t.Helper()
	chosen := settings{seed: 1, log: slog.New(slog.DiscardHandler), store: NewStore()}
	for _, option := range options {
		option(&chosen)
	}
	r := &Room{Store: chosen.store, stage: stage{t: t}, seed: chosen.seed, chosen: chosen, work: slowWork{delay: chosen.workTime}}
	r.step = r.frame
	r.compile(kind)
	var limitsErr, paramsErr error
	r.limits, limitsErr = limits.New(limits.Settings(chosen.limits))
	r.params, paramsErr = games.Values(chosen.params)
	if err := errors.Join(limitsErr, paramsErr); err != nil {
		t.Fatalf("%v", err)
	}
	if err := limits.CheckFilter(chosen.metadata); err != nil {
		t.Fatalf("no client could open a room with that metadata: %v", err)
	}

	r.rate = r.kind.TickRate * framesPerTick(r.kind)
	ctx, cancel := context.WithCancel(context.Background())
	r.ctx = ctx
	r.openLedger(chosen.name, chosen.log)
	t.Cleanup(func() {
		defer cancel()
		r.runner.Close(host.Errorf(wire.CloseShutdown, "the test has ended"))
		r.writeSaves()
		r.work.runDue(math.MaxInt64)
		r.oracle.failIfBroken()
	})
	var restore *host.Restore
	if chosen.snapshot != nil {
		restore = &host.Restore{Data: chosen.snapshot}
	}
	r.launch(restore)
	r.clock = runner.NewClock(r.kind.TickRate, 0)
	return r
}

func (r *Room) compile(kind game.Type) {
	r.t.Helper()
	compiled, err := games.Compile(kind)
	if err != nil {
		r.t.Fatalf("%v", err)
	}
	open := compiled.Open
	compiled.Open = func(config host.Config) host.Room {
		opened := open(config)
		r.Game = games.RoomOf(opened)
		r.Game.OnRefusal(func(refusal game.Refusal) { r.Refusals = append(r.Refusals, refusal) })
		return opened
	}
	r.kind, r.rules = compiled, kind
}

// launch makes the runner and opens the room, from a snapshot unless that is nil.
func (r *Room) launch(restore *host.Restore) {
	r.t.Helper()
	chosen, questions := &r.chosen, exchange.New("test", nil)
	r.Store.keeper.Boards.Serve(questions)
	r.runner = runner.New(runner.Config{
		Type: r.kind,
		Room: host.Config{
			ID: "test", Invite: "TEST", Name: chosen.name, Params: r.params, Seed: &r.seed, Metadata: maps.Clone(chosen.metadata),
			Limits: r.limits.OfRoom(), Log: chosen.log, Context: r.ctx, Observer: observer{r}, Restore: restore,
		},
		Ledger: r.ledger.ForRunner(), Record: r.recorder(chosen.recorded),
		Transport: pipes{}, Broker: directory.NewRelay("test", nil, chosen.log), Exchange: questions,
		Go: func(work func()) { r.work.start(work, r.now()) }, OnPanic: func(cause any) { panic(cause) },
	})
	r.runner.Open()
	switch why := r.runner.Ending(); {
	case restore != nil && why != nil && why.Cause != nil:
		r.t.Fatalf("%v", why.Cause)
	case r.Game == nil:
		r.t.Fatalf("the room could not open: %v", why)
	}
	r.phase = r.Game.Tick() - r.runner.Turns()
}

// turns counts the room's ticks, over all its restarts. It goes on after the room has closed.
func (r *Room) turns() uint64 { return r.phase + r.runner.Turns() }

// pipes is the transport of simulated links, which move their bytes by themselves.
type pipes struct{}

func (pipes) Poll()  {}
func (pipes) Flush() {}
func (pipes) Close() {}

// Elapsed returns the simulated time since the room opened. It includes what a hitch made the room skip.
func (r *Room) Elapsed() time.Duration { return r.now() }

// Step runs one tick of the room, and then one frame of each client.
// After a Hitch, the room runs all the ticks that it catches up.
// A slow room and its clients also act some 60 times a second on the way to that tick. Run, Until and Join can stop there.
//
// A client sees what happens to an entity when it draws that moment. Sync, Run, Until
// and Join end by showing the clients that have no Link all that has arrived, and Step does not.
func (r *Room) Step() {
	r.t.Helper()
	for turns := r.turns(); r.turns() == turns; {
		r.frame()
	}
}

// frame is Step, or in a slow room one of the frames that make it up.
func (r *Room) frame() {
	r.t.Helper()
	defer r.writeSaves() // after a panic too
	r.passTime()
	// The links round a tick's time down to a nanosecond, and the room's clock rounds it up.
	now := r.now() + time.Nanosecond
	ticks := r.clock.Due(now)
	if !ticks {
		r.runner.Wake()
	}
	for r.clock.Due(now) {
		r.runner.TickAt(&r.clock, now)
	}
	r.runClients()
	r.redial()
	if ticks && r.check != nil {
		r.check.ticked()
	}
}

// Hitch lets a span of simulated time pass in which clients and links run on and
// the room runs no tick, as when a server is starved of processor time. In the next
// Step the room does what a server's would: it catches up 250 ms at once, and
// skips the rest. Hitches with no Step between them are one hitch.
func (r *Room) Hitch(d time.Duration) {
	r.t.Helper()
	for end := r.now() + d - time.Microsecond; r.now() < end; {
		r.passTime()
		r.runClients()
	}
}

func (r *Room) passTime() {
	r.steps++
	r.work.runDue(r.now())
}

// Sync steps to the end of the next sync frame.
func (r *Room) Sync() {
	r.t.Helper()
	for r.Step(); r.turns()%uint64(r.Game.FramesPerSync()) != 0; {
		r.Step()
	}
	r.catchUp()
}

// Run steps for a span of simulated time.
func (r *Room) Run(d time.Duration) {
	r.t.Helper()
	r.run(d)
}

// Until steps until done reports true, and fails the test if that takes longer than limit.
func (r *Room) Until(limit time.Duration, done func() bool) {
	r.t.Helper()
	r.until(limit, done)
}

// Drain tells the room, on its next tick, that the server is shutting down with some time left.
// It then seats nobody new, and closes when its last player leaves or the time is up.
func (r *Room) Drain(left time.Duration) { r.runner.Submit(runner.Drain{Left: left}) }
