package game

import (
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// An expected player is one for whom the room's host holds a seat.
type expected struct {
	key       string
	applicant *Applicant
	admitted  bool // OnAdmit has passed them
}

// Expected returns those for whom seats are held, and who have yet to join, oldest first.
// Each will be in an OnJoin or an OnNoShow, unless the room closes or they have a seat in it
// already. The seats that a room was made for are listed from its first tick, and not yet in Setup.
func (r *Room) Expected() []*Applicant {
	list := make([]*Applicant, len(r.expected))
	for i, e := range r.expected {
		list[i] = e.applicant
	}
	return list
}

// OnNoShow runs f when a seat that was held is given up: its time ran out, or the
// move that it was for has failed. Room.Expected no longer lists it.
// It does not run for a [Reservation] whose user is in the room.
func (s *Scope) OnNoShow(f func(*Applicant)) { listen(s, &s.room.hooks.noShow, 0, f) }

func (r *Room) findExpected(key string) int {
	return slices.IndexFunc(r.expected, func(e expected) bool { return e.key == key })
}

func (c controls) Reserve(request host.Reserve) {
	before := slices.Clone(c.expected)
	refusal := c.expect(request)
	if refusal != nil {
		c.expected = before
	}
	request.Done(refusal)
}

// expect lists each seat as it passes, so that OnAdmit can count the earlier ones of a party.
func (c controls) expect(request host.Reserve) *host.CloseError {
	if c.closing != nil {
		return &host.CloseError{Code: wire.CloseRoomClosed, Reason: *c.closing}
	}
	for _, j := range request.Seats {
		a, held := c.applicant(j), c.findExpected(j.Key)
		a.Reserved = true
		switch {
		case held >= 0:
			c.expected = slices.Delete(c.expected, held, held+1)
		case request.Matched && c.status.Private:
			return host.ErrPrivate
		case c.status.Locked && !j.Spectator && !request.IgnoreLock:
			return host.ErrLocked
		}
		moving := j.From != nil
		if moving {
			if refusal := callbacks(c).askOnAdmit(a); refusal != nil {
				return refusal
			}
		}
		c.expected = append(c.expected, expected{key: j.Key, applicant: &a, admitted: moving})
	}
	return nil
}

// applicant describes a join, with the data of the seat that is held for it.
func (r *Room) applicant(j host.Join) Applicant {
	a := Applicant{User: j.User, FormerUsers: j.FormerUsers, Claims: j.Claims, Options: j.Options, Spectator: j.Spectator, Bot: j.Bot, data: j.Data}
	a.guest, a.address, a.secret = j.Guest, j.Address, j.Secret
	if held := r.findExpected(j.Key); held >= 0 {
		a.Reserved, a.data = true, host.Values{}
		maps.Copy(a.data, r.expected[held].applicant.data)
		maps.Copy(a.data, j.Data)
	}
	return a
}

// stopExpecting returns whom a key's seat was held for, or nil.
func (r *Room) stopExpecting(key string) *Applicant {
	held := r.findExpected(key)
	if held < 0 {
		return nil
	}
	a := r.expected[held].applicant
	r.expected = slices.Delete(r.expected, held, held+1)
	return a
}

func (c controls) Unreserve(key string) {
	held := c.findExpected(key)
	if held < 0 {
		return
	}
	ofMove := c.expected[held].admitted // which was for one more seat, whatever the user has here
	a := c.stopExpecting(key)
	if ofMove || !c.hasSeatFor(a) {
		notify(&c.hooks.noShow, a)
	}
}

func (r *Room) hasSeatFor(a *Applicant) bool {
	return slices.ContainsFunc(r.players, func(p *Player) bool { return p.User == a.User && p.Spectator == a.Spectator && !p.leaving() })
}
