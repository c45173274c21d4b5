package host

import "github.com/umpire/umpire/internal/wire"

// OneSeat is game.OneSeat, which documents it.
type OneSeat uint8

// The values of OneSeat.
const (
	ManySeats OneSeat = iota
	NewSeatWins
	OldSeatWins
	GuestPerTab
)

// Keeps reports whether an old seat in a room with this rule wins against a newer one.
func (rule OneSeat) Keeps(guest, connected bool) bool {
	return rule == OldSeatWins || rule == GuestPerTab && guest && connected
}

// What a player is told when two seats of theirs meet.
var (
	ErrPlaying  = &CloseError{Code: wire.CloseRefused, GameCode: "already-playing", Reason: "you are already playing in another tab or on another device"}
	ErrReplaced = &CloseError{Code: wire.CloseReplaced, Reason: "this player joined on another connection"}
)
