package runner_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/inspector"
	"github.com/umpire/umpire/internal/limits"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/net"
)

func TestASteadyTickAllocatesNothing(t *testing.T) {
	log := slog.New(slog.DiscardHandler)
	measuring, err := inspector.Listen("127.0.0.1:0", "", []string{"duel"}, log)
	if err != nil {
		t.Fatal(err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	defer measuring.Serve(ended, nil, nil, inspector.Exporter{}) // which closes its listener
	kind, _ := game.Internals(host.Door{}).Compile(game.Type{Name: "duel"})

	for name, watcher := range map[string]*inspector.Inspector{"alone": nil, "measured": measuring} {
		var poller net.Poller
		room := runner.New(runner.Config{Type: kind, Room: host.Config{Log: log}, Transport: &poller, Inspector: watcher})
		room.Open()
		socket := acceptOne(t)
		poller.Add(socket)
		room.Submit(runner.Join{Join: host.Join{Conn: socket, Watcher: host.Unwatched{Conn: socket}, Key: "ann"}})
		for range 10 {
			room.Tick()
		}
		if allocations := testing.AllocsPerRun(20, func() { room.Tick(); room.Tick() }); allocations > 0 {
			t.Errorf("%s, a sync's ticks allocate %v times", name, allocations)
		}
		if code, closed := socket.Closed(); closed {
			t.Errorf("%s, the link ended with %d", name, code)
		}
		room.Close(host.ErrNoSeat)
	}
}

// acceptOne returns the server's end of a real socket, whose client says nothing.
func acceptOne(t *testing.T) *net.Socket {
	l, _ := limits.New(limits.Settings{})
	upgrader, _ := net.NewUpgrader(l.OfSocket(nil))
	accepted := make(chan *net.Socket, 1)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket, _ := upgrader.Upgrade(w, r)
		accepted <- socket
	}))
	defer web.Close()
	servertest.Connect(t, servertest.Dialer, web.URL)
	return <-accepted
}
