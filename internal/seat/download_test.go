package seat_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/wire"
)

// A trickle is a client on a slow link, which counts its full syncs.
type trickle struct {
	*gametest.Client
	room           *gametest.Room
	fulls          int
	longestSilence time.Duration
}

// openBusyWorld opens a room with a state of about kB kilobytes, of which some bytes change in each second.
func openBusyWorld(t *testing.T, kB, changesPerSecond int) *gametest.Room {
	chunk := game.NewProp[[]byte]("chunk")
	return gametest.Open(t, game.Type{Name: "world", TickRate: 20, Schema: game.Schema{chunk}, Setup: func(r *game.Room) {
		for range kB / 20 {
			chunk.Set(r.On(r.Spawn()), make([]byte, 20_000))
		}
		r.Every(100*time.Millisecond, func() {
			chunk.Set(r, bytes.Repeat([]byte{byte(r.Tick())}, changesPerSecond/10+1))
		})
	}})
}

func joinOverATrickle(room *gametest.Room, bytesPerSecond int) *trickle {
	w, heardAt := &trickle{room: room}, room.Elapsed()
	w.Client = room.Join(gametest.Over(gametest.Link{Delay: 50 * time.Millisecond, BytesPerSecond: bytesPerSecond}), gametest.Before(func(c *gametest.Client) {
		c.OnReceive = func(msg []byte) {
			w.longestSilence, heardAt = max(w.longestSilence, room.Elapsed()-heardAt), room.Elapsed()
			if msg[0] == wire.KindFullSync {
				w.fulls++
			}
		}
	}))
	return w
}

func (w *trickle) expectLive(t *testing.T, fulls int) {
	t.Helper()
	behind := w.room.Game.Tick() - w.Tick()
	if w.Err != nil || w.fulls != fulls || behind > 5 || w.longestSilence > 5*time.Second {
		t.Errorf("%d full syncs, %d ticks behind, a silence of %v and the error %v", w.fulls, behind, w.longestSilence, w.Err)
	}
}

func TestAnyLinkWithRoomForTheChangesGetsALargeStateOnceAndCatchesUp(t *testing.T) {
	for _, bytesPerSecond := range []int{90_000, 35_000, 2_000} {
		room := openBusyWorld(t, 600, bytesPerSecond/3)
		download := 600_000 * time.Second / time.Duration(bytesPerSecond)
		w := joinOverATrickle(room, bytesPerSecond)
		room.Run(download)
		w.expectLive(t, 1)
		w.Drop()
		w.Resume()
		room.Run(download)
		w.expectLive(t, 2)
	}
}

func TestALinkWithNoRoomForTheChangesGetsOneStateAfterAnother(t *testing.T) {
	room := openBusyWorld(t, 600, 70_000)
	w := joinOverATrickle(room, 35_000)
	room.Run(3 * time.Minute)
	behind := time.Duration(room.Game.Tick()-w.Tick()) * time.Second / 20
	if w.Err != nil || w.fulls < 4 || behind > time.Minute {
		t.Errorf("%d full syncs, %v behind and the error %v", w.fulls, behind, w.Err)
	}
}

func TestReportsOfPartsThatWereNotSentKeepNoLink(t *testing.T) {
	room := openBusyWorld(t, 20, 0)
	c := room.Join(gametest.Before(func(c *gametest.Client) { c.Tamper = func([]byte) []byte { return nil } }))
	for range 55 {
		c.SendRaw((&wire.Op{Kind: wire.OpPing}).Append(nil))
		room.Run(time.Second)
	}
	if c.Err == nil || c.Err.Code != "lost" {
		t.Errorf("a client that acknowledges nothing has the error %v", c.Err)
	}
}

func TestAFrozenPageKeepsItsSeatForTheReconnectGrace(t *testing.T) {
	for frozen, want := range map[time.Duration]string{5 * time.Minute: "", 6 * time.Minute: "expired"} {
		room := gametest.Open(t, game.Type{Name: "patient", TickRate: 10, ReconnectGrace: 5 * time.Minute})
		c := room.Join()
		c.Paused = true
		room.Run(frozen)
		c.Paused = false
		room.Step()
		if c.Err == nil || c.Err.Code != "lost" {
			t.Fatalf("after %v the link has the error %v", frozen, c.Err)
		}
		c.Resume()
		got := ""
		if c.Err != nil {
			got = c.Err.Code
		}
		if got != want {
			t.Errorf("after %v the resume ended with %q, want %q", frozen, got, want)
		}
	}
}

func TestAClientThatIsBehindHearsFromTheServerWhileItsUpdatesArrive(t *testing.T) {
	room := openBusyWorld(t, 0, 0)
	w := joinOverATrickle(room, 0)
	room.Run(time.Second)
	w.Tamper = func([]byte) []byte { return nil } // its acknowledgements wait behind an upload
	heard := 0
	w.OnReceive = func(msg []byte) {
		if msg[0] == wire.KindWait {
			heard++
		}
	}
	for range 20 {
		w.SendRaw((&wire.Op{Kind: wire.OpPing}).Append(nil))
		room.Run(time.Second)
	}
	if w.Err != nil || heard < 8 || heard > 10 {
		t.Errorf("%d waits in 20 s, want one every 2 s of the pause; the error is %v", heard, w.Err)
	}
	room.Run(3 * time.Second)
	w.OnReceive = func(msg []byte) { t.Errorf("a client that sends nothing got a message of kind %d", msg[0]) }
	room.Run(5 * time.Second)
}
