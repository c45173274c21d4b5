package queue

import (
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// A scale says how long each miss keeps someone out of the queues.
type scale struct {
	waits  []time.Duration // by how many earlier misses still count; the last is for any more
	forget time.Duration   // after each such time, one miss fewer counts
}

var (
	userScale = scale{[]time.Duration{5 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute}, 10 * time.Minute}
	// An address is for those who make a new guest for each miss. It may be a whole school's, so it is mild.
	addressScale = scale{[]time.Duration{0, 0, 0, 5 * time.Second, 15 * time.Second, 30 * time.Second}, time.Minute}
)

// A culprit is an address, or users: one, or a party of which it is not known who missed.
// A party's members are free to search without each other.
type culprit struct {
	users   string
	address netip.Addr
}

func culpritOf(users ...string) culprit {
	if len(users) > 1 {
		users = slices.Sorted(slices.Values(users))
	}
	return culprit{users: strings.Join(users, "\x00")}
}

type penalty struct {
	ends      time.Time
	forgotten time.Time // when none of the misses counts any more
}

// penalties holds back those who have spoiled matches lately.
type penalties map[culprit]penalty

func (ps penalties) add(users []string, addresses []netip.Addr, now time.Time) {
	ps.raise(culpritOf(users...), userScale, now)
	for i, address := range addresses {
		if !address.IsLoopback() && slices.Index(addresses, address) == i { // loopback is a developer's tabs and bots
			ps.raise(culprit{address: address}, addressScale, now)
		}
	}
}

func (ps penalties) raise(c culprit, s scale, now time.Time) {
	remembered := max(ps[c].forgotten.Sub(now), 0)
	remembered = min(remembered, time.Duration(len(s.waits)-1)*s.forget)
	earlier := (remembered + s.forget - 1) / s.forget
	ps[c] = penalty{ends: now.Add(s.waits[earlier]), forgotten: now.Add(remembered + s.forget)}
}

// left returns how long a ticket of the users must still wait.
func (ps penalties) left(users []string, addresses []netip.Addr, now time.Time) (wait time.Duration) {
	if len(ps) == 0 {
		return 0
	}
	consider := func(c culprit) {
		if p, found := ps[c]; found {
			wait = max(wait, p.ends.Sub(now))
		}
	}
	if len(users) > 1 {
		consider(culpritOf(users...))
	}
	for _, user := range users {
		consider(culprit{users: user})
	}
	for _, address := range addresses {
		consider(culprit{address: address})
	}
	return wait
}

func (ps penalties) forget(now time.Time) {
	maps.DeleteFunc(ps, func(_ culprit, p penalty) bool { return now.After(p.forgotten) })
}
