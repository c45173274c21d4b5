package admission

import (
	"testing"

	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/wire"
)

// A gameOf is a store with a secret of its own.
type gameOf struct {
	storage.Store
	secret string
}

func (g gameOf) Secret() []byte { return []byte(g.secret) }

func visit(t *testing.T, secret, key string) guest {
	t.Helper()
	g, c := &Gate{Config: Config{Store: gameOf{secret: secret}}}, &caller{hello: wire.Hello{Guest: key}}
	if err := g.knowGuest(c); err != nil {
		t.Fatal(err)
	}
	return c.guest
}

func TestAnotherGameNeitherKnowsAGuestNorTakesTheirKeyAway(t *testing.T) {
	first := visit(t, "chess", "")
	if there := visit(t, "darts", first.newKey()); there.id == first.id || there.newKey() != "" {
		t.Errorf("%s is %s in another game, and is given the key %q", first.id, there.id, there.newKey())
	}
	if again := visit(t, "chess", first.newKey()); again.id != first.id {
		t.Errorf("%s came back as %s", first.id, again.id)
	}
}

// Every stored guest is lost if this changes.
func TestAGuestsIDIsFixedForGood(t *testing.T) {
	if got, want := visit(t, "chess", "ABCDEFGHIJKLMNOPQRSTUVWXYZ").id, "guest-e4kcbq7dq4ovwrj65h5l"; got != want {
		t.Errorf("the id is %s, want %s", got, want)
	}
}
