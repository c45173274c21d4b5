package saves

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/savedata"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/internal/wire"
)

// Why a join is refused. Each leaves the save as it is.
var (
	errDown     = host.Plain(wire.CloseUnavailable, "Your saved progress cannot be reached now. Try again later.")
	errBehind   = host.Plain(wire.CloseUnavailable, "The server is behind with saving. Try again later.")
	errInUse    = host.Plain(wire.CloseUnavailable, "Your saved progress is still in use elsewhere. Try again later.")
	errNewer    = host.Plain(wire.CloseUnavailable, "Your saved progress is from a newer version of the game. Try again later.")
	errBroken   = host.Plain(wire.CloseUnavailable, "Your saved progress could not be read. It has been left as it is.")
	errTooLarge = host.Plain(wire.CloseLimit, "Your saved progress is too large to load. It has been left as it is.")
	// ErrClosed says that the room closed during the load.
	ErrClosed = host.Errorf(wire.CloseRoomClosed, "the room has closed")
)

// A hold is one lease: on an account's saves for a seat, on a named room's, or on the game's for a moment.
type hold struct {
	ledger *Ledger
	holder string // the node and a name of its own, as the lease has them
	key    string // of the seat, host.GameKey, roomKey, or "" for the room's own
	owner  storage.Owner
	ended  chan struct{}

	// These are set once, under Keeper.mu, when the room gets the saves.
	fence storage.Fence
	rows  map[string]row
}

// A row is what a write must add to a save's JSON.
type row struct {
	version int
	unknown savedata.Unknown
}

func (r row) with(data []byte) storage.Value {
	return storage.Value{Version: r.version, Data: r.unknown.Restore(data)}
}

// seated reports whether the saves are a player's.
func (h *hold) seated() bool { return h.key != "" && h.key != host.GameKey && h.key != roomKey }

// end needs Keeper.mu.
func (h *hold) end() {
	if h.key == host.GameKey && h.fence != 0 {
		h.ledger.keeper.endGameTurn()
	}
	delete(h.ledger.keeper.holds, h.holder)
	close(h.ended)
}

// A manner is what a claim does about a holder that is alive.
type manner bool

const (
	insisting manner = true // it asks them to let go, and waits
	yielding  manner = false
)

func (l *Ledger) newHold(owner storage.Owner, key string) *hold {
	return &hold{ledger: l, holder: l.keeper.Exchange.Node() + "/" + rand.Text(), key: key, owner: owner, ended: make(chan struct{})}
}

// load takes the lease on an owner's saves, and reads them.
func (l *Ledger) load(ctx context.Context, kind host.SaveKind, owner storage.Owner, key string, m manner) (host.SaveData, *host.CloseError) {
	k, saves := l.keeper, savesOf(l.room.Type, kind)
	if len(saves) == 0 {
		return nil, nil
	}
	h := l.newHold(owner, key)
	if why := k.begin(h); why != nil {
		return nil, why
	}
	ctx, cancel := context.WithTimeout(ctx, l.room.LoadTime)
	defer cancel()
	lease, why := k.acquire(ctx, storage.Claim{Owner: owner, Names: namesOf(saves), Holder: h.holder, TTL: LeaseTime}, m)
	data, rows := host.SaveData{}, map[string]row{}
	for _, save := range saves {
		if why == nil {
			data[save.Name], rows[save.Name], why = read(l.room.Log, owner, save, lease.Values[save.Name])
		}
	}
	if why == nil {
		why = l.adopt(h, lease.Fence, rows)
	}
	if why != nil {
		k.giveUp(h, lease.Fence)
		return nil, why
	}
	return data, nil
}

// Check returns why a user's saves could not be loaded for a room of a type, so that
// they do not give up a seat for nothing. A nil promises no load, and a nil keeper always gives it.
func (k *Keeper) Check(ctx context.Context, kind *host.Type, user string) *host.CloseError {
	saves, owner := savesOf(kind, host.AccountSave), storage.Account(user)
	if k == nil || len(saves) == 0 {
		return nil
	}
	k.mu.Lock()
	behind := k.backlog >= maxBacklog
	k.mu.Unlock()
	if behind {
		return errBehind
	}
	values, why := k.readAll(ctx, owner)
	for _, save := range saves {
		if why == nil {
			_, _, why = read(k.Log, owner, save, values[save.Name])
		}
	}
	return why
}

// readAll reads an owner's saves without a lease.
func (k *Keeper) readAll(ctx context.Context, owner storage.Owner) (values map[string]storage.Value, why *host.CloseError) {
	err := k.callForJoin(ctx, func(ctx context.Context) (err error) {
		values, err = k.Store.Read(ctx, owner)
		return err
	})
	return values, k.refusal(err)
}

// refusal explains a failed call of the store to a client.
func (k *Keeper) refusal(err error) *host.CloseError {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, storage.ErrInvalid):
		k.Log.Error("saves cannot be kept under this name", "error", err)
		return errBroken
	}
	return errDown
}

