package sight

import "gonum.org/v1/gonum/spatial/r3"

// Has reports whether a point of the world is in a region.
func (s *Scene) Has(r *Region, point r3.Vec) bool { return r.holds(s.laid(point)) }
