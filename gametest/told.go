package gametest

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/umpire/umpire/ecs"
)

// A mention is the first that a client heard of an entity.
type mention struct {
	route, name string
	tick        uint64
}

func (c *Client) noteMention(e ecs.Entity, route, name string) {
	if _, known := c.mentions[e]; !known && !e.IsZero() {
		c.mentions[e] = mention{route, name, c.Tick()}
	}
}

// Told reports whether the server has named an entity to the client, drawn or not: by its state, in a value, in an event or its
// arguments, in a reply or in a correction. That counts from the join, the last move to another room or [Client.ForgetTold].
// It knows only what the client has read.
func (c *Client) Told(e ecs.Entity) bool {
	_, told := c.mentions[e]
	return told
}

// NeverTold fails the test if the client has been [Client.Told] of any of some entities, and says how and when. It first steps until the
// client has read all that the room has sent so far, which takes as long as its link and its View.Delay. So it fails for one that is Paused.
func (c *Client) NeverTold(entities ...ecs.Entity) {
	c.stage.t.Helper()
	player, asked := c.Player, uint64(math.MaxUint64)
	if player != nil {
		asked = player.Room().Tick()
	}
	read := c.catchUp()
	for _, e := range entities {
		if m, told := c.mentions[e]; told && (m.tick <= asked || c.Player != player) {
			c.stage.t.Fatalf("%s was told of %v at tick %d, by %s", c.join.Key, e, m.tick, m)
		}
	}
	if !read {
		c.stage.t.Fatalf("%s has not read all that it was sent, so NeverTold cannot tell: end its pause or its stall first", c.join.Key)
	}
}

// catchUp steps until the client has read what waits out its delay or is on its link, and reports whether it could.
func (c *Client) catchUp() bool {
	s, pipe := c.stage, c.pipe
	wait := func(limit time.Duration, done func() bool) bool {
		over := func() bool { return c.Err != nil || c.pipe != pipe || done() }
		for end := s.now() + limit; !over() && !c.Paused && s.now() < end; {
			s.step()
		}
		return over()
	}
	if c.Player != nil && c.Player.View().Delay > 0 {
		// A delay is rounded up to whole syncs.
		played := s.now() + c.Player.View().Delay + time.Duration(c.kind.FramesPerSync)*time.Second/time.Duration(c.kind.TickRate)
		if !wait(joinLimit, func() bool { return s.now() > played }) {
			return false
		}
	}
	if c.Err != nil {
		return true
	}
	sent := pipe.received + pipe.Unread()
	return wait(time.Minute, func() bool { return pipe.received >= sent })
}

func (m mention) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s %q", m.route, m.name), ` ""`)
}

// ForgetTold makes [Client.Told] count from now. What the client still has in view, or named in a value, counts at once.
func (c *Client) ForgetTold() {
	clear(c.mentions)
	c.controls.Overhear(c.noteMention)
}
