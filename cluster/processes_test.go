//go:build services

package cluster_test

import (
	"context"
	"sync"
	"syscall"
	"testing"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/internal/loopback"
)

func TestARushAtAnyNodeFillsRoomsExactly(t *testing.T) {
	t.Parallel()
	redis := startRedis(t)
	nodes := []*node{startNode(t, redis), startNode(t, redis), startNode(t, redis)}
	var (
		joins sync.WaitGroup
		mu    sync.Mutex
		rooms = map[string]int{}
	)
	for i := range 12 * seats {
		joins.Go(func() {
			p, err := dial(t, nodes[i%len(nodes)].URL(), bot.Options{})
			if err != nil {
				t.Error(err)
				return
			}
			mu.Lock()
			defer mu.Unlock()
			rooms[p.RoomID()]++
		})
	}
	joins.Wait()
	for id, players := range rooms {
		if players != seats {
			t.Errorf("room %s has %d players, among %d rooms", id, players, len(rooms))
		}
	}
}

func TestAKilledNode(t *testing.T) {
	t.Parallel()
	redis := startRedis(t)
	survivor, bystander := startMatch(t, redis)
	victim, host := startMatch(t, redis)
	guest := join(t, survivor.URL(), bot.Options{Invite: host.Invite()}).wantRoomOf(host)
	guest.wantHeardBy(bystander)

	victim.Kill()
	// The dead room is the fullest, so this player is sent there until its lease ends.
	join(t, survivor.URL(), bot.Options{}).wantRoomOf(bystander)
	awaitListed(t, survivor, bystander)
	wantCode(t, guest.act(guest.Run), "lost")
	wantCode(t, guest.act(guest.Resume), "expired")
	_, err := dial(t, survivor.URL(), bot.Options{Invite: host.Invite()})
	wantCode(t, err, "not-found")
	bystander.wantPlaying()
}

func TestMatchesOutlastRedis(t *testing.T) {
	t.Parallel()
	for name, outage := range map[string]struct {
		begin func(*loopback.Process) error
		end   func(context.Context, *loopback.Process) error
	}{
		"it dies and comes back empty": {
			func(redis *loopback.Process) error { redis.Kill(); return nil },
			func(ctx context.Context, redis *loopback.Process) error { return redis.Start(ctx) },
		},
		"it hangs": {
			func(redis *loopback.Process) error { return redis.Signal(syscall.SIGSTOP) },
			func(_ context.Context, redis *loopback.Process) error { return redis.Signal(syscall.SIGCONT) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			redis := startRedis(t)
			a, ann := startMatch(t, redis)
			b, bob := startMatch(t, redis)
			guest := join(t, b.URL(), bot.Options{Invite: ann.Invite()})

			check(t, outage.begin(redis))
			ann.wantPlaying()
			guest.wantResumed()
			join(t, b.URL(), bot.Options{}).wantRoomOf(bob) // though ann's is fuller
			join(t, a.URL(), bot.Options{Invite: ann.Invite()}).wantRoomOf(ann)
			_, err := dial(t, b.URL(), bot.Options{Invite: ann.Invite()})
			wantCode(t, err, "unavailable")
			awaitListed(t, b, bob)
			c, cat := startMatch(t, redis)

			check(t, outage.end(t.Context(), redis))
			for _, n := range []*node{a, b, c} {
				awaitListed(t, n, ann, bob, cat)
			}
			join(t, a.URL(), bot.Options{Invite: cat.Invite()}).wantRoomOf(cat)
			ann.wantHeardBy(cat)
			cat.wantHeardBy(bob)
		})
	}
}

func TestAnEmptiedRedisDoesNotDenyThatARoomExists(t *testing.T) {
	t.Parallel()
	redis := startRedis(t)
	_, ann := startMatch(t, redis)
	b := startNode(t, redis)
	check(t, admin(t, redis).FlushAll(t.Context()).Err())
	eventually(t, "the invite works again", func() bool {
		_, err := dial(t, b.URL(), bot.Options{Invite: ann.Invite()})
		if err != nil {
			wantCode(t, err, "unavailable")
		}
		return err == nil
	})
}

func TestARollingRestartCutsNoMatchShort(t *testing.T) {
	t.Parallel()
	redis := startRedis(t)
	a, ann := startMatch(t, redis)
	b, bob := startMatch(t, redis)
	for _, turn := range []struct {
		node  *node
		match *player
	}{{a, ann}, {b, bob}} {
		n, p := turn.node, turn.match
		check(t, p.act(func(ctx context.Context) error {
			warned := false
			p.OnNotice(func(kind, _ string) { warned = kind == "drain" })
			check(t, n.Signal(syscall.SIGTERM))
			return p.Until(ctx, func() bool { return warned })
		}))
		newcomer := join(t, n.URL(), bot.Options{Create: true}) // whose room must be on the other node
		p.wantResumed()
		p.wantHeardBy(newcomer)

		p.wantFinished()
		check(t, n.Wait(t.Context()))
		newcomer.wantPlaying()
		newcomer.wantFinished()
		check(t, n.Start(t.Context()))
	}
	cat := join(t, a.URL(), bot.Options{})
	awaitListed(t, b, cat)
}

// wantFinished ends the match, and checks that nothing else did.
func (p *player) wantFinished() {
	p.t.Helper()
	wantCode(p.t, p.act(func(ctx context.Context) error {
		bot.Send(p.Room(), finish, struct{}{})
		return p.Run(ctx)
	}), "room-closed")
}

func TestNodesWhoseSchemasDifferShareNoRoom(t *testing.T) {
	t.Parallel()
	redis := startRedis(t)
	older, ann := startMatch(t, redis)
	newer := startNode(t, redis, "score")
	bob := join(t, newer.URL(), bot.Options{})
	cat := join(t, older.URL(), bot.Options{Create: true})
	awaitListed(t, newer, bob)
	awaitListed(t, older, ann, cat)
	_, err := dial(t, newer.URL(), bot.Options{Invite: ann.Invite()})
	wantCode(t, err, "incompatible")
	_, err = dial(t, older.URL(), bot.Options{Room: bob.RoomID()})
	wantCode(t, err, "incompatible")
}
