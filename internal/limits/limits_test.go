package limits_test

import (
	"context"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/limits"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/net"
)

func TestLimitsReachRoomsAndSockets(t *testing.T) {
	small := umpire.Limits{MessageBytes: 2000, StringBytes: 10, BlobBytes: 20, ListLength: 30, MessagesPerSecond: 10, Burst: time.Second}
	s := servertest.Serve(t, umpire.Config{Limits: small}, servertest.NewStage("duel", 4).Type)
	large, flooder, bystander := s.Join(wire.Hello{}), s.Join(wire.Hello{}), s.Join(wire.Hello{})
	if large.MaxMessage != 2000 || large.Limits != (wire.ValueLimits{String: 10, Bytes: 20, List: 30}) {
		t.Errorf("the welcome announces %d and %+v", large.MaxMessage, large.Limits)
	}
	_ = large.Conn.WriteMessage(websocket.BinaryMessage, make([]byte, 2001))
	large.WantClosed(wire.CloseTooBig, "")
	for range 100 {
		_ = flooder.Conn.WriteMessage(websocket.BinaryMessage, []byte{8, 1})
	}
	flooder.WantClosed(wire.CloseLimit, "")
	s.AwaitPlayers(1)
	bystander.WantPlaying()
}

func TestEachSettingIsPassedOnUnderItsOwnName(t *testing.T) {
	l, err := limits.New(limits.Settings{
		StringBytes: 1, BlobBytes: 2, ListLength: 3, Entities: 4, PendingCalls: 5, Spawns: 6, ReplyBytes: 7, EventBytesPerSecond: 8,
		MessagesPerSecond: 9, BytesPerSecond: 10, UnsentBytes: 11, MessageBytes: 2000, Burst: time.Minute, Silence: time.Hour,
	})
	if err != nil {
		t.Fatal(err)
	}
	room := host.Limits{
		Values: wire.ValueLimits{String: 1, Bytes: 2, List: 3}, MaxMessage: 2000,
		Entities: 4, Silence: time.Hour, PendingCalls: 5, Spawns: 6, ReplyBytes: 7, EventBytesPerSecond: 8,
	}
	socket := net.Config{MessagesPerSecond: 9, BytesPerSecond: 10, MaxUnsentBytes: 11, MaxMessageBytes: 2000, Burst: time.Minute, SilenceTimeout: time.Hour}
	if l.OfRoom() != room || !reflect.DeepEqual(l.OfSocket(nil), socket) {
		t.Errorf("a room gets %+v, and a socket %+v", l.OfRoom(), l.OfSocket(nil))
	}
}

func TestValuesAndEntitiesPassAtTheLimitAndCloseOneOver(t *testing.T) {
	type order struct {
		Text   string
		Blob   []byte
		List   []bool
		Spawns int
	}
	place, shop := game.NewRPC[order]("place"), servertest.NewStage("shop", 8)
	shop.Schema, shop.Setup = game.Schema{place}, func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			place.Handle(p, func(_ *game.Call, o order) error {
				for range o.Spawns {
					p.Spawn(0)
				}
				return nil
			})
		})
	}
	s := servertest.Serve(t, umpire.Config{Limits: umpire.Limits{StringBytes: 10, BlobBytes: 20, ListLength: 30, Entities: 40}}, shop.Type)
	ctx, cancel := context.WithTimeout(t.Context(), servertest.Patience)
	defer cancel()
	for reason, over := range map[string]order{
		"limit of 10": {Text: strings.Repeat("x", 11)}, "limit of 20": {Blob: make([]byte, 21)},
		"limit of 30": {List: make([]bool, 31)}, "at most 40": {Spawns: 1},
	} {
		c, err := bot.Dial(ctx, s.URL, bot.Options{})
		if err != nil {
			t.Fatal(err)
		}
		full := bot.Call(c.Me(), place, order{strings.Repeat("x", 10), make([]byte, 20), make([]bool, 30), 39}) // and their own entity
		if err := c.Until(ctx, func() bool { return full.Done }); err != nil || full.Err != nil {
			t.Errorf("at the limits: %v, %v", err, full.Err)
		}
		bot.Send(c.Me(), place, over)
		if why := c.Run(ctx).Error(); !strings.HasPrefix(why, "limit: ") || !strings.Contains(why, reason) {
			t.Errorf("closed with %q, want %q", why, reason)
		}
		c.Drop()
	}
}

func TestSeatsAndRoomsForEachAddress(t *testing.T) {
	s := servertest.Serve(t, umpire.Config{Limits: umpire.Limits{PerAddress: 2}}, servertest.NewStage("duel", 8).Type)
	const home = "2001:db8::1"
	first, second := s.Join(wire.Hello{}, servertest.ForwardedFor, home), s.Join(wire.Hello{Create: true}, servertest.ForwardedFor, home)
	s.Try(wire.Hello{}, servertest.ForwardedFor, "2001:db8::2").WantClosed(wire.CloseLimit, "too many players")
	s.Join(wire.Hello{}, servertest.ForwardedFor, "2001:db8:1::1")

	first.Drop()
	s.Try(wire.Hello{}, servertest.ForwardedFor, home).WantClosed(wire.CloseLimit, "too many players")
	s.Join(wire.Hello{Resume: first.Resume}, servertest.ForwardedFor, home)

	second.Leave()
	s.AwaitPlayers(2)
	s.Try(wire.Hello{Create: true}, servertest.ForwardedFor, home).WantClosed(wire.CloseLimit, "too many rooms")
	s.Join(wire.Hello{}, servertest.ForwardedFor, home)
}

