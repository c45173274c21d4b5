package fog

import (
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/sight"
)

const (
	// linger is how long a target that was seen is sent with no second look. That saves
	// looking, and keeps one at the edge of sight from entering a view at every other sync.
	linger = 100 * time.Millisecond
	// mostHints bounds a target's memory among armies. Eyes then share hints, which costs only time.
	mostHints = 128
	// notice is how much sooner than it must be a target is sent, at most. That is about how far behind the server a client draws.
	notice = 100 * time.Millisecond
	// The radii, in metres, of a thing and of a projectile that have no hitbox.
	thingRadius, shotRadius = 0.25, 0.02
)

// A target is what is remembered of a hidden entity.
type target struct {
	seers  replica.Seers
	region kept
	views  []view       // by party
	hints  []sight.Hint // by eye
	lost   bool         // somebody may have ceased to see it since the last sync
	left   []departure

	// The views were decided with the entity at a place, and are good within a distance of it.
	judged    bool
	at        r3.Vec
	leash     float64
	teleports uint32
}

// A view is one party's of a target.
type view struct {
	serial uint32 // of the party
	seen   bool
	until  time.Duration // it is taken as seen before then
}

// holds reports whether an entity is still about where it was judged. If not, having been seen there gives nobody a right to its new place.
func (f *Fog) holds(e ecs.Entity, t *target) bool {
	now := f.room.Transform(e)
	return t.judged && now != nil && t.teleports == f.room.TeleportCount(e) && r3.Norm2(r3.Sub(now.Position, t.at)) <= t.leash*t.leash
}

// judge decides which parties see a target.
func (f *Fog) judge(e ecs.Entity, h *components.Hidden, t *target) {
	r, parties := f.room, f.parties.list
	now, stayed, transform := r.Now(), f.holds(e, t), r.Transform(e)
	t.judged = transform != nil && geom.Finite(transform.Position)
	if !t.judged {
		t.lost, t.views = t.lost || len(t.views) > 0, t.views[:0]
		return
	}
	t.views = sized(t.views, len(parties))
	body, lead, leash := f.bodyOf(e, transform)
	body.Shape.Radius += h.Margin
	t.at, t.leash, t.teleports = transform.Position, leash, r.TeleportCount(e)

	var owner ecs.Entity
	if p, _ := r.Owner(e); p != nil {
		owner = p.Entity
	}
	team, box := f.sharers(e), f.boundsOf(body)
	grown := false
	for i := range parties {
		p, v := &parties[i], &t.views[i]
		if v.serial == p.serial && stayed && now < v.until {
			continue
		}
		seen, own := false, p.side == team && team != 0 || p.player == owner && p.team == 0
		for j := 0; j < len(p.eyes) && !own && !seen; j++ {
			eye := &p.eyes[j]
			if eye.bounds.gap2(&box) > eye.distance*eye.distance {
				continue
			}
			if !grown {
				f.renew(&t.region, body, f.gaitOf(r.Root(e)), lead)
				t.hints, grown = sized(t.hints, min(f.parties.eyes, mostHints)), true
			}
			if hint := &t.hints[(p.first+j)%mostHints]; eye.through == 0 {
				seen = !f.scene.Hidden(&eye.region.Region, &t.region.Region, hint)
			} else {
				seen = !f.scene.HiddenThrough(eye.through, &eye.region.Region, &t.region.Region, hint)
			}
		}
		t.lost = t.lost || v.seen && !seen
		*v = view{serial: p.serial, seen: seen}
		if seen && leash > 0 {
			v.until = now + min(linger, r.Sight.MaxDelay)
		}
	}
}

func sized[T any](s []T, length int) []T {
	if len(s) < length {
		return append(s, make([]T, length-len(s))...)
	}
	return s[:length]
}

