package replay_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/recording"
)

var (
	visits  = game.NewSave[int]("visits")
	total   = game.NewGameSave[int]("total")
	board   = game.NewLeaderboard("best", game.Ranking{})
	news    = game.NewTopic[string]("news")
	lookUp  = game.NewTask[map[string]int]("look-up")
	bonus   = game.NewTask[int]("bonus")
	doorway = game.NewParam[struct{ Password, Map string }]("doorway")
)

const (
	token      = "token-of-ann-7f3a91"
	cookie     = "cookie-of-ann-0c55e2d8"
	password   = "open-sesame"
	apiKey     = "key-in-an-error-19bd"
	webToken   = "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhbm4ifQ.c2ln"
	annAddress = "203.0.113.77"
)

// busy makes types that hear from outside in every way, and tell each thing in the room's story, with its tick.
func busy(worked *atomic.Int32) (hall, den game.Type) {
	setup := func(r *game.Room) {
		tell := func(what ...any) { story.Set(r, story.Get(r)+fmt.Sprintln(append(what, r.Tick())...)) }
		door, _ := doorway.Of(r)
		tell("opened", r.Invite(), door.Map, total.Get(r))
		r.OnAdmit(func(a *game.Applicant) error {
			if a.Options["password"] != password {
				return &game.Error{Code: "wrong"}
			}
			return nil
		})
		r.OnJoin(func(p *game.Player) {
			*visits.Of(p)++
			tell("joined", p.User, *visits.Of(p), fmt.Sprintf("%#v", p.Claims["rank"]), p.Options["colour"], p.Options["password"] == door.Password, r.Rand().Int())
		})
		r.OnDrop(func(*game.Player) { tell("dropped") })
		r.OnResume(func(*game.Player) { tell("resumed") })
		r.OnLeave(func(p *game.Player) { tell("left", p.Moving()) })
		r.OnNoShow(func(a *game.Applicant) { tell("no-show", a.User) })
		r.OnDrain(func(left time.Duration) { tell("draining", left) })
		news.Subscribe(r, func(text string) { tell("heard", text) })
		bonus.OnPost(r, func(n int) { tell("bonus", n) })
		act.Handle(r, func(c *game.Call, what string) error {
			switch what {
			case "publish":
				return news.Publish(r, r.ID())
			case "save":
				total.Update(r, func(n *int) { *n += 5; tell("lent", *n) }, func(err error) { tell("stored", err) })
				board.Submit(r, game.Score{User: c.Player.User, Value: 9}, func(err error) { tell("scored", err) })
			case "work":
				for _, failure := range []error{nil, fmt.Errorf("get ?key=%s: %w", apiKey, io.EOF), fmt.Errorf("%s: %w", apiKey, &game.Error{Code: "poor"})} {
					lookUp.Go(r, func(context.Context) (map[string]int, error) {
						time.Sleep(time.Duration(worked.Add(1)) * 50 * time.Millisecond)
						return map[string]int{"calls": int(worked.Load())}, failure
					}, func(got map[string]int, err error) {
						shown, _ := errors.AsType[*game.Error](err)
						tell("worked", got, errors.Is(err, io.EOF), shown != nil && shown.Code == "poor")
					})
				}
			case "book":
				to := game.Destination{Type: "den", Name: "back", Params: []game.Value{doorway.With(struct{ Password, Map string }{"p" + password[1:], "cave"})}}
				r.Reserve(to, []game.Reservation{{User: "nobody", For: time.Second}}, func(info game.RoomInfo, err error) { tell("booked", info.Invite, err) })
				r.OpenRoom(game.Destination{Type: "none"}, func(_ game.RoomInfo, err error) { tell("not booked", err) })
			case "move":
				c.Player.Move(game.Destination{Type: "den", Name: "back"}, func(err error) { tell("moved", err) })
			default:
				tell("said", what)
			}
			return nil
		})
	}
	hall = game.Type{Name: "hall", Schema: game.Schema{score, story, act}, Saves: []game.AnySave{visits, total}, Leaderboards: []*game.Leaderboard{board}, Setup: setup}
	den = hall
	den.Name, den.TickRate = "den", 4 // so it also wakes between ticks
	return hall, den
}

