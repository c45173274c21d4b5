package matchmaking_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/matchmaking"
	"github.com/umpire/umpire/rating"
)

const second = time.Second

func TestPartiesAndALobbyOnThreeNodesMeetInEvenTeams(t *testing.T) {
	play(t, 3, matchmaking.Queue{TeamSize: 3, Spread: 10}, func(w *world) {
		high, low := w.form("ann28", "bob30"), w.form("cat22", "dan24")
		eve, fay := w.join("eve27", bot.Options{Type: "lobby"}), w.join("fay21", bot.Options{Type: "lobby"})
		if w.serverOf(high[0]) == w.serverOf(low[0]) {
			w.t.Fatal("the parties are on one server")
		}
		for _, c := range []*client{high[0], low[0], eve, fay} {
			w.find(c, "")
		}
		w.meet(3*second, high[0], high[1], low[0], low[1], eve, fay)
		w.expectTeams(eve, "ann28+bob30+fay21 v cat22+dan24+eve27")
	})
}

func TestASearchWidensAndShowsItsProgress(t *testing.T) {
	play(t, 1, matchmaking.Queue{Spread: 2, Widen: 1, MaxSpread: 12}, func(w *world) {
		ann, bob, far := w.search("ann20"), w.search("bob30"), w.search("far50")
		w.Run(5 * second)
		if p := progress(ann); p.State != matchmaking.Searching || p.Queue != "test" || p.Players != 3 || p.Waited < 4 || p.Waited > 6 || math.Abs(float64(p.Spread)-2-float64(p.Waited)) > 1 {
			w.t.Errorf("after 5 s: %+v", p)
		}
		w.meet(4*second, ann, bob)
		cat := w.search("cat30")
		w.Run(30 * second)
		if p := progress(far); p.State != matchmaking.Searching || p.Spread != 12 || p.Typical != 8 || playing(cat) {
			w.t.Errorf("at the greatest spread: %+v", p)
		}
	})
}

func TestPropertiesMustAgreeUntilTheyRelax(t *testing.T) {
	play(t, 1, matchmaking.Queue{Properties: []matchmaking.Property{
		{Name: "mode", Values: []string{"classic", "turbo"}},
		{Name: "region", Values: []string{"eu", "us", "asia"}, RelaxAfter: 10 * second},
		{Name: "league"},
	}}, func(w *world) {
		ann, bob := w.search("ann", "region", "asia"), w.search("bob", "region", "us", "mode", "classic")
		turbo, league := w.search("cat", "mode", "turbo"), w.search("dan", "league", "<b>ours")
		w.Run(8 * second)
		w.expect(0, matchmaking.Searching, "", ann, bob, turbo, league)
		m := w.meet(4*second, ann, bob)
		if m.Property("mode") != "classic" || m.Property("region") == "eu" || m.Queue() != "test" {
			w.t.Errorf("the match is %s in %s", m.Property("mode"), m.Property("region"))
		}
		m = w.meet(2*second, league, w.search("eve", "league", "<b>ours", "region", "us"))
		if m.Property("league") != "<b>ours" || m.Property("region") != "us" {
			w.t.Errorf("the league's match is %s in %s", m.Property("league"), m.Property("region"))
		}

		fay := w.form("fay")[0]
		w.find(fay, "bad-value", "mode", "god")
		w.find(fay, "bad-value", "rating", "99")
		w.find(fay, "bad-value", "league", strings.Repeat("x", 65))
		w.find(fay, "bad-value", "league", "a\nb")
		w.await(bot.Call(fay.Room(), matchmaking.Find, matchmaking.SearchRequest{Queue: "other"}), "not-found")
	})
}

