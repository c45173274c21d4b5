// Package runner is one room's life: its clock, its inbox, and the only tick loop.
// The server and package gametest both run rooms with it, and differ only in their
// links and in who calls [Room.TickAt].
//
// All that enters a room from outside passes through intake.go.
package runner

import (
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/fault"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/inspector"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/replay"
	"github.com/umpire/umpire/internal/wire"
)

// overloadNoticeGap is the least time between an overloaded room's notices.
const overloadNoticeGap = 5 * time.Second

// A Transport moves the bytes of a room's links.
type Transport interface {
	// Poll takes in what has arrived, before a step.
	Poll()
	// Flush writes what the step sent.
	Flush()
	// Close frees the transport once the room has closed its links.
	Close()
}

// Config is what a room needs from whoever runs it.
type Config struct {
	Type *host.Type
	// Room needs its Log and Context. The runner fills in its functions and Topics.
	Room      host.Config
	Transport Transport
	Broker    Broker
	Exchange  *exchange.Exchange
	Inspector *inspector.Inspector // may be nil
	Ledger    Ledger               // nil unless the type has saves
	Keeping   Keeping              // nil unless the room can be stored

	// Record, unless nil, gives the room's recording somewhere to go.
	Record func(recording.Header, *slog.Logger) recording.Sink
	// Go starts the game's slow work.
	Go func(work func())
	// OnStatus, unless nil, gets the room's status after Setup, and after each tick that changes it.
	OnStatus func(host.Status)
	// OnPanic, unless nil, gets each panic of the game's code, while its stack is still there.
	OnPanic func(cause any)
}

// A Room runs one game.Room. One goroutine owns it, and calls either Run, or
// Open, Tick and Close. Any goroutine may call the other methods.
type Room struct {
	config   Config
	log      *slog.Logger
	recorder *replay.Recorder // nil unless the room is recorded
	inbox    inbox
	working  atomic.Int32 // unfinished slow work
	paused   atomic.Bool
	loading  atomic.Bool // it is waiting for the store
	turns    atomic.Uint64
	done     chan struct{}
	nudged   chan struct{} // nil unless the room is Prompt

	// The room's goroutine owns the rest.
	game       host.Room
	probe      *inspector.Probe // nil while the inspector is off
	topics     map[string]*topic
	questions  questions
	closed     bool
	resting    *resting      // nil unless it is being put away
	away       bool          // it is in the store, so it ends with none of the game's hooks
	awake      int           // ticks that it steps even if paused
	version    uint64        // of the last Status reported
	lost       time.Duration // skipped since the last overload notice
	nextNotice time.Duration // the earliest time for another, on the room's Clock
}

// New returns a room that already takes inputs. They wait for its first tick.
func New(config Config) *Room {
	var nudged chan struct{}
	if config.Type.Prompt {
		nudged = make(chan struct{}, 1)
	}
	var recorder *replay.Recorder
	if config.Record != nil {
		header := replay.HeaderOf(config.Type, config.Room)
		recorder = replay.NewRecorder(header, config.Record(header, config.Room.Log))
	}
	return &Room{
		recorder: recorder, config: config, log: config.Room.Log, done: make(chan struct{}), nudged: nudged,
		topics: map[string]*topic{}, questions: questions{waiting: map[uint64]func([]byte, error){}},
	}
}

// Run opens the room, ticks it in real time until it ends, and closes it. Ticks
// are counted from epoch, which all of a server's rooms share.
func (r *Room) Run(epoch time.Time) {
	defer r.Close(host.ErrRoomFailed) // the reason counts only if the game's code called runtime.Goexit
	r.Open()
	clock := NewClock(r.config.Type.TickRate, time.Since(epoch))
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	for r.Ending() == nil {
		if r.config.Type.Prompt {
			r.doze(&clock, epoch, alarm)
		}
		time.Sleep(clock.wait(time.Since(epoch)))
		r.TickAt(&clock, time.Since(epoch))
	}
}

// TickAt runs a clock's next tick, which is due at now. A room that is too late
// to catch up first skips the ticks that it will not run.
func (r *Room) TickAt(clock *Clock, now time.Duration) {
	if skipped := clock.advance(now); skipped > 0 {
		r.skip(skipped, now)
	}
	if behind := -clock.wait(now); behind > minLate {
		r.take(late{behind})
	}
	r.Tick()
}

