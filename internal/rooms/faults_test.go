package rooms_test

import (
	"context"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/systems"
)

func TestAPanicEndsOneRoom(t *testing.T) {
	for name, fault := range map[string]func(*game.Room){
		"posted":     func(*game.Room) { panic("boom") },
		"system":     func(r *game.Room) { r.AddSystem("faulty", systems.Gameplay, func(*game.Room) { panic("boom") }) },
		"work":       func(r *game.Room) { r.Go(func(context.Context) func() { panic("boom") }) },
		"after work": func(r *game.Room) { r.Go(func(context.Context) func() { return func() { panic("boom") } }) },
	} {
		t.Run(name, func(t *testing.T) {
			duel := servertest.NewStage("duel", 1)
			s := servertest.Serve(t, umpire.Config{}, duel.Type)
			victim, bystander := s.Join(wire.Hello{}), s.Join(wire.Hello{})
			duel.In(victim, fault)
			victim.WantClosed(wire.CloseRoomFailed, "fault")
			if log := s.Log.String(); !strings.Contains(log, "boom") || !strings.Contains(log, "faults_test.go") || strings.Contains(victim.End.Text, "boom") {
				t.Error("the panic and its stack belong in the log, and only there")
			}
			s.AwaitPlayers(1)
			bystander.WantPlaying()
			s.Try(wire.Hello{Resume: victim.Resume}).WantClosed(wire.CloseRoomFailed, "fault")
		})
	}
}

func TestFaultsAsARoomOpensOrCloses(t *testing.T) {
	var setups atomic.Int32
	s := servertest.Serve(t, umpire.Config{},
		servertest.NewStage("setup", 2, func(*game.Room) { setups.Add(1); panic("boom") }).Type,
		servertest.NewStage("join", 2, func(r *game.Room) { r.OnJoin(func(*game.Player) { panic("boom") }) }).Type,
		servertest.NewStage("exit", 2, func(r *game.Room) { r.OnJoin(func(*game.Player) { runtime.Goexit() }) }).Type,
		servertest.NewStage("flood", 2, func(r *game.Room) {
			for range 1<<16 + 1 {
				r.Post(func() {})
			}
		}).Type,
		servertest.NewStage("close", 2, func(r *game.Room) { r.OnDetach(func() { panic("boom") }) }).Type)
	for _, name := range []string{"setup", "join", "exit", "flood"} {
		s.Try(wire.Hello{Type: name}).WantClosed(wire.CloseRoomFailed, "fault")
	}
	if setups.Load() != 1 {
		t.Errorf("one join ran a failing Setup %d times", setups.Load())
	}
	p := s.Join(wire.Hello{Type: "close"})
	if err := s.Close(); err != nil {
		t.Error(err)
	}
	p.WantClosed(wire.CloseShutdown, "")
}

func TestAnOverloadedRoomSaysSo(t *testing.T) {
	duel := servertest.NewStage("duel", 2)
	s := servertest.Serve(t, umpire.Config{}, duel.Type)
	p := s.Join(wire.Hello{})
	duel.In(p, func(*game.Room) { time.Sleep(400 * time.Millisecond) })
	if notice := servertest.Await(t, "a notice", p.Notices); notice.Kind != "overload" || !strings.Contains(s.Log.String(), "overloaded") {
		t.Errorf("got %+v", notice)
	}
	p.WantPlaying()
}

func TestMatchmakingGoesRoundAStuckRoom(t *testing.T) {
	duel, stuck, release := servertest.NewStage("duel", 8), make(chan struct{}), make(chan struct{})
	s := servertest.Serve(t, umpire.Config{Limits: umpire.Limits{Handshake: 2 * time.Second}}, duel.Type)
	first := s.Join(wire.Hello{})
	duel.In(first, func(r *game.Room) { r.Post(func() { close(stuck); <-release }) })
	<-stuck
	if s.Join(wire.Hello{}).Room == first.Room || !strings.Contains(s.Log.String(), "not ticking") {
		t.Error("nobody noticed")
	}
	s.Try(wire.Hello{Room: first.Room}).WantClosed(wire.CloseUnavailable, "not answering")
	close(release)
	duel.In(first, func(*game.Room) {})
	s.Join(wire.Hello{Room: first.Room})
}

func TestAStuckRoomIsLoggedUnlistedAndFreedWithNobodyTryingIt(t *testing.T) {
	t.Parallel()
	left, release := make(chan bool, 1), make(chan struct{})
	duel := servertest.NewStage("duel", 8)
	s := servertest.Serve(t, umpire.Config{Limits: umpire.Limits{StuckRoom: 2 * time.Second, Rooms: 1}}, duel.Type)
	p := s.Join(wire.Hello{})
	duel.In(p, func(r *game.Room) {
		r.OnLeave(func(*game.Player) { left <- r.Failed() })
		r.Post(func() { <-release })
	})
	s.AwaitLog("ERROR", "not ticking", p.Room, "faults_test.go:")
	s.AwaitPlayers(0)
	p.WantClosed(wire.CloseRoomFailed, "fault")
	s.AwaitLog("room closed")
	s.Join(wire.Hello{}) // in the only place for a room
	if err := s.Close(); err != nil {
		t.Errorf("the server waited for a room that it had given up: %v", err)
	}
	close(release)
	if !servertest.Await(t, "OnLeave, once the room's code returns", left) {
		t.Error("the room did not learn that it had failed")
	}
}

func TestPostingNilDoesNothing(t *testing.T) {
	duel := servertest.NewStage("duel", 8)
	p := servertest.Serve(t, umpire.Config{}, duel.Type).Join(wire.Hello{})
	duel.In(p, func(r *game.Room) { r.Post(nil) })
	duel.In(p, func(*game.Room) {})
	p.WantPlaying()
}
