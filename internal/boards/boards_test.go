package boards

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/storage"
)

var sums = Spec{Board: storage.Board{Name: "sums"}, Keep: storage.Sum}

func TestSeasonsFollowUTC(t *testing.T) {
	for _, c := range []struct {
		at     string
		period Period
		back   int
		want   string
	}{
		{"2027-03-01T00:30:00+01:00", Daily, 0, "2027-02-28"},
		{"2027-03-01T00:00:00Z", Daily, 1, "2027-02-28"},
		{"2027-01-03T23:59:59Z", Weekly, 0, "2026-W53"},
		{"2027-01-04T00:00:00Z", Weekly, 0, "2027-W01"},
		{"2027-01-04T00:00:00Z", Weekly, 2, "2026-W52"},
		{"2027-03-31T12:00:00Z", Monthly, 1, "2027-02"},
		{"2027-01-31T12:00:00Z", Monthly, 2, "2026-11"},
		{"2027-01-31T12:00:00Z", AllTime, 0, ""},
	} {
		at, _ := time.Parse(time.RFC3339, c.at)
		if got := (Spec{Period: c.period, Back: c.back}).At(at).Season; got != c.want {
			t.Errorf("%+v is in the season %q", c, got)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	for typed, want := range map[string]string{
		`<img src=x onerror="a()">&amp;`:    `<img src=x onerror="a()">&amp;`,
		" two\nlines\x00\x1b\u202e ":        "two lines",
		"\u200b \u3164":                     "",
		"Z" + strings.Repeat("\u0301", 200): "Z" + strings.Repeat("\u0301", 8),
		"bad \xff":                          "bad \uFFFD",
		strings.Repeat("👩‍🚀", 20):           strings.Repeat("👩‍🚀", 11),
	} {
		if got := plainName(typed); got != want {
			t.Errorf("%q became %q", typed, got)
		}
	}
}

func TestRoomsShareATopUntilItAgesOrThisServerScores(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, x := storage.NewMemory(), exchange.New("here", nil)
		r := NewReader(db, slog.New(slog.DiscardHandler), ShareTime)
		r.Serve(x)
		var seen []int
		for _, pass := range []func(){func() {}, func() {}, func() { time.Sleep(ShareTime) }, r.Forget} {
			score := Submission{sums, Score{User: "ann", Value: 1}}.At(time.Now())
			written := db.Write(t.Context(), storage.Batch{Scores: []storage.Score{score}})
			pass()
			top, err := Read.Ask(t.Context(), x, "here", Query{Spec: sums, N: 1})
			if err := errors.Join(written, err); err != nil {
				t.Fatal(err)
			}
			seen = append(seen, top[0].Score)
		}
		if fmt.Sprint(seen) != "[1 1 3 4]" {
			t.Errorf("the reads saw %v", seen)
		}
	})
}
