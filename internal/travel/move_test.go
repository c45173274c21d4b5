package travel_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/wire"
)

func TestAPartyMovesWithItsData(t *testing.T) {
	each(t, func(r *rig, start func()) {
		var admitted []int
		r.onMatch = func(room *game.Room) {
			room.SetLocked(true) // which does not stop those whom the room is made for
			room.OnAdmit(func(a *game.Applicant) error {
				side, _ := team.Of(a)
				admitted = append(admitted, side, len(room.Expected()))
				return nil
			})
			room.OnJoin(func(p *game.Player) { news.SendTo(room, "hello", p) })
		}
		start()
		ann := r.Join(bot.Options{Type: "lobby", Options: map[string]string{"hat": "red"}}, gametest.As("ann", map[string]any{"rank": "gold"}))
		guest := r.Join(bot.Options{Type: "lobby"}, gametest.Over(gametest.Link{Delay: 100 * time.Millisecond}))
		lobby, guestID := ann.Player.Room(), guest.Player.User
		var heard []string
		hear := func(_ *bot.Entity, text string) { heard = append(heard, ann.RoomType()+" "+text) }
		bot.On(ann.Client, news, hear)
		ann.OnMove(func() { bot.On(ann.Client, news, hear) })

		news.Send(lobby, "goodbye")
		r.move(game.Destination{Type: "match", Params: []game.Value{setup.With(rules{Map: "dunes"})}}, "", ann, guest)
		r.wantIn("match", ann, guest)
		if shown := bot.Get(ann.Room(), title); shown != "dunes" || ann.RoomID() != guest.RoomID() {
			r.Errorf("ann sees the map %q in %s, and the guest is in %s", shown, ann.RoomID(), guest.RoomID())
		}
		if side, _ := team.Of(guest.Player); side != 2 || guest.Player.User != guestID || !guest.Player.Reserved {
			r.Errorf("the guest %s came as %+v", guestID, guest.Player.Applicant)
		}
		if p := ann.Player; p.Claims["rank"] != "gold" || p.Options["hat"] != "red" {
			r.Errorf("ann came as %+v", p.Applicant)
		}
		if !slices.Equal(admitted, []int{1, 0, 2, 1}) || !slices.Equal(heard, []string{"lobby goodbye", "match hello"}) {
			r.Errorf("OnAdmit saw %v, and ann heard %q", admitted, heard)
		}
		if len(lobby.Players()) != 0 || !r.left["ann"] || !r.left[guestID] || len(ann.Player.Room().Expected()) != 0 {
			r.Errorf("the lobby has %d players, and those who left were moving: %v", len(lobby.Players()), r.left)
		}
		ann.Drop()
		ann.Resume()
		r.wantIn("match", ann)
	})
}

func TestAFailedMoveLeavesEveryoneWhereTheyWere(t *testing.T) {
	each(t, func(r *rig, start func()) {
		r.onMatch = func(room *game.Room) {
			room.OnAdmit(func(a *game.Applicant) error {
				if a.User == "cat" {
					return &game.Error{Code: "no-cats", Message: "Not you."}
				}
				return nil
			})
		}
		start()
		ann, bob, cat, dan := r.join("ann"), r.join("bob"), r.join("cat"), r.join("dan")
		there := game.Destination{ID: r.reserve(newMatch).ID}
		r.move(there, "full", ann, bob, cat, dan)
		r.move(newMatch, "full", ann, bob, cat, dan)
		r.move(there, "no-cats", ann, cat)
		r.move(newMatch, "no-cats", ann, cat)
		r.move(game.Destination{ID: "nowhere"}, "not-found", ann)
		r.move(game.Destination{Type: "nothing"}, "not-found", ann)
		r.move(game.Destination{ID: ann.RoomID()}, "already-there", ann)
		if n := len(r.matches()); n != 1 || len(r.noShows) > 0 {
			r.Fatalf("there are %d matches, and these no-shows: %v", n, r.noShows)
		}
		r.matches()[0].SetLocked(true)
		r.move(there, "locked", ann)
		r.wantIn("lobby", ann, bob, cat, dan)

		there.IgnoreLock = true
		first := r.begin(there, ann, bob, dan) // no refusal has kept a seat
		r.finish(r.begin(newMatch, dan), "busy")
		r.finish(first, "")
		r.wantIn("match", ann, bob, dan)
	})
}

