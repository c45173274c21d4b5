package queue

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/exchange"
)

// Config is what a Service needs of its server.
type Config struct {
	Exchange  *exchange.Exchange
	Directory interface {
		Node() directory.Node
		Nodes(context.Context) (nodes []directory.Node, complete bool)
	}
	Log *slog.Logger
}

// A Service is one node's part in every queue. It costs nothing until a room posts a ticket.
type Service struct {
	desk       *desk
	reporter   *reporter
	matchmaker *matchmaker
	tally      tally
}

// New returns a service that answers on the exchange. It makes no match until it runs.
func New(c Config) *Service {
	s := new(Service)
	s.desk = &desk{
		builds: c.Directory.Node().Types, tally: &s.tally, woken: make(signal, 1),
		posters: map[string]*poster{}, tickets: map[string]*held{}, progress: map[string]Progress{},
	}
	s.reporter = &reporter{Config: c, desk: s.desk, shunned: map[string]time.Time{}}
	s.matchmaker = &matchmaker{
		Config: c, tally: &s.tally, woken: make(signal, 1), warnings: rate.Sometimes{Interval: 10 * time.Second},
		books: map[string][]*entry{}, heard: map[string]time.Time{}, pools: map[string]*pool{},
		resting: map[string]time.Time{}, drafted: map[string]bool{}, offered: map[string]time.Time{},
	}
	PostTickets.Serve(c.Exchange, s.desk.post)
	claimTickets.Serve(c.Exchange, s.desk.claim)
	settleTickets.Serve(c.Exchange, s.desk.settle)
	awaitStart.Serve(c.Exchange, s.desk.awaitStart)
	stateTickets.Serve(c.Exchange, s.matchmaker.hear)
	ReportAbsent.Serve(c.Exchange, func(ctx context.Context, a Absence) (struct{}, error) {
		if a.Node != c.Exchange.Node() {
			return ask(ctx, c.Exchange, ReportAbsent, a.Node, a)
		}
		s.desk.noteAbsence(a)
		return struct{}{}, nil
	})
	return s
}

// Run works until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var loops sync.WaitGroup
	loops.Go(func() { repeat(ctx, s.desk.woken, s.reporter.report) })
	loops.Go(func() { repeat(ctx, s.matchmaker.woken, s.matchmaker.pass) })
	loops.Wait()
	s.matchmaker.tasks.Wait()
}

// A signal wakes a goroutine, or keeps it from its next sleep.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// repeat does work after each gap that it returns, or after a gap of 0 when it is woken.
func repeat(ctx context.Context, woken signal, work func(context.Context) (gap time.Duration)) {
	for gap := time.Duration(0); ; gap = work(ctx) {
		if gap == 0 {
			select {
			case <-woken:
				gap = round // others may be about to come
			case <-ctx.Done():
				return
			}
		}
		select {
		case <-time.After(gap):
		case <-ctx.Done():
			return
		}
	}
}

func ask[Q, A any](ctx context.Context, x *exchange.Exchange, method exchange.Method[Q, A], node string, q Q) (A, error) {
	ctx, cancel := context.WithTimeout(ctx, askWait)
	defer cancel()
	return method.Ask(ctx, x, node, q)
}
