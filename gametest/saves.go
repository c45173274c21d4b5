package gametest

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/savedata"
	"github.com/umpire/umpire/internal/saves"
	"github.com/umpire/umpire/internal/storage"
)

// A Save is a game.Save, RoomSave or GameSave of a T. Its owner is a
// user for the first, "type/name" for the second, and "" for the last.
type Save[T any] interface {
	game.AnySave
	// Initial returns the value that the save has until it is first stored.
	Initial() T
}

// Saved returns a save as the database has it, upgraded as a room would, or its initial value if it has none.
func Saved[T any](store *Store, save Save[T], owner string) T {
	declared := games.Save(save)
	stored, _ := store.memory.Get(ownerOf(declared, owner), declared.Name)
	data, err := declared.Load(stored.Version, stored.Data)
	must(declared, err)
	value, err := savedata.Decode[T](data)
	must(declared, err)
	return *value
}

// PutSave sets a save in the database, whoever holds it. To test an upgrade,
// declare the save a second time as it once was, and put a value of that.
func PutSave[T any](store *Store, save Save[T], owner string, value T) {
	declared := games.Save(save)
	data, err := json.Marshal(&value)
	must(declared, err)
	store.memory.Put(ownerOf(declared, owner), declared.Name, storage.Value{Version: declared.Version, Data: data})
}

func must(save host.Save, err error) {
	if err != nil {
		panic(fmt.Sprintf("gametest: the save %q: %v", save.Name, err))
	}
}

func ownerOf(save host.Save, owner string) storage.Owner {
	switch save.Kind {
	case host.AccountSave:
		return storage.Account(owner)
	case host.RoomSave:
		return storage.Room(owner)
	default:
		return storage.Game
	}
}

// openLedger gives a stepped room its ledger, if it has saves or leaderboards. The stepped rooms
// of one store share a keeper, as on one server, so they hand saves to each other.
func (r *Room) openLedger(name string, log *slog.Logger) {
	if r.Store.keeper == nil {
		r.Store.keeper = saves.New(saves.Config{Store: r.Store.memory, Exchange: exchange.New("test", nil), Log: log, Stepped: true})
	}
	r.ledger = r.Store.keeper.Ledger(saves.Room{Type: r.kind, Name: name, Log: log, LoadTime: time.Second, Yield: r.yield})
}

// yield is saves.Room.Yield. Each client of a stepped room counts as an account.
func (r *Room) yield(key string) (kept bool) {
	kept = r.kind.OneSeat.Keeps(false, true)
	if !kept {
		r.runner.Submit(runner.Kick{Key: key, Why: host.ErrReplaced})
	}
	r.Sync()
	r.Step()
	return kept
}

// writeSaves stores what the last tick changed, if the database is up.
func (r *Room) writeSaves() {
	if r.ledger != nil {
		r.Store.keeper.Step()
	}
}

// loadSaves loads the saves of a client that asks for a new seat.
func (r *Room) loadSaves(join *host.Join) (why *host.CloseError) {
	if !join.Resuming {
		join.Saves, why = r.ledger.Load(r.ctx, join.User, join.Key)
	}
	return why
}