func TestNobodyMovesIfOneNeverComes(t *testing.T) {
	causes := map[string]struct {
		cause func(*gametest.Client)
		code  string
	}{
		"frozen":  {func(c *gametest.Client) { c.Paused = true }, "timeout"},
		"dropped": {(*gametest.Client).Drop, "timeout"},
		"left":    {(*gametest.Client).Leave, "left"},
		"kicked":  {func(c *gametest.Client) { c.Player.Kick("no") }, "left"},
	}
	for name, c := range causes {
		t.Run(name, func(t *testing.T) {
			each(t, func(r *rig, start func()) {
				start()
				ann, bob := r.join("ann"), r.join("bob")
				bob.Paused = true
				o := r.begin(newMatch, ann, bob)
				r.run(time.Second)
				r.wantStill(ann)
				bob.Paused = false
				c.cause(bob)
				r.finish(o, c.code)
				r.wantIn("lobby", ann)
				bob.Paused = false
				r.run(time.Second)
				if match := r.matches()[0]; len(match.Players())+len(match.Expected()) > 0 || !slices.Equal(r.noShows, []string{"ann", "bob"}) || r.left["bob"] {
					r.Errorf("the match has %d players, and these no-shows: %v", len(match.Players()), r.noShows)
				}
			})
		})
	}
}

func (r *rig) wantStill(c *gametest.Client) {
	r.Helper()
	if c.Err != nil || c.RoomType() != "lobby" || !c.Player.Moving() || len(r.matches()[0].Players()) > 0 {
		r.Fatalf("%s did not wait for the rest of the party: %v", c.Player.User, c.Err)
	}
}

func TestAMoveFailsIfItsRoomOrServerEnds(t *testing.T) {
	on(t, 2, func(r *rig, start func()) {
		start()
		ann, bob := r.join("ann"), r.join("bob")
		bob.Paused = true
		o := r.begin(newMatch, ann, bob)
		r.run(time.Second)
		r.matches()[0].Close("called off")
		r.finish(o, "room-closed")
		bob.Paused = false
		r.run(time.Second)

		bob.Paused = true
		o = r.begin(newMatch, ann, bob)
		r.run(time.Second)
		for _, s := range r.servers {
			if len(s.Rooms(r.match)) > 0 {
				r.wantCode(s.Close(), "")
			}
		}
		bob.Paused = false
		r.finish(o, "unavailable")
		r.wantIn("lobby", ann, bob)
	})
}

func TestAMoveSurvivesALostLink(t *testing.T) {
	each(t, func(r *rig, start func()) {
		start()
		ann, bob, cat := r.join("ann"), r.join("bob"), r.join("cat")
		cat.Drop() // before the offer
		o := r.begin(newMatch, ann, bob, cat)
		r.run(time.Second)
		bob.Drop() // while waiting for cat
		r.run(time.Second)
		cat.Resume()
		r.run(time.Second)
		r.wantStill(ann)
		bob.Resume()
		r.finish(o, "")
		r.wantIn("match", ann, bob, cat)
	})
}

func TestALostWelcomeCostsNoSeat(t *testing.T) {
	each(t, func(r *rig, start func()) {
		start()
		ann := r.join("ann", gametest.Over(gametest.Link{Delay: 200 * time.Millisecond}))
		o := r.begin(newMatch, ann)
		r.Until(time.Minute, func() bool { return len(r.matches()) == 1 && len(r.matches()[0].Players()) == 1 })
		seated := r.matches()[0].Players()[0]
		ann.Drop()
		r.finish(o, "")
		ann.Resume()
		r.wantIn("match", ann)
		if ann.Player != seated {
			r.Error("ann has another seat than the one that she was given")
		}
	})
}

func TestAMoveEndsTheOldSeatUnderEveryRule(t *testing.T) {
	for _, rule := range []game.OneSeat{game.NewSeatWins, game.OldSeatWins} {
		each(t, func(r *rig, start func()) {
			r.lobby.OneSeat, r.match.OneSeat = rule, rule
			start()
			ann := r.join("ann")
			r.move(newMatch, "", ann)
			r.wantIn("match", ann)
			if !r.left["ann"] {
				r.Error("the lobby did not see ann move")
			}
		})
	}
}

func TestBotsStayAndSpectatorsWatch(t *testing.T) {
	each(t, func(r *rig, start func()) {
		start()
		ann, eve := r.join("ann"), r.join("eve", gametest.Spectating())
		lobby, o := ann.Player.Room(), new(outcome)
		bot.Seat(lobby, nil)
		r.run(time.Second)
		lobby.Move(newMatch, game.Travellers(lobby.Players()), o.take)
		r.finish(o, "")
		r.wantIn("match", ann, eve)
		if rest := lobby.Players(); len(rest) != 1 || !rest[0].Bot || ann.Player.Spectator || !eve.Player.Spectator {
			r.Errorf("%d stayed; ann is %+v, and eve %+v", len(rest), ann.Player.Applicant, eve.Player.Applicant)
		}
	})
}

