package queue

import (
	"context"
	"log/slog"
	"slices"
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
	// Present returns the users who have a seat in one of this node's rooms.
	Present func(room string) []string
	Log     *slog.Logger
}

// A Service is one node's part in every queue. It costs nothing until a room posts a ticket.
type Service struct {
	desk       *desk
	reporter   *reporter
	matchmaker *matchmaker
	tally      tally
	draining   chan struct{}
	drain      sync.Once
}

// New returns a service that answers on the exchange. It makes no match until it runs.
func New(c Config) *Service {
	s := &Service{draining: make(chan struct{})}
	s.desk = &desk{
		builds: c.Directory.Node().Types, tally: &s.tally, woken: make(signal, 1),
		posters: map[string]*poster{}, tickets: map[string]*held{}, progress: map[string]Progress{},
	}
	s.reporter = &reporter{Config: c, desk: s.desk, shunned: map[string]time.Time{}}
	s.matchmaker = &matchmaker{
		Config: c, tally: &s.tally, woken: make(signal, 1), warnings: rate.Sometimes{Interval: 10 * time.Second},
		books: map[string][]*entry{}, heard: map[string]time.Time{}, pools: map[string]*pool{},
		resting: map[string]time.Time{}, drafted: map[string]bool{}, offered: map[string]time.Time{},
		penalties: penalties{},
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
	ReportMiss.Serve(c.Exchange, func(ctx context.Context, miss Miss) (struct{}, error) {
		if miss.Node != c.Exchange.Node() {
			return ask(ctx, c.Exchange, ReportMiss, miss.Node, miss)
		}
		s.matchmaker.noteMiss(miss)
		return struct{}{}, nil
	})
	CallRoll.Serve(c.Exchange, c.callRoll)
	Wait.Serve(c.Exchange, s.wait)
	return s
}

func (c Config) callRoll(ctx context.Context, match Offer) ([]string, error) {
	if match.Node == c.Exchange.Node() {
		return c.Present(match.Room), nil
	}
	users, err := ask(ctx, c.Exchange, CallRoll, match.Node, match)
	if err == nil {
		return users, nil
	}
	nodes, complete := c.Directory.Nodes(ctx)
	if complete && !slices.ContainsFunc(nodes, func(n directory.Node) bool { return n.ID == match.Node }) {
		return nil, nil // the match went with its node
	}
	return nil, err
}

func (s *Service) wait(ctx context.Context, d time.Duration) (struct{}, error) {
	select {
	case <-time.After(d):
		return struct{}{}, nil
	case <-s.draining:
	case <-ctx.Done():
	}
	return struct{}{}, errStopping
}

// Drain ends the rooms' waits, which a server that is stopping would otherwise sit out.
func (s *Service) Drain() { s.drain.Do(func() { close(s.draining) }) }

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