// sharers returns the team that has an entity in sight because it is theirs, or 0.
// A projectile's end would show its victim to teammates who do not share its owner's sight.
func (f *Fog) sharers(e ecs.Entity) components.Team {
	if s := f.room.Sight; !s.Teammates || !s.Shared && f.thrown.Has(e) && !f.hitboxes.Has(e) {
		return 0
	}
	return f.room.Team(e)
}

// bodyOf returns what must be seen of a target with how far it may move in a look-ahead, and how far it can be by the next sync without having jumped there.
func (f *Fog) bodyOf(e ecs.Entity, t *components.Transform) (body sight.Body, lead time.Duration, leash float64) {
	r := f.room
	root, metre := r.Root(e), r.Flat.Metre()
	g := f.gaitOf(root)
	shape, shaped := f.shapeOf(e, t, g)
	if !shaped && root == e && f.thrown.Has(e) && !g.steered {
		return f.flightOf(t.Position, g), 0, 0
	}
	if !shaped {
		shape = collision.Collider{Shape: collision.Shape{Radius: thingRadius * metre}, Position: t.Position}
	}
	// A target is drawn where the syncs put it, so one sync's notice would do. A guess may run further ahead.
	lead = min(f.lead, f.ahead(notice))
	if r.Extrapolate > 0 || ecs.Get[components.Extrapolate](r.World, root) != nil {
		lead = f.lead
	}
	body = f.reach(g, lead)
	body.Centre, body.Shape = shape.Position, shape.Shape
	return body, lead, max(body.Reach, body.Up, body.Down) + thingRadius*metre
}

// flightOf returns a projectile's path until the next sync. Grown in every direction, one that has just left a muzzle would be
// seen through the wall that its shooter hides behind. It is judged again wherever it goes, or its end would show whom it struck.
func (f *Fog) flightOf(from r3.Vec, g *gait) sight.Body {
	r := f.room
	path := r.Frame.Out(r3.Scale(f.ahead(0).Seconds(), g.velocity))
	half, radius := r3.Scale(0.5, r3.Vec{X: max(path.X, -path.X), Y: max(path.Y, -path.Y), Z: max(path.Z, -path.Z)}), shotRadius*r.Flat.Metre()
	box := collision.Collider{Shape: collision.Shape{Half: half, Radius: radius}, Position: r3.Add(from, r3.Scale(0.5, path))}
	touches := false
	if path != (r3.Vec{}) {
		r.Level.For(collision.Sight).Overlap(box, func(collision.ID) bool {
			touches = true
			return false
		})
	}
	if touches { // the box may reach through that wall, and the projectile may be on it, so take a point just behind the projectile
		return sight.Body{Centre: r3.Sub(from, r3.Scale(5*radius, r3.Unit(path)))}
	}
	return sight.Body{Centre: box.Position, Shape: box.Shape}
}

// list makes a target's seers those who see it, those whose it is, and those to whom it is revealed.
func (f *Fog) list(e ecs.Entity, t *target) {
	s := &t.seers
	*s = replica.Seers{Teams: s.Teams[:0], Players: s.Players[:0]}
	add := func(team components.Team, player ecs.Entity) {
		switch {
		case team != 0 && !slices.Contains(s.Teams, uint16(team)):
			s.Teams = append(s.Teams, uint16(team))
		case !player.IsZero() && !slices.Contains(s.Players, player):
			s.Players = append(s.Players, player)
		}
	}
	add(f.sharers(e), ecs.Entity{})
	for i, v := range t.views {
		if p := &f.parties.list[i]; v.seen && v.serial == p.serial {
			add(p.team, p.player)
		}
	}
	reveals := f.room.Reveals.Get(e)
	if reveals == nil {
		return
	}
	had := len(*reveals)
	*reveals = slices.DeleteFunc(*reveals, func(r core.Reveal) bool { return r.Until <= f.room.Now() })
	t.lost = t.lost || len(*reveals) < had
	for _, reveal := range *reveals {
		s.Everyone = s.Everyone || reveal.Team == 0 && reveal.Player.IsZero()
		add(reveal.Team, reveal.Player)
	}
}