func TestARoomThatClosesWaitsForItsMoves(t *testing.T) {
	each(t, func(r *rig, start func()) {
		start()
		ann, bob := r.join("ann", gametest.Over(gametest.Link{Delay: 200 * time.Millisecond})), r.join("bob")
		o := r.begin(newMatch, ann)
		ann.Player.Room().Close("over")
		r.finish(o, "")
		r.wantIn("match", ann)
		r.wantRefused(bob, "room-closed")
	})
}

func TestMovesCannotKeepAClosedRoomOpen(t *testing.T) {
	on(t, 1, func(r *rig, start func()) {
		start()
		ann, bob := r.join("ann"), r.join("bob")
		ann.Paused = true
		ann.Player.Room().Close("over")
		first := r.begin(newMatch, ann)
		r.run(time.Second)
		r.move(newMatch, "room-closed", bob)
		var retry func(error)
		retry = func(error) { bob.Player.Move(newMatch, retry) }
		retry(nil)
		r.finish(first, "timeout")
		r.wantRefused(bob, "room-closed")
	})
}

func TestPlayersMoveOffADrainingServer(t *testing.T) {
	on(t, 2, func(r *rig, start func()) {
		start()
		ann, o := r.join("ann"), new(outcome)
		lobby := ann.Player.Room()
		lobby.OnDrain(func(time.Duration) { lobby.Move(newMatch, game.Travellers(lobby.Players()), o.take) })
		stopped := make(chan error, 1)
		for _, s := range r.servers {
			if len(s.Rooms(r.lobby)) > 0 {
				go func() { stopped <- s.Shutdown(r.Context()) }()
			}
		}
		r.finish(o, "")
		r.Until(2*time.Second, func() bool { return len(stopped) > 0 })
		r.wantCode(<-stopped, "")
		r.wantIn("match", ann)
	})
}

func TestAnyRoomIsOneThatAdmitsTheWholeParty(t *testing.T) {
	each(t, func(r *rig, start func()) {
		start()
		anyMatch := game.Destination{Type: "match", Any: true}
		ann, bob, cat, dan, eve := r.join("ann"), r.join("bob"), r.join("cat"), r.join("dan"), r.join("eve")
		one, two := r.begin(anyMatch, ann), r.begin(anyMatch, bob)
		r.finish(one, "")
		r.finish(two, "")
		r.move(anyMatch, "", cat, dan)
		ann.Player.Room().OnAdmit(func(*game.Applicant) error { return &game.Error{Message: "We have begun."} })
		r.move(anyMatch, "", eve)
		if ann.RoomID() != bob.RoomID() || cat.RoomID() == ann.RoomID() || eve.RoomID() != cat.RoomID() || len(r.matches()) != 2 {
			r.Errorf("they are in %s, %s, %s and %s", ann.RoomID(), bob.RoomID(), cat.RoomID(), eve.RoomID())
		}
	})
}

func TestTheServerMovesPlayersFromSeveralRooms(t *testing.T) {
	each(t, func(r *rig, start func()) {
		start()
		alone := bot.Options{Type: "lobby", Create: true}
		ann, bob := r.Join(alone, gametest.As("ann", nil)), r.Join(alone, gametest.As("bob", nil))
		r.run(4 * time.Second)
		_, err := r.Move(r.Context(), newMatch, game.Reservation{User: "ann"}, game.Reservation{User: "nobody"})
		r.wantCode(err, "left")

		done := make(chan error, 1)
		go func() {
			_, err := r.Move(r.Context(), newMatch, game.Reservation{User: "ann"}, game.Reservation{User: "bob", Data: []game.Value{team.With(7)}})
			done <- err
		}()
		r.run(2 * time.Second)
		r.wantCode(<-done, "")
		r.wantIn("match", ann, bob)
		if side, _ := team.Of(bob.Player); side != 7 || len(r.matches()) != 1 {
			r.Errorf("bob is on team %d, and there are %d matches", side, len(r.matches()))
		}
	})
}

func TestATicketGoesOnlyToItsPlayer(t *testing.T) {
	on(t, 1, func(r *rig, start func()) {
		start()
		tickets := map[string][]string{}
		var clients []*gametest.Client
		for _, user := range []string{"ann", "bob", "cat"} {
			c := r.join(user)
			c.OnReceive = func(msg []byte) {
				var notice wire.Notice
				if msg[0] == wire.KindNotice && json.Unmarshal(msg[1:], &notice) == nil && notice.Move != nil {
					tickets[user] = append(tickets[user], notice.Move.Ticket)
				}
			}
			clients = append(clients, c)
		}
		r.move(newMatch, "", clients[:2]...)
		if len(tickets) != 2 || len(tickets["ann"]) != 1 || slices.Equal(tickets["ann"], tickets["bob"]) {
			r.Errorf("the tickets were %v", tickets)
		}
	})
}
