package travel_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

func (r *rig) withWallets() {
	r.lobby.Saves, r.match.Saves = []game.AnySave{wallet}, []game.AnySave{wallet}
}

func TestASeatThatWinsElsewhereKeepsAWholePartyBack(t *testing.T) {
	each(t, func(r *rig, start func()) {
		r.match.OneSeat = game.OldSeatWins
		start()
		ann, bob := r.join("ann"), r.join("bob")
		playing := r.Join(bot.Options{Type: "match"}, gametest.As("ann", nil))
		r.move(newMatch, "already-playing", ann, bob)
		twin := r.Join(bot.Options{Room: bob.RoomID(), Fresh: true}, gametest.As("bob", nil))
		r.move(newMatch, "already-playing", bob, twin)
		r.wantIn("lobby", ann, bob, twin)
		r.wantIn("match", playing)
	})
}

func TestAMoveAddsNoPlayerToAnAddress(t *testing.T) {
	on(t, 1, func(r *rig, start func()) {
		r.config.Limits.PerAddress = 4
		start()
		home := gametest.From("198.18.5.5")
		ann, bob, cat := r.join("ann", home), r.join("bob", home), r.join("cat", home)
		r.move(newMatch, "", ann, bob, cat)
		dan := r.join("dan", home) // so the move has given back all that it took
		r.wantRefused(r.join("eve", home), "limit")
		r.move(game.Destination{ID: dan.RoomID()}, "", ann, bob, cat)
		r.wantIn("lobby", ann, bob, cat, dan)
	})
}

func TestAnotherServersLimitKeepsAWholePartyBack(t *testing.T) {
	on(t, 2, func(r *rig, start func()) {
		r.config.Limits.PerAddress = 3
		start()
		home := gametest.From("198.18.5.5")
		ann, bob := r.join("ann", home), r.join("bob", home)
		match := r.reserve(newMatch) // on the idle server
		for _, user := range []string{"cat", "dan"} {
			r.Join(bot.Options{Room: match.ID, Spectate: user == "dan"}, gametest.As(user, nil), home)
		}
		r.move(game.Destination{ID: match.ID}, "limit", ann, bob)
		r.wantIn("lobby", ann, bob)
		r.move(game.Destination{ID: match.ID}, "", ann)
	})
}

func TestAMoveWaitsOutTheDatabase(t *testing.T) {
	for name, test := range map[string]struct {
		early      bool // it is down as the move begins, and not just as the old seat ends
		outage     time.Duration
		code, ends string
	}{
		"before the old seat ends":           {true, 6 * time.Second, "", "match"},
		"for too long, before":               {true, 12 * time.Second, "unavailable", "lobby"},
		"as the old seat ends":               {false, 12 * time.Second, "", "match"},
		"for too long, as the old seat ends": {false, 20 * time.Second, "unavailable", "lobby"},
	} {
		t.Run(name, func(t *testing.T) {
			on(t, 2, func(r *rig, start func()) {
				r.withWallets()
				start()
				ann := r.join("ann")
				lobby := ann.Player.Room()
				lobby.SetLocked(true)
				wallet.Of(ann.Player).Coins = 7
				lobby.OnLeave(func(p *game.Player) { r.Store.SetDown(!test.early && p.Moving()) })
				r.Store.SetDown(test.early)
				o := r.begin(newMatch, ann)
				r.run(test.outage)
				r.Store.SetDown(false)
				r.run(3 * time.Second)
				r.finish(o, test.code)
				r.wantIn(test.ends, ann)
				if coins := wallet.Of(ann.Player).Coins; coins != 7 || test.code != "" && ann.Player.Room() != lobby {
					r.Errorf("she has %d coins, in the room %s", coins, ann.RoomID())
				}
			})
		})
	}
}

