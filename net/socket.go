package net

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// stream is what goroutines need of a connection.
type stream interface {
	io.ReadWriteCloser
	SetDeadline(time.Time) error
	SetReadDeadline(time.Time) error
	SetWriteDeadline(time.Time) error
}

// driver says who moves a socket's bytes.
type driver uint8

const (
	byNobody     driver = iota // not yet added to a poller
	byReadFirst                // the HTTP handler
	byGoroutines               // the portable path, and every closing socket
	byTick                     // the fast path
)

// A Socket is one client's WebSocket. Receive belongs to the goroutine that
// polls it; Send, SendPart, Close, Closed, Answered and AfterEnd may be called from any.
type Socket struct {
	upgrader *Upgrader

	mu       sync.Mutex // guards the rest; never held while blocking
	canRead  sync.Cond  // wakes the reader goroutine
	canWrite sync.Cond  // wakes the writer goroutine

	driver driver
	conn   stream     // unless byTick
	fd     descriptor // if byTick

	gorilla *websocket.Conn
	passed  bytes.Buffer // what gorilla reads next
	decoder decoder
	held    []byte // read, but not yet decoded: see receive
	in      inbox
	out     outbox

	frameRate, byteRate bucket
	allowance           int           // messages that Receive may give before the next Poll
	added, polled       bool          // by a Poller
	silence, sincePing  time.Duration // in time that the room was polling
	blocked             time.Duration // likewise, since the kernel last took output that waits
	pongs               int           // queued since the outbox was last empty

	code       int  // the close code; zero while open
	answered   bool // a close frame came after ours
	readEnded  bool // nothing more will arrive
	writeEnded bool // nothing more can be written
	released   bool // the connection is closed
	afterEnd   []func()
	onArrival  func() // its Poller's
}

func newSocket(u *Upgrader) *Socket {
	c := &u.config
	s := &Socket{
		upgrader:  u,
		frameRate: newBucket(c.MessagesPerSecond, c.Burst, 1),
		byteRate:  newBucket(c.BytesPerSecond, c.Burst, c.MaxMessageBytes+maxHeaderSize),
		allowance: messagesPerPoll,
	}
	s.canRead.L, s.canWrite.L = &s.mu, &s.mu
	return s
}

// Receive returns the next whole message, valid until the next Receive or Poll.
// It never blocks. It gives at most 128 messages a Poll; the rest wait.
func (s *Socket) Receive() ([]byte, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.in.empty() || s.allowance == 0 {
		return nil, false
	}
	s.allowance--
	return s.in.pop(), true
}

// Send queues a copy of msg, which goes out with the next Flush, ReadFirst or
// Close. It never blocks, and discards msg once the socket is closed.
func (s *Socket) Send(msg []byte) { s.send(msg, false) }

// SendPart is Send for a message that is one piece of something larger. Towards
// Config.MaxUnsentBytes, the pieces count as one message with the Send that ends them.
func (s *Socket) SendPart(msg []byte) { s.send(msg, true) }

func (s *Socket) send(msg []byte, more bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limitUnsent(len(msg))
	s.out.parts += len(msg) + maxHeaderSize
	if !more {
		s.out.parts = 0
	}
	if s.open() {
		s.out.buf = appendMessage(s.out.buf, msg)
		s.upgrader.messagesOut.Add(1)
	}
}

// Unsent returns how many bytes of output the kernel has not yet taken.
func (s *Socket) Unsent() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.out.unsent())
}

// Close flushes what was sent, sends a close frame and awaits the reply, all in
// the background and within Config.CloseTimeout. The reason is cut to 123
// bytes. A backlog over 1 MiB is dropped instead of flushed, as is any with code
// 4014 (replaced). Code 1006, which no frame may carry, drops the link at once.
// Closing a socket that has ended does nothing.
func (s *Socket) Close(code int, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.close(code, reason)
}

// Closed reports whether the socket has ended and its messages have all been
// received. The code is that of whoever closed first, or 1006 for a lost link.
func (s *Socket) Closed() (code int, closed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open() || !s.in.empty() {
		return 0, false
	}
	return s.code, true
}

// Answered reports whether the socket was closed with a code, and the peer has sent its own close frame since.
func (s *Socket) Answered(code int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.answered && s.code == code
}

// AfterEnd has f called once, when the closing is over and the connection is
// released. It runs on the socket's last goroutine, or at once if that is past.
func (s *Socket) AfterEnd(f func()) {
	s.mu.Lock()
	released := s.released
	if !released {
		s.afterEnd = append(s.afterEnd, f)
	}
	s.mu.Unlock()
	if released {
		f()
	}
}

func (s *Socket) open() bool { return s.code == 0 }

// limitUnsent closes the socket unless it has room for a message of n bytes.
func (s *Socket) limitUnsent(n int) {
	unsent := len(s.out.unsent())
	s.out.largest = max(min(s.out.largest, unsent), s.out.parts+n)
	if limit := s.upgrader.config.MaxUnsentBytes; s.open() && unsent+n-s.out.largest > limit {
		s.out.dropBacklog()
		s.close(closeTooSlow, fmt.Sprintf("too slow: over the limit of %d unsent bytes", limit))
	}
}

func (s *Socket) close(code int, reason string) {
	switch {
	case !s.open():
		return
	case code < 1000 || code > 4999 || code == 1004 || code > 1013 && code < 3000:
		panic(fmt.Sprintf("net: close code %d cannot be sent; use one from 4000 to 4999", code))
	case code == websocket.CloseAbnormalClosure:
		s.readEnded, s.writeEnded = true, true
	default:
		if code == closeReplaced || len(s.out.unsent()) > maxParting {
			s.out.dropBacklog()
		}
		const maxReason = maxControlPayload - 2
		reason = strings.ToValidUTF8(reason, "\uFFFD")
		reason = strings.ToValidUTF8(reason[:min(len(reason), maxReason)], "")
		s.writeControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason))
	}
	s.end(code)
}

func (s *Socket) writeControl(opcode int, payload []byte) {
	_ = s.gorilla.WriteMessage(opcode, payload) // the shim takes everything
}

// end records the close code and leaves the rest to goroutines, so that closing
// needs nothing more from the room.
func (s *Socket) end(code int) {
	s.code = code
	s.announce()
	if cap(s.out.buf) > maxParting {
		s.out.dropWritten()
	}
	if s.driver == byReadFirst {
		_ = s.conn.SetReadDeadline(longAgo) // ReadFirst ends the socket as it returns
		return
	}
	if s.driver == byTick {
		s.conn = s.fd.toStream()
	}
	deadline := time.Now().Add(s.upgrader.config.CloseTimeout)
	if code == websocket.CloseAbnormalClosure {
		deadline = longAgo
	}
	_ = s.conn.SetDeadline(deadline)
	s.startGoroutines()
	s.canRead.Signal()
	s.canWrite.Signal()
}

// announce tells a Poller that wants to know that there is something to receive, or that the socket has ended.
func (s *Socket) announce() {
	if s.onArrival != nil {
		s.onArrival()
	}
}

// loseLink notes that reading failed.
func (s *Socket) loseLink() {
	s.readEnded = true
	s.close(websocket.CloseAbnormalClosure, "")
}
