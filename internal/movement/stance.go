package movement

import (
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
)

const (
	// leastStanding is how long a body that has stood up stays a standing target, however soon it crouches again.
	leastStanding = 200 * time.Millisecond
	// pitchSteps is how many parts of a radian others are told of.
	pitchSteps = 256
)

// A stance is how far a body crouches, for either kind of movement.
//
// The walls, the speed and the muzzle follow the owner step by step, so an honest page is never corrected. The hitbox
// and what others see rise at once too, but come down only after leastStanding. So whatever an owner does upright,
// be it a shot or a step at full speed, makes them a standing target for that long, and flickering keeps them one.
type stance struct {
	crouch    float64       // the share of its height that it has lost
	tallUntil time.Duration // server time
}

// lostBy returns the share of its height that a body loses by crouching.
func lostBy(body character.Config) float64 {
	body = body.WithDefaults()
	low, _ := body.Posed(nil, r3.Vec{}, false, true)
	if !(body.Height > 0) {
		return 0
	}
	return 1 - low.Height/body.Height
}

// checkCrouch returns why a body, with its defaults filled in, cannot crouch to its CrouchHeight, or nil.
func checkCrouch(b character.Config) error {
	if b.CrouchHeight == 0 || b.CrouchHeight >= 2*b.Radius*(1-1e-9) && b.CrouchHeight <= b.Height*(1+1e-9) {
		return nil
	}
	return fmt.Errorf("a CrouchHeight of %v must be from twice the Radius, %v, to the Height, %v", b.CrouchHeight, 2*b.Radius, b.Height)
}

func (s *stance) take(room *core.Room, crouch float64) {
	if s.crouch > 0 && crouch == 0 {
		s.tallUntil = room.Now() + max(leastStanding, room.Seat.Time(uint64(room.Seat.FramesPerSync)))
	}
	s.crouch = crouch
}

// show writes a stance to an entity's components, which may move it in memory.
func (r *Referee) show(e ecs.Entity, s *stance, crouches bool, pitch *float32) {
	if !r.room.Stances {
		if crouches {
			panic("umpire: " + e.String() + " has a CrouchHeight, and others could not see it crouch: add game.Stance to the room type's Schema")
		}
		return
	}
	held := r.stances.Get(e)
	if held == nil && !crouches && pitch == nil {
		return
	}
	crouch := s.crouch
	if r.room.Now() < s.tallUntil {
		crouch = 0
	}
	if hitbox := r.hitboxes.Get(e); hitbox != nil && (crouches || held != nil && held.Crouched) {
		hitbox.Crouch = crouch
	}
	shown := components.Stance{Crouched: crouch > 0}
	if pitch == nil && held != nil { // it is the game's to write
		shown.Pitch = held.Pitch
	}
	if pitch != nil && math.Abs(float64(*pitch)) > 0.5/pitchSteps { // which NaN is not
		shown.Pitch = float32(math.Round(max(-math.Pi/2, min(float64(*pitch), math.Pi/2))*pitchSteps) / pitchSteps)
	}
	if held == nil {
		r.stances.Set(e, shown)
	} else {
		*held = shown
	}
}

// Crouch returns the share of its height that an entity has lost, at its owner's place on their timeline.
func (r *Referee) Crouch(e ecs.Entity) float64 {
	if d := r.driverOf.Get(e); d != nil && d.sim != nil {
		return d.stance.crouch
	}
	if m := r.moverOf.Get(e); m != nil && m.owner != nil {
		return m.stance.crouch
	}
	if hitbox := r.hitboxes.Get(e); hitbox != nil {
		return hitbox.Crouch
	}
	return 0
}

// crouches reports whether a driven entity's state can crouch.
func (d *driver) crouches() bool {
	return d.Crouched != nil && d.Config != nil && d.Config.CrouchHeight > 0
}

// takeStance follows the state.
func (d *driver) takeStance() {
	crouch := 0.0
	if d.crouches() && *d.Crouched {
		crouch = lostBy(*d.Config)
	}
	d.stance.take(d.room, crouch)
}

// crouches reports whether a limit's body can crouch. The limit may be nil.
func (l *limit) crouches() bool {
	return l != nil && l.given.Body != nil && l.standing.CrouchHeight > 0
}

// asksToCrouch reports whether the owner claims to crouch, and may as far as they know or by a grant.
func (m *mover) asksToCrouch() bool {
	t := &m.terms
	open := func(l *limit) bool {
		mode := findMode(l.given.Modes, components.Crouching)
		return l.crouches() && (mode == nil || !mode.Locked || m.grantedCrouch())
	}
	return t.mode == components.Crouching &&
		(open(t.limit) || slices.ContainsFunc(t.former, func(l formerLimit) bool { return open(l.limit) }))
}

func (m *mover) grantedCrouch() bool {
	motion := m.room.Motions.Get(m.entity)
	return motion != nil && slices.ContainsFunc(motion.Grants, func(g core.Grant) bool { return g.Mode == components.Crouching && g.Left > 0 })
}

// takeStance gives a mover the stance that its owner claims, unless it has no room to stand up in a level. It reports
// whether it lacked that. The thinner capsule is what must fit, so the server never holds down one whose page has let it up.
func (m *mover) takeStance(level func() *collision.Level) (cramped bool) {
	t := &m.terms
	if !t.limit.crouches() {
		t.crouched = false
		m.stance.take(m.room, 0)
		return false
	}
	wants, standing := m.asksToCrouch(), t.limit.standing
	if t.crouched && !wants {
		t.limit.shape = standing // the level is looked at as far as that reaches
		_, cramped = standing.slim().Posed(level(), raised(m.ledger.Head, shrink), true, false)
	}
	t.crouched = wants || cramped
	t.fit()
	m.stance.take(m.room, 1-t.limit.shape.Height/standing.Height)
	return cramped
}

// fit gives the limit's shape the height of the body's stance.
func (t *terms) fit() {
	if t.limit.crouches() {
		t.limit.shape.Config, _ = t.limit.standing.Posed(nil, r3.Vec{}, false, t.crouched)
	}
}
