package collision

import "math"

// search walks a tree for a cast's first hit, nearest branch first.
type search struct {
	cast
	level *Level
	start bounds // of the moving body
	hit   Hit
	found bool
}

func (s *search) run(root *node) (Hit, bool) {
	if root == nil || !s.valid {
		return Hit{}, false
	}
	s.start = boundsOf(&s.body)
	s.visit(root, s.entry(root))
	return s.hit, s.found
}

func (s *search) visit(n *node, entry float64) {
	if entry > 1 || s.found && float64(entry*s.share) > s.hit.Fraction {
		return
	}
	if n.solid != nil {
		if s.level.leavesOut(n.solid.id) {
			return
		}
		hit, ok := s.against(&n.solid.body)
		hit.ID = n.solid.id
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

// entry is the part of the motion after which the moving bounds meet n's, or +Inf if they never do.
func (s *search) entry(n *node) float64 {
	enter, leave := clip(0, 1, n.low.X-s.start.high.X, n.high.X-s.start.low.X, s.motion.X)
	enter, leave = clip(enter, leave, n.low.Y-s.start.high.Y, n.high.Y-s.start.low.Y, s.motion.Y)
	enter, leave = clip(enter, leave, n.low.Z-s.start.high.Z, n.high.Z-s.start.low.Z, s.motion.Z)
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
