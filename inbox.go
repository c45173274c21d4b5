package umpire

import (
	"context"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/umpire/umpire/internal/wire"
)

// maxPending bounds a room's posted functions, and separately its unfinished
// Go work. Blocking could deadlock the room and dropping would lose results
// unseen, so a room that passes it fails.
const maxPending = 1 << 16

// An inbox is how other goroutines reach a room.
type inbox struct {
	mu      sync.Mutex
	posted  []func()
	ending  *refusal     // why the room is to end, or has; nothing is posted after it is set
	running []func()     // the room's own; swapped with posted
	working atomic.Int32 // unfinished Go work
	unheard atomic.Int32 // topics' messages among posted
}

// post runs f on the room's goroutine before a later step, unless the room ends first.
func (r *room) post(f func()) {
	if !r.offer(f) && r.stop(errRoomFailed) {
		r.log.Error("the room failed: too many posted functions are waiting", "limit", maxPending)
	}
}

func (r *room) offer(f func()) bool {
	r.inbox.mu.Lock()
	defer r.inbox.mu.Unlock()
	if r.inbox.ending != nil || len(r.inbox.posted) >= maxPending {
		return false
	}
	r.inbox.posted = append(r.inbox.posted, f)
	return true
}

// visit runs f on the room's goroutine between steps, and waits for it. It
// reports false, and f never runs, if the room or ctx ends first.
func (r *room) visit(ctx context.Context, f func()) bool {
	var claimed atomic.Bool
	ran := make(chan struct{})
	r.post(func() {
		if claimed.CompareAndSwap(false, true) {
			defer close(ran)
			f()
		}
	})
	select {
	case <-ran:
	case <-r.ctx.Done():
	case <-ctx.Done():
	}
	if claimed.CompareAndSwap(false, true) {
		return false
	}
	<-ran
	return true
}

// work runs a game's slow function on a goroutine of its own, and posts what it returns.
func (r *room) work(slow func() (then func())) {
	if r.inbox.working.Add(1) > maxPending {
		if r.stop(errRoomFailed) {
			r.log.Error("the room failed: too much of its Go work is unfinished", "limit", maxPending)
		}
		return
	}
	r.server.tasks.Go(func() {
		defer r.inbox.working.Add(-1)
		defer r.failOnPanic()
		if then := slow(); then != nil {
			r.post(then)
		}
	})
}

var errRoomFailed = &refusal{wire.CloseRoomFailed, "the room hit a fault and had to close"}

// failOnPanic, when deferred, turns a panic into the end of this room alone.
func (r *room) failOnPanic() {
	if cause := recover(); cause != nil {
		r.log.Error("the room panicked", "panic", cause, "stack", string(debug.Stack()))
		r.stop(errRoomFailed)
	}
}

// stop asks the room to end before its next step, and reports whether it was the first to.
func (r *room) stop(why *refusal) bool {
	r.inbox.mu.Lock()
	defer r.inbox.mu.Unlock()
	if r.inbox.ending != nil {
		return false
	}
	r.inbox.ending, r.inbox.posted = why, nil
	return true
}

// ending returns why the room is to end, or nil.
func (r *room) ending() *refusal {
	r.inbox.mu.Lock()
	defer r.inbox.mu.Unlock()
	return r.inbox.ending
}

// runPosted runs what has been posted so far. What those functions post waits for the next tick.
func (r *room) runPosted() {
	in := &r.inbox
	in.mu.Lock()
	in.posted, in.running = in.running[:0], in.posted
	in.mu.Unlock()
	for _, f := range in.running {
		f()
	}
	clear(in.running)
}
