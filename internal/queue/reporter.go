package queue

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/directory"
)

const (
	nodesLife = time.Second      // how long a list of the nodes is used
	shunFor   = 10 * time.Second // a matchmaker that did not answer
	// A statement costs some microseconds a ticket, so a long one is made less often.
	gapPerTicket, longestGap = 100 * time.Microsecond, time.Second
)

// A reporter states a desk's tickets to their matchmakers. One goroutine uses it.
type reporter struct {
	Config
	desk *desk

	nodes   []directory.Node // the others
	listed  time.Time
	shunned map[string]time.Time // until when
	told    []string             // the nodes that had tickets in the last round
}

// report runs one round, and returns the time until the next, or 0 if the desk is empty.
func (r *reporter) report(ctx context.Context) time.Duration {
	statements, tickets := map[string][]statedPool{}, 0
	for _, node := range r.told { // so that they drop what has gone
		statements[node] = nil
	}
	r.told = nil
	for _, pool := range r.desk.waiting() {
		tickets += len(pool.Tickets)
		switch node, possible := r.matchmakerFor(ctx, pool.Rules.Room); {
		case !possible:
			r.desk.fail(ctx, pool.Tickets, errStopping)
		case node != "":
			statements[node] = append(statements[node], pool)
			r.told = append(r.told, node)
		}
	}

	var asking sync.WaitGroup
	silent := make(chan string, len(statements))
	for node, pools := range statements {
		asking.Go(func() {
			progress, err := ask(ctx, r.Exchange, stateTickets, node, statement{r.Exchange.Node(), pools})
			r.desk.noteProgress(pools, progress)
			if err != nil {
				silent <- node
			}
		})
	}
	asking.Wait()
	close(silent)
	for node := range silent {
		r.shunned[node] = time.Now().Add(shunFor)
		r.told = slices.DeleteFunc(r.told, func(told string) bool { return told == node })
	}

	if !r.desk.sweep() {
		return 0
	}
	return min(max(round, time.Duration(tickets)*gapPerTicket), longestGap)
}

// matchmakerFor returns the node that makes matches of a room type, or none while all that could are shunned.
// Every type has the same one where the nodes are alike, which lets it see an account that is in two queues.
func (r *reporter) matchmakerFor(ctx context.Context, roomType string) (chosen string, possible bool) {
	self := r.Directory.Node()
	if time.Since(r.listed) >= nodesLife {
		r.nodes, _ = r.Directory.Nodes(ctx) // with none, this node matches its own players
		r.nodes, r.listed = slices.DeleteFunc(r.nodes, func(n directory.Node) bool { return n.ID == self.ID }), time.Now()
		for node, until := range r.shunned {
			if time.Now().After(until) {
				delete(r.shunned, node)
			}
		}
	}
	for _, node := range append(slices.Clip(r.nodes), self) {
		if !node.Ready || node.Types[roomType] != self.Types[roomType] {
			continue
		}
		possible = true
		if _, shunned := r.shunned[node.ID]; !shunned && (chosen == "" || node.ID < chosen) {
			chosen = node.ID
		}
	}
	return chosen, possible
}
