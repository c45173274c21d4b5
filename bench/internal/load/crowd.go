package load

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/umpire/umpire/bench/internal/workload"
	"github.com/umpire/umpire/bot"
)

const (
	joinsAtOnce = 16
	// recorders is how many clients keep their syncs, where interest decides what each one sees.
	recorders   = 32
	sendsPerSec = workload.TickRate / workload.FramesPerSync
)

// A crowd is a workload's clients. Number 0 is the verifier, and has no place in clients.
type crowd struct {
	workload.Workload
	url  string
	ctx  context.Context
	fail context.CancelCauseFunc

	verifier *bot.Conn
	walker   workload.Walker // the verifier's
	clients  []atomic.Pointer[client]

	sending sync.Mutex // held while any walker steps
	frozen  bool
	tasks   sync.WaitGroup
}

// gather joins everyone. Each client plays from the moment that it is in, until ctx ends.
func (c *crowd) gather(burst bool) error {
	c.clients = make([]atomic.Pointer[client], c.Rooms*c.Clients)
	options := bot.Options{Create: true, Options: map[string]string{workload.IDOption: strconv.Itoa(0)}}
	var err error
	if c.verifier, err = bot.Dial(c.ctx, c.url, options); err != nil {
		return err
	}
	c.walker = c.Player(0)
	c.verifier.OnStep(c.stepVerifier)
	rooms := make([]string, c.Rooms)
	rooms[0] = c.verifier.RoomID()
	c.tasks.Go(func() { c.fail(fmt.Errorf("the verifier: %w", c.verifier.Run(c.ctx))) })
	c.tasks.Go(func() { c.fail(c.send(burst)) })

	inParallel(c.Rooms-1, func(i int) {
		if opener := c.add((i+1)*c.Clients, ""); opener != nil {
			rooms[i+1] = opener.welcome.Room
		}
	})
	inParallel(len(c.clients), func(id int) {
		if id%c.Clients != 0 {
			c.add(id, rooms[id/c.Clients])
		}
	})
	return context.Cause(c.ctx)
}

func inParallel(n int, f func(int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range joinsAtOnce {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				f(i)
			}
		})
	}
	workers.Wait()
}

func (c *crowd) add(id int, room string) *client {
	record := c.Radius > 0 && (id-1)%max(len(c.clients)/recorders, 1) == 0
	joined, err := join(c.ctx, c.url, c.Workload, id, room, record)
	if err != nil {
		c.fail(fmt.Errorf("client %d could not join: %w", id, err))
		return nil
	}
	c.clients[id].Store(joined)
	c.tasks.Go(func() { c.fail(fmt.Errorf("client %d: %w", id, joined.listen())) })
	return joined
}

// counting returns the clients that count, once all have joined.
func (c *crowd) counting() []*client {
	var all []*client
	for id := 1; id < len(c.clients); id++ {
		all = append(all, c.clients[id].Load())
	}
	return all
}

func (c *crowd) stepVerifier(dt float64) {
	c.sending.Lock()
	defer c.sending.Unlock()
	if own := c.verifier.Controlled(); len(own) > 0 && !c.frozen {
		c.walker.Step(dt)
		c.walker.Place(&own[0].Control().Transform)
	}
}

// send gives each client its turn in every period. Independent clients do not
// send in step, so unless burst is set the turns are spread evenly.
func (c *crowd) send(burst bool) error {
	started, total := time.Now(), len(c.clients)
	for sent := 0; c.ctx.Err() == nil; time.Sleep(time.Millisecond) {
		now := time.Now()
		due := int(now.Sub(started).Seconds() * sendsPerSec * float64(total))
		if burst {
			due -= due % total
		}
		for ; sent < due; sent++ {
			if err := c.turn(sent%total, now); err != nil {
				return fmt.Errorf("client %d: %w", sent%total, err)
			}
		}
	}
	return nil
}

func (c *crowd) turn(id int, now time.Time) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	if joined := c.clients[id].Load(); joined != nil {
		return joined.send(!c.frozen, now)
	}
	return nil
}

// freeze stops the players where they are.
func (c *crowd) freeze() {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.frozen = true
}

func (c *crowd) drain() (total traffic) {
	for _, client := range c.counting() {
		client.drain(&total)
	}
	return total
}

// inView returns the mean number of transforms that a client saw in the last stretch of time.
func (c *crowd) inView(last time.Duration) (float64, error) {
	if c.Radius == 0 {
		if c.Watching {
			return float64(c.Swarm), nil
		}
		return float64(c.Swarm + c.Clients), nil
	}
	var sum, tapes float64
	for _, client := range c.counting() {
		if client.tape != nil {
			seen, err := client.replay(max(int(last.Seconds()*sendsPerSec), 1))
			if err != nil {
				return 0, err
			}
			sum, tapes = sum+seen, tapes+1
		}
	}
	return sum / tapes, nil
}
