package sight

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// The work of a proof is counted in triangles of a sheet.
const (
	rayWork  = 8
	mostWork = 160 * rayWork
)

// proof tries to show that no line joins two regions.
type proof struct {
	scene       *Scene
	eye, target *Region

	frame
	near, far polygon // the two regions, in the frame
	gap       float64 // the depth at which the target's begins. The eye's ends at 0.
	heights   span    // that lines between them can have
	work      int
	known     walls        // to try before any search
	ownSheet  collision.ID // among the recent ones, which the eye sees through

	used walls
	tier tier      // the least lasting one that was used
	open [2]r3.Vec // after a failure, the ends of a line that may be open
}

// walls names a few prisms, by their tiers and places. If a tree has since been built again they name others, which is harmless.
type walls struct {
	places [5]int32
	tiers  [5]tier
	n      uint8
}

func (w *walls) add(o *prism, of tier) {
	if int(w.n) < len(w.places) && !slices.Contains(w.places[:w.n], o.place) {
		w.places[w.n], w.tiers[w.n] = o.place, of
		w.n++
	}
}

// isOpen reports whether the line through two points passes through both regions, with nothing on it between them.
func (p *proof) isOpen(from, to r3.Vec) bool {
	step := r3.Sub(to, from)
	inEye, _, _ := p.eye.plan.chord(plan(from), plan(step))
	inTarget, _, _ := p.target.plan.chord(plan(from), plan(step))
	if inEye.empty() || inTarget.empty() || inEye.high >= inTarget.low {
		return false
	}
	point := func(t float64, r *Region) r3.Vec {
		return raised(lerp(plan(from), plan(to), t), r.bounds.heights().clamp(from.Y+t*step.Y))
	}
	start, end := point(inEye.high, p.eye), point(inTarget.low, p.target)
	for _, tree := range p.scene.trees {
		if !tree.struck(start, end, func(*prism, span) bool { return false }) {
			return false
		}
	}
	_, struck := p.strikeSheet(start, end)
	p.open = [2]r3.Vec{from, to}
	return !struck
}

func (p *proof) run() bool {
	eye, target := &p.eye.bounds, &p.target.bounds
	p.heights = span{min(eye.low.Y, target.low.Y), max(eye.high.Y, target.high.Y)}
	p.open = [2]r3.Vec{eye.centre(), target.centre()}
	if !eye.heights().meets(target.heights()) && p.floorBetween() {
		return true
	}
	if !p.setFrame() {
		return false
	}
	var lines polygon
	sectors := newFan(&p.near, &p.far)
	some := false
	for sectors.next(&lines) {
		if !p.blocked(beam{aside: &lines}) {
			return false
		}
		some = true
	}
	return some
}

// setFrame looks for a direction in which the two regions are apart, and reports whether there is one.
func (p *proof) setFrame() bool {
	eye, target := &p.eye.plan, &p.target.plan
	try := func(direction r2.Vec) {
		direction = unit(direction)
		front := eye.along(direction).high
		if gap := target.along(direction).low - front; gap > p.gap {
			centre := plan(p.eye.bounds.centre())
			p.gap, p.frame = gap, frame{r2.Add(centre, r2.Scale(front-r2.Dot(centre, direction), direction)), direction}
		}
	}
	apart := plan(r3.Sub(p.target.bounds.centre(), p.eye.bounds.centre()))
	try(apart)
	if p.gap < length(apart)/4 {
		for i := range eye.n {
			_, normal := eye.edge(i)
			try(normal)
		}
		for i := range target.n {
			_, normal := target.edge(i)
			try(opposite(normal))
		}
	}
	p.near.n, p.far.n = eye.n, target.n
	for i, v := range eye.corners() {
		p.near.v[i] = p.local(v)
	}
	for i, v := range target.corners() {
		p.far.v[i] = p.local(v)
	}
	return p.gap > p.scene.seam/10
}

// ray is a sample from where it leaves the eye's region to where it enters the target's.
type ray struct {
	sample
	depths         span
	leaves, enters int // edges of the two regions
}

func (p *proof) point(line sample, depth float64, heights span) r3.Vec {
	return raised(p.world(r2.Vec{X: depth, Y: at(line.aside, depth)}), heights.clamp(at(line.height, depth)))
}

