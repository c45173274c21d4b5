// Package link simulates a network between a client and a room. Like TCP, a
// link delays and bunches messages, and never drops or reorders them.
package link

import (
	"math/rand/v2"
	"slices"
	"time"
)

// A Profile describes a link. The zero Profile delivers at once.
type Profile struct {
	Delay      time.Duration // one way
	Jitter     time.Duration // the mean of an exponential delay added to each message
	Stall      time.Duration // how long both directions stop for
	StallEvery time.Duration // the mean time between stalls; each is within half of it
	Uplink     *Trace        // when the client's packets may cross, if recorded
	// BytesPerSecond is what the link carries to the client, or 0 for any amount.
	BytesPerSecond int
}

// Profiles are the named links.
var Profiles = map[string]Profile{
	"broadband": {Delay: 20 * time.Millisecond, Jitter: 5 * time.Millisecond},
	"wifi":      {Delay: 40 * time.Millisecond, Jitter: 15 * time.Millisecond, Stall: 150 * time.Millisecond, StallEvery: 10 * time.Second},
	"mobile":    {Delay: 75 * time.Millisecond, Jitter: 30 * time.Millisecond, Stall: 600 * time.Millisecond, StallEvery: 10 * time.Second},
}

// A Model decides when each message of one link arrives.
type Model struct {
	profile              Profile
	random               *rand.Rand
	stallStart, stallEnd time.Duration
	heldUntil            time.Duration
	lastUp, lastDown     time.Duration
	downFree             time.Duration // when the last of the server's messages has set out whole
	packets              packets
}

// NewModel returns a link that comes up at a time.
func NewModel(p Profile, seed uint64, now time.Duration) *Model {
	return &Model{profile: p, random: rand.New(rand.NewPCG(seed, 1)), stallEnd: now, packets: packets{trace: p.Uplink, start: now}}
}

// Hold stops both directions until a time, on top of the profile's own stalls.
func (m *Model) Hold(until time.Duration) { m.heldUntil = until }

// Up returns when a client's message of a size arrives.
func (m *Model) Up(now time.Duration, size int) time.Duration {
	m.lastUp = max(m.lastUp, m.packets.cross(m.leave(now), size)+m.flight())
	return m.lastUp
}

// Down returns when a server's message of a size arrives.
func (m *Model) Down(now time.Duration, size int) time.Duration {
	left := m.leave(now)
	if rate := m.profile.BytesPerSecond; rate > 0 {
		left = max(left, m.downFree) + time.Duration(size)*time.Second/time.Duration(rate)
		m.downFree = left
	}
	m.lastDown = max(m.lastDown, left+m.flight())
	return m.lastDown
}

// leave returns when a message sent now sets out.
func (m *Model) leave(now time.Duration) time.Duration {
	if p := m.profile; p.Stall > 0 && p.StallEvery > 0 {
		for now >= m.stallEnd {
			m.stallStart = m.stallEnd + time.Duration(float64(p.StallEvery)*(0.5+m.random.Float64()))
			m.stallEnd = m.stallStart + p.Stall
		}
		if now >= m.stallStart {
			now = m.stallEnd
		}
	}
	return max(now, m.heldUntil)
}

func (m *Model) flight() time.Duration {
	return m.profile.Delay + time.Duration(m.random.ExpFloat64()*float64(m.profile.Jitter))
}

// A Pipe is an in-memory connection, which a room uses as a host.Conn. One goroutine uses both ends.
type Pipe struct {
	model    *Model
	now      func() time.Duration
	up, down lane
}

// A lane is one direction's messages, and then perhaps its close.
type lane struct {
	messages []message
	closed   bool
	code     int
	reason   string
	closedAt time.Duration
}

type message struct {
	data    []byte
	arrives time.Duration
}

func (l *lane) receive(now time.Duration) (msg message, ok bool) {
	if len(l.messages) == 0 || l.messages[0].arrives > now {
		return message{}, false
	}
	msg, l.messages = l.messages[0], l.messages[1:]
	return msg, true
}

func (l *lane) close(code int, reason string, at time.Duration) {
	if !l.closed {
		l.closed, l.code, l.reason, l.closedAt = true, code, reason, at
	}
}

func (l *lane) ended(now time.Duration) bool {
	return l.closed && len(l.messages) == 0 && now >= l.closedAt
}

// NewPipe returns a connection over a link, on a clock.
func NewPipe(model *Model, now func() time.Duration) *Pipe { return &Pipe{model: model, now: now} }

// Receive returns the client's next message that has arrived.
func (p *Pipe) Receive() ([]byte, bool) {
	msg, ok := p.up.receive(p.now())
	return msg.data, ok
}

// Send sends to the client.
func (p *Pipe) Send(msg []byte) {
	if !p.down.closed {
		p.down.messages = append(p.down.messages, message{slices.Clone(msg), p.model.Down(p.now(), len(msg))})
	}
}

// SendPart is Send.
func (p *Pipe) SendPart(msg []byte) { p.Send(msg) }

// Unsent returns the bytes that the client has yet to receive.
func (p *Pipe) Unsent() (bytes int) {
	for _, m := range p.down.messages {
		bytes += len(m.data)
	}
	return bytes
}

// Close is the server's close.
func (p *Pipe) Close(code int, reason string) { p.down.close(code, reason, p.model.Down(p.now(), 0)) }

// Closed reports the client's close, once it has arrived.
func (p *Pipe) Closed() (code int, closed bool) { return p.up.code, p.up.ended(p.now()) }

// ClientReceive returns the server's next message that has arrived, and when it did.
func (p *Pipe) ClientReceive() (msg []byte, arrived time.Duration, ok bool) {
	m, ok := p.down.receive(p.now())
	return m.data, m.arrives, ok
}

// Unread returns how many of the server's messages the client has yet to receive, whether or not they have arrived.
func (p *Pipe) Unread() int { return len(p.down.messages) }

// ClientSend sends to the server.
func (p *Pipe) ClientSend(msg []byte) {
	if !p.up.closed && !p.down.closed {
		p.up.messages = append(p.up.messages, message{slices.Clone(msg), p.model.Up(p.now(), len(msg))})
	}
}

// ClientClose is the client's close.
func (p *Pipe) ClientClose(code int) { p.up.close(code, "", p.model.Up(p.now(), 0)) }

// ClientClosed reports the server's close, once it has arrived.
func (p *Pipe) ClientClosed() (code int, reason string, closed bool) {
	return p.down.code, p.down.reason, p.down.ended(p.now())
}

// Cut loses the link and all that is on it. Both ends see the code at once.
func (p *Pipe) Cut(code int) {
	p.up, p.down = lane{closed: true, code: code}, lane{closed: true, code: code}
}
