package umpire_test

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/level"
)

// levelsMade makes each test's level its own, since the bots of a process share those that they have fetched.
var levelsMade atomic.Int64

func newPillars() *level.Level {
	pillars, z := make([]collision.Collider, 500), float64(levelsMade.Add(1))
	for i := range pillars {
		pillars[i] = collision.Collider{Shape: collision.Sphere(0.25), Position: r3.Vec{X: float64(i), Z: z}}
	}
	return level.New(pillars)
}

func wantLevel(t *testing.T, c *bot.Conn, want *level.Level) {
	t.Helper()
	last, _ := want.Solids().Get(500)
	if got, _ := c.Level().Get(collision.BaseIDs + 500); got != last {
		t.Errorf("the bot's level ends with %v, and the room's with %v", got, last)
	}
}

// front serves one path alone, and lets a function answer for the level first.
func front(t *testing.T, s *servertest.Server, answers func(http.ResponseWriter) bool) string {
	mux := http.NewServeMux()
	mux.HandleFunc("/games/ws", func(w http.ResponseWriter, r *http.Request) {
		if !r.URL.Query().Has("level") || !answers(w) {
			s.ServeHTTP(w, r)
		}
	})
	web := httptest.NewServer(mux)
	t.Cleanup(web.Close)
	return web.URL + "/games/ws"
}

func TestALevelIsServedCompressedForGoodToAnyPage(t *testing.T) {
	pillars := newPillars()
	s := servertest.Serve(t, umpire.Config{}, game.Type{Name: "hall", Level: pillars})
	response, _ := servertest.Get(t, s.URL+"?level="+pillars.Hash(), "Accept-Encoding", "gzip", "Origin", "https://another.example")
	for name, want := range map[string]string{
		"Cache-Control": "public, max-age=31536000, immutable", "Content-Encoding": "gzip", "Access-Control-Allow-Origin": "*", "Vary": "Accept-Encoding",
	} {
		if got := response.Header.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	// A server of the next build may have it, so that it is missing must not be cached.
	if response, _ := servertest.Get(t, s.URL+"?level=00"); response.StatusCode != http.StatusNotFound || response.Header.Get("Cache-Control") != "no-cache" {
		t.Errorf("an unknown level gives %s, with %v", response.Status, response.Header)
	}
	if response, _ := servertest.Get(t, s.URL+"/rooms?level=3"); response.StatusCode != http.StatusOK {
		t.Errorf("a query of the game's own hides the listing: %s", response.Status)
	}
}

func TestBotsShareOneFetchOfALevel(t *testing.T) {
	pillars := newPillars()
	var fetches atomic.Int64
	url := front(t, servertest.Serve(t, umpire.Config{}, game.Type{Name: "hall", Level: pillars}), func(http.ResponseWriter) bool {
		fetches.Add(1)
		return false
	})
	var joins sync.WaitGroup
	for range 4 {
		joins.Go(func() {
			c, err := bot.Dial(t.Context(), url, bot.Options{})
			if err != nil {
				t.Error(err)
				return
			}
			t.Cleanup(c.Leave)
			wantLevel(t, c, pillars)
		})
	}
	joins.Wait()
	if fetches.Load() != 1 {
		t.Errorf("the level was fetched %d times", fetches.Load())
	}
}

// The shared address stands for a balancer that gives the fetch to a server of another build, or answers with a page.
func TestABotTriesTheRoomsOwnServerForALevel(t *testing.T) {
	for _, status := range []int{http.StatusNotFound, http.StatusOK} {
		pillars := newPillars()
		url := front(t, servertest.Serve(t, umpire.Config{}, game.Type{Name: "hall", Level: pillars}), func(w http.ResponseWriter) bool {
			http.Error(w, "<!doctype html>", status)
			return true
		})
		c, err := bot.Dial(t.Context(), url, bot.Options{})
		if err != nil {
			t.Fatal(err)
		}
		wantLevel(t, c, pillars)
		c.Leave()
	}
}

func TestABotFetchesTheLevelOfTheRoomThatItIsMovedTo(t *testing.T) {
	hall, cellar := newPillars(), newPillars()
	s := servertest.Serve(t, umpire.Config{}, game.Type{Name: "hall", Level: hall, Setup: func(r *game.Room) {
		if r.Name() == "cellar" {
			r.SetLevel(cellar)
			return
		}
		r.OnJoin(func(p *game.Player) { p.Move(game.Destination{Type: "hall", Name: "cellar"}, nil) })
	}})
	c, err := bot.Dial(t.Context(), s.URL, bot.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Leave()
	moved := false
	c.OnMove(func() {
		moved = true
		wantLevel(t, c, cellar)
	})
	if err := c.Until(t.Context(), func() bool { return moved }); err != nil {
		t.Fatal(err)
	}
}
