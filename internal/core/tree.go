package core

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/wire"
)

// maxGlide is the longest way, in metres, that clients draw an entity going to a new parent. A longer one is a teleport.
const maxGlide = 4

// A Node is the place of a parent or a child among the others.
type Node struct {
	Entity   ecs.Entity
	Parent   *Node     // nil for a root
	Children []*Node   // in the order that they came
	Offset   geom.Pose // from the parent
	// Sent is the offset that the last sync gave clients, with the scale.
	Sent components.Transform

	listed     bool // among the roots
	placed     bool // all of its children were last placed from one pose
	placedFrom geom.Pose
}

// movedTo reports whether the node's children have yet to be placed from a transform.
func (n *Node) movedTo(t *components.Transform) bool {
	return !n.placed || t.Position != n.placedFrom.Position || t.Rotation != n.placedFrom.Rotation
}

// Root returns the ancestor that has no parent, which may be n.
func (n *Node) Root() *Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}

// under reports whether n is another node or one of its descendants. Either may be nil.
func (n *Node) under(other *Node) bool {
	for n != nil && n != other {
		n = n.Parent
	}
	return n != nil
}

func (n *Node) depth() (ancestors int) {
	for ; n != nil && n.Parent != nil; n = n.Parent {
		ancestors++
	}
	return ancestors
}

func (n *Node) height() (generations int) {
	if n != nil {
		for _, child := range n.Children {
			generations = max(generations, 1+child.height())
		}
	}
	return generations
}

// EachBelow visits a node's descendants, each after its parent. The visit must not change the tree.
func (n *Node) EachBelow(visit func(*Node)) {
	for _, child := range n.Children {
		visit(child)
		child.EachBelow(visit)
	}
}

// A tree holds a room's parents and children.
type tree struct {
	nodes Table[Node]
	roots []*Node // and those that have ceased to be, until the next PlaceChildren
}

// Node returns an entity's node, or nil if it has never had a parent or a child.
func (r *Room) Node(e ecs.Entity) *Node { return r.tree.nodes.Get(e) }

// Child returns an entity's node if it has a parent, or nil.
func (r *Room) Child(e ecs.Entity) *Node {
	if n := r.Node(e); n != nil && n.Parent != nil {
		return n
	}
	return nil
}

// Root returns an entity's ancestor that has no parent, which may be the entity.
func (r *Room) Root(e ecs.Entity) ecs.Entity {
	if n := r.Child(e); n != nil {
		return n.Root().Entity
	}
	return e
}

// EachChild visits every entity that has a parent, each after its parent. The visit must not change the tree.
func (r *Room) EachChild(visit func(*Node)) {
	for _, root := range r.tree.roots {
		if root.Parent == nil {
			root.EachBelow(visit)
		}
	}
}

// SetParent makes one entity the child of another, or changes its offset. After an error nothing has changed.
func (r *Room) SetParent(child, parent ecs.Entity, offset geom.Pose) error {
	n := r.Child(child)
	if n != nil && n.Parent.Entity == parent && r.Transform(child) != nil && r.Transform(parent) != nil {
		n.Offset = offset
		r.PlaceFamily(child)
		return nil
	}
	if err := errors.Join(r.checkPair(child, parent), r.CheckChild(child)); err != nil {
		return err
	}
	r.Unparent(child)
	r.EndDrop(child)
	had := r.Transform(child) != nil
	if !had {
		r.transforms.Set(child, components.At(0, 0, 0))
	}
	n, from := r.node(child), r.Transform(child).Position
	n.Parent, n.Offset = r.node(parent), offset
	n.Parent.Children = append(n.Parent.Children, n)
	r.list(n.Root())
	if to := r.Place(child).Position; had && geom.Length(r3.Sub(to, from)) > maxGlide*r.Flat.Metre() {
		r.NoteTeleport(child)
	}
	r.PlaceFamily(child)
	return nil
}

