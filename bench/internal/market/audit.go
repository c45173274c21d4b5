package market

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"

	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/store"
)

// readWallets returns every trader's wallet as the database has it.
func readWallets(ctx context.Context, database string, traders int) (map[string]wallet, error) {
	db, err := storage.Open(ctx, store.At(database), storage.Options{Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	wallets := map[string]wallet{}
	for i := range traders {
		rows, err := db.Read(ctx, storage.Account(userName(i)))
		w := wallet{Coins: startingCoins}
		if row, stored := rows["purse"]; stored {
			err = json.Unmarshal(row.Data, &w)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the wallet of %s: %w", userName(i), err)
		}
		wallets[userName(i)] = w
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
