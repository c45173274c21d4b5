package umpire

import (
	"context"
	"net/http"
	"net/netip"
	"time"

	"github.com/umpire/umpire/internal/admission"
)

// Auth says who a client is. It runs on a goroutine of its own for each join,
// so it may wait for a database, until ctx ends at Limits.Handshake. It does not
// run on a resume. Nor does it run again on the server that a client is redirected
// to, if the claims are under 8 KiB and encoding/gob carries them unchanged.
//
// Any error keeps the client out. One from [Deny] tells the client why; the
// text of any other goes only to the log, less the client's token and cookies.
type Auth func(ctx context.Context, login Login) (Identity, error)

// A Login is what a client presents.
type Login struct {
	Token   string      // from the SDK's join options; may be empty
	Type    string      // of the room, even if the client names only its id or an invite
	Address netip.Addr  // the client's, as far as Config.Proxies can tell
	Header  http.Header // of the WebSocket's request, for cookies
}

// An Identity is who a client turned out to be. The zero value is a guest.
type Identity struct {
	User   string         // the account's id, or empty for a guest
	Claims map[string]any // for the game; never sent to clients
}

// Deny returns an error for an [Auth] hook whose reason the client may read.
func Deny(reason string) error { return admission.Deny(reason) }

func (auth Auth) forGate() admission.Auth {
	if auth == nil {
		return nil
	}
	return func(ctx context.Context, login admission.Login) (admission.Identity, error) {
		identity, err := auth(ctx, Login(login))
		return admission.Identity(identity), err
	}
}

// Ban removes a player from every room and keeps them out for the duration, or
// with 0 for ever. User is an account, or a guest's id, whose address is then
// banned too, for at most Limits.GuestBan. The reason reaches the client. With a Config.Store
// bans outlast a restart. Without one they last as long as the process, or the Directory.
func (s *Server) Ban(user, reason string, duration time.Duration) { s.bans.Ban(user, reason, duration) }

// Unban lets an account or a guest back in.
func (s *Server) Unban(user string) { s.bans.Unban(user) }
