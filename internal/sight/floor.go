package sight

import (
	"gonum.org/v1/gonum/spatial/r2"

	"github.com/umpire/umpire/collision"
)

// cover tries to show that prisms of a layer fill an area of the plan at one height.
type cover struct {
	scene  *Scene
	layer  collision.Layers
	height float64
	tries  int  // that are left
	tier   tier // the least lasting one that was used
}

// mostTiles is how many prisms one cover may use.
const mostTiles = 32

// fills starts from a prism at the right height, or from none, and uses up the area.
func (c *cover) fills(area *polygon, first *prism) bool {
	c.tries--
	if first == nil && c.tries > 0 {
		point := area.inside()
		place := box{raised(point, c.height), raised(point, c.height)}
		for t := 0; t < len(c.scene.trees) && first == nil; t++ {
			c.scene.trees[t].each(&place, c.layer, func(o *prism) bool {
				if o.holds(point, 0) {
					first, c.tier = o, max(c.tier, tier(t))
				}
				return first == nil
			})
		}
	}
	if first == nil {
		return false
	}
	var rest polygon
	for _, s := range first.sides {
		limit := r2.Dot(s.normal, s.corner)
		if area.along(s.normal).high <= limit {
			continue
		}
		rest = *area
		if rest.clip(opposite(s.normal), -limit) && !c.fills(&rest, nil) {
			return false
		}
		if !area.clip(s.normal, limit) {
			break
		}
	}
	return true
}

// fills reports whether sight is blocked over an area of the plan, at a height.
func (p *proof) fills(area *polygon, height float64) bool {
	c := cover{scene: p.scene, layer: collision.Sight, height: height, tries: mostTiles}
	filled := c.fills(area, nil)
	p.work += (mostTiles - c.tries) * rayWork / 2
	if filled {
		p.tier = max(p.tier, c.tier)
	}
	return filled
}

// top returns a height just under a prism's surface, which the floors beside it are likely to share.
func (p *proof) top(floor *prism) float64 { return floor.bounds.high.Y - 1.5*p.scene.seam }

// between returns the heights that part the two regions.
func (p *proof) between() span {
	eye, target := &p.eye.bounds, &p.target.bounds
	return span{min(eye.high.Y, target.high.Y), max(eye.low.Y, target.low.Y)}
}

// floorBetween reports whether a floor parts two regions, of which one is wholly above the other.
func (p *proof) floorBetween() (parted bool) {
	eye, target, tries := p.eye, p.target, 3
	for _, tree := range p.scene.trees {
		tree.struck(eye.bounds.centre(), target.bounds.centre(), func(floor *prism, _ span) bool {
			heights := floor.bounds.heights().within(p.between())
			if heights.empty() || parted || tries == 0 {
				return !parted && tries > 0
			}
			tries--
			height := heights.clamp(p.top(floor))
			// Lines cross that height within a range of the way along, and so within a blend of the two regions.
			way := nothing
			for _, from := range [...]float64{eye.bounds.low.Y, eye.bounds.high.Y} {
				for _, to := range [...]float64{target.bounds.low.Y, target.bounds.high.Y} {
					way.include((height - from) / (to - from))
				}
			}
			extent := func(direction r2.Vec) float64 {
				from, to := eye.plan.along(direction).high, target.plan.along(direction).high
				return max(from+way.low*(to-from), from+way.high*(to-from))
			}
			var area polygon
			area.setRect(r2.Vec{X: -extent(r2.Vec{X: -1}), Y: -extent(r2.Vec{Y: -1})}, r2.Vec{X: extent(r2.Vec{X: 1}), Y: extent(r2.Vec{Y: 1})})
			for i := range eye.plan.n {
				_, normal := eye.plan.edge(i)
				area.clip(unit(normal), extent(unit(normal)))
			}
			parted = area.n > 0 && p.fills(&area, height)
			return true
		})
	}
	return parted
}

// byFloor takes away the lines that cross the top of a prism, if it and its neighbours stop all of those.
func (p *proof) byFloor(b beam, floor *prism) (handled, blocked bool) {
	if b.height == nil {
		return true, p.byHeights(b)
	}
	height, within := p.top(floor), span{0, p.gap}
	parts := p.between().has(height) // then every line crosses it, though perhaps beside a region
	if parts {
		within = span{p.near.along(r2.Vec{X: 1}).low, p.far.along(r2.Vec{X: 1}).high}
	}
	line, side := b.height.inside(), 1.0 // of the floor, on which lines start
	if line.X > 0 {
		side = -1
	}
	start, end := r2.Vec{X: within.low, Y: height}, r2.Vec{X: within.high, Y: height}
	crossing := *b.height
	if !within.has((height-line.Y)/line.X) || !keepSide(&crossing, start, side) || !keepSide(&crossing, end, -side) {
		return false, false
	}
	depths := nothing
	for _, line := range crossing.corners() {
		if line.X*side > -rounding {
			depths = within
			break
		}
		depths.include((height - line.Y) / line.X)
	}
	depths = depths.grown(p.scene.seam / 10)
	near, far := valuesAt(b.aside, depths.low), valuesAt(b.aside, depths.high)
	var area polygon
	for _, v := range [...]r2.Vec{{X: depths.low, Y: near.low}, {X: depths.high, Y: far.low}, {X: depths.high, Y: far.high}, {X: depths.low, Y: near.high}} {
		area.add(p.world(v))
	}
	if !p.fills(&area, height) {
		return false, false
	}
	crossing = *b.height
	return true, parts || p.cut(&crossing, start, side, b.aside, false) && p.cut(&crossing, end, -side, b.aside, false)
}