func TestAPartyHasOneLeader(t *testing.T) {
	play(t, 1, matchmaking.Queue{TeamSize: 2}, func(w *world) {
		members := w.form("ann", "bob", "cat")
		ann, bob, cat := members[0], members[1], members[2]
		if stranger := w.form("dan")[0]; stranger.RoomID() == ann.RoomID() {
			w.t.Fatal("a stranger was put in the party")
		}
		w.find(bob, "not-leader")
		w.find(ann, "too-many")
		w.await(bot.Call(bob.Room(), matchmaking.Dismiss, ann.Me().ID()), "not-leader")
		w.await(bot.Call(ann.Room(), matchmaking.Promote, ann.Room().ID()), "not-found")
		w.await(bot.Call(ann.Room(), matchmaking.Promote, cat.Me().ID()), "")
		w.await(bot.Call(cat.Room(), matchmaking.Dismiss, ann.Me().ID()), "")
		w.Run(second)
		if again := w.Join(bot.Options{Invite: bob.Invite()}, gametest.As("ann", nil)); ann.Err == nil || again.Err == nil || again.Err.Code != "dismissed" {
			w.t.Errorf("the dismissed player has %v, and on coming back %v", ann.Err, again.Err)
		}
		cat.Leave()
		w.Run(second)
		if bot.Get(bob.Room(), matchmaking.Leader) != bob.Me().ID() {
			w.t.Error("the last member does not lead")
		}
		w.find(bob, "")
		w.find(bob, "busy")
	})
}

func TestASearchEndsWithACancelOrAChangeOfParty(t *testing.T) {
	play(t, 1, matchmaking.Queue{TeamSize: 2}, func(w *world) {
		ann := w.search("ann")
		bob := w.join("bob", bot.Options{Invite: ann.Invite()})
		w.expect(second, matchmaking.Idle, "party-changed", ann)
		w.find(ann, "")
		w.expect(second, matchmaking.Searching, "", ann, bob)
		w.await(bot.Call(bob.Room(), matchmaking.Cancel, struct{}{}), "")
		w.expect(second, matchmaking.Idle, "", ann, bob)
		w.find(ann, "")
		bob.Leave()
		w.expect(second, matchmaking.Idle, "party-changed", ann)

		others := w.form("cat", "dan")
		w.find(others[0], "")
		w.Run(5 * second)
		if p := progress(others[1]); p.Players != 2 || len(w.Rooms(w.match)) > 0 {
			w.t.Errorf("the next party sees %+v", p)
		}
	})
}

// Whenever it comes, a cancel either wins or is told that it is late, and costs the opponent little.
func TestACancelAtAnyMomentOfAMatchsMaking(t *testing.T) {
	outcomes := map[bool]int{}
	for steps := range 14 {
		play(t, 2, matchmaking.Queue{}, func(w *world) {
			ann, bob := w.search("ann"), w.search("bob")
			for range steps {
				w.Step()
			}
			if bob.RoomType() != "party" || !bob.Joined() {
				return
			}
			reply := bot.Call(bob.Room(), matchmaking.Cancel, struct{}{})
			w.Run(2 * second)
			outcomes[reply.Err == nil]++
			if reply.Err != nil {
				w.meet(0, ann, bob)
				return
			}
			w.expect(0, matchmaking.Idle, "", bob)
			w.expect(0, matchmaking.Searching, "", ann)
			w.meet(3*second, ann, w.search("cat"))
		})
	}
	if outcomes[true] == 0 || outcomes[false] == 0 {
		t.Errorf("cancels that won and lost: %v", outcomes)
	}
}

func TestASearchPausesWhileAPlayerIsAwayAndKeepsItsWait(t *testing.T) {
	play(t, 1, matchmaking.Queue{}, func(w *world) {
		ann := w.search("ann20")
		ann.Drop()
		w.Run(second)
		bob := w.search("bob29")
		w.Run(14 * second)
		w.expect(0, matchmaking.Searching, "", bob)
		if len(w.Rooms(w.match)) > 0 {
			w.t.Fatal("a match was made for a player who is away")
		}
		w.await(bot.Call(bob.Room(), matchmaking.Cancel, struct{}{}), "")
		w.find(bob, "")
		ann.Resume()
		w.meet(2*second, ann, bob)
	})
}

