package matchmaking_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/matchmaking"
	"github.com/umpire/umpire/rating"
)

var started = game.NewProp[bool]("started")

// A world is servers with parties, lobbies and matches of one queue.
type world struct {
	*gametest.Server
	t       *testing.T
	servers []*gametest.Server
	party   game.Type
	match   game.Type
	lobby   game.Type
	onParty func(*game.Room)
	onMatch func(*game.Room, *matchmaking.Match)
}

type client = gametest.Client

func play(t *testing.T, nodes int, q matchmaking.Queue, test func(*world)) {
	playWith(t, nodes, umpire.Config{}, q, test)
}

// playWith has parties of up to three.
func playWith(t *testing.T, nodes int, config umpire.Config, q matchmaking.Queue, test func(*world)) {
	q.Name, q.Room, q.Rating = "test", "match", skill.Of
	synctest.Test(t, func(t *testing.T) {
		w, saves := &world{t: t}, []game.AnySave{skill}
		w.party = game.Type{Name: "party", MaxPlayers: 3, TickRate: 20, Schema: matchmaking.PartySchema, Saves: saves, Setup: func(r *game.Room) {
			matchmaking.NewParty(r, q)
			if w.onParty != nil {
				w.onParty(r)
			}
		}}
		w.lobby = game.Type{Name: "lobby", TickRate: 20, Schema: matchmaking.LobbySchema, Saves: saves, Setup: func(r *game.Room) { matchmaking.NewLobby(r, q) }}
		w.match = game.Type{Name: "match", TickRate: 20, ServerMade: true, Schema: game.Schema{started}, Saves: saves, Setup: func(r *game.Room) {
			m := matchmaking.NewMatch(r, q)
			ecs.SetResource(r.World(), m)
			m.Bots(bot.Fill{})
			m.OnStart(func() { started.Set(r, true) })
			if w.onMatch != nil {
				w.onMatch(r, m)
			}
		}}
		if nodes == 1 {
			w.servers = []*gametest.Server{gametest.Serve(t, config, w.party, w.lobby, w.match)}
		} else {
			w.servers = gametest.Cluster(t, nodes, config, w.party, w.lobby, w.match)
		}
		w.Server = w.servers[0]
		test(w)
	})
}

// join seats a user. One whose name ends in a number has that rating.
func (w *world) join(user string, options bot.Options) *client {
	w.t.Helper()
	var mu float64
	if _, err := fmt.Sscan(strings.TrimLeft(user, "abcdefghijklmnopqrstuvwxyz"), &mu); err == nil {
		gametest.PutSave(w.Store, skill, user, rating.Rating{Mu: mu, Sigma: 5})
	}
	c := w.Join(options, gametest.As(user, nil))
	if c.Err != nil {
		w.t.Fatalf("%s could not join: %v", user, c.Err)
	}
	return c
}

// form makes a party, whose first member leads.
func (w *world) form(users ...string) []*client {
	w.t.Helper()
	members := []*client{w.join(users[0], bot.Options{Type: "party"})}
	for _, user := range users[1:] {
		members = append(members, w.join(user, bot.Options{Invite: members[0].Invite()}))
	}
	return members
}

// search makes a party of one, and starts its search.
func (w *world) search(user string, properties ...string) *client {
	w.t.Helper()
	c := w.form(user)[0]
	w.find(c, "", properties...)
	return c
}

// find calls Find with names and values in turn, and expects an error's code or none.
func (w *world) find(c *client, code string, properties ...string) {
	w.t.Helper()
	var request matchmaking.SearchRequest
	for pair := range slices.Chunk(properties, 2) {
		request.Properties = append(request.Properties, matchmaking.PropertyChoice{Name: pair[0], Value: pair[1]})
	}
	w.await(bot.Call(c.Room(), matchmaking.Find, request), code)
}

func (w *world) await(reply *bot.Reply[struct{}], code string) {
	w.t.Helper()
	w.Until(time.Second, func() bool { return reply.Done })
	if failure, _ := errors.AsType[*bot.Error](reply.Err); (failure == nil) != (code == "") || failure != nil && failure.Code != code {
		w.t.Fatalf("the call gave %v, want the code %q", reply.Err, code)
	}
}

func progress(c *client) matchmaking.SearchProgress {
	if !c.Joined() || c.RoomType() == "match" {
		return matchmaking.SearchProgress{}
	}
	return bot.Get(c.Me(), matchmaking.Progress)
}

func playing(c *client) bool {
	return c.Joined() && c.RoomType() == "match" && bot.Get(c.Room(), started)
}

// meet waits until the clients all play, and checks that it is in one match.
func (w *world) meet(within time.Duration, clients ...*client) *matchmaking.Match {
	w.t.Helper()
	w.Until(within, func() bool { return !slices.ContainsFunc(clients, func(c *client) bool { return !playing(c) }) })
	for _, c := range clients {
		if c.RoomID() != clients[0].RoomID() {
			w.t.Fatalf("%s and %s are in two matches", c.Player.User, clients[0].Player.User)
		}
	}
	return ecs.Resource[matchmaking.Match](clients[0].Player.Room().World())
}

// expect waits until each client is shown a state, with an error's code or none.
func (w *world) expect(within time.Duration, state matchmaking.SearchState, code string, clients ...*client) {
	w.t.Helper()
	differs := func(c *client) bool { return progress(c).State != state || progress(c).Code != code }
	for deadline := w.Elapsed() + within; slices.ContainsFunc(clients, differs); w.Step() {
		if w.Elapsed() > deadline {
			c := clients[slices.IndexFunc(clients, differs)]
			w.t.Fatalf("%s, in a %s, is shown %+v (%v), want %q with the code %q", c.Player.User, c.RoomType(), progress(c), c.Err, state, code)
		}
	}
}

// teams describes a client's match, as in "ann+bot v bob+cat".
func teams(c *client) string {
	byTeam := map[int][]string{}
	for _, p := range c.Player.Room().Players() {
		name := p.User
		if p.Bot {
			name = "bot"
		}
		byTeam[int(p.Team())] = append(byTeam[int(p.Team())], name)
	}
	var all []string
	for _, names := range byTeam {
		all = append(all, strings.Join(slices.Sorted(slices.Values(names)), "+"))
	}
	slices.Sort(all)
	return strings.Join(all, " v ")
}

func (w *world) expectTeams(c *client, want string) {
	w.t.Helper()
	if got := teams(c); got != want {
		w.t.Fatalf("the teams are %s, want %s", got, want)
	}
}

// serverOf returns the server that a client's room is on.
func (w *world) serverOf(c *client) *gametest.Server {
	return w.servers[slices.IndexFunc(w.servers, func(s *gametest.Server) bool {
		return slices.Contains(slices.Concat(s.Rooms(w.party), s.Rooms(w.match)), c.Player.Room())
	})]
}
