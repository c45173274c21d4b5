package umpire_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/wire"
)

// pair returns two servers that share a directory, and a player in a room on the first.
func pair(t *testing.T, config umpire.Config, kind game.Type) (a, b *rig, p *peer) {
	if config.Directory == nil {
		config.Directory = directory.Share(new(directory.Memory))
	}
	a = serve(t, config, kind)
	p = a.join(wire.Hello{})
	b = serve(t, config, kind)
	b.awaitPlayers(1)
	return a, b, p
}

func (p *peer) wantOn(server *rig) *peer {
	p.t.Helper()
	if strings.Replace(p.url, "ws", "http", 1) != server.url {
		p.t.Fatalf("playing on %s, want %s", p.url, server.url)
	}
	return p
}

func TestAnyServerLeadsToTheRightRoom(t *testing.T) {
	a, b, first := pair(t, umpire.Config{}, newStage("duel", 4).Type)
	for _, hello := range []wire.Hello{{}, {Room: first.Room}, {Invite: first.Invite}} {
		if b.join(hello).wantOn(a).Room != first.Room {
			t.Errorf("%+v led elsewhere", hello)
		}
	}
	first.drop()
	b.join(wire.Hello{Resume: first.Resume}).wantOn(a).wantResumed(first)

	private := a.join(wire.Hello{Create: true, Private: true, Filter: map[string]string{"map": "dunes"}}).wantOn(b) // the less loaded
	if a.join(wire.Hello{Invite: private.Invite}).Room != private.Room || len(a.rooms()) != 1 {
		t.Errorf("the private room was missed, or is among %+v", a.rooms())
	}
}

func TestARushAcrossServers(t *testing.T) {
	config, duel := umpire.Config{Directory: directory.Share(new(directory.Memory))}, newStage("duel", 6).Type
	rooms := rush(120, serve(t, config, duel), serve(t, config, duel), serve(t, config, duel))
	for id, players := range rooms {
		if players != 6 {
			t.Errorf("room %s has %d players, among %d rooms", id, players, len(rooms))
		}
	}
}

func TestATicketIsGoodOnceOnOneServer(t *testing.T) {
	a, b, _ := pair(t, umpire.Config{}, newStage("duel", 4).Type)
	sent := b.try(wire.Hello{})
	sent.wantClosed(wire.CloseRedirected, "")
	hello := wire.Hello{Ticket: sent.redirect.Ticket}
	b.try(hello).wantClosed(wire.CloseExpired, "not made for this server")
	a.try(hello).wantSeat()
	a.try(hello).wantClosed(wire.CloseExpired, "used")
}

func TestTheRoomsServerHasTheLastWord(t *testing.T) {
	a, b, first := pair(t, umpire.Config{}, newStage("duel", 2).Type)
	matched, invited := b.try(wire.Hello{}), b.try(wire.Hello{Invite: first.Invite})
	a.join(wire.Hello{Room: first.Room}) // takes the seat while the others travel
	a.try(wire.Hello{Invite: first.Invite, Ticket: invited.redirect.Ticket}).wantClosed(wire.CloseFull, "")
	if a.join(wire.Hello{Ticket: matched.redirect.Ticket}).Room == first.Room {
		t.Error("a ticket overfilled the room")
	}
}

func TestAPageFollowsItsRedirect(t *testing.T) {
	a, b, _ := pair(t, umpire.Config{}, newStage("duel", 4).Type)
	page := strings.TrimSuffix(b.url, umpire.Mount)
	p := b.join(wire.Hello{}, "Origin", page).wantOn(a)
	a.try(wire.Hello{Resume: p.Resume}, "Origin", page).wantResumed(p)

	a.try(wire.Hello{}, "Origin", "https://other.example").wantClosed(wire.CloseUnauthorized, "other.example")
	borrowed := b.try(wire.Hello{}).redirect.Ticket
	a.try(wire.Hello{Ticket: borrowed}, "Origin", "https://other.example").wantClosed(wire.CloseUnauthorized, "other.example")
}

func TestSchemasNeverMix(t *testing.T) {
	config, newer := umpire.Config{Directory: directory.Share(new(directory.Memory))}, newStage("duel", 4)
	newer.Schema = game.Schema{game.NewProp[int32]("score")}
	a, b := serve(t, config, newStage("duel", 4).Type), serve(t, config, newer.Type)
	old := a.join(wire.Hello{}).wantOn(a)
	a.awaitPlayers(1)
	if rooms := b.rooms(); len(rooms) > 0 {
		t.Errorf("the newer server lists %+v", rooms)
	}
	fresh := b.join(wire.Hello{}).wantOn(b)
	b.try(wire.Hello{Invite: old.Invite}).wantClosed(wire.CloseIncompatible, "version")
	b.try(wire.Hello{Invite: old.Invite, Schema: fresh.Fingerprint}).wantClosed(wire.CloseIncompatible, "version")
	b.join(wire.Hello{Invite: old.Invite, Schema: old.Fingerprint}).wantOn(a)
}

