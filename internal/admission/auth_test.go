package admission_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

func TestTheGameLearnsWhoJoined(t *testing.T) {
	duel := servertest.NewStage("duel", 4)
	s := servertest.Serve(t, umpire.Config{Auth: func(_ context.Context, l umpire.Login) (umpire.Identity, error) {
		return umpire.Identity{User: l.Token, Claims: map[string]any{"saw": fmt.Sprintln(l.Type, l.Address, l.Header.Get("Cookie"))}}, nil
	}}, duel.Type)
	member := s.Join(wire.Hello{Token: "account-7", Options: map[string]string{"colour": "red"}}, "Cookie", "id=1", servertest.ForwardedFor, "192.0.2.1")
	duel.As(member, func(p *game.Player) {
		if p.User != "account-7" || p.Claims["saw"] != "duel 192.0.2.1 id=1\n" || p.Options["colour"] != "red" {
			t.Errorf("the game saw %q, %q and %q", p.User, p.Claims, p.Options["colour"])
		}
	})
	guests := map[string]bool{}
	for range 2 {
		duel.As(s.Join(wire.Hello{}), func(p *game.Player) { guests[p.User] = true })
	}
	if len(guests) != 2 || guests[""] {
		t.Errorf("the guests are %v", guests)
	}
}

func TestAFailingHookHarmsOnlyItsClient(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	s := servertest.Serve(t, umpire.Config{Limits: umpire.Limits{Handshake: time.Second}, Auth: func(_ context.Context, l umpire.Login) (umpire.Identity, error) {
		switch l.Token {
		case "secret-denied":
			return umpire.Identity{}, fmt.Errorf("wrapped: %w", umpire.Deny("your trial has ended"))
		case "secret-failed":
			return umpire.Identity{}, fmt.Errorf("no row for %s in the accounts table", l.Token)
		case "secret-panicked":
			panic("cannot parse " + l.Token)
		case "secret-stuck":
			<-release
		}
		return umpire.Identity{}, nil
	}}, servertest.NewStage("duel", 4).Type)
	bystander := s.Join(wire.Hello{})
	s.Try(wire.Hello{Token: "secret-denied"}).WantClosed(wire.CloseUnauthorized, "your trial has ended")
	s.Try(wire.Hello{Token: "secret-failed"}).WantClosed(wire.CloseUnauthorized, "could not be signed in")
	s.Try(wire.Hello{Token: "secret-panicked"}).WantClosed(wire.CloseUnavailable, "not working")
	s.Try(wire.Hello{Token: "secret-stuck"}).WantClosed(wire.CloseUnavailable, "too long")
	bystander.WantPlaying() // the hook is still stuck

	log := s.Log.String()
	if strings.Contains(log, "secret-") || strings.Contains(log, bystander.Resume) {
		t.Error("a token is in the log")
	}
	if !strings.Contains(log, "accounts table") || !strings.Contains(log, "auth_test.go") {
		t.Error("the log lacks the hook's error or its stack")
	}
}

func TestAuthAlwaysLearnsTheRealType(t *testing.T) {
	config := umpire.Config{Directory: directory.Share(new(directory.Memory)), Auth: func(_ context.Context, l umpire.Login) (umpire.Identity, error) {
		if l.Type != "public" && l.Token != "staff" {
			return umpire.Identity{}, umpire.Deny("no entry to a room of type " + l.Type)
		}
		return umpire.Identity{}, nil
	}}
	types := []game.Type{servertest.NewStage("public", 8).Type, servertest.NewStage("staff", 8).Type}
	a := servertest.Serve(t, config, types...)
	member := a.Join(wire.Hello{Type: "staff", Token: "staff"})
	b := servertest.Serve(t, config, types...)
	b.AwaitPlayers(1)
	for _, s := range []*servertest.Server{a, b} {
		s.Try(wire.Hello{Room: member.Room}).WantClosed(wire.CloseUnauthorized, "type staff")
		s.Try(wire.Hello{Invite: member.Invite}).WantClosed(wire.CloseUnauthorized, "type staff")
		s.Try(wire.Hello{Type: "public", Room: member.Room}).WantClosed(wire.CloseNotFound, `not "public"`)
	}
}

