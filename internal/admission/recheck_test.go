package admission_test

import (
	"log/slog"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

// oneConn is a listener for a single connection.
type oneConn struct{ conn net.Conn }

func (l *oneConn) Addr() net.Addr { return &net.TCPAddr{} }
func (l *oneConn) Close() error   { return nil }

func (l *oneConn) Accept() (net.Conn, error) {
	conn := l.conn
	if conn == nil {
		return nil, net.ErrClosed
	}
	l.conn = nil
	return conn, nil
}

func TestSeatsAreRecheckedOnlyAfterAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		way, store := new(flaky), new(directory.Memory)
		way.store.Store(store)
		duel := game.Type{Name: "duel", TickRate: 10, OneSeat: game.NewSeatWins}
		s, err := umpire.NewServer(umpire.Config{
			Auth: servertest.ByToken, Directory: directory.Share(way), PublicURL: "ws://a.test", Log: slog.New(slog.DiscardHandler),
		}, duel)
		if err != nil {
			t.Fatal(err)
		}
		near, far := net.Pipe()
		go func() { _ = http.Serve(&oneConn{far}, s) }() // it ends at its second Accept
		defer s.Close()
		dialer := servertest.Dialer
		dialer.NetDial = func(_, _ string) (net.Conn, error) { return near, nil }
		servertest.Connect(t, dialer, "http://a.test/umpire").Hello(wire.Hello{Token: "ann"}).WantSeat()

		lookupsIn := func(d time.Duration) int32 {
			way.lookups.Store(0)
			time.Sleep(d)
			return way.lookups.Load()
		}
		time.Sleep(2 * time.Second)
		before := lookupsIn(5 * time.Second)
		way.store.Store(nil)
		time.Sleep(2 * time.Second)
		way.store.Store(store)
		if back, after := lookupsIn(5*time.Second), lookupsIn(5*time.Second); before != 0 || back == 0 || after != 0 {
			t.Errorf("the server looked its users up %d times before an outage, %d as it ended, and %d after", before, back, after)
		}
	})
}
