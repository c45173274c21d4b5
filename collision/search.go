package collision

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// search walks a tree for a cast's first hit, nearest branch first.
type search struct {
	cast
	level Level  // a copy, since a pointer here would move a view to the heap
	first ID     // added to the IDs of the tree being walked
	start bounds // of the moving body
	hit   Hit
	found bool
}

func (s *search) run(l *Level) (Hit, bool) {
	if l == nil || !s.valid {
		return Hit{}, false
	}
	s.level, s.start = *l, boundsOf(&s.body)
	if root := s.level.root; root != nil {
		s.visit(root, s.entry(root))
	}
	if root := s.level.base.tree(); root != nil {
		s.first = BaseIDs
		s.visit(root, s.entry(root))
	}
	return s.hit, s.found
}

func (s *search) visit(n *node, entry float64) {
	if entry > 1 || s.found && float64(entry*s.share) > s.hit.Fraction {
		return
	}
	if n.solid != nil {
		if !s.level.meets(s.first+n.solid.id, n.solid) {
			return
		}
		hit, ok := s.against(&n.solid.body)
		hit.ID = s.first + n.solid.id
		if ok && (!s.found || hit.Fraction < s.hit.Fraction || hit.Fraction == s.hit.Fraction && hit.ID < s.hit.ID) {
			s.hit, s.found = hit, true
		}
		return
	}
	near, far := n.children[0], n.children[1]
	nearEntry, farEntry := s.entry(near), s.entry(far)
	if farEntry < nearEntry {
		near, far, nearEntry, farEntry = far, near, farEntry, nearEntry
	}
	s.visit(near, nearEntry)
	s.visit(far, farEntry)
}

func (s *search) entry(n *node) float64 { return s.start.entry(s.motion, &n.bounds) }

// entry is the part of a motion after which b meets o, or +Inf if it never does.
func (b *bounds) entry(motion r3.Vec, o *bounds) float64 {
	enter, leave := clip(0, 1, o.low.X-b.high.X, o.high.X-b.low.X, motion.X)
	enter, leave = clip(enter, leave, o.low.Y-b.high.Y, o.high.Y-b.low.Y, motion.Y)
	enter, leave = clip(enter, leave, o.low.Z-b.high.Z, o.high.Z-b.low.Z, motion.Z)
	if enter > leave {
		return math.Inf(1)
	}
	return enter
}

// clip narrows a span of time to when speed*time lies between low and high. With no speed the quotients are
// infinite, or NaN on the boundary, which the comparisons ignore.
func clip(enter, leave, low, high, speed float64) (float64, float64) {
	first, last := low/speed, high/speed
	if math.Signbit(speed) {
		first, last = last, first
	}
	if first > enter {
		enter = first
	}
	if last < leave {
		leave = last
	}
	return enter, leave
}
