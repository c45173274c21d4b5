package umpire_test

import (
	"strings"
	"testing"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/wire"
)

type line struct {
	Number int
	Text   string
}

var chat = game.NewTopic[line]("chat")

func publish(t *testing.T, r *game.Room, from, to int) {
	for number := from; number < to; number++ {
		if err := chat.Publish(r, line{number, "hi"}); err != nil {
			t.Error(err)
		}
	}
}

func wantLines(t *testing.T, heard chan line, from, to int) {
	t.Helper()
	for number := from; number < to; number++ {
		if got := await(t, "a line", heard); got != (line{number, "hi"}) {
			t.Fatalf("heard %+v, want number %d", got, number)
		}
	}
}

func TestTopicsReachEveryRoomOnceAndInOrder(t *testing.T) {
	duel := newStage("duel", 1)
	a, b, speaker := pair(t, umpire.Config{}, duel.Type)
	var ears []chan line
	for _, p := range []*peer{speaker, a.join(wire.Hello{}).wantOn(b), a.join(wire.Hello{})} {
		heard := make(chan line, 200)
		ears = append(ears, heard)
		duel.in(p, func(r *game.Room) {
			chat.Subscribe(r, func(l line) { heard <- l })
			game.NewTopic[string]("chat").Subscribe(r, func(string) { t.Error("a topic of another type heard it") })
		})
	}
	duel.in(speaker, func(r *game.Room) { publish(t, r, 0, 100) })
	for _, heard := range ears {
		wantLines(t, heard, 0, 100)
	}
}

func TestTopicsAreBoundedAndEndWithTheirScope(t *testing.T) {
	duel, heard := newStage("duel", 1), make(chan line, 2000)
	s := serve(t, umpire.Config{}, duel.Type)
	p := s.join(wire.Hello{})
	duel.in(p, func(r *game.Room) {
		e := r.Spawn()
		chat.Subscribe(r.On(e), func(line) { t.Error("an entity that is gone heard a message") })
		publish(t, r, 0, 1)
		r.Despawn(e)
		if err := chat.Publish(r, line{Text: strings.Repeat("x", 64<<10)}); err == nil {
			t.Error("an oversized message passed")
		}
	})
	duel.in(p, func(r *game.Room) {
		chat.Subscribe(r, func(l line) { heard <- l })
		publish(t, r, 0, 1100)
	})
	wantLines(t, heard, 0, 1024)
	duel.in(p, func(r *game.Room) { publish(t, r, 5000, 5001) })
	wantLines(t, heard, 5000, 5001)
	if !strings.Contains(s.log.String(), "being lost") {
		t.Error("the loss was not logged")
	}
}
