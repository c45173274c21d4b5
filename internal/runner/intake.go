package runner

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/inspector"
	"github.com/umpire/umpire/internal/wire"
)

// A room's play is a function of its seed, of the steps and wakes that it has run, and of three things:
//   - the inputs that pass through Room.take, its end among them;
//   - what arrives on the links that take hands to it with each Join;
//   - the answers of Room.publish, which alone reach it in the middle of a step.
//
// Nothing else may change a room from outside. Package replay logs all of it, as it crosses host.Room and host.Config.

// An Input is something that enters a room between two steps.
type Input interface{ input() }

// The inputs that a host submits.
type (
	// A Join asks for a seat. Its Watcher hears nothing if the room ends before taking it.
	Join struct{ host.Join }
	// A Kick ends the seat of a key, if there is one.
	Kick struct {
		Key string
		Why *host.CloseError
	}
	// A Reserve holds seats for players who are to come.
	Reserve struct{ host.Reserve }
	// An Unreserve gives up the seat that is held under a key.
	Unreserve struct{ Key string }
	// A Send moves players to another room.
	Send struct{ host.Send }
	// A Drain says that the server will stop, with some time left.
	Drain struct{ Left time.Duration }
	// Saved is news from the room's ledger.
	Saved struct{ host.SaveNews }
)

// The inputs that the runner makes.
type (
	notice struct{ wire.Notice }
	end    struct{ why *host.CloseError }
	skip   struct{ lost time.Duration } // real time that will not be caught up
	late   struct{ by time.Duration }   // real time that will
	posted struct{ run func() }         // from game.Room.Post, or by the room itself
	result struct{ run func() }         // of slow work
	mail   struct {                     // from game.Task.Post
		task string
		data []byte
	}
	message struct { // on a topic
		topic  string
		data   []byte
		serial uint64
	}
	answer struct { // from the server, to a question
		serial uint64
		data   []byte
		err    error
	}
	visit struct{ run func() } // changes the room only by calling take
)

func (Join) input()      {}
func (Kick) input()      {}
func (Reserve) input()   {}
func (Unreserve) input() {}
func (Send) input()      {}
func (Drain) input()     {}
func (Saved) input()     {}
func (notice) input()    {}
func (end) input()       {}
func (skip) input()      {}
func (late) input()      {}
func (posted) input()    {}
func (mail) input()      {}
func (result) input()    {}
func (message) input()   {}
func (answer) input()    {}
func (visit) input()     {}

// take applies an input, on the room's goroutine.
func (r *Room) take(in Input) {
	switch in.(type) {
	case posted, result, message, answer:
		if r.game.Status().Over {
			return
		}
	}
	switch in.(type) {
	case visit, skip, late, notice: // these run none of the game's code
	case end: // and no step follows this
	default:
		r.awake = r.config.Type.FramesPerSync + 1
		if r.config.Type.Prompt {
			r.game.Stir()
		}
	}
	switch in := in.(type) {
	case Join:
		in.Conn = r.probe.Watch(in.Conn)
		r.game.Join(in.Join)
	case Kick:
		r.game.Kick(in.Key, in.Why)
	case Reserve:
		r.game.Reserve(in.Reserve)
	case Unreserve:
		r.game.Unreserve(in.Key)
	case Send:
		r.game.Send(in.Send)
	case Drain:
		r.game.Drain(in.Left)
	case Saved:
		r.game.Saved(in.SaveNews)
	case end:
		if r.away {
			r.game.Abandon(host.ErrRestarting)
		} else {
			r.game.Close(in.why)
		}
	case notice:
		r.game.Notify(in.Notice)
	case late:
		r.game.Late(in.by)
	case skip:
		r.game.Skip(in.lost)
	case posted:
		in.run()
	case result:
		in.run()
	case mail:
		r.game.Mail(in.task, in.data)
	case message:
		r.deliver(in)
	case answer:
		r.questions.take(in)
	case visit:
		in.run()
	}
}

// takeInputs applies what has been submitted so far. What that submits waits for the next turn.
func (r *Room) takeInputs() {
	batch := r.inbox.swap()
	for _, in := range batch {
		r.take(in)
	}
	clear(batch)
}

// Submit has the room take an input before a later step, unless it ends first.
func (r *Room) Submit(in Input) {
	if !r.inbox.put(in) && r.Stop(host.ErrRoomFailed) {
		r.log.Error("the room failed: too many posted functions are waiting", "limit", maxPending)
	}
	r.Nudge()
}

// A Visitor is a room between two steps, for the length of a Visit.
type Visitor struct{ room *Room }

// Take applies an input at once.
func (v Visitor) Take(in Input) { v.room.take(in) }

// Inspected returns the room for its inspector, which only reads it.
func (v Visitor) Inspected() (host.Inspected, *inspector.Probe) { return v.room.game, v.room.probe }

// Visit runs f on the room's goroutine between steps, and waits for it. It
// reports false, and f never runs, if the room or ctx ends first.
func (r *Room) Visit(ctx context.Context, f func(Visitor)) bool {
	var claimed atomic.Bool // by the room to run f, or by the caller to give up
	ran := make(chan struct{})
	r.Submit(visit{func() {
		if claimed.CompareAndSwap(false, true) {
			defer close(ran)
			f(Visitor{r})
		}
	}})
	select {
	case <-ran:
	case <-r.done:
	case <-ctx.Done():
	}
	gaveUp := claimed.CompareAndSwap(false, true)
	if !gaveUp {
		<-ran
	}
	return !gaveUp
}

// publish is game.Topic.Publish. Its answer depends on other rooms and on the directory.
func (r *Room) publish(topic string, data []byte) error { return r.config.Broker.Publish(topic, data) }

// post is game.Room.Post.
func (r *Room) post(f func()) {
	if f != nil {
		r.Submit(posted{f})
	}
}

// mail is game.Task.Post.
func (r *Room) mail(task string, data []byte) { r.Submit(mail{task, data}) }

// startWork is game.Room.Go and game.Task.Go.
func (r *Room) startWork(work func() host.Outcome, then func(host.Outcome)) {
	r.start(func() {
		outcome := work()
		r.Submit(result{func() { then(outcome) }})
	})
}

// start runs slow work. Work past the bound still starts, since it may be a failing room's last save.
func (r *Room) start(work func()) {
	if r.working.Load() >= maxPending && r.Stop(host.ErrRoomFailed) {
		r.log.Error("the room failed: too much of its Go work is unfinished", "limit", maxPending)
	}
	r.working.Add(1)
	r.config.Go(func() {
		defer r.working.Add(-1)
		defer r.failOnPanic()
		work()
	})
}