func (r *Room) checkPair(child, parent ecs.Entity) error {
	below, above := r.Node(child), r.Node(parent)
	switch {
	case !r.World.Alive(child) || r.World.Despawning(child):
		return errors.New("the child is gone")
	case !r.World.Alive(parent) || r.World.Despawning(parent):
		return errors.New("the parent is gone")
	case r.Transform(parent) == nil:
		return errors.New("the parent has no Transform")
	case child == parent || above.under(below):
		return errors.New("that would make a cycle")
	case above.depth()+1+below.height() > wire.MaxAncestors:
		return fmt.Errorf("an entity would have more than %d ancestors", wire.MaxAncestors)
	}
	return nil
}

// CheckChild returns why an entity cannot have a parent, or nil.
func (r *Room) CheckChild(e ecs.Entity) error {
	switch owner := r.owners.Get(e); {
	case e == r.Entity || r.Player(e) != nil:
		return errors.New("the room and a player's own entity cannot be children: spawn a body with Player.Spawn")
	case owner != nil && owner.May&components.MayMove != 0:
		return errors.New("a child's owner must not have MayMove: take that away with Room.Give for as long as it has a parent")
	case r.Member(e) != nil:
		return errors.New("a child cannot be in a set: detach the script that put it there")
	case r.Drivers.Drives(e):
		return errors.New("a child cannot be driven by an input: detach the script that drives it")
	case r.shapes.Has(e):
		return errors.New("a child cannot be Solid: give it a Hitbox, or move it with a system")
	}
	return nil
}

func (r *Room) node(e ecs.Entity) *Node {
	n := r.tree.nodes.Ensure(e)
	n.Entity = e
	return n
}

// list makes sure that a node with no parent is among the roots, if it has children.
func (r *Room) list(n *Node) {
	if !n.listed && len(n.Children) > 0 {
		n.listed, r.tree.roots = true, append(r.tree.roots, n)
	}
}

// Unparent takes an entity from its parent, if it has one, and leaves it where it is.
func (r *Room) Unparent(e ecs.Entity) {
	if n := r.Child(e); n != nil {
		r.PlaceFamily(e)
		r.cut(n)
	}
}

// Drop is Unparent for an entity that stays in play. What was hidden with its parent stays hidden, or it would show where that is.
func (r *Room) Drop(e ecs.Entity) {
	hidden := r.Hides(e) && !r.hidden.Has(e)
	r.Unparent(e)
	if hidden && !r.World.Despawning(e) {
		r.hidden.Set(e, components.Hidden{Dropped: true})
	}
}

// DropFor readies an entity that has a Transform for a teleport. One that goes far, as a flag does to its base, tells nothing of who held it.
func (r *Room) DropFor(e ecs.Entity, to r3.Vec) {
	r.Drop(e)
	if geom.Length(r3.Sub(to, r.Transform(e).Position)) > maxGlide*r.Flat.Metre() {
		r.EndDrop(e)
	}
}

// EndDrop takes away a Hidden that Drop gave.
func (r *Room) EndDrop(e ecs.Entity) {
	if h := r.hidden.Get(e); h != nil && h.Dropped {
		r.hidden.Remove(e)
	}
}

func (r *Room) cut(n *Node) {
	siblings := n.Parent.Children
	i := len(siblings) - 1 // the last is the likeliest, as when a parent goes
	for siblings[i] != n {
		i--
	}
	n.Parent.Children, n.Parent = slices.Delete(siblings, i, i+1), nil
	r.list(n)
}

// PlaceChildren gives every child's Transform its place in the world. A parent or a child that has lost its Transform is let go.
func (r *Room) PlaceChildren() { r.placeRoots(true) }

// FollowParents is PlaceChildren for the families whose root has moved, which is cheap enough to follow every system.
func (r *Room) FollowParents() { r.placeRoots(false) }

func (r *Room) placeRoots(all bool) {
	kept := 0
	for i := 0; i < len(r.tree.roots); i++ { // letting go may list more
		root := r.tree.roots[i]
		root.listed = root.Parent == nil && len(root.Children) > 0
		if !root.listed {
			continue
		}
		if kept != i {
			r.tree.roots[kept] = root
		}
		kept++
		if t := r.Transform(root.Entity); all || t == nil || root.movedTo(t) {
			r.placeBelow(root, t)
		}
	}
	clear(r.tree.roots[kept:])
	r.tree.roots = r.tree.roots[:kept]
}

