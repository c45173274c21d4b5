package admission_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

// A severed directory is a flaky one that carries topics too, while it is in reach.
type severed struct {
	flaky
	hub *directory.Hub
}

func (s *severed) Send(ctx context.Context, topic string, message []byte) error {
	if s.store.Load() == nil {
		return errAway
	}
	return s.hub.Send(ctx, topic, message)
}

func (s *severed) Subscribe(topic string, deliver func([]byte)) (cancel func()) {
	return s.hub.Subscribe(topic, func(message []byte) {
		if s.store.Load() != nil {
			deliver(message)
		}
	})
}

// A split is two servers, each with a room that a guest keeps open, and each with a way of its own to the directory.
type split struct {
	servers [2]*servertest.Server
	rooms   [2]string
	ways    [2]severed
	most    atomic.Int32 // seats that ann has had at once
}

func newSplit(t *testing.T, rule game.OneSeat) *split {
	s := &split{}
	var seats atomic.Int32
	duel := game.Type{Name: "duel", OneSeat: rule, Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			if p.User == "ann" {
				s.most.Store(max(seats.Add(1), s.most.Load()))
			}
		})
		r.OnLeave(func(p *game.Player) {
			if p.User == "ann" {
				seats.Add(-1)
			}
		})
	}}
	store, hub := new(directory.Memory), new(directory.Hub)
	for i := range s.servers {
		s.ways[i].hub = hub
		s.ways[i].store.Store(store)
		s.servers[i] = servertest.Serve(t, umpire.Config{Auth: servertest.ByToken, Directory: directory.Share(&s.ways[i])}, duel)
		s.rooms[i] = s.servers[i].Join(wire.Hello{Create: true}).WantOn(s.servers[i]).Room
		s.servers[i].AwaitPlayers(i + 1)
	}
	return s
}

func (s *split) try(i int) *servertest.Peer {
	return s.servers[i].Try(wire.Hello{Room: s.rooms[i], Token: "ann"})
}

func forEachRule(t *testing.T, test func(*testing.T, game.OneSeat, *split)) {
	t.Parallel()
	for _, rule := range []game.OneSeat{game.NewSeatWins, game.OldSeatWins} {
		t.Run(fmt.Sprint(rule), func(t *testing.T) {
			t.Parallel()
			test(t, rule, newSplit(t, rule))
		})
	}
}

// wantWinner checks that one of two seats has ended, as the rule says, and that the other plays on.
func wantWinner(rule game.OneSeat, older, newer *servertest.Peer) {
	older.T.Helper()
	if rule == game.OldSeatWins {
		newer.WantClosed(wire.CloseRefused, "already playing")
		older.WantPlaying()
	} else {
		older.WantClosed(wire.CloseReplaced, "joined on another")
		newer.WantPlaying()
	}
}

func TestJoinsAtOnceOnTwoServersLeaveOneSeat(t *testing.T) {
	forEachRule(t, func(t *testing.T, _ game.OneSeat, s *split) {
		const n = 8
		ended := make(chan *servertest.Peer, n)
		for i := range n {
			go func() {
				p := s.try(i % 2)
				<-p.Ended
				ended <- p
			}()
		}
		for range n - 1 {
			p := servertest.Await(t, "all but one have ended", ended)
			if p.End.Code != wire.CloseReplaced && p.End.Code != wire.CloseRefused {
				t.Errorf("a join ended with %v", &p.End)
			}
		}
		servertest.Eventually(t, "the game has seen a join", func() bool { return s.most.Load() > 0 })
		s.servers[0].AwaitPlayers(3)
		if most := s.most.Load(); most != 1 || len(ended) > 0 {
			t.Errorf("the account had %d seats at once, and its last has ended: %t", most, len(ended) > 0)
		}
	})
}

func TestOneSeatHoldsWhenTheDirectoryIsEmptied(t *testing.T) {
	forEachRule(t, func(t *testing.T, rule game.OneSeat, s *split) {
		older, empty := s.try(0).WantSeat(), new(directory.Memory)
		s.ways[0].store.Store(empty)
		s.ways[1].store.Store(empty)
		wantWinner(rule, older, s.try(1))
		if most := s.most.Load(); most != 1 {
			t.Errorf("the account had %d seats at once", most)
		}
	})
}

// To the others, a server that is cut off is a dead one, until it is back.
func TestASeatOutOfReachKeepsNobodyOutAndIsSettledLater(t *testing.T) {
	t.Parallel()
	for cut, name := range []string{"the old seat's server", "the new seat's server"} {
		t.Run(name, func(t *testing.T) {
			forEachRule(t, func(_ *testing.T, rule game.OneSeat, s *split) {
				older := s.try(0).WantSeat()
				store := s.ways[cut].store.Swap(nil)
				newer := s.try(1).WantSeat()
				s.ways[cut].store.Store(store)
				wantWinner(rule, older, newer)
			})
		})
	}
}
