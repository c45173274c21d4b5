package saves_test

import (
	"log/slog"
	"testing"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/saves"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/net"
)

// The room then closes for the first reason, and does not know that it has failed.
func TestAPanicInARoomThatWasJustStoppedStoresNoHalfTick(t *testing.T) {
	var room *runner.Room
	ticks := game.NewRoomSave[int]("ticks")
	kind, err := game.Internals(host.Door{}).Compile(game.Type{Name: "hall", Saves: []game.AnySave{ticks}, Setup: func(r *game.Room) {
		r.OnUpdate(0, func() {
			*ticks.Of(r)++
			if r.Tick() == 3 {
				room.Stop(host.ErrShutdown)
				panic("boom")
			}
		})
	}})
	if err != nil {
		t.Fatal(err)
	}
	memory, log := storage.NewMemory(), slog.New(slog.DiscardHandler)
	keeper := saves.New(saves.Config{Store: memory, Exchange: exchange.New("node", nil), Log: log, Stepped: true})
	ledger := keeper.Ledger(saves.Room{Type: kind, Name: "oak", Log: log, LoadTime: saves.LeaseTime})
	room = runner.New(runner.Config{Type: kind, Room: host.Config{Log: log, Context: t.Context()}, Transport: &net.Poller{}, Ledger: ledger})
	room.Open()
	for room.Ending() == nil {
		room.Tick()
	}
	keeper.Step()
	if stored, _ := memory.Get(storage.Room("hall/oak"), "ticks"); string(stored.Data) != "2" {
		t.Errorf("the store has %q ticks, want 2", stored.Data)
	}
}
