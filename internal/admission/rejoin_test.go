package admission_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

// onceEach is an Auth hook whose tokens, such as "ann 1", are good for one use.
func onceEach() umpire.Auth {
	var spent sync.Map
	return func(_ context.Context, login umpire.Login) (umpire.Identity, error) {
		if _, used := spent.LoadOrStore(login.Token, nil); used {
			return umpire.Identity{}, errors.New("the token has been used")
		}
		return umpire.Identity{User: strings.Fields(login.Token)[0]}, nil
	}
}

// takeOffer opens a link to the seat that a peer is offered.
func takeOffer(t *testing.T, p *servertest.Peer) *servertest.Peer {
	t.Helper()
	offer := servertest.Await(t, "an offer", p.Notices).Move
	url := p.URL
	if offer.URL != "" {
		url = offer.URL
	}
	return servertest.Connect(t, servertest.Dialer, url).Hello(offer.Hello()).WantSeat()
}

func TestOneHelloFindsASeatOfAnotherType(t *testing.T) {
	t.Parallel()
	for name, nodes := range map[string]int{"alone": 1, "cluster": 2} {
		t.Run(name, func(t *testing.T) {
			party, match := servertest.NewStage("party", 1), servertest.NewStage("match", 2)
			party.OneSeat, match.OneSeat = game.NewSeatWins, game.NewSeatWins
			config := umpire.Config{Auth: onceEach()}
			if nodes > 1 {
				config.Directory = directory.Share(new(directory.Memory))
			}
			s := servertest.Serve(t, config, party.Type, match.Type)
			page := func(token, invite string) wire.Hello {
				return wire.Hello{Type: "party", Token: token, Invite: invite, Rejoin: wire.Rejoin{Types: []string{"match"}}}
			}
			home, other := s.Join(page("ann 1", "")), s.Join(page("bob 1", ""))
			other.Leave()
			party.As(home, func(p *game.Player) { p.Move(game.Destination{Type: "match"}, nil) })
			seat := takeOffer(t, home)
			if nodes > 1 {
				s = servertest.Serve(t, config, party.Type, match.Type)
			}

			for token, invite := range map[string]string{"ann 2": "", "ann 3": home.Invite, "ann 4": "ENDED"} {
				if back := takeOffer(t, s.Try(page(token, invite))); back.Room != seat.Room || back.Player != seat.Player {
					t.Errorf("with the invite %q she came to a %s, as the player %v", invite, back.Type, back.Player)
				}
			}
			s.Try(page("cat 1", "ENDED")).WantClosed(wire.CloseNotFound, "no such room")
			if invited := s.Join(page("ann 5", other.Invite)); invited.Room != other.Room {
				t.Errorf("an invite to a room that she has not come from led to a %s", invited.Type)
			}

			only := page("ann 6", "")
			only.Type = "match"
			s.Try(only).WantClosed(wire.CloseNotFound, "no seat to come back to")
		})
	}
}
