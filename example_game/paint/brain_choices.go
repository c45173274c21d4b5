package paint

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
)

// nearestFoe returns the nearest opponent that is in range and not behind a wall, or nil.
func (b *brain) nearestFoe(feet r3.Vec) (foe *bot.Entity) {
	eyes, nearest := r3.Vec{Y: 1.5}, reach-1
	for _, e := range b.Entities() {
		if !bot.Has(e, painter) || e.Team() == b.body.Team() || bot.Get(e, painter).Shielded {
			continue
		}
		at := e.Drawn().Position
		if _, hidden := b.Level().For(collision.Sight).Ray(r3.Add(feet, eyes), r3.Add(at, eyes)); !hidden && apart(feet, at) < nearest {
			foe, nearest = e, apart(feet, at)
		}
	}
	return foe
}

// worth is what painting a cell adds to the team's lead.
func (b *brain) worth(c cell) float64 {
	switch colour := bot.Get(b.tiles[c.tile()], tile).colour(c); {
	case !c.paintable() || colour == b.body.Team():
		return 0
	case colour == 0:
		return 1
	}
	return 2
}

// chooseGoal picks where to go: for ink if it must, for the barrel if that is
// near, and otherwise to the best of a few places by what there is to paint.
func (b *brain) chooseGoal(feet r3.Vec) r3.Vec {
	if b.refilling {
		return b.nearestInk(feet)
	}
	for _, e := range b.Entities() {
		if bot.Get(e, kind) == "barrel" && apart(feet, barrelPlace) < 9 {
			return barrelPlace
		}
	}
	goal, best := bases[b.body.Team()], -1.0
	for range 12 {
		place := square{1 + b.random.IntN(width-2), 1 + b.random.IntN(depth-2)}
		at, value := place.centre(), 0.0
		for i := range 9 {
			value += b.worth(cellAt(r3.Add(at, r3.Vec{X: float64(i%3-1) * 1.5, Z: float64(i/3-1) * 1.5})))
		}
		if value /= 6 + math.Abs(apart(feet, at)-6); place.open() && value > best {
			goal, best = at, value
		}
	}
	return goal
}

// nearestInk finds a square that is all the team's colour, and prefers those on the way home.
func (b *brain) nearestInk(feet r3.Vec) r3.Vec {
	home := bases[b.body.Team()]
	goal, best := home, apart(feet, home)
	for i := range width * depth {
		at := square{i % width, i / width}.centre()
		cost := apart(feet, at) + 0.3*apart(at, home)
		if c := cellAt(at); cost < best && c.paintable() && b.worth(c)+b.worth(cell{c.column - 1, c.row - 1})+
			b.worth(cell{c.column - 1, c.row})+b.worth(cell{c.column, c.row - 1}) == 0 {
			goal, best = at, cost
		}
	}
	return goal
}
