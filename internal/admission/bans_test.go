package admission_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

func TestKicksAndAccountBans(t *testing.T) {
	duel := servertest.NewStage("duel", 4)
	s := servertest.Serve(t, umpire.Config{Auth: servertest.ByToken}, duel.Type)
	kicked := s.Join(wire.Hello{Token: "a"})
	duel.As(kicked, func(p *game.Player) { p.Kick("idle for too long") })
	kicked.WantClosed(wire.CloseKicked, "idle for too long")

	here, elsewhere := s.Join(wire.Hello{Token: "a"}), s.Join(wire.Hello{Token: "a", Create: true})
	duel.As(here, func(p *game.Player) { p.Ban("cheating", time.Hour) })
	here.WantClosed(wire.CloseBanned, "cheating")
	elsewhere.WantClosed(wire.CloseBanned, "cheating")
	s.Try(wire.Hello{Token: "a"}).WantClosed(wire.CloseBanned, "cheating")
	s.Try(wire.Hello{Resume: here.Resume}).WantClosed(wire.CloseBanned, "cheating")
	s.Join(wire.Hello{Token: "b"})
	s.Join(wire.Hello{})

	s.Unban("a")
	back := s.Join(wire.Hello{Token: "a"})
	s.Ban("a", "chargeback", 0)
	back.WantClosed(wire.CloseBanned, "chargeback")
}

func TestAGuestsBanSparesNeighboursAndEnds(t *testing.T) {
	duel := servertest.NewStage("duel", 8)
	s := servertest.Serve(t, umpire.Config{Auth: servertest.ByToken, Limits: umpire.Limits{GuestBan: time.Second}}, duel.Type)
	const school = "192.0.2.1"
	guest, classmate := s.Join(wire.Hello{}, servertest.ForwardedFor, school), s.Join(wire.Hello{}, servertest.ForwardedFor, school)
	duel.As(guest, func(p *game.Player) { p.Ban("spam", 24*time.Hour) })
	s.Try(wire.Hello{}, servertest.ForwardedFor, school).WantClosed(wire.CloseBanned, "spam")
	guest.WantClosed(wire.CloseBanned, "spam")

	classmate.Drop()
	s.Join(wire.Hello{Resume: classmate.Resume}, servertest.ForwardedFor, school).WantPlaying()
	s.Join(wire.Hello{Token: "member"}, servertest.ForwardedFor, school)
	s.Join(wire.Hello{}, servertest.ForwardedFor, "192.0.2.2")
	servertest.Eventually(t, "the ban ends", func() bool {
		time.Sleep(50 * time.Millisecond) // each try is a connection
		return s.Try(wire.Hello{}, servertest.ForwardedFor, school).Seated
	})
}

func TestBansReachEveryServer(t *testing.T) {
	config, duel := umpire.Config{Directory: directory.Share(new(directory.Memory)), Auth: servertest.ByToken}, servertest.NewStage("duel", 4).Type
	a, b, _ := servertest.Pair(t, config, duel)
	p := a.Join(wire.Hello{Token: "cheat"}).WantOn(a)
	b.Ban("cheat", "cheating", 0)
	p.WantClosed(wire.CloseBanned, "cheating")
	late := servertest.Serve(t, config, duel)
	servertest.Eventually(t, "a new server knows the ban", func() bool { return late.Try(wire.Hello{Token: "cheat"}).End.Code == wire.CloseBanned })
	late.Unban("cheat")
	servertest.Eventually(t, "the ban is lifted", func() bool { return a.Try(wire.Hello{Token: "cheat"}).Seated })
}

func from(address string) []string { return []string{servertest.ForwardedFor, address} }

func TestTheServerBansAGuestByID(t *testing.T) {
	duel := servertest.NewStage("duel", 8)
	s := servertest.Serve(t, umpire.Config{}, duel.Type)
	for address, leaves := range map[string]bool{"192.0.2.1": false, "192.0.2.2": true} {
		guest, id := s.Join(wire.Hello{}, from(address)...), ""
		duel.As(guest, func(p *game.Player) { id = p.User })
		if leaves {
			guest.Leave()
			s.AwaitLog("msg=left", id)
		}
		s.Ban(id, "spam", time.Minute)
		if !leaves {
			guest.WantClosed(wire.CloseBanned, "spam")
		}
		s.Try(wire.Hello{}, from(address)...).WantClosed(wire.CloseBanned, "spam")
		s.Join(wire.Hello{}, from("192.0.2.3")...)
		s.Unban(id)
		s.Join(wire.Hello{}, from(address)...)
	}
}