func TestJoinsForEachAddress(t *testing.T) {
	l, err := limits.New(limits.Settings{JoinsPerSecond: 2, Burst: 3 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	joins, now := l.JoinRate(), time.Now()
	admitted := func(c address.Client) (n int) {
		for n < 100 && joins.Take(c, now) == nil {
			n++
		}
		return n
	}
	flooder, proxy := address.Client{Addr: netip.MustParseAddr("192.0.2.1")}, address.Client{Addr: netip.MustParseAddr("10.0.0.1"), Shared: true}
	got := []int{admitted(flooder), admitted(address.Client{Addr: netip.MustParseAddr("192.0.2.2")}), admitted(proxy)}
	now = now.Add(time.Second)
	if got = append(got, admitted(flooder)); !slices.Equal(got, []int{6, 6, 100, 2}) {
		t.Errorf("admitted %v", got)
	}

	s := servertest.Serve(t, umpire.Config{Limits: umpire.Limits{JoinsPerSecond: 1, Burst: time.Second}}, servertest.NewStage("duel", 8).Type)
	servertest.Eventually(t, "a flood of wrong tokens is cut off", func() bool {
		return strings.Contains(s.Try(wire.Hello{Resume: "guess"}).End.Text, "too many joins")
	})
}

func TestAProxyIsNotLimitedAsOnePlayer(t *testing.T) {
	s := servertest.Serve(t, umpire.Config{Limits: umpire.Limits{PerAddress: 1}}, servertest.NewStage("duel", 8).Type)
	s.Join(wire.Hello{}, servertest.ForwardedFor, "192.0.2.1")
	s.Join(wire.Hello{}, servertest.ForwardedFor, "192.0.2.2")
	s.Try(wire.Hello{}, servertest.ForwardedFor, "192.0.2.9, 192.0.2.2").WantClosed(wire.CloseLimit, "your address")
	for range 3 { // through one that does not say who its client is
		s.Join(wire.Hello{}, "X-Forwarded-Proto", "https")
	}
	if got := strings.Count(s.Log.String(), "Config.ProxyHeader"); got != 1 {
		t.Errorf("the operator was warned %d times", got)
	}
}

func TestTheOperatorNamesAHeaderOrAHop(t *testing.T) {
	headers := []string{servertest.ForwardedFor, "192.0.2.1, 192.0.2.2, 192.0.2.3", "Fly-Client-IP", "192.0.2.4"}
	for want, config := range map[string]umpire.Config{"192.0.2.3": {}, "192.0.2.2": {ProxyHops: 2}, "192.0.2.4": {ProxyHeader: "fly-client-ip"}} {
		s := servertest.Serve(t, config, servertest.NewStage("duel", 8).Type)
		s.Join(wire.Hello{}, headers...)
		s.AwaitLog("msg=joined", "address="+want)
	}
}

func TestUnfinishedHandshakes(t *testing.T) {
	patient := servertest.Serve(t, umpire.Config{Limits: umpire.Limits{PerAddress: 1}}, servertest.NewStage("duel", 8).Type)
	slow := servertest.Connect(t, servertest.Dialer, patient.URL)
	patient.Try(wire.Hello{}).WantClosed(wire.CloseLimit, "too many connections")
	slow.Hello(wire.Hello{}).WantSeat()

	hasty := servertest.Serve(t, umpire.Config{Limits: umpire.Limits{Handshake: 20 * time.Millisecond}}, servertest.NewStage("duel", 8).Type)
	servertest.Connect(t, servertest.Dialer, hasty.URL).Say(nil).WantClosed(wire.CloseTimeout, "no hello")
}

func TestTheDefaultJoinRateSparesOnlyLoopbackAndCountsANetworkAsOne(t *testing.T) {
	l, err := limits.New(limits.Settings{Burst: time.Second})
	if err != nil {
		t.Fatal(err)
	}
	joins, now := l.JoinRate(), time.Now()
	var admitted [4]int
	for i, addr := range []string{"127.0.0.1", "2001:db8::1", "2001:db8::2", "2001:db8:1::1"} {
		for admitted[i] < 100 && joins.Take(address.Client{Addr: netip.MustParseAddr(addr)}, now) == nil {
			admitted[i]++
		}
	}
	if admitted != [4]int{100, 64, 0, 64} {
		t.Errorf("admitted %v", admitted)
	}
}

func TestGuestsAreKeptForEverUnlessAGameSaysOtherwise(t *testing.T) {
	if l, err := limits.New(limits.Settings{}); err != nil || l.GuestIdle != 0 {
		t.Errorf("by default guests go after %v: %v", l.GuestIdle, err)
	}
	for _, wrong := range []time.Duration{-time.Hour, 365, 365 * time.Second} {
		if _, err := limits.New(limits.Settings{GuestIdle: wrong}); err == nil || !strings.Contains(err.Error(), "GuestIdle") {
			t.Errorf("%v gave %v", wrong, err)
		}
	}
}
