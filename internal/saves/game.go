package saves

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/storage"
)

const (
	// pollGap is how often a server reads the whole game's saves, once for all its rooms.
	pollGap = 2 * time.Second
	// updateTime is how long a batch keeps other servers from the whole game's saves. It is all that a dead one delays them.
	// It doubles for a batch that was overtaken, so that over a slow database two servers do not overtake each other for ever.
	updateTime, maxDoublings = time.Second, 4
)

// takeGameTurn keeps this server's rooms from contending for the lease on the whole
// game's saves, and from hearing of an older value after a newer. It reports false if ctx ends first.
func (k *Keeper) takeGameTurn(ctx context.Context) bool {
	select {
	case k.gameTurn <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (k *Keeper) endGameTurn() { <-k.gameTurn }

// loadGame reads the whole game's saves for a room that is opening. If that is
// overtaken by an update, the next poll puts it right.
func (l *Ledger) loadGame(ctx context.Context) (data host.SaveData, why *host.CloseError) {
	k, saves := l.keeper, savesOf(l.room.Type, host.GameSave)
	if len(saves) == 0 {
		return nil, nil
	}
	values, why := k.readAll(ctx, storage.Game)
	if why != nil {
		return nil, why
	}
	data, known := host.SaveData{}, map[string]storage.Value{}
	for _, save := range saves {
		known[save.Name] = values[save.Name]
		data[save.Name], _, why = read(l.room.Log, storage.Game, save, values[save.Name])
		if why != nil {
			return nil, why
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	l.game = known
	return data, nil
}

func (k *Keeper) pollGame() {
	k.mu.Lock()
	wanted := slices.ContainsFunc(k.ledgers, func(l *Ledger) bool { return l.game != nil && !l.closed })
	k.mu.Unlock()
	if !wanted || !k.takeGameTurn(k.ctx) {
		return
	}
	defer k.endGameTurn()
	var values map[string]storage.Value
	_ = k.call(k.ctx, callTime, func(ctx context.Context) (err error) { // rooms keep their copies meanwhile
		values, err = k.Store.Read(ctx, storage.Game)
		return err
	})
	k.shareGame(values)
}

// shareGame gives each room those of the whole game's saves that are new to it. It needs the game's turn.
// A room keeps its copy of one that this build cannot read.
func (k *Keeper) shareGame(values map[string]storage.Value) {
	for name, value := range values {
		var behind []*Ledger
		k.mu.Lock()
		for _, l := range k.ledgers {
			if known, uses := l.game[name]; uses && !bytes.Equal(known.Data, value.Data) {
				l.game[name], behind = value, append(behind, l)
			}
		}
		k.mu.Unlock()
		if behind == nil {
			continue
		}
		data, _, why := read(k.Log, storage.Game, behind[0].gameSave(name), value) // a server's types agree on a save
		if why != nil {
			continue
		}
		k.mu.Lock()
		for _, l := range behind {
			l.tell(host.SaveNews{Game: host.SaveData{name: data}})
		}
		k.mu.Unlock()
	}
}

func (l *Ledger) gameSave(name string) host.Save {
	saves := savesOf(l.room.Type, host.GameSave)
	return saves[slices.IndexFunc(saves, func(s host.Save) bool { return s.Name == name })]
}

// applyUpdates leases the whole game's saves for one batch, and returns those that its updates change.
func (l *Ledger) applyUpdates(b *batch) (changed map[string]storage.Value, err error) {
	k := l.keeper
	claim := storage.Claim{Owner: storage.Game, Holder: k.Exchange.Node() + "/game", TTL: updateTime << min(b.overtaken, maxDoublings), Takeover: true}
	for _, u := range b.updates {
		if !slices.Contains(claim.Names, u.Name) {
			claim.Names = append(claim.Names, u.Name)
		}
	}
	var lease storage.Lease
	err = k.call(k.ctx, callTime, func(ctx context.Context) (err error) {
		lease, err = k.Store.Acquire(ctx, claim)
		return err
	})
	if err != nil {
		return nil, err
	}
	b.gameAt, b.outcomes, changed = lease.Fence, make([]host.SaveOutcome, len(b.updates)), map[string]storage.Value{}
	for _, name := range claim.Names {
		before, r, unreadable := readValue(l.gameSave(name), lease.Values[name])
		data := before
		for i, u := range b.updates {
			if u.Name != name {
				continue
			}
			outcome := host.SaveOutcome{Err: unreadable}
			if unreadable == nil {
				outcome.Data, outcome.Err = u.Apply(data)
			}
			if outcome.Err == nil {
				data = outcome.Data
			}
			b.outcomes[i] = outcome
		}
		if !bytes.Equal(data, before) {
			changed[name] = r.with(data)
		}
	}
	return changed, nil
}
