package playback_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/playback"
	"github.com/umpire/umpire/scripts"
)

// A table has a round in which each secret is a word, and rounds before and after it that must stay unseen.
type table struct {
	*gametest.Room
	kind     game.Type
	ann, bob ecs.Entity
	began    time.Duration
}

var (
	word     = game.NewProp[string]("word")
	ownWord  = game.NewProp[string]("ownWord", game.OwnerOnly)
	teamWord = game.NewProp[string]("teamWord", game.TeamOnly)
	said     = game.NewEvent[string]("said")
)

var words = []string{"PUBLIC", "SHOUT", "ANN-HAND", "ANN-OWN", "ANN-TEAM", "ANN-WHISPER", "BOB-HAND", "BOB-OWN", "BOB-TEAM", "BOB-WHISPER", "DECK", "BEFORE", "AFTER"}

func playRound(t *testing.T) *table {
	kind := game.Type{Name: "cards", MaxSpectators: 1, Schema: game.Schema{label, word, ownWord, teamWord, said}}
	room := gametest.Open(t, kind, gametest.WithRecording())
	r := room.Game
	early := room.Join(gametest.As("early", nil))
	word.Set(r, "BEFORE")
	room.Run(12 * time.Second)
	said.Send(r, "BEFORE")
	early.Leave()
	room.Join(gametest.As("ann", nil))
	room.Join(gametest.As("bob", nil))
	room.Join(gametest.As("fan", nil), gametest.Spectating())
	room.Sync()
	room.Step()

	tb := &table{Room: room, kind: kind, ann: r.Players()[0].Entity(), bob: r.Players()[1].Entity(), began: r.Now()}
	word.Set(r, "PUBLIC")
	word.Set(r.On(r.Spawn(ecs.With(components.Groups{"dealer"}))), "DECK")
	room.Run(time.Second)
	said.Send(r, "SHOUT")
	for i, p := range r.Players()[:2] {
		name := strings.ToUpper(p.User)
		label.Set(p, "Player "+p.User)
		p.SetTeam(components.Team(1 + i))
		ownWord.Set(p, name+"-OWN")
		teamWord.Set(p, name+"-TEAM")
		word.Set(r.On(p.Spawn(0, ecs.With(components.Groups{}))), name+"-HAND")
		said.SendTo(r, name+"-WHISPER", p)
	}
	room.Run(time.Second)
	return tb
}

// finish opens the round, and plays on.
func (tb *table) finish(t *testing.T, replay game.Replay) (path, id string) {
	replay.Since = tb.began
	word.Set(tb.Game, "AFTER") // in the tick of the call
	id = tb.Game.OpenReplay(replay)
	tb.Join(gametest.As("late", nil))
	said.Send(tb.Game, "AFTER")
	tb.Run(12 * time.Second)
	return save(t, tb.Room), id
}

// shown plays everything that a view can be made to send, and returns the secrets in its bytes.
func (s *screen) shown(view ecs.Entity) string {
	for _, tick := range []uint64{math.MaxUint64, 1 << 48, 1400, 1, 0} {
		for s.seek(tick, view); s.next(); {
		}
	}
	return strings.Join(slices.DeleteFunc(slices.Clone(words), func(w string) bool { return !bytes.Contains(s.sent, []byte(w)) }), " ")
}

func TestAWatcherIsShownOnlyWhatTheGameAllows(t *testing.T) {
	const public, anns, bobs = "PUBLIC SHOUT", " ANN-HAND ANN-OWN ANN-TEAM ANN-WHISPER", " BOB-HAND BOB-OWN BOB-TEAM BOB-WHISPER"
	for _, c := range []struct {
		replay              game.Replay
		spectator, own, bob string // what Ann is shown in each view
	}{
		{game.Replay{}, public, public + anns, "refused"},
		{game.Replay{AnyPlayer: true}, public, public + anns, public + " BOB-HAND"},
		{game.Replay{Overview: true}, public + " ANN-HAND BOB-HAND", public + anns, "refused"},
		{game.Replay{AnyPlayer: true, Overview: true, Private: true}, public + anns + bobs, public + anns, public + bobs},
	} {
		tb := playRound(t)
		path, id := tb.finish(t, c.replay)
		for view, want := range map[ecs.Entity]string{{}: c.spectator, tb.ann: c.own, tb.bob: c.bob} {
			s, got := open(t, path, id, tb.kind, "ann"), "refused"
			s.sent = nil // the first sync is a spectator's
			if s.trySeek(0, view) == nil {
				got = s.shown(view)
			}
			if got != want {
				t.Errorf("%+v, as %v: shown %q, want %q", c.replay, view, got, want)
			}
		}
	}
}

