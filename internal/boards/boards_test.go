package boards

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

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
		`<img src=x onerror="a()">&amp;`: `<img src=x onerror="a()">&amp;`,
		" two\nlines\x00\x1b\u202e ":     "two lines",
		"bad \xff":                       "bad \uFFFD",
		strings.Repeat("👩‍🚀", 20):        strings.Repeat("👩‍🚀", 11),
	} {
		if got := plainName(typed); got != want {
			t.Errorf("%q became %q", typed, got)
		}
	}
}

// started runs a test on a keeper whose database is down.
func started(t *testing.T, test func(t *testing.T, k *Keeper, db *storage.Memory, stop func(context.Context) error)) {
	synctest.Test(t, func(t *testing.T) {
		db := storage.NewMemory()
		db.SetDown(true)
		k := New(db, slog.New(slog.DiscardHandler))
		stop := k.Start()
		defer func() { _ = stop(within(t, time.Second)) }()
		test(t, k, db, stop)
	})
}

func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

func add(t *testing.T, k *Keeper, spec Spec, score Score) {
	t.Helper()
	if _, err := k.Add(spec, score); err != nil {
		t.Fatal(err)
	}
}

func wantTop(t *testing.T, k *Keeper, spec Spec, want string) {
	t.Helper()
	entries, err := k.Read(t.Context(), Query{Spec: spec, N: 1})
	if err != nil || len(entries) != 1 || fmt.Sprint(entries[0].User, " ", entries[0].Score) != want {
		t.Errorf("the board has %v and %v, want %s", entries, err, want)
	}
}

func TestScoresCountOnceThroughOutagesAndLostAnswers(t *testing.T) {
	started(t, func(t *testing.T, k *Keeper, db *storage.Memory, _ func(context.Context) error) {
		latest := Spec{Board: storage.Board{Name: "latest"}, Keep: storage.Latest}
		db.SetDelay(130 * time.Millisecond)
		for i := range 1000 {
			if i%100 == 50 {
				db.SetDown(i%200 == 50)
				db.LoseAnswers(2)
			}
			add(t, k, sums, Score{User: "ann", Value: 1})
			add(t, k, sums, Score{User: "ann", Value: 1000, ID: strconv.Itoa(i / 10)})
			add(t, k, latest, Score{User: "ann", Value: 1, ID: strconv.Itoa(i)})
			add(t, k, latest, Score{User: "ann", Value: -i})
			time.Sleep(50 * time.Millisecond)
		}
		time.Sleep(time.Minute)
		if waiting, _ := k.Backlog(); waiting != 0 {
			t.Errorf("%d scores still wait", waiting)
		}
		wantTop(t, k, sums, "ann 101000")
		wantTop(t, k, latest, "ann -999")
	})
}

func TestTheQueueIsBoundedAndOneUserCannotFillIt(t *testing.T) {
	started(t, func(t *testing.T, k *Keeper, db *storage.Memory, _ func(context.Context) error) {
		for range MostWaiting + 1 {
			add(t, k, sums, Score{User: "ann", Value: 1})
		}
		waiting, _ := k.Backlog()
		if waiting > 2 {
			t.Fatalf("one user has %d scores waiting", waiting)
		}
		for range MostWaiting - waiting {
			add(t, k, sums, Score{User: "bob", Value: 1, ID: "again"})
		}
		_, err := k.Add(sums, Score{User: "cy", Value: 1})
		if _, refused := k.Backlog(); !errors.Is(err, ErrUnavailable) || refused != 1 {
			t.Errorf("a full queue gave %v, and counts %d refused", err, refused)
		}
		db.SetDown(false)
		time.Sleep(time.Second)
		wantTop(t, k, sums, "ann 65537")
	})
}

func TestStoppingWaitsForTheDatabaseAndCountsWhatIsLeft(t *testing.T) {
	started(t, func(t *testing.T, k *Keeper, db *storage.Memory, stop func(context.Context) error) {
		add(t, k, sums, Score{User: "ann", Value: 3})
		if err := stop(within(t, time.Second)); err == nil || !strings.Contains(err.Error(), "1 scores") {
			t.Errorf("stopping with no database gave %v", err)
		}
		time.AfterFunc(2*time.Second, func() { db.SetDown(false) })
		if err := stop(within(t, 5*time.Second)); err != nil {
			t.Error(err)
		}
		wantTop(t, k, sums, "ann 3")
	})
}
