package umpire_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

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

// speak reports whether the room heard from the peer before its link ended.
func (p *peer) speak() bool {
	p.t.Helper()
	_ = p.conn.WriteMessage(websocket.BinaryMessage, (&wire.Op{Kind: wire.OpPing, Number: spoken}).Append(nil))
	select {
	case <-p.heard:
		return true
	case <-p.ended:
	case <-time.After(patience):
		p.t.Error("the room did not answer a ping")
	}
	return false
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
	after.speak()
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
	var heard atomic.Int32
	for range 20 {
		tries.Go(func() {
			if p := s.try(wire.Hello{Resume: old.Resume}); p.seated && p.speak() {
				heard.Add(1)
			}
		})
	}
	if tries.Wait(); heard.Load() != 1 {
		t.Errorf("one token let %d clients act", heard.Load())
	}
}

func TestAResumeWhoseWelcomeIsLostCanBeTriedAgain(t *testing.T) {
	s := serve(t, umpire.Config{}, newStage("duel", 2).Type)
	first := s.join(wire.Hello{})
	first.drop()
	lost := s.try(wire.Hello{Resume: first.Resume}).wantResumed(first)
	again := s.try(wire.Hello{Resume: first.Resume}).wantResumed(first)
	lost.wantClosed(wire.CloseReplaced, "")
	s.try(wire.Hello{Resume: lost.Resume}).wantClosed(wire.CloseExpired, "")

	// Using the newer token spends the older too.
	last := s.try(wire.Hello{Resume: again.Resume}).wantResumed(again)
	s.try(wire.Hello{Resume: first.Resume}).wantClosed(wire.CloseExpired, "")
	last.leave()
	s.awaitPlayers(0)
	s.try(wire.Hello{Resume: again.Resume}).wantClosed(wire.CloseExpired, "")
}

func TestTheLateHelloOfAnEarlierTryDisplacesNobody(t *testing.T) {
	s := serve(t, umpire.Config{}, newStage("duel", 2).Type)
	first := s.join(wire.Hello{})
	stalled := connect(t, dialer, s.url)
	resumed := s.try(wire.Hello{Resume: first.Resume}).wantResumed(first)
	stalled.hello(wire.Hello{Resume: first.Resume}).wantClosed(wire.CloseExpired, "")
	resumed.wantPlaying()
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
