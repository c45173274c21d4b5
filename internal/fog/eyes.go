package fog

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/sight"
)

// An eye is where an entity may see from.
type eye struct {
	region   kept
	bounds   bounds // of the region, whatever stops it
	distance float64
	at       r3.Vec       // now
	through  collision.ID // its own solid, or that of what carries it
}

// A party is those who see together: a team, or else one player.
type party struct {
	team   components.Team
	player ecs.Entity
	side   components.Team // the team, or the player's
	serial uint32          // tells it from the parties that had its place before
	eyes   []eye
	first  int // how many eyes the parties before it have
}

// parties keep their places, by which targets remember them.
type parties struct {
	list   []party
	serial uint32
	eyes   int // of them all
}

// of returns a team's party, or with team 0 a player's. It is valid until the next call.
func (ps *parties) of(team components.Team, player ecs.Entity) *party {
	for i := range ps.list {
		if p := &ps.list[i]; p.team == team && p.player == player {
			return p
		}
	}
	free := slices.IndexFunc(ps.list, func(p party) bool { return p.serial == 0 })
	if free < 0 {
		free, ps.list = len(ps.list), append(ps.list, party{})
	}
	ps.serial++
	ps.list[free] = party{team: team, player: player, serial: ps.serial}
	return &ps.list[free]
}

// begin takes away every eye, and frees the places of the parties that had none.
func (ps *parties) begin() {
	for i := range ps.list {
		p := &ps.list[i]
		if len(p.eyes) == 0 {
			*p = party{}
		}
		p.eyes = p.eyes[:0]
	}
}

// end numbers the eyes.
func (ps *parties) end() {
	ps.eyes = 0
	for i := range ps.list {
		ps.list[i].first = ps.eyes
		ps.eyes += len(ps.list[i].eyes)
	}
}

// placeEyes finds what each party sees from.
func (f *Fog) placeEyes() {
	r := f.room
	var behind time.Duration
	for _, p := range r.Players {
		if !p.Status.Spectator {
			behind = max(behind, p.Seat.Behind())
		}
	}
	f.lead, f.lookedAt = f.ahead(min(behind, maxBehind)), r.Tick
	f.setScene()

	f.noteRespawns()
	f.parties.begin()
	f.eachEye(func(e ecs.Entity, owner *core.Player) {
		side := r.Team(e)
		if owner != nil {
			side = r.Team(owner.Entity)
		}
		team, player, lead := side, ecs.Entity{}, f.lead
		if owner != nil && (side == 0 || !r.Sight.Shared) {
			team, player = 0, owner.Entity
		}
		// What a client moves it draws in the present. All else is drawn in the past, like the targets.
		if steerer := f.steerer(r.Root(e)); steerer != nil {
			lead = f.ahead(steerer.Seat.Ahead(r.Now()))
		}
		p := f.parties.of(team, player)
		p.side, p.eyes = side, slices.Grow(p.eyes, 1)[:len(p.eyes)+1]
		f.placeEye(&p.eyes[len(p.eyes)-1], e, lead)
	})
	f.parties.end()
	f.warnOfBlindness()
}

// ahead returns the look-ahead for a delay. It lasts until the next sync is drawn, since an entity is drawn from its first one on.
func (f *Fog) ahead(delay time.Duration) time.Duration {
	if f.room.Sight.MaxDelay == 0 {
		return 0
	}
	return min(delay, f.room.Sight.MaxDelay) + f.interval
}

// steerer returns the player whose client moves an entity, or nil.
func (f *Fog) steerer(e ecs.Entity) *core.Player {
	if p, may := f.room.Controller(e); p != nil && (may&components.MayMove != 0 || f.room.Driven(e)) {
		return p
	}
	return nil
}

func (f *Fog) placeEye(to *eye, e ecs.Entity, lead time.Duration) {
	r := f.room
	var own components.Eye
	if given := f.eyes.Get(e); given != nil {
		own = *given
	}
	if !(own.Range >= 0 && own.Height > -1e9 && own.Height < 1e9) {
		panic(fmt.Sprintf("umpire: the components.Eye of %v is %+v: its Range must not be negative, and its Height must be finite", e, own))
	}
	t, g := r.Transform(e), f.gaitOf(r.Root(e))
	body := f.reach(g, lead)
	shape, shaped := f.shapeOf(e, t, g)
	to.through = r.SolidOf(r.Root(e))
	if solid := r.Solids[to.through]; !shaped && solid != nil && solid.Entity == e {
		low, high := solid.Collider.Bounds()
		shape = collision.Collider{Shape: collision.Box(r3.Sub(high, low)), Position: r3.Scale(0.5, r3.Add(low, high))}
	} else if !shaped {
		shape = components.BodyHitbox(character.Config{}, r.Flat).At(*t)
	}
	switch up := r.Flat.Up(); {
	case r.Frame.Overhead():
		body.Centre = shape.Position
	case own.Height != 0:
		body.Centre = r3.Add(t.Position, r3.Vec{Y: own.Height * up})
	default:
		half := shape.Shape.Half.Y + shape.Shape.Radius
		body.Centre, body.Shape = r3.Add(shape.Position, r3.Vec{Y: half * 0.75 * up}), collision.Shape{Half: r3.Vec{Y: half * 0.25}}
	}
	to.at = body.Centre
	if g.crouch > 0 && r.Child(e) == nil {
		lost := 0.0
		if hitbox := f.hitboxes.Get(e); hitbox != nil && own.Height == 0 {
			lost = min(hitbox.Crouch, g.crouch)
		}
		spanStances(&body, t.Position.Y, lost, g.crouch)
	}
	f.renew(&to.region, body, g, lead)
	to.bounds, to.distance = f.boundsOf(body), cmp.Or(own.Range, r.Sight.Range)
}

// spanStances makes an eye cover both stances, since its page changes them before the server hears. It was placed on
// a body that had lost a share of its height, of the most that it can. The eye goes down, and standing up
// counts as rising, so that a ceiling stops it. A target needs none of this: it is sent in the sync in which it stands up.
func spanStances(eye *sight.Body, feet, lost, most float64) {
	height, half := (eye.Centre.Y-feet)/(1-lost), eye.Shape.Half.Y/(1-lost)
	eye.Centre.Y, eye.Shape.Half.Y = feet+height*(1-most), half*(1-most)
	eye.Up += (max(height, -height) + half) * most
}
