package limits

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// spares reports whether limits for an address leave a client alone.
func (l Limits) spares(c address.Client) bool {
	return c.Shared || l.spareLoopback && c.Addr.IsLoopback()
}

// A Quota counts one kind of thing for each address. It is safe for concurrent use.
type Quota struct {
	limits Limits
	most   int
	full   *host.CloseError

	mu   sync.Mutex
	used map[netip.Addr]int
}

// Quota returns a quota of most things for each address. What names them to a client.
func (l Limits) Quota(what string, most int) *Quota {
	return &Quota{
		limits: l, most: most, used: map[netip.Addr]int{},
		full: host.Errorf(wire.CloseLimit, "too many %s from your address; the limit is %d", what, most),
	}
}

// Take counts one more for a client, until Give. It fails if the client has its limit.
func (q *Quota) Take(c address.Client) error {
	if q.limits.spares(c) {
		return nil
	}
	key := address.Subscriber(c.Addr)
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.used[key] >= q.most {
		return q.full
	}
	q.used[key]++
	return nil
}

// Exceed is Take past the limit, for a thing that replaces one which is about to be given back.
func (q *Quota) Exceed(c address.Client) {
	if q.limits.spares(c) {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.used[address.Subscriber(c.Addr)]++
}

// Held returns how many are counted for a client's address.
func (q *Quota) Held(c address.Client) int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.used[address.Subscriber(c.Addr)]
}

// Give undoes a Take that succeeded.
func (q *Quota) Give(c address.Client) {
	if q.limits.spares(c) {
		return
	}
	key := address.Subscriber(c.Addr)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.used[key]--
	if q.used[key] == 0 {
		delete(q.used, key)
	}
}

// A JoinRate holds each address to JoinsPerSecond. It is safe for concurrent use.
type JoinRate struct {
	limits Limits

	mu      sync.Mutex
	buckets map[netip.Addr]*rate.Limiter
	swept   int // how many the last sweep left
}

// JoinRate returns a rate limit that no address has used yet.
func (l Limits) JoinRate() *JoinRate {
	return &JoinRate{limits: l, buckets: map[netip.Addr]*rate.Limiter{}}
}

// Take counts a join, and fails if the client's address has made too many.
func (j *JoinRate) Take(c address.Client, now time.Time) error {
	if j.limits.spares(c) {
		return nil
	}
	key, perSecond := address.Subscriber(c.Addr), j.limits.JoinsPerSecond
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.buckets) > 2*j.swept { // a full bucket is as good as none
		maps.DeleteFunc(j.buckets, func(_ netip.Addr, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(b.Burst()) })
		j.swept = len(j.buckets)
	}
	if j.buckets[key] == nil {
		burst := min(max(float64(perSecond)*j.limits.Burst.Seconds(), 1), 1<<30)
		j.buckets[key] = rate.NewLimiter(rate.Limit(perSecond), int(burst))
	}
	if !j.buckets[key].AllowN(now, 1) {
		return host.Errorf(wire.CloseLimit, "too many joins from your address; the limit is %d a second", perSecond)
	}
	return nil
}
