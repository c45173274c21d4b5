package storagetest

import (
	"errors"
	"fmt"

	"github.com/umpire/umpire/internal/storage"
)

func (s server) takeRoom(r storage.StoredRoom, holder string) storage.RoomWrite {
	s.t.Helper()
	c := r.Claim()
	c.Holder, c.TTL = holder, claim("", "").TTL
	return storage.RoomWrite{StoredRoom: r, Fence: s.take(c).Fence}
}

func (s server) wantRooms(q storage.RoomQuery, want string) {
	s.t.Helper()
	found, err := s.Rooms(s.t.Context(), q)
	s.check(err)
	var lines []string
	for _, r := range found {
		holder := "nobody"
		if r.Held != nil {
			holder = r.Held.Holder
		}
		lines = append(lines, fmt.Sprintf("%s %s %s %s %v %d %q %s", r.Key(), r.ID, r.Invite, r.Build, r.Waiting, r.Bytes, r.Data, holder))
	}
	s.want(fmt.Sprintf("the rooms of %+v", q), lines, want)
}

func storedRooms(a, b server) {
	match := a.takeRoom(storage.StoredRoom{ID: "m1", Invite: "AAAA", Type: "duel", Build: "v1", Waiting: true, Users: []string{"ann", "b%"}, Data: []byte("\x00\xff")}, "a")
	world := a.takeRoom(storage.StoredRoom{ID: "w1", Invite: "BBBB", Type: "town", Name: "Zoë", Build: "v2"}, "a")
	a.check(a.Write(a.t.Context(), storage.Batch{Room: &match, Release: []storage.Fence{match.Fence}}))
	a.check(a.Write(a.t.Context(), storage.Batch{Room: &world}))

	const waiting, running = `m1 m1 AAAA v1 true 2 "" nobody`, `town/Zoë w1 BBBB v2 false 0 "" a`
	b.wantRooms(storage.RoomQuery{}, "["+waiting+" "+running+"]")
	b.wantRooms(storage.RoomQuery{Waiting: true}, "["+waiting+"]")
	b.wantRooms(storage.RoomQuery{User: "b%"}, "["+waiting+"]")
	b.wantRooms(storage.RoomQuery{User: "bob"}, "[]")
	b.wantRooms(storage.RoomQuery{ID: "w1"}, "["+running+"]")
	b.wantRooms(storage.RoomQuery{Invite: "BBBB"}, "["+running+"]")
	b.wantRooms(storage.RoomQuery{Key: "town/Zoë", Data: true}, "["+running+"]")
	b.wantRooms(storage.RoomQuery{Key: "m1", Data: true}, `[m1 m1 AAAA v1 true 2 "\x00\xff" nobody]`)

	world.Remove = true
	a.check(a.Write(a.t.Context(), storage.Batch{Room: &world}))
	b.wantRooms(storage.RoomQuery{Key: "town/Zoë"}, "[]")
}

func roomWithSaves(a, b server) {
	room := storage.StoredRoom{ID: "w1", Type: "town", Name: "one", Data: []byte("chest")}
	world, ann := a.takeRoom(room, "a"), a.take(claim("ann", "a", "bag"))
	both := func(data, bag string) error {
		world.Data = []byte(data)
		return a.Write(a.t.Context(), storage.Batch{Room: &world, Writes: []storage.Write{ann.set("bag", bag)}})
	}
	a.check(both("chest", "0"))

	a.release(hold{Lease: storage.Lease{Fence: world.Fence}})
	if _, lost := errors.AsType[*storage.LostError](both("empty", "1")); !lost {
		a.t.Fatal("a room was written without its lease")
	}
	world = a.takeRoom(room, "a")
	a.release(ann)
	if _, lost := errors.AsType[*storage.LostError](both("empty", "1")); !lost {
		a.t.Fatal("a room was written with a save that had no lease")
	}
	b.wantRooms(storage.RoomQuery{Data: true}, `[town/one w1   false 5 "chest" a]`)
	b.want("ann's bag", string(b.take(claim("ann", "b", "bag")).Values["bag"].Data), "0")
}
