package paint

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// A square is one square metre of the arena, for finding ways through it.
type square struct{ x, z int }

func squareAt(p r3.Vec) square {
	return square{min(max(int(p.X), 0), width-1), min(max(int(p.Z), 0), depth-1)}
}

func (s square) centre() r3.Vec {
	x, z := float64(s.x)+0.5, float64(s.z)+0.5
	return r3.Vec{X: x, Y: heightAt(x, z), Z: z}
}

func (s square) open() bool {
	return s.x >= 0 && s.x < width && s.z >= 0 && s.z < depth && s.centre().Y < wallHeight
}

// A route has each square's number of steps to a goal, plus one. Zero is no way.
type route [width][depth]uint8

// plan searches outwards from the goal. Only walls are in the way, since platforms can be jumped.
func (r *route) plan(goal r3.Vec) {
	*r = route{}
	start := squareAt(goal)
	r[start.x][start.z] = 1
	for queue := []square{start}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		for _, n := range [...]square{{s.x + 1, s.z}, {s.x - 1, s.z}, {s.x, s.z + 1}, {s.x, s.z - 1}} {
			if n.open() && r[n.x][n.z] == 0 {
				r[n.x][n.z] = r[s.x][s.z] + 1
				queue = append(queue, n)
			}
		}
	}
}

// next returns the centre of the neighbouring square that is nearest the goal, cutting no wall's corner.
func (r *route) next(from r3.Vec) r3.Vec {
	s := squareAt(from)
	best, fewest := s, uint8(math.MaxUint8)
	for i := range 9 {
		n := square{s.x + i%3 - 1, s.z + i/3 - 1}
		clear := !s.open() || (square{n.x, s.z}.open() && square{s.x, n.z}.open())
		if n.open() && clear && r[n.x][n.z] < fewest {
			best, fewest = n, r[n.x][n.z]
		}
	}
	return best.centre()
}