// blocked reports whether every line of a beam is blocked between the two regions.
func (p *proof) blocked(b beam) bool {
	p.work += rayWork
	if p.work > mostWork {
		return false
	}
	r := ray{sample: sample{aside: b.aside.inside()}}
	from, step := r2.Vec{Y: r.aside.Y}, r2.Vec{X: 1, Y: r.aside.X}
	inEye, _, leaves := p.near.chord(from, step)
	inTarget, enters, _ := p.far.chord(from, step)
	r.depths, r.leaves, r.enters = span{inEye.high, inTarget.low}, leaves, enters
	eye, target := p.eye.bounds.heights(), p.target.bounds.heights()
	if b.height != nil {
		r.height = b.height.inside()
	} else { // under lintels and over crates, if it can be
		r.height.Y = eye.low + (eye.high-eye.low)/4
		r.height.X = (target.high - (target.high-target.low)/4 - r.height.Y) / (r.depths.high - r.depths.low)
		r.height.Y -= r.height.X * r.depths.low
	}
	start, end := p.point(r.sample, r.depths.low, eye), p.point(r.sample, r.depths.high, target)
	wall, tier := p.strike(start, end)
	if wall != nil {
		p.tier = max(p.tier, tier)
		if handled, blocked := p.byPrism(b, &r, wall); handled {
			return blocked
		}
	}
	sheet, struck := p.strikeSheet(start, end)
	if wall == nil && !struck {
		p.open = [2]r3.Vec{p.point(r.sample, inEye.middle(), eye), p.point(r.sample, inTarget.middle(), target)}
		return false
	}
	if b.height == nil {
		return p.byHeights(b)
	}
	return struck && p.bySheet(b, r.sample, sheet, end) || p.byHalves(b)
}

// strike returns a prism on a line: one that spans the heights that lines have there, or else the one that lacks least.
func (p *proof) strike(from, to r3.Vec) (best *prism, of tier) {
	eye, target, least := p.eye.bounds.heights(), p.target.bounds.heights(), endless
	consider := func(o *prism, t tier, within span) (goOn bool) {
		lacks := 0.0
		if heights := o.bounds.heights(); !heights.covers(p.heights) {
			for _, way := range [...]float64{max(within.low-0.25, 0), min(within.high+0.25, 1)} {
				lacks = max(lacks, eye.high+way*(target.high-eye.high)-heights.high, heights.low-eye.low-way*(target.low-eye.low))
			}
		}
		if lacks < least {
			best, of, least = o, t, lacks
		}
		return least > 0
	}
	for i, place := range p.known.places[:p.known.n] {
		prisms := p.scene.trees[p.known.tiers[i]].prisms
		if int(place) >= len(prisms) || prisms[place].blocks&collision.Sight == 0 {
			continue
		}
		within := prisms[place].chord(plan(from), plan(r3.Sub(to, from)), span{0, 1}, 0)
		if !within.empty() && !consider(prisms[place], p.known.tiers[i], within) {
			break
		}
	}
	if least > 0 {
		best, least = nil, endless
	}
	for t := 0; t < len(p.scene.trees) && least > 0; t++ {
		p.scene.trees[t].struck(from, to, func(o *prism, within span) bool { return consider(o, tier(t), within) })
	}
	if least == 0 {
		p.used.add(best, of)
	}
	return best, of
}

// byPrism takes away the lines that a prism blocks, and goes on with the rest. It is not handled if that would leave the ray.
func (p *proof) byPrism(b beam, r *ray, wall *prism) (handled, blocked bool) {
	outline := polygon{n: len(wall.sides)}
	for i, s := range wall.sides {
		outline.v[i] = p.local(s.corner)
	}
	// Only what lies between the regions counts. All lines of a sector cross an edge of a region in the same direction,
	// so whatever is beyond the ray's edge is beyond the region for all of them.
	if depths := outline.along(r2.Vec{X: 1}); depths.low < 0 || depths.high > p.gap {
		for i, region := range [...]*polygon{&p.near, &p.far} {
			start, normal := region.edge([...]int{r.leaves, r.enters}[i])
			normal = opposite(unit(normal))
			if !outline.clip(normal, r2.Dot(normal, start)) {
				return false, false
			}
		}
	}
	if heights := wall.bounds.heights(); heights.covers(p.heights) || heights.covers(p.heightsAt(outline.along(r2.Vec{X: 1}))) {
		return true, p.passing(b, &outline, 1) && p.passing(b, &outline, -1)
	}
	depths, enters, leaves := outline.chord(r2.Vec{Y: r.aside.Y}, r2.Vec{X: 1, Y: r.aside.X})
	if depths.empty() {
		return false, false
	}
	for i, edge := range [...]int{enters, leaves} {
		if depth := [...]float64{depths.low, depths.high}[i]; wall.bounds.heights().has(p.heights.clamp(at(r.height, depth))) {
			return p.bySide(b, r, wall, outline.v[edge], outline.v[(edge+1)%outline.n])
		}
	}
	return p.byFloor(b, wall)
}

