package bot

import (
	"slices"
	"time"

	"github.com/umpire/umpire/ecs"
)

type newsKind uint8

// A sync's news comes in this order, except that what is told comes as it was sent.
const (
	added   newsKind = iota
	changed          // the entity's slot has a value, or with nil has none
	decided          // the server has decided the client's writes up to a number
	told             // an event, a correction or an answer, which changes nothing
	removed
)

// A news is one thing that a sync brought, which the game has yet to be told.
type news struct {
	kind   newsKind
	urgent bool          // it need not wait to be drawn
	time   time.Duration // the server time of its sync
	entity *Entity       // nil for an answer

	slot   int
	value  []byte
	number uint64
	tell   func()
}

// An agenda holds news until its moment is drawn.
type agenda struct {
	waiting []news // in the order in which it was sent
	batch   []news // being told
	hurried map[ecs.Entity]bool
	telling bool
}

// hurry marks the chosen news as urgent, and all that waits before it of the same entities, so that each keeps its order.
func (a *agenda) hurry(chosen func(*news) bool) {
	if a.hurried == nil {
		a.hurried = map[ecs.Entity]bool{}
	}
	clear(a.hurried)
	for i := len(a.waiting) - 1; i >= 0; i-- {
		n := &a.waiting[i]
		switch {
		case n.entity == nil:
			n.urgent = true
		case chosen(n):
			n.urgent, a.hurried[n.entity.ID()] = true, true
		case a.hurried[n.entity.ID()]:
			n.urgent = true
		}
	}
}

// next takes the oldest sync's news that is urgent or no later than a time. The slice is valid until the next call.
func (a *agenda) next(drawn time.Duration) []news {
	clear(a.batch)
	a.batch = a.batch[:0]
	a.waiting = slices.DeleteFunc(a.waiting, func(n news) bool {
		taken := (n.urgent || n.time <= drawn) && (len(a.batch) == 0 || n.time == a.batch[0].time)
		if taken {
			a.batch = append(a.batch, n)
		}
		return taken
	})
	return a.batch
}

// waits reports whether news is of an entity that is drawn in the past.
// A child's is told on its root's clock, so that the two come and go in one frame.
func (c *Client) waits(n *news) bool {
	former := c.Entity(n.entity.Parent())
	return c.waitsFor(n.entity.root(), n) && (former == nil || c.waitsFor(former.root(), n))
}

func (c *Client) waitsFor(e *Entity, n *news) bool {
	me := entityID(c.welcome.Player)
	if e.ID() == me || e.ID() == entityID(c.welcome.RoomEntity) || e.Mine() || e.owned() || e.member.predicted {
		return false
	}
	// A player goes with what they own, so that an entity's owner can be looked up for as long as it is drawn.
	_, player := e.Player()
	return e.held.HasTrack || player && n.kind == removed
}

// tellAll tells the game of all that has arrived, drawn or not.
func (c *Client) tellAll() {
	for i := range c.agenda.waiting {
		c.agenda.waiting[i].urgent = true
	}
	c.tellDue()
}

// tellDue tells what is urgent or has been drawn, a sync at a time. What has been drawn is told with
// all entities where they then were, and the rest with its own entity there.
func (c *Client) tellDue() {
	a := &c.agenda
	if a.telling || len(a.waiting) == 0 { // if a callback has asked, the loop below will get to it
		return
	}
	a.telling = true
	defer func() { a.telling = false }()
	for {
		drawing, drawn := c.clock.drawing, c.drawnTime()
		batch := a.next(drawn)
		if len(batch) == 0 {
			return
		}
		if batch[0].time <= drawn {
			c.clock.drawing = batch[0].time
		} else if !c.Immediate {
			pin(batch, batch[0].time)
		}
		c.tell(batch)
		pin(batch, 0)
		c.clock.drawing = drawing
	}
}

// pin draws the entities that news is of as they were at a server time, or with 0 like all others again.
func pin(batch []news, at time.Duration) {
	for _, n := range batch {
		if n.entity != nil {
			n.entity.pinned = at
		}
	}
}

// tell shows a sync's news, and then runs its callbacks. Until its removal is told, an entity can be looked up.
func (c *Client) tell(batch []news) {
	for i := range batch {
		c.show(&batch[i])
	}
	removals := len(batch)
	for removals > 0 && batch[removals-1].kind == removed {
		removals--
	}
	for i := range batch[:removals] {
		c.runCallbacks(&batch[i])
	}
	if removals == len(batch) {
		return
	}
	for _, n := range batch[removals:] {
		delete(c.visible, n.entity.ID())
	}
	c.list = slices.DeleteFunc(c.list, func(e *Entity) bool { return !e.Visible() })
	for i := removals; i < len(batch); i++ {
		c.runCallbacks(&batch[i])
	}
}

func (c *Client) show(n *news) {
	e := n.entity
	switch n.kind {
	case added:
		c.visible[e.ID()], c.list = e, append(c.list, e)
	case changed:
		e.slots[n.slot] = n.value
	case decided:
		e.writes = slices.DeleteFunc(e.writes, func(w write) bool { return w.number <= n.number })
	case told, removed:
	}
}

func (c *Client) runCallbacks(n *news) {
	e := n.entity
	switch n.kind {
	case added:
		each(c, c.on.add, func(f func(*Entity)) { f(e) })
	case changed:
		each(c, c.on.change, func(f func(*Entity, string)) { f(e, c.welcome.Schema.Slots[n.slot].Name) })
	case told:
		n.tell()
	case removed:
		each(c, c.on.remove, func(f func(*Entity, bool)) { f(e, e.held.Destroyed) })
	case decided:
	}
}

// each runs a callback for each item, unless the client has left. One of them may be what leaves.
func each[T any](c *Client, items []T, run func(T)) {
	for _, item := range items {
		if c.left {
			return
		}
		run(item)
	}
}
