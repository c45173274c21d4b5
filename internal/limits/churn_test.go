package limits_test

import (
	"encoding/json"
	"net/netip"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/limits"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

func TestAnAddressPaysForTheSeatsThatItGaveUp(t *testing.T) {
	l, _ := limits.New(limits.Settings{})
	churn, now := l.Churn(), time.Unix(1e9, 0)
	looper, other := address.Client{Addr: netip.MustParseAddr("192.0.2.1")}, address.Client{Addr: netip.MustParseAddr("192.0.2.2")}
	proxy := address.Client{Addr: netip.MustParseAddr("10.0.0.1"), Shared: true}
	for i := range 20 {
		if got, want := churn.Wait(looper, now), time.Duration(max(i-16, 0))*time.Second; got != want {
			t.Errorf("after %d seats of 8 MiB it waits %v, want %v", i, got, want)
		}
		churn.Charge(looper, 8<<20, now)
		churn.Charge(proxy, 8<<20, now)
	}
	if wait := churn.Wait(other, now) + churn.Wait(proxy, now) + churn.Wait(looper, now.Add(4*time.Second)); wait != 0 {
		t.Errorf("another address, a proxy or one that has paid waits %v", wait)
	}
	churn.Charge(looper, 1<<30, now)
	if wait := churn.Wait(looper, now); wait != 30*time.Second {
		t.Errorf("the longest wait is %v", wait)
	}
}

func TestOnlyAnAddressThatLeavesInALoopIsHeldBack(t *testing.T) {
	chunk := game.NewProp[[]byte]("chunk")
	s := servertest.Serve(t, umpire.Config{}, game.Type{Name: "world", MaxPlayers: 64, Schema: game.Schema{chunk}, Setup: func(r *game.Room) {
		for range 9 * 32 {
			chunk.Set(r.On(r.Spawn()), make([]byte, 32<<10))
		}
	}})
	// join reads as far as the start of the state. A wait means that it was held.
	join := func(from string) (conn *websocket.Conn, held bool) {
		conn = servertest.Connect(t, servertest.Dialer, s.URL, servertest.ForwardedFor, from).Conn
		hello, _ := json.Marshal(wire.Hello{Protocol: wire.Version})
		_ = conn.WriteMessage(websocket.BinaryMessage, hello) // a failure shows below
		for waits, kind := 0, []byte{0}; ; {
			_, message, err := conn.NextReader()
			if err == nil {
				_, err = message.Read(kind)
			}
			switch {
			case err != nil:
				t.Fatal(err)
			case kind[0] == wire.KindPart:
				return conn, waits > 0
			case kind[0] == wire.KindWait:
				waits++
			}
		}
	}
	for i := range 30 {
		conn, held := join("192.0.2.1")
		if held {
			t.Fatalf("pupil %d was held back", i)
		}
		_ = conn.Close() // the seat is kept
	}
	for loops := 0; ; loops++ {
		conn, held := join("192.0.2.2")
		if held && loops >= 14 {
			break
		}
		if held || loops == 100 {
			t.Fatalf("after %d loops, held is %v", loops, held)
		}
		_ = conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(wire.CloseLeft, "")) // if it fails, no join is held
	}
	if _, held := join("192.0.2.1"); held {
		t.Error("another address was held back")
	}
}
