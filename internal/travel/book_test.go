package travel_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

func TestAReservedSeatIsOnlyItsPlayers(t *testing.T) {
	each(t, func(r *rig, start func()) {
		r.config.EmptyRoomTimeout = time.Second
		start()
		match := r.reserve(newMatch,
			game.Reservation{User: "ann", Data: []game.Value{team.With(2)}}, game.Reservation{User: "bob"}, game.Reservation{User: "cat", For: 5 * time.Second})
		room := r.matches()[0]
		r.run(3 * time.Second)
		r.wantRefused(r.joinRoom("dan", match.ID), "full")
		if stranger := r.Join(bot.Options{Type: "match"}); stranger.Err != nil || stranger.RoomID() == match.ID {
			r.Fatalf("matchmaking led to %s, with the error %v", stranger.RoomID(), stranger.Err)
		}

		room.SetLocked(true)
		ann := r.Join(bot.Options{Invite: match.Invite}, gametest.As("ann", nil))
		r.wantIn("match", ann)
		if side, _ := team.Of(ann.Player); side != 2 || len(room.Expected()) != 2 {
			r.Errorf("ann is on team %d, and %d are expected", side, len(room.Expected()))
		}
		r.wantRefused(r.joinRoom("ann", match.ID), "full") // it was good for one seat

		r.run(3 * time.Second)
		r.wantRefused(r.joinRoom("cat", match.ID), "locked")
		room.SetLocked(false)
		r.wantIn("match", r.joinRoom("dan", match.ID), r.joinRoom("bob", match.ID))
		r.run(time.Minute)
		if !slices.Equal(r.noShows, []string{"cat"}) {
			r.Errorf("the no-shows were %v", r.noShows)
		}
	})
}

func TestSeatsAreReservedAllOrNone(t *testing.T) {
	each(t, func(r *rig, start func()) {
		start()
		there := game.Destination{ID: r.reserve(newMatch, game.Reservation{User: "ann"}).ID}
		for code, users := range map[string][]string{"full": {"bob", "cat", "dan"}, "busy": {"bob", "ann"}} {
			var seats []game.Reservation
			for _, user := range users {
				seats = append(seats, game.Reservation{User: user})
			}
			_, err := r.Reserve(r.Context(), there, seats...)
			r.wantCode(err, code)
		}
		r.reserve(there, game.Reservation{User: "bob"}, game.Reservation{User: "cat"}, game.Reservation{User: "eve", Spectator: true})
	})
}

func TestAMoveTakesOverAReservation(t *testing.T) {
	each(t, func(r *rig, start func()) {
		start()
		ann := r.join("ann")
		data := []game.Value{setup.With(rules{Laps: 5}), team.With(9)}
		match := r.reserve(newMatch, game.Reservation{User: "ann", Data: data}, game.Reservation{User: "bob"}, game.Reservation{User: "cat"})
		r.matches()[0].SetLocked(true)
		r.move(game.Destination{ID: match.ID}, "", ann)
		given, _ := setup.Of(ann.Player)
		if side, _ := team.Of(ann.Player); side != 1 || given.Laps != 5 || len(r.matches()[0].Expected()) != 2 {
			r.Errorf("ann came with the team %d and %+v", side, given)
		}
	})
}

func TestARefusedJoinKeepsItsReservation(t *testing.T) {
	on(t, 1, func(r *rig, start func()) {
		r.onMatch = func(room *game.Room) {
			room.OnAdmit(func(a *game.Applicant) error {
				if !a.Reserved || a.Options["password"] != "sesame" {
					return &game.Error{Code: "password"}
				}
				return nil
			})
		}
		start()
		match := r.reserve(newMatch, game.Reservation{User: "ann"})
		r.wantRefused(r.joinRoom("ann", match.ID), "password")
		r.wantIn("match", r.Join(bot.Options{Room: match.ID, Options: map[string]string{"password": "sesame"}}, gametest.As("ann", nil)))
	})
}

