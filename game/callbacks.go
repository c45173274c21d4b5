package game

import (
	"errors"
	"slices"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// callbacks is a room as the built-in systems reach it.
type callbacks struct{ *Room }

func (c callbacks) Admit(j host.Join) *host.CloseError {
	switch held := c.findExpected(j.Key); {
	case held < 0:
		if refusal := c.roomFor(j); refusal != nil {
			return refusal
		}
	case c.expected[held].admitted:
		return nil
	}
	return c.askOnAdmit(c.applicant(j))
}

func (c callbacks) askOnAdmit(a Applicant) *host.CloseError {
	for admit := range c.hooks.admit.All() {
		err := admit(&a)
		passed := err == nil
		if c.host.Recorder != nil {
			passed = c.host.Recorder.Admits(passed)
		}
		if !passed {
			return c.explainRefusal(err, a.User)
		}
	}
	return nil
}

// roomFor checks the room's size, lock and privacy, none of which apply to its own bots.
func (c callbacks) roomFor(j host.Join) *host.CloseError {
	if j.Bot {
		return nil
	}
	taken := 0
	for _, p := range c.players {
		if !p.Bot && p.core.Status.Spectator == j.Spectator {
			taken++
		}
	}
	switch {
	case c.draining:
		return host.ErrShutdown
	case c.closing != nil && !j.Opener:
		return &host.CloseError{Code: wire.CloseRoomClosed, Reason: *c.closing}
	case j.Spectator && taken >= c.kind.MaxSpectators:
		return host.ErrNoViewing
	case !j.Spectator && taken >= c.kind.MaxPlayers:
		return host.ErrFull
	case j.Opener && taken == 0: // past what Setup set; but in a cluster others can arrive first, and start the match
		return nil
	case j.Matched && c.status.Private:
		return host.ErrPrivate
	case !j.Spectator && c.status.Locked:
		return host.ErrLocked
	}
	return nil
}

// explainRefusal shows the client only what the game wrote for players.
func (c callbacks) explainRefusal(err error, user string) *host.CloseError {
	if shown, ok := errors.AsType[*Error](err); ok && shown != nil {
		return &host.CloseError{Code: wire.CloseRefused, Reason: shown.Message, GameCode: shown.Code}
	}
	c.Log().Warn("OnAdmit refused a join; the client is shown only a game.Error", "user", user, "error", err)
	return &host.CloseError{Code: wire.CloseRefused, Reason: "you cannot join this room"}
}

func (c callbacks) Welcome(p *core.Player, j host.Join) []byte {
	id := func(e ecs.Entity) [2]uint32 { return [2]uint32{uint32(e.Bits()), uint32(e.Bits() >> 32)} }
	return wire.JSON(wire.KindWelcome, wire.Welcome{
		Protocol: wire.Version, Type: c.kind.Name, Room: c.host.ID, Invite: c.host.Invite,
		RoomEntity: id(c.entity), Player: id(p.Entity),
		Guest: j.GuestKey, Flat: c.kind.Flat,
		Resume: j.Resume, ResumeMs: c.resumeTime().Milliseconds(), Resumed: j.Resuming, Final: p.Seat.Ended(),
		TickRate: c.kind.TickRate, FramesPerSync: c.kind.FramesPerSync,
		MaxMessage: c.core.Limits.MaxMessage, Limits: c.core.Limits.Values,
		Fingerprint: c.contract.fingerprint, Version: c.kind.Version, Schema: c.contract.Schema, Plugins: c.contract.plugins,
		Level: c.describeLevel(),
	})
}

// resumeTime is the longest that a seat is kept after its link fails. The grace begins only
// when the server notices, which for a link that fell silent is long after its client has.
func (c callbacks) resumeTime() time.Duration {
	var least time.Duration
	if c.snapshots != nil { // no grace runs while the room is put away
		least = host.RestartTime
	}
	if c.core.ReconnectGrace <= 0 {
		return least
	}
	return max(least, c.core.ReconnectGrace+c.core.Limits.Silence)
}

func (c callbacks) Joined(seated *core.Player, j host.Join) {
	p := &Player{Applicant: c.applicant(j), room: c.Room, core: seated, saves: c.saves.seat(j)}
	c.stopExpecting(j.Key)
	c.seated[seated.Entity], c.players = p, append(slices.Clip(c.players), p)
	notify(&c.hooks.join, p)
	c.settle() // an OnStart may lock the room before the next in line
}

func (c callbacks) Dismiss(why *host.CloseError, players ...*core.Player) {
	c.courier.Dismiss(why, players...)
}

func (c callbacks) Dropped(p *core.Player) {
	c.core.ActFor(p, core.ActLink, func() { notify(&c.hooks.drop, c.playerOf(p)) })
}

func (c callbacks) Resumed(p *core.Player) {
	c.warnOfDrain(p) // they may have missed it
	c.playerOf(p).offerMove()
	c.countReturn(c.playerOf(p), &c.playerOf(p).caller.busyResumes)
	c.core.ActFor(p, core.ActLink, func() { notify(&c.hooks.resume, c.playerOf(p)) })
}

func (c callbacks) StallChanged(p *core.Player) {
	hooks := &c.hooks.stall
	if !p.Stalled {
		hooks = &c.hooks.recover
		c.countReturn(c.playerOf(p), &c.playerOf(p).caller.busyRecoveries)
	}
	c.core.ActFor(p, core.ActLink, func() { notify(hooks, c.playerOf(p)) })
}

func (c callbacks) Leaving(seated *core.Player) {
	p := c.playerOf(seated)
	p.left = true
	c.markLeaving(p)
	c.saves.leave(p)
	p.abandonMove()
	c.players = slices.DeleteFunc(slices.Clone(c.players), func(other *Player) bool { return other == p })
	for hook := range c.hooks.leave.All() {
		c.survive(func() { hook(p) }) // games save here, so one hook's fault must not skip the others
	}
}
