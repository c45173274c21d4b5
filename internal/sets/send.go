package sets

import (
	"slices"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/setwire"
	"github.com/umpire/umpire/internal/wire"
)

// wholeEvery is how often a frame depends on no other. It bounds what a page must keep while its step's module loads.
const wholeEvery = 4 * time.Second

// maxEffects bounds the effects in one player's frame.
const maxEffects = 128

// A viewer is one player's side of a set.
type viewer struct {
	stream     setwire.Stream
	connection int
	sentAt     uint64        // the tick of the last frame, or 0
	wholeAt    time.Duration // server time
	showing    bool          // the client holds members

	report  setwire.Report
	driving spells
}

// heard notes an input for one tick that arrived in another.
func (v *viewer) heard(tick, now uint64) {
	slack := int64(tick - now)
	if v.report.For == 0 || slack < v.report.Slack {
		v.report = setwire.Report{For: tick, Slack: slack}
	}
}

// Send implements core.Set.
func (s *Set[I, S]) Send() {
	clear(s.playing)
	s.playing = s.playing[:0]
	for _, m := range s.members {
		if !m.observe() || s.room.Inert(m.entity) {
			continue
		}
		s.playing = append(s.playing, m)
		m.numbers = s.rules.States.Append(m.numbers[:0], &m.state)
		if m.driven {
			m.decoded = m.input // clients repeat it
			m.buttons.ReleaseTaps(s.rules.Inputs, &m.decoded)
			m.numbers = s.rules.Inputs.Append(m.numbers, &m.decoded)
		}
	}
	for _, p := range s.room.Players {
		if p.Seat.Streaming() {
			s.sendTo(p, s.viewers.Ensure(p.Entity))
		}
	}
	s.effects = s.effects[:0]
}

func (s *Set[I, S]) sendTo(p *core.Player, v *viewer) {
	room, f := s.room, &s.frame
	*f = setwire.Frame{Tick: room.Tick, Report: v.report, Members: f.Members[:0], Effects: f.Effects[:0]}
	v.report = setwire.Report{}
	for _, m := range s.playing {
		if m.owner == p || room.Encoder.Sees(p.Viewer, m.entity) {
			role := setwire.Role{Entity: m.entity, Driven: m.driven, Frozen: m.frozen, Mine: m.owner == p, Life: m.life}
			f.Members = append(f.Members, setwire.Member{Role: role, Numbers: m.numbers})
		}
	}
	v.driving.note(room.Tick, slices.ContainsFunc(f.Members, func(m setwire.Member) bool { return m.Mine }))
	if len(f.Members) == 0 && !v.showing {
		return
	}
	// A member that the effect itself has removed from the set was in the last frame.
	sees := func(e ecs.Entity) bool {
		shown := slices.ContainsFunc(f.Members, func(m setwire.Member) bool { return m.Entity == e })
		return e.IsZero() || shown || room.Encoder.Sees(p.Viewer, e) || room.Member(e) == nil && v.stream.Has(e)
	}
	for _, e := range s.effects {
		if len(f.Effects) < maxEffects && sees(e.A) && sees(e.B) {
			f.Effects = append(f.Effects, e)
		}
	}

	missed := v.sentAt == 0 || v.sentAt+uint64(room.Seat.FramesPerSync) != room.Tick || v.connection != p.Connection
	// Which frames a delayed client will get is not known yet.
	f.Whole = missed || p.Seat.Delayed() || room.Now() >= v.wholeAt+wholeEvery
	if f.Whole {
		v.stream, v.wholeAt = s.rules.NewStream(), room.Now()
	}
	v.sentAt, v.connection, v.showing = room.Tick, p.Connection, len(f.Members) > 0
	s.encoded = v.stream.Append(s.encoded[:0], f)
	p.Seat.Queue(&wire.Private{Tag: wire.TagSet, Index: uint32(s.index), Data: s.encoded})
}
