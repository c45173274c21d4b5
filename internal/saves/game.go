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
	// loanPause is the time between tries at a loan, while the store is out of reach.
	loanPause = 250 * time.Millisecond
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

func (k *Keeper) tryGameTurn() bool {
	select {
	case k.gameTurn <- struct{}{}:
		return true
	default:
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

func (l *Ledger) wantsLoan() bool {
	l.keeper.mu.Lock()
	defer l.keeper.mu.Unlock()
	return l.borrower != nil
}

// awaitLoan tries until the room has its answer. The keeper does not wait for it, since it may run the game's code.
func (l *Ledger) awaitLoan() {
	k := l.keeper
	for k.takeGameTurn(k.ctx) && !l.borrow() && sleep(k.ctx, loanPause) {
	}
}

// borrow leases the whole game's saves for the room, as any other save is, and reports false if that must be
// tried again. It takes over the game's turn, which lasts until the room's changes to them are stored.
func (l *Ledger) borrow() (answered bool) {
	k := l.keeper
	data, why := host.SaveData(nil), ErrClosed
	if l.wantsLoan() {
		data, why = l.load(k.ctx, host.GameSave, storage.Game, host.GameKey, insisting)
	}
	loan := &host.Loan{Data: data}
	if why != nil {
		k.endGameTurn()
		loan.Err = why
	}
	if why == errDown || why == errBehind || why == errInUse {
		return false
	}
	k.mu.Lock()
	borrower, direct := l.borrower, k.Stepped || l.runner == nil
	l.loan = loan
	if !direct {
		l.tell(host.SaveNews{Lent: loan})
	}
	k.mu.Unlock()
	if direct && borrower != nil {
		l.lendDirectly(borrower, loan)
	}
	return true
}

// lendDirectly runs a room's updates on this goroutine. It closes the ledger if the room has closed, and wants no other loan.
func (l *Ledger) lendDirectly(borrower func(*host.Loan), loan *host.Loan) {
	defer func() {
		l.keeper.mu.Lock()
		defer l.keeper.mu.Unlock()
		if failed := l.loan == loan; failed || l.runner == nil && l.borrower == nil {
			l.close()
		}
	}()
	borrower(loan)
}
