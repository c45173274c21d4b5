package travel_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

// offered joins a lobby over a socket, and returns the move that it offers.
func offered(t *testing.T, s *servertest.Server, user string) wire.Move {
	t.Helper()
	socket, response, err := (&websocket.Dialer{Subprotocols: []string{wire.Subprotocol}}).Dial(strings.Replace(s.URL, "http", "ws", 1), nil)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	t.Cleanup(func() { socket.Close() })
	hello, _ := json.Marshal(wire.Hello{Protocol: wire.Version, Type: "lobby", Token: user})
	for err = socket.WriteMessage(websocket.BinaryMessage, hello); err == nil; {
		var msg []byte
		var notice wire.Notice
		_, msg, err = socket.ReadMessage()
		if err == nil && msg[0] == wire.KindNotice && json.Unmarshal(msg[1:], &notice) == nil && notice.Move != nil {
			return *notice.Move
		}
	}
	t.Fatal(err)
	return wire.Move{}
}

// serveDoor starts a server whose lobby moves each player on as they join.
func serveDoor(t *testing.T) (s *servertest.Server, arrivals chan game.Applicant, outcomes chan error) {
	arrivals, outcomes = make(chan game.Applicant, 4), make(chan error, 4)
	lobby := game.Type{Name: "lobby", Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) { p.Move(newMatch, func(err error) { outcomes <- err }, team.With(3)) })
	}}
	match := game.Type{Name: "match", MaxSpectators: 1, Schema: game.Schema{news}, Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			if p.User != "ann" { // a servertest.Peer hears a pong only at the end of a sync
				news.SendTo(r, "hello", p)
			}
			arrivals <- p.Applicant
		})
	}}
	return servertest.Serve(t, umpire.Config{Auth: servertest.ByToken}, lobby, match), arrivals, outcomes
}

func TestATicketIsOnePlayersOneSeat(t *testing.T) {
	s, arrivals, outcomes := serveDoor(t)
	offer := offered(t, s, "ann")
	s.Try(wire.Hello{Move: offer.Ticket + "A"}).WantClosed(wire.CloseExpired, "")

	first := s.Join(wire.Hello{Move: offer.Ticket, Token: "bob", Spectate: true, Options: map[string]string{"team": "1"}})
	came := servertest.Await(t, "a join", arrivals)
	if side, _ := team.Of(&came); side != 3 || came.User != "ann" || came.Spectator || len(came.Options) > 0 {
		t.Errorf("the client made itself %+v", came)
	}
	if err := servertest.Await(t, "the outcome", outcomes); err != nil {
		t.Error(err)
	}
	first.Speak()
	s.Try(offer.Hello()).WantClosed(wire.CloseExpired, "")
	if !first.Speak() {
		t.Error("a ticket that was used again took the seat")
	}
}

func TestAPageOfAnotherBuildFailsItsMoveAtOnce(t *testing.T) {
	s, _, outcomes := serveDoor(t)
	stale := offered(t, s, "ann").Hello()
	stale.Schema = "0123456789abcdef"
	s.Try(stale).WantClosed(wire.CloseIncompatible, "")
	(&rig{T: t}).wantCode(servertest.Await(t, "the outcome", outcomes), "incompatible")
}

func TestABotFollowsOverSockets(t *testing.T) {
	s, _, outcomes := serveDoor(t)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	c, err := bot.Dial(ctx, s.URL, bot.Options{Type: "lobby"})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Leave()
	var heard string
	c.OnMove(func() { bot.On(&c.Client, news, func(_ *bot.Entity, text string) { heard = text }) })
	if err := c.Until(ctx, func() bool { return heard == "hello" && len(outcomes) > 0 }); err != nil {
		t.Fatal(err)
	}
	if err := c.Resume(ctx); err != nil || c.RoomType() != "match" || <-outcomes != nil {
		t.Errorf("it resumed in a %s, with the error %v", c.RoomType(), err)
	}
}
