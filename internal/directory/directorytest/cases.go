package directorytest

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/directory"
)

var cases = []struct {
	name string
	run  func(*rig)
}{
	{"published rooms are found as they were given", roundTrip},
	{"updates change, close and replace rooms", updates},
	{"a listing has the fullest public rooms", listings},
	{"a node goes with its lease or when it withdraws", leases},
	{"the fullest room that admits the request wins", matching},
	{"new rooms go to the least loaded node that can take them", placing},
	{"a rush fills rooms exactly", rush},
	{"holds count until they are settled", holds},
	{"holds lapse", lapsing},
	{"a plan lasts until it is published, closed or unwanted", plans},
	{"spectators have seats of their own", spectators},
	{"one room of a type has a name", names},
	{"a node that comes back is told which names it has lost", lostNames},
	{"a room that was put away keeps its id on its next node", passedOn},
	{"users are present on nodes, and go with them", presence},
	{"bans outlive nodes, and end", bans},
	{"topics deliver in order to their subscribers", topics},
}

func roundTrip(r *rig) {
	want := room("a", "r1", 2)
	want.Spectators, want.Locked, want.Private = 1, true, true
	want.Metadata = map[string]string{"map": "dunes", "é \"*{}": "", "": "\n:%s"}
	given := want
	given.Metadata = maps.Clone(want.Metadata)
	other := room("a", "r2", 0)
	other.Type = "race"
	r.start(node("a"), given, other)
	given.Metadata["map"] = "changed by the caller"

	for _, by := range [][2]string{{"r1", ""}, {"", "INVITE-r1"}} {
		to, err := r.dir.Locate(r.Context(), by[0], by[1])
		if err != nil || !reflect.DeepEqual(to, directory.Placement{Node: node("a"), Room: want}) {
			r.Fatalf("Locate(%q) = %+v, %v", by, to, err)
		}
		to.Room.Metadata["map"] = "changed by the reader"
	}
	if rooms, err := r.dir.Rooms(r.Context(), "duel"); err != nil || !reflect.DeepEqual(rooms, []directory.Room{want}) {
		r.Fatalf("Rooms = %+v, %v", rooms, err)
	}
	if nodes, err := r.dir.Nodes(r.Context()); err != nil || !reflect.DeepEqual(nodes, []directory.Node{node("a")}) {
		r.Fatalf("Nodes = %+v, %v", nodes, err)
	}
	r.wantLost("", "")
	r.wantLost("INVITE-r1", "")
	r.wantLost("", "r1")
}

func updates(r *rig) {
	partial := directory.Update{Node: node("a"), Lease: long, Rooms: []directory.Room{room("a", "r1", 0)}}
	if err := r.dir.Publish(r.Context(), partial); !errors.Is(err, directory.ErrUnknownNode) {
		r.Fatalf("a stranger's partial update: %v", err)
	}
	r.wantListed()

	r.start(node("a"), room("a", "r1", 0), room("a", "r2", 0))
	r.start(node("b"), room("b", "r9", 0))
	for range 2 {
		r.publish(directory.Update{Node: node("a"), Rooms: []directory.Room{room("a", "r3", 0)}, Closed: []string{"r1", "unknown"}})
		r.wantListed("r2", "r3", "r9")
	}
	r.wantLost("", "INVITE-r1")
	r.start(node("a"), room("a", "r3", 0), room("a", "r4", 0))
	r.wantListed("r3", "r4", "r9")
	r.wantLost("", "INVITE-r2")
}

func listings(r *rig) {
	want := func(most int, rooms ...directory.Room) {
		r.Helper()
		got, err := r.dir.Fullest(r.Context(), "duel", "f1", most)
		slices.SortFunc(got, func(a, b directory.Room) int { return b.Players - a.Players })
		if err != nil || !slices.EqualFunc(got, rooms, func(a, b directory.Room) bool { return reflect.DeepEqual(a, b) }) {
			r.Fatalf("Fullest(%d) = %+v, %v; want %+v", most, got, err, rooms)
		}
	}
	want(9)
	full, locked, empty := room("a", "full", 4), room("a", "locked", 2), room("a", "empty", 0)
	private, newer, race := room("a", "private", 4), room("a", "newer", 4), room("a", "race", 4)
	locked.Locked, private.Private, newer.Build, race.Type = true, true, "f2", "race"
	r.start(node("a"), empty, full, locked, private, newer, race)
	planned := request()
	planned.Create = true
	r.wantPlan(planned, "a")
	want(9, full, locked, empty)
	want(2, full, locked)

	full.Private, empty.Players = true, 3
	r.publish(directory.Update{Node: node("a"), Rooms: []directory.Room{full, empty}})
	want(1, empty)
}

