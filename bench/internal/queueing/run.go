// Package queueing has bots on real sockets search for matches, on three nodes
// with Redis, and kills the node that makes the matches when a third of them have played.
package queueing

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/umpire/umpire/internal/loopback"
	"github.com/umpire/umpire/internal/pgtest"
)

// The bounds of a run's players. Each takes a file descriptor in the benchmark's process while they are there.
const (
	MinPlayers = 30
	MaxPlayers = 50_000
)

// A Config describes a run.
type Config struct {
	Players int
	// AtOnce is how many of them join first and begin to search together. The rest come as others leave.
	AtOnce int
	Seed   uint64
	Saves  bool // ratings are a save in Postgres
}

const (
	nodeCount   = 3
	joinsAtOnce = 16
	// searchTime is how long after its first search a group must be playing.
	searchTime = 3 * time.Minute
	// storeTime lets the ratings that the lobbies gave be stored, since a kill may lose the last 2 s of a save.
	storeTime = 3 * time.Second
	// idleTime is how long those who stay sit after their match began, for a second one to show.
	idleTime = 8 * time.Second
)

// A cluster is the nodes, and what they have reported.
type cluster struct {
	nodes  []*loopback.Process
	killed atomic.Int32  // a node's number
	dead   chan struct{} // closed when all its reports are in

	mu         sync.Mutex
	nodeOf     map[string]int // each room's
	starts     []start
	passes     []pass
	matchmaker int // the number of the node that last ran a pass
}

// Run runs the benchmark. The program must call [Serve] when it is started again with the arguments, a node's number and the database's URL.
// That is empty without Saves.
func Run(ctx context.Context, config Config, args ...string) (Result, error) {
	redis, err := loopback.Redis(ctx)
	if err != nil {
		return Result{}, fmt.Errorf("starting Redis (Debian's package is redis-server): %w", err)
	}
	defer redis.Kill()
	var database string
	if config.Saves {
		postgres, err := pgtest.Start(0)
		if err != nil {
			return Result{}, fmt.Errorf("starting Postgres (Debian's package is postgresql): %w", err)
		}
		defer postgres.Close()
		database, err = postgres.NewDatabase()
		if err != nil {
			return Result{}, err
		}
	}
	c := &cluster{nodeOf: map[string]int{}, dead: make(chan struct{})}
	for number := 1; number <= nodeCount; number++ {
		out, in := io.Pipe()
		defer in.Close()
		go c.read(number, out)
		node, err := loopback.Node(ctx, redis.Addr, in, append(args, strconv.Itoa(number), database)...)
		if err != nil {
			return Result{}, err
		}
		defer node.Kill()
		c.nodes = append(c.nodes, node)
	}

	groups := newGroups(config.Seed, config.Players)
	c.play(ctx, groups, config)
	for _, node := range c.nodes {
		node.Kill() // which has Postgres count all that its connections did
	}
	cost, err := costsOf(ctx, redis.Addr, database, config.Players)
	if err != nil {
		return Result{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	result := judge(groups, c.starts, c.passes, int(c.killed.Load()))
	result.Seed, result.AtOnce, result.Costs = config.Seed, min(config.AtOnce, config.Players), cost
	if c.killed.Load() == 0 && result.Err() == nil {
		return result, errors.New("no node was killed, because none reported a pass")
	}
	return result, ctx.Err()
}

func (c *cluster) read(number int, out io.Reader) {
	for lines := bufio.NewScanner(out); lines.Scan(); {
		var r report
		if json.Unmarshal(lines.Bytes(), &r) != nil {
			fmt.Fprintf(os.Stderr, "node %d: %s\n", number, lines.Text())
		}
		c.mu.Lock()
		if r.Opened != "" {
			c.nodeOf[r.Opened] = number
		}
		if r.Start != nil {
			c.starts = append(c.starts, *r.Start)
		}
		if r.Pass != nil {
			c.passes, c.matchmaker = append(c.passes, *r.Pass), number
		}
		c.mu.Unlock()
	}
}

func (c *cluster) urls() (alive []string) {
	for i, node := range c.nodes {
		if int32(i+1) != c.killed.Load() {
			alive = append(alive, node.URL())
		}
	}
	return alive
}

func (c *cluster) killMatchmaker() {
	c.mu.Lock()
	number := c.matchmaker
	c.mu.Unlock()
	if number > 0 {
		c.killed.Store(int32(number))
		c.nodes[number-1].Kill()
		close(c.dead)
	}
}

func (c *cluster) wasKilled(room string, err error) bool {
	killed := int(c.killed.Load())
	if killed == 0 {
		return false
	}
	<-c.dead
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.nodeOf[room] == killed || strings.Contains(err.Error(), "//"+c.nodes[killed-1].Addr+"/")
}

func (c *cluster) play(ctx context.Context, groups []*group, config Config) {
	var playing atomic.Int64
	began := time.Now()
	tell := func(what string) { fmt.Fprintf(os.Stderr, "%3.0f s: %s\n", time.Since(began).Seconds(), what) }
	kill := sync.OnceFunc(c.killMatchmaker)
	all := &crowd{
		urls: c.urls, killed: c.wasKilled,
		joining: make(chan struct{}, joinsAtOnce), begin: make(chan struct{}),
		playing: func(more int) {
			total := playing.Add(int64(more))
			if tenth := int64(config.Players / 10); total/tenth > (total-int64(more))/tenth {
				tell(fmt.Sprint(total, " have played"))
			}
			if total >= int64(config.Players/3) {
				kill()
			}
		},
	}
	var seated, running sync.WaitGroup
	present := make(chan struct{}, config.AtOnce) // one for each player
	start := func(g *group, onSeated func()) {
		for range g.users {
			present <- struct{}{}
		}
		running.Go(func() {
			all.play(ctx, g, onSeated)
			for range g.users {
				<-present
			}
		})
	}
	for first := 0; len(groups) > 0 && first+len(groups[0].users) <= config.AtOnce; groups = groups[1:] {
		first += len(groups[0].users)
		seated.Add(1)
		start(groups[0], sync.OnceFunc(seated.Done))
	}
	seated.Wait()
	tell("the first have joined")
	time.Sleep(storeTime)
	close(all.begin)
	for _, g := range groups {
		start(g, func() {})
	}
	running.Wait()
}
