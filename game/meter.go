package game

import (
	"fmt"
	"maps"
	"time"
)

// A meterKey names one of the cooldowns or rate limits on an entity's RPC.
type meterKey struct {
	rpc, code string
	nth       int
}

// dues are when the next calls are due under one rule. They belong to the entity
// and outlast its handler, so that attaching a script again refills nothing.
type dues struct {
	byCaller map[*Player]time.Duration // on each one's timeline's clock
	last     *meter                    // that was charged
	lastDue  time.Duration             // its due, in server time
}

func (s *Scope) duesOf(key meterKey) *dues {
	all := s.room.dues.Ensure(s.entity)
	if *all == nil {
		*all = map[meterKey]*dues{}
	}
	if (*all)[key] == nil {
		(*all)[key] = &dues{byCaller: map[*Player]time.Duration{}}
	}
	return (*all)[key]
}

// A meter spaces out one caller's calls, on the clock that their timeline plays by.
type meter struct {
	*dues
	code            string
	cooldown        bool // and not a rate limit, which refunds no call and blames no caller
	owned           bool // only the entity's owner may call, so a new one inherits what the last has used
	interval, early time.Duration
	caller          *Player
	repeated        bool          // the last call that it charged for ran late, after a resume
	expected        time.Duration // when their next call would be due, had those that were refused since the last charge run
}

// due returns when the caller's next call is due.
func (m *meter) due(c *Call) time.Duration {
	due := m.byCaller[c.Player]
	if m.owned && m.last != nil && m.last.caller != c.Player {
		due = max(due, c.call.Clock+m.lastDue-c.scope.room.Now())
	}
	return due
}

// spare reports whether a call is on time, or leaves half of the burst.
func (m *meter) spare(c *Call) bool {
	return m.due(c)-c.call.Clock <= m.early/m.interval/2*m.interval
}

func (m *meter) object(c *Call, _ any) *objection {
	wait := m.due(c) - m.early - c.call.Clock
	if wait <= 0 {
		return nil
	}
	return &objection{
		code: m.code, why: fmt.Sprintf("called %v too soon", (wait + time.Millisecond).Truncate(time.Millisecond)),
		claimed: max(m.interval-wait, 0).Seconds(), allowed: m.interval.Seconds(),
		excused: c.call.Bunched || c.call.Repeated || m.unaware(c), blameless: !m.cooldown,
	}
}

// unaware reports whether a call that came too soon kept the rule as far as its caller could tell. They need not know of
// another owner's or script's calls, nor when one that they repeated ran, but they know how far apart their own are.
func (m *meter) unaware(c *Call) bool {
	unseen := m.repeated || m.caller == nil || m.owned && m.last != m
	if !unseen || m.expected-m.early > c.call.Clock {
		return false
	}
	m.expected = max(m.expected, c.call.Clock) + m.interval
	return true
}

func (m *meter) charge(c *Call) {
	if m.caller == nil {
		maps.DeleteFunc(m.byCaller, func(p *Player, _ time.Duration) bool { return p.left })
	}
	due := max(m.due(c), c.call.Clock) + m.interval
	m.caller, m.byCaller[c.Player], m.repeated = c.Player, due, c.call.Repeated
	m.expected = 0
	m.last, m.lastDue = m, c.scope.room.Now()+due-c.call.Clock
}

func (m *meter) refund() {
	if !m.cooldown {
		return
	}
	m.byCaller[m.caller] -= m.interval
	if m.last == m {
		m.lastDue -= m.interval
	}
}
