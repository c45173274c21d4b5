package volumes

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// A crossing is an entity's passing into or out of a volume.
type crossing struct {
	when            float64 // as a fraction of the tick
	track           *track
	volume          *Volume
	volumeTeleports uint32
	enters          bool
}

// cross appends a track's crossings of the volume, in order. The legs of its path share the tick equally.
// Both shapes are convex, so one leg enters at most once and leaves at most once.
func (v *Volume) cross(crossings []crossing, t *track) []crossing {
	if t.entity == v.entity {
		return crossings
	}
	inside, path, from := t.visitTo(v) != nil, t.path, t.at
	if v.jumped { // it was not here while the entity was on its way
		path = []waypoint{{path[len(path)-1].at, true}}
	}
	legs := float64(len(path))
	for i, to := range path {
		add := func(fraction float64, enters bool) {
			crossings = append(crossings, crossing{(float64(i) + fraction) / legs, t, v, v.teleports, enters})
		}
		// The volume is held where it ends the tick, and the entity is moved by the rest of the volume's way instead.
		start := shifted(t.shape, r3.Add(from, r3.Scale(1-float64(i)/legs, v.moved)))
		end := shifted(t.shape, r3.Add(to.at, r3.Scale(1-float64(i+1)/legs, v.moved)))
		ends := end.Overlaps(v.collider)
		switch {
		case inside && ends:
		case to.jump && inside:
			add(0.25, false)
		case to.jump && ends:
			add(0.75, true)
		case to.jump:
		case inside:
			back, _ := v.meets(end, start)
			add(1-back, false)
		case ends:
			first, _ := v.meets(start, end)
			add(first, true)
		default:
			if first, last, ok := v.passedThrough(start, end); ok {
				add(first, true)
				add(last, false)
			}
		}
		inside, from = ends, to.at
	}
	return crossings
}

// meets returns how far from one place to another a shape first touches the volume, or 1.
func (v *Volume) meets(from, to collision.Collider) (fraction float64, ok bool) {
	hit, ok := from.Sweep(to.Position, v.collider)
	if !ok {
		return 1, false
	}
	return hit.Fraction, true
}

// passedThrough returns when a shape was inside the volume, on a way that starts and ends outside. A touch does not count.
func (v *Volume) passedThrough(start, end collision.Collider) (first, last float64, ok bool) {
	first, ok = v.meets(start, end)
	if !ok {
		return 0, 0, false
	}
	back, _ := v.meets(end, start)
	last = max(1-back, first)
	return first, last, shifted(start, r3.Scale((first+last)/2, r3.Sub(end.Position, start.Position))).Overlaps(v.collider)
}

func shifted(c collision.Collider, by r3.Vec) collision.Collider {
	c.Position = r3.Add(c.Position, by)
	return c
}

// spanning returns a collider that holds all that another passes through as it moves.
func spanning(c collision.Collider, by r3.Vec) collision.Collider {
	c.Shape.Radius += r3.Norm(by) / 2
	return shifted(c, r3.Scale(0.5, by))
}

// An index finds volumes by place.
type index struct {
	level   collision.Level
	volumes map[collision.ID]*Volume
}

// put files a volume under an area, and takes it from any other index.
func (x *index) put(v *Volume, area collision.Collider) {
	if v.index == x {
		x.level.Move(v.id, area)
		return
	}
	v.unindex()
	if x.volumes == nil {
		x.volumes = map[collision.ID]*Volume{}
	}
	v.index, v.id = x, x.level.Add(area)
	x.volumes[v.id] = v
}

func (v *Volume) unindex() {
	if v.index != nil {
		v.index.level.Remove(v.id)
		delete(v.index.volumes, v.id)
		v.index = nil
	}
}

func (x *index) appendNear(found []*Volume, area collision.Collider) []*Volume {
	if len(x.volumes) > 0 {
		x.level.Near(area, 0, func(n collision.Neighbour) { found = append(found, x.volumes[n.ID]) })
	}
	return found
}