func TestAPartyGoesBackIfItsNewRoomClosesAtTheHandOver(t *testing.T) {
	each(t, func(r *rig, start func()) {
		r.withWallets()
		start()
		ann, bob := r.join("ann"), r.Join(bot.Options{Type: "lobby", Spectate: true})
		lobby, guest := ann.RoomID(), bob.Player.User
		r.Store.SetDelay(300 * time.Millisecond)
		o := r.begin(newMatch, ann, bob)
		r.Until(time.Minute, func() bool { return ann.Player.Left() && bob.Player.Left() })
		r.matches()[0].Close("no referee")
		r.Store.SetDelay(0)
		r.run(2 * time.Second)
		r.wantIn("lobby", ann, bob)
		if o.err == nil || ann.RoomID() != lobby || bob.RoomID() != lobby || bob.Player.User != guest || !bob.Player.Spectator {
			r.Errorf("after %v they are in %s and %s, and the spectator is %+v", o.err, ann.RoomID(), bob.RoomID(), bob.Player)
		}
	})
}

func TestALinkThatIsLostInTheHandOverFindsItsSeat(t *testing.T) {
	on(t, 1, func(r *rig, start func()) {
		r.withWallets()
		start()
		ann := r.join("ann")
		ann.Player.Room().OnLeave(func(*game.Player) { r.Store.SetDown(true) })
		o := r.begin(newMatch, ann)
		r.run(time.Second)
		ann.Drop()
		time.AfterFunc(2*time.Second, func() { r.Store.SetDown(false) })
		ann.Resume()
		r.finish(o, "")
		r.wantIn("match", ann)
	})
}

func TestAClientThatIsLeftWithNoRoomIsToldWhy(t *testing.T) {
	on(t, 1, func(r *rig, start func()) {
		r.withWallets()
		start()
		ann := r.join("ann")
		ann.Player.Room().OnLeave(func(*game.Player) { r.Store.SetDown(true) })
		r.move(newMatch, "unavailable", ann)
		r.Until(time.Minute, func() bool { return ann.Err != nil })
		r.wantRefused(ann, "unavailable")
		r.Store.SetDown(false)
	})
}

func TestClaimsKeepTheirTypesBetweenServers(t *testing.T) {
	on(t, 2, func(r *rig, start func()) {
		start()
		claims := map[string]any{"level": 3, "roles": []string{"a"}, "phone": nil}
		ann := r.Join(bot.Options{Type: "lobby"}, gametest.As("ann", claims))
		type badge struct{ Name string }
		bob := r.Join(bot.Options{Type: "lobby"}, gametest.As("bob", map[string]any{"badge": badge{"gold"}}))
		r.move(newMatch, "", ann)
		if !reflect.DeepEqual(ann.Player.Claims, claims) {
			r.Errorf("her claims are now %#v", ann.Player.Claims)
		}
		o := r.begin(game.Destination{ID: ann.RoomID()}, bob)
		r.run(time.Second)
		r.wantIn("lobby", bob)
		if o.err == nil || !strings.Contains(o.err.Error(), `the claim "badge" cannot go to another server`) {
			r.Errorf("the error is %v", o.err)
		}
	})
}

func TestWhoeverIsInTheRoomIsNoNoShow(t *testing.T) {
	each(t, func(r *rig, start func()) {
		start()
		match := game.Destination{ID: r.reserve(newMatch).ID}
		ann := r.joinRoom("ann", match.ID)
		room, moved := ann.Player.Room(), make(chan error, 1)
		go func() {
			_, err := r.Move(r.Context(), match, game.Reservation{User: "ann"})
			moved <- err
		}()
		r.run(time.Second)
		r.wantCode(<-moved, "already-there")
		held := len(room.Expected())

		ann.Drop()
		r.run(time.Second)
		r.reserve(match, game.Reservation{User: "ann", For: 5 * time.Second})
		back := r.joinRoom("ann", match.ID)
		r.run(time.Second)
		held += len(room.Expected())

		r.reserve(match, game.Reservation{User: "ann", For: time.Second}, game.Reservation{User: "bob", For: time.Second})
		r.run(10 * time.Second)
		if held != 0 || back.Player != ann.Player || !slices.Equal(r.noShows, []string{"bob"}) {
			r.Errorf("%d seats stayed held, and %v did not come", held, r.noShows)
		}
	})
}
