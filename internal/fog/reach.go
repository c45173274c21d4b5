package fog

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/movement"
	"github.com/umpire/umpire/internal/sight"
)

const (
	// startSpeed, in metres a second, is what the server's own entities are assumed to set off at.
	startSpeed = 2
	// forgetting is how long, in seconds, a top speed takes to wear off.
	forgetting = 20
)

// usualBody stands in for one whose shape or abilities the room does not know.
var usualBody = character.Config{}.WithDefaults()

// A gait is how an entity that has no parent moves. It is upright, in metres, but for its colliders.
type gait struct {
	tick      uint64 // that it describes
	feet      r3.Vec
	teleports uint32
	steered   bool
	known     bool // the rules have a prospect for it
	prospect  movement.Prospect
	ground    ground
	walker    collision.Collider // as low as it can crouch
	crouch    float64            // the share of its height that it then loses

	velocity r3.Vec // since the last look
	carried  r3.Vec // the part of that which the server gave a body that a client moves
	top      speeds // of late, kept up for two looks, so that a jump to another place does not count
}

type speeds struct{ across, vertical float64 }

// gaitOf returns the gait of an entity that has a Transform, as of this tick.
func (f *Fog) gaitOf(e ecs.Entity) *gait {
	r := f.room
	g, t := f.gaits.Ensure(e), r.Transform(e)
	if t == nil { // a parent that is about to let go
		return g
	}
	feet, teleports := r.Frame.In(t.Position), r.TeleportCount(e)
	if g.tick == r.Tick+1 && g.feet == feet {
		return g
	}
	before, wasKnown := g.prospect.Carried, g.known
	g.steered = f.steerer(e) != nil
	g.prospect, g.known = f.referee.Prospect(e)
	switch dt := float64(r.Tick+1-g.tick) * r.Seat.Delta.Seconds(); {
	case g.tick == 0 || teleports != g.teleports || !geom.Finite(r3.Sub(feet, g.feet)):
		g.velocity, g.carried = r3.Vec{}, r3.Vec{}
	case dt > 0:
		g.observe(r3.Scale(1/dt, r3.Sub(feet, g.feet)), dt)
		g.carried = r3.Vec{}
		if g.known && wasKnown {
			g.carried = r3.Scale(1/dt, r3.Sub(g.prospect.Carried, before))
		}
	}
	g.tick, g.feet, g.teleports = r.Tick+1, feet, teleports

	g.walker, g.crouch = collision.Collider{}, 0
	if hitbox := f.hitboxes.Get(e); g.known && g.prospect.Body.Radius > 0 {
		low, _ := g.prospect.Body.Posed(nil, feet, false, true)
		g.walker, g.crouch = components.BodyHitbox(low.Scaled(r.Frame.Metre()), r.Flat).At(*t), 1-low.Height/g.prospect.Body.Height
	} else if hitbox != nil && !hitbox.Turns {
		g.walker = hitbox.At(*t) // if it goes through a wall after all, the next sync has it there
	}
	return g
}

// observe takes in the velocity over the last dt seconds.
func (g *gait) observe(velocity r3.Vec, dt float64) {
	kept := max(1-dt/forgetting, 0)
	g.top = speeds{
		max(g.top.across*kept, min(geom.Horizontal(velocity), geom.Horizontal(g.velocity))),
		max(g.top.vertical*kept, min(math.Abs(velocity.Y), math.Abs(g.velocity.Y))),
	}
	g.velocity = velocity
}

// reach returns a body with how far an entity may move in a time.
func (f *Fog) reach(g *gait, lead time.Duration) sight.Body {
	t := lead.Seconds()
	var across, up, down float64
	switch p := &g.prospect; {
	case g.known:
		// A single shove by the game is a jump, and not a speed that goes on.
		carried := speeds{min(geom.Horizontal(g.carried), g.top.across+usualBody.Speed), min(math.Abs(g.carried.Y), g.top.vertical+usualBody.Speed)}
		across = (p.Speed + carried.across) * t
		up, down = (p.Up+carried.vertical)*t, (p.Down+carried.vertical)*t
		if p.Body.Gravity > 0 && p.Body.Radius > 0 && !f.room.Frame.Overhead() && t > 0 {
			up = max(up, f.ascent(g, across, t)+carried.vertical*t)
			down = max(down, across*p.Body.MaxSlope, (max(-p.Sink, 0)+carried.vertical+p.Body.Gravity*t/2)*t)
		}
		if p.Body.Radius == 0 && !f.room.Flat.On() { // its limits are then only ceilings, by default far above any real jump or fall
			usualUp, usualDown := g.usualVertical(t)
			up, down = min(up, usualUp), min(down, usualDown)
		}
	case g.steered:
		across = max(g.top.across, usualBody.Speed) * t
		up, down = g.usualVertical(t)
	default:
		across, up = max(g.top.across, startSpeed)*t, g.top.vertical*t
		down = up
	}
	metre := f.room.Frame.Metre()
	return sight.Body{Reach: across * metre, Up: up * metre, Down: down * metre, Walker: g.walker}
}

