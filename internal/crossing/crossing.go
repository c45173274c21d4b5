// Package crossing is what a Go client decides on its second link, to a seat that it was offered: when
// to try again, where to go if it is refused, and when to leave the old room. It has no socket and no clock,
// so the bot on a network and the one in a simulated test do the same.
package crossing

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// Patience is how long a second link may take, and for how long a lost one is tried again.
	Patience = host.MoveTime + host.HandOverTime + 5*time.Second
	retryGap = time.Second
)

// A Crossing is the way to one seat. Times are on any clock that the caller keeps to.
type Crossing struct {
	// Offer is what the next link asks for. It changes if a refusal names another seat.
	Offer wire.Move
	// Welcome is nil until it has come.
	Welcome []byte
	// Due is when to open the next link or, after the welcome, to leave an old room that has not closed.
	Due time.Duration
	// Code and Reason say why the last link ended.
	Code, Reason string

	giveUp   time.Duration
	instead  *wire.Move
	farewell wire.FarewellBody
}

// New returns a crossing whose first link is due.
func New(offer wire.Move, now time.Duration) *Crossing {
	return &Crossing{Offer: offer, Due: now, giveUp: now + Patience}
}

// Hear takes a message of the link, and reports whether it is the welcome. What follows that is the new room's.
func (x *Crossing) Hear(msg []byte, now time.Duration) (welcomed bool) {
	if len(msg) == 0 {
		return false
	}
	switch msg[0] {
	case wire.KindWelcome:
		x.Welcome, x.Due = slices.Clone(msg), now+wire.MoveLinger
	case wire.KindNotice:
		var notice wire.Notice
		if json.Unmarshal(msg[1:], &notice) == nil && notice.Move != nil {
			x.instead = notice.Move
		}
	case wire.KindFarewell:
		_ = json.Unmarshal(msg[1:], &x.farewell) // without it, the close still says why
	}
	return x.Welcome != nil
}

// Lose takes the end of a link that had no welcome, and reports whether another is due.
func (x *Crossing) Lose(code int, reason string, now time.Duration) (again bool) {
	if x.instead != nil {
		*x = *New(*x.instead, now)
		return true
	}
	x.Code, x.Reason = wire.CloseName(code), reason
	if !wire.Resumable(code) {
		x.Code, x.Reason = cmp.Or(x.farewell.Code, x.Code), cmp.Or(x.farewell.Message, reason)
	}
	x.Due, x.farewell = now+retryGap, wire.FarewellBody{}
	return wire.CloseName(code) == wire.CloseName(wire.CloseLost) && now < x.giveUp
}