func leases(r *rig) {
	r.publish(directory.Update{Node: node("renewed"), Full: true, Lease: 10 * time.Second, Rooms: []directory.Room{room("renewed", "r1", 0)}})
	r.start(node("dead"), room("dead", "r2", 3))
	r.start(node("left"), room("left", "r3", 3))
	r.publish(directory.Update{Node: node("renewed")})
	r.publish(directory.Update{Node: node("dead"), Lease: brief})
	if err := r.dir.Withdraw(r.Context(), "left"); err != nil {
		r.Fatal(err)
	}
	r.wantLost("r3", "")

	r.eventually("the lease ends", func() bool { return len(r.listed()) == 1 })
	r.wantLost("r2", "")
	r.wantLost("", "INVITE-r2")
	r.wantRoom(request(), "r1")
	if nodes, err := r.dir.Nodes(r.Context()); err != nil || len(nodes) != 1 {
		r.Fatalf("Nodes = %+v, %v", nodes, err)
	}
	if err := r.dir.Publish(r.Context(), directory.Update{Node: node("dead"), Lease: long}); !errors.Is(err, directory.ErrUnknownNode) {
		r.Fatalf("a heartbeat after the lease: %v", err)
	}
	r.start(node("dead"))
	r.wantListed("r1")
}

func matching(r *rig) {
	with := func(id string, players int, change func(*directory.Room)) directory.Room {
		made := room("a", id, players)
		change(&made)
		return made
	}
	draining := node("b")
	draining.Ready = false
	r.start(draining, room("b", "draining", 3))
	r.start(node("a"), room("a", "full", 4), room("a", "fuller", 2), room("a", "emptier", 1),
		with("locked", 3, func(m *directory.Room) { m.Locked = true }),
		with("private", 3, func(m *directory.Room) { m.Private = true }),
		with("race", 3, func(m *directory.Room) { m.Type = "race" }),
		with("newer", 3, func(m *directory.Room) { m.Build = "f2" }),
		with("dunes", 0, func(m *directory.Room) { m.Metadata = map[string]string{"map": "dunes", "mode": "ctf"} }))
	r.wantRoom(request(), "fuller")

	avoiding := request()
	avoiding.Avoid = []string{"fuller"}
	r.wantRoom(avoiding, "emptier")
	filtered := func(key, value string) directory.Request {
		made := request()
		made.Room.Metadata = map[string]string{key: value}
		return made
	}
	r.wantRoom(filtered("map", "dunes"), "dunes")
	r.wantPlan(filtered("map", "docks"), "a")
	r.wantPlan(filtered("absent", ""), "a")
	creating := request()
	creating.Create = true
	r.wantPlan(creating, "a")
}

func placing(r *rig) {
	creating := func() directory.Request {
		made := request()
		made.Create = true
		return made
	}
	r.wantRefused(creating(), directory.ErrNoCapacity)
	draining, newer, other, small := node("draining"), node("newer"), node("other"), node("small")
	draining.Ready, newer.Types["duel"], other.Types, small.MaxRooms = false, "f2", map[string]string{"race": "f1"}, 2
	r.start(draining)
	r.start(newer)
	r.start(other)
	r.wantRefused(creating(), directory.ErrNoCapacity)

	r.start(node("busy"), room("busy", "r1", 4), room("busy", "r2", 4)) // a load of 10
	r.start(node("calm"), room("calm", "r3", 4), room("calm", "r4", 1)) // 7, and 2 more with each plan
	r.start(small)
	for _, want := range []string{"small", "small", "calm", "calm", "busy"} {
		r.wantPlan(creating(), want)
	}
}

