//go:build services

package cluster_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/umpire/umpire/cluster"
	"github.com/umpire/umpire/internal/directory"
)

func nodeNamed(id string) directory.Node {
	return directory.Node{ID: id, URL: "wss://" + id + ".game.test/umpire", Key: []byte(rand.Text()), Ready: true, MaxRooms: 1 << 20, Types: map[string]string{"duel": "f1"}}
}

func roomOn(node, id string, players int) directory.Room {
	return directory.Room{
		ID: id, Node: node, Type: "duel", Build: "f1", Invite: "CODE" + id,
		Players: players, MaxPlayers: 16, MaxSpectators: 2, Metadata: map[string]string{"map": "dunes"},
	}
}

func seatRequest() directory.Request {
	return directory.Request{Room: roomOn("", rand.Text(), 0), Hold: rand.Text(), HoldFor: time.Hour}
}

func TestOpenNamesWhatRedisRefuses(t *testing.T) {
	t.Parallel()
	const password = "se/cr#et@1"
	guarded := startRedis(t, "--requirepass", password, "--user", "reader", "on", ">"+password, "~*", "+@read", "+@connection")
	check(t, open(t, "redis://:"+password+"@"+guarded.Addr).Withdraw(t.Context(), "a"))
	noAuth := startRedis(t, "--rename-command", "AUTH", "", "--rename-command", "HELLO", "")
	for url, want := range map[string]string{
		guarded.Addr: "NOAUTH",
		"redis://:" + password + "2@" + guarded.Addr:        "WRONGPASS",
		"redis://reader:" + password + "@" + guarded.Addr:   "NOPERM",
		"redis://:" + password + "@" + guarded.Addr + "/99": "DB index",
		"redis://:" + password + "@" + noAuth.Addr:          "unknown command",
	} {
		_, err := cluster.Open(t.Context(), url)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), password) {
			t.Errorf("%s: %v; want %q", url, err, want)
		}
	}
}

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestCallsToAHungRedisEndWithTheirContext(t *testing.T) {
	t.Parallel()
	server := startRedis(t)
	// Without the contexts' deadlines, these calls would last until Redis answers them.
	shared := open(t, server.Addr+"?read_timeout=1h&max_retries=9")
	check(t, server.Signal(syscall.SIGSTOP))
	heard := make(chan []byte, 1000)
	defer shared.Subscribe("news", func(message []byte) { heard <- message })()
	_, reserveErr := shared.Reserve(briefly(t), seatRequest())
	_, banErr := shared.Bans(briefly(t), []string{"cheat"})
	for _, err := range []error{reserveErr, banErr, shared.Send(briefly(t), "news", nil)} {
		if err == nil || errors.Is(err, directory.ErrNotFound) || errors.Is(err, directory.ErrNoCapacity) {
			t.Errorf("a hung Redis answered %v", err)
		}
	}
	check(t, server.Signal(syscall.SIGCONT))
	eventually(t, "the subscription starts", func() bool { return shared.Send(t.Context(), "news", nil) == nil && len(heard) > 0 })
}

func TestARedisThatGoesBackInTimeAsksForEverything(t *testing.T) {
	t.Parallel()
	server := startRedis(t, "--dir", t.TempDir())
	shared, node := open(t, server.Addr), nodeNamed("a")
	check(t, shared.Publish(t.Context(), directory.Update{Node: node, Lease: time.Hour, Full: true, Rooms: []directory.Room{roomOn("a", "r1", 1)}}))
	check(t, admin(t, server).Save(t.Context()).Err())
	check(t, shared.Publish(t.Context(), directory.Update{Node: node, Lease: time.Hour, Closed: []string{"r1"}}))
	server.Kill()
	check(t, server.Start(t.Context()))

	eventually(t, "the snapshot is loaded", func() bool {
		_, err := shared.Locate(t.Context(), "r1", "")
		return err == nil
	})
	if err := shared.Publish(t.Context(), directory.Update{Node: node, Lease: time.Hour}); !errors.Is(err, directory.ErrUnknownNode) {
		t.Fatalf("a heartbeat gave %v, and would keep a closed room listed", err)
	}
}

// late keeps a copy of each script that a client runs, as a socket does when its call has timed out.
type late struct{ calls [][]any }

func (*late) DialHook(next redis.DialHook) redis.DialHook { return next }
func (*late) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}
func (l *late) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if cmd.Name() == "evalsha" {
			l.calls = append(l.calls, slices.Clone(cmd.Args()))
		}
		return next(ctx, cmd)
	}
}

func TestCallsThatArriveLateChangeNothing(t *testing.T) {
	t.Parallel()
	server := startRedis(t)
	shared, node, copies := open(t, server.Addr), nodeNamed("a"), new(late)
	heard := make(chan string, 1000)
	listening := open(t, server.Addr)
	defer listening.Subscribe("news", func(message []byte) { heard <- string(message) })()
	eventually(t, "the subscription starts", func() bool { return shared.Send(t.Context(), "news", nil) == nil && len(heard) > 0 })

	shared.Client().AddHook(copies)
	check(t, shared.Publish(t.Context(), directory.Update{Node: node, Lease: time.Hour, Full: true, Rooms: []directory.Room{roomOn("a", "r1", 1)}}))
	check(t, shared.Send(t.Context(), "news", []byte("first")))
	again := copies.calls
	check(t, shared.Publish(t.Context(), directory.Update{Node: node, Lease: time.Hour, Closed: []string{"r1"}}))
	check(t, shared.Send(t.Context(), "news", []byte("second")))
	for _, call := range again {
		check(t, admin(t, server).Do(t.Context(), call...).Err())
	}
	check(t, shared.Send(t.Context(), "news", []byte("third")))

	var order string
	eventually(t, "the last message arrives", func() bool {
		for len(heard) > 0 {
			order += <-heard
		}
		return strings.HasSuffix(order, "third")
	})
	if rooms, err := shared.Rooms(t.Context(), "duel"); len(again) != 2 || err != nil || len(rooms) > 0 || order != "firstsecondthird" {
		t.Errorf("after %d late calls: rooms %v, %v; heard %q", len(again), rooms, err, order)
	}
}

