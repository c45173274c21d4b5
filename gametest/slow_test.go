package gametest_test

import (
	"slices"
	"testing"
	"time"

	"github.com/umpire/umpire/gametest"
)

func TestAfterAHitchTheRoomCatchesUpALittleAndSkipsTheRest(t *testing.T) {
	for hitch, want := range map[time.Duration]struct {
		ticks   uint64
		notices []string
	}{
		200 * time.Millisecond: {13, nil},
		3 * time.Second:        {16, []string{"overload"}},
	} {
		room := gametest.Open(t, track)
		client := room.Join()
		steps, notices := 0, []string(nil)
		client.OnStep(func(float64) { steps++ })
		client.OnNotice(func(kind, _ string) { notices = append(notices, kind) })
		tick, start := room.Game.Tick(), room.Elapsed()

		room.Hitch(hitch / 2)
		room.Hitch(hitch / 2)
		if room.Game.Tick() != tick || steps != int(hitch*60/time.Second) || room.Elapsed()-start != hitch {
			t.Errorf("in a hitch of %v: %d ticks and %d steps in %v", hitch, room.Game.Tick()-tick, steps, room.Elapsed()-start)
		}
		room.Step()
		if got := room.Game.Tick() - tick; got != want.ticks || !slices.Equal(notices, want.notices) {
			t.Errorf("after a hitch of %v: %d ticks and the notices %q, want %+v", hitch, got, notices, want)
		}
		room.Step()
		room.Sync()
		if client.Tick() != room.Game.Tick() {
			t.Errorf("Sync ended at tick %d, and the client has %d", room.Game.Tick(), client.Tick())
		}
	}
}

// A page notes when a running client steps and sends, and how far behind the room it falls.
type page struct {
	steps, frames   int
	silence, behind time.Duration
}

func watchPage(room *gametest.Room, client *gametest.Client, d time.Duration) page {
	var p page
	steppedAt, sentAt := time.Duration(-1), room.Elapsed()
	client.OnStep(func(dt float64) {
		client.Controlled()[0].Control().Position.X += 8 * dt
		p.steps++
		if steppedAt != room.Elapsed() {
			steppedAt = room.Elapsed()
			p.frames++
		}
	})
	client.Tamper = func(update []byte) []byte {
		sentAt = room.Elapsed()
		return update
	}
	for end := room.Elapsed() + d; room.Elapsed() < end; {
		room.Step()
		p.silence = max(p.silence, room.Elapsed()-sentAt)
		p.behind = max(p.behind, time.Duration(room.Game.Tick()-client.Tick())*time.Second/60)
	}
	return p
}

func TestASlowOrHiddenPageStillKeepsUpWithSyncs(t *testing.T) {
	for name, c := range map[string]struct {
		slow          func(*gametest.Client)
		steps, frames int
	}{
		"three frames a second": {func(c *gametest.Client) { c.FrameTime = time.Second / 3 }, 2400, 120},
		"one frame a second":    {func(c *gametest.Client) { c.FrameTime = time.Second }, 1 + 29*39, 40}, // 29 whole steps fit in 0.5 s, but the first wait is a pause
		"hidden":                {func(c *gametest.Client) { c.Hidden = true }, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			room := gametest.Open(t, track)
			client := room.Join()
			c.slow(client)
			got := watchPage(room, client, 40*time.Second)
			if got.steps != c.steps || got.frames != c.frames {
				t.Errorf("%d steps in %d frames, want %d in %d", got.steps, got.frames, c.steps, c.frames)
			}
			if got.silence > 220*time.Millisecond || got.behind > 20*time.Millisecond || client.Err != nil {
				t.Errorf("silent for %v and %v behind: %v", got.silence, got.behind, client.Err)
			}
		})
	}
}

func TestAPausedClientAcknowledgesNothing(t *testing.T) {
	room := gametest.Open(t, track)
	client := room.Join()
	client.Paused = true
	if got := watchPage(room, client, time.Second); got.steps != 0 || got.silence != time.Second {
		t.Errorf("%d steps, and silent for %v", got.steps, got.silence)
	}
}
