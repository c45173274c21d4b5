package admission_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

func TestAnyServerLeadsToTheRightRoom(t *testing.T) {
	a, b, first := servertest.Pair(t, umpire.Config{}, servertest.NewStage("duel", 4).Type)
	for _, hello := range []wire.Hello{{}, {Room: first.Room}, {Invite: first.Invite}} {
		if b.Join(hello).WantOn(a).Room != first.Room {
			t.Errorf("%+v led elsewhere", hello)
		}
	}
	first.Drop()
	b.Join(wire.Hello{Resume: first.Resume}).WantOn(a).WantResumed(first)

	private := a.Join(wire.Hello{Create: true, Private: true, Filter: map[string]string{"map": "dunes"}}).WantOn(b) // the less loaded
	if a.Join(wire.Hello{Invite: private.Invite}).Room != private.Room || len(a.Rooms()) != 1 {
		t.Errorf("the private room was missed, or is among %+v", a.Rooms())
	}
}

func TestATypedInviteFindsItsRoomAndAnEmptyOneFindsNone(t *testing.T) {
	a, b, first := servertest.Pair(t, umpire.Config{}, servertest.NewStage("duel", 8).Type)
	for _, s := range []*servertest.Server{a, b} {
		link := "https://game.example/" + strings.Repeat("long/", 20) + "?invite=" + first.Invite
		for _, typed := range []string{strings.ToLower(first.Invite[:4] + "\u200b–" + first.Invite[4:] + "."), link} {
			if s.Join(wire.Hello{Invite: typed}).Room != first.Room {
				t.Errorf("%+q led elsewhere", typed)
			}
		}
		say := func(keys string) *servertest.Peer {
			return servertest.Connect(t, servertest.Dialer, s.URL).Say(fmt.Appendf(nil, `{"protocol":%d,%s}`, wire.Version, keys))
		}
		for _, empty := range []string{`"invite":""`, `"invite":" -"`, `"invite":"https://game.example/?invite="`, `"room":""`} {
			say(empty).WantClosed(wire.CloseNotFound, "empty")
		}
		for _, none := range []string{`"invite":null`, `"invite":"","create":true`, `"room":"","create":true`} {
			if p := say(none); !p.Seated && p.Redirect == nil {
				t.Errorf("%s gave %v", none, &p.End)
			}
		}
	}
}

func TestARushAcrossServers(t *testing.T) {
	config, duel := umpire.Config{Directory: directory.Share(new(directory.Memory))}, servertest.NewStage("duel", 6).Type
	filled := rush(120, servertest.Serve(t, config, duel), servertest.Serve(t, config, duel), servertest.Serve(t, config, duel))
	for id, players := range filled {
		if players != 6 {
			t.Errorf("room %s has %d players, among %d rooms", id, players, len(filled))
		}
	}
}

func TestATicketIsGoodOnceOnOneServer(t *testing.T) {
	a, b, _ := servertest.Pair(t, umpire.Config{}, servertest.NewStage("duel", 4).Type)
	sent := b.Try(wire.Hello{})
	sent.WantClosed(wire.CloseRedirected, "")
	hello := wire.Hello{Ticket: sent.Redirect.Ticket}
	b.Try(hello).WantClosed(wire.CloseExpired, "not made for this server")
	a.Try(hello).WantSeat()
	a.Try(hello).WantClosed(wire.CloseExpired, "used")
}

func TestTheRoomsServerHasTheLastWord(t *testing.T) {
	a, b, first := servertest.Pair(t, umpire.Config{}, servertest.NewStage("duel", 2).Type)
	matched, invited := b.Try(wire.Hello{}), b.Try(wire.Hello{Invite: first.Invite})
	a.Join(wire.Hello{Room: first.Room}) // takes the seat while the others travel
	a.Try(wire.Hello{Invite: first.Invite, Ticket: invited.Redirect.Ticket}).WantClosed(wire.CloseFull, "")
	if a.Join(wire.Hello{Ticket: matched.Redirect.Ticket}).Room == first.Room {
		t.Error("a ticket overfilled the room")
	}
}