// heightsAt returns those that lines between the regions can have within a range of depths.
func (p *proof) heightsAt(depths span) span {
	back, end := p.near.along(r2.Vec{X: 1}).low, p.far.along(r2.Vec{X: 1}).high
	eye, target, heights := p.eye.bounds.heights(), p.target.bounds.heights(), nothing
	for _, way := range [...]float64{depths.low / end, (depths.high - back) / (p.gap - back)} {
		way = span{0, 1}.clamp(way)
		heights.include(eye.low + way*(target.low-eye.low))
		heights.include(eye.high + way*(target.high-eye.high))
	}
	return heights
}

// passing goes on with the lines that pass on one side of an outline.
func (p *proof) passing(b beam, outline *polygon, side float64) bool {
	rest := *b.aside
	for _, v := range outline.corners() {
		if !keepSide(&rest, v, side) {
			return true
		}
	}
	return p.blocked(beam{&rest, b.height})
}

// bySide takes away the lines that pass through an upright side of a prism, from one point of the plan to another.
func (p *proof) bySide(b beam, r *ray, wall *prism, from, to r2.Vec) (handled, blocked bool) {
	beside := func(line, v r2.Vec) float64 { return v.Y - at(line, v.X) }
	if beside(r.aside, from) > beside(r.aside, to) {
		from, to = to, from
	}
	// Only the part that the beam crosses need be high enough.
	part := nothing
	for _, line := range b.aside.corners() {
		u, v := beside(line, from), beside(line, to)
		if v <= u {
			part = everything
			break
		}
		part.include(u / (u - v))
	}
	part = part.grown(p.scene.seam / length(r2.Sub(to, from))).within(span{0, 1})
	hit := beside(r.aside, from) / (beside(r.aside, from) - beside(r.aside, to))
	heights, part := p.column(wall.bounds.heights(), p.world(from), p.world(to), hit, part)
	if !heights.covers(p.heights) && b.height == nil {
		return true, p.byHeights(b)
	}
	if heights.low <= p.heights.low {
		heights.low = -endless
	}
	if heights.high >= p.heights.high {
		heights.high = endless
	}

	// Where the side runs away from the eye, the ray itself may be too high or too low for some of it.
	fits, rate, height := everything, r.height.X*(to.X-from.X), at(r.height, from.X)
	fits.keep(rate, heights.high-height)
	fits.keep(-rate, height-heights.low)
	part = part.within(span{(fits.low + hit) / 2, (fits.high + hit) / 2})
	if !fits.has(hit) || !part.has(hit) {
		return false, false
	}
	from, to = lerp(from, to, part.low), lerp(from, to, part.high)
	aside := *b.aside
	if !p.cut(&aside, from, 1, b.height, true) || !p.cut(&aside, to, -1, b.height, true) {
		return true, false
	}
	if heights == everything || aside.n == 0 {
		return true, true
	}
	highest, lowest := max(from.X, to.X), min(from.X, to.X) // the depths at which lines are. All of a sector rise, or all fall.
	if r.height.X < 0 {
		highest, lowest = lowest, highest
	}
	rest := *b.height
	return true, (heights.high == endless || p.cut(&rest, r2.Vec{X: highest, Y: heights.high}, -1, &aside, false)) &&
		(heights.low == -endless || p.cut(&rest, r2.Vec{X: lowest, Y: heights.low}, 1, &aside, false))
}

// cut keeps the lines on one side of a place, and reports whether the others are blocked. They are one half of a beam:
// the one seen from above if aside is set.
func (p *proof) cut(lines *polygon, place r2.Vec, side float64, other *polygon, aside bool) bool {
	rest := *lines
	keepSide(lines, place, side)
	switch {
	case !keepSide(&rest, place, -side):
		return true
	case aside:
		return p.blocked(beam{&rest, other})
	}
	return p.blocked(beam{other, &rest})
}

