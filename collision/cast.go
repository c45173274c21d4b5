package collision

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

const (
	slack       = 1e-9 // metres that a cast may sink in unnoticed, so that rounding does not stop a slide
	longestCast = 1e10 // metres along an axis: enough to cross the world, too little to overflow
	maxAdvances = 64   // a graze halves its distance with each, and anything else takes a handful
)

// cast is a body moving in a straight line. A ray is the cast of a point.
type cast struct {
	body
	motion r3.Vec
	share  float64 // motion as a part of what was asked for; under 1 past longestCast
	isRay  bool
}

func newCast(b body, to r3.Vec) cast {
	c := cast{body: b, motion: r3.Sub(to, b.centre), share: 1}
	length := largest(c.motion)
	c.valid = c.valid && length <= math.MaxFloat64
	if length > longestCast {
		c.share = longestCast / length
		c.motion = scale(c.motion, c.share)
	}
	return c
}

func newRay(from, to r3.Vec) cast {
	c := newCast(body{centre: from, axes: unrotated, valid: largest(from) <= worldLimit}, to)
	c.isRay = true
	return c
}

// against finds the first contact with b.
func (c *cast) against(b *body) (Hit, bool) {
	switch {
	case !c.canTouch(b):
		return Hit{}, false
	case b.mesh != nil:
		return c.againstMesh(b)
	case c.mesh != nil:
		// As the mesh sees it, b moves the other way.
		back := cast{body: *b, motion: scale(c.motion, -1), share: c.share}
		hit, ok := back.againstMesh(&c.body)
		hit.Point, hit.Normal = addScaled(hit.Point, c.motion, hit.Fraction/c.share), scale(hit.Normal, -1)
		return hit, ok
	}
	start := r3.Sub(c.centre, b.centre)
	s := separate(&c.body, b, start)
	if c.isRay && s.gap < -touching {
		return Hit{Point: c.centre, Normal: s.normal}, true
	}
	contact, s, ok := c.approach(s, 1, func(part float64) separation {
		return separate(&c.body, b, addScaled(start, c.motion, part))
	})
	if !ok {
		return Hit{}, false
	}
	hit := Hit{Fraction: float64(contact * c.share), Point: r3.Add(b.centre, s.point), Normal: s.normal}
	if c.isRay {
		hit.Point = addScaled(c.centre, c.motion, contact)
	}
	return hit, true
}

// approach finds the part of the motion at which c meets something convex, by Newton's method, given their separation
// at the start and a way to measure it later. The gap between convex bodies is a convex function of time, so its
// tangent always reaches zero first: no advance can pass through. A contact later than until is none.
func (c *cast) approach(s separation, until float64, after func(part float64) separation) (contact float64, last separation, ok bool) {
	// A sweep hits only by sinking in, so that it glides over the seam between two boxes. A ray hits just short of
	// the surface, so that it cannot slip through that seam.
	stop := min(s.gap, 0) - slack
	if c.isRay {
		stop = min(s.gap-slack, slack)
	}
	var t float64
	for range maxAdvances {
		closing, room := -dot(s.normal, c.motion), s.gap-stop
		if closing <= 0 || float64(closing*(1-t)) <= room {
			return 0, s, false
		}
		contact = min(max(contact, t+s.gap/closing), 1)
		if contact > until {
			return 0, s, false
		}
		if room < slack/2 {
			break
		}
		t += room / closing
		s = after(t)
	}
	return contact, s, true
}