func TestAPageFollowsItsRedirect(t *testing.T) {
	a, b, _ := servertest.Pair(t, umpire.Config{}, servertest.NewStage("duel", 4).Type)
	page := strings.TrimSuffix(b.URL, umpire.Mount)
	p := b.Join(wire.Hello{}, "Origin", page).WantOn(a)
	a.Try(wire.Hello{Resume: p.Resume}, "Origin", page).WantResumed(p)

	a.Try(wire.Hello{}, "Origin", "https://other.example").WantClosed(wire.CloseUnauthorized, "other.example")
	borrowed := b.Try(wire.Hello{}).Redirect.Ticket
	a.Try(wire.Hello{Ticket: borrowed}, "Origin", "https://other.example").WantClosed(wire.CloseUnauthorized, "other.example")
}

func TestADrainingServerSendsNewcomersOn(t *testing.T) {
	a, b, first := servertest.Pair(t, umpire.Config{DrainTimeout: time.Hour}, servertest.NewStage("duel", 4).Type)
	done := a.ShutDown(t.Context())
	servertest.Await(t, "the notice", first.Notices)
	a.Join(wire.Hello{}).WantOn(b)
	first.Leave()
	if err := servertest.Await(t, "the drain to end", done); err != nil {
		t.Fatal(err)
	}
	b.Try(wire.Hello{Resume: first.Resume}).WantClosed(wire.CloseExpired, "has gone")
}

func TestPlayGoesOnWithoutTheDirectory(t *testing.T) {
	shared := new(flaky)
	shared.store.Store(new(directory.Memory))
	a, b, first := servertest.Pair(t, umpire.Config{Directory: directory.Share(shared)}, servertest.NewStage("duel", 4).Type)

	shared.store.Store(nil)
	first = a.Try(wire.Hello{Resume: first.Resume}).WantResumed(first)
	b.Join(wire.Hello{Resume: first.Resume}).WantOn(a).WantResumed(first)
	a.Join(wire.Hello{Invite: first.Invite})
	b.Join(wire.Hello{}).WantOn(b)
	b.Try(wire.Hello{Invite: first.Invite}).WantClosed(wire.CloseUnavailable, "other servers")
	a.Ban("cheat", "cheating", 0)

	empty := new(directory.Memory)
	shared.store.Store(empty)
	a.AwaitPlayers(3)
	b.AwaitPlayers(3)
	b.Join(wire.Hello{Invite: first.Invite}).WantOn(a)
	if bans, _ := empty.Bans(t.Context(), []string{"user:cheat"}); len(bans) != 1 {
		t.Error("the ban was not restored")
	}
}

func TestAuthRunsOnceAcrossARedirect(t *testing.T) {
	var spent sync.Map
	once := func(_ context.Context, login umpire.Login) (umpire.Identity, error) {
		if _, again := spent.LoadOrStore(login.Token, true); again && login.Token != "" {
			return umpire.Identity{}, umpire.Deny("that token has been used")
		}
		return umpire.Identity{User: login.Token, Claims: map[string]any{"level": 3}}, nil
	}
	duel := servertest.NewStage("duel", 4)
	a, b, _ := servertest.Pair(t, umpire.Config{Auth: once}, duel.Type)
	duel.As(b.Join(wire.Hello{Token: "ann"}).WantOn(a), func(p *game.Player) {
		if p.User != "ann" || p.Claims["level"] != 3 {
			t.Errorf("%q arrived with %v", p.User, p.Claims)
		}
	})
}

func TestRedirectsCountAgainstAnAddress(t *testing.T) {
	a, b, _ := servertest.Pair(t, umpire.Config{Limits: umpire.Limits{PerAddress: 3}}, servertest.NewStage("duel", 8).Type)
	for range 3 {
		b.Try(wire.Hello{}, servertest.ForwardedFor, "192.0.2.1").WantClosed(wire.CloseRedirected, "")
	}
	b.Try(wire.Hello{}, servertest.ForwardedFor, "192.0.2.1").WantClosed(wire.CloseLimit, "too many joins")
	b.Join(wire.Hello{}, servertest.ForwardedFor, "192.0.2.2").WantOn(a)
}

