package matcher

import (
	"cmp"
	"math"
	"slices"
)

// anyVariant stands for a search that ignores variants.
const anyVariant = -1

// A line is the tickets of a pass, indexed so that finding one's neighbours costs the same however many others do not suit it.
type line struct {
	shape   Shape
	tickets []Ticket
	taken   []bool
	order   []int   // the tickets by rating, and then by priority
	rank    []int   // each ticket's place in order
	kinds   []*kind // of each ticket
	near    []int   // what neighbours last returned
}

// A kind is the tickets that have one Kind, but for free seats.
type kind struct {
	byRank  []int
	indexes []*index // by variant, after anyVariant; each is made when it is first needed
}

// An index is the tickets of a kind that accept a variant.
type index struct {
	bySize        []list
	checked, hope bool
}

// A list is tickets in order of rank, with shortcuts past those that are taken.
type list struct {
	tickets  []int
	down, up []int32 // how many more beyond a taken one are known to be taken too
}

func newLine(shape Shape, tickets []Ticket) *line {
	n := len(tickets)
	l := &line{shape: shape, tickets: tickets, taken: make([]bool, n), rank: make([]int, n), kinds: make([]*kind, n)}
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(tickets[a].Rating, tickets[b].Rating), a-b) })
	l.order = order
	kinds := map[string]*kind{}
	for rank, i := range order {
		k := kinds[tickets[i].Kind]
		if k == nil {
			k = new(kind)
			kinds[tickets[i].Kind] = k
		}
		l.rank[i], l.kinds[i] = rank, k
		if tickets[i].Size > 0 {
			k.byRank = append(k.byRank, i)
		}
	}
	return l
}

// index returns the tickets that could meet the anchor in a variant.
func (l *line) index(anchor, variant int) *index {
	k := l.kinds[anchor]
	for len(k.indexes) <= variant+1 {
		k.indexes = append(k.indexes, nil)
	}
	if k.indexes[variant+1] == nil {
		x := &index{bySize: make([]list, l.shape.TeamSize+1)}
		for _, i := range k.byRank {
			if t := &l.tickets[i]; !l.taken[i] && (variant == anyVariant || t.Accepts>>variant&1 == 1) {
				x.bySize[t.Size].tickets = append(x.bySize[t.Size].tickets, i)
			}
		}
		k.indexes[variant+1] = x
	}
	return k.indexes[variant+1]
}

// hopeful reports whether the index could fill a match if ratings did not matter.
func (x *index) hopeful(p *packer) bool {
	if !x.checked {
		counts := p.counts()
		for size := 1; size < len(counts); size++ {
			counts[size] = min(len(x.bySize[size].tickets), p.seats()/size)
		}
		x.checked, x.hope = true, p.mayPack(counts)
	}
	return x.hope
}

// neighbours returns the anchor, and then the free tickets within its reach.
// On each side it has only as many of a size as one match could seat. The slice lasts until the next call.
func (l *line) neighbours(x *index, anchor int) []int {
	t := &l.tickets[anchor]
	near := append(l.near[:0], anchor)
	for size := 1; size < len(x.bySize); size++ {
		list := &x.bySize[size]
		if list.up == nil {
			list.up, list.down = make([]int32, len(list.tickets)), make([]int32, len(list.tickets))
		}
		start, _ := slices.BinarySearchFunc(list.tickets, l.rank[anchor], func(i, rank int) int { return l.rank[i] - rank })
		walk := func(from, step int, skips []int32) {
			for wanted := (l.shape.seats() - t.Size) / size; wanted > 0; from += step {
				from = l.free(list.tickets, skips, from, step)
				if from < 0 || from >= len(list.tickets) || l.span(anchor, list.tickets[from]) > t.Reach {
					return
				}
				if i := list.tickets[from]; i != anchor && (t.Refuses == nil || !t.Refuses(i)) {
					near = append(near, i)
					wanted--
				}
			}
		}
		walk(start-1, -1, list.down)
		walk(start, 1, list.up)
	}
	l.near = near
	return near
}

// byRank sorts tickets by rating.
func (l *line) byRank(near []int) {
	for n, i := range near {
		near[n] = l.rank[i]
	}
	slices.Sort(near)
	for n, rank := range near {
		near[n] = l.order[rank]
	}
}

// free returns the first place, going by steps, whose ticket is not taken. It may be outside the list.
func (l *line) free(tickets []int, skips []int32, from, step int) int {
	to := from
	for to >= 0 && to < len(tickets) && l.taken[tickets[to]] {
		to += step * int(1+skips[to])
	}
	for from != to {
		next := from + step*int(1+skips[from])
		skips[from] = int32((to-from)*step - 1)
		from = next
	}
	return to
}

func (l *line) span(a, b int) float64 { return math.Abs(l.tickets[a].Rating - l.tickets[b].Rating) }

// byDistance sorts the anchor's neighbours by how near they are to it, and then by priority.
func (l *line) byDistance(near []int, anchor int) {
	slices.SortFunc(near[1:], func(a, b int) int { return cmp.Or(cmp.Compare(l.span(a, anchor), l.span(b, anchor)), a-b) })
}