func TestTheGameBansAPlayerWhoHasLeft(t *testing.T) {
	duel := servertest.NewStage("duel", 8)
	s := servertest.Serve(t, umpire.Config{Auth: servertest.ByToken}, duel.Type)
	judge := s.Join(wire.Hello{Token: "judge"})
	for address, hello := range map[string]wire.Hello{"192.0.2.1": {Token: "quitter"}, "192.0.2.2": {}} {
		quitter := s.Join(hello, from(address)...)
		var gone *game.Player
		duel.As(quitter, func(p *game.Player) { gone = p })
		quitter.Leave()
		s.AwaitLog("msg=left", gone.User)
		duel.In(judge, func(*game.Room) { gone.Ban("quitting", time.Hour) })
		s.Try(hello, from(address)...).WantClosed(wire.CloseBanned, "quitting")
	}
}

func TestAPenaltyForLeavingNeverShortensABan(t *testing.T) {
	duel := servertest.NewStage("duel", 8, func(r *game.Room) {
		r.OnLeave(func(p *game.Player) { p.Ban("you left a match", time.Minute) })
	})
	s := servertest.Serve(t, umpire.Config{Auth: servertest.ByToken}, duel.Type)
	for _, hello := range []wire.Hello{{Token: "cheat"}, {}} {
		id := ""
		duel.As(s.Join(hello), func(p *game.Player) { id = p.User })
		s.Ban(id, "cheating", 0)
		s.AwaitLog("msg=left", id)
		s.Try(hello).WantClosed(wire.CloseBanned, "cheating")
	}
}

func TestANeighboursShortBanLeavesALongOne(t *testing.T) {
	duel := servertest.NewStage("duel", 8)
	s := servertest.Serve(t, umpire.Config{}, duel.Type)
	var ids []string
	for range 2 {
		duel.As(s.Join(wire.Hello{}), func(p *game.Player) { ids = append(ids, p.User) })
	}
	s.Ban(ids[0], "cheating", 0)
	s.Ban(ids[1], "spam", 3600)
	s.Try(wire.Hello{}).WantClosed(wire.CloseBanned, "The ban is on all guests at your address, and ends in 60 minutes. Reason: cheating")
	s.AwaitLog("ERROR", "with its unit", ids[1])
}

func TestABannedGuestCannotPassForAProxy(t *testing.T) {
	duel := servertest.NewStage("duel", 8)
	s := servertest.Serve(t, umpire.Config{}, duel.Type)
	duel.As(s.Join(wire.Hello{}, from("192.168.1.5")...), func(p *game.Player) { p.Ban("spam", time.Hour) })
	s.Try(wire.Hello{}, from("192.0.2.1, 192.168.1.5")...).WantClosed(wire.CloseBanned, "spam")
}

func TestAGuestsBanNeverFallsOnAProxy(t *testing.T) {
	duel := servertest.NewStage("duel", 8)
	s := servertest.Serve(t, umpire.Config{}, duel.Type)
	silent := []string{"X-Forwarded-Proto", "https"} // a proxy that does not say who its client is
	guest := s.Join(wire.Hello{}, silent...)
	duel.As(guest, func(p *game.Player) { p.Ban("spam", time.Hour) })
	guest.WantClosed(wire.CloseBanned, "spam")
	s.Join(wire.Hello{}, silent...)
	s.AwaitLog("WARN", "Config.Proxies", "ends only their seat")
}

func TestABanWhileAJoinWaitsForItsRoom(t *testing.T) {
	opening, release := make(chan struct{}), make(chan struct{})
	var joins atomic.Int32
	duel := servertest.NewStage("duel", 8, func(r *game.Room) {
		r.OnJoin(func(*game.Player) { joins.Add(1) })
		close(opening)
		<-release
	})
	s := servertest.Serve(t, umpire.Config{Auth: servertest.ByToken}, duel.Type)
	go func() {
		defer close(release)
		<-opening
		s.Ban("late", "cheating", 0)
	}()
	s.Try(wire.Hello{Token: "late"}).WantClosed(wire.CloseBanned, "cheating")
	if joins.Load() > 0 {
		t.Error("the game saw a banned player join")
	}
}

