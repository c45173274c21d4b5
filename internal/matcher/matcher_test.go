package matcher

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func ticket(size int, rating, reach float64) Ticket {
	return Ticket{Size: size, Rating: rating, Reach: reach, Prefers: 1, Accepts: 1}
}

func solos(reach float64, ratings ...float64) (tickets []Ticket) {
	for _, rating := range ratings {
		tickets = append(tickets, ticket(1, rating, reach))
	}
	return tickets
}

// teamsOf gives each match's teams in a fixed order.
func teamsOf(matches []Match) string {
	var all [][][]int
	for _, m := range matches {
		for _, team := range m.Teams {
			slices.Sort(team)
		}
		all = append(all, slices.SortedFunc(slices.Values(m.Teams), slices.Compare))
	}
	return fmt.Sprint(all)
}

func TestWhoMeetsWhom(t *testing.T) {
	with := func(t Ticket, change func(*Ticket)) Ticket { change(&t); return t }
	bots := func(t *Ticket) { t.Bots = true }
	for name, c := range map[string]struct {
		shape   Shape
		tickets []Ticket
		want    string
	}{
		"the nearest":                   {Shape{2, 1}, solos(5, 20, 24, 19), "[[[0] [2]]]"},
		"nobody within reach":           {Shape{2, 1}, solos(5, 20, 26), "[]"},
		"reach spans the whole match":   {Shape{3, 1}, solos(5, 20, 16, 24), "[]"},
		"the first in line of equals":   {Shape{2, 1}, solos(0, 20, 20, 20), "[[[0] [1]]]"},
		"a long wait reaches newcomers": {Shape{2, 1}, append(solos(30, 50), solos(1, 25, 25.5)...), "[[[0] [2]]]"},
		"the best with the worst":       {Shape{2, 2}, solos(9, 20, 21, 24, 25), "[[[0 3] [1 2]]]"},
		"pairs cannot fill threes":      {Shape{2, 3}, slices.Repeat([]Ticket{ticket(2, 20, 9)}, 5), "[]"},
		"a solo for each pair":          {Shape{2, 3}, append([]Ticket{ticket(2, 20, 9), ticket(2, 22, 9)}, solos(9, 19, 23)...), "[[[0 3] [1 2]]]"},
		"two kinds":                     {Shape{2, 1}, []Ticket{ticket(1, 20, 9), with(ticket(1, 20, 9), func(t *Ticket) { t.Kind = "x" })}, "[]"},
		"people before bots":            {Shape{2, 1}, append([]Ticket{with(ticket(1, 20, 1), bots)}, solos(9, 25)...), "[[[0] [1]]]"},
		"bots beside people":            {Shape{2, 2}, append([]Ticket{with(ticket(1, 20, 2), bots)}, solos(0, 21, 30)...), "[[[0] [1]]]"},
		"bots against a party":          {Shape{2, 2}, []Ticket{with(ticket(2, 20, 2), bots)}, "[[[] [0]]]"},
		"a free seat that fits":         {Shape{2, 2}, append([]Ticket{with(ticket(0, 20, 5), func(t *Ticket) { t.Free = []int{0, 1} }), ticket(2, 20, 0)}, solos(0, 30, 23)...), "[[[] [3]]]"},
		"a free seat that refuses": {Shape{2, 1}, append([]Ticket{with(ticket(0, 20, 5), func(t *Ticket) {
			t.Free, t.Refuses = []int{1, 0}, func(i int) bool { return i < 4 }
		})}, solos(0, 20.1, 20.2, 20.3, 24)...), "[[[] [4]]]"},
	} {
		if got := teamsOf(Pass(c.shape, c.tickets, 100)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAMatchIsInTheVariantThatTheFirstPrefers(t *testing.T) {
	tickets := solos(1, 20, 20)
	tickets[0].Prefers, tickets[0].Accepts, tickets[1].Accepts = 0b100, 0b111, 0b111
	if got := Pass(Shape{2, 1}, tickets, 1); len(got) != 1 || got[0].Variant != 2 {
		t.Errorf("got %+v, want variant 2", got)
	}
}

func randomTickets(r *rand.Rand, shape Shape, n int) []Ticket {
	tickets := make([]Ticket, n)
	for i := range tickets {
		tickets[i] = ticket(1+r.IntN(shape.TeamSize), float64(r.IntN(20)), float64(r.IntN(20)))
		tickets[i].Accepts = uint64(1 + r.IntN(3))
	}
	return tickets
}

func spread(tickets []Ticket, members []int) float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for _, i := range members {
		low, high = min(low, tickets[i].Rating), max(high, tickets[i].Rating)
	}
	return high - low
}

// evenest tries every way to put the members in full teams, and returns the least gap between two teams' sums.
func evenest(shape Shape, tickets []Ticket, members, people []int, sums []float64) float64 {
	if len(members) == 0 {
		if slices.Min(people) < shape.TeamSize {
			return math.Inf(1)
		}
		return slices.Max(sums) - slices.Min(sums)
	}
	best, t := math.Inf(1), tickets[members[0]]
	for team := range people {
		if people[team]+t.Size <= shape.TeamSize {
			people[team] += t.Size
			sums[team] += t.Rating * float64(t.Size)
			best = min(best, evenest(shape, tickets, members[1:], people, sums))
			people[team] -= t.Size
			sums[team] -= t.Rating * float64(t.Size)
		}
	}
	return best
}

func TestTheFirstInLineGetsTheClosestMatchThatExistsInTheEvenestTeams(t *testing.T) {
	r, matched := rand.New(rand.NewPCG(1, 2)), 0
	for range 1500 {
		shape := Shape{1 + r.IntN(3), 1 + r.IntN(7)}
		tickets := randomTickets(r, shape, 9)
		tickets[0].Accepts = 1
		gap := func(members []int) float64 {
			return evenest(shape, tickets, members, make([]int, shape.Teams), make([]float64, shape.Teams))
		}
		want := math.Inf(1)
		for set := uint(1); set < 1<<len(tickets); set += 2 {
			var members []int
			accepts, people := uint64(1), 0
			for rest := set; rest != 0; rest &= rest - 1 {
				i := bits.TrailingZeros(rest)
				members, accepts, people = append(members, i), accepts&tickets[i].Accepts, people+tickets[i].Size
			}
			if s := spread(tickets, members); accepts != 0 && people == shape.seats() && s <= tickets[0].Reach && s < want && !math.IsInf(gap(members), 1) {
				want = s
			}
		}
		got := math.Inf(1)
		if matches := Pass(shape, tickets, 1); len(matches) == 1 && matches[0].Anchor == 0 {
			matched++
			members, sums := slices.Concat(matches[0].Teams...), make([]float64, shape.Teams)
			got = spread(tickets, members)
			for team, in := range matches[0].Teams {
				for _, i := range in {
					sums[team] += tickets[i].Rating * float64(tickets[i].Size)
				}
			}
			if have := slices.Max(sums) - slices.Min(sums); have != gap(members) {
				t.Fatalf("%+v of %+v: the teams %v are %v apart, and could be %v", shape, tickets, matches[0].Teams, have, gap(members))
			}
		}
		if got != want {
			t.Fatalf("%+v of %+v: the spread is %v, want %v", shape, tickets, got, want)
		}
	}
	if matched < 300 {
		t.Errorf("only %d cases had a match", matched)
	}
}

func TestEveryMatchKeepsTheRulesAndNoneIsLeftUnmade(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, shape := range []Shape{{2, 1}, {2, 2}, {2, 5}, {1, 4}, {8, 1}, {25, 4}, {2, 50}} {
		tickets := randomTickets(r, shape, 600)
		for i := range tickets {
			tickets[i].Kind, tickets[i].Bots = fmt.Sprint(r.IntN(2)), i < 20
		}
		matches, seen := Pass(shape, tickets, len(tickets)), map[int]bool{}
		if !reflect.DeepEqual(matches, Pass(shape, tickets, len(tickets))) {
			t.Errorf("%+v: two passes differ", shape)
		}
		for _, m := range matches {
			anchor := tickets[m.Anchor]
			for _, team := range m.Teams {
				people := 0
				for _, i := range team {
					if seen[i] || tickets[i].Kind != anchor.Kind || tickets[i].Accepts>>m.Variant&1 == 0 {
						t.Fatalf("%+v: ticket %d does not belong in %+v", shape, i, m)
					}
					seen[i] = true
					people += tickets[i].Size
				}
				if people > shape.TeamSize || people < shape.TeamSize && !anchor.Bots {
					t.Fatalf("%+v: a team of %d in %+v", shape, people, m)
				}
			}
			if spread(tickets, slices.Concat(m.Teams...)) > anchor.Reach || !seen[m.Anchor] {
				t.Fatalf("%+v: %+v is not within its anchor's reach", shape, m)
			}
		}
		var left []Ticket
		for i, ticket := range tickets {
			if !seen[i] {
				left = append(left, ticket)
			}
		}
		if more := Pass(shape, left, 1); len(matches) == 0 || len(more) > 0 {
			t.Errorf("%+v: after %d matches there is still %+v", shape, len(matches), more)
		}
	}
}

// BenchmarkPass is one pass over 10,000 tickets, with no bound on its matches.
func BenchmarkPass(b *testing.B) {
	r := rand.New(rand.NewPCG(5, 6))
	normal := func(size int, reach float64) Ticket { return ticket(size, 25+5*r.NormFloat64(), reach) }
	for _, c := range []struct {
		name  string
		shape Shape
		make  func(i int) Ticket
	}{
		{"2v2", Shape{2, 2}, func(int) Ticket { return normal(1+r.IntN(2), 2) }},
		{"5v5 solos", Shape{2, 5}, func(int) Ticket { return normal(1, 2) }},
		{"5v5 parties", Shape{2, 5}, func(int) Ticket { return normal(1+r.IntN(5), 2) }},
		{"25 squads", Shape{25, 4}, func(int) Ticket { return normal(1+r.IntN(4), 2) }},
		{"25 squads, short of solos", Shape{25, 4}, func(i int) Ticket { return normal([]int{3, 3, 3, 3, 3, 3, 2, 3, 3, 3, 3, 3, 1}[i%13], 0.2) }},
		{"just out of reach", Shape{2, 5}, func(i int) Ticket { return ticket(1, float64(i), 8.5) }},
		{"pairs for threes", Shape{2, 3}, func(i int) Ticket { return normal(2-i/9998, 50) }},
		{"a kind each", Shape{2, 2}, func(i int) Ticket {
			return Ticket{Size: 1, Reach: 9, Kind: fmt.Sprint(i), Accepts: math.MaxUint64, Bots: true}
		}},
		{"pairs that take any of 64 variants", Shape{2, 3}, func(i int) Ticket {
			if i >= 10_000-64 {
				return Ticket{Size: 1, Reach: 9, Accepts: 1 << (i % 64)}
			}
			return Ticket{Size: 2, Reach: 9, Accepts: math.MaxUint64}
		}},
	} {
		tickets := make([]Ticket, 10_000)
		for i := range tickets {
			tickets[i] = c.make(i)
		}
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(Pass(c.shape, tickets, len(tickets)))), "matches")
			}
		})
	}
}
