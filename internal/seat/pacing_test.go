package seat_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/link"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/internal/wire"
)

// A witness is a client that notes its full syncs, and what it is told to wait.
type witness struct {
	*gametest.Client
	fulls int
	waits []time.Duration
}

// joinWorld joins a room whose state is about kib KiB.
func joinWorld(t *testing.T, kib int) (*gametest.Room, *witness) {
	chunk := game.NewProp[[]byte]("chunk")
	room := gametest.Open(t, game.Type{Name: "world", TickRate: 10, Schema: game.Schema{chunk}, Setup: func(r *game.Room) {
		for range kib / 32 {
			chunk.Set(r.On(r.Spawn()), make([]byte, 32<<10))
		}
	}})
	w := &witness{Client: room.Join()}
	w.OnReceive = func(msg []byte) {
		var wait wire.Wait
		if msg[0] == wire.KindFullSync {
			w.fulls++
		} else if msg[0] == wire.KindWait && json.Unmarshal(msg[1:], &wait) == nil {
			w.waits = append(w.waits, time.Duration(wait.Ms)*time.Millisecond)
		}
	}
	return room, w
}

func (w *witness) timeResume(room *gametest.Room) time.Duration {
	start := room.Game.Now()
	w.Resume()
	return room.Game.Now() - start
}

func TestResumesInAnOrdinaryRoomAreNeverDelayed(t *testing.T) {
	room, w := joinWorld(t, 32)
	for i := range 100 {
		if took := w.timeResume(room); took > 200*time.Millisecond || len(w.waits) > 0 || w.Err != nil {
			t.Fatalf("resume %d took %v, with waits %v and error %v", i, took, w.waits, w.Err)
		}
	}
}

func TestResumesInALargeRoomArePacedByItsSize(t *testing.T) {
	room, w := joinWorld(t, 9<<10)
	for i, want := range []time.Duration{0, 2 * time.Second, 9 * time.Second, 9 * time.Second} {
		w.waits = nil
		took := w.timeResume(room)
		if (took-want).Abs() > 300*time.Millisecond || w.Err != nil {
			t.Errorf("resume %d took %v, want %v; its error is %v", i, took, want, w.Err)
		}
		if want > 0 && (len(w.waits) != 1 || (w.waits[0]-took).Abs() > 500*time.Millisecond) {
			t.Errorf("resume %d took %v, and was told to wait %v", i, took, w.waits)
		}
	}
}

func TestALargeChangeIsNotDownloadedTwice(t *testing.T) {
	chunk := game.NewProp[[]byte]("chunk")
	room := gametest.Open(t, game.Type{Name: "world", Schema: game.Schema{chunk}})
	c, received := room.Join(), 0
	room.Run(20 * time.Second)
	c.OnReceive = func(msg []byte) { received += len(msg) }
	for range 32 {
		chunk.Set(room.Game.On(room.Game.Spawn()), make([]byte, 32<<10))
	}
	c.Stall(3 * time.Second)
	room.Run(10 * time.Second)
	if mebibytes := received >> 20; mebibytes != 1 || c.Err != nil {
		t.Errorf("a change of 1 MiB took %d MiB: %v", mebibytes, c.Err)
	}
}

func TestOnlyALargeStateLeavesADebt(t *testing.T) {
	for state, owes := range map[int]bool{1 << 10: false, 256 << 10: true} {
		unpaid, config := 0, &seat.Config{TickRate: 60, Delta: time.Second / 60, Grace: time.Second}
		s := seat.New(config, 1<<20, host.Pace{Unpaid: func(bytes int) { unpaid = bytes }})
		s.Connect(link.NewPipe(link.NewModel(link.Profile{}, 0, 0), func() time.Duration { return 0 }), []byte{wire.KindWelcome}, 0)
		s.Next(2)
		s.Send(make([]byte, state))
		s.Free()
		if (unpaid > 0) != owes {
			t.Errorf("a state of %d bytes left %d unpaid", state, unpaid)
		}
	}
}
