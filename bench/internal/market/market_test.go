//go:build services

package market

import (
	"io"
	"log"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if !IsNode() {
		m.Run()
	} else if err := Serve(); err != nil {
		log.Fatal(err)
	}
}

func TestTheBooksBalanceUnlessTheStoreHasAFlaw(t *testing.T) {
	for _, flaw := range []string{"", "forgetful"} {
		t.Run(flaw, func(t *testing.T) {
			t.Parallel()
			r, err := Run(t.Context(), Options{Seed: 1, Players: 100, Calm: 3 * time.Second, Flaw: flaw, Log: io.Discard})
			if err != nil {
				t.Fatal(err)
			}
			caught := r.CoinsLost > 0 && r.CoinsDuplicated > 0 && r.CommitsLost > 0 && r.TradesLost > 0 && r.Err() != nil
			if flaw == "" && r.Err() != nil || flaw != "" && !caught || r.TickP50 <= 0 || r.Transactions == 0 {
				t.Errorf("got %+v", r)
			}
		})
	}
}
