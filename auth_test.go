package umpire_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/wire"
)

// byToken takes a token to be the account's name.
func byToken(_ context.Context, login umpire.Login) (umpire.Identity, error) {
	return umpire.Identity{User: login.Token}, nil
}

func TestTheGameLearnsWhoJoined(t *testing.T) {
	duel := newStage("duel", 4)
	s := serve(t, umpire.Config{Proxies: loopbackProxy, Auth: func(_ context.Context, l umpire.Login) (umpire.Identity, error) {
		return umpire.Identity{User: l.Token, Claims: map[string]any{"saw": fmt.Sprintln(l.Type, l.Address, l.Header.Get("Cookie"))}}, nil
	}}, duel.Type)
	member := s.join(wire.Hello{Token: "account-7", Options: map[string]string{"colour": "red"}}, "Cookie", "id=1", forwardedFor, "192.0.2.1")
	duel.as(member, func(p *game.Player) {
		if p.User != "account-7" || p.Claims["saw"] != "duel 192.0.2.1 id=1\n" || p.Options["colour"] != "red" {
			t.Errorf("the game saw %q, %q and %q", p.User, p.Claims, p.Options["colour"])
		}
	})
	guests := map[string]bool{}
	for range 2 {
		duel.as(s.join(wire.Hello{}), func(p *game.Player) { guests[p.User] = true })
	}
	if len(guests) != 2 || guests[""] {
		t.Errorf("the guests are %v", guests)
	}
}

func TestAFailingHookHarmsOnlyItsClient(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	s := serve(t, umpire.Config{Limits: umpire.Limits{Handshake: time.Second}, Auth: func(_ context.Context, l umpire.Login) (umpire.Identity, error) {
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
	}}, newStage("duel", 4).Type)
	bystander := s.join(wire.Hello{})
	s.try(wire.Hello{Token: "secret-denied"}).wantClosed(wire.CloseUnauthorized, "your trial has ended")
	s.try(wire.Hello{Token: "secret-failed"}).wantClosed(wire.CloseUnauthorized, "could not be signed in")
	s.try(wire.Hello{Token: "secret-panicked"}).wantClosed(wire.CloseUnavailable, "not working")
	s.try(wire.Hello{Token: "secret-stuck"}).wantClosed(wire.CloseUnavailable, "too long")
	bystander.wantPlaying() // the hook is still stuck

	log := s.log.String()
	if strings.Contains(log, "secret-") || strings.Contains(log, bystander.Resume) {
		t.Error("a token is in the log")
	}
	if !strings.Contains(log, "accounts table") || !strings.Contains(log, "auth_test.go") {
		t.Error("the log lacks the hook's error or its stack")
	}
}

func TestKicksAndAccountBans(t *testing.T) {
	duel := newStage("duel", 4)
	s := serve(t, umpire.Config{Auth: byToken}, duel.Type)
	kicked := s.join(wire.Hello{Token: "a"})
	duel.as(kicked, func(p *game.Player) { p.Kick("idle for too long") })
	kicked.wantClosed(wire.CloseKicked, "idle for too long")

	here, elsewhere := s.join(wire.Hello{Token: "a"}), s.join(wire.Hello{Token: "a", Create: true})
	duel.as(here, func(p *game.Player) { p.Ban("cheating", time.Hour) })
	here.wantClosed(wire.CloseBanned, "cheating")
	elsewhere.wantClosed(wire.CloseBanned, "cheating")
	s.try(wire.Hello{Token: "a"}).wantClosed(wire.CloseBanned, "cheating")
	s.try(wire.Hello{Resume: here.Resume}).wantClosed(wire.CloseExpired, "")
	s.join(wire.Hello{Token: "b"})
	s.join(wire.Hello{})

	s.Unban("a")
	back := s.join(wire.Hello{Token: "a"})
	s.Ban("a", "chargeback", 0)
	back.wantClosed(wire.CloseBanned, "chargeback")
}

func TestAGuestsBanSparesNeighboursAndEnds(t *testing.T) {
	duel := newStage("duel", 8)
	s := serve(t, umpire.Config{Auth: byToken, Proxies: loopbackProxy, Limits: umpire.Limits{GuestBan: time.Second}}, duel.Type)
	const school = "192.0.2.1"
	guest, classmate := s.join(wire.Hello{}, forwardedFor, school), s.join(wire.Hello{}, forwardedFor, school)
	duel.as(guest, func(p *game.Player) { p.Ban("spam", 24*time.Hour) })
	s.try(wire.Hello{}, forwardedFor, school).wantClosed(wire.CloseBanned, "spam")
	guest.wantClosed(wire.CloseBanned, "spam")

	classmate.drop()
	s.join(wire.Hello{Resume: classmate.Resume}, forwardedFor, school).wantPlaying()
	s.join(wire.Hello{Token: "member"}, forwardedFor, school)
	s.join(wire.Hello{}, forwardedFor, "192.0.2.2")
	eventually(t, "the ban ends", func() bool {
		time.Sleep(50 * time.Millisecond) // each try is a connection
		return s.try(wire.Hello{}, forwardedFor, school).seated
	})
}
