package travel_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
)

var errCut = errors.New("connection refused")

// A line is one server's link to the shared directory.
type line struct {
	*directory.Memory
	cut atomic.Bool
}

func (l *line) Publish(ctx context.Context, u directory.Update) error {
	if l.cut.Load() {
		return errCut
	}
	return l.Memory.Publish(ctx, u)
}

func (l *line) Reserve(ctx context.Context, r directory.Request) (directory.Placement, error) {
	if l.cut.Load() {
		return directory.Placement{}, errCut
	}
	return l.Memory.Reserve(ctx, r)
}

func (l *line) Subscribe(topic string, deliver func([]byte)) (cancel func()) {
	return l.Memory.Subscribe(topic, func(message []byte) {
		if !l.cut.Load() {
			deliver(message)
		}
	})
}

// A realm is servers that have no clients, and whose directory can fail.
type realm struct {
	rig
	shared directory.Memory

	mu   sync.Mutex
	open []string // the server of each room that is
	made int
}

type node struct {
	*umpire.Server
	*line
}

var harbour = game.Destination{Type: "town", Name: "harbour"}

func inRealm(t *testing.T, test func(*realm)) {
	synctest.Test(t, func(t *testing.T) {
		t.Cleanup(func() { time.Sleep(2 * time.Minute) }) // for timers to run out
		test(&realm{rig: rig{T: t}})
	})
}

func (r *realm) start(name, version string) node {
	town := game.Type{Name: "town", Version: version, TickRate: 10, Setup: func(room *game.Room) {
		room.SetKeepOpen(true)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.open, r.made = append(r.open, name), r.made+1
		room.OnDetach(func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			at := slices.Index(r.open, name)
			r.open = slices.Delete(r.open, at, at+1)
		})
	}}
	l := &line{Memory: &r.shared}
	s, err := umpire.NewServer(umpire.Config{Directory: directory.Share(l), PublicURL: "ws://" + name + ".test", Log: slog.New(slog.DiscardHandler)}, town)
	r.wantCode(err, "")
	r.Cleanup(func() { r.wantCode(s.Close(), "") })
	return node{s, l}
}

func (r *realm) ask(n node, to game.Destination, code string) game.RoomInfo {
	r.Helper()
	info, err := n.OpenRoom(r.Context(), to)
	r.wantCode(err, code)
	return info
}

func (r *realm) wantOpen(made int, servers ...string) {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.open, servers) || r.made != made {
		r.Fatalf("rooms are open on %v, and %d were made; want %v and %d", r.open, r.made, servers, made)
	}
}

func TestANameIsMadeOnceHoweverManyAsk(t *testing.T) {
	inRealm(t, func(r *realm) {
		var asking sync.WaitGroup
		var created atomic.Int32
		ids := make([]string, 30)
		nodes := []node{r.start("a", ""), r.start("b", ""), r.start("c", "")}
		for i := range ids {
			asking.Go(func() {
				info, err := nodes[i%3].OpenRoom(r.Context(), harbour)
				ids[i] = fmt.Sprint(info.ID, info.Name, err)
				if info.Created {
					created.Add(1)
				}
			})
		}
		asking.Wait()
		if len(slices.Compact(ids)) != 1 || created.Load() != 1 || r.made != 1 {
			r.Errorf("they got %q; %d say that they made it, and Setup ran %d times", ids, created.Load(), r.made)
		}
	})
}

func TestANameOutlastsADirectoryThatIsEmptied(t *testing.T) {
	inRealm(t, func(r *realm) {
		first := r.ask(r.start("a", ""), harbour, "")
		time.Sleep(100 * time.Millisecond) // so that a's next heartbeat is far off
		nodes, _ := r.shared.Nodes(r.Context())
		r.wantCode(r.shared.Withdraw(r.Context(), nodes[0].ID), "")
		if found := r.ask(r.start("b", ""), harbour, ""); found.ID != first.ID { // b never saw the directory full
			r.Errorf("the name led to %s, and then to %s", first.ID, found.ID)
		}
		r.wantOpen(1, "a")
	})
}

func TestWithNoDirectoryNamesFailAndTheRestStaysHere(t *testing.T) {
	inRealm(t, func(r *realm) {
		a := r.start("a", "")
		first := r.ask(a, harbour, "")
		b := r.start("b", "")
		a.cut.Store(true)
		b.cut.Store(true)
		for range 2 { // before they have noticed, and after their leases
			r.ask(b, harbour, "unavailable")
			time.Sleep(10 * time.Second)
		}
		r.ask(b, game.Destination{ID: first.ID}, "unavailable")
		r.ask(b, game.Destination{Type: "town"}, "")

		b.cut.Store(false)
		time.Sleep(1500 * time.Millisecond)
		time.AfterFunc(time.Second, func() { a.cut.Store(false) })
		if found := r.ask(b, harbour, ""); found.ID != first.ID {
			r.Errorf("the name led to %s, and then to %s", first.ID, found.ID)
		}
		r.wantOpen(2, "a", "b")
	})
}

func TestAServerThatWasOutOfTouchGivesUpItsName(t *testing.T) {
	inRealm(t, func(r *realm) {
		a := r.start("a", "")
		r.ask(a, harbour, "")
		b := r.start("b", "")
		time.Sleep(5 * time.Second)
		a.cut.Store(true)
		second := r.ask(b, harbour, "") // it waits out a's lease
		r.ask(a, harbour, "unavailable")
		a.cut.Store(false)
		time.Sleep(1500 * time.Millisecond)
		r.wantOpen(2, "b")
		if found := r.ask(a, harbour, ""); found.ID != second.ID {
			r.Errorf("the name leads to %s from one server, and to %s from the other", second.ID, found.ID)
		}
	})
}

func TestANewRoomPassesOverADeadServer(t *testing.T) {
	inRealm(t, func(r *realm) {
		a := r.start("a", "")
		r.ask(a, harbour, "")
		r.start("idle", "").cut.Store(true)
		r.ask(a, game.Destination{Type: "town"}, "")
		r.wantOpen(2, "a", "a")
	})
}

func TestARollingDeploy(t *testing.T) {
	inRealm(t, func(r *realm) {
		old := r.start("old", "1")
		first := r.ask(old, harbour, "")
		next := r.start("new", "2")
		r.ask(old, game.Destination{Type: "town"}, "") // on its own build, though the other is idle
		if found := r.ask(next, harbour, ""); found.ID != first.ID {
			r.Errorf("each build has a room of the name: %s and %s", first.ID, found.ID)
		}
		r.wantOpen(2, "old", "old")
		go func() { _ = old.Shutdown(r.Context()) }() // the test's own Close reports a failure
		synctest.Wait()
		r.ask(next, harbour, "")
		r.wantOpen(3, "new")
	})
}
