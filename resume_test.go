package umpire_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/wire"
)

func (p *peer) wantResumed(before *peer) *peer {
	p.t.Helper()
	if !p.wantSeat().Resumed || p.Room != before.Room || p.Player != before.Player || p.Resume == before.Resume {
		p.t.Fatalf("resumed as %+v, after %+v", p.Welcome, before.Welcome)
	}
	return p
}

func TestADroppedSeatIsKept(t *testing.T) {
	duel := newStage("duel", 1)
	s := serve(t, umpire.Config{EmptyRoomTimeout: time.Millisecond}, duel.Type)
	before := s.join(wire.Hello{})
	duel.in(before, func(r *game.Room) { r.SetLocked(true) })
	before.drop()
	s.try(wire.Hello{Room: before.Room}).wantClosed(wire.CloseFull, "")
	s.try(wire.Hello{Resume: before.Resume, Schema: "stale"}).wantClosed(wire.CloseIncompatible, "")
	s.try(wire.Hello{Resume: before.Resume + "A"}).wantClosed(wire.CloseExpired, "")
	after := s.try(wire.Hello{Resume: before.Resume}).wantResumed(before)
	s.try(wire.Hello{Resume: before.Resume}).wantClosed(wire.CloseExpired, "")
	after.wantPlaying()

	after.leave()
	s.awaitPlayers(0)
	s.try(wire.Hello{Resume: after.Resume}).wantClosed(wire.CloseExpired, "")
}

func TestTheOldLinkNeverEndsTheNew(t *testing.T) {
	s := serve(t, umpire.Config{}, newStage("duel", 2).Type)
	old := s.join(wire.Hello{})
	resumed := s.try(wire.Hello{Resume: old.Resume}).wantResumed(old)
	old.wantClosed(wire.CloseReplaced, "")
	resumed.wantPlaying()
	s.awaitPlayers(1)
}

func TestOneOfManyRacingResumesWins(t *testing.T) {
	s := serve(t, umpire.Config{}, newStage("duel", 2).Type)
	old := s.join(wire.Hello{})
	var tries sync.WaitGroup
	var seated atomic.Int32
	for range 20 {
		tries.Go(func() {
			if s.try(wire.Hello{Resume: old.Resume}).seated {
				seated.Add(1)
			}
		})
	}
	if tries.Wait(); seated.Load() != 1 {
		t.Errorf("one token seated %d clients", seated.Load())
	}
}

func TestTheGraceEnds(t *testing.T) {
	duel := newStage("duel", 2)
	duel.ReconnectGrace = 50 * time.Millisecond
	s := serve(t, umpire.Config{}, duel.Type)
	p := s.join(wire.Hello{})
	s.awaitPlayers(1)
	p.drop()
	s.awaitPlayers(0)
	s.try(wire.Hello{Resume: p.Resume}).wantClosed(wire.CloseExpired, "no longer kept")
}
