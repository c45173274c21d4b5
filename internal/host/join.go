package host

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

// A Join asks for a seat, or with Resuming for the seat that Key already holds.
// The host has checked credentials. The room checks its size and its lock as it
// seats each player, since an earlier join in the same tick may change either.
type Join struct {
	Conn        Conn
	Watcher     Watcher
	Key         string // the host's name for the seat; never sent to clients
	Resuming    bool
	Progress    wire.Progress // of a client that resumes
	Resume      string        // the token that the welcome carries
	GuestKey    string        // a new guest's secret, which the welcome carries too
	User        string        // the account, or a guest's id
	FormerUsers []string      // the guests that the account was
	Guest       bool
	Address     netip.Addr // as limits count it; zero if it is a proxy's, or unknown
	Claims      map[string]any
	Options     map[string]string
	Secret      []string // the names of the claims and options that hold a copy of the client's credentials
	Spectator   bool
	Bot         bool
	Opener      bool // the room was made for this client, so neither a lock nor privacy keeps them out of it while it is empty
	Matched     bool // matchmaking chose the room, so a private one keeps them out
	Pace        Pace
	Saves       SaveData // the account's, under a lease; nil for one whose saves are not stored
	Data        Values   // from server code
	From        *Origin  // the seat that the player is moving from, or nil
}

// A Pace carries the cost of full syncs from a client's ended seats to its new one. The zero Pace carries none.
type Pace struct {
	Wait   time.Duration   // before the first full sync
	Unpaid func(bytes int) // if set, is told what the seat still owed when its player was removed
}

// A Parting is a seat's last sync. It refers to nothing of its room, and any goroutine may use it.
type Parting struct {
	Bytes int // that it holds
	// Send sends a resuming client what it lacks, if anything. The link's close should follow.
	// It does so only a few times, and reports when it never will again.
	Send func(conn Conn, has wire.Progress) (spent bool)
}

// A Watcher is told what becomes of a Join, on the room's goroutine. It gets
// either Refused or Seated. After Seated it speaks for the seat until Left, or
// until a resume brings another.
type Watcher interface {
	// Refused says that there is no seat. The link is untouched, for the host
	// to close or to offer to another room.
	Refused(why *CloseError)
	// Seated says that the welcome has been sent, and gives the player's own entity.
	Seated(player ecs.Entity)
	// Dropped says that the link is lost and the seat is kept.
	Dropped()
	// Parted comes before Left, with the last sync of a seat whose client may have missed it.
	Parted(why *CloseError, last *Parting)
	// Left says that the seat has ended for good.
	Left(why *CloseError)
	// Ban asks the host to keep the player out. It may come after Left.
	Ban(reason string, duration time.Duration)
}

// Unwatched is the Watcher of a link that has no other room to go to.
type Unwatched struct{ Conn Conn }

// Refused closes the link.
func (u Unwatched) Refused(why *CloseError) { why.Close(u.Conn) }

// Seated does nothing.
func (Unwatched) Seated(ecs.Entity) {}

// Dropped does nothing.
func (Unwatched) Dropped() {}

// Parted does nothing.
func (Unwatched) Parted(*CloseError, *Parting) {}

// Left does nothing.
func (Unwatched) Left(*CloseError) {}

// Ban does nothing.
func (Unwatched) Ban(string, time.Duration) {}

// A CloseError is why a link, a seat or a room ends.
type CloseError struct {
	Code     int    // one of wire's close codes
	Reason   string // may be longer than a close frame holds
	GameCode string // of the game's own refusal of a join: a game.Error's code, or that of umpire.Deny or Plain
	Cause    error  // that the room's Setup failed with; for server code, and never sent to a client
}

// The answers of a room that are about the room, and not about the client.
var (
	ErrFull       = &CloseError{Code: wire.CloseFull, Reason: "the room is full"}
	ErrNoViewing  = &CloseError{Code: wire.CloseFull, Reason: "the room has no place for another spectator"}
	ErrLocked     = &CloseError{Code: wire.CloseLocked, Reason: "the room is locked"}
	ErrPrivate    = &CloseError{Code: wire.CloseLocked, Reason: "the room is private"}
	ErrNoSeat     = &CloseError{Code: wire.CloseExpired, Reason: "your seat is no longer kept"}
	ErrShutdown   = &CloseError{Code: wire.CloseShutdown, Reason: "the server is stopping"}
	ErrRoomFailed = &CloseError{Code: wire.CloseRoomFailed, Reason: "the room hit a fault and had to close"}
)

// Errorf returns a CloseError with a formatted reason.
func Errorf(code int, format string, args ...any) *CloseError {
	return &CloseError{Code: code, Reason: fmt.Sprintf(format, args...)}
}

// Plain returns a CloseError whose reason is for the player, where the usual words for its code would mislead them.
func Plain(code int, reason string) *CloseError {
	return &CloseError{Code: code, Reason: reason, GameCode: wire.CloseName(code)}
}

// Explains reports whether the server ended a seat for a cause that its player should
// hear when they try to resume. Otherwise they left, or their time ran out.
func (e *CloseError) Explains() bool {
	switch e.Code {
	case wire.CloseKicked, wire.CloseBanned, wire.CloseRoomClosed: // the game may have given no reason
		return true
	}
	return e.Reason != "" && e.Code != wire.CloseExpired
}

func (e *CloseError) Error() string { return e.Reason }

// forPlayer reports whether the reason was written for the player. The codes here carry
// the game's or an operator's words, so a reason that the framework gives them must be as plain.
func (e *CloseError) forPlayer() bool {
	switch e.Code {
	case wire.CloseKicked, wire.CloseBanned, wire.CloseRoomClosed, wire.CloseRefused:
		return e.Reason != ""
	}
	return e.GameCode != "" && e.Reason != ""
}

// Close ends a link. What a close frame has no room for goes first, in a farewell.
func (e *CloseError) Close(conn Conn) {
	if e.GameCode != "" || e.forPlayer() || len(e.Reason) > wire.MaxCloseReason {
		conn.Send(wire.Farewell(wire.FarewellBody{Code: e.GameCode, Message: e.Reason, ForPlayer: e.forPlayer()}))
	}
	conn.Close(e.Code, e.Reason)
}