func TestWhoMayWatch(t *testing.T) {
	for _, c := range []struct {
		replay game.Replay
		want   string
	}{
		{game.Replay{}, "ann:[Player ann] fan:[]"},
		{game.Replay{Users: []string{"judge", ""}, AnyPlayer: true}, "ann:[Player ann Player bob] fan:[Player ann Player bob] judge:[Player ann Player bob]"},
		{game.Replay{Anyone: true}, "early:[] ann:[Player ann] fan:[] late:[] judge:[] :[]"},
	} {
		tb := playRound(t)
		path, id := tb.finish(t, c.replay)
		var got []string
		for _, user := range []string{"early", "ann", "fan", "late", "judge", ""} {
			if s := open(t, path, id, tb.kind, user); s != nil {
				var views []string
				for _, p := range s.welcome.Replay.Players {
					views = append(views, p.Name)
				}
				got = append(got, fmt.Sprint(user, ":", views))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v admits %q, want %q", c.replay, got, c.want)
		}
	}
}

func TestOnlyTheIDThatTheGameGaveFindsAPart(t *testing.T) {
	tb := playRound(t)
	first := tb.Game.OpenReplay(game.Replay{Anyone: true})
	tb.Run(time.Second)
	path, id := tb.finish(t, game.Replay{Anyone: true})
	parts := strings.Split(id, "-")
	for _, wrong := range []string{
		"", parts[0], parts[0] + "-" + parts[1], parts[0] + "-" + parts[1] + "-" + strings.Split(first, "-")[2],
		parts[0] + "-1400-" + parts[2], "../" + id, id + "\n", path,
	} {
		if _, err := theatre(path).Find(t.Context(), wrong); !errors.Is(err, playback.ErrNotFound) {
			t.Errorf("%q: %v", wrong, err)
		}
	}
}

func TestARoomThatIsNotRecordedOpensNothing(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "plain"})
	room.Run(time.Second)
	if id := room.Game.OpenReplay(game.Replay{}); id != "" {
		t.Errorf("the id is %q", id)
	}
}

func TestASpectatorIsToldOfEachShotOnce(t *testing.T) {
	fire := game.NewTrigger("fire")
	kind := game.Type{Name: "range", Schema: game.Schema{fire}, Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			x := 5 * float64(len(r.Players()))
			body := p.Spawn(components.MayMove, ecs.With(components.At(x, 0, 0)), ecs.With(components.Standing(0.4, 1.8)))
			r.Attach(body, scripts.Weapon{Trigger: fire, Muzzle: 1, Cooldown: 100 * time.Millisecond})
			if len(r.Players()) == 2 { // so that the impact comes in two versions
				ecs.Set(r.World(), body, components.Groups{})
			}
		})
	}}
	room := gametest.Open(t, kind, gametest.WithRecording())
	shooter := room.Join()
	room.Join()
	weapon := bot.Weapon{Trigger: fire}
	for range 3 {
		room.Run(time.Second)
		body := slices.IndexFunc(shooter.Entities(), func(e *bot.Entity) bool { return e.Control() != nil })
		weapon.Fire(shooter.Entities()[body], r3.Vec{X: 1})
	}
	room.Run(time.Second)
	s, impacts := open(t, save(t, room), whole, kind), 0
	bot.On(s.Client, fire.Impact, func(*bot.Entity, game.Impact) { impacts++ })
	for s.seek(0, ecs.Entity{}); s.next(); {
	}
	if impacts != 3 {
		t.Errorf("%d impacts of 3 shots", impacts)
	}
}
