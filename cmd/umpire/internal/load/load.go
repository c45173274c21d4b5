// Package load drives bots at a server whose game it knows nothing about.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/umpire/umpire/bot"
)

// The bounds of a run.
const (
	MaxBots     = 10_000
	MaxDuration = time.Hour
)

const (
	joinTimeout = 15 * time.Second
	// pingEvery is a mean. Pings are spread at random, so that they fall evenly between syncs.
	pingEvery = 250 * time.Millisecond
)

// Options describe a run.
type Options struct {
	URL      string
	Join     bot.Options
	Bots     int
	Rate     float64       // joins a second
	Duration time.Duration // of play, from the last join
	Speed    float64       // m/s
}

func (o *Options) check() (err error) {
	switch {
	case o.Bots < 1 || o.Bots > MaxBots:
		return fmt.Errorf("--bots must be from 1 to %d, not %d", MaxBots, o.Bots)
	case o.Duration <= 0 || o.Duration > MaxDuration:
		return fmt.Errorf("--duration must be above 0 and at most 1h, not %v", o.Duration)
	case !(o.Rate >= 1):
		return fmt.Errorf("--rate must be at least 1, not %v", o.Rate)
	case !(o.Speed >= 0) || math.IsInf(o.Speed, 0):
		return fmt.Errorf("--speed must be a finite number that is not negative, not %v", o.Speed)
	}
	var invite string
	o.URL, invite, err = mount(o.URL)
	o.Join.Invite = cmp.Or(o.Join.Invite, invite)
	return err
}

// mount turns an address, as it is typed or copied from a browser, into the URL of the server's socket
// and the invite that it has, if any. A page's server is beside it.
func mount(typed string) (socket, invite string, err error) {
	text := strings.TrimSpace(typed)
	if _, err := strconv.ParseUint(strings.TrimPrefix(text, ":"), 10, 16); err == nil {
		text = "localhost:" + strings.TrimPrefix(text, ":")
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || !strings.Contains(" http https ws wss ", " "+u.Scheme+" ") {
		return "", "", fmt.Errorf("%q is not a server's address: give one like http://localhost:8080", typed)
	}
	keys, _ := url.ParseQuery(u.RawQuery + "&" + u.EscapedFragment()) // it keeps the keys that are well formed
	invite = keys.Get("invite")
	if keys.Has("invite") && invite == "" {
		return "", "", fmt.Errorf("the invite in %q is empty: copy the whole link, or take invite= out to join public rooms", typed)
	}
	switch {
	case path.Base(u.Path) == "umpire":
	case path.Ext(u.Path) == ".html":
		u.Path, u.RawQuery = path.Join(path.Dir(u.Path), "umpire"), ""
	case u.Path == "" || strings.HasSuffix(u.Path, "/") || invite != "":
		u.Path, u.RawQuery = path.Join("/", u.Path, "umpire"), ""
	}
	u.Fragment = ""
	return u.String(), invite, nil
}

// Run plays until the time is up, every bot has failed or ctx ends. It calls progress each second.
func Run(ctx context.Context, o Options, progress func(Report)) (Report, error) {
	if err := o.check(); err != nil {
		return Report{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	t := newTally(o)
	var joins, bots sync.WaitGroup
	for i := range o.Bots {
		joins.Add(1)
		bots.Go(func() {
			conn := join(ctx, o, t, time.Duration(float64(i)/o.Rate*float64(time.Second)))
			if joins.Done(); conn != nil {
				play(ctx, conn, o.Speed, t)
			}
		})
	}
	done := make(chan struct{})
	go func() {
		joins.Wait()
		defer time.AfterFunc(o.Duration, cancel).Stop()
		bots.Wait()
		close(done)
	}()
	for seconds := time.Tick(time.Second); ; {
		select {
		case <-seconds:
			if ctx.Err() == nil {
				progress(t.sinceLast())
			}
		case <-done:
			return t.whole(), nil
		}
	}
}

// join returns nil if the bot was refused, or the run ended first.
func join(ctx context.Context, o Options, t *tally, after time.Duration) *bot.Conn {
	select {
	case <-ctx.Done():
		return nil
	case <-time.After(after):
	}
	dialing, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	start := time.Now()
	conn, err := bot.Dial(dialing, o.URL, o.Join)
	switch {
	case err == nil:
		t.joined(conn.RoomID(), time.Since(start))
	case errors.Is(err, context.DeadlineExceeded):
		t.failed(&bot.Error{Code: "timeout", Message: fmt.Sprintf("not in a room after %v", joinTimeout)})
	case ctx.Err() == nil:
		t.failed(err)
	}
	return conn
}

func play(ctx context.Context, conn *bot.Conn, speed float64, t *tally) {
	defer conn.Leave()
	var (
		s       sample
		in, out = conn.Bytes() // the first full state is part of joining
		desyncs int
		ping    *bot.Reply[time.Duration]
		since   = time.Now()
	)
	enter := func() {
		ping = conn.Ping()
		wander(&conn.Client, speed)
		conn.OnCorrection(func(_ *bot.Entity, c bot.Correction) {
			if !c.Reset {
				s.corrections++
			}
		})
		conn.OnNotice(func(kind, _ string) {
			if kind == "overload" {
				s.overloads++
			}
		})
	}
	enter()
	conn.OnMove(enter)
	for ctx.Err() == nil {
		spell, cancel := context.WithTimeout(ctx, pingEvery/2+rand.N(pingEvery))
		err := conn.Run(spell)
		cancel()

		nowIn, nowOut := conn.Bytes()
		s.in, s.out, s.desyncs, s.played = nowIn-in, nowOut-out, conn.Desyncs()-desyncs, time.Since(since)
		in, out, desyncs, since = nowIn, nowOut, conn.Desyncs(), since.Add(s.played)
		if ping.Done && ping.Err == nil {
			s.latency, ping = ping.Value, conn.Ping()
		}
		t.add(s)
		if s = (sample{}); !conn.Joined() {
			t.dropped(err)
			return
		}
	}
}