// A guest's address is banned with no kick to follow, so only the check at the room's door can catch this.
func TestAGuestsBanCatchesThoseAlreadyOnTheirWayIn(t *testing.T) {
	duel := servertest.NewStage("duel", 8)
	s := servertest.Serve(t, umpire.Config{}, duel.Type)
	guest := s.Join(wire.Hello{}, from("192.0.2.1")...)
	s.AwaitPlayers(1)
	duel.As(guest, func(p *game.Player) {
		p.Room().Post(func() {
			for len(s.Rooms()) == 0 || s.Rooms()[0].Players < 2 { // the second has signed in, and waits for this room
				time.Sleep(time.Millisecond)
			}
			p.Ban("spam", time.Hour)
		})
	})
	s.Try(wire.Hello{}, from("192.0.2.1")...).WantClosed(wire.CloseBanned, "spam")
}

// blinking returns two servers. The second loses their directory while its link has no store.
func blinking(t *testing.T) (steady, other *servertest.Server, link *flaky, store *directory.Memory) {
	store, link = new(directory.Memory), new(flaky)
	link.store.Store(store)
	duel := servertest.NewStage("duel", 8).Type
	other = servertest.Serve(t, umpire.Config{Auth: servertest.ByToken, Directory: directory.Share(link)}, duel)
	return servertest.Serve(t, umpire.Config{Auth: servertest.ByToken, Directory: directory.Share(store)}, duel), other, link, store
}

func TestAnUnbanOutlastsAnotherServersOutage(t *testing.T) {
	t.Parallel()
	steady, other, link, store := blinking(t)
	recorded := func(inForce bool) func() bool {
		return func() bool {
			bans, _ := store.Bans(t.Context(), []string{"user:ann"})
			return len(bans) == 1 && bans[0].Over(time.Now()) != inForce
		}
	}
	other.Ban("ann", "a mistake", 0)
	servertest.Eventually(t, "the ban is shared", recorded(true))

	link.store.Store(nil)
	other.AwaitLog("connection refused")
	other.Join(wire.Hello{Token: "bob"})
	steady.Unban("ann")
	servertest.Eventually(t, "the unban is shared", recorded(false))
	link.store.Store(store)
	steady.AwaitPlayers(1) // so the other has published everything again
	steady.Join(wire.Hello{Token: "ann"})
	other.Join(wire.Hello{Token: "ann"})
}

func TestABanDuringAServersOutageEndsTheSeatAfterwards(t *testing.T) {
	t.Parallel()
	steady, other, link, store := blinking(t)
	link.store.Store(nil)
	p := other.Join(wire.Hello{Token: "cheat"}).WantOn(other)
	steady.Ban("cheat", "cheating", 0)
	link.store.Store(store)
	p.WantClosed(wire.CloseBanned, "cheating")
}

func TestAGuestsBanWithoutAnEndStillEnds(t *testing.T) {
	duel := servertest.NewStage("duel", 8)
	s := servertest.Serve(t, umpire.Config{Limits: umpire.Limits{GuestBan: time.Millisecond}}, duel.Type)
	guest := s.Join(wire.Hello{}, from("192.0.2.1")...)
	duel.As(guest, func(p *game.Player) { p.Ban("spam", 0) })
	guest.WantClosed(wire.CloseBanned, "spam")
	servertest.Eventually(t, "the ban ends", func() bool { return s.Try(wire.Hello{}, from("192.0.2.1")...).Seated })
}

func TestABannedAccountOpensNoRoomAndAnUnbanEndsNoSeat(t *testing.T) {
	duel := servertest.NewStage("duel", 8)
	s := servertest.Serve(t, umpire.Config{Auth: servertest.ByToken}, duel.Type)
	s.Ban("cheat", "cheating", 0)
	s.Try(wire.Hello{Token: "cheat"}).WantClosed(wire.CloseBanned, "cheating")
	if rooms := s.Rooms(); len(rooms) > 0 {
		t.Errorf("a banned account opened %+v", rooms)
	}
	honest := s.Join(wire.Hello{Token: "honest"})
	s.Unban("honest")
	duel.In(honest, func(*game.Room) {}) // a kick would have come before this
	if !honest.Speak() {
		t.Errorf("an unban closed its subject with %v", &honest.End)
	}
}