// Open runs the game's Setup.
func (r *Room) Open() {
	config := r.config.Room
	config.Post, config.Go, config.Ask, config.Panicked, config.Topics = r.post, r.startWork, r.ask, r.panicked, topics{r}
	config.Later, config.Mail, config.Survived = r.post, r.mail, r.survived
	if !r.loadSnapshot(&config) || !r.loadSaves(&config) {
		return
	}
	r.probe = r.config.Inspector.Probe(r.config.Type.Name, &config)
	r.game = r.recorder.Open(r.config.Type, config)
	status := r.game.Status()
	if why := r.opened(&config, status.Closed); why != nil {
		r.Stop(why)
		return
	}
	r.report(status)
}

// Tick is one turn of the room: it takes its inputs, polls its links, steps and
// flushes. It allocates nothing while nobody comes or goes. A panic of the game's
// code ends the room, and a room that is ending closes instead of stepping.
func (r *Room) Tick() {
	r.turns.Add(1)
	r.Wake() // so that a call is answered alike whenever it comes
	if r.Ending() == nil {
		r.probe.Tick(r.tick)
	}
	if why := r.Ending(); why != nil {
		r.Close(why)
	}
}

func (r *Room) tick() {
	defer r.failOnPanic()
	r.probe.Time("(posted)", r.takeInputs)
	if r.Ending() != nil || r.paused.Load() && r.awake == 0 {
		return
	}
	r.awake = max(r.awake-1, 0)
	r.play(r.game.Step)
	if r.resting != nil && r.Ending() == nil {
		r.tryRest()
	}
}

// play runs the game between polling and flushing.
func (r *Room) play(run func()) {
	r.probe.Time("(receive)", r.config.Transport.Poll)
	run()
	if status := r.game.Status(); status.Closed != nil {
		r.Stop(status.Closed)
	} else if status.Version != r.version {
		r.report(status)
	}
	r.probe.Time("(send)", r.config.Transport.Flush)
}

func (r *Room) report(status host.Status) {
	r.version = status.Version
	if r.config.OnStatus != nil {
		r.config.OnStatus(status)
	}
}

// skip gives up on time that the room is too far behind to play.
func (r *Room) skip(lost, now time.Duration) {
	r.take(skip{lost})
	r.probe.Skipped(lost)
	r.lost += lost
	if now < r.nextNotice {
		return
	}
	r.log.Warn("the room is overloaded, and skipped ticks", "lost", r.lost.Round(time.Millisecond))
	r.take(notice{wire.Notice{Kind: "overload", Message: "The server is running behind."}})
	r.lost, r.nextNotice = 0, now+overloadNoticeGap
}

// Close ends the room's links, runs the game's last hooks and frees what the room
// held. An earlier Stop's reason takes precedence. It does nothing the second time.
func (r *Room) Close(why *host.CloseError) {
	r.Stop(why)
	if r.closed {
		return
	}
	r.closed = true
	defer close(r.done)
	defer r.config.Transport.Close()
	defer r.leaveTopics()
	defer r.closeLedger()

	why = r.Ending()
	defer r.recorder.Finish(why)
	if why == host.ErrRoomFailed {
		r.probe.Failed()
	}
	if r.game != nil {
		r.take(end{why})
	}
}

// Stop asks the room to end before its next step, and reports whether it was the first to.
func (r *Room) Stop(why *host.CloseError) bool { return r.inbox.close(why) }

// GiveUp fails a room whose goroutine is stuck, and ends its recording.
func (r *Room) GiveUp() {
	r.Stop(host.ErrRoomFailed)
	r.recorder.Stuck()
}

// Flush has the recording take what it would at the end of this second.
func (r *Room) Flush() { r.recorder.Flush() }

// Ending returns why the room is to end or has ended, or nil.
func (r *Room) Ending() *host.CloseError { return r.inbox.closed() }

// SetPaused stops the room's time, or starts it again. A paused room still takes its inputs, and
// steps past a sync after each, so that the events and endings that one set off do not pile up.
func (r *Room) SetPaused(paused bool) { r.paused.Store(paused) }

// Turns counts the calls of Tick. It stands still while the game's code is blocked.
func (r *Room) Turns() uint64 { return r.turns.Load() }

// failOnPanic, when deferred, turns a panic into the end of this room alone.
func (r *Room) failOnPanic() {
	if cause := recover(); cause != nil {
		r.panicked(cause)
	}
}

func (r *Room) survived(what string, cause any) {
	fault.Log(r.log, what, fmt.Sprint(cause))
	r.recorder.Keep("a panic")
	if r.config.OnPanic != nil {
		r.config.OnPanic(cause)
	}
}

func (r *Room) panicked(cause any) {
	fault.Log(r.log, "the room panicked", fmt.Sprint(cause))
	r.recorder.Panicked()
	r.closeLedger() // at once, since the room may have been stopped for another reason, and would then save what the panic cut short
	r.Stop(host.ErrRoomFailed)
	if r.config.OnPanic != nil {
		r.config.OnPanic(cause)
	}
}
