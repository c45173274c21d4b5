package game_test

import (
	"slices"
	"testing"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/host"
)

func TestALoneRoomHearsItsOwnTopicsLater(t *testing.T) {
	news, weather := game.NewTopic[string]("news"), game.NewTopic[string]("weather")
	var heard []string
	kind, err := host.Compile(game.Type{Name: "lobby", Setup: func(r *game.Room) {
		news.Subscribe(r, func(text string) { heard = append(heard, text) })
		_, _, _ = news.Publish(r, "one"), weather.Publish(r, "rain"), news.Publish(r, "two")
	}})
	if err != nil {
		t.Fatal(err)
	}
	var posted []func()
	kind.Open(host.Config{Post: func(f func()) { posted = append(posted, f) }})
	if len(heard) > 0 {
		t.Fatalf("heard %q inside Publish", heard)
	}
	for _, f := range posted {
		f()
	}
	if !slices.Equal(heard, []string{"one", "two"}) {
		t.Errorf("heard %q", heard)
	}
}
