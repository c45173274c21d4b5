package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/pgtest"
	"github.com/umpire/umpire/internal/storage"
	"github.com/umpire/umpire/store"
)

func init() {
	register("leaderboard", "the top 100 and a rank among a million rows, on SQLite and Postgres", runLeaderboard)
}

type boardFigures struct {
	Rows        int     `json:"rows"`
	FillSeconds float64 `json:"fill_seconds"`
	TopP50      float64 `json:"top_100_p50_ms"`
	TopP99      float64 `json:"top_100_p99_ms"`
	RankP50     float64 `json:"rank_p50_ms"` // with five on each side
	RankP99     float64 `json:"rank_p99_ms"`
	SubmitP50   float64 `json:"submit_p50_ms"` // of one score, until it is durable
	WrongRanks  int     `json:"wrong_ranks"`
}

func runLeaderboard(args []string) error {
	flags := flag.NewFlagSet("leaderboard", flag.ExitOnError)
	rows := flags.Int("rows", 1_000_000, "users on the board")
	seed := flags.Uint64("seed", 1, "of the scores, and of who is asked about")
	only := flags.String("only", "", "sqlite or postgres; by default both")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *rows < 100 || flags.NArg() > 0 || !slices.Contains([]string{"", "sqlite", "postgres"}, *only) {
		return fmt.Errorf("want -rows of at least 100, -seed, and -only with sqlite or postgres; got %q", args)
	}
	figures := map[string]boardFigures{}
	for name, with := range map[string]func(func(string) error) error{"sqlite": withSQLite, "postgres": withPostgres} {
		if *only != "" && *only != name {
			continue
		}
		err := with(func(location string) (err error) {
			figures[name], err = measureBoard(store.At(location), *rows, rand.New(rand.NewPCG(*seed, 0)))
			return err
		})
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	err := printJSON(figures)
	for name, f := range figures {
		if f.WrongRanks > 0 || f.TopP50 >= 10 || f.RankP50 >= 100 {
			err = errors.Join(err, fmt.Errorf("%s: a rank was wrong, or the median is not under 10 ms for the top and 100 ms for a rank", name))
		}
	}
	return err
}

func withSQLite(use func(location string) error) error {
	dir, err := os.MkdirTemp("", "umpire-leaderboard-")
	if err != nil {
		return err
	}
	return errors.Join(use(filepath.Join(dir, "game.db")), os.RemoveAll(dir))
}

func withPostgres(use func(location string) error) error {
	server, err := pgtest.Start(0)
	if err != nil {
		return err
	}
	url, err := server.NewDatabase()
	if err == nil {
		err = use(url)
	}
	return errors.Join(err, server.Close())
}

// fillBoard submits a score for each user. A third tie on ten values, a third are dense, and a third are spread thin.
func fillBoard(ctx context.Context, source umpire.Store, rows int, random *rand.Rand) (scores []int, err error) {
	db, err := storage.Open(ctx, source, storage.Options{Log: slog.Default()})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	for len(scores) < rows {
		var batch []storage.Score
		for len(batch) < 10_000 && len(scores) < rows {
			user, value := strconv.Itoa(len(scores)), random.IntN([]int{10, 100_000, 1 << 28}[len(scores)%3])
			batch = append(batch, storage.Score{Board: storage.Board{Name: "points"}, User: user, Name: "Player " + user, Value: int64(value), At: time.Now()})
			scores = append(scores, value)
		}
		if err := db.Write(ctx, storage.Batch{Scores: batch}); err != nil {
			return nil, err
		}
	}
	return scores, nil
}

// measureBoard times a server's public calls, and checks each rank against the sorted scores.
func measureBoard(source umpire.Store, rows int, random *rand.Rand) (f boardFigures, err error) {
	ctx, began := context.Background(), time.Now()
	scores, err := fillBoard(ctx, source, rows, random)
	if err != nil {
		return f, err
	}
	f.Rows, f.FillSeconds = rows, time.Since(began).Round(time.Second/10).Seconds()
	server, err := umpire.NewServer(umpire.Config{Store: source}, game.Type{Name: "none"})
	if err != nil {
		return f, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	board, sorted := server.Leaderboard(game.NewLeaderboard("points", game.Ranking{})), slices.Sorted(slices.Values(scores))

	var found []game.Standing
	timed := func(call func() error) (p50, p99 float64) {
		times := make([]float64, 300)
		for i := range times {
			began := time.Now()
			err = errors.Join(err, call())
			times[i] = float64(time.Since(began).Microseconds()) / 1000
			for _, s := range found {
				user, _ := strconv.Atoi(s.User) // fillBoard wrote it
				if notAbove, _ := slices.BinarySearch(sorted, scores[user]+1); s.Rank != rows-notAbove+1 {
					f.WrongRanks++
				}
			}
		}
		slices.Sort(times)
		return times[len(times)/2], times[len(times)*99/100]
	}
	expect := func(least int, standings []game.Standing, err error) error {
		found = standings
		if err == nil && len(found) < least {
			return fmt.Errorf("a read found %d standings, and not %d", len(found), least)
		}
		return err
	}
	f.TopP50, f.TopP99 = timed(func() error {
		standings, err := board.Top(ctx, 100)
		return expect(100, standings, err)
	})
	f.RankP50, f.RankP99 = timed(func() error {
		user := strconv.Itoa(random.IntN(rows))
		standings, err := board.Around(ctx, user, 5)
		if err == nil && !slices.ContainsFunc(standings, func(s game.Standing) bool { return s.Me && s.User == user }) {
			err = fmt.Errorf("the standings around %s leave them out", user)
		}
		return expect(6, standings, err)
	})
	found = nil
	f.SubmitP50, _ = timed(func() error {
		return board.Submit(ctx, game.Score{User: strconv.Itoa(random.IntN(rows)), Value: random.IntN(1 << 28)})
	})
	return f, err
}
