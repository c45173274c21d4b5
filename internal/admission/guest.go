package admission

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"regexp"
	"strings"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/wire"
)

// maxTabs is how many guests one key stands for, under host.GuestPerTab.
const maxTabs = 8

// guestKey is the form of the secret that a guest keeps: 130 random bits.
var guestKey = regexp.MustCompile(`^[A-Z2-7]{26}$`)

// A guest is one who stays. One with no id is a client who has an account, or is a guest for one seat.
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

// idOf returns a guest's id, which is a digest of their key. So the server keeps nothing for a guest,
// an id is no help in finding its key, and a key that was made up only names a guest with no past.
func idOf(key string, tab int) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "umpire guest %s %d", key, tab))
	return storage.GuestPrefix + strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:20])
}

func makeKey() string { return rand.Text()[:26] }

// knowGuest makes a client who has no account a guest who stays, if the game has a store.
func (g *Gate) knowGuest(c *caller) error {
	if storage.IsGuest(c.identity.User) { // it would have that guest's saves
		if unlogged, ok := g.hookLog.take(); ok {
			g.Log.Error("the auth hook returned an account in the form of a guest's id; give accounts a prefix of their own", "user", c.identity.User, "unlogged", unlogged)
		}
		return host.Errorf(wire.CloseUnauthorized, "you could not be signed in")
	}
	if c.identity.User != "" || g.Saves == nil {
		return nil
	}
	c.guest.key, c.guest.issued = c.hello.Guest, !guestKey.MatchString(c.hello.Guest)
	if c.guest.issued {
		c.guest.key = makeKey()
	}
	c.guest.id = idOf(c.guest.key, c.guest.tab)
	return nil
}

// nextTab makes a guest the next one that their key stands for. It fails if there is none, or that one is banned.
func (g *Gate) nextTab(ctx context.Context, c *caller) error {
	if c.guest.key == "" || c.guest.tab+1 >= maxTabs {
		return host.ErrPlaying
	}
	c.guest.tab++
	c.guest.id = idOf(c.guest.key, c.guest.tab)
	return g.Bans.check(ctx, c.banTarget())
}
