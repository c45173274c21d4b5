package saves_test

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/saves"
	"github.com/umpire/umpire/internal/storage"
)

func TestAMoveCarriesTheSaveAndAnOutageLeavesThePlayerWhereTheyAre(t *testing.T) {
	cluster(t, func(r rig) {
		ann, bob := r.pair()
		var heard []error
		move := func() {
			ann.Player.Move(game.Destination{Type: "market"}, func(err error) { heard = append(heard, err) })
			r.Run(15 * time.Second)
		}
		first := ann.Player
		pay(ann, bob, 10)
		r.Store.SetDown(true)
		move()
		r.wantEnded(try(r.other, temple, "ann"), "unavailable", "cannot be reached")
		if len(heard) != 1 || heard[0] == nil || first.Left() || ann.Err != nil {
			r.Fatalf("the move gave %v; ann has left: %v, with %v", heard, first.Left(), ann.Err)
		}

		r.Store.SetDown(false)
		pay(ann, bob, 20)
		move()
		if heard[1] != nil || ann.Player == first || purse.Of(ann.Player).Coins != 70 {
			r.Errorf("the move gave %v, and ann has %d coins", heard[1], purse.Of(ann.Player).Coins)
		}
		r.wantStored(70, 130)
	})
}

func TestANamedRoomKeepsItsSave(t *testing.T) {
	chest := game.NewRoomSave[wallet]("chest")
	guild := game.Type{Name: "guild", TickRate: 10, Saves: []game.AnySave{purse, chest}, Setup: func(r *game.Room) {
		chest.Of(r).Note += "+"
		r.OnJoin(func(p *game.Player) {
			purse.Of(p).Coins--
			chest.Of(r).Coins++
		})
	}}
	synctest.Test(t, func(t *testing.T) {
		servers := gametest.Cluster(t, 2, umpire.Config{}, guild)
		r := rig{t, servers[0], servers[1], storage.MemoryOf(servers[0].Store)}
		visit := func(s *gametest.Server, name string) error {
			room, err := s.OpenRoom(t.Context(), game.Destination{Type: "guild", Name: name})
			if err == nil {
				s.Join(bot.Options{Room: room.ID}, gametest.As("ann", nil)).Player.Room().Close("")
				r.Run(500 * time.Millisecond)
			}
			return err
		}
		// A server that was killed still holds it at first.
		_, err := r.memory.Acquire(t.Context(), storage.Claim{Owner: storage.Room("guild/oak"), Names: []string{"chest"}, Holder: "gone/room", TTL: saves.LeaseTime})
		if err := errors.Join(err, visit(r.Server, "oak"), visit(r.other, "oak"), visit(r.other, "elm"), visit(r.other, "")); err != nil {
			t.Fatal(err)
		}
		r.Store.SetDown(true)
		if refusal, _ := errors.AsType[*game.Error](visit(r.Server, "oak")); refusal == nil || refusal.Code != "unavailable" {
			t.Errorf("with the database down, the room's opener got %v", refusal)
		}
		r.Store.SetDown(false)
		r.Run(3 * time.Second)
		if got := fmt.Sprint(gametest.Saved(r.Store, chest, "guild/oak"), gametest.Saved(r.Store, chest, "guild/elm")); got != "{2 ++} {1 +}" {
			t.Errorf("the chests are %s", got)
		}
		r.wantStored(96, 100)
	})
}
