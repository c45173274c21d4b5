package directorytest

import (
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/directory"
)

func presence(r *rig) {
	const odd = "ann \n:é!%" // starts as another user's name does
	where := func() map[string][]string {
		r.Helper()
		nodes, err := r.dir.Presence(r.Context(), []string{"ann", odd, "bo"})
		if err != nil {
			r.Fatalf("Presence: %v", err)
		}
		for _, ids := range nodes {
			slices.Sort(ids)
		}
		return nodes
	}
	want := func(nodes map[string][]string) {
		r.Helper()
		if got := where(); !maps.EqualFunc(got, nodes, slices.Equal) {
			r.Fatalf("present: %q, want %q", got, nodes)
		}
	}
	r.publish(directory.Update{Node: node("a"), Full: true, Users: map[string]bool{"ann": true, odd: true}})
	r.publish(directory.Update{Node: node("b"), Full: true, Users: map[string]bool{"ann": true}})
	want(map[string][]string{"ann": {"a", "b"}, odd: {"a"}})
	r.publish(directory.Update{Node: node("a"), Users: map[string]bool{"ann": false, "bo": true}})
	want(map[string][]string{"ann": {"b"}, odd: {"a"}, "bo": {"a"}})
	r.publish(directory.Update{Node: node("a"), Full: true, Users: map[string]bool{"bo": true}})
	want(map[string][]string{"ann": {"b"}, "bo": {"a"}})

	if err := r.dir.Withdraw(r.Context(), "b"); err != nil {
		r.Fatalf("Withdraw: %v", err)
	}
	want(map[string][]string{"bo": {"a"}})
	r.publish(directory.Update{Node: node("a"), Lease: brief})
	r.eventually("a dead node's users are gone", func() bool { return len(where()) == 0 })
}
