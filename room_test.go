package umpire

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

func TestASteadyTickAllocatesNothing(t *testing.T) {
	s, err := NewServer(Config{}, game.Type{Name: "duel"})
	if err != nil {
		t.Fatal(err)
	}
	timed := 0
	s.instrument = func(_ *room, config *host.Config) {
		config.Time = func(_ string, run func()) { timed++; run() }
	}
	web := httptest.NewServer(s)
	defer web.Close()
	defer s.Close()
	dialer := websocket.Dialer{Subprotocols: []string{wire.Subprotocol}}
	conn, _, err := dialer.Dial(strings.Replace(web.URL, "http", "ws", 1), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.WriteMessage(websocket.BinaryMessage, []byte(`{"protocol":1}`))
	if _, _, err := conn.ReadMessage(); err != nil {
		t.Fatal(err)
	}

	r := s.liveRooms()[0]
	visited := r.visit(t.Context(), func() {
		outer := r.inbox.running // this visit is among them, and a tick reuses the slice
		r.inbox.running = nil
		defer func() { r.inbox.running = outer }()
		if allocations := testing.AllocsPerRun(20, func() { r.tick(); r.tick() }); allocations > 0 || timed == 0 {
			t.Errorf("a sync's ticks allocate %v times, and %d systems were timed", allocations, timed)
		}
	})
	if !visited {
		t.Error("the room ended")
	}
}
