// Package matcher forms matches from waiting tickets. It is a pure function: it has no clock, and keeps nothing.
//
// Tickets choose in turn, the first in line first. Each takes the closest group that fills the teams and lies
// within its own reach, whatever the others' reach. If reach had to be mutual, a player with an unusual rating
// would starve in a busy queue, where nobody else waits long enough to reach them.
package matcher

import (
	"iter"
	"math"
	"math/bits"
	"slices"
)

// A Shape is the seats of a match.
type Shape struct{ Teams, TeamSize int }

func (s Shape) seats() int { return s.Teams * s.TeamSize }

// A Ticket is players who must share a team, or else the free seats of a match that is under way.
type Ticket struct {
	Size   int     // from 1 to the team's size; 0 for free seats
	Rating float64 // the mean of its players'
	Reach  float64 // the greatest difference between two tickets' ratings in a match that this one forms
	Kind   string  // only tickets of one kind meet
	// A match is played in one of up to 64 variants, such as a region. These have a bit for each.
	Prefers, Accepts uint64
	Bots             bool // it will take a match that is not full

	Free    []int                 // seats, by team
	Refuses func(ticket int) bool // whom those seats are not for; may be nil
}

// A Match names tickets by their index.
type Match struct {
	Anchor  int // the ticket that formed it. If that is free seats, Teams has the newcomers.
	Variant int
	Teams   [][]int
}

// Pass forms at most so many matches from tickets that are in order of priority. No ticket is in two.
func Pass(shape Shape, tickets []Ticket, most int) []Match {
	p := &pass{Shape: shape, line: newLine(shape, tickets), packer: newPacker(shape)}
	var matches []Match
	turn := func(anchor int, form func(int) (Match, bool)) {
		if p.taken[anchor] || len(matches) >= most {
			return
		}
		if m, ok := form(anchor); ok {
			p.take(m)
			matches = append(matches, m)
		}
	}
	for i, t := range tickets {
		if t.Size == 0 {
			turn(i, p.backfill)
		} else {
			turn(i, p.full)
		}
	}
	for i, t := range tickets { // last, so that nobody gets bots who could have had people
		if t.Bots && t.Size > 0 {
			turn(i, p.partial)
		}
	}
	return matches
}

type pass struct {
	Shape
	*line
	packer *packer
}

func (p *pass) take(m Match) {
	p.taken[m.Anchor] = true
	for _, team := range m.Teams {
		for _, i := range team {
			p.taken[i] = true
		}
	}
}

// variants yields those that a ticket accepts, the ones that it prefers first.
func variants(t *Ticket) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, set := range [...]uint64{t.Accepts & t.Prefers, t.Accepts &^ t.Prefers} {
			for ; set != 0; set &= set - 1 {
				if !yield(bits.TrailingZeros64(set)) {
					return
				}
			}
		}
	}
}

// full forms a match with a person in every seat.
func (p *pass) full(anchor int) (Match, bool) {
	t := &p.tickets[anchor]
	if bits.OnesCount64(t.Accepts) > 1 { // one search can rule out every variant
		if group, _ := p.closest(anchor, anyVariant); group == nil {
			return Match{}, false
		}
	}
	for variant := range variants(t) {
		if group, sizes := p.closest(anchor, variant); group != nil {
			return Match{anchor, variant, balance(p.Shape, p.tickets, p.seat(anchor, group, sizes))}, true
		}
	}
	return Match{}, false
}

