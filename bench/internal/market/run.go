package market

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"syscall"
	"time"

	"github.com/umpire/umpire/internal/saves"
)

const (
	// freezeTime lets a frozen node's players give it up, and another node outwait its leases.
	freezeTime = 2*saves.LeaseTime + 2*time.Second
	outageTime = saves.LeaseTime + 2*time.Second
	// recoveryTime is how long nine traders in ten may take to have a seat again.
	recoveryTime = time.Minute
	// writeTime is how soon a change must be stored.
	writeTime = 5 * time.Second
)

// Options say what to run.
type Options struct {
	Seed    uint64
	Players int
	Rounds  int           // of all the faults
	Calm    time.Duration // of trading before each fault, and after the last
	Flaw    string        // one of [Flaws], or ""
	Log     io.Writer     // gets a line for each fault
}

// A Result is what `bench saves` prints.
type Result struct {
	Seed    uint64   `json:"seed"`
	Players int      `json:"players"`
	Faults  []string `json:"faults"`
	Seconds float64  `json:"seconds"`

	Trades       int            `json:"trades"`      // of which the database has either side
	TradesOwed   int            `json:"trades_owed"` // accepted with no commit, and not near a kill or a freeze
	Commits      int            `json:"commits"`
	Joins        int            `json:"joins"`
	Refusals     map[string]int `json:"refused_joins"`
	Transactions int            `json:"transactions"`
	FencedRooms  int            `json:"fenced_rooms"` // whose writes were refused after a freeze

	CoinsLost       int     `json:"coins_lost"`
	CoinsDuplicated int     `json:"coins_duplicated"`
	CommitsLost     int     `json:"commits_lost"`
	TradesLost      int     `json:"trades_lost"` // of those owed
	TickP50         float64 `json:"tick_p50_ms"` // like the next, the upper bound of a histogram's bucket
	TickP99         float64 `json:"tick_p99_ms"`
}

// Err says whether the books are wrong, or too empty to tell.
func (r *Result) Err() error {
	switch {
	case r.CoinsLost+r.CoinsDuplicated+r.CommitsLost+r.TradesLost > 0:
		return errors.New("coins, commits or trades were lost or duplicated")
	case r.TradesOwed == 0 || r.Commits == 0 || r.TickP50 == 0:
		return errors.New("nothing was traded, committed or timed, so nothing was checked")
	case len(r.Faults) > 0 && r.FencedRooms == 0:
		return errors.New("the frozen node woke with nothing stale to write, so the leases were not checked")
	}
	return nil
}

// Run starts this program again for each server. That must call [Serve] if [IsNode].
func Run(ctx context.Context, o Options) (*Result, error) {
	s := &site{}
	defer s.close()
	if err := s.open(ctx, o.Flaw); err != nil {
		return nil, err
	}
	began, c := time.Now(), &crowd{site: s}
	trading, stop := context.WithCancel(ctx)
	c.start(trading, o.Seed, o.Players)
	faults, err := disturb(ctx, o, c)
	stop()
	c.running.Wait()
	for _, n := range s.nodes {
		if err == nil {
			err = s.drain(ctx, n)
		}
	}
	if err != nil {
		return nil, err
	}

	r := &Result{
		Seed: o.Seed, Players: o.Players, Faults: faults, Seconds: time.Since(began).Round(time.Second).Seconds(),
		Joins: c.joins, Refusals: c.refusals, TickP50: s.tickTime(0.5), TickP99: s.tickTime(0.99),
		Transactions: int(s.totals["umpire_saves_writes_total"]), FencedRooms: int(s.totals["umpire_saves_lost_total"]),
	}
	wallets, err := readWallets(ctx, s.database, o.Players)
	r.audit(wallets, c.confirmed)
	r.auditAccepted(wallets, c.accepted, c.losses)
	return r, err
}

// A fault is done to a site, and mended. It may pick on the node.
type fault struct {
	name  string
	run   func(*site, context.Context, *node) error
	loses bool // what the node had not written
}

// disturb runs the faults in the seed's order, each once the crowd has recovered from the last.
func disturb(ctx context.Context, o Options, c *crowd) (done []string, err error) {
	random := rand.New(rand.NewPCG(o.Seed, 0))
	for range o.Rounds {
		faults := []fault{
			{"kill", (*site).kill, true}, {"freeze", (*site).freeze, true}, {"restart Postgres", (*site).restartPostgres, false},
			{"kill during an outage", (*site).killInOutage, true}, {"drain", (*site).redeploy, false},
		}
		for _, i := range random.Perm(len(faults)) {
			if err := c.settle(ctx, o); err != nil {
				return nil, fmt.Errorf("after %q: %w", done, err)
			}
			began := time.Now()
			victim, held, err := c.site.busiest(ctx)
			if err == nil {
				fmt.Fprintf(o.Log, "%s: %d are seated, and the busiest node holds %v saves\n", faults[i].name, c.seated.Load(), held)
				err = faults[i].run(c.site, ctx, victim)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", faults[i].name, err)
			}
			if faults[i].loses { // a frozen room trades on until its first write is refused
				c.losses = append(c.losses, span{began.Add(-writeTime), time.Now().Add(writeTime)})
			}
			done = append(done, faults[i].name)
		}
	}
	return done, c.settle(ctx, o)
}

func (c *crowd) settle(ctx context.Context, o Options) error {
	timed, cancel := context.WithTimeout(ctx, recoveryTime)
	defer cancel()
	for c.seated.Load()*10 < int64(o.Players)*9 {
		if timed.Err() != nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			return fmt.Errorf("only %d traders have a seat, after %d joins and the refusals %v: %w", c.seated.Load(), c.joins, c.refusals, timed.Err())
		}
		sleep(timed, 100*time.Millisecond)
	}
	sleep(ctx, o.Calm)
	return ctx.Err()
}

func (s *site) kill(ctx context.Context, n *node) error {
	if err := s.retire(ctx, n); err != nil {
		return err
	}
	n.Kill()
	return n.restart(ctx)
}

func (n *node) restart(ctx context.Context) error {
	defer n.away.Store(false)
	return n.Start(ctx)
}

func (s *site) freeze(ctx context.Context, n *node) error {
	n.away.Store(true)
	defer n.away.Store(false)
	err := n.Signal(stopSignal)
	sleep(ctx, freezeTime)
	return errors.Join(err, n.Signal(continueSignal))
}

// restartPostgres crashes it, and leaves it down until every lease has run out.
func (s *site) restartPostgres(ctx context.Context, _ *node) error {
	err := s.postgres.Kill()
	sleep(ctx, outageTime)
	return errors.Join(err, s.postgres.Restart())
}

// killInOutage kills a node that has a backlog.
func (s *site) killInOutage(ctx context.Context, n *node) error {
	err := s.postgres.Kill()
	sleep(ctx, outageTime/2)
	err = errors.Join(err, s.retire(ctx, n))
	n.Kill()
	return errors.Join(err, s.postgres.Restart(), n.restart(ctx))
}

func (s *site) redeploy(ctx context.Context, n *node) error {
	if err := s.drain(ctx, n); err != nil {
		return err
	}
	return n.restart(ctx)
}

func (s *site) drain(ctx context.Context, n *node) error {
	if err := errors.Join(s.retire(ctx, n), n.Signal(syscall.SIGTERM)); err != nil {
		return err
	}
	return n.Wait(ctx)
}
