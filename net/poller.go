package net

import (
	"math"
	"slices"
	"time"

	"github.com/gorilla/websocket"
)

// A Poller drives the sockets of one room, from that room's goroutine alone.
// The zero value is ready to use. A socket that has ended leaves by itself.
type Poller struct {
	// OnArrival, unless nil, is called when a socket has a message or has ended, so that a room need not poll often.
	// It runs on any goroutine, and must not block or use the socket. Set it before Add.
	OnArrival func()

	sockets  []*Socket
	fast     fastPath
	lastPoll time.Time
	closed   bool
}

// Add puts s in p's care for the rest of its life. What it has already received
// is kept. If p is closed, so is s.
func (p *Poller) Add(s *Socket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.added || s.driver == byReadFirst {
		panic("net: add a socket to one poller, once, after ReadFirst has returned")
	}
	s.added = true
	if p.closed {
		s.abandon()
		return
	}
	p.sockets = append(p.sockets, s)
	s.onArrival = p.OnArrival
	if s.open() && (p.OnArrival != nil || !p.fast.adopt(s)) {
		s.startGoroutines()
	}
}

// Poll takes in what has arrived, for Receive to give out, and keeps the
// sockets' time: it queues pings and ends those that have gone silent.
func (p *Poller) Poll() {
	now := time.Now()
	p.poll(now.Sub(p.lastPoll))
	p.lastPoll = now
}

func (p *Poller) poll(elapsed time.Duration) {
	p.sockets = slices.DeleteFunc(p.sockets, func(s *Socket) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		// An ended socket stays only to pace a backlog that is being received.
		if !s.open() && s.allowance > 0 && s.polled {
			s.allowance = math.MaxInt
			p.fast.forget(s)
			return true
		}
		s.advance(elapsed)
		return false
	})
	p.fast.read()
}

// Flush starts to write what was sent. What the kernel will not take yet waits.
func (p *Poller) Flush() {
	for _, s := range p.sockets {
		s.mu.Lock()
		switch {
		case len(s.out.unsent()) == 0:
		case s.driver == byTick:
			s.fd.flush(s)
		default:
			s.canWrite.Signal()
		}
		s.mu.Unlock()
	}
}

// Close closes the sockets that are still open with code 1001, and frees p. It
// does not wait for them: see [Socket.AfterEnd].
func (p *Poller) Close() {
	for _, s := range p.sockets {
		s.mu.Lock()
		s.abandon()
		s.mu.Unlock()
	}
	p.fast.close()
	*p = Poller{closed: true}
}

func (s *Socket) abandon() {
	s.allowance = math.MaxInt
	s.close(websocket.CloseGoingAway, "the room has closed")
}

// advance begins a tick, elapsed after the last one.
func (s *Socket) advance(elapsed time.Duration) {
	if !s.polled {
		s.polled, elapsed = true, 0
	}
	s.allowance = messagesPerPoll
	s.in.compact()
	if !s.open() {
		return
	}

	// A long gap between polls is the room's fault. It counts as one ping's worth
	// of silence, so a socket always gets several pings to answer.
	timeout := s.upgrader.config.SilenceTimeout
	pingInterval := timeout / pingsPerTimeout
	s.frameRate.fill(elapsed, elapsed > pingInterval)
	s.byteRate.fill(elapsed, elapsed > pingInterval)
	elapsed = min(elapsed, pingInterval)

	if !s.in.full() { // or else we are not listening
		s.silence += elapsed
		s.canRead.Signal()
	}
	// A peer that sends but never reads would otherwise hold its backlog for ever.
	s.blocked += elapsed
	if len(s.out.unsent()) < smallBacklog {
		s.blocked = 0
	}
	if s.silence >= timeout || s.blocked > timeout {
		s.loseLink()
		return
	}
	if s.sincePing += elapsed; s.sincePing >= pingInterval {
		s.sincePing = 0
		s.writeControl(websocket.PingMessage, nil)
		s.in.shrink()
		s.out.shrink()
	}
}