func TestADrainHonoursReservationsAndClosesWhatIsKeptOpen(t *testing.T) {
	on(t, 1, func(r *rig, start func()) {
		r.onMatch = func(room *game.Room) { room.SetKeepOpen(true) }
		start()
		empty := r.reserve(newMatch)
		r.run(5 * time.Minute)
		r.reserve(game.Destination{ID: empty.ID})
		match := r.reserve(newMatch, game.Reservation{User: "ann"})
		go func() { _ = r.Shutdown(r.Context()) }() // the test's own Close reports a failure
		r.run(time.Second)
		_, err := r.OpenRoom(r.Context(), newMatch)
		r.wantCode(err, "unavailable")
		r.wantRefused(r.joinRoom("bob", match.ID), "shutdown")
		r.wantIn("match", r.joinRoom("ann", match.ID))
		if n := len(r.matches()); n != 1 {
			r.Errorf("%d rooms are open", n)
		}
	})
}

func TestARoomThatIsNoLongerKeptOpenEnds(t *testing.T) {
	on(t, 1, func(r *rig, start func()) {
		r.onMatch = func(room *game.Room) {
			room.SetKeepOpen(true)
			room.After(time.Minute, func() { room.SetKeepOpen(false) })
		}
		start()
		r.reserve(newMatch)
		r.run(89 * time.Second)
		before := len(r.matches())
		r.run(2 * time.Second)
		if after := len(r.matches()); before != 1 || after != 0 {
			r.Errorf("%d rooms were open just before the timeout, and %d after", before, after)
		}
	})
}

func TestTheCallerSeesWhySetupFailed(t *testing.T) {
	each(t, func(r *rig, start func()) {
		failure, detached := errors.New("the disk at 10.0.0.7 is full"), 0
		r.onMatch = func(room *game.Room) {
			room.OnDetach(func() { detached++ })
			room.Fail(failure)
		}
		start()
		ann := r.join("ann")
		_, err := r.OpenRoom(r.Context(), game.Destination{Type: "match", Name: "final"})
		if _, shown := errors.AsType[*game.Error](err); shown || err == nil || !strings.Contains(err.Error(), failure.Error()) {
			r.Errorf("the server's code got %#v", err)
		}
		stranger := r.Join(bot.Options{Type: "match"})
		r.wantRefused(stranger, "room-failed")
		if strings.Contains(stranger.Err.Message, "disk") {
			r.Errorf("a client was told %q", stranger.Err.Message)
		}

		failure = &game.Error{Code: "no-map", Message: "There is no such map."}
		r.move(game.Destination{Type: "match", Name: "final"}, "no-map", ann)
		r.wantIn("lobby", ann)
		r.wantRefused(r.Join(bot.Options{Type: "match"}), "no-map")
		if len(r.matches()) > 0 || detached != 4 {
			r.Errorf("%d rooms are open, and %d of 4 were cleaned up", len(r.matches()), detached)
		}
	})
}

func TestClientsCannotMakeOrFindServerMadeRooms(t *testing.T) {
	each(t, func(r *rig, start func()) {
		r.match.ServerMade = true
		start()
		match := r.reserve(newMatch)
		for _, asked := range []bot.Options{{}, {Create: true}, {Private: true}, {Spectate: true}} {
			asked.Type = "match"
			r.wantRefused(r.Join(asked), "not-found")
		}
		ann := r.joinRoom("ann", match.ID)
		ann.Drop()
		r.run(time.Second)
		r.wantIn("match", r.Join(bot.Options{Type: "match"}, gametest.As("ann", nil))) // her own seat
	})
}

func TestRoomsThatAPlayerCausesCountAgainstTheirAddress(t *testing.T) {
	on(t, 1, func(r *rig, start func()) {
		open, codes := game.NewRPC[struct{}]("open"), map[string]int{}
		r.config.Limits = umpire.Limits{PerAddress: 3, Rooms: 6}
		r.lobby.Schema = game.Schema{open}
		r.lobby.Setup = func(room *game.Room) {
			open.Handle(room, func(*game.Call, struct{}) error {
				room.OpenRoom(newMatch, func(_ game.RoomInfo, err error) {
					shown := &game.Error{Code: "made"}
					errors.As(err, &shown)
					codes[shown.Code]++
				})
				return nil
			})
		}
		start()
		ann, bob := r.join("ann"), r.join("bob")
		for range 5 {
			bot.Send(ann.Room(), open, struct{}{})
		}
		r.run(time.Second)
		if codes["made"] != 2 || codes["limit"] != 3 { // she opened the lobby too
			r.Fatalf("her calls ended as %v", codes)
		}
		r.move(newMatch, "limit", ann)
		r.move(newMatch, "", bob)
		r.reserve(newMatch)
		r.reserve(newMatch)
		_, err := r.OpenRoom(r.Context(), newMatch)
		r.wantCode(err, "unavailable")
	})
}

