package admission

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// maxTabs is how many guests one key stands for, under host.GuestPerTab.
	maxTabs = 8
	// adoptGap is the pause while a guest's last changes are written.
	adoptGap = 50 * time.Millisecond
)

var (
	// guestKey is the form of the secret that a guest keeps: 130 random bits.
	guestKey = regexp.MustCompile(`^[A-Z2-7]{26}$`)
	// lastingID is the form of the ids of guests who stay. No account may have it.
	lastingID = regexp.MustCompile(`^guest-[a-z2-7]{20}$`)

	errNoAdoption = host.Errorf(wire.CloseUnavailable, "your progress cannot be reached now; try again later")
)

// A guest is one who stays. The zero value is a client who has an account, or is a guest for one seat.
type guest struct {
	id     string
	key    string
	issued bool // the client does not have the key yet
	tab    int
}

// user returns the client's account, or the id of a guest who stays, or "".
func (c *caller) user() string { return cmp.Or(c.identity.User, c.guest.id) }

// newKey returns the key if the client must be told it.
func (g guest) newKey() string {
	if !g.issued {
		return ""
	}
	return g.key
}

// signGuest returns a guest's id, which is the store's signature of their key. So the server keeps nothing
// for a guest, an id is no help in finding its key, and a key that was made up or is another game's only
// names a guest with no past. Such a key is not replaced, since it may be the database that is the wrong one.
func (g *Gate) signGuest(key string, tab int) string {
	mac := hmac.New(sha256.New, g.Store.Secret())
	fmt.Fprintf(mac, "guest %s %d", key, tab)
	return "guest-" + strings.ToLower(base32.StdEncoding.EncodeToString(mac.Sum(nil))[:20])
}

// knowGuest makes a client who has no account a guest who stays, if the game has a store.
func (g *Gate) knowGuest(c *caller) error {
	if lastingID.MatchString(c.identity.User) { // it would have that guest's saves
		if unlogged, ok := g.hookLog.take(); ok {
			g.Log.Error("the auth hook returned an account in the form of a guest's id; give accounts a prefix of their own", "user", c.identity.User, "unlogged", unlogged)
		}
		return host.Errorf(wire.CloseUnauthorized, "you could not be signed in")
	}
	if c.identity.User != "" || g.Store == nil {
		return nil
	}
	c.guest.key, c.guest.issued = c.hello.Guest, !guestKey.MatchString(c.hello.Guest)
	if c.guest.issued {
		c.guest.key = rand.Text()[:26]
	}
	c.guest.id = g.signGuest(c.guest.key, c.guest.tab)
	return nil
}

// nextTab makes a guest the next one that their key stands for. It fails if there is none, or that one is banned.
func (g *Gate) nextTab(ctx context.Context, c *caller) error {
	if c.guest.key == "" || c.guest.tab+1 >= maxTabs {
		return host.ErrPlaying
	}
	c.guest.tab++
	c.guest.id = g.signGuest(c.guest.key, c.guest.tab)
	return g.Bans.check(ctx, c.banTarget())
}

// adopt gives a client's progress as a guest to the account that they have signed in to, unless that has
// some of its own. A failure refuses the join: the account would otherwise begin, and shut the progress out for good.
func (g *Gate) adopt(c *caller) error {
	account, key := c.identity.User, c.hello.Guest
	if account == "" || g.Store == nil || !guestKey.MatchString(key) {
		return nil
	}
	ctx, cancel := context.WithTimeout(g.ctx, g.Limits.Handshake)
	defer cancel()
	id := g.signGuest(key, 0)
	if g.Bans.check(ctx, banTarget{user: id}) != nil { // a cheat's gains stay with the banned guest
		return nil
	}
	for {
		moved, err := g.Store.Adopt(ctx, id, account)
		if moved {
			g.Log.Info("a guest signed in, and their progress went with them", "guest", id, "user", account)
		}
		if err == nil || errors.Is(err, storage.ErrInvalid) { // such an account can have nothing stored
			return nil
		}
		if _, held := errors.AsType[*storage.HeldError](err); !held {
			return errNoAdoption
		}
		g.unseatGuest(ctx, id)
		select {
		case <-time.After(adoptGap):
		case <-ctx.Done():
			return errNoAdoption
		}
	}
}

// unseatGuest ends the seat that holds a guest's saves. If it cannot, their lease shows that.
func (g *Gate) unseatGuest(ctx context.Context, id string) {
	if release, err := g.tryClaim(ctx, rooms.Newcomer{User: id, SignedIn: true}); err == nil {
		release()
	}
}
