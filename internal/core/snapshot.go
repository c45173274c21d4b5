package core

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/host"
)

// Saved is what a snapshot holds of the room's tables.
type Saved struct {
	Children  []SavedChild // each after its parent
	Teleports map[ecs.Entity]uint32
	Motions   map[ecs.Entity]Motion
	Gifts     map[ecs.Entity]ecs.Entity
	Staying   map[ecs.Entity]struct{}
	Tenures   map[ecs.Entity][]tenure
	Gains     map[ecs.Entity]gain
	Gained    uint64
	Reveals   map[ecs.Entity][]Reveal
	History   map[ecs.Entity]past
}

// A SavedChild is an entity's place under its parent.
type SavedChild struct {
	Entity, Parent ecs.Entity
	Offset         geom.Pose
}

// A SavedPlayer is what a snapshot holds of a Player, besides their seat and viewer.
type SavedPlayer struct {
	Entity                 ecs.Entity
	Connected, Stalled     bool
	DroppedAt, SparedUntil time.Duration
	Follows                ecs.Entity
	View                   View
	Shut                   ShutEyes
	Desyncs                int
	Avatar                 candidate
	AvatarAt               time.Duration
}

// Rows returns a copy of the values of living entities.
func (t *Table[T]) Rows(w *ecs.World) map[ecs.Entity]T {
	rows := map[ecs.Entity]T{}
	for _, row := range t.rows {
		if w.Alive(row.entity) {
			rows[row.entity] = *row.value
		}
	}
	return rows
}

// SetRows sets the values of those of some entities that live.
func (t *Table[T]) SetRows(w *ecs.World, rows map[ecs.Entity]T) {
	for e, value := range rows {
		if w.Alive(e) {
			*t.Ensure(e) = value
		}
	}
}

// Save returns the room's tables for a snapshot. With no players, nobody has a past to shoot at.
func (r *Room) Save(players bool) Saved {
	w := r.World
	saved := Saved{
		Teleports: r.Teleports.Rows(w), Motions: r.Motions.Rows(w), Gifts: r.Gifts.Rows(w), Staying: r.staying.Rows(w),
		Tenures: r.tenures.Rows(w), Gains: r.avatars.gains.Rows(w), Gained: r.avatars.serial, Reveals: r.Reveals.Rows(w),
	}
	for _, root := range r.tree.nodes.Values() {
		if root.Parent == nil {
			root.EachBelow(func(n *Node) {
				saved.Children = append(saved.Children, SavedChild{n.Entity, n.Parent.Entity, n.Offset})
			})
		}
	}
	if players && len(r.Players) > 0 {
		saved.History = r.History.save()
	}
	return saved
}

// LoadFamilies gives a restored world its parents and children.
func (r *Room) LoadFamilies(saved *Saved) error {
	for _, c := range saved.Children {
		if err := r.SetParent(c.Entity, c.Parent, c.Offset); err != nil {
			return fmt.Errorf("%v cannot be a child of %v: %w", c.Entity, c.Parent, err)
		}
	}
	return nil
}

// Load fills the room's tables. It leaves the freezes as they are, since only who can release one may make it.
func (r *Room) Load(saved *Saved) {
	w := r.World
	r.Teleports.SetRows(w, saved.Teleports)
	r.Gifts.SetRows(w, saved.Gifts)
	r.staying.SetRows(w, saved.Staying)
	r.avatars.gains.SetRows(w, saved.Gains)
	r.Reveals.SetRows(w, saved.Reveals)
	r.avatars.serial = saved.Gained
	for e, tenures := range saved.Tenures {
		if w.Alive(e) && len(tenures) > 0 {
			*r.tenures.Ensure(e) = tenures
		}
	}
	for e, was := range saved.Motions {
		if !w.Alive(e) {
			continue
		}
		motion := r.Motions.Ensure(e)
		motion.Push, motion.Grants = was.Push, was.Grants
		for i := range motion.Grants {
			motion.Grants[i].From = min(motion.Grants[i].From, r.Tick)
		}
	}
}

// Save returns the player for a snapshot.
func (p *Player) Save() SavedPlayer {
	return SavedPlayer{
		Entity: p.Entity, Connected: p.Status.Connected, Stalled: p.Stalled, DroppedAt: p.DroppedAt, SparedUntil: p.SparedUntil,
		Follows: p.Eye, View: p.View, Shut: ShutEyes{p.Shut.Noted, slices.Clone(p.Shut.Eyes)}, Desyncs: p.Desyncs, Avatar: p.Holding.chosen, AvatarAt: p.Holding.avatarAt,
	}
}

// LoadPlayer gives a player who has a new seat what was saved.
func (r *Room) LoadPlayer(p *Player, saved SavedPlayer) {
	p.Status.Connected, p.Stalled, p.DroppedAt, p.SparedUntil = saved.Connected, saved.Stalled, saved.DroppedAt, saved.SparedUntil
	p.Shut, p.Desyncs, p.Holding = saved.Shut, saved.Desyncs, Holding{chosen: saved.Avatar, avatarAt: saved.AvatarAt}
	if !saved.Follows.IsZero() {
		r.Follow(p, saved.Follows)
	}
	if saved.View != (View{}) {
		r.SetView(p, saved.View)
	}
}

// Renew forgets all that a room which is restored does not have, and keeps what the game's scripts have set up.
// The players have no link, and the built-in systems must be installed again.
func (r *Room) Renew() {
	old := *r
	r.begin(old.Settings, old.Limits, old.Log, old.Game, old.World, old.Entity)
	r.Tick, r.Ties, r.Stances = old.Tick, old.Ties, old.Stances
	r.Handlers, r.Motions, r.Members, r.Sets, r.Paths, r.tree = old.Handlers, old.Motions, old.Members, old.Sets, old.Paths, old.tree
	for _, p := range old.Players {
		*p = Player{Key: p.Key, Watcher: p.Watcher, Entity: p.Entity, Status: p.Status, Connection: p.Connection, Caller: p.Caller}
		r.SeatPlayer(p, host.Pace{})
	}
}

// Arrange sorts items into the order in which their keys are listed. The nth with a key takes the
// nth place that has it, and those that have no place come last.
func Arrange[T any, K comparable](items []T, keyOf func(T) K, order []K) {
	places := map[K][]int{}
	for place, key := range order {
		places[key] = append(places[key], place)
	}
	type placed struct {
		item  T
		place int
	}
	sorted := make([]placed, len(items))
	for i, item := range items {
		sorted[i] = placed{item, len(order) + i}
		if key := keyOf(item); len(places[key]) > 0 {
			sorted[i].place, places[key] = places[key][0], places[key][1:]
		}
	}
	slices.SortFunc(sorted, func(a, b placed) int { return a.place - b.place })
	for i := range sorted {
		items[i] = sorted[i].item
	}
}

// ArrangeList is Arrange among the values of each order. The list must not be being walked.
func ArrangeList[T any, K comparable](l *List[T], keyOf func(T) K, order []K) {
	l.tidy()
	Arrange(l.items, func(it *item[T]) K { return keyOf(it.value) }, order)
	slices.SortStableFunc(l.items, func(a, b *item[T]) int { return cmp.Compare(a.order, b.order) })
}