// column extends the heights of a part of a line of the plan by the prisms that are stacked on it and under it, at one place
// along it. The part shrinks to what they share.
func (p *proof) column(heights span, from, to r2.Vec, place float64, part span) (span, span) {
	point, seam := lerp(from, to, place), p.scene.seam
	for grew := true; grew && !heights.covers(p.heights) && p.work < mostWork; {
		grew = false
		p.work += rayWork / 4
		area := box{raised(point, heights.low), raised(point, heights.high)}.grown(r3.Vec{X: seam, Z: seam})
		for t, tree := range p.scene.trees {
			tree.each(&area, collision.Sight, func(o *prism) bool {
				more := o.bounds.heights()
				if more.high > heights.high && heights.high < p.heights.high || more.low < heights.low && heights.low > p.heights.low {
					if shared := o.chord(from, r2.Sub(to, from), part, seam/2); shared.has(place) {
						heights, part, grew = span{min(heights.low, more.low), max(heights.high, more.high)}, shared, true
						p.tier = max(p.tier, tier(t))
					}
				}
				return true
			})
		}
	}
	return heights, part
}

// byHeights goes on with a beam whose heights have begun to matter.
func (p *proof) byHeights(b beam) bool {
	var near, far, lines polygon
	depths, heights := p.near.along(r2.Vec{X: 1}), p.eye.bounds.heights()
	near.setRect(r2.Vec{X: depths.low, Y: heights.low}, r2.Vec{X: depths.high, Y: heights.high})
	depths, heights = p.far.along(r2.Vec{X: 1}), p.target.bounds.heights()
	far.setRect(r2.Vec{X: depths.low, Y: heights.low}, r2.Vec{X: depths.high, Y: heights.high})
	sectors := newFan(&near, &far)
	for sectors.next(&lines) {
		if !p.blocked(beam{b.aside, &lines}) {
			return false
		}
	}
	return true
}

// byHalves cuts a beam in two where it is widest.
func (p *proof) byHalves(b beam) bool {
	var place r2.Vec
	var aside bool
	widest := -1.0
	for i, lines := range [...]*polygon{b.aside, b.height} {
		for _, depth := range [...]float64{0, p.gap} {
			if values := valuesAt(lines, depth); values.high-values.low > widest {
				widest, place, aside = values.high-values.low, r2.Vec{X: depth, Y: values.middle()}, i == 0
			}
		}
	}
	if widest < 10*p.scene.seam {
		return false
	}
	if aside {
		half := *b.aside
		return p.cut(&half, place, -1, b.height, true) && p.blocked(beam{&half, b.height})
	}
	half := *b.height
	return p.cut(&half, place, -1, b.aside, false) && p.blocked(beam{b.aside, &half})
}

// sheetHit is where a line meets a sheet.
type sheetHit struct {
	collision.Hit
	tier tier
}

func (p *proof) strikeSheet(from, to r3.Vec) (sheetHit, bool) {
	for t, sheets := range p.scene.sheets {
		if len(sheets.byID) == 0 {
			continue
		}
		p.work += rayWork
		if hit, ok := sheets.index.For(collision.Sight).Ray(p.scene.laid(from), p.scene.laid(to)); ok && (tier(t) != recent || hit.ID != p.ownSheet) {
			return sheetHit{hit, tier(t)}, true
		}
	}
	return sheetHit{}, false
}

// bySheet reports whether a sheet blocks the whole beam, around a hit or around one of the next few on the way to an end.
func (p *proof) bySheet(b beam, line sample, hit sheetHit, end r3.Vec) bool {
	s := shaft{frame: p.frame, depth: p.gap}
	for i, depth := range [...]float64{0, p.gap} {
		s.aside[i], s.height[i] = valuesAt(b.aside, depth), valuesAt(b.height, depth)
	}
	for tries, struck := 0, true; struck && tries < 3; tries++ {
		closed, work := p.scene.sheets[hit.tier].byID[hit.ID].closes(&s, hit.Triangle, line)
		p.work += work
		if closed {
			p.tier = max(p.tier, hit.tier)
			return true
		}
		from := p.scene.laid(hit.Point)
		hit, struck = p.strikeSheet(r3.Add(from, r3.Scale(math.Min(1, 50*p.scene.seam/r3.Norm(r3.Sub(end, from))), r3.Sub(end, from))), end)
	}
	return false
}
