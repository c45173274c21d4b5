package game

import "github.com/umpire/umpire/internal/host"

// OneSeat says what happens when an account that has a seat asks for another. A guest who
// stays counts as an account, and a spectator's place as a seat. All the types that set it share
// one seat for each account, in the whole cluster, and the type of the old seat decides.
//
// Whatever it says, a player whose link is down gets the same [Player] back by joining again.
type OneSeat uint8

const (
	// NewSeatWins closes the old link as "replaced". A join that could have led to the old
	// seat takes over its Player, as a resume does. For any other, the old seat's OnLeave runs first.
	NewSeatWins = OneSeat(host.NewSeatWins)
	// OldSeatWins refuses the join as "already-playing", until the old seat has ended.
	OldSeatWins = OneSeat(host.OldSeatWins)
	// GuestPerTab is NewSeatWins, except that a guest's second tab plays as a second guest,
	// who stays too, and so on up to 8. One browser can then play against itself.
	GuestPerTab = OneSeat(host.GuestPerTab)
)