func TestCredentialsStayOutOfTheLog(t *testing.T) {
	s := servertest.Serve(t, umpire.Config{Auth: func(_ context.Context, l umpire.Login) (umpire.Identity, error) {
		return umpire.Identity{}, fmt.Errorf("the accounts service refused %.12q, %s, %v and %v",
			l.Token, url.QueryEscape(l.Token), l.Header["Cookie"], l.Header["Authorization"])
	}}, servertest.NewStage("duel", 4).Type)
	s.Try(wire.Hello{Token: "tok/en+kQ7vX2mZ9pL4"}, "Cookie", "lang=en; session=c00kie-value", "Authorization", "Basic dXNlcjpwYXNz", "X-Flag", "e").
		WantClosed(wire.CloseUnauthorized, "could not be signed in")
	s.AwaitLog("the accounts service refused", "[secret]")
	for _, secret := range []string{"kQ7v", "mZ9p", "c00kie", "dXNlc"} {
		if strings.Contains(s.Log.String(), secret) {
			t.Errorf("the log has %q", secret)
		}
	}
}

func TestOnAdmitShowsOnlyAGameError(t *testing.T) {
	s := servertest.Serve(t, umpire.Config{}, servertest.NewStage("duel", 4, func(r *game.Room) {
		r.OnAdmit(func(a *game.Applicant) error {
			if a.Options["level"] == "1" {
				return fmt.Errorf("at db.internal: %w", &game.Error{Code: "too-young", Message: "Reach level 5 first."})
			}
			return errors.New("dial db.internal:5432: refused")
		})
	}).Type)
	told := s.Try(wire.Hello{Options: map[string]string{"level": "1"}})
	if told.WantClosed(wire.CloseRefused, ""); told.Farewell != (wire.FarewellBody{Code: "too-young", Message: "Reach level 5 first.", ForPlayer: true}) {
		t.Errorf("the client was told %+v", told.Farewell)
	}
	failed := s.Try(wire.Hello{})
	if failed.WantClosed(wire.CloseRefused, ""); strings.Contains(failed.End.Text, "db.internal") {
		t.Errorf("the client was told %q", failed.End.Text)
	}
	s.AwaitLog("db.internal:5432")
}

func TestAFloodOfFailedSignInsIsCheapToLog(t *testing.T) {
	s := servertest.Serve(t, umpire.Config{Auth: func(_ context.Context, l umpire.Login) (umpire.Identity, error) {
		return umpire.Identity{}, fmt.Errorf("no row for %s", l.Token)
	}}, servertest.NewStage("duel", 4).Type)
	s.Try(wire.Hello{Token: strings.Repeat("k", 17<<10)}).WantClosed(wire.CloseUnauthorized, "")
	s.AwaitLog("withheld")
	tries := 1
	servertest.Eventually(t, "a failure goes unlogged", func() bool {
		s.Try(wire.Hello{Token: "guess"}).WantClosed(wire.CloseUnauthorized, "")
		tries++
		return strings.Count(s.Log.String(), "the auth hook refused") < tries
	})
}

func TestAHooksErrorIsLoggedCutShortAndWithoutAShortCookie(t *testing.T) {
	s := servertest.Serve(t, umpire.Config{Auth: func(context.Context, umpire.Login) (umpire.Identity, error) {
		return umpire.Identity{}, errors.New("no account has the pin Zq7X " + strings.Repeat("~", 10_000))
	}}, servertest.NewStage("duel", 4).Type)
	s.Try(wire.Hello{}, "Cookie", "lang=en; pin=Zq7X").WantClosed(wire.CloseUnauthorized, "could not be signed in")
	if log := s.Log.String(); !strings.Contains(log, "the pin [secret]") || strings.Count(log, "~") > 2<<10 {
		t.Errorf("the log is %q", log)
	}
}