func TestAServerWithNoRoomsSendsOnThoseWhoWereOnTheirWay(t *testing.T) {
	a, b, _ := servertest.Pair(t, umpire.Config{}, servertest.NewStage("duel", 4).Type)
	sent := a.Try(wire.Hello{Create: true})
	done := b.ShutDown(t.Context())
	servertest.Eventually(t, "it drains", func() bool {
		response, _ := servertest.Get(t, b.URL+"/readyz")
		return response.StatusCode == http.StatusServiceUnavailable
	})
	b.Join(wire.Hello{Create: true, Ticket: sent.Redirect.Ticket}).WantOn(a)
	if err := servertest.Await(t, "the drain to end", done); err != nil {
		t.Fatal(err)
	}
}

func TestATicketFixesItsHoldersRole(t *testing.T) {
	duel := servertest.NewStage("duel", 4)
	duel.MaxSpectators = 1
	a, b, _ := servertest.Pair(t, umpire.Config{}, duel.Type)
	for _, spectates := range []bool{true, false} {
		ticket := b.Try(wire.Hello{Spectate: spectates}).Redirect.Ticket
		duel.As(a.Try(wire.Hello{Ticket: ticket, Spectate: !spectates}).WantSeat(), func(p *game.Player) {
			if p.Spectator != spectates {
				t.Errorf("a ticket to spectate: %t, and a seat to spectate: %t", spectates, p.Spectator)
			}
		})
	}
}

// A settling directory reports each hold that it has settled.
type settling struct {
	directory.Memory
	settled chan struct{}
}

func (s *settling) Publish(ctx context.Context, u directory.Update) error {
	err := s.Memory.Publish(ctx, u)
	for range u.Settled {
		s.settled <- struct{}{}
	}
	return err
}

func TestATicketsHolderIsCheckedAgainAndFreesTheSeatIfRefused(t *testing.T) {
	shared := &settling{settled: make(chan struct{}, 16)}
	a, b, _ := servertest.Pair(t, umpire.Config{Directory: directory.Share(shared)}, servertest.NewStage("duel", 2).Type)
	ticket := b.Try(wire.Hello{}).Redirect.Ticket
	a.Try(wire.Hello{Ticket: ticket, Version: "another"}).WantClosed(wire.CloseIncompatible, "another version")
	servertest.Await(t, "the first player's hold to be settled", shared.settled)
	servertest.Await(t, "the refused one's", shared.settled)
	b.Join(wire.Hello{}).WantOn(a) // in the seat that was held
}

func TestAnOpenerWhoComesLateIsKeptOutByALock(t *testing.T) {
	solo := servertest.NewStage("solo", 8, func(r *game.Room) { r.OnJoin(func(*game.Player) { r.SetLocked(true) }) })
	a, b, _ := servertest.Pair(t, umpire.Config{}, solo.Type)
	ticket := a.Try(wire.Hello{Create: true, Filter: map[string]string{"map": "dunes"}}).Redirect.Ticket // for b, the less loaded
	quicker := b.Join(wire.Hello{Filter: map[string]string{"map": "dunes"}})
	if b.Join(wire.Hello{Ticket: ticket}).Room == quicker.Room {
		t.Error("the opener joined a room that had locked itself")
	}
}

func TestAResumeTokenLeadsOnlyToASocketsURL(t *testing.T) {
	_, b, first := servertest.Pair(t, umpire.Config{}, servertest.NewStage("duel", 4).Type)
	token, _ := rooms.ParseToken(first.Resume)
	token.URL = "not a URL"
	b.Try(wire.Hello{Resume: token.String()}).WantClosed(wire.CloseExpired, "")
}
