// Package playback shows a recording to a client. It plays the state layer into ordinary syncs of today's schema and
// protocol, so a game's page draws them with the code that it has. The client sets the pace, by asking for more.
//
// The game's [Terms] decide what is shown. A [Stream] has no socket and no clock, and a [Theatre] serves streams within a server's limits.
package playback

import (
	"errors"
	"io"
	"slices"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/asset"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/track"
	"github.com/umpire/umpire/internal/wire"
)

var (
	errNoSuchView = host.Errorf(wire.CloseProtocol, "the cue's view is not one of the welcome's players")
	errOtherShape = host.Errorf(wire.CloseIncompatible, "the replay is of a version of the game with another number of dimensions")
)

// A Stream is one client's way through a recording.
type Stream struct {
	recording   *track.Recording
	kind        *host.Type
	terms       Terms
	level       *asset.Asset // or nil; it is served for as long as it is held
	translation *translation

	wanted    wire.Cue
	cue       wire.Cue // that it last sought for
	cursor    *track.Cursor
	projector *projector
	message   []byte
}

// NewStream returns a stream for a page of a room type, as that is today.
func NewStream(r *track.Recording, kind *host.Type, terms Terms) (*Stream, error) {
	if (r.Outline.Flat != nil) != kind.Flat.On() {
		return nil, errOtherShape
	}
	s := &Stream{recording: r, kind: kind, terms: terms, translation: translate(r.Outline, kind.Schema)}
	last, err := r.Seek(terms.To)
	if err != nil {
		return nil, err
	}
	// An early sync has no time to be drawn at, so the part ends on a regular one. Tick 0 has only early ones, and stands for a change of view.
	s.terms.From, s.terms.To = max(terms.From, track.At(max(r.First, 1))), track.At(min(terms.To, last.Moment).Tick())
	first, err := s.cursorAt(0)
	if err != nil {
		return nil, err
	}
	s.terms.From = first.Moment
	level, err := r.Level()
	if level != nil {
		s.level, err = asset.Reopen(level)
	}
	return s, err
}

// Begin sends the welcome, and the first sync as a spectator. URL is the server's, if it is in a cluster.
func (s *Stream) Begin(url string, limits host.Limits, send func([]byte)) error {
	r, kind := s.recording, s.kind
	welcome := wire.Welcome{
		Protocol: wire.Version, Type: kind.Name, Room: r.Room, RoomEntity: pairOf(r.Outline.Room), Player: pairOf(watcher.Bits()),
		TickRate: r.TickRate, FramesPerSync: r.FramesPerSync, MaxMessage: limits.MaxMessage, Limits: limits.Values,
		Fingerprint: kind.Fingerprint, Version: kind.Version, Schema: kind.Schema, Plugins: slices.Clone(kind.Plugins), Flat: kind.Flat,
		Replay: &wire.Replay{From: s.terms.From.Tick(), To: s.terms.To.Tick()},
	}
	if s.level != nil {
		info := s.level.Info
		info.URL, welcome.Level = url, &info
		if !slices.Contains(kind.Plugins, "level") {
			welcome.Plugins = append(welcome.Plugins, "level")
		}
		if s.level.Meshes && !slices.Contains(kind.Plugins, "meshes") {
			welcome.Plugins = append(welcome.Plugins, "meshes")
		}
	}
	for _, m := range s.terms.Players {
		if own := s.terms.was(m); own || s.terms.AnyPlayer {
			welcome.Replay.Players = append(welcome.Replay.Players, wire.ReplayPlayer{Player: pairOf(m.Player), Name: m.Name, Bot: m.Bot, Own: own})
		}
	}
	send(wire.JSON(wire.KindWelcome, welcome))
	return s.seek(false, send)
}

func pairOf(bits uint64) [2]uint32 { return [2]uint32{uint32(bits), uint32(bits >> 32)} }

// Cue takes the client's newest wish, for Step to act on.
func (s *Stream) Cue(cue wire.Cue) { s.wanted = cue }

// Step does the next thing that the client has asked for: it seeks, or sends one sync.
func (s *Stream) Step(send func([]byte)) (did Work, err error) {
	if s.wanted.Serial != s.cue.Serial {
		turned := s.wanted.View != s.cue.View
		s.cue = s.wanted
		send(wire.JSON(wire.KindCued, wire.Cued{Serial: s.cue.Serial}))
		return Sought, s.seek(turned, send)
	}
	next, err := s.cursor.Peek()
	if errors.Is(err, io.EOF) || err == nil && (next > s.terms.To || next.Tick() > s.wanted.Until) {
		return Nothing, nil
	}
	last := s.cursor.Moment
	if err := s.cursor.Next(); err != nil {
		return Nothing, err
	}
	follows := next == track.At(last.Tick()+uint64(s.recording.FramesPerSync)) || next.Tick() == last.Tick()
	return Synced, s.sync(follows, send)
}

// seek sends a full sync. When the point of view has turned, one that empties the client's world goes first,
// so that a page which asks of each entity whether it is its own, as that arrives, asks again.
func (s *Stream) seek(turned bool, send func([]byte)) (err error) {
	lens := s.terms.lensFor(s.recording.Outline, ecs.FromBits(uint64(s.cue.View[1])<<32|uint64(s.cue.View[0])))
	if lens == nil {
		return errNoSuchView
	}
	if s.cursor, err = s.cursorAt(s.cue.Tick); err != nil {
		return err
	}
	if turned {
		if s.message, err = newProjector(s.translation, lens).appendBlank(s.message[:0], s.cursor.World); err != nil {
			return err
		}
		send(s.message)
	}
	s.projector = newProjector(s.translation, lens)
	return s.sync(false, send)
}

// cursorAt returns a cursor at the part's last sync that is not after a tick, or else at its first. It is never outside the part.
func (s *Stream) cursorAt(tick uint64) (*track.Cursor, error) {
	c, err := s.recording.Seek(track.At(min(max(tick, s.terms.From.Tick()), s.terms.To.Tick())))
	for err == nil && c.Moment < s.terms.From {
		err = c.Next()
	}
	if errors.Is(err, io.EOF) || err == nil && c.Moment > s.terms.To {
		return nil, ErrNotFound
	}
	return c, err
}

func (s *Stream) sync(follows bool, send func([]byte)) (err error) {
	if s.message, err = s.projector.appendSync(s.message[:0], s.cursor.World, follows); err == nil {
		send(s.message)
	}
	return err
}

// Work is what a step did.
type Work int

// The kinds of work.
const (
	Nothing Work = iota
	Synced
	Sought
)
