package market

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/umpire/umpire/bot"
)

const (
	tradeGap = time.Second // on average
	// A trader stays in a hall for a number of trades between these.
	shortestStay, longestStay = 5, 35
	joinTime                  = 12 * time.Second
	arrivalGap                = 5 * time.Millisecond // between traders, as the run begins
)

// A crowd is all the traders.
type crowd struct {
	site    *site
	halls   int
	running sync.WaitGroup
	seated  atomic.Int64

	mu        sync.Mutex
	confirmed map[string][]string // the ids of the trades that a commit called durable, by payer
	accepted  []acceptance
	losses    []span // in which a server may lose what it has accepted; the run's goroutine owns it
	joins     int
	refusals  map[string]int // by code and message
}

// An acceptance is a trade that a room made, with no commit.
type acceptance struct {
	payer, id string
	asked     time.Time
}

type span struct{ from, to time.Time }

// start has the traders play until ctx ends.
func (c *crowd) start(ctx context.Context, seed uint64, traders int) {
	c.halls, c.confirmed, c.refusals = max(traders/hallSize, 2), map[string][]string{}, map[string]int{}
	for i := range traders {
		t := &trader{crowd: c, user: userName(i), random: rand.New(rand.NewPCG(seed, uint64(i+1)))}
		c.running.Go(func() {
			sleep(ctx, time.Duration(i)*arrivalGap)
			t.run(ctx)
		})
	}
}

type trader struct {
	*crowd
	user   string
	random *rand.Rand
	trades int
}

func (t *trader) run(ctx context.Context) {
	var previous *bot.Conn // left open, so that the next seat has to take the save from it
	for ctx.Err() == nil {
		conn := t.join(ctx)
		if previous != nil {
			previous.Drop()
			previous = nil
		}
		if conn == nil {
			sleep(ctx, t.about(time.Second))
			continue
		}
		t.seated.Add(1)
		whole := t.trade(ctx, conn)
		t.seated.Add(-1)
		if !whole && ctx.Err() == nil && t.random.IntN(3) == 0 { // so that a frozen room wakes with some of its leases, and not others
			conn.Drop()
			sleep(ctx, freezeTime)
			continue
		}
		switch way := t.random.IntN(3); {
		case way == 0 || ctx.Err() != nil:
			conn.Leave()
		case way == 1:
			conn.Drop()
		default:
			previous = conn
		}
	}
	if previous != nil {
		previous.Leave()
	}
}

// join returns nil if it fails.
func (t *trader) join(ctx context.Context) *bot.Conn {
	timed, cancel := context.WithTimeout(ctx, joinTime)
	defer cancel()
	options := bot.Options{Token: t.user, Filter: map[string]string{"hall": fmt.Sprint(t.random.IntN(t.halls))}}
	conn, err := bot.Dial(timed, t.site.url(t.random.IntN(nodes)), options)
	t.mu.Lock()
	defer t.mu.Unlock()
	if refusal, ok := errors.AsType[*bot.Error](err); ok {
		t.refusals[refusal.Code+": "+refusal.Message]++
	} else if err == nil {
		t.joins++
	} else if ctx.Err() == nil {
		t.refusals["no answer"]++
	}
	return conn
}

// trade plays one stay, and reports whether the link lasted. A stay ends
// just after a trade, so that the trader goes while that is still being written.
func (t *trader) trade(ctx context.Context, conn *bot.Conn) (whole bool) {
	asked, offered := map[string]*bot.Reply[bool]{}, map[acceptance]*bot.Reply[bool]{}
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		for trade, reply := range offered {
			if reply.Value {
				t.accepted = append(t.accepted, trade)
			}
		}
		for id, reply := range asked {
			if reply.Value {
				t.confirmed[t.user] = append(t.confirmed[t.user], id)
			}
		}
	}()
	play := func(d time.Duration) bool {
		end := time.Now().Add(d)
		return conn.Until(ctx, func() bool { return time.Now().After(end) }) == nil
	}
	for range shortestStay + t.random.IntN(longestStay-shortestStay) {
		if !play(t.about(tradeGap)) {
			return false
		}
		t.trades++
		o := offer{ID: fmt.Sprint(t.user, "/", t.trades), Coins: uint8(1 + t.random.IntN(20)), To: uint16(t.random.Uint32())}
		switch way := t.random.IntN(100); {
		case way == 0:
			asked[o.ID] = bot.Ask(conn.Room(), donate, o)
		case way < 25:
			asked[o.ID] = bot.Ask(conn.Room(), buy, o)
		default:
			offered[acceptance{t.user, o.ID, time.Now()}] = bot.Ask(conn.Room(), trade, o)
		}
	}
	return play(t.about(50 * time.Millisecond))
}

// about returns a time between none and twice the mean.
func (t *trader) about(mean time.Duration) time.Duration {
	return time.Duration(t.random.Int64N(int64(2 * mean)))
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
