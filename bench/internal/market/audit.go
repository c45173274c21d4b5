package market

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/store"
)

// books are a wallet with its trades by id.
type books struct {
	Coins     int
	Paid, Got map[string]int
}

func tradesIn(list string) map[string]int {
	trades := map[string]int{}
	for entry := range strings.FieldsSeq(list) {
		id, text, _ := strings.Cut(entry, "=")
		coins, _ := strconv.Atoi(text) // a damaged entry counts as 0, and unbalances the books
		trades[id] += coins
	}
	return trades
}

// readWallets returns every trader's wallet, and the fund, as the database has them.
func readWallets(ctx context.Context, database string, traders int) (map[string]books, error) {
	db, err := storage.Open(ctx, store.At(database), storage.Options{Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	wallets := map[string]books{}
	owners := map[string]storage.Owner{"fund": storage.Game}
	for i := range traders {
		owners[userName(i)] = storage.Account(userName(i))
	}
	for name, owner := range owners {
		rows, err := db.Read(ctx, owner)
		w := wallet{Coins: startingCoins}
		for _, row := range rows { // there is at most one
			err = json.Unmarshal(row.Data, &w)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the wallet of %s: %w", name, err)
		}
		wallets[name] = books{w.Coins, tradesIn(w.Paid), tradesIn(w.Got)}
	}
	return wallets, nil
}

// audit checks each trade's two sides against each other, each balance against its trades, and each commit against its payer.
func (r *Result) audit(wallets map[string]books, confirmed map[string][]string) {
	surplus := func(coins int) {
		r.CoinsDuplicated += max(coins, 0)
		r.CoinsLost += max(-coins, 0)
	}
	trades := map[string]int{} // what was got, less what was paid
	for user, w := range wallets {
		expected := startingCoins
		for id, coins := range w.Paid {
			trades[id] -= coins
			expected -= coins
		}
		for id, coins := range w.Got {
			trades[id] += coins
			expected += coins
		}
		surplus(w.Coins - expected)
		for _, id := range confirmed[user] {
			r.Commits++
			if w.Paid[id] == 0 {
				r.CommitsLost++
			}
		}
	}
	for _, coins := range trades {
		surplus(coins)
	}
	r.Trades = len(trades)
}

// auditAccepted counts the trades that are missing on both sides, unless a server died or froze at about that time.
func (r *Result) auditAccepted(wallets map[string]books, accepted []acceptance, losses []span) {
	for _, trade := range accepted {
		if slices.ContainsFunc(losses, func(s span) bool { return trade.asked.After(s.from) && trade.asked.Before(s.to) }) {
			continue
		}
		r.TradesOwed++
		if wallets[trade.payer].Paid[trade.id] == 0 {
			r.TradesLost++
		}
	}
}