func TestADrainingServerSendsNewcomersOn(t *testing.T) {
	a, b, first := pair(t, umpire.Config{DrainTimeout: time.Hour}, newStage("duel", 4).Type)
	done := a.shutDown(t.Context())
	await(t, "the notice", first.notices)
	a.join(wire.Hello{}).wantOn(b)
	first.leave()
	if err := await(t, "the drain to end", done); err != nil {
		t.Fatal(err)
	}
	b.try(wire.Hello{Resume: first.Resume}).wantClosed(wire.CloseExpired, "has gone")
}

func TestBansReachEveryServer(t *testing.T) {
	config, duel := umpire.Config{Directory: directory.Share(new(directory.Memory)), Auth: byToken}, newStage("duel", 4).Type
	a, b, _ := pair(t, config, duel)
	p := a.join(wire.Hello{Token: "cheat"}).wantOn(a)
	b.Ban("cheat", "cheating", 0)
	p.wantClosed(wire.CloseBanned, "cheating")
	late := serve(t, config, duel)
	eventually(t, "a new server knows the ban", func() bool { return late.try(wire.Hello{Token: "cheat"}).end.Code == wire.CloseBanned })
	late.Unban("cheat")
	eventually(t, "the ban is lifted", func() bool { return a.try(wire.Hello{Token: "cheat"}).seated })
}

// A flaky directory is out of reach while it has no store.
type flaky struct {
	directory.Memory
	store atomic.Pointer[directory.Memory]
}

var errAway = errors.New("connection refused")

func (f *flaky) Publish(ctx context.Context, u directory.Update) error {
	if store := f.store.Load(); store != nil {
		return store.Publish(ctx, u)
	}
	return errAway
}

func (f *flaky) Reserve(ctx context.Context, r directory.Request) (directory.Placement, error) {
	if store := f.store.Load(); store != nil {
		return store.Reserve(ctx, r)
	}
	return directory.Placement{}, errAway
}

func (f *flaky) Locate(ctx context.Context, id, invite string) (directory.Placement, error) {
	if store := f.store.Load(); store != nil {
		return store.Locate(ctx, id, invite)
	}
	return directory.Placement{}, errAway
}

func (f *flaky) Fullest(ctx context.Context, roomType, fingerprint string, most int) ([]directory.Room, error) {
	if store := f.store.Load(); store != nil {
		return store.Fullest(ctx, roomType, fingerprint, most)
	}
	return nil, errAway
}

func TestPlayGoesOnWithoutTheDirectory(t *testing.T) {
	shared := new(flaky)
	shared.store.Store(new(directory.Memory))
	a, b, first := pair(t, umpire.Config{Directory: directory.Share(shared)}, newStage("duel", 4).Type)

	shared.store.Store(nil)
	first = a.try(wire.Hello{Resume: first.Resume}).wantResumed(first)
	b.join(wire.Hello{Resume: first.Resume}).wantOn(a).wantResumed(first)
	a.join(wire.Hello{Invite: first.Invite})
	b.join(wire.Hello{}).wantOn(b)
	b.try(wire.Hello{Invite: first.Invite}).wantClosed(wire.CloseUnavailable, "other servers")
	a.Ban("cheat", "cheating", 0)

	empty := new(directory.Memory)
	shared.store.Store(empty)
	a.awaitPlayers(3)
	b.awaitPlayers(3)
	b.join(wire.Hello{Invite: first.Invite}).wantOn(a)
	if _, err := empty.Banned(t.Context(), "user:cheat"); err != nil {
		t.Errorf("the ban was not restored: %v", err)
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
	duel := newStage("duel", 4)
	a, b, _ := pair(t, umpire.Config{Auth: once}, duel.Type)
	duel.as(b.join(wire.Hello{Token: "ann"}).wantOn(a), func(p *game.Player) {
		if p.User != "ann" || p.Claims["level"] != 3 {
			t.Errorf("%q arrived with %v", p.User, p.Claims)
		}
	})
}

func TestRedirectsCountAgainstAnAddress(t *testing.T) {
	a, b, _ := pair(t, umpire.Config{Limits: umpire.Limits{PerAddress: 3}, Proxies: loopbackProxy}, newStage("duel", 8).Type)
	for range 3 {
		b.try(wire.Hello{}, forwardedFor, "192.0.2.1").wantClosed(wire.CloseRedirected, "")
	}
	b.try(wire.Hello{}, forwardedFor, "192.0.2.1").wantClosed(wire.CloseLimit, "too many joins")
	b.join(wire.Hello{}, forwardedFor, "192.0.2.2").wantOn(a)
}

func TestAServerWithNoRoomsSendsOnThoseWhoWereOnTheirWay(t *testing.T) {
	a, b, _ := pair(t, umpire.Config{}, newStage("duel", 4).Type)
	sent := a.try(wire.Hello{Create: true})
	done := b.shutDown(t.Context())
	eventually(t, "it drains", func() bool {
		response, _ := get(t, b.url+"/readyz")
		return response.StatusCode == http.StatusServiceUnavailable
	})
	b.join(wire.Hello{Create: true, Ticket: sent.redirect.Ticket}).wantOn(a)
	if err := await(t, "the drain to end", done); err != nil {
		t.Fatal(err)
	}
}
