package store_test

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/describe"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/store"
)

// The databases in testdata were written by this game, so its names and types must stay.

type Profile struct {
	Visits int
	Title  string
}

var (
	profile = game.NewSave[Profile]("profile")
	opened  = game.NewRoomSave[int]("opened")
	total   = game.NewGameSave[int]("total")
	visits  = game.NewLeaderboard("visits", game.Ranking{Keep: game.Sum})
	laps    = game.NewLeaderboard("laps", game.Ranking{LowestFirst: true, Seasons: game.Monthly})
	visit   = game.NewRequest[string, string]("visit")

	inn = game.Type{Name: "inn", Schema: game.Schema{visit}, Saves: []game.AnySave{profile, opened, total}, Leaderboards: []*game.Leaderboard{visits}, Setup: func(r *game.Room) {
		*opened.Of(r)++
		// The reply comes when all is stored.
		visit.HandleLater(r, func(c *game.Call, title string, reply func(string, error)) {
			mine := profile.Of(c.Player)
			mine.Visits++
			mine.Title += title
			said := fmt.Sprint(*mine)
			visits.Submit(r, game.Score{User: c.Player.User, Name: mine.Title, Value: 1}, nil)
			total.Update(r, func(n *int) { *n++ }, func(err error) { reply(said, err) })
		})
	}}
)

const asGame = "UMPIRE_TEST_AS_GAME"