// usualVertical returns how far a client may raise and lower an entity in t seconds, by physics that the room does not know.
// It may jump and fall as the usual body does, or go as fast as it has lately.
func (g *gait) usualVertical(t float64) (up, down float64) {
	lately := g.top.vertical * t
	return max(lately, arc(max(g.velocity.Y, usualBody.JumpSpeed), usualBody.Gravity, t)), max(lately, (max(-g.velocity.Y, 0)+usualBody.Gravity*t/2)*t)
}

// arc returns the highest that a body gets in t seconds, from a vertical speed.
func arc(rise, gravity, t float64) float64 {
	rising := min(max(rise, 0)/gravity, t)
	return rise*rising - gravity*rising*rising/2
}

// ascent returns how far a body under gravity may rise in t seconds: on its present arc, or by a jump from any ground that it can get to.
func (f *Fog) ascent(g *gait, across, t float64) float64 {
	body := &g.prospect.Body
	flying, jump := arc(g.prospect.Rise, body.Gravity, t), arc(body.JumpSpeed, body.Gravity, t)
	climb := max(flying, across*body.MaxSlope) + body.StepHeight
	metre := f.room.Frame.Metre()
	way := sight.Climb{Across: (across + body.Radius) * metre, Start: flying * metre, Hop: body.StepHeight * metre, Most: climb * metre}
	footing := f.footing(g, way) / metre
	if after := arc(body.JumpSpeed, body.Gravity, max(t-body.JumpSpeed/body.Gravity, 0)); after > body.StepHeight {
		// There is time to jump onto something, and to get some way with a second jump.
		way.Hop += jump * metre
		flying = max(flying, min(f.scene.Footing(f.room.Frame.Out(g.feet), way)/metre+after, max(climb, jump+after)))
	}
	// Time that is spent on the way up a slope is not spent in the jump.
	return max(flying, min(footing+jump, max(climb, jump+body.StepHeight)))
}

// shapeOf returns an entity's hitbox with its zones, or else its walker standing, not turned. It reports whether it has either.
func (f *Fog) shapeOf(e ecs.Entity, t *components.Transform, g *gait) (collision.Collider, bool) {
	r, hitbox := f.room, f.hitboxes.Get(e)
	switch {
	case hitbox == nil && g.known && g.prospect.Body.Radius > 0 && r.Child(e) == nil:
		return components.BodyHitbox(g.prospect.Body.Scaled(r.Frame.Metre()), r.Flat).At(*t), true
	case hitbox == nil:
		return collision.Collider{}, false
	case !hitbox.Turns && hitbox.Zones == nil:
		return hitbox.At(*t), true
	}
	c := hitbox.At(*t)
	var own r3.Box
	own.Min, own.Max = c.Bounds()
	all := own
	if hitbox.Zones != nil {
		for _, zone := range *hitbox.Zones {
			low, high := hitbox.ZoneAt(zone, *t).Bounds()
			all.Min, all.Max = r3.Vec{X: min(all.Min.X, low.X), Y: min(all.Min.Y, low.Y), Z: min(all.Min.Z, low.Z)},
				r3.Vec{X: max(all.Max.X, high.X), Y: max(all.Max.Y, high.Y), Z: max(all.Max.Z, high.Z)}
		}
	}
	if all == own && c.Rotation.Imag == 0 && c.Rotation.Kmag == 0 && c.Shape.Half.X == 0 && c.Shape.Half.Z == 0 { // it is round, however it turns
		return collision.Collider{Shape: c.Shape, Position: c.Position}, true
	}
	return collision.Collider{Shape: collision.Shape{Half: r3.Scale(0.5, all.Size())}, Position: all.Center()}, true
}

// bounds are an upright cylinder around all that a body may get to, in the room's units.
type bounds struct {
	centre       r3.Vec // upright
	radius, half float64
}

func (f *Fog) boundsOf(b sight.Body) bounds {
	frame := f.room.Frame
	upright := func(v r3.Vec) r3.Vec { return r3.Scale(frame.Metre(), frame.In(v)) }
	half := upright(b.Shape.Half)
	out := bounds{centre: upright(b.Centre), radius: geom.Horizontal(half) + b.Shape.Radius + b.Reach}
	if !frame.Overhead() {
		out.centre.Y += (b.Up - b.Down) / 2
		out.half = math.Abs(half.Y) + b.Shape.Radius + (b.Up+b.Down)/2
	}
	return out
}

// gap2 returns the square of the least distance between two bounds.
func (a *bounds) gap2(b *bounds) float64 {
	apart := r3.Sub(a.centre, b.centre)
	across, vertical := max(geom.Horizontal(apart)-a.radius-b.radius, 0), max(math.Abs(apart.Y)-a.half-b.half, 0)
	return across*across + vertical*vertical
}
