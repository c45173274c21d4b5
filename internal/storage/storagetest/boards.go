package storagetest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"

	"github.com/umpire/umpire/internal/storage"
)

func keeping(a, b server) {
	sums, last, spring := storage.Board{Name: "sums"}, storage.Board{Name: "last"}, storage.Board{Name: "points", Season: "spring"}
	for i, value := range []int64{5, 9, -2, 7} {
		a.submit(score(points, storage.Best, "ann", value, i), score(laps, storage.Best, "ann", value, i),
			score(sums, storage.Sum, "ann", value, i), score(last, storage.Latest, "ann", value, i))
	}
	a.submit(score(last, storage.Latest, "ann", 100, -1)) // it was made first, and waited
	a.submit(score(laps, storage.Best, "bob", 3, 0), score(spring, storage.Best, "bob", 1, 0))
	a.submit(score(sums, storage.Sum, "bob", storage.MaxScore, 0), score(sums, storage.Sum, "bob", storage.MaxScore, 1))
	b.want("the best", b.top(points, 9), "1 ann 9")
	b.want("the lowest", b.top(laps, 9), "1 ann -2, 2 bob 3")
	b.want("sums", b.top(sums, 9), "1 bob 9007199254740991, 2 ann 19")
	b.want("the latest", b.top(last, 9), "1 ann 7")
	b.want("a season", b.top(spring, 9), "1 bob 1")
	b.want("no board, no entry and none asked for", b.top(storage.Board{Name: "none"}, 9)+b.around(points, "bob", 1)+b.top(points, 0), "")

	for i, name := range [][2]string{{"007", "007"}, {"", "007"}, {"<b>'); --", "<b>'); --"}, {"a\x00\xff", "a\uFFFD\uFFFD"}} {
		worse := score(points, storage.Best, "ann", 0, 10+i)
		worse.Name = name[0]
		a.submit(worse)
		entries, err := b.Top(b.t.Context(), points, 1)
		b.check(err)
		b.want("the name, and when the score was reached", []any{entries[0].Name, entries[0].At.Sub(longAgo)}, "["+name[1]+" 1s]")
	}
}

func scoresOnce(a, b server) {
	win := score(points, storage.Sum, "ann", 3, 1)
	a.submit(win, win, score(points, storage.Sum, "bob", 1, 1), score(laps, storage.Sum, "ann", 1, 1))
	b.submit(win, score(points, storage.Sum, "ann", 4, 2))
	b.want("the boards", b.top(points, 9)+"; "+b.top(laps, 9), "1 ann 7, 2 bob 1; 1 ann 1")
	win.Board.Season = "next" // the retry came after midnight
	a.submit(win)
	b.want("the next season", b.top(win.Board, 9), "")
}

func scoresInABatch(a, b server) {
	h, win := a.take(claim("ann", "a", "bag")), score(points, storage.Sum, "ann", 3, 1)
	win.ID = ""
	batch := storage.Batch{Writer: "room", Seq: 1, Writes: []storage.Write{h.set("bag", "1")}, Scores: []storage.Score{win, win}}
	a.check(a.Write(a.t.Context(), batch))
	a.check(a.Write(a.t.Context(), batch))
	a.release(h)
	batch.Seq++
	a.wantLost(a.Write(a.t.Context(), batch), h)
	b.want("the board", b.top(points, 9), "1 ann 6")
}

func ties(a, b server) {
	for _, s := range []struct {
		user          string
		value, second int
	}{{"ann", 9, 5}, {"cy", 5, 1}, {"bob", 5, 2}, {"Zed", 5, 3}, {"amy", 5, 3}, {"di", 2, 0}, {"ed", 2, 1}, {"flo", -1, 0}} {
		a.submit(score(points, storage.Best, s.user, int64(s.value), s.second))
	}
	b.want("the top", b.top(points, 3), "1 ann 9, 2 cy 5, 2 bob 5")
	b.want("from amid a tie", b.around(points, "di", 2), "2 Zed 5, 2 amy 5, 6 di 2, 6 ed 2, 8 flo -1")
	b.want("the first", b.around(points, "ann", 1), "1 ann 9, 2 cy 5")
	b.want("the last", b.around(points, "flo", 1), "6 ed 2, 8 flo -1")
	b.want("alone", b.around(points, "amy", 0), "2 amy 5")
}

// randomRanks checks ranks against counting, while scores move between magnitudes and users are deleted.
func randomRanks(a, b server) {
	random, now := rand.New(rand.NewPCG(1, 2)), map[string]int64{}
	for round := range 3 {
		var scores []storage.Score
		for i := range 250 {
			user, value := strconv.Itoa(random.IntN(200)+round), int64(1)<<random.IntN(53)+random.Int64N(3)-1
			value *= 1 - 2*random.Int64N(2)
			now[user] = value
			scores = append(scores, score(points, storage.Latest, user, value, 1000*round+i), score(laps, storage.Latest, user, value, 1000*round+i))
		}
		a.submit(scores...)
	}
	users := slices.Sorted(maps.Keys(now))
	for _, user := range users[:10] {
		a.check(a.Delete(a.t.Context(), user))
		delete(now, user)
	}
	for _, board := range []storage.Board{points, laps} {
		entries, err := b.Top(b.t.Context(), board, 1000)
		b.check(err)
		b.want("the entries", len(entries), strconv.Itoa(len(now)))
		for i := 0; i < len(entries); i += 3 {
			b.want("around an entry", b.around(board, entries[i].User, 2), b.list(entries[max(i-2, 0):min(i+3, len(entries))], nil))
		}
		for _, e := range entries {
			rank := 1
			for _, other := range now {
				if other < e.Score && board.LowestFirst || other > e.Score && !board.LowestFirst {
					rank++
				}
			}
			b.want("the rank and score of "+e.User, []any{e.Rank, e.Score}, fmt.Sprint([]any{rank, now[e.User]}))
		}
	}
}

func contendedScores(a, b server) {
	var submitters sync.WaitGroup
	for i, s := range []server{a, b, a, b} {
		submitters.Go(func() {
			for n := range 10 {
				shared, own := score(points, storage.Sum, "bob", 1, n), score(points, storage.Sum, "ann", 1, 100*i+n)
				if err := s.count(shared, own); err != nil {
					s.t.Error(err)
				}
			}
		})
	}
	submitters.Wait()
	a.want("the board", a.top(points, 9), "1 ann 40, 2 bob 10")
}
