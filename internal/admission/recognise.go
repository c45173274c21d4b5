package admission

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/wire"
)

// recogniseGap is the pause before a mover asks the store again.
const recogniseGap = 250 * time.Millisecond

// recognise settles who a client is to the store, if the room keeps saves or scores. It returns the guests that their account was.
func (g *Gate) recognise(c *caller, way route) (former []string, err error) {
	kind := g.Types[way.to.Room.Type]
	if kind == nil || !kind.NeedsStore {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(g.ctx, g.Limits.Handshake)
	defer cancel()
	if c.identity.User == "" {
		return nil, g.recogniseGuest(ctx, c, kind)
	}
	for {
		former, err = g.recogniseAccount(ctx, c, kind)
		if why, _ := errors.AsType[*host.CloseError](err); way.mover == nil || why == nil || why.Code != wire.CloseUnavailable {
			return former, err
		}
		select { // the rest of their party may be on its way
		case <-time.After(recogniseGap):
		case <-ctx.Done():
			return nil, err
		}
	}
}

// recogniseGuest replaces a guest who has since signed in, and counts one who has nothing stored against their address.
func (g *Gate) recogniseGuest(ctx context.Context, c *caller, kind *host.Type) error {
	if c.guest.key == "" { // they are moving, so the key is not theirs to replace
		return g.countGuest(ctx, c)
	}
	var known storage.User
	for !c.guest.issued {
		var why *host.CloseError
		known, why = g.Saves.Lookup(ctx, c.guest.id)
		if why != nil && len(kind.Saves) > 0 {
			return why
		}
		if !known.Retired {
			break
		}
		if c.guest.tab == 0 {
			c.guest.key, c.guest.issued = makeKey(), true
			c.guest.id = idOf(c.guest.key, 0)
		} else if err := g.nextTab(ctx, c); err != nil {
			return err
		}
	}
	if known.Progress {
		return nil
	}
	return g.newGuests.Take(c.client, c.guest.id, time.Now())
}

// countGuest asks the store only about a guest whom their address has no room for.
func (g *Gate) countGuest(ctx context.Context, c *caller) error {
	err := g.newGuests.Take(c.client, c.guest.id, time.Now())
	if err != nil {
		if known, _ := g.Saves.Lookup(ctx, c.guest.id); known.Progress {
			return nil
		}
	}
	return err
}

// recogniseAccount gives a client's progress as a guest to their account, unless that has some of its own.
// A failure refuses the join: the account would otherwise begin, and shut the progress out for good.
func (g *Gate) recogniseAccount(ctx context.Context, c *caller, kind *host.Type) (former []string, err error) {
	key := c.hello.Guest
	hasKey := guestKey.MatchString(key)
	known, why := g.Saves.Lookup(ctx, c.identity.User)
	if why == nil && hasKey && !known.Progress && !slices.Contains(known.Former, idOf(key, 0)) {
		if err := g.adopt(ctx, key, c.identity.User); err != nil {
			return nil, err
		}
		known, why = g.Saves.Lookup(ctx, c.identity.User)
	}
	if why != nil && (hasKey || len(kind.Saves) > 0) {
		return nil, why
	}
	if slices.Contains(known.Former, idOf(key, 0)) { // the next person at that browser is somebody else
		c.guest.key, c.guest.issued = makeKey(), true
	}
	for _, guest := range known.Former {
		if err := g.Bans.check(ctx, banTarget{user: guest}); err != nil {
			return nil, err
		}
	}
	return known.Former, nil
}

// adopt picks the guest who is signing in. Under host.GuestPerTab that is the first
// who has played and whose tab is not connected, since a page leaves before it signs in.
func (g *Gate) adopt(ctx context.Context, key, account string) error {
	err := g.adoptTab(ctx, idOf(key, 0), account, false)
	for tab := 1; tab < maxTabs && errors.Is(err, rooms.ErrOtherTab); tab++ {
		known, why := g.Saves.Lookup(ctx, idOf(key, tab))
		if why != nil {
			return why
		}
		if known.HasAny() {
			err = g.adoptTab(ctx, idOf(key, tab), account, false)
		}
	}
	if errors.Is(err, rooms.ErrOtherTab) {
		return g.adoptTab(ctx, idOf(key, 0), account, true)
	}
	return err
}

// adoptTab ends the seat that holds a guest's saves. Without force, it fails with rooms.ErrOtherTab if that is a connected tab's.
func (g *Gate) adoptTab(ctx context.Context, guest, account string, force bool) error {
	if g.Bans.check(ctx, banTarget{user: guest}) != nil { // a cheat's gains stay with the banned guest
		return nil
	}
	return g.Saves.Adopt(ctx, guest, account, func() error {
		release, err := g.tryClaim(ctx, rooms.Newcomer{User: guest, SignedIn: force}, nil)
		if errors.Is(err, host.ErrPlaying) {
			release, err = g.tryClaim(ctx, rooms.Newcomer{User: guest, SignedIn: true}, nil)
		}
		if err == nil {
			release()
		}
		if errors.Is(err, rooms.ErrOtherTab) {
			return err
		}
		return nil // if the seat is still there, its lease shows that
	})
}
