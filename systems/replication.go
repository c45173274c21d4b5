package systems

import (
	"slices"
	"time"

	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/fog"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/movement"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/internal/survey"
)

// checksumEvery is how often clients are told what their state should add up to.
const checksumEvery = 2 * time.Second

// largeSync is the size, in bytes, from which a sync takes a slow link over a minute.
const largeSync = 8 << 20

// replication sends each client its sync.
type replication struct {
	*core.Room
	referee                   *movement.Referee
	sight                     *fog.Fog
	surveyOwners, surveyWorld func()
	nextChecksum              time.Duration
	message                   []byte
	toldOfSize                bool
}

func newReplication(room *core.Room, referee *movement.Referee, sight *fog.Fog) *replication {
	return &replication{
		Room: room, referee: referee, sight: sight,
		surveyOwners: survey.Owners(room, referee), surveyWorld: survey.World(room), nextChecksum: checksumEvery,
	}
}

func (s *replication) run() {
	switch {
	case s.FramesUntilSync() == 0:
		s.sync()
	case s.Prompt && (s.Early.Stirred || slices.ContainsFunc(s.Players, answering)):
		s.syncEarly()
	}
}

func answering(p *core.Player) bool { return p.Seat.Answering() }

func (s *replication) sync() {
	s.Early.After, s.Early.Count = s.Tick, 0
	for _, set := range s.Sets {
		set.Round()
	}
	s.surveyOwners()
	s.SettleWatches()
	for _, p := range s.Players {
		if !p.Seat.Ended() && s.Ending == nil || s.PlaysOut(p) {
			s.prepare(p)
		}
	}
	s.referee.Send()
	if s.Ending != nil {
		s.Game.Dismiss(s.Ending, slices.DeleteFunc(slices.Clone(s.Players), s.PlaysOut)...)
	}
	for _, p := range s.Players {
		switch {
		case p.Seat.Dismissed():
			s.part(p)
		case p.Seat.Ended():
			s.Encoder.Interrupt(p.Viewer)
		}
	}

	s.describe()
	for _, set := range s.Sets {
		set.Send()
	}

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

// syncEarly sends what has changed to those whom it concerns. Checksums and last syncs wait for a regular one.
func (s *replication) syncEarly() {
	s.Settle()
	s.Early.Count++ // ticks and wakes bound it
	s.surveyOwners()
	s.SettleWatches()
	for _, p := range s.Players {
		switch {
		case p.Seat.Dismissed():
		case p.Seat.Ended():
			s.Encoder.Interrupt(p.Viewer)
		default:
			s.Tidy(p)
			if p.Seat.NextEarly(s.Early.After, s.Early.Count) != seat.Changes {
				s.Encoder.Interrupt(p.Viewer)
			}
			s.Encoder.SetTeam(p.Viewer, uint16(s.Team(p.Entity)))
		}
	}
	s.referee.Send()
	s.sight.LookEarly()
	s.describe()

	for _, p := range s.Players {
		if p.Seat.Ended() || !p.Seat.InStep() {
			s.Encoder.Interrupt(p.Viewer)
			continue
		}
		s.message = s.Encoder.AppendHeader(s.message[:0], p.Viewer, s.Early.After)
		empty := len(s.message)
		s.message = s.Encoder.Append(s.message[:0], p.Viewer, s.Early.After, false)
		// Even an empty one would tell a player when others act unseen.
		if len(s.message) > empty || p.Seat.HasNews() {
			s.message = p.Seat.Send(s.message)
			s.noteSize(len(s.message))
		}
	}
}

// survey is a sync that goes to nobody.
func (s *replication) survey() {
	s.surveyOwners()
	for _, p := range s.Players {
		s.Encoder.SetTeam(p.Viewer, uint16(s.Team(p.Entity)))
	}
	s.SettleWatches()
	s.sight.Look()
	s.describe()
}

// describe shows the encoder the world, and where each player looks from.
func (s *replication) describe() {
	s.Encoder.BeginEarly(s.Early.Count)
	s.surveyWorld()
	s.sight.Describe()
	// With no grace period, only a sync frame's limit keeps an owner from darting out for a look.
	checked := s.Early.Count == 0 || s.Seat.Grace > 0
	for _, p := range s.Players {
		if eye := s.Eye(p); eye != nil && (checked || !p.Viewer.Looking()) {
			s.Encoder.LookFrom(p.Viewer, *eye)
		}
	}
	s.Encoder.End()
	s.NoteSync()
}

// part sends a dismissed player's last sync and closes their link. It leaves the sync with the host, in case the link has failed.
func (s *replication) part(p *core.Player) {
	farewell := p.Farewell
	p.Farewell = nil
	if delivery, _ := p.Seat.Next(s.Tick); delivery != seat.Nothing {
		s.message = p.Seat.Send(farewell.AppendLive(s.message[:0], s.Tick))
	}
	var welcome []byte
	if s.ReconnectGrace > 0 && !p.Status.Bot {
		welcome = s.Game.Welcome(p, host.Join{Resuming: true})
	}
	if last := p.Seat.Part(s.Tick, welcome, farewell, farewell.Shed()); last != nil {
		p.Watcher.Parted(p.Seat.Ending(), last)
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
	s.Tidy(p)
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