// closest finds the narrowest run of the anchor's neighbours from which the teams can be filled,
// and the sizes of the tickets that fill each. The run is nil if there is none within reach.
func (p *pass) closest(anchor, variant int) (run []int, sizes [][]int) {
	index := p.index(anchor, variant)
	if !index.hopeful(p.packer) {
		return nil, nil
	}
	near, t, counts := p.neighbours(index, anchor), &p.tickets[anchor], p.packer.counts()
	for _, i := range near[1:] {
		counts[p.tickets[i].Size]++
	}
	if p.packer.pack(t.Size, counts) == nil {
		return nil, nil
	}
	p.byRank(near)
	at := slices.Index(near, anchor)
	clear(counts)
	for _, i := range near[:at] {
		counts[p.tickets[i].Size]++
	}
	// The run is near[low:high+1]. As its low end rises, its high end can only rise too.
	narrowest, high := math.Inf(1), at
	for low := 0; low <= at; low++ {
		for p.span(near[low], near[high]) <= t.Reach {
			if packed := p.packer.pack(t.Size, counts); packed != nil {
				if span := p.span(near[low], near[high]); span < narrowest {
					narrowest, run, sizes = span, near[low:high+1], packed
				}
				break
			}
			high++
			if high == len(near) {
				return run, sizes
			}
			counts[p.tickets[near[high]].Size]++
		}
		counts[p.tickets[near[low]].Size]--
	}
	return run, sizes
}

// seat gives each of the sizes to the ticket of that size that is first in line. The very first is the anchor's.
func (p *pass) seat(anchor int, group []int, sizes [][]int) [][]int {
	slices.Sort(group)
	group = slices.Insert(slices.DeleteFunc(group, func(i int) bool { return i == anchor }), 0, anchor)
	teams := make([][]int, p.Teams)
	for team := range teams {
		for _, size := range sizes[team] {
			at := slices.IndexFunc(group, func(i int) bool { return p.tickets[i].Size == size })
			teams[team] = append(teams[team], group[at])
			group = slices.Delete(group, at, at+1)
		}
	}
	return teams
}

// partial forms a match of the anchor and as many others as it can, and leaves the rest of the seats to bots.
func (p *pass) partial(anchor int) (best Match, ok bool) {
	most := 0
	_, possible := p.gather(anchor, anyVariant)
	for variant := range variants(&p.tickets[anchor]) {
		if teams, people := p.gather(anchor, variant); people > most {
			most, best = people, Match{anchor, variant, teams}
		}
		if most >= possible {
			break
		}
	}
	if most > 0 {
		best.Teams = balance(p.Shape, p.tickets, best.Teams)
	}
	return best, most > 0
}

// gather seats the anchor's neighbours for as long as they fit, the nearest first.
func (p *pass) gather(anchor, variant int) (teams [][]int, people int) {
	near := p.neighbours(p.index(anchor, variant), anchor)
	p.byDistance(near, anchor)
	teams, filled := make([][]int, p.Teams), make([]int, p.Teams)
	low, high := p.tickets[anchor].Rating, p.tickets[anchor].Rating
	for _, i := range near {
		t, team := &p.tickets[i], -1
		for k, n := range filled { // the fullest, which keeps space for large parties
			if n+t.Size <= p.TeamSize && (team < 0 || n > filled[team]) {
				team = k
			}
		}
		if team >= 0 && max(high, t.Rating)-min(low, t.Rating) <= p.tickets[anchor].Reach {
			low, high = min(low, t.Rating), max(high, t.Rating)
			teams[team] = append(teams[team], i)
			filled[team] += t.Size
			people += t.Size
		}
	}
	return teams, people
}

// backfill gives a match's free seats to the nearest tickets that fit, the emptiest team first.
func (p *pass) backfill(anchor int) (Match, bool) {
	t := &p.tickets[anchor]
	for variant := range variants(t) {
		near := p.neighbours(p.index(anchor, variant), anchor)
		p.byDistance(near, anchor)
		free, teams := slices.Clone(t.Free), make([][]int, len(t.Free))
		for _, i := range near[1:] {
			team := slices.Index(free, slices.Max(free))
			if size := p.tickets[i].Size; size <= free[team] {
				teams[team] = append(teams[team], i)
				free[team] -= size
			}
		}
		if !slices.Equal(free, t.Free) {
			return Match{anchor, variant, teams}, true
		}
	}
	return Match{}, false
}
