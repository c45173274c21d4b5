package paint

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

// The floor is a grid of cells, split into square tiles. Each tile is an entity,
// so a splash sends only the tiles that it changed, and a late joiner gets them all.
const (
	cellsPerMetre = 2
	tileSide      = 8 // cells
	columns, rows = width * cellsPerMetre, depth * cellsPerMetre
	tileColumns   = columns / tileSide
	tileCount     = tileColumns * rows / tileSide
)

// A cell is a square of the floor, or of the platform that stands there.
type cell struct{ column, row int }

func cellAt(p r3.Vec) cell {
	return cell{min(max(int(p.X*cellsPerMetre), 0), columns-1), min(max(int(p.Z*cellsPerMetre), 0), rows-1)}
}

func (c cell) centre() r3.Vec {
	x, z := (float64(c.column)+0.5)/cellsPerMetre, (float64(c.row)+0.5)/cellsPerMetre
	return r3.Vec{X: x, Y: heightAt(x, z), Z: z}
}

func (c cell) tile() int { return c.row/tileSide*tileColumns + c.column/tileSide }

func (c cell) bit() uint64 { return 1 << (c.row%tileSide*tileSide + c.column%tileSide) }

// paintable leaves out the tops of walls, and the bases.
func (c cell) paintable() bool {
	p := c.centre()
	return p.Y < wallHeight && apart(p, bases[orange]) > baseRadius && apart(p, bases[blue]) > baseRadius
}

// colour returns the team whose paint is on one of the tile's cells, or 0.
func (t Tile) colour(c cell) components.Team {
	switch {
	case t.Orange&c.bit() != 0:
		return orange
	case t.Blue&c.bit() != 0:
		return blue
	}
	return 0
}

// turf is the paint on the floor.
type turf struct {
	tiles    ecs.Map[Tile]
	entities [tileCount]ecs.Entity
	cells    int // that can be painted
}

func newTurf(r *game.Room) *turf {
	t := &turf{tiles: ecs.NewMap[Tile](r.World())}
	if !r.Keep("tiles", &t.entities) {
		for i := range t.entities {
			t.entities[i] = r.Spawn(ecs.With(Tile{Index: uint8(i)}))
		}
	}
	for i := range columns * rows {
		if (cell{i % columns, i / columns}).paintable() {
			t.cells++
		}
	}
	return t
}

func (t *turf) wipe() {
	for i, e := range t.entities {
		*t.tiles.Get(e) = Tile{Index: uint8(i)}
	}
}

// colour returns the team whose paint or base is under some feet, or 0 for bare floor and for feet in the air.
func (t *turf) colour(feet r3.Vec) components.Team {
	c := cellAt(feet)
	if feet.Y > c.centre().Y+0.3 {
		return 0
	}
	for _, team := range []components.Team{orange, blue} {
		if apart(feet, bases[team]) <= baseRadius {
			return team
		}
	}
	return t.tiles.Get(t.entities[c.tile()]).colour(c)
}

// splash paints a disc, and returns how many cells the team gained.
func (t *turf) splash(at r3.Vec, radius float64, team components.Team) (gained int) {
	first, last := cellAt(r3.Sub(at, r3.Vec{X: radius, Z: radius})), cellAt(r3.Add(at, r3.Vec{X: radius, Z: radius}))
	for row := first.row; row <= last.row; row++ {
		for column := first.column; column <= last.column; column++ {
			c := cell{column, row}
			tile := t.tiles.Get(t.entities[c.tile()])
			if tile.colour(c) == team || apart(c.centre(), at) > radius || !c.paintable() {
				continue
			}
			ours, theirs := &tile.Orange, &tile.Blue
			if team == blue {
				ours, theirs = theirs, ours
			}
			*ours |= c.bit()
			*theirs &^= c.bit()
			gained++
		}
	}
	return gained
}

// shares returns each team's part of the floor, in tenths of a percent.
func (t *turf) shares() (shares [2]uint16) {
	var cells [2]int
	for _, e := range t.entities {
		tile := t.tiles.Get(e)
		cells[0] += bits.OnesCount64(tile.Orange)
		cells[1] += bits.OnesCount64(tile.Blue)
	}
	for i := range shares {
		shares[i] = uint16(math.Round(1000 * float64(cells[i]) / float64(t.cells)))
	}
	return shares
}
