package seat_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

// What a spectator sees of players who run at a steady speed and steer.
type footage struct {
	jerks float64 // visible changes of speed, for each player in a second
	bytes float64 // for each player in a sync
	wait  time.Duration
}

func watchRunners(t *testing.T, link gametest.Link) (f footage) {
	const players, seconds, speed = 12, 40, 7.9
	room := gametest.Open(t, game.Type{Name: "run", MaxSpectators: 1, Precision: components.Precision{Position: 0.01, Rotation: 0.008}})
	var avatars []ecs.Entity
	for i := range players {
		c, random := room.Join(gametest.Over(link)), rand.New(rand.NewPCG(uint64(i), 2))
		avatars = append(avatars, c.Player.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0))))
		room.Game.Attach(avatars[i], scripts.SpeedLimit{})
		var yaw, turn float64
		c.OnStep(func(dt float64) {
			if random.Float64() < dt {
				turn = 4*random.Float64() - 2
			}
			yaw += turn * dt
			for _, e := range c.Controlled() {
				control := e.Control()
				control.Position = r3.Add(control.Position, r3.Scale(speed*dt, r3.Vec{X: math.Sin(yaw), Z: math.Cos(yaw)}))
				control.Rotation = quat.Number(r3.NewRotation(yaw, r3.Vec{Y: 1}))
			}
		})
	}
	watcher := room.Join(gametest.Spectating())
	room.Run(3 * time.Second)
	watcher.OnReceive = func(msg []byte) { f.bytes += float64(len(msg)) / (players * seconds * 30) }
	var last [players]r3.Vec
	var stride [players]float64
	for sync := range seconds * 30 {
		room.Sync()
		for i, e := range avatars {
			at := watcher.Entity(e).Latest().Position
			length := r3.Norm(r3.Sub(at, last[i]))
			if sync > 1 && math.Abs(length-stride[i]) > 0.15*speed/30 {
				f.jerks += 1.0 / (players * seconds)
			}
			last[i], stride[i] = at, length
		}
	}
	for _, p := range room.Game.Players() {
		f.wait += p.AddedDelay() / players
	}
	if len(room.Refusals) > 0 || watcher.Desyncs() > 0 {
		t.Errorf("%d refusals and %d desyncs", len(room.Refusals), watcher.Desyncs())
	}
	return f
}

func TestOthersSeeSmoothMotionOverAJitteryLink(t *testing.T) {
	for name, c := range map[string]struct {
		link gametest.Link
		most footage
	}{
		"broadband": {gametest.Broadband(), footage{0.2, 0.6, 17 * time.Millisecond}},
		"wifi":      {gametest.WiFi(), footage{1.1, 0.72, 45 * time.Millisecond}},
		"mobile":    {gametest.Mobile(), footage{1.5, 0.8, 126 * time.Millisecond}},
	} {
		if got := watchRunners(t, c.link); got.jerks > c.most.jerks || got.bytes > c.most.bytes || got.wait > c.most.wait {
			t.Errorf("%s: got %+v, want at most %+v", name, got, c.most)
		}
	}
}
