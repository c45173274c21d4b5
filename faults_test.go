package umpire_test

import (
	"context"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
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
			duel := newStage("duel", 1)
			s := serve(t, umpire.Config{}, duel.Type)
			victim, bystander := s.join(wire.Hello{}), s.join(wire.Hello{})
			duel.in(victim, fault)
			victim.wantClosed(wire.CloseRoomFailed, "fault")
			if log := s.log.String(); !strings.Contains(log, "boom") || !strings.Contains(log, "faults_test.go") || strings.Contains(victim.end.Text, "boom") {
				t.Error("the panic and its stack belong in the log, and only there")
			}
			s.awaitPlayers(1)
			bystander.wantPlaying()
			s.try(wire.Hello{Resume: victim.Resume}).wantClosed(wire.CloseExpired, "")
		})
	}
}

func TestFaultsAsARoomOpensOrCloses(t *testing.T) {
	var setups atomic.Int32
	s := serve(t, umpire.Config{},
		newStage("setup", 2, func(*game.Room) { setups.Add(1); panic("boom") }).Type,
		newStage("join", 2, func(r *game.Room) { r.OnJoin(func(*game.Player) { panic("boom") }) }).Type,
		newStage("exit", 2, func(r *game.Room) { r.OnJoin(func(*game.Player) { runtime.Goexit() }) }).Type,
		newStage("flood", 2, func(r *game.Room) {
			for range 1<<16 + 1 {
				r.Post(func() {})
			}
		}).Type,
		newStage("close", 2, func(r *game.Room) { r.OnDetach(func() { panic("boom") }) }).Type)
	for _, name := range []string{"setup", "join", "exit", "flood"} {
		s.try(wire.Hello{Type: name}).wantClosed(wire.CloseRoomFailed, "fault")
	}
	if setups.Load() != 1 {
		t.Errorf("one join ran a failing Setup %d times", setups.Load())
	}
	p := s.join(wire.Hello{Type: "close"})
	if err := s.Close(); err != nil {
		t.Error(err)
	}
	p.wantClosed(wire.CloseShutdown, "")
}

func TestAnOverloadedRoomSaysSo(t *testing.T) {
	duel := newStage("duel", 2)
	s := serve(t, umpire.Config{}, duel.Type)
	p := s.join(wire.Hello{})
	duel.in(p, func(*game.Room) { time.Sleep(400 * time.Millisecond) })
	if notice := await(t, "a notice", p.notices); notice.Kind != "overload" || !strings.Contains(s.log.String(), "overloaded") {
		t.Errorf("got %+v", notice)
	}
	p.wantPlaying()
}

func TestMatchmakingGoesRoundAStuckRoom(t *testing.T) {
	duel, stuck, release := newStage("duel", 8), make(chan struct{}), make(chan struct{})
	s := serve(t, umpire.Config{Limits: umpire.Limits{Handshake: 2 * time.Second}}, duel.Type)
	first := s.join(wire.Hello{})
	duel.in(first, func(r *game.Room) { r.Post(func() { close(stuck); <-release }) })
	<-stuck
	if s.join(wire.Hello{}).Room == first.Room || !strings.Contains(s.log.String(), "not ticking") {
		t.Error("nobody noticed")
	}
	s.try(wire.Hello{Room: first.Room}).wantClosed(wire.CloseUnavailable, "not answering")
	close(release)
	duel.in(first, func(*game.Room) {})
	s.join(wire.Hello{Room: first.Room})
}

// shutDown starts a drain, and returns where its result will be.
func (r *rig) shutDown(ctx context.Context) <-chan error {
	done := make(chan error, 1)
	go func() { done <- r.Shutdown(ctx) }()
	return done
}

func TestADrainLetsMatchesFinish(t *testing.T) {
	var saved atomic.Int32
	told := make(chan struct{}, 2)
	duel := newStage("duel", 4, func(r *game.Room) {
		r.OnDrain(func(time.Duration) { told <- struct{}{} })
		r.OnDetach(func() {
			r.Go(func(ctx context.Context) func() {
				<-ctx.Done()
				saved.Add(1)
				return nil
			})
		})
	})
	s := serve(t, umpire.Config{DrainTimeout: time.Hour}, duel.Type)
	finisher, leaver := s.join(wire.Hello{}), s.join(wire.Hello{Create: true})
	s.join(wire.Hello{Create: true}).leave()
	s.awaitPlayers(2)

	done := s.shutDown(t.Context())
	if notice := await(t, "a notice", finisher.notices); notice.Kind != "drain" || notice.DeadlineMs < 3500_000 || notice.DeadlineMs > 3600_000 {
		t.Errorf("got %+v", notice)
	}
	await(t, "the game to be told", told)
	ready, _ := get(t, s.url+"/readyz")
	healthy, _ := get(t, s.url+"/healthz")
	if ready.StatusCode != http.StatusServiceUnavailable || healthy.StatusCode != http.StatusOK {
		t.Errorf("readyz %s, healthz %s", ready.Status, healthy.Status)
	}
	s.try(wire.Hello{}).wantClosed(wire.CloseShutdown, "stopping")
	s.try(wire.Hello{Room: finisher.Room}).wantClosed(wire.CloseShutdown, "stopping")
	finisher.drop()
	finisher = s.try(wire.Hello{Resume: finisher.Resume}).wantResumed(finisher)
	await(t, "the notice on the new link", finisher.notices)

	leaver.leave()
	duel.in(finisher, func(r *game.Room) { r.Close("full time") })
	finisher.wantClosed(wire.CloseRoomClosed, "full time")
	if err := await(t, "the drain to end", done); err != nil || saved.Load() != 3 {
		t.Errorf("Shutdown returned %v when %d of 3 rooms had finished their work", err, saved.Load())
	}
}

func TestADrainHasADeadline(t *testing.T) {
	s := serve(t, umpire.Config{DrainTimeout: 30 * time.Millisecond}, newStage("duel", 4).Type)
	player, silent := s.join(wire.Hello{}), connect(t, dialer, s.url)
	done := s.shutDown(t.Context())
	player.wantClosed(wire.CloseShutdown, "stopping")
	silent.say(nil).wantClosed(wire.CloseShutdown, "stopping")
	if err := await(t, "the drain to end", done); err != nil {
		t.Error(err)
	}
}
