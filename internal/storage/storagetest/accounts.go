package storagetest

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

func (s server) adopt(guest, account string) bool {
	s.t.Helper()
	moved, err := s.Adopt(s.t.Context(), storage.Adoption{Guest: guest, Account: account})
	s.check(err)
	return moved
}

func (s server) export(user string) string {
	s.t.Helper()
	export, err := s.Export(s.t.Context(), user)
	s.check(err)
	text, err := json.Marshal(export)
	s.check(err)
	return string(text)
}

func (s server) user(name string) storage.User {
	s.t.Helper()
	found, err := s.Lookup(s.t.Context(), name)
	s.check(err)
	return found
}

func adoption(a, b server) {
	ctx := a.t.Context()
	a.save("guest", "quests", "2")
	win := score(points, storage.Sum, "guest", 5, 1)
	a.submit(win)
	h, anns := a.take(claim("guest", "a", "bag")), a.take(claim("ann", "a", "bag"))
	a.check(a.write(h.set("bag", "1")))
	_, err := a.Renew(ctx, []storage.Fence{h.Fence, anns.Fence}, -time.Second)
	a.check(err)
	signIn := storage.Adoption{Guest: "guest", Account: "ann"}
	_, err = b.Adopt(ctx, signIn)
	held, _ := errors.AsType[*storage.HeldError](err)
	b.want("while leases that have run out are in the way", []any{held != nil && len(held.By) == 2, b.saved("ann")}, "[true map[]]")

	signIn.Takeover = true
	done, err := b.Adopt(ctx, signIn)
	b.check(err)
	b.want("done, again, and to another", []bool{done, b.adopt("guest", "ann"), b.adopt("guest", "bob")}, "[true false false]")
	a.wantLost(a.write(h.set("bag", "9")), h)
	late := score(points, storage.Sum, "guest", 1, 2)
	late.At = time.Now().Add(time.Hour) // by a fast clock
	a.submit(win, late)
	b.want("the account", []any{b.saved("ann"), b.top(points, 9), b.user("ann")}, "[map[bag:1 quests:2] 1 ann 6 {true false false [guest]}]")
	b.want("the guest", b.export("guest"), `{"user":"guest","saves":{},"scores":[]}`)

	b.check(errors.Join(b.Delete(ctx, "guest"), b.Delete(ctx, "ann")))
	b.want("once both are deleted", []any{b.user("guest"), b.user("ann")}, "[{false false true []} {false false false []}]")
}

func noAdoption(a, b server) {
	a.save("guest", "bag", "1")
	a.save("saved", "quests", "2")
	a.submit(score(points, storage.Best, "ranked", 1, 1))
	for _, account := range []string{"saved", "ranked"} {
		b.want("moved to "+account, []any{b.adopt("guest", account), b.saved(account)["bag"], b.saved("guest")}, "[false  map[bag:1]]")
	}
}

func emptyAdoption(a, b server) {
	a.save("rich", "bag", "1")
	b.want("adopted", []bool{b.adopt("empty", "ann"), b.adopt("made up", "ann"), b.adopt("rich", "ann")}, "[true false true]")
	a.want("the account", a.user("ann"), "{true false false [empty rich]}")
}

func deletion(a, b server) {
	ctx := a.t.Context()
	ann, bob := a.take(claim("ann", "a", "bag")), a.take(claim("bob", "a", "bag"))
	a.check(a.write(ann.set("bag", `{"coins":3}`)))
	a.submit(score(points, storage.Best, "ann", 9, 1), score(points, storage.Best, "bob", 5, 1), score(laps, storage.Best, "ann", 60, 2))
	a.check(a.PutBans(ctx, []storage.Ban{{Subject: storage.BanSubject("ann"), Reason: "rude", Made: longAgo}}))
	const ban = `"ban":{"reason":"rude","made":"2020-01-01T00:00:00Z"}`
	b.want("the export", b.export("ann"), `{"user":"ann","saves":{"bag":{"version":1,"data":{"coins":3}}},"scores":[`+
		`{"board":"laps","lowestFirst":true,"rank":1,"name":"","score":60,"at":"2020-01-01T00:00:02Z"},`+
		`{"board":"points","rank":1,"name":"","score":9,"at":"2020-01-01T00:00:01Z"}],`+ban+`}`)

	b.check(b.Delete(ctx, "ann"))
	a.check(a.write(ann.set("bag", "4"), bob.set("bag", "7")))
	parting := score(points, storage.Best, "ann", 1, 3)
	parting.At = time.Now().Add(5 * time.Second)
	a.submit(parting)
	b.want("after the holder's last word", b.export("ann"), `{"user":"ann","saves":{},"scores":[],`+ban+`}`)
	b.want("the others", []any{b.saved("bob"), b.top(points, 9)}, "[map[bag:7] 1 bob 5]")
	a.want("only her lease is lost", slices.Equal(a.lost(ann, bob), []storage.Fence{ann.Fence}), "true")
	b.save("ann", "bag", "0")

	a.release(bob)
	b.check(b.Delete(ctx, "bob"))
	fresh := score(points, storage.Sum, "bob", 2, 1)
	fresh.At = time.Now().Add(time.Second)
	a.submit(score(points, storage.Sum, "bob", 1, 4), fresh)
	b.want("one who was not playing starts again at once", b.top(points, 9), "1 bob 2")
}

func bans(a, b server) {
	ctx, later := a.t.Context(), longAgo.Add(time.Microsecond)
	a.check(a.PutBans(ctx, []storage.Ban{
		{Subject: "user:ann", Reason: "first", Made: longAgo},
		{Subject: "user:bob", Made: later, Until: time.Unix(0, 0)},
		{Subject: "address:192.0.2.1", Guest: "guest-1", Reason: "a\x00", Made: longAgo, Until: later},
	}))
	b.check(b.PutBans(ctx, []storage.Ban{{Subject: "user:ann", Reason: "second", Made: later}, {Subject: "user:bob", Made: longAgo}}))
	found, err := a.Bans(ctx)
	a.check(err)
	var rows []string
	for _, ban := range found {
		rows = append(rows, strings.Join([]string{ban.Subject, ban.Guest, ban.Reason, ban.Until.Format(time.RFC3339Nano)}, " "))
	}
	slices.Sort(rows)
	a.want("the records", strings.Join(rows, "; "),
		"address:192.0.2.1 guest-1 a\uFFFD 2020-01-01T00:00:00.000001Z; user:ann  second 0001-01-01T00:00:00Z; user:bob   1970-01-01T00:00:00Z")
}