func files(t *testing.T, dir string) []string {
	paths, err := filepath.Glob(filepath.Join(dir, "*"+recording.Extension))
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestAServersRoomsReplayAndHoldNoSecret(t *testing.T) {
	var worked atomic.Int32
	hall, den := busy(&worked)
	config := umpire.Config{Recording: umpire.Recording{Dir: t.TempDir()}, Auth: func(_ context.Context, login umpire.Login) (umpire.Identity, error) {
		if login.Token == "" {
			return umpire.Identity{}, nil
		}
		return umpire.Identity{User: "ann", Claims: map[string]any{
			"rank": int16(4), "copy": "Bearer " + login.Token, "jar": []string{login.Header.Get("Cookie")}, "id": webToken,
			"nested": map[string]any{"refresh_token": "refresh-" + password},
		}}, nil
	}}
	secrets, stories := []string{token, cookie, password[1:], apiKey, webToken, annAddress}, map[string]string{}
	synctest.Test(t, func(t *testing.T) {
		server := gametest.Serve(t, config, hall, den)
		listen := gametest.Before(func(c *gametest.Client) {
			c.OnReceive = func(msg []byte) {
				for _, found := range regexp.MustCompile(`"(?:resume|guest|invite|ticket)":"([^"]+)"`).FindAllSubmatch(msg, -1) {
					secrets = append(secrets, string(found[1]))
				}
			}
		})
		options := map[string]string{"password": password, "colour": "teal"}
		ann := server.Join(bot.Options{Type: "hall", Token: token, Options: options, Header: http.Header{"Cookie": {"sid=" + cookie}}}, listen, gametest.From(annAddress), gametest.Over(gametest.WiFi()))
		guest := server.Join(bot.Options{Invite: ann.Invite(), Options: options}, listen, gametest.Over(gametest.Mobile()))
		if refused := server.Join(bot.Options{Invite: ann.Invite()}); ann.Err != nil || guest.Err != nil || refused.Err == nil {
			t.Fatalf("the joins ended in %v, %v and %v", ann.Err, guest.Err, refused.Err)
		}
		do := func(c *gametest.Client, acts ...string) {
			for _, what := range acts {
				bot.Send(c.Room(), act, what)
				server.Run(700 * time.Millisecond)
			}
		}
		do(ann, "join us at "+ann.Invite(), "save", "work", "book", "publish")
		rooms := append(server.Rooms(hall), server.Rooms(den)...)
		for _, r := range rooms {
			if err := bonus.Post(r, 12); err != nil {
				t.Fatal(err)
			}
		}
		guest.Drop()
		server.Run(time.Second)
		guest.Resume()
		do(guest, "move", "", "publish", "save", "work")
		go func() { _ = server.Shutdown(t.Context()) }()
		server.Run(time.Second)
		for _, r := range rooms {
			stories[r.Type()] = story.Get(r)
		}
		ann.Leave()
		guest.Leave()
		server.Run(time.Second)
	})

	told := stories["hall"] + stories["den"]
	for _, want := range []string{"joined ann 1 4 teal", "dropped", "resumed", "lent 5", "lent 10", "stored <nil>", "scored <nil>", "worked map[calls:", "worked map[] true false",
		"worked map[] false true", "booked", "no-show nobody", "heard", "bonus 12", "moved <nil>", "left true", "draining"} {
		if !strings.Contains(told, want) {
			t.Errorf("the rooms never told of %q:\n%s", want, told)
		}
	}
	paths, before := files(t, config.Recording.Dir), worked.Load()
	if len(paths) != 2 || len(secrets) < 12 {
		t.Fatalf("there are %d files, and %d secrets", len(paths), len(secrets))
	}
	for _, path := range paths {
		if p := rerun(t, path, hall, den); p.Difference != nil || p.Digests < 8 || !open(t, path).Complete {
			t.Errorf("%s, after %d digests: %v\n%v", filepath.Base(path), p.Digests, p.Difference, p.Notes)
		}
		for _, block := range blocksOf(t, open(t, path)) {
			for _, secret := range secrets {
				if bytes.Contains(block.Data, []byte(secret)) {
					t.Errorf("a block of kind %d in %s has %q", block.Kind, filepath.Base(path), secret)
				}
			}
		}
	}
	if worked.Load() != before {
		t.Error("a replay started slow work")
	}
}

func TestAFailedPublishAndAHitchReplay(t *testing.T) {
	kind := yard(func(r *game.Room, body *game.Scope) {
		if r.Tick() == 50 {
			news.Subscribe(r, func(string) { score.Set(r, score.Get(r)+1) })
			for news.Publish(r, "") == nil {
				score.Set(body, score.Get(body)+1)
			}
		}
	})
	room, path := gametest.Open(t, kind, gametest.WithRecording()), filepath.Join(t.TempDir(), "file")
	run(room.Join(gametest.Over(gametest.Link{Delay: 50 * time.Millisecond, BytesPerSecond: 400})), 3)
	room.Run(time.Second)
	room.Hitch(time.Second)
	room.Run(time.Second)
	room.SaveRecording(path)
	match := gametest.OpenRecording(t, kind, path)
	match.Finish()
	if match.Difference() != nil || score.Get(match.Game) != 1024 || match.Game.Tick() != room.Game.Tick() {
		t.Errorf("it heard %d messages in %d ticks: %v", score.Get(match.Game), match.Game.Tick(), match.Difference())
	}
}

func TestTheLastMinutesAreKeptForAKickABanOrTheAskingAndReplay(t *testing.T) {
	kind := yard(func(r *game.Room, body *game.Scope) {
		if r.Tick() == 35*60 {
			switch r.Metadata("ends") {
			case "kick":
				body.Owner().Kick("bye")
			case "ban":
				body.Owner().Ban("bye", time.Minute)
			case "ask":
				r.KeepRecording("a report")
			}
		}
	})
	config := umpire.Config{Recording: umpire.Recording{Dir: t.TempDir(), Last: 10 * time.Second}}
	synctest.Test(t, func(t *testing.T) {
		server := gametest.Serve(t, config, kind)
		for _, ends := range []string{"kick", "ban", "ask", "well"} {
			run(server.Join(bot.Options{Filter: map[string]string{"ends": ends}}), 3)
		}
		server.Run(40 * time.Second)
	})
	var reasons []string
	for _, path := range files(t, config.Recording.Dir) {
		file, p := open(t, path), rerun(t, path, kind)
		reasons = append(reasons, file.Ending.Reason)
		if file.First != 20*60 || file.Last < 35*60 || file.Last > 36*60 || p.Tick() != file.Last || p.Difference != nil {
			t.Errorf("%q shows ticks %d to %d, and replays to %d: %v", file.Ending.Reason, file.First, file.Last, p.Tick(), p.Difference)
		}
		early := at(100, func(_ *game.Room, b *game.Scope) { ping.Send(b, 1) })
		if d := rerun(t, path, early).Difference; d == nil || d.Tick != 120 || !strings.Contains(d.Detail, "since tick 60") {
			t.Errorf("an event from before the last minutes: %v", d)
		}
	}
	slices.Sort(reasons)
	if want := []string{"kept: a ban", "kept: a kick", "kept: a report"}; !slices.Equal(reasons, want) {
		t.Errorf("the files were %q", reasons)
	}
}