func (r *Room) placeBelow(n *Node, at *components.Transform) {
	var parent geom.Pose
	if at != nil {
		parent = PoseOf(at)
		n.placed, n.placedFrom = true, geom.Pose{Position: at.Position, Rotation: at.Rotation}
	}
	for i := len(n.Children) - 1; i >= 0; i-- {
		child := n.Children[i]
		t := r.Transform(child.Entity)
		if at == nil || t == nil {
			if r.World.Alive(n.Entity) { // or else the child is going too, and must stay hidden
				r.cut(child)
			}
			continue
		}
		setPose(t, parent.Apply(child.Offset))
		if len(child.Children) > 0 {
			r.placeBelow(child, t)
		}
	}
}

// Place is PlaceChildren for one entity and its ancestors. It returns the entity's transform, or nil.
func (r *Room) Place(e ecs.Entity) *components.Transform {
	t := r.Transform(e)
	if n := r.Child(e); n != nil && t != nil {
		if parent := r.Place(n.Parent.Entity); parent != nil {
			if root := n.Parent; root.Parent == nil && root.movedTo(parent) {
				root.placed = false // or if it moved back, this child would stay
			}
			setPose(t, PoseOf(parent).Apply(n.Offset))
		}
	}
	return t
}

// PlaceFamily is Place, for the entity's descendants too.
func (r *Room) PlaceFamily(e ecs.Entity) {
	if n := r.Node(e); n != nil {
		r.placeBelow(n, r.Place(e))
	}
}

// PoseOf returns a transform's position and rotation.
func PoseOf(t *components.Transform) geom.Pose {
	return geom.Pose{Position: t.Position, Rotation: geom.Oriented(t.Rotation)}
}

func setPose(t *components.Transform, p geom.Pose) { t.Position, t.Rotation = p.Position, p.Rotation }

// NoteTeleport says that an entity has teleported, and its descendants with it.
func (r *Room) NoteTeleport(e ecs.Entity) {
	r.Place(e)
	r.countTeleport(e)
	if n := r.Node(e); n != nil {
		n.EachBelow(func(child *Node) {
			if t := r.Transform(child.Entity); t != nil {
				r.Passed(child.Entity, t.Position)
				r.Place(child.Entity)
				r.countTeleport(child.Entity)
			}
		})
	}
}

func (r *Room) countTeleport(e ecs.Entity) {
	*r.Teleports.Ensure(e)++
	r.Encoder.Wake(e) // it may have stayed where it was
	r.Passed(e, r.Transform(e).Position)
	r.NoteJump(e)
}

// DespawnChildren is the despawn hook that follows the game's own, in which an entity may let go of what it holds.
func (r *Room) DespawnChildren(e ecs.Entity) {
	n := r.Node(e)
	if n == nil {
		return
	}
	for _, child := range slices.Backward(slices.Clone(n.Children)) {
		if child.Parent == n { // a sibling's hook may have taken it away
			r.World.Despawn(child.Entity)
		}
	}
}

// ForgetNode is the last despawn hook, since who sees an entity's end depends on its ancestors.
func (r *Room) ForgetNode(e ecs.Entity) {
	r.Unparent(e)
	r.tree.nodes.Delete(e)
}

// Together reports whether e is on the person of a player's entity, or is what that rides on. The person
// reaches up to the highest ancestor that the player owns, so a gun's includes the body that holds it.
func (r *Room) Together(self, e, player ecs.Entity) bool {
	person, other := r.Node(self), r.Node(e)
	if person == nil || other == nil {
		return e == self
	}
	for n := person.Parent; n != nil; n = n.Parent {
		if owner := r.owners.Get(n.Entity); owner != nil && owner.Player == player {
			person = n
		}
	}
	return other.under(person) || person.under(other)
}
