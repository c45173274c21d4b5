package load

import (
	"fmt"
	"math"

	"github.com/umpire/umpire/bench/internal/workload"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/ecs"
)

// What the Colyseus harness allows too.
const (
	maxPositionError = 0.01 // metres
	maxYawError      = 1    // degrees
)

// A verdict is how a client's decoded state compares with the truth.
type verdict struct {
	position, yaw float64 // the largest errors, in metres and degrees
	fault         error   // nil if the state is right
}

// verify compares what a client decoded with the true poses, by entity. It must
// hold all those within a radius of its eye, or all of them if that is 0.
func verify(c *bot.Client, truth map[uint64]workload.Pose, eye workload.Pose, radius float64) (v verdict) {
	for _, e := range c.Entities() {
		if _, known := truth[e.ID().Bits()]; e.HasTransform() && !known {
			v.fault = fmt.Errorf("the client holds %v, which is not in its room", e.ID())
		}
	}
	for bits, pose := range truth {
		e := c.Entity(ecs.FromBits(bits))
		if e == nil || !e.HasTransform() {
			if radius == 0 || math.Hypot(pose.X-eye.X, pose.Z-eye.Z) <= radius {
				v.fault = fmt.Errorf("%v never arrived", ecs.FromBits(bits))
			}
			continue
		}
		t := e.Latest()
		v.position = max(v.position, math.Abs(t.Position.X-pose.X), math.Abs(t.Position.Y), math.Abs(t.Position.Z-pose.Z))
		turn := math.Remainder(2*math.Atan2(t.Rotation.Jmag, t.Rotation.Real)-pose.Yaw, 2*math.Pi)
		v.yaw = max(v.yaw, math.Abs(turn)*180/math.Pi)
	}
	if !(v.position <= maxPositionError && v.yaw <= maxYawError) {
		v.fault = fmt.Errorf("the client is off by up to %.4f m and %.2f degrees", v.position, v.yaw)
	}
	return v
}

// addPlayers adds the poses of the players in the verifier's room, once the crowd has stopped.
func (c *crowd) addPlayers(truth map[uint64]workload.Pose) {
	if c.Watching {
		return
	}
	for _, client := range c.counting()[:c.Clients-1] {
		truth[client.entity.Bits()] = client.walker.Pose
	}
	for _, e := range c.verifier.Entities() {
		if e.Mine() && e.HasTransform() {
			truth[e.ID().Bits()] = c.walker.Pose
		}
	}
}