func TestSubscriptionsOutliveTheirConnection(t *testing.T) {
	t.Parallel()
	server := startRedis(t)
	shared, otherGame, operator := open(t, server.Addr), open(t, server.Addr+"/1"), admin(t, server)
	heard := make(chan string, 1000)
	cancel := shared.Subscribe("news", func(message []byte) { heard <- string(message) })
	hears := func(message string) {
		t.Helper()
		eventually(t, "a message arrives "+message, func() bool {
			_, _ = otherGame.Send(t.Context(), "news", []byte("another game's")), shared.Send(t.Context(), "news", []byte(message))
			for len(heard) > 0 {
				if got := <-heard; got == message {
					return true
				} else if got == "another game's" {
					t.Fatal("a message crossed from another database")
				}
			}
			return false
		})
	}
	hears("at first")
	check(t, operator.ClientKillByFilter(t.Context(), "TYPE", "pubsub").Err())
	hears("after Redis cut the connection")
	server.Kill()
	check(t, server.Start(t.Context()))
	hears("after a restart")

	cancel()
	eventually(t, "Redis has no subscriber", func() bool {
		channels, err := operator.PubSubChannels(t.Context(), "*").Result()
		return err == nil && len(channels) == 0
	})
}

func TestNothingIsLeftBehind(t *testing.T) {
	t.Parallel()
	server := startRedis(t)
	shared, operator := open(t, server.Addr), admin(t, server)
	for _, id := range []string{"killed", "stopped"} {
		check(t, shared.Publish(t.Context(), directory.Update{Node: nodeNamed(id), Lease: time.Hour, Full: true, Rooms: []directory.Room{roomOn(id, id+"1", 15)}}))
	}
	for range 5 {
		request := seatRequest()
		request.HoldFor = 200 * time.Millisecond
		_, err := shared.Reserve(t.Context(), request)
		check(t, err)
	}
	moved := roomOn("killed", "killed1", 3)
	moved.Metadata = map[string]string{"map": "docks"}
	ban := directory.Ban{Subject: "cheat", Until: time.Now().Add(200 * time.Millisecond)}
	check(t, shared.Publish(t.Context(), directory.Update{Node: nodeNamed("killed"), Lease: time.Millisecond, Rooms: []directory.Room{moved}, Bans: []directory.Ban{ban}}))
	check(t, shared.Withdraw(t.Context(), "stopped"))
	eventually(t, "Redis is empty", func() bool {
		_, err := shared.Nodes(t.Context())
		return err == nil && len(operator.Keys(t.Context(), "*").Val()) == 0
	})
}

func TestARoomThatTurnsPrivateAsItIsListedIsLeftOut(t *testing.T) {
	t.Parallel()
	server := startRedis(t)
	store, hidden := open(t, server.Addr), roomOn("a", "hidden", 1)
	check(t, store.Publish(t.Context(), directory.Update{Node: nodeNamed("a"), Lease: time.Hour, Full: true, Rooms: []directory.Room{hidden, roomOn("a", "shown", 1)}}))
	// A listing reads the index and then the rooms. This is what it finds if the change falls between the two.
	hidden.Private = true
	record, _ := json.Marshal(hidden)
	check(t, admin(t, server).HSet(t.Context(), "umpire:{2}:listed", hidden.ID, record).Err())
	if listed, err := store.Fullest(t.Context(), "duel", "f1", 10); err != nil || len(listed) != 1 || listed[0].ID != "shown" {
		t.Errorf("listed %+v, %v", listed, err)
	}
}

func TestANodeCannotCloseAnothersRoom(t *testing.T) {
	t.Parallel()
	store := open(t, startRedis(t).Addr)
	check(t, store.Publish(t.Context(), directory.Update{Node: nodeNamed("a"), Lease: time.Hour, Full: true, Rooms: []directory.Room{roomOn("a", "match", 1)}}))
	check(t, store.Publish(t.Context(), directory.Update{Node: nodeNamed("b"), Lease: time.Hour, Full: true, Closed: []string{"match"}}))
	if to, err := store.Locate(t.Context(), "match", ""); err != nil || to.Node.ID != "a" {
		t.Errorf("the room is on %q: %v", to.Node.ID, err)
	}
}

func TestQuestionsDoNotWaitBehindATopic(t *testing.T) {
	t.Parallel()
	shared := open(t, startRedis(t).Addr)
	var behind, asked atomic.Bool
	caughtUp := make(chan struct{})
	defer shared.Subscribe("chat", func([]byte) {
		behind.Store(true)
		<-caughtUp
	})()
	defer shared.Subscribe("node:a", func([]byte) { asked.Store(true) })()
	defer close(caughtUp)
	eventually(t, "the chat falls behind", func() bool { return shared.Send(t.Context(), "chat", nil) == nil && behind.Load() })
	eventually(t, "a question arrives", func() bool { return shared.Send(t.Context(), "node:a", nil) == nil && asked.Load() })
}
