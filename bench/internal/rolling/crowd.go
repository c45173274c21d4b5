package rolling

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

const (
	joinsAtOnce = 16
	joinTime    = 30 * time.Second
	// A bot walks round a circle of this radius, at nine tenths of the speed limit.
	radius, pace = 5.0, 0.9 * speedLimit
	callGap      = 0.5 // seconds
	// answerTime is how long a bot waits for its last call at the end of a run.
	answerTime = 10 * time.Second
)

// A stint is one bot's time in one seat.
type stint struct {
	room        string
	ended       error // why it lost the seat, or nil
	corrections int
	missed      int // events and calls that it did not get exactly once
	pauses      []time.Duration
}

// A crowd is bots that play until they are told to finish. One that loses its seat joins again.
type crowd struct {
	url     string
	finish  context.Context
	joining chan struct{}
	playing sync.WaitGroup

	mu     sync.Mutex
	stints []*stint
}

// join returns once each bot has a seat.
func (c *crowd) join(ctx context.Context, bots int) error {
	seated := make(chan error, bots)
	for i := range bots {
		c.playing.Go(func() {
			for first := true; c.finish.Err() == nil; first = false {
				conn, err := c.dial(ctx, fmt.Sprint("bot", i))
				if first {
					seated <- err
				}
				if err != nil {
					time.Sleep(time.Second)
					continue
				}
				played := c.play(ctx, conn)
				c.mu.Lock()
				c.stints = append(c.stints, played)
				c.mu.Unlock()
			}
		})
	}
	for range bots {
		if err := <-seated; err != nil {
			return fmt.Errorf("a bot could not join: %w", err)
		}
	}
	return nil
}

func (c *crowd) dial(ctx context.Context, user string) (*bot.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, joinTime)
	defer cancel()
	if c.seated() { // after a kill each waits for a lease, and costs nothing meanwhile
		return bot.Dial(ctx, c.url, bot.Options{Token: user})
	}
	c.joining <- struct{}{}
	defer func() { <-c.joining }()
	return bot.Dial(ctx, c.url, bot.Options{Token: user})
}

// seated reports whether the first joins are over, which they are once any seat has ended.
func (c *crowd) seated() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.stints) > 0
}

// A player is a bot in a seat.
type player struct {
	stint
	conn     *bot.Conn
	angle    float64
	idle     float64 // seconds since its last call
	beat     uint32  // the last that it heard
	call     *bot.Reply[uint32]
	total    uint32 // that its last call was answered with
	tick     uint64
	syncedAt time.Time
}

func (c *crowd) play(ctx context.Context, conn *bot.Conn) *stint {
	defer conn.Leave()
	p := &player{stint: stint{room: conn.RoomID()}, conn: conn}
	body := bodyOf(conn)
	conn.OnCorrection(func(*bot.Entity, bot.Correction) { p.corrections++ })
	conn.OnStep(func(dt float64) { p.step(dt, c.finish.Err() == nil) })
	bot.On(&conn.Client, beat, p.hear)
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.finish, func() { time.AfterFunc(answerTime, cancel) })()
	for {
		err := conn.Until(limited, func() bool { return p.watch() && c.finish.Err() != nil })
		if err == nil {
			return &p.stint
		}
		p.ended = conn.Reconnect(limited, err)
		if p.ended == nil && bodyOf(conn) != body {
			p.ended = &game.Error{Message: "it came back without its entity"}
		}
		if p.ended != nil {
			return &p.stint
		}
		p.pauses = append(p.pauses, time.Since(p.syncedAt))
		p.syncedAt = time.Now()
	}
}

func bodyOf(conn *bot.Conn) (id ecs.Entity) {
	for _, e := range conn.Controlled() {
		id = e.ID()
	}
	return id
}

// watch notes each sync and each answer, and reports whether no call is waiting.
func (p *player) watch() (settled bool) {
	if tick := p.conn.Tick(); tick != p.tick {
		p.tick, p.syncedAt = tick, time.Now()
	}
	if p.call != nil && p.call.Done {
		if p.call.Err != nil || p.total != 0 && p.call.Value != p.total+1 {
			p.missed++
		}
		p.call, p.total = nil, p.call.Value
	}
	return p.call == nil
}

func (p *player) step(dt float64, calling bool) {
	p.angle += dt * pace / radius
	for _, e := range p.conn.Controlled() {
		at := &e.Control().Position
		at.X += dt * pace * math.Cos(p.angle)
		at.Z += dt * pace * math.Sin(p.angle)
	}
	p.idle += dt
	if calling && p.call == nil && p.idle >= callGap {
		p.idle, p.call = 0, bot.Ask(p.conn.Room(), earn, struct{}{})
	}
}

func (p *player) hear(_ *bot.Entity, number uint32) {
	switch {
	case p.beat == 0:
	case number > p.beat:
		p.missed += int(number - p.beat - 1)
	default:
		p.missed++
	}
	p.beat = number
}
