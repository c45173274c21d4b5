package honest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bench/internal/arena"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/gametest"
)

const (
	// touching is how near, in metres, counts as against a solid. It is a step of a dash.
	touching = arena.DashSpeed / second
	// carried is how far above a solid a jump from it reaches, in metres.
	carried = 1.7
)

// solids watches the avatar among the boxes that move.
type solids struct {
	game       *arena.Game
	doorsMoved uint64 // the room's tick when they last shut or opened
	stood      []int  // ticks on top of each lift, since the avatar came over it
}

// touch reports whether the avatar is against or just above a box that is moving, as the server has them or as its owner does.
func (s *solids) touch(at r3.Vec, owner *gametest.Client) bool {
	g := s.game
	avatar := owner.Entity(g.Avatar)
	for i, b := range g.Plan.Level {
		// To an owner, a door is moving until they hear of it.
		if b.Period == 0 && (!b.Door || owner.Tick() >= s.doorsMoved) {
			continue
		}
		now := b.Transform(g.Tick())
		box := collision.Collider{Shape: collision.Box(b.Size), Position: now.Position, Rotation: now.Rotation}
		if near(at, box) {
			return true
		}
		if avatar != nil && near(avatar.Drawn().Position, s.seen(i, owner)) {
			return true
		}
	}
	return false
}

// crosses reports whether a moving box, as an owner has it now, is on a path. An
// owner who predicts takes each undecided step again, among the newest solids.
func (s *solids) crosses(path []r3.Vec, owner *gametest.Client) bool {
	for i, b := range s.game.Plan.Level {
		if b.Period == 0 && (!b.Door || owner.Tick() > s.doorsMoved+1) {
			continue
		}
		box := s.seen(i, owner)
		if slices.ContainsFunc(path, func(at r3.Vec) bool { return near(at, box) }) {
			return true
		}
	}
	return false
}

// seen returns a box as an owner has it. A door is where it stands when shut.
func (s *solids) seen(i int, owner *gametest.Client) collision.Collider {
	b := s.game.Plan.Level[i]
	at := b.Transform(0)
	if e := owner.Entity(s.game.Solids[i]); e != nil {
		at.Position = e.Latest().Position
	}
	return collision.Collider{Shape: collision.Box(b.Size), Position: at.Position, Rotation: at.Rotation}
}

func near(feet r3.Vec, box collision.Collider) bool {
	tall := arena.Body
	tall.Height += carried
	body := tall.Collider(r3.Sub(feet, r3.Vec{Y: carried}))
	body.Shape.Radius += touching
	return body.Overlaps(box)
}

// fellThrough reports whether the avatar has just sunk half a metre into a lift that it had stood
// on, for its owner too. The correction for that would be exempt, so it is looked for by itself.
func (s *solids) fellThrough(at r3.Vec, owner *gametest.Client) (fell bool) {
	const riding = 10 // ticks
	for i, b := range s.game.Plan.Level {
		if b.Travel.Y == 0 {
			continue
		}
		box := b.Transform(s.game.Tick())
		local := r3.Rotation(quat.Conj(box.Rotation)).Rotate(r3.Sub(at, box.Position))
		switch height := local.Y - b.Size.Y/2; {
		case math.Abs(local.X) > b.Size.X/2 || math.Abs(local.Z) > b.Size.Z/2:
			s.stood[i] = 0
		case math.Abs(height) < 0.1:
			s.stood[i]++
		case height < -0.5 && s.sunkForOwner(i, owner):
			fell = fell || s.stood[i] >= riding
			s.stood[i] = 0
		}
	}
	return fell
}

func (s *solids) sunkForOwner(i int, owner *gametest.Client) bool {
	avatar, box := owner.Entity(s.game.Avatar), s.seen(i, owner)
	plays := len(owner.Controlled())+len(owner.Driven()) > 0
	return plays && !owner.Hidden && avatar.Drawn().Position.Y < box.Position.Y+box.Shape.Half.Y-0.5
}
