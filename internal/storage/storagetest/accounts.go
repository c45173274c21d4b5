package storagetest

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

func (s server) adopt(guest, account string) bool {
	s.t.Helper()
	moved, err := s.Adopt(s.t.Context(), guest, account)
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

func adoption(a, b server) {
	a.save("guest", "quests", "2")
	win := score(points, storage.Sum, "guest", 5, 1)
	a.submit(win)
	h := a.take(claim("guest", "a", "bag"))
	a.check(a.write(h.set("bag", "1")))
	_, err := b.Adopt(b.t.Context(), "guest", "ann")
	_, held := errors.AsType[*storage.HeldError](err)
	b.want("while the guest plays", []any{held, b.saved("ann")}, "[true map[]]")

	_, err = a.Renew(a.t.Context(), []storage.Fence{h.Fence}, -time.Second)
	a.check(err)
	b.want("moved, and again", []bool{b.adopt("guest", "ann"), b.adopt("guest", "ann")}, "[true false]")
	a.wantLost(a.write(h.set("bag", "9")), h)
	a.submit(win, score(points, storage.Sum, "guest", 1, 2)) // a retry, and one that was on its way
	b.want("the account", []any{b.saved("ann"), b.top(points, 9)}, "[map[bag:1 quests:2] 1 ann 6]")
	b.want("the guest", b.export("guest"), `{"user":"guest","saves":{},"scores":[]}`)
}

func noAdoption(a, b server) {
	a.want("from a guest with nothing", a.adopt("guest", "new"), "false")
	a.save("guest", "bag", "1")
	a.save("saved", "quests", "2")
	a.submit(score(points, storage.Best, "ranked", 1, 1))
	a.take(claim("playing", "a", "quests"))
	for _, account := range []string{"saved", "ranked", "playing"} {
		b.want("moved to "+account, []any{b.adopt("guest", account), b.saved(account)["bag"], b.saved("guest")}, "[false  map[bag:1]]")
	}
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

func secret(a, b server) {
	a.want("its length, and whether both have it", []any{len(a.Secret()), bytes.Equal(a.Secret(), b.Secret())}, "[32 true]")
}
