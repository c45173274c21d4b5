package systems

import (
	"cmp"
	"time"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/movement"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/internal/survey"
	"github.com/umpire/umpire/internal/wire"
)

// checksumEvery is how often clients are told what their state should add up to.
const checksumEvery = 2 * time.Second

// largeSync is the size, in bytes, from which a sync takes a slow link over a minute.
const largeSync = 8 << 20

// replication sends each client its sync.
type replication struct {
	*core.Room
	referee                   *movement.Referee
	surveyOwners, surveyWorld func()
	nextChecksum              time.Duration
	message                   []byte
	toldOfSize                bool
}

func newReplication(room *core.Room, referee *movement.Referee) *replication {
	return &replication{
		Room: room, referee: referee, surveyOwners: survey.Owners(room, referee), surveyWorld: survey.World(room), nextChecksum: checksumEvery,
	}
}

func (s *replication) run() {
	s.surveyOwners()
	for _, p := range s.Players {
		s.prepare(p)
	}
	s.referee.Send()

	s.Encoder.Begin()
	s.surveyWorld()
	for _, p := range s.Players {
		s.look(p)
	}
	s.Encoder.End()
	s.deliverEvents()

	checksum := s.Now() >= s.nextChecksum
	if checksum {
		s.nextChecksum = s.Now() + checksumEvery
	}
	for _, p := range s.Players {
		if p.Seat.Streaming() {
			s.message = p.Seat.Send(s.Encoder.Append(s.message[:0], p.Viewer, s.Tick, checksum))
			s.noteSize(len(s.message))
		} else {
			s.Encoder.Interrupt(p.Viewer)
		}
	}
}

// noteSize warns the author, once, of a state that is slow to join.
func (s *replication) noteSize(bytes int) {
	if bytes > largeSync && !s.toldOfSize {
		s.toldOfSize = true
		s.Log.Warn("the state that one player sees is large, so joining is slow: narrow it with Interest or Groups", "bytes", bytes)
	}
}

// prepare decides whether a player gets changes, a full sync or nothing.
func (s *replication) prepare(p *core.Player) {
	delivery, desynced := p.Seat.Next(s.Tick)
	if delivery != seat.Changes {
		s.Encoder.Interrupt(p.Viewer)
	}
	if desynced {
		p.Desyncs++
		s.Game.Refused(core.Refusal{Player: p, Rule: "desync", Detail: "the client's state did not match its checksum"})
	}
	s.Encoder.SetTeam(p.Viewer, uint16(s.Team(p.Entity)))
}

// look centres a player's interest. With nothing to follow it stays where it was.
func (s *replication) look(p *core.Player) {
	if s.Replica.Cell == 0 {
		return
	}
	t := s.Transform(p.Eye)
	if t == nil {
		t = s.Transform(cmp.Or(p.Holding.Avatar, p.Holding.StandIn))
	}
	if t != nil {
		s.Encoder.LookFrom(p.Viewer, t.Position)
	}
}

func (s *replication) deliverEvents() {
	events := &s.Events
	for i := range events.Queue {
		event := &events.Queue[i]
		record := wire.Private{Tag: wire.TagEvent, Entity: event.Entity, Index: uint32(event.Index), Data: event.Data}
		if !event.Addressed {
			s.Encoder.Watchers(event.Entity, func(v *replica.Viewer) { s.deliver(s.Player(v.Player()), &record) })
		}
		for _, p := range event.To {
			if s.Encoder.Sees(p.Viewer, event.Entity) {
				s.deliver(p, &record)
			}
		}
	}
	clear(events.Queue)
	clear(events.Recipients)
	*events = core.Events{Queue: events.Queue[:0], Data: events.Data[:0], Recipients: events.Recipients[:0]}
}

// deliver queues an event. A client that is away or behind sees nothing of the
// world, so it keeps only what is on the room or on its own player.
func (s *replication) deliver(p *core.Player, event *wire.Private) {
	if p.Seat.Streaming() || event.Entity == s.Entity || event.Entity == p.Entity {
		p.Seat.Queue(event)
	}
}
