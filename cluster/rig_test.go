//go:build services

package cluster_test

import (
	"context"
	"errors"
	"log"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/loopback"
)

type line struct{ Text string }

var (
	say    = game.NewRPC[line]("say")
	finish = game.NewRPC[struct{}]("finish")
	said   = game.NewEvent[line]("said")
	chat   = game.NewTopic[line]("chat")
)

const seats = 4

// duel's players chat across rooms, and one of them ends the match.
func duel(extra ...string) game.Type {
	schema := game.Schema{say, finish, said}
	for _, name := range extra {
		schema = append(schema, game.NewProp[int32](name))
	}
	return game.Type{Name: "duel", MaxPlayers: seats, TickRate: 20, Schema: schema, Setup: func(r *game.Room) {
		chat.Subscribe(r, func(l line) { said.Send(r, l) })
		say.Handle(r, func(_ *game.Call, l line) error { return chat.Publish(r, l) })
		finish.Handle(r, func(*game.Call, struct{}) error {
			r.Close("the match is over")
			return nil
		})
	}}
}

// The test binary is also the game that the tests run as processes.
func TestMain(m *testing.M) {
	if !loopback.IsNode() {
		m.Run()
	} else if err := loopback.Serve(umpire.Config{DrainTimeout: time.Hour}, duel(os.Args[1:]...)); err != nil {
		log.Fatal(err)
	}
}

type node = loopback.Process

// startNode starts a server process, whose schema has the extra properties.
func startNode(t *testing.T, redis *loopback.Process, extra ...string) *node {
	t.Helper()
	n, err := loopback.Node(t.Context(), "redis://"+redis.Addr, t.Output(), extra...)
	check(t, err)
	t.Cleanup(n.Kill)
	return n
}

// startMatch starts a server, and a room on it: a new server is the least loaded.
func startMatch(t *testing.T, redis *loopback.Process, extra ...string) (*node, *player) {
	t.Helper()
	n := startNode(t, redis, extra...)
	p := join(t, n.URL(), bot.Options{Create: true})
	awaitRooms(t, n, "the room is published", func(rooms map[string]int) bool { return rooms[p.RoomID()] == 1 })
	return n, p
}

func awaitRooms(t *testing.T, n *node, what string, holds func(map[string]int) bool) {
	t.Helper()
	eventually(t, what, func() bool {
		rooms, err := n.Listing(t.Context())
		return err == nil && holds(rooms)
	})
}

// awaitListed waits until a server lists these players' rooms and no others.
func awaitListed(t *testing.T, n *node, players ...*player) {
	t.Helper()
	want := map[string]bool{}
	for _, p := range players {
		want[p.RoomID()] = true
	}
	awaitRooms(t, n, "the listing is right", func(rooms map[string]int) bool {
		return maps.EqualFunc(rooms, want, func(int, bool) bool { return true })
	})
}

// A player plays in the background, except while the test acts through it.
type player struct {
	*bot.Conn
	t     *testing.T
	pause func()
	heard []string
}

func dial(t *testing.T, url string, options bot.Options) (*player, error) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	conn, err := bot.Dial(ctx, url, options)
	if err != nil {
		return nil, err
	}
	p := &player{Conn: conn, t: t}
	bot.On(&p.Client, said, func(_ *bot.Entity, l line) { p.heard = append(p.heard, l.Text) })
	p.play()
	t.Cleanup(func() {
		p.pause()
		p.Drop()
	})
	return p, nil
}

func join(t *testing.T, url string, options bot.Options) *player {
	t.Helper()
	p, err := dial(t, url, options)
	check(t, err)
	return p
}

func (p *player) play() {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	p.pause = func() { cancel(); <-done }
	go func() {
		defer close(done)
		_ = p.Run(ctx) // the next call reports how a link ended
	}()
}

func (p *player) act(f func(context.Context) error) error {
	p.pause()
	defer p.play()
	ctx, cancel := context.WithTimeout(p.t.Context(), 20*time.Second)
	defer cancel()
	return f(ctx)
}

// wantPlaying says a line, and waits to hear it back from the room.
func (p *player) wantPlaying() {
	p.t.Helper()
	text := p.RoomID() + time.Now().String()
	check(p.t, p.act(func(ctx context.Context) error {
		bot.Send(p.Room(), say, line{text})
		return p.Until(ctx, func() bool { return slices.Contains(p.heard, text) })
	}))
}

// wantHeardBy repeats a line until a player in another room has it.
func (p *player) wantHeardBy(other *player) {
	p.t.Helper()
	eventually(p.t, "a line crosses servers", func() (heard bool) {
		p.wantPlaying()
		var last string
		_ = p.act(func(context.Context) error { last = p.heard[len(p.heard)-1]; return nil })
		other.wantPlaying()
		_ = other.act(func(context.Context) error { heard = slices.Contains(other.heard, last); return nil })
		return heard
	})
}

func (p *player) wantResumed() {
	p.t.Helper()
	check(p.t, p.act(p.Resume))
	p.wantPlaying()
}

func (p *player) wantRoomOf(other *player) *player {
	p.t.Helper()
	if p.RoomID() != other.RoomID() {
		p.t.Fatalf("in room %s, want %s", p.RoomID(), other.RoomID())
	}
	return p
}

func codeOf(err error) string {
	if refusal, ok := errors.AsType[*bot.Error](err); ok {
		return refusal.Code
	}
	return ""
}

func wantCode(t *testing.T, err error, code string) {
	t.Helper()
	if codeOf(err) != code {
		t.Fatalf("got %v, want %s", err, code)
	}
}
