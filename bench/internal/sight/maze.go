package sight

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/level"
)

// Sizes in metres.
const (
	wallHeight, wallThickness = 4, 0.3
	corridorWidth             = 3.5
	doorWidth, doorHeight     = 2, 2.8
	sillHeight                = 1.1
	crateSide                 = 1
)

// A maze is a grid of cells. A row or column is as wide as a room or as a corridor.
type maze struct {
	lines [2][]float64 // between the cells, along x and z
	side  int          // cells along each
	doors [][]door     // by cell
	walls []r3.Box     // with lintels, sills and crates
}

// A door leads out of a cell. Between two stretches of corridor it is as wide as they are.
type door struct {
	to         int
	at, across r3.Vec // its middle, and the direction through it
	narrow     bool
}

// newMaze returns the smallest that has a number of walls.
func newMaze(walls int, seed uint64) *maze {
	for side := 4; ; side++ {
		m := &maze{side: side, doors: make([][]door, side*side)}
		m.build(rand.New(rand.NewPCG(seed, 1)))
		if len(m.walls) >= walls {
			return m
		}
	}
}

func (m *maze) build(random *rand.Rand) {
	var corridor [2][]bool
	for axis := range m.lines {
		m.lines[axis] = []float64{0}
		for i := range m.side {
			is, width := i > 0 && !corridor[axis][i-1] && random.IntN(3) > 0, 7+6*random.Float64()
			if is {
				width = corridorWidth
			}
			corridor[axis], m.lines[axis] = append(corridor[axis], is), append(m.lines[axis], m.lines[axis][i]+width)
		}
	}
	inCorridor := func(cell int) bool { return corridor[0][cell%m.side] || corridor[1][cell/m.side] }

	// Borders are taken in a random order, and each that joins two parts of the maze is opened. So are some more, for loops.
	part := make([]int, len(m.doors))
	for i := range part {
		part[i] = i
	}
	for _, border := range random.Perm(2 * len(m.doors)) {
		cell, axis := border/2, border%2
		place := [2]int{cell % m.side, cell / m.side}
		if place[axis] == m.side-1 {
			continue
		}
		next := cell + [2]int{1, m.side}[axis]
		line, from, to := m.lines[axis][place[axis]+1], m.lines[1-axis][place[1-axis]], m.lines[1-axis][place[1-axis]+1]
		middle := from + 1.5 + (to-from-3)*random.Float64()
		chance, hall := random.Float64(), inCorridor(cell) && inCorridor(next)
		switch {
		case hall && (part[cell] != part[next] || chance < 0.6):
			m.join(cell, next, axis, line, (from+to)/2, false)
		case part[cell] != part[next] || chance < 0.25:
			m.join(cell, next, axis, line, middle, true)
			m.pierced(axis, line, from, middle, to)
		case chance < 0.4 && !hall: // a window
			m.pierced(axis, line, from, middle, to)
			m.wall(axis, line, middle-doorWidth/2, middle+doorWidth/2, 0, sillHeight)
			continue
		default:
			m.wall(axis, line, from-wallThickness/2, to+wallThickness/2, 0, wallHeight)
			continue
		}
		old := part[next]
		for i := range part {
			if part[i] == old {
				part[i] = part[cell]
			}
		}
	}
	for axis, lines := range m.lines {
		for _, line := range []float64{0, lines[m.side]} {
			m.wall(axis, line, 0, m.lines[1-axis][m.side], 0, wallHeight)
		}
	}
	for cell := range m.doors {
		if !inCorridor(cell) && random.IntN(2) == 0 {
			at := m.somewhere(cell, 2.5, random)
			m.walls = append(m.walls, r3.NewBox(at.X-crateSide/2.0, 0, at.Z-crateSide/2.0, at.X+crateSide/2.0, crateSide, at.Z+crateSide/2.0))
		}
	}
}

// onAxes returns the point that is at a line across an axis, and some way along that line.
func onAxes(axis int, line, along, height float64) r3.Vec {
	if axis == 0 {
		return r3.Vec{X: line, Y: height, Z: along}
	}
	return r3.Vec{X: along, Y: height, Z: line}
}

