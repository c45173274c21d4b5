package admission_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

func TestEachPartOfAHelloPassesAtItsLimitAndIsRefusedOneOver(t *testing.T) {
	s := servertest.Serve(t, umpire.Config{Limits: umpire.Limits{StringBytes: 300}}, servertest.NewStage("duel", 4).Type)
	text := func(n int) string { return strings.Repeat("x", n) }
	entries := func(n int) map[string]string {
		made := map[string]string{}
		for i := range n {
			made[fmt.Sprint(i)] = "x"
		}
		return made
	}
	for part, c := range map[string]struct {
		limit int
		hello func(int) wire.Hello
	}{
		"type":         {64, func(n int) wire.Hello { return wire.Hello{Type: text(n)} }},
		"schema":       {64, func(n int) wire.Hello { return wire.Hello{Schema: text(n)} }},
		"version":      {64, func(n int) wire.Hello { return wire.Hello{Version: text(n)} }},
		"room":         {64, func(n int) wire.Hello { return wire.Hello{Room: text(n)} }},
		"invite":       {2048, func(n int) wire.Hello { return wire.Hello{Invite: text(n)} }},
		"filter":       {16, func(n int) wire.Hello { return wire.Hello{Filter: entries(n)} }},
		"filter key":   {64, func(n int) wire.Hello { return wire.Hello{Filter: map[string]string{text(n): "x"}} }},
		"filter value": {256, func(n int) wire.Hello { return wire.Hello{Filter: map[string]string{"x": text(n)}} }},
		"options":      {64, func(n int) wire.Hello { return wire.Hello{Options: entries(n)} }},
		"option value": {300, func(n int) wire.Hello { return wire.Hello{Options: map[string]string{"x": text(n)}} }},
	} {
		if p := s.Try(c.hello(c.limit)); !p.Seated && p.End.Code == wire.CloseLimit {
			t.Errorf("%s at its limit: %v", part, &p.End)
		}
		s.Try(c.hello(c.limit+1)).WantClosed(wire.CloseLimit, fmt.Sprint(c.limit))
	}
}

func TestAStoppingServerSignsNobodyInAndAStoppedOneTakesNoSocket(t *testing.T) {
	var logins atomic.Int32
	auth := func(context.Context, umpire.Login) (umpire.Identity, error) {
		logins.Add(1)
		return umpire.Identity{}, nil
	}
	s := servertest.Serve(t, umpire.Config{Auth: auth, DrainTimeout: time.Hour}, servertest.NewStage("duel", 4).Type)
	p := s.Join(wire.Hello{})
	done := s.ShutDown(t.Context())
	servertest.Await(t, "the notice", p.Notices)
	s.Try(wire.Hello{}).WantClosed(wire.CloseShutdown, "")
	if logins.Load() != 1 {
		t.Error("a token was spent on a server that could not seat its owner")
	}
	p.Leave()
	if err := servertest.Await(t, "the drain to end", done); err != nil {
		t.Fatal(err)
	}
	if response, _ := servertest.Get(t, s.URL, "Upgrade", "websocket"); response.StatusCode != http.StatusServiceUnavailable {
		t.Errorf("an upgrade got %s", response.Status)
	}
}

// A mistaken directory sends everybody to the one server that it has heard of, and to a room of the test's choice.
type mistaken struct {
	directory.Memory
	to    atomic.Pointer[directory.Placement]
	asked atomic.Int32
}

func (m *mistaken) Reserve(ctx context.Context, r directory.Request) (directory.Placement, error) {
	chosen := m.to.Load()
	if chosen == nil {
		return m.Memory.Reserve(ctx, r)
	}
	m.asked.Add(1)
	nodes, err := m.Nodes(ctx)
	r.Room.ID = chosen.Room.ID
	return directory.Placement{Node: nodes[0], Room: r.Room, Planned: chosen.Planned}, err
}

func TestADirectorysMistakeOpensNoRoom(t *testing.T) {
	for name, c := range map[string]struct {
		rooms   int
		planned bool
		ended   bool
	}{
		"a room that was never planned": {rooms: 8},
		"a room that has ended":         {rooms: 8, planned: true, ended: true},
		"a room too many":               {rooms: 1, planned: true},
	} {
		t.Run(name, func(t *testing.T) {
			shared, duel := new(mistaken), servertest.NewStage("duel", 4)
			s := servertest.Serve(t, umpire.Config{Directory: directory.Share(shared), Limits: umpire.Limits{Rooms: c.rooms}}, duel.Type)
			first, id := s.Join(wire.Hello{}), "unheard-of"
			s.AwaitPlayers(1)
			if c.ended {
				id = first.Room
				duel.In(first, func(r *game.Room) { r.Close("over") })
				s.AwaitLog("room closed", id)
			}
			shared.to.Store(&directory.Placement{Room: directory.Room{ID: id}, Planned: c.planned})
			s.Try(wire.Hello{}).WantClosed(wire.CloseUnavailable, "no room had a seat")
			if asked := shared.asked.Load(); asked != 16 {
				t.Errorf("one join asked the directory %d times", asked)
			}
		})
	}
}