// begin lists a hold before its lease can exist, so that the server never denies holding one that it is about to use.
func (k *Keeper) begin(h *hold) *host.CloseError {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.backlog >= maxBacklog {
		return errBehind
	}
	k.holds[h.holder] = h
	return nil
}

func (k *Keeper) acquire(ctx context.Context, claim storage.Claim, m manner) (lease storage.Lease, why *host.CloseError) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	why = k.outwait(ctx, func(ctx context.Context, replace []storage.Fence, takeover bool) (err error) {
		claim.Replace, claim.Takeover = replace, takeover
		lease, err = k.Store.Acquire(ctx, claim)
		held, isHeld := errors.AsType[*storage.HeldError](err)
		if isHeld && m == yielding && slices.ContainsFunc(held.By, func(h storage.Held) bool { return !h.Expired }) {
			giveUp()
		}
		return err
	})
	return lease, why
}

// outwait makes a call of the store that leases can be in the way of. It asks each holder to let go, and takes over from
// one that has neither renewed nor answered. That a lease has run out is not enough: after an outage of the database all have.
func (k *Keeper) outwait(ctx context.Context, call func(ctx context.Context, replace []storage.Fence, takeover bool) error) *host.CloseError {
	var replace []storage.Fence
	for takeover := false; ; {
		err := k.callForJoin(ctx, func(ctx context.Context) error { return call(ctx, replace, takeover) })
		held, isHeld := errors.AsType[*storage.HeldError](err)
		if !isHeld {
			return k.refusal(err)
		}
		if ctx.Err() != nil {
			return errInUse
		}
		dead, alive := false, false
		for _, other := range held.By {
			switch reply := k.askToLetGo(ctx, other); {
			case reply == kept:
				return host.ErrPlaying
			case reply == free:
				replace = append(replace, other.Fence)
			case reply == silent && other.Expired:
				dead = true
			default:
				alive = true
			}
		}
		takeover = dead && !alive
		if ctx.Err() != nil {
			return errInUse
		}
	}
}

// callForJoin makes a call for somebody who is waiting, within callTime. A second try is for a connection that died while it was idle.
func (k *Keeper) callForJoin(ctx context.Context, f func(context.Context) error) error {
	deadline := time.Now().Add(callTime)
	select {
	case k.loads <- struct{}{}:
		defer func() { <-k.loads }()
	case <-time.After(callTime / 2):
		return context.DeadlineExceeded
	case <-ctx.Done():
		return ctx.Err()
	}
	err := k.call(ctx, time.Until(deadline), f)
	if err != nil && !isAnswer(err) && time.Until(deadline) > callTime/2 {
		err = k.call(ctx, time.Until(deadline), f)
	}
	return err
}

// read returns this build's JSON of a stored value, or of the initial one if nothing is stored.
func read(log *slog.Logger, owner storage.Owner, save host.Save, stored storage.Value) ([]byte, row, *host.CloseError) {
	data, r, err := readValue(save, stored)
	if err == nil {
		return data, r, nil
	}
	log.Error("a save cannot be loaded, and is left as it is", "owner", owner, "error", err)
	if _, stray := errors.AsType[*savedata.StrayError](err); stray || stored.Version > save.Version {
		return nil, r, errNewer
	}
	if errors.Is(err, errTooLarge) {
		return nil, r, errTooLarge
	}
	return nil, r, errBroken
}

func readValue(save host.Save, stored storage.Value) ([]byte, row, error) {
	r := row{version: save.Version}
	if save.Kind == host.AccountSave && len(stored.Data) > savedata.LoadBytes {
		return nil, r, fmt.Errorf("the save %q has %d bytes: %w", save.Name, len(stored.Data), errTooLarge)
	}
	data, err := save.Load(stored.Version, stored.Data)
	if err == nil && stored.Version == save.Version { // an upgrade says for itself what is kept
		r.unknown, err = savedata.FindUnknown(save.Type, stored.Data)
	}
	if err != nil {
		return nil, r, fmt.Errorf("the save %q: %w", save.Name, err)
	}
	return data, r, nil
}

func (l *Ledger) adopt(h *hold, fence storage.Fence, rows map[string]row) *host.CloseError {
	l.keeper.mu.Lock()
	defer l.keeper.mu.Unlock()
	if l.closed {
		return ErrClosed
	}
	h.fence, h.rows, l.holds[h.key] = fence, rows, h
	return nil
}

// giveUp ends a hold that no room has used. A lease that is left behind stops nobody, since the server then denies holding it.
func (k *Keeper) giveUp(h *hold, fence storage.Fence) {
	if fence != 0 {
		_ = k.call(k.ctx, time.Second, func(ctx context.Context) error {
			return k.Store.Write(ctx, storage.Batch{Release: []storage.Fence{fence}})
		})
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	h.end()
}
