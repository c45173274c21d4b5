package limits

import (
	"hash/maphash"
	"net/netip"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

var errTooManyGuests = host.Errorf(wire.CloseLimit, "too many new guests have come from your network today; sign in, or try again tomorrow")

// NewGuests holds each address to GuestsPerDay. It is safe for concurrent use.
type NewGuests struct {
	limits Limits
	seed   maphash.Seed

	mu    sync.Mutex
	began time.Time // the day that seen is of
	seen  map[netip.Addr]map[uint64]bool
}

// NewGuests returns a count that no address has used yet.
func (l Limits) NewGuests() *NewGuests { return &NewGuests{limits: l, seed: maphash.MakeSeed()} }

// Take counts a guest who has nothing stored, once however often they join, and fails if their address has had too many.
func (n *NewGuests) Take(c address.Client, guest string, now time.Time) error {
	if n.limits.spares(c) {
		return nil
	}
	from, id := address.Subscriber(c.Addr), maphash.String(n.seed, guest)
	n.mu.Lock()
	defer n.mu.Unlock()
	if now.Sub(n.began) >= 24*time.Hour {
		n.began, n.seen = now, map[netip.Addr]map[uint64]bool{}
	}
	if n.seen[from] == nil {
		n.seen[from] = map[uint64]bool{}
	}
	if !n.seen[from][id] && len(n.seen[from]) >= n.limits.GuestsPerDay {
		return errTooManyGuests
	}
	n.seen[from][id] = true
	return nil
}
