// Package rolling is `bench deploy`: bots play on three server processes, on real Redis and Postgres, while
// those restart in turn. In the middle of a restart a node is killed, and in the middle of one Redis is cut.
package rolling

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/umpire/umpire/internal/loopback"
	"github.com/umpire/umpire/internal/pgtest"
	"github.com/umpire/umpire/internal/storage"
)

// The bounds of a run's bots.
const (
	MinBots = 6 * seats
	MaxBots = 5000
)

const (
	nodeCount = 3
	playTime  = 4 * time.Second // before, between and after the restarts
	cutTime   = 3 * time.Second // that Redis is away
	// The middle of a restart is when a third of the node's rooms have gone, or after this long.
	middleTime = 5 * time.Second
	stopTime   = time.Minute
	// reportTime lets the last lines of a killed node arrive, and its last transaction end.
	reportTime = 200 * time.Millisecond
)

// A Config describes a run.
type Config struct {
	Bots int
	Seed uint64
	Flaw string // one of Flaws, or ""
}

// A cluster is the processes, and what the nodes have reported.
type cluster struct {
	redis    *loopback.Process
	database string
	nodes    []*loopback.Process // a node's number is its index plus 1
	began    time.Time

	mu    sync.Mutex
	rooms map[string]*history
}

// Run runs the benchmark. The program must call [Serve] when it is started again with the arguments, the database's URL and the flaw.
func Run(ctx context.Context, config Config, args ...string) (Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c := &cluster{rooms: map[string]*history{}, began: time.Now()}
	var err error
	c.redis, err = loopback.Redis(ctx)
	if err != nil {
		return Result{}, fmt.Errorf("starting Redis (Debian's package is redis-server): %w", err)
	}
	defer c.redis.Kill()
	postgres, err := pgtest.Start(0)
	if err != nil {
		return Result{}, fmt.Errorf("starting Postgres (Debian's package is postgresql): %w", err)
	}
	defer postgres.Close()
	c.database, err = postgres.NewDatabase()
	if err != nil {
		return Result{}, err
	}
	var addrs []string
	for number := 1; number <= nodeCount; number++ {
		out, in := io.Pipe()
		defer in.Close()
		go c.read(number, out)
		node, err := loopback.Node(ctx, c.redis.Addr, in, append(args, c.database, config.Flaw)...)
		if err != nil {
			return Result{}, err
		}
		defer node.Kill()
		c.nodes, addrs = append(c.nodes, node), append(addrs, node.Addr)
	}
	url, err := balance(ctx, addrs)
	if err != nil {
		return Result{}, err
	}

	finish, tellBots := context.WithCancel(ctx)
	defer tellBots()
	bots := &crowd{url: url, finish: finish, joining: make(chan struct{}, joinsAtOnce)}
	if err := bots.join(ctx, config.Bots); err != nil {
		return Result{}, err
	}
	c.tell("%d bots are playing", config.Bots)
	if err := c.roll(ctx, rand.New(rand.NewPCG(config.Seed, 0))); err != nil {
		return Result{}, err
	}
	tellBots()
	bots.playing.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	result := judge(c.rooms, bots.stints)
	result.Seed, result.Bots = config.Seed, config.Bots
	return result, ctx.Err()
}

func (c *cluster) tell(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "%4.1f s: %s\n", time.Since(c.began).Seconds(), fmt.Sprintf(format, args...))
}

func (c *cluster) read(number int, out io.Reader) {
	for lines := bufio.NewScanner(out); lines.Scan(); {
		var r report
		if json.Unmarshal(lines.Bytes(), &r) != nil || r.Refusal != "" {
			c.tell("node %d: %s", number, lines.Text())
		}
		if r.Room != "" {
			c.mu.Lock()
			c.history(r.Room).note(number, r)
			c.mu.Unlock()
		}
	}
}

// history needs c.mu.
func (c *cluster) history(room string) *history {
	if c.rooms[room] == nil {
		c.rooms[room] = &history{beats: map[uint32]bool{}}
	}
	return c.rooms[room]
}

// playingOn returns the rooms that a node has.
func (c *cluster) playingOn(number int) (rooms []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, h := range c.rooms {
		if h.node == number {
			rooms = append(rooms, id)
		}
	}
	return rooms
}

// roll restarts each node in turn.
func (c *cluster) roll(ctx context.Context, random *rand.Rand) error {
	killTurn, cutTurn, victim := random.IntN(nodeCount), random.IntN(nodeCount), 1+random.IntN(nodeCount)
	for turn, index := range random.Perm(nodeCount) {
		time.Sleep(playTime)
		number, node := index+1, c.nodes[index]
		had := len(c.playingOn(number))
		c.tell("node %d stops, with %d rooms", number, had)
		if err := node.Signal(syscall.SIGTERM); err != nil {
			return err
		}
		stopping, cancel := context.WithTimeout(ctx, stopTime)
		defer cancel()
		for began := time.Now(); len(c.playingOn(number)) > had*2/3 && time.Since(began) < middleTime; {
			time.Sleep(2 * time.Millisecond)
		}
		faults := make(chan error, 2)
		inTurn := func(hits bool, fault func() error) {
			if hits {
				go func() { faults <- fault() }()
			} else {
				faults <- nil
			}
		}
		inTurn(turn == cutTurn, func() error { return c.cutRedis(ctx) })
		inTurn(turn == killTurn, func() error { return c.kill(ctx, victim) })
		for range cap(faults) {
			if err := <-faults; err != nil {
				return err
			}
		}
		killed := turn == killTurn
		if killed && victim != number {
			if err := c.nodes[victim-1].Start(ctx); err != nil {
				return err
			}
		}
		if err := node.Wait(stopping); err != nil && (!killed || victim != number) {
			return fmt.Errorf("node %d did not stop cleanly: %w", number, err)
		}
		if err := node.Start(ctx); err != nil {
			return err
		}
		c.tell("node %d has started again", number)
	}
	time.Sleep(playTime)
	return nil
}

// cutRedis takes Redis away, and brings it back empty.
func (c *cluster) cutRedis(ctx context.Context) error {
	c.redis.Kill()
	c.tell("Redis is cut")
	time.Sleep(cutTime)
	return c.redis.Start(ctx)
}

// kill kills a node, and marks the rooms that it held: those that it was running, and those that it had the lease of.
func (c *cluster) kill(ctx context.Context, number int) error {
	node := c.nodes[number-1]
	node.Kill()
	time.Sleep(reportTime)
	conn, err := pgx.Connect(ctx, c.database)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, `SELECT substr(owner, $1) FROM umpire_leases WHERE holder LIKE $2`, len(storage.RoomPrefix)+1, "%//"+node.Addr+"/%")
	leased, err := pgx.CollectRows(rows, pgx.RowTo[string]) // which has the query's error
	held := append(leased, c.playingOn(number)...)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, room := range held {
		h := c.history(room)
		h.killed = true
		if h.node == number {
			h.node = 0
		}
	}
	c.tell("node %d was killed", number)
	return err
}
