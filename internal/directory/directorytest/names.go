package directorytest

import (
	"errors"
	"slices"
	"sync"

	"github.com/umpire/umpire/internal/directory"
)

const harbour = "the harbour: é=1"

func byName(name string) directory.Request {
	q := request()
	q.Room.Name = name
	return q
}

func namedRoom(nodeID, id string) directory.Room {
	named := room(nodeID, id, 4)
	named.Name, named.Locked, named.Private = harbour, true, true
	return named
}

func names(r *rig) {
	r.start(node("a"), room("a", "public", 1))
	early := byName(harbour)
	early.Settled = long
	r.wantRefused(early, directory.ErrUnsettled)

	found := make([]directory.Placement, 16)
	var asking sync.WaitGroup
	for i := range found {
		asking.Go(func() { found[i], _ = r.dir.Reserve(r.Context(), byName(harbour)) }) // a failure leaves no id
	}
	asking.Wait()
	id := found[0].Room.ID
	if id == "" || id == "public" || slices.ContainsFunc(found, func(to directory.Placement) bool { return to.Room.ID != id }) {
		r.Fatalf("one name led to %+v", found)
	}
	r.wantPlan(byName("another"), "a")

	r.publish(directory.Update{Node: node("a"), Rooms: []directory.Room{namedRoom("a", id)}})
	early.Room.Build = "f2"
	r.wantRoom(early, id)
	otherType := byName(harbour)
	otherType.Room.Type = "race"
	r.wantRefused(otherType, directory.ErrNoCapacity)

	r.publish(directory.Update{Node: node("a"), Closed: []string{id}, Rooms: []directory.Room{namedRoom("a", "next")}})
	r.wantRoom(byName(harbour), "next")
	r.publish(directory.Update{Node: node("a"), Closed: []string{"next"}})
	unwanted := byName(harbour)
	unwanted.HoldFor = brief
	r.wantPlan(unwanted, "a")
	r.eventually("a plan that lapses frees its name", func() bool { return r.reserve(byName(harbour)).Room.ID != unwanted.Room.ID })
}

func lostNames(r *rig) {
	old := directory.Update{Node: node("a"), Lease: brief, Full: true, Rooms: []directory.Room{room("a", "plain", 0), namedRoom("a", "old")}}
	r.publish(old)
	r.start(node("b"))
	var next directory.Placement
	r.eventually("a name goes with its node's lease", func() bool {
		next = r.reserve(byName(harbour))
		return next.Room.ID != "old"
	})

	old.Lease = long
	taken, _ := errors.AsType[directory.NamesTaken](r.dir.Publish(r.Context(), old))
	if !slices.Equal(taken, []string{"old"}) {
		r.Fatalf("the node that came back was told that it had lost the names of %v", taken)
	}
	r.wantListed("old", "plain")
	r.publish(directory.Update{Node: node("a"), Closed: []string{"old"}})
	r.wantRoom(byName(harbour), next.Room.ID)
}

func passedOn(r *rig) {
	stopping := node("a")
	r.start(stopping, room("a", "r1", 1))
	stopping.Ready = false
	r.start(node("b"), room("b", "r1", 2))
	for _, late := range []directory.Update{
		{Node: stopping, Rooms: []directory.Room{room("a", "r1", 1)}},
		{Node: stopping, Closed: []string{"r1"}},
	} {
		r.publish(late)
		r.wantListed("r1")
	}
	if err := r.dir.Withdraw(r.Context(), "a"); err != nil {
		r.Fatal(err)
	}
	if to, err := r.dir.Locate(r.Context(), "", "INVITE-r1"); err != nil || to.Node.ID != "b" || to.Room.Players != 2 {
		r.Fatalf("the room is at %+v, %v", to, err)
	}
	r.wantRoom(request(), "r1")
}