// TestMain is also a game's main, which serves its own folder.
func TestMain(m *testing.M) {
	if os.Getenv(asGame) == "" {
		os.Exit(m.Run())
	}
	config := umpire.Config{Store: store.At("data/game.db"), Auth: servertest.ByToken, Log: slog.New(slog.DiscardHandler)}
	addr, err := config.ParseFlags(flag.NewFlagSet("inn", flag.ExitOnError), os.Args[1:])
	if err == nil {
		err = umpire.ListenAndServe(context.Background(), addr, os.DirFS("."), config, inn)
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A folder is where a game is run.
type folder struct {
	t   *testing.T
	dir string
	env []string
}

func (f folder) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	check(f.t, err)
	cmd := exec.CommandContext(f.t.Context(), self, args...)
	cmd.Dir, cmd.Env = f.dir, append(append(os.Environ(), asGame+"=1", "DATABASE_URL=", "PORT=127.0.0.1:0"), f.env...)
	return cmd
}

func (f folder) want(succeeds bool, words string, args ...string) {
	f.t.Helper()
	out, err := f.command(args...).CombinedOutput()
	if said := strings.Join(strings.Fields(string(out)), " "); (err == nil) != succeeds || !strings.Contains(said, words) || strings.Contains(said, "hunter") {
		f.t.Errorf("%q ended with %v and said %s", args, err, said)
	}
}

// serve starts the game, and checks where it says that its data is.
func (f folder) serve(file string, args ...string) (url string, kill func()) {
	f.t.Helper()
	cmd := f.command(args...)
	out, err := cmd.StdoutPipe()
	check(f.t, err)
	check(f.t, cmd.Start())
	kill = func() { _, _ = cmd.Process.Kill(), cmd.Wait() } // it fails by being killed
	f.t.Cleanup(kill)
	lines := bufio.NewScanner(out)
	if lines.Scan(); !strings.HasPrefix(lines.Text(), "Data in /") || !strings.HasSuffix(lines.Text(), file) {
		f.t.Fatalf("the game said %q", lines.Text())
	}
	lines.Scan()
	return strings.TrimPrefix(lines.Text(), "Serving at ") + umpire.Mount, kill
}

// wantVisit joins, visits and stays.
func wantVisit(t *testing.T, url string, options bot.Options, title, want string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	options.Type = "inn"
	c, err := bot.Dial(ctx, url, options)
	check(t, err)
	t.Cleanup(c.Leave)
	reply := bot.Ask(c.Room(), visit, title)
	check(t, c.Until(ctx, func() bool { return reply.Done }))
	if reply.Err != nil || reply.Value != want {
		t.Errorf("the visit gave %q and %v, want %q", reply.Value, reply.Err, want)
	}
}

func TestAnOperatorsDay(t *testing.T) {
	t.Parallel()
	f, ann := folder{t: t, dir: t.TempDir()}, bot.Options{Token: "ann"}
	f.want(false, "no such file", "data", "export", "ann")
	folder{t, f.dir, []string{describe.Variable + "=" + filepath.Join(t.TempDir(), "types")}}.want(true, "")
	if made, _ := os.ReadDir(f.dir); len(made) > 0 {
		t.Fatalf("a command or `umpire gen` made %v", made)
	}

	url, kill := f.serve("/data/game.db")
	wantVisit(t, url, ann, "Ann", "{1 Ann}")
	f.want(true, `"data": { "Visits": 1, "Title": "Ann" } } }, "scores": [ { "board": "visits", "rank": 1, "name": "Ann"`, "data", "export", "ann")
	f.want(true, `{ "total": { "version": 1, "data": 1 } }`, "data", "read", "game")
	export, err := f.command("data", "export", "ann").Output()
	check(t, errors.Join(err, os.WriteFile(filepath.Join(f.dir, "ann.json"), export, 0o600)))
	f.want(true, "Copied", "data", "backup", "last night.db")
	for _, name := range []string{"data/game.db", "data/game.db-wal", "data/game.db-shm", "last%20night.db"} {
		if response, _ := servertest.Get(t, strings.TrimSuffix(url, umpire.Mount)+"/"+name); response.StatusCode != http.StatusNotFound {
			t.Errorf("%s is answered with %s", name, response.Status)
		}
	}
	// Had those requests cost the game its lock, this command would take the log away as it closed.
	f.want(false, `nothing about the user "Ann"`, "data", "export", "Ann")
	wantVisit(t, url, bot.Options{Token: "bob"}, "Bob", "{1 Bob}")

	kill()
	url, _ = f.serve("/data/game.db")
	wantVisit(t, url, bot.Options{Token: "bob"}, "", "{2 Bob}")
	f.want(true, "Saves: 1. Scores: 1.", "data", "delete", "ann")
	f.want(false, "none was deleted", "data", "delete", "ann")
	f.want(true, "Saves: 1. Scores: 1.", "data", "import", "ann.json")
	f.want(true, `"rank": 2, "name": "Ann", "score": 1`, "data", "export", "ann")
	wantVisit(t, url, ann, "", "{2 Ann}")
	f.want(false, "a room is using the saves", "data", "import", "ann.json")
	f.want(false, "give what `data read` printed", "data", "write", "game", "ann.json")
	check(t, os.WriteFile(filepath.Join(f.dir, "game.json"), []byte(`{"total": {"version": 1, "data": 70}}`), 0o600))
	f.want(true, "Saves: 1.", "data", "write", "game", "game.json")
	f.want(true, `"data": 70`, "data", "read", "game")
	f.want(false, "stop the game first", "data", "copy", "copy.db")

	f.env = []string{`DATABASE_URL="last night.db"`}
	url, _ = f.serve("/last night.db")
	wantVisit(t, url, ann, "", "{2 Ann}")
	f.want(true, `"Title": "Bob"`, "-store", "data/game.db", "data", "export", "bob")
}

func TestAMistypedCommandLineShowsNoPassword(t *testing.T) {
	t.Parallel()
	f := folder{t: t, dir: t.TempDir()}
	f.want(false, "data backup FILE", "data", "export")
	f.want(false, "give any flags, and then", "data", "export", "ann", "-store", "postgres://me:hunter2@localhost")
	f.want(false, "put quotes", "-store", "postgres://me:a", "hunter2")
	f.want(false, "-store before", "postgres://me:hunter2@localhost")
	f.want(false, "postgres://USER:PASSWORD@HOST", "-store", "mysql://me:hunter2@localhost")
}

func TestOnlyThisPackageLinksTheDatabases(t *testing.T) {
	t.Parallel()
	list := func(packages ...string) string {
		out, err := exec.Command("go", append([]string{"list", "-deps"}, packages...)...).Output()
		check(t, err)
		return string(out)
	}
	own, others := list("."), list("..", "../game", "../scripts", "../bot", "../gametest", "../cluster", "../metrics", "../jwtauth", "../cmd/umpire")
	for _, library := range []string{"modernc.org/sqlite", "jackc/pgx", "pressly/goose"} {
		if !strings.Contains(own, library) || strings.Contains(others, library) {
			t.Errorf("%s should be linked by store, and by nothing else that a game imports", library)
		}
	}
}