func (m *maze) wall(axis int, line, from, to, low, high float64) {
	m.walls = append(m.walls, r3.Box{Min: onAxes(axis, line-wallThickness/2, from, low), Max: onAxes(axis, line+wallThickness/2, to, high)})
}

// pierced adds a wall with a doorway.
func (m *maze) pierced(axis int, line, from, middle, to float64) {
	m.wall(axis, line, from-wallThickness/2, middle-doorWidth/2, 0, wallHeight)
	m.wall(axis, line, middle-doorWidth/2, middle+doorWidth/2, doorHeight, wallHeight)
	m.wall(axis, line, middle+doorWidth/2, to+wallThickness/2, 0, wallHeight)
}

func (m *maze) join(cell, next, axis int, line, along float64, narrow bool) {
	at, across := onAxes(axis, line, along, 0), onAxes(axis, 1, 0, 0)
	m.doors[cell] = append(m.doors[cell], door{next, at, across, narrow})
	m.doors[next] = append(m.doors[next], door{cell, at, r3.Scale(-1, across), narrow})
}

// somewhere returns a place on the floor of a cell, a margin from its borders.
func (m *maze) somewhere(cell int, margin float64, random *rand.Rand) r3.Vec {
	in := func(lines []float64) float64 {
		return lines[0] + margin + (lines[1]-lines[0]-2*margin)*random.Float64()
	}
	return r3.Vec{X: in(m.lines[0][cell%m.side:]), Z: in(m.lines[1][cell/m.side:])}
}

// spawn returns a place that is clear of walls and crates: near a corner of any cell.
func (m *maze) spawn(random *rand.Rand) r3.Vec {
	return r3.Vec{X: m.lines[0][random.IntN(m.side)] + 1, Z: m.lines[1][random.IntN(m.side)] + 1}
}

func (m *maze) cellAt(p r3.Vec) int {
	var place [2]int
	for axis, x := range [...]float64{p.X, p.Z} {
		for place[axis] < m.side-1 && x > m.lines[axis][place[axis]+1] {
			place[axis]++
		}
	}
	return place[0] + m.side*place[1]
}

// toward returns the first door on the shortest way from one cell to another, which must differ.
func (m *maze) toward(from, goal int) door {
	reached := map[int]bool{goal: true}
	for queue := []int{goal}; ; queue = queue[1:] {
		for _, d := range m.doors[queue[0]] {
			if d.to == from {
				return door{queue[0], d.at, r3.Scale(-1, d.across), d.narrow}
			}
			if !reached[d.to] {
				reached[d.to], queue = true, append(queue, d.to)
			}
		}
	}
}

// level has the walls and a floor, as boxes or as one mesh of triangles that share no corners.
func (m *maze) level(asMesh bool) *level.Level {
	var colliders []collision.Collider
	var vertices []r3.Vec
	var triangles [][3]uint32
	for _, b := range append([]r3.Box{r3.NewBox(0, -1, 0, m.lines[0][m.side], 0, m.lines[1][m.side])}, m.walls...) {
		colliders = append(colliders, collision.Collider{Shape: collision.Box(b.Size()), Position: b.Center()})
		corners := b.Vertices()
		for _, q := range [...][4]int{{0, 3, 2, 1}, {4, 5, 6, 7}, {0, 1, 5, 4}, {3, 7, 6, 2}, {0, 4, 7, 3}, {1, 2, 6, 5}} {
			n := uint32(len(vertices))
			vertices = append(vertices, corners[q[0]], corners[q[1]], corners[q[2]], corners[q[0]], corners[q[2]], corners[q[3]])
			triangles = append(triangles, [3]uint32{n, n + 1, n + 2}, [3]uint32{n + 3, n + 4, n + 5})
		}
	}
	if !asMesh {
		return level.New(colliders)
	}
	mesh, err := collision.NewMesh(vertices, triangles)
	if err != nil {
		panic(err)
	}
	return level.New([]collision.Collider{{Mesh: mesh}})
}