func TestASecondTabReplacesTheFirstsSearch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := matchmaking.Queue{Name: "casual", Room: "match"}
		lobby := game.Type{Name: "party", Schema: matchmaking.PartySchema, Setup: func(r *game.Room) { matchmaking.NewParty(r, q) }}
		w := &world{t: t, Server: gametest.Serve(t, umpire.Config{}, lobby, game.Type{Name: "match"})}
		first, next := w.search("ann"), w.search("ann")
		w.expect(5*second, matchmaking.Idle, "replaced", first)
		w.expect(0, matchmaking.Searching, "", next)
		w.join("ann", bot.Options{Invite: first.Invite()})
		w.find(first, "too-many")
	})
}

func TestAWrongSetUpFailsTheFirstRoomThatShowsIt(t *testing.T) {
	saveless, small, bare := party, match, match
	saveless.Saves, small.MaxPlayers, bare.Setup = nil, 3, nil
	for want, types := range map[string][]game.Type{
		`has the Room "match", and the server's room types are ["party"]`: {party},
		`the MaxPlayers of "match" is 3`:                                  {party, small},
		`"skill"`:                                                         {saveless, match},
		"call matchmaking.NewMatch":                                       {party, bare},
	} {
		synctest.Test(t, func(t *testing.T) {
			failures := &failures{T: t}
			s := gametest.Serve(failures, umpire.Config{}, types...)
			defer func() {
				if got := fmt.Sprint(recover(), failures.text); !strings.Contains(got, want) {
					t.Errorf("got %q, want %q in it", got, want)
				}
			}()
			ann := s.Join(bot.Options{Type: "party"}, gametest.As("ann", nil))
			if strings.Contains(want, "NewMatch") { // which only a match's room can show
				bot.Send(ann.Room(), matchmaking.Find, matchmaking.SearchRequest{})
				s.Run(22 * second)
			}
			s.Step()
		})
	}
}

// failures keeps what would fail a test.
type failures struct {
	*testing.T
	text string
}

func (f *failures) Errorf(format string, args ...any) { f.text += fmt.Sprintf(format, args...) }
func (f *failures) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

func TestANewPlayersRatingIsTheStandardOne(t *testing.T) {
	type record struct {
		rating.Rating
		Coins int
	}
	profile := game.NewSave[record]("profile")
	q := matchmaking.Queue{Name: "q", Room: "match", Rating: func(p *game.Player) *rating.Rating { return &profile.Of(p).Rating }}
	r := gametest.Open(t, game.Type{
		Name: "lobby", Schema: matchmaking.LobbySchema, Saves: []game.AnySave{skill, profile},
		Setup: func(r *game.Room) { matchmaking.NewLobby(r, q) },
	})
	ann := r.Join(gametest.As("ann", nil)).Player
	if want := (rating.Rating{Mu: 25, Sigma: 25.0 / 3}); *skill.Of(ann) != want || profile.Of(ann).Rating != want {
		t.Errorf("as a save it is %v, and as a field of one %v", *skill.Of(ann), profile.Of(ann).Rating)
	}
}

func TestAWrongSettingIsNamed(t *testing.T) {
	values := strings.Split("abcdefghi", "")
	for want, q := range map[string]matchmaking.Queue{
		"Name must":    {Room: "match"},
		"Room must":    {Name: "q"},
		"TeamSize -1":  {Name: "q", Room: "match", TeamSize: -1},
		"one is NaN":   {Name: "q", Room: "match", Widen: math.NaN()},
		"needs Values": {Name: "q", Room: "match", Properties: []matchmaking.Property{{Name: "map", RelaxAfter: second}}},
		"of its own":   {Name: "q", Room: "match", Properties: []matchmaking.Property{{Name: "map"}, {Name: "map"}}},
		"more than 64": {Name: "q", Room: "match", Properties: []matchmaking.Property{{"a", values, second}, {"b", values, second}}},
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %q, want %q in it", got, want)
				}
			}()
			matchmaking.NewLobby(nil, q)
		}()
	}
}