func TestAWrongOrderIsAPlainError(t *testing.T) {
	on(t, 1, func(r *rig, start func()) {
		start()
		number, text := game.NewParam[float64]("number"), game.NewParam[string]("text")
		for want, to := range map[string]game.Destination{
			"either an ID or a Type": {},
			"only one of":            {Type: "match", Name: "a", Any: true},
			"neither Params":         {Type: "match", Any: true, Params: []game.Value{team.With(1)}},
			"control characters":     {Type: "match", Name: "a\x00"},
			"at most 128":            {Type: "match", Name: strings.Repeat("a", 129)},
			"NaN":                    {Type: "match", Params: []game.Value{number.With(math.NaN())}},
			"may have 65536":         {Type: "match", Params: []game.Value{text.With(strings.Repeat("a", 1<<16))}},
		} {
			_, err := r.OpenRoom(r.Context(), to)
			if _, shown := errors.AsType[*game.Error](err); shown || err == nil || !strings.Contains(err.Error(), want) {
				r.Errorf("got %#v, want %q", err, want)
			}
		}
		r.reserve(game.Destination{Type: "match", Params: []game.Value{game.NewParam[string]("rules").With("of another build")}})
		if given, ok := setup.Of(r.matches()[0]); ok {
			r.Errorf("a string was read as %+v", given)
		}
	})
}

func TestALoneRoomSaysThatItHasNoServer(t *testing.T) {
	room, o := gametest.Open(t, game.Type{Name: "lobby"}), new(outcome)
	ann := room.Join()
	ann.Player.Move(newMatch, o.take)
	room.Run(time.Second)
	if o.calls != 1 || !strings.Contains(o.err.Error(), "gametest.Serve") || ann.Player.Moving() {
		t.Errorf("the move ended as %+v", o)
	}
}

func TestMatchmakingTriesAnotherRoomAfterARefusal(t *testing.T) {
	each(t, func(r *rig, start func()) {
		r.onMatch = func(room *game.Room) {
			room.OnAdmit(func(a *game.Applicant) error {
				if others := room.Players(); a.User == "cheat" || len(others) > 0 && others[0].User[0] != a.User[0] {
					return &game.Error{Code: "rank"}
				}
				return nil
			})
		}
		start()
		var in []string
		for _, user := range []string{"a1", "a2", "b1", "b2"} {
			in = append(in, r.Join(bot.Options{Type: "match"}, gametest.As(user, nil)).RoomID())
		}
		if in[0] != in[1] || in[1] == in[2] || in[2] != in[3] || in[3] == "" {
			r.Errorf("they were matched into %q", in)
		}
		r.wantRefused(r.Join(bot.Options{Type: "match"}, gametest.As("cheat", nil)), "rank")
	})
}

func TestALoneRoomCanBeGivenWhatAServerWouldGiveIt(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "match"}, gametest.WithName("final"), gametest.WithParams(setup.With(rules{Laps: 3})))
	given, _ := setup.Of(room.Game)
	side, _ := team.Of(room.Join(gametest.WithData(team.With(2))).Player)
	if _, has := team.Of(room.Join().Player); has || side != 2 || given.Laps != 3 || room.Game.Name() != "final" {
		t.Errorf("the room %q has %+v, and the first player is on team %d", room.Game.Name(), given, side)
	}
}

func TestASlowSetupTakesNoneOfThePlayersTime(t *testing.T) {
	on(t, 1, func(r *rig, start func()) {
		r.config.Limits.StuckRoom = time.Minute
		r.onMatch = func(*game.Room) { time.Sleep(8 * time.Second) }
		start()
		ann := r.join("ann")
		ann.Paused = true
		o := r.begin(newMatch, ann)
		r.run(15 * time.Second)
		ann.Paused = false
		r.finish(o, "")
		r.wantIn("match", r.joinRoom("bob", r.reserve(newMatch, game.Reservation{User: "bob", For: time.Second}).ID))
		r.run(2 * time.Second)
		if left := r.matches()[1].Expected(); len(left)+len(r.noShows) > 0 {
			r.Errorf("%d are still expected, and the no-shows were %v", len(left), r.noShows)
		}
	})
}
