package queue

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

// BenchmarkPass times all that a matchmaker's pass does before it claims, with 10,000 searches from three servers.
func BenchmarkPass(b *testing.B) {
	regions := []string{"eu", "us", "asia"}
	rules := Rules{Teams: 2, TeamSize: 3, Spread: 2, Widen: 0.5, Properties: []Property{{"region", regions, 15 * time.Second}}}
	r, statements := rand.New(rand.NewPCG(1, 0)), make([]statement, 3)
	for i := range statements {
		statements[i] = statement{fmt.Sprint("node", i), []statedPool{{Rules: rules}}}
	}
	for i := range 10_000 {
		id, pool := fmt.Sprint(i), &statements[i%3].Pools[0]
		pool.Tickets = append(pool.Tickets, statedTicket{Ticket: Ticket{
			ID: id, Users: []string{id}, Rating: 25 + 6*r.NormFloat64(), Choices: []string{regions[r.IntN(3)]}, Waited: time.Duration(r.IntN(30_000)) * time.Millisecond,
		}})
	}
	for b.Loop() {
		m := &matchmaker{
			books: map[string][]*entry{}, heard: map[string]time.Time{}, pools: map[string]*pool{},
			resting: map[string]time.Time{}, drafted: map[string]bool{},
		}
		for _, s := range statements {
			_, _ = m.hear(b.Context(), s) // it cannot fail
		}
		if drafts, _ := m.draft(b.Context(), time.Now()); len(drafts) != 3*formingPerNode {
			b.Fatalf("it drafted %d matches", len(drafts))
		}
	}
}