func rush(r *rig) {
	r.start(node("a"))
	r.start(node("b"))
	var (
		joins sync.WaitGroup
		mu    sync.Mutex
		seats = map[string]int{}
	)
	for range 100 {
		joins.Go(func() {
			to, err := r.dir.Reserve(r.Context(), request())
			if err != nil {
				r.Errorf("Reserve: %v", err)
			}
			mu.Lock()
			defer mu.Unlock()
			seats[to.Room.ID]++
		})
	}
	joins.Wait()
	for id, taken := range seats {
		if taken != 4 {
			r.Errorf("room %s has %d of 4 seats held, among %d rooms", id, taken, len(seats))
		}
	}
}

func holds(r *rig) {
	only := node("a")
	only.MaxRooms = 1
	r.start(only, room("a", "r1", 2))
	first, second := request(), request()
	r.wantRoom(first, "r1")
	r.wantRoom(first, "r1")
	r.wantRoom(second, "r1")
	r.wantRoom(second, "r1") // though the room is now full
	r.wantRefused(request(), directory.ErrNoCapacity)
	r.start(only, room("a", "r1", 2))
	r.wantRefused(request(), directory.ErrNoCapacity)

	r.publish(directory.Update{Node: only, Rooms: []directory.Room{room("a", "r1", 3)}, Settled: []directory.Hold{{Room: "r1", ID: first.Hold}}})
	r.wantRefused(request(), directory.ErrNoCapacity)
	r.publish(directory.Update{Node: only, Settled: []directory.Hold{{Room: "r1", ID: second.Hold}, {Room: "r1", ID: "unknown"}, {Room: "gone", ID: "x"}}})
	r.wantRoom(request(), "r1")
	r.wantRefused(request(), directory.ErrNoCapacity)
}

func lapsing(r *rig) {
	only := node("a")
	only.MaxRooms = 2
	r.start(only, room("a", "r1", 3))
	for range 2 { // the last seat, and then the last room
		lapses := request()
		lapses.HoldFor = brief
		r.reserve(lapses)
	}
	creating := request()
	creating.Create, creating.Room.Private = true, true
	r.eventually("the plan lapses", func() bool {
		_, err := r.dir.Reserve(r.Context(), creating)
		return err == nil
	})
	r.wantRoom(request(), "r1")
}

func plans(r *rig) {
	r.start(node("a"))
	first := request()
	first.Room.Metadata = map[string]string{"map": "dunes"}
	id := first.Room.ID
	r.wantPlan(first, "a")
	r.wantPlan(first, "a")
	r.wantListed()
	r.wantLost(id, "")
	r.start(node("a"))
	want := first.Room
	want.Node = "a"
	if to := r.reserve(request()); !reflect.DeepEqual(to, directory.Placement{Node: node("a"), Room: want, Planned: true}) {
		r.Fatalf("the second player got %+v, want the plan %+v", to, want)
	}

	want.Players = 1
	r.publish(directory.Update{Node: node("a"), Rooms: []directory.Room{want}, Settled: []directory.Hold{{Room: id, ID: first.Hold}}})
	r.wantListed(id)
	if to := r.reserve(request()); to.Room.ID != id || to.Planned {
		r.Fatalf("the third player got %+v", to)
	}
	r.wantRoom(request(), id)

	closed := request()
	r.wantPlan(closed, "a")
	r.publish(directory.Update{Node: node("a"), Closed: []string{closed.Room.ID}})
	unwanted := request()
	r.wantPlan(unwanted, "a")
	r.publish(directory.Update{Node: node("a"), Settled: []directory.Hold{{Room: unwanted.Room.ID, ID: unwanted.Hold}}})
	private := request()
	private.Room.Private = true
	r.wantPlan(private, "a")
	r.wantPlan(request(), "a")
}

func spectators(r *rig) {
	watching := func() directory.Request {
		made := request()
		made.Spectator = true
		return made
	}
	locked := room("a", "locked", 4)
	locked.Locked = true
	r.start(node("a"), locked, room("a", "open", 3))
	r.wantRoom(watching(), "locked")
	r.wantRoom(watching(), "open")
	r.wantRefused(watching(), directory.ErrNotFound)
	r.wantRoom(request(), "open")
	creating := watching()
	creating.Create = true
	r.wantPlan(creating, "a")
}

