package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/cluster"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/loopback"
)

const clusterJoinTimeout = 30 * time.Second

// A clusterCrowd is bots that play until it leaves. Its counts are what the bots saw.
type clusterCrowd struct {
	ctx     context.Context
	cancel  context.CancelFunc
	playing sync.WaitGroup

	mu         sync.Mutex
	seated     map[string]int // by room, those who have since been dropped included
	dropped    map[string]int
	lastDrop   map[string]error
	overfilled map[string]bool
}

func newClusterCrowd(ctx context.Context) *clusterCrowd {
	c := &clusterCrowd{seated: map[string]int{}, dropped: map[string]int{}, lastDrop: map[string]error{}, overfilled: map[string]bool{}}
	c.ctx, c.cancel = context.WithCancel(ctx)
	return c
}

func (c *clusterCrowd) leave() {
	c.cancel()
	c.playing.Wait()
}

// join sends bots at random nodes, all at once. It returns how long each that got in waited for its first state.
func (c *clusterCrowd) join(bots int, nodes []*loopback.Process) (waits []time.Duration) {
	var joining sync.WaitGroup
	start := time.Now()
	for range bots {
		joining.Go(func() {
			ctx, cancel := context.WithTimeout(c.ctx, clusterJoinTimeout)
			defer cancel()
			conn, err := bot.Dial(ctx, nodes[rand.N(len(nodes))].URL(), bot.Options{})
			if err != nil {
				fmt.Fprintln(os.Stderr, "a join failed:", err)
				return
			}
			c.mu.Lock()
			defer c.mu.Unlock()
			waits = append(waits, time.Since(start))
			c.seated[conn.RoomID()]++
			if clusterPlayersSeen(conn) > clusterSeats {
				c.overfilled[conn.RoomID()] = true
			}
			c.playing.Go(func() { c.play(conn) })
		})
	}
	joining.Wait()
	return waits
}

// clusterPlayersSeen counts a room's players. It is never fuller than its newest player first finds it.
func clusterPlayersSeen(conn *bot.Conn) (players int) {
	for _, e := range conn.Entities() {
		if _, ok := e.Player(); ok {
			players++
		}
	}
	return players
}

func (c *clusterCrowd) play(conn *bot.Conn) {
	defer conn.Drop()
	room := conn.RoomID()
	err := conn.Run(c.ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() == nil {
		c.dropped[room]++
		c.lastDrop[room] = err
	}
}

// rooms returns the bots that are playing, by room.
func (c *clusterCrowd) rooms() map[string]int {
	c.mu.Lock()
	defer c.mu.Unlock()
	rooms := map[string]int{}
	for id, seated := range c.seated {
		if seated > c.dropped[id] {
			rooms[id] = seated - c.dropped[id]
		}
	}
	return rooms
}

// awaitListed waits until the nodes list every bot that is playing.
func (c *clusterCrowd) awaitListed(ctx context.Context, nodes []*loopback.Process) error {
	return clusterAwait(ctx, "every player is listed", nodes, func(listed map[string]int) bool {
		for id, players := range c.rooms() {
			if listed[id] < players {
				return false
			}
		}
		return true
	})
}

func (c *clusterCrowd) harm(doomed map[string]bool) (overfilledRooms, bystandersDropped int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, dropped := range c.dropped {
		if !doomed[id] {
			bystandersDropped += dropped
			fmt.Fprintf(os.Stderr, "%d bystanders were dropped from room %s: %v\n", dropped, id, c.lastDrop[id])
		}
	}
	return len(c.overfilled), bystandersDropped
}

// clusterRoomsOn returns the ids of a node's rooms, which listings do not tell apart.
func clusterRoomsOn(ctx context.Context, store, node *loopback.Process) (map[string]bool, error) {
	shared, err := cluster.Open(ctx, store.Addr)
	if err != nil {
		return nil, err
	}
	defer shared.Close()
	nodes, nodesErr := directory.Of(shared).Nodes(ctx)
	rooms, roomsErr := directory.Of(shared).Rooms(ctx, clusterGame.Name)
	if err := errors.Join(nodesErr, roomsErr); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(nodes, func(n directory.Node) bool { return strings.Contains(n.URL, node.Addr+"/") })
	ids := map[string]bool{}
	for _, room := range rooms {
		if i >= 0 && room.Node == nodes[i].ID {
			ids[room.ID] = true
		}
	}
	if len(ids) == 0 {
		return nil, errors.New("the server to be killed has no room in the directory")
	}
	return ids, nil
}
