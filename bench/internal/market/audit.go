package market

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"

	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/store"
)

// readWallets returns every trader's wallet, and the fund, as the database has them.
func readWallets(ctx context.Context, database string, traders int) (map[string]wallet, error) {
	db, err := storage.Open(ctx, store.At(database), storage.Options{Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	wallets := map[string]wallet{}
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
		wallets[name] = w
	}
	return wallets, nil
}

// audit checks each trade's two sides against each other, each balance against its trades, and each commit against its payer.
func (r *Result) audit(wallets map[string]wallet, confirmed map[string][]string) {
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
func (r *Result) auditAccepted(wallets map[string]wallet, accepted []acceptance, losses []span) {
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
