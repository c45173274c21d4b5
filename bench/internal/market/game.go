// Package market is `bench saves`: bots trade coins among the rooms of three server processes,
// on real Redis and Postgres, while those are killed and frozen. Then the books are checked.
package market

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/loopback"
	"github.com/umpire/umpire/metrics"
	"github.com/umpire/umpire/store"
)

const (
	startingCoins = 1000
	hallSize      = 25 // players, on average
)

// A wallet has each side of a trade by the trade's id, so that a loss cannot hide behind a duplicate.
// The lists grow for the whole run, so they are text, which costs a tick far less to watch than a map does.
type wallet struct {
	Coins     int
	Paid, Got string // "id=coins " for each trade
}

// An offer gives coins to another player of the room, or to the whole game's fund.
type offer struct {
	ID    string
	Coins uint8
	To    uint16 // chooses among the others
}

var (
	purse  = game.NewSave[wallet]("purse", game.Initial(wallet{Coins: startingCoins}))
	fund   = game.NewGameSave[wallet]("fund", game.Initial(wallet{Coins: startingCoins}))
	trade  = game.NewRequest[offer, bool]("trade")
	donate = game.NewRequest[offer, bool]("donate")
	buy    = game.NewRequest[offer, bool]("buy")

	hall = game.Type{
		Name: "hall", MaxPlayers: 2 * hallSize, FramesPerSync: 6, Schema: game.Schema{trade, buy, donate}, Saves: []game.AnySave{purse, fund},
		Setup: func(r *game.Room) {
			trade.Handle(r, func(c *game.Call, o offer) (bool, error) {
				err := pay(c.Player, o)
				return err == nil, err
			})
			donate.HandleLater(r, func(c *game.Call, o offer, reply func(bool, error)) {
				from, paid := c.Player, false
				fund.Update(r, func(f *wallet) { paid = transfer(purse.Of(from), f, o) == nil }, func(err error) { reply(paid && err == nil, nil) })
			})
			buy.HandleLater(r, func(c *game.Call, o offer, reply func(bool, error)) {
				if err := pay(c.Player, o); err != nil {
					reply(false, err)
					return
				}
				r.Commit(func(err error) { reply(err == nil, nil) })
			})
		},
	}
)

func pay(from *game.Player, o offer) error {
	players := from.Room().Players()
	to := players[int(o.To)%len(players)]
	return transfer(purse.Of(from), purse.Of(to), o)
}

func transfer(payer, payee *wallet, o offer) error {
	coins := int(o.Coins)
	if payer == payee || payer.Coins < coins {
		return &game.Error{Message: "no deal"}
	}
	payer.Coins -= coins
	payee.Coins += coins
	entry := fmt.Sprintf("%s=%d ", o.ID, coins)
	payer.Paid += entry
	payee.Got += entry
	return nil
}

// IsNode reports whether this process is one of the servers that [Run] starts.
func IsNode() bool { return loopback.IsNode() }

// Serve runs one of those servers. Its last arguments are the database, the inspector's address and the flaw.
func Serve() error {
	args := os.Args[len(os.Args)-3:]
	config := umpire.Config{
		Store: withFlaw(store.At(args[0]), args[2]), Inspect: args[1], Metrics: metrics.New(),
		Auth: byToken, DrainTimeout: 2 * time.Second, Log: slog.New(slog.DiscardHandler),
	}
	return loopback.Serve(config, hall)
}

func userName(i int) string { return fmt.Sprint("trader", i) }

// byToken takes the bots at their word.
func byToken(_ context.Context, login umpire.Login) (umpire.Identity, error) {
	return umpire.Identity{User: login.Token}, nil
}
