package matcher

import (
	"cmp"
	"math"
	"slices"
)

// balanceSteps bounds the search for even teams. It is enough to try every split of five against five.
const balanceSteps = 600

// A balancer searches for the most even split: first in people, and then in the sum of their ratings.
// Ratings are taken from the match's mean, so that a seat which is left to a bot counts as that mean.
type balancer struct {
	Shape
	parties      []party // the largest first, and then the furthest from the mean
	people       []int
	sums         []float64
	chosen, best []int // each party's team
	bestPeople   int
	bestSums     float64
	steps        int
}

type party struct {
	ticket, size, team int
	lead               float64 // its players' ratings over the mean, added up
}

// balance returns the teams' tickets in teams that are no less even.
func balance(shape Shape, tickets []Ticket, teams [][]int) [][]int {
	if shape.TeamSize == 1 || shape.Teams == 1 {
		return teams
	}
	b := balancer{Shape: shape, parties: partiesOf(tickets, teams), people: make([]int, shape.Teams), sums: make([]float64, shape.Teams)}
	b.bestPeople, b.steps = math.MaxInt, balanceSteps
	for _, p := range b.parties { // the search may run out of steps before it finds any split
		b.chosen = append(b.chosen, p.team)
		b.people[p.team] += p.size
		b.sums[p.team] += p.lead
	}
	b.judge()
	clear(b.people)
	clear(b.sums)
	b.place(0)

	even := make([][]int, shape.Teams)
	for i, p := range b.parties {
		even[b.best[i]] = append(even[b.best[i]], p.ticket)
	}
	return even
}

func partiesOf(tickets []Ticket, teams [][]int) (parties []party) {
	var sum, people float64
	for team, members := range teams {
		for _, i := range members {
			parties = append(parties, party{ticket: i, size: tickets[i].Size, team: team})
			sum += tickets[i].Rating * float64(tickets[i].Size)
			people += float64(tickets[i].Size)
		}
	}
	for i, p := range parties {
		parties[i].lead = (tickets[p.ticket].Rating - sum/people) * float64(p.size)
	}
	slices.SortFunc(parties, func(a, b party) int {
		return cmp.Or(b.size-a.size, cmp.Compare(math.Abs(b.lead), math.Abs(a.lead)), a.ticket-b.ticket)
	})
	return parties
}

// place tries each team for a party, the likeliest first, and goes on to the next party.
func (b *balancer) place(n int) {
	if n == len(b.parties) {
		b.judge()
		return
	}
	p, likeliest := b.parties[n], 0
	for team := range b.Teams {
		if cmp.Or(b.people[team]-b.people[likeliest], cmp.Compare(b.sums[team]*p.lead, b.sums[likeliest]*p.lead)) < 0 {
			likeliest = team
		}
	}
	triedEmpty := false // empty teams are alike
	for k := 0; k < b.Teams && b.steps > 0; k++ {
		team := (likeliest + k) % b.Teams
		people, sum := b.people[team], b.sums[team]
		if people+p.size > b.TeamSize || people == 0 && triedEmpty {
			continue
		}
		triedEmpty = triedEmpty || people == 0
		b.steps--
		b.chosen[n], b.people[team], b.sums[team] = team, people+p.size, sum+p.lead
		b.place(n + 1)
		b.people[team], b.sums[team] = people, sum
	}
}

func (b *balancer) judge() {
	people, sums := slices.Max(b.people)-slices.Min(b.people), slices.Max(b.sums)-slices.Min(b.sums)
	if people < b.bestPeople || people == b.bestPeople && sums < b.bestSums {
		b.bestPeople, b.bestSums, b.best = people, sums, append(b.best[:0], b.chosen...)
	}
}
