package travel_test

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

type rules struct {
	Map  string
	Laps int
}

var (
	setup = game.NewParam[rules]("rules")
	team  = game.NewParam[int]("team")
	title = game.NewProp[string]("title")
	news  = game.NewEvent[string]("news")

	newMatch = game.Destination{Type: "match"}
)

// A rig is some servers with lobbies and matches. A test changes the types before it starts them.
type rig struct {
	*testing.T
	lobby, match game.Type
	config       umpire.Config
	servers      []*gametest.Server
	*gametest.Server
	onMatch func(*game.Room)

	hooks   sync.Mutex // rooms write the rest, and the test reads it between steps
	noShows []string
	left    map[string]bool // whether each player who left a lobby was Moving
}

// each runs a test on a lone server, and on three.
func each(t *testing.T, test func(*rig, func())) {
	t.Run("alone", func(t *testing.T) { on(t, 1, test) })
	t.Run("cluster", func(t *testing.T) { on(t, 3, test) })
}

func on(t *testing.T, nodes int, test func(r *rig, start func())) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, left: map[string]bool{}}
		r.lobby = game.Type{Name: "lobby", TickRate: 20, MaxSpectators: 1, Schema: game.Schema{news}, Setup: func(room *game.Room) {
			room.OnLeave(func(p *game.Player) {
				r.hooks.Lock()
				defer r.hooks.Unlock()
				r.left[p.User] = p.Moving()
			})
		}}
		r.match = game.Type{Name: "match", TickRate: 20, MaxPlayers: 3, MaxSpectators: 1, Schema: game.Schema{title, news}, Setup: func(room *game.Room) {
			if given, ok := setup.Of(room); ok {
				title.Set(room, given.Map)
			}
			room.OnNoShow(func(a *game.Applicant) {
				r.hooks.Lock()
				defer r.hooks.Unlock()
				r.noShows = append(r.noShows, a.User)
			})
			if r.onMatch != nil {
				r.onMatch(room)
			}
		}}
		test(r, func() {
			if nodes == 1 {
				r.servers = []*gametest.Server{gametest.Serve(t, r.config, r.lobby, r.match)}
			} else {
				r.servers = gametest.Cluster(t, nodes, r.config, r.lobby, r.match)
			}
			r.Server = r.servers[0]
		})
	})
}

func (r *rig) run(d time.Duration) { r.Server.Run(d) }

func (r *rig) join(user string, options ...gametest.JoinOption) *gametest.Client {
	return r.Join(bot.Options{Type: "lobby"}, append(options, gametest.As(user, nil))...)
}

func (r *rig) joinRoom(user, id string) *gametest.Client {
	return r.Join(bot.Options{Room: id}, gametest.As(user, nil))
}

func (r *rig) matches() (open []*game.Room) {
	for _, s := range r.servers {
		open = append(open, s.Rooms(r.match)...)
	}
	return open
}

// An outcome is what a move's callback got.
type outcome struct {
	calls int
	err   error
}

func (o *outcome) take(err error) { o.calls, o.err = o.calls+1, err }

// begin starts a move of clients that share a room.
func (r *rig) begin(to game.Destination, party ...*gametest.Client) *outcome {
	var travellers []game.Traveller
	for i, c := range party {
		travellers = append(travellers, game.Traveller{Player: c.Player, Data: []game.Value{team.With(i + 1)}})
	}
	o := new(outcome)
	party[0].Player.Room().Move(to, travellers, o.take)
	return o
}

// finish steps until a move has ended and its clients have settled, and checks its error's code.
func (r *rig) finish(o *outcome, code string) {
	r.Helper()
	r.Until(time.Minute, func() bool { return o.calls > 0 })
	r.run(time.Second)
	r.wantCode(o.err, code)
	if o.calls != 1 {
		r.Fatalf("the callback ran %d times", o.calls)
	}
}

func (r *rig) move(to game.Destination, code string, party ...*gametest.Client) {
	r.Helper()
	r.finish(r.begin(to, party...), code)
}

func (r *rig) wantCode(err error, code string) {
	r.Helper()
	shown, ok := errors.AsType[*game.Error](err)
	if code == "" && err != nil || code != "" && (!ok || shown.Code != code) {
		r.Fatalf("the error is %#v, want the code %q", err, code)
	}
}

func (r *rig) wantIn(roomType string, clients ...*gametest.Client) {
	r.Helper()
	for _, c := range clients {
		if c.Err != nil || !c.Joined() || c.RoomType() != roomType || !c.Player.Connected() || c.Player.Moving() {
			r.Fatalf("%s is in a %s with the error %v, want a seat in a %s", c.Player.User, c.RoomType(), c.Err, roomType)
		}
	}
}

func (r *rig) wantRefused(c *gametest.Client, code string) {
	r.Helper()
	if c.Err == nil || c.Err.Code != code {
		r.Fatalf("the client's error is %v, want %q", c.Err, code)
	}
}

func (r *rig) reserve(to game.Destination, seats ...game.Reservation) game.RoomInfo {
	r.Helper()
	info, err := r.Reserve(r.Context(), to, seats...)
	r.wantCode(err, "")
	return info
}