func bans(r *rig) {
	record := func(subject string) (ban directory.Ban, kept bool) {
		found, err := r.dir.Bans(r.Context(), []string{"innocent", subject})
		if err != nil || len(found) > 1 {
			r.Fatalf("Bans = %+v, %v", found, err)
		}
		if len(found) == 0 {
			return ban, false
		}
		return found[0], true
	}
	now, lifted := time.Now().UnixMicro(), time.Unix(0, 0)
	until := time.Now().Add(long).Truncate(time.Millisecond)
	r.publish(directory.Update{Node: node("a"), Full: true, Bans: []directory.Ban{
		{Subject: "for ever", Made: now}, {Subject: "lifted", Made: now},
		{Subject: "brief", Made: now - (48 * time.Hour).Microseconds(), Until: time.Now().Add(brief)},
		{Subject: "an hour", Made: now, Reason: "replaced"}, {Subject: "an hour", Made: now + 1, Reason: "spam", Until: until},
	}})
	r.publish(directory.Update{Node: node("a"), Bans: []directory.Ban{{Subject: "lifted", Made: now + 1, Until: lifted}}})
	// A node that was cut off brings news that is older by a microsecond.
	r.publish(directory.Update{Node: node("a"), Bans: []directory.Ban{{Subject: "lifted", Made: now}, {Subject: "for ever", Made: now - 1, Until: lifted}}})
	if err := r.dir.Withdraw(r.Context(), "a"); err != nil {
		r.Fatal(err)
	}
	if ban, _ := record("an hour"); ban.Reason != "spam" || !ban.Until.Equal(until) {
		r.Fatalf("the ban of an hour is %+v", ban)
	}
	r.eventually("the brief ban is forgotten", func() bool {
		_, kept := record("brief")
		return !kept
	})
	all, err := r.dir.AllBans(r.Context())
	var subjects []string
	for _, ban := range all {
		subjects = append(subjects, ban.Subject)
	}
	slices.Sort(subjects)
	if err != nil || !slices.Equal(subjects, []string{"an hour", "for ever", "lifted"}) {
		r.Fatalf("AllBans = %+v, %v", all, err)
	}
	for subject, over := range map[string]bool{"for ever": false, "lifted": true} {
		if ban, kept := record(subject); !kept || ban.Over(time.Now()) != over {
			r.Fatalf("%s: kept %t, as %+v", subject, kept, ban)
		}
	}
}

func topics(r *rig) {
	send := func(topic, message string) {
		if err := r.dir.Send(r.Context(), topic, []byte(message)); err != nil {
			r.Fatal(err)
		}
	}
	// listen returns once the subscription has taken effect.
	listen := func(topic string) (chan string, func()) {
		heard, live := make(chan string, 200), make(chan struct{}, 1)
		cancel := r.dir.Subscribe(topic, func(message []byte) {
			if string(message) != "probe" {
				heard <- string(message)
			} else if len(live) == 0 {
				live <- struct{}{}
			}
		})
		r.Cleanup(cancel)
		r.eventually("the subscription starts", func() bool { send(topic, "probe"); return len(live) > 0 })
		return heard, cancel
	}
	want := func(heard chan string, message string) {
		r.Helper()
		r.eventually("a message arrives", func() bool { return len(heard) > 0 })
		if got := <-heard; got != message {
			r.Fatalf("heard %q, want %q", got, message)
		}
	}
	first, cancel := listen("chat")
	second, _ := listen("chat")
	other, _ := listen("ch*")
	for i := range 100 {
		send("chat", fmt.Sprint("\x00\xff", i))
	}
	for i := range 100 {
		want(first, fmt.Sprint("\x00\xff", i))
		want(second, fmt.Sprint("\x00\xff", i))
	}
	cancel()
	send("chat", "after")
	send("ch*", "its own")
	want(second, "after")
	want(other, "its own")
	if len(first) > 0 {
		r.Fatalf("heard %q after cancelling", <-first)
	}
}
