package movement

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/geom"
)

// A Prospect is how an honest owner may move an entity from now on. It is upright, in metres.
type Prospect struct {
	Speed    float64 // the most across the ground
	Up, Down float64 // the most while no gravity holds it
	Rise     float64 // the most that its vertical speed now is
	Sink     float64 // and the least
	// Body is what walls stop while it stands, with the gravity and the jump that apply. Its Radius is 0 if walls stop nothing.
	Body character.Config
	// Carried adds up every move that the server has made it: by platforms, pushes and writes to its transform.
	Carried r3.Vec
}

// Prospect returns an entity's, and reports whether the rules know one. It changes nothing in play.
func (r *Referee) Prospect(e ecs.Entity) (Prospect, bool) {
	if d := r.driverOf.Get(e); d != nil && d.sim != nil && d.Config != nil {
		return d.prospect(), true
	}
	if m := r.moverOf.Get(e); m != nil && m.owner != nil && m.terms.limit != nil {
		return r.prospectOf(m), true
	}
	return Prospect{}, false
}

func (d *driver) prospect() Prospect {
	f := d.room.Frame
	body, velocity := d.Config.WithDefaultsFor(d.room.Flat).Scaled(1/f.Metre()), f.In(*d.Velocity)
	p := Prospect{Speed: max(body.Speed, geom.Horizontal(velocity)), Rise: velocity.Y, Sink: velocity.Y, Body: body, Carried: f.In(d.carried)}
	if body.Gravity == 0 {
		p.Up, p.Down = max(body.Speed, velocity.Y), max(body.Speed, -velocity.Y)
	}
	return p
}

func (r *Referee) prospectOf(m *mover) Prospect {
	p := Prospect{Carried: m.carried, Sink: min(m.flight.sink, 0), Rise: m.flight.rise + m.push.unsent + m.push.unknownAt(0)}
	if m.terms.hasBody() {
		p.Body = m.terms.limit.standing.Config
	}
	// A dash begins before the server has heard the call that grants it, so a locked mode's speed over the ground always counts.
	// Flight would lift every eye over the walls, and most modes that fly are opened by a place. So that counts once a call has granted it to anyone.
	var grants []core.Grant
	if motion := r.room.Motions.Get(m.entity); motion != nil {
		grants = motion.Grants
	}
	for _, g := range grants {
		if g.From == 0 && !slices.Contains(r.dashes, g.Mode) {
			r.dashes = append(r.dashes, g.Mode)
		}
	}
	p.Body.JumpSpeed = 0
	allow := func(l *limit) {
		p.allow(l.rule("", false))
		for _, mode := range l.given.Modes {
			granted := slices.ContainsFunc(grants, func(g core.Grant) bool { return g.Mode == mode.Name })
			p.allow(l.rule(mode.Name, granted || slices.Contains(r.dashes, mode.Name)))
			p.Speed = max(p.Speed, l.rule(mode.Name, true).horizontal)
		}
	}
	allow(m.terms.limit)
	for _, former := range m.terms.former {
		allow(former.limit)
	}
	p.Speed = max(p.Speed, m.momentum.speed) + geom.Horizontal(m.push.drift)
	return p
}

// allow widens a prospect by what a rule allows.
func (p *Prospect) allow(r rule) {
	p.Speed, p.Body.JumpSpeed = max(p.Speed, r.horizontal), max(p.Body.JumpSpeed, r.jump)
	if r.gravity == 0 {
		p.Up = max(p.Up, r.up)
	}
	if r.gravity == 0 || r.pull > maxSpeed {
		p.Down = max(p.Down, r.down)
	}
}
