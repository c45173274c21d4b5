package umpire

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"runtime/debug"
	"strings"

	"github.com/umpire/umpire/internal/wire"
)

// Auth says who a client is. It runs on a goroutine of its own for each join,
// so it may wait for a database, until ctx ends at Limits.Handshake. It does not
// run on a resume. Nor does it run again on the server that a client is redirected
// to, if the claims are under 8 KiB and encoding/gob carries them unchanged.
//
// Any error keeps the client out. One from [Deny] tells the client why; the
// text of any other goes only to the log.
type Auth func(ctx context.Context, login Login) (Identity, error)

// A Login is what a client presents.
type Login struct {
	Token   string      // from the SDK's join options; may be empty
	Type    string      // the room type asked for; empty if the client names only a room or an invite
	Address netip.Addr  // the client's, as far as Config.Proxies can tell
	Header  http.Header // of the WebSocket's request, for cookies
}

// An Identity is who a client turned out to be. The zero value is a guest.
type Identity struct {
	User   string         // the account's id, or empty for a guest
	Claims map[string]any // for the game; never sent to clients
}

// Deny returns an error for an [Auth] hook whose reason the client may read.
func Deny(reason string) error { return &refusal{wire.CloseUnauthorized, reason} }

// identify runs the auth hook, and waits for it no longer than ctx.
func (s *Server) identify(ctx context.Context, login Login) (Identity, error) {
	if s.config.Auth == nil {
		return Identity{}, nil
	}
	// A hook's errors tend to quote their input.
	redact := func(about any) string {
		if login.Token == "" {
			return fmt.Sprint(about)
		}
		return strings.ReplaceAll(fmt.Sprint(about), login.Token, "[token]")
	}
	var identity Identity
	answer := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				s.log.Error("the auth hook panicked", "panic", redact(cause), "stack", string(debug.Stack()))
				answer <- refuse(wire.CloseUnavailable, "signing in is not working; try again later")
			}
		}()
		var err error
		identity, err = s.config.Auth(ctx, login)
		answer <- err
	}()

	select {
	case err := <-answer:
		if err == nil {
			return identity, nil
		}
		if denied, ok := errors.AsType[*refusal](err); ok {
			return Identity{}, denied
		}
		if ctx.Err() == nil {
			s.log.Info("the auth hook refused a client", "address", login.Address, "error", redact(err))
			return Identity{}, Deny("you could not be signed in")
		}
	case <-ctx.Done():
	}
	s.log.Warn("the auth hook did not answer in time", "limit", s.config.Limits.Handshake)
	return Identity{}, refuse(wire.CloseUnavailable, "signing in took too long; try again later")
}

// guestID names a guest for as long as the seat lasts.
func guestID() string { return "guest-" + strings.ToLower(rand.Text()[:12]) }
