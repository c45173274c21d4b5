package gametest

import (
	"fmt"
	"strings"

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
func (c *Client) Told(e ecs.Entity) bool {
	_, told := c.mentions[e]
	return told
}

// NeverTold fails the test if the client has been [Client.Told] of any of some entities, and says how and when.
func (c *Client) NeverTold(entities ...ecs.Entity) {
	c.stage.t.Helper()
	for _, e := range entities {
		if m, told := c.mentions[e]; told {
			c.stage.t.Fatalf("%s was told of %v at tick %d, by %s", c.join.Key, e, m.tick, m)
		}
	}
}

func (m mention) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s %q", m.route, m.name), ` ""`)
}

// ForgetTold makes [Client.Told] count from now. What the client still has in view, or named in a value, counts at once.
func (c *Client) ForgetTold() {
	clear(c.mentions)
	c.controls.Overhear(c.noteMention)
}
