package admission

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"

	"github.com/umpire/umpire/internal/fault"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// Auth is umpire.Auth, which documents it and the next two.
type Auth func(context.Context, Login) (Identity, error)

// Login is umpire.Login.
type Login struct {
	Token   string
	Type    string
	Address netip.Addr
	Header  http.Header
}

// Identity is umpire.Identity.
type Identity struct {
	User   string
	Claims map[string]any
}

// Deny returns an error of an Auth hook whose reason is for the player.
func Deny(reason string) error {
	return &host.CloseError{Code: wire.CloseUnauthorized, Reason: reason, GameCode: wire.CloseName(wire.CloseUnauthorized)}
}

// identify runs the auth hook, and waits for it no longer than ctx.
func (g *Gate) identify(ctx context.Context, login Login) (Identity, error) {
	if g.Auth == nil {
		return Identity{}, nil
	}
	secrets := secretsOf(login) // before the hook can change the headers
	var identity Identity
	answer := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				g.logHook(cause, secrets, func(text string, unlogged slog.Attr) {
					fault.Log(g.Log, "the auth hook panicked", text, unlogged)
				})
				answer <- host.Errorf(wire.CloseUnavailable, "signing in is not working; try again later")
			}
		}()
		var err error
		identity, err = g.Auth(ctx, login)
		answer <- err
	}()

	select {
	case err := <-answer:
		if err == nil {
			return identity, nil
		}
		if denied, ok := errors.AsType[*host.CloseError](err); ok {
			return Identity{}, denied
		}
		if ctx.Err() == nil {
			g.logHook(err, secrets, func(text string, unlogged slog.Attr) {
				g.Log.Warn("the auth hook refused a client", "address", login.Address, "error", text, unlogged)
			})
			return Identity{}, host.Errorf(wire.CloseUnauthorized, "you could not be signed in")
		}
	case <-ctx.Done():
	}
	g.Log.Warn("the auth hook did not answer in time", "limit", g.Limits.Handshake)
	return Identity{}, host.Errorf(wire.CloseUnavailable, "signing in took too long; try again later")
}

// logHook logs why the hook failed, less a client's secrets. Anyone can make it
// fail and finding the secrets takes time, so in a flood most lines are only counted.
func (g *Gate) logHook(cause any, secrets []string, write func(text string, unlogged slog.Attr)) {
	if unlogged, ok := g.hookLog.take(); ok {
		write(redact(fmt.Sprint(cause), secrets), slog.Int64("unlogged", unlogged))
	}
}
