package physics

import "math"

// support finds the least change of velocities, weighed by mass, after which no contact closes.
//
// Pushing at one contact after another gets there too slowly when a heavy body presses a light one against a wall,
// and the light one is then driven into the wall. So this solves for all the loads at once, by an active set: it adds
// the contacts that close to those that bear a load, finds the loads that stop all of those exactly, and lets
// go of any that would have to pull.
type support struct {
	bearing []*contact
	factor  []float64 // the Cholesky factor of the couplings among bearing: a lower triangle, row by row
	wanted  []float64 // the loads that stop each of bearing
}

func (s *support) bear(island []*mover, contacts []contact) {
	s.bearing, s.factor = s.bearing[:0], s.factor[:0]
	for _, m := range island {
		m.saved = m.velocity
	}
	for i := range contacts {
		contacts[i].load = 0
	}
	for range 2 + len(contacts) { // rounding can make it go in circles
		if !s.addClosing(contacts) {
			return
		}
		for _, m := range island {
			m.velocity = m.saved
		}
		for !s.balance() {
			s.release()
		}
		for _, c := range s.bearing {
			c.push(scale(c.normal, c.load))
		}
	}
}

func (s *support) addClosing(contacts []contact) (added bool) {
	for i := range contacts {
		if c := &contacts[i]; c.load == 0 && c.opening() < -settled && s.extend(c) {
			added = true
		}
	}
	return added
}

// coupling is how much faster c opens for each unit of load on d.
func coupling(c, d *contact) float64 {
	share := func(m *mover) float64 {
		switch {
		case m != nil && m == d.a:
			return m.yield
		case m != nil && m == d.b:
			return -m.yield
		}
		return 0
	}
	return float64((share(c.a) - share(c.b)) * dot(c.normal, d.normal))
}

func (s *support) row(i int) []float64 { return s.factor[i*(i+1)/2:][:i+1] }

// extend adds c to the contacts that bear a load, unless those already decide how fast it closes.
func (s *support) extend(c *contact) bool {
	start, rest := len(s.factor), c.yield()
	for i, other := range s.bearing {
		row := s.row(i)
		x := (coupling(c, other) - inner(row[:i], s.factor[start:])) / row[i]
		s.factor = append(s.factor, x)
		rest -= float64(x * x)
	}
	if rest <= 1e-12*c.yield() {
		s.factor = s.factor[:start]
		return false
	}
	s.factor, s.bearing = append(s.factor, math.Sqrt(rest)), append(s.bearing, c)
	return true
}

// balance moves the loads towards those that stop every bearing contact, and reports whether they got there.
// If not, one has fallen to zero on the way. The velocities must be those from before any load.
func (s *support) balance() bool {
	s.wanted = s.wanted[:0]
	for i, c := range s.bearing {
		row := s.row(i)
		s.wanted = append(s.wanted, (-c.opening()-inner(row[:i], s.wanted))/row[i])
	}
	for i := len(s.bearing) - 1; i >= 0; i-- {
		row := s.row(i)
		s.wanted[i] /= row[i]
		for j, x := range row[:i] {
			s.wanted[j] -= float64(x * s.wanted[i])
		}
	}
	way, first := 1.0, -1
	for i, c := range s.bearing {
		if s.wanted[i] >= 0 {
			continue
		}
		if part := c.load / (c.load - s.wanted[i]); part <= way {
			way, first = part, i
		}
	}
	for i, c := range s.bearing {
		c.load = max(c.load+float64((s.wanted[i]-c.load)*way), 0)
	}
	if first >= 0 {
		s.bearing[first].load = 0
	}
	return first < 0
}

// release lets go of the contacts that bear nothing and would pull.
func (s *support) release() {
	all := s.bearing
	pulls := func(i int) bool { return all[i].load == 0 && s.wanted[i] < 0 }
	first := 0
	for !pulls(first) {
		first++
	}
	s.bearing, s.factor = all[:first], s.factor[:first*(first+1)/2]
	for i := first + 1; i < len(all); i++ { // extend writes behind i
		if c := all[i]; pulls(i) || !s.extend(c) {
			c.load = 0
		}
	}
}

func inner(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for i, x := range a {
		sum += float64(x * b[i])
	}
	return sum
}
