package market

import (
	"bufio"
	"context"
	"fmt"
	"math"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/umpire/umpire/internal/loopback"
	"github.com/umpire/umpire/internal/pgtest"
)

const nodes = 3

// A site is the processes of a cluster.
type site struct {
	postgres *pgtest.Server
	database string
	redis    *loopback.Process
	nodes    []*node
	totals   map[string]float64 // of the metrics of nodes' runs that have ended
}

type node struct {
	*loopback.Process
	inspector string
	away      atomic.Bool // as a load balancer's checks would find
}

// open starts the processes. Close the site even if it fails.
func (s *site) open(ctx context.Context, flaw string) (err error) {
	s.totals = map[string]float64{}
	s.postgres, err = pgtest.Start(0)
	if err != nil {
		return fmt.Errorf("starting Postgres (Debian's package is postgresql): %w", err)
	}
	s.database, err = s.postgres.NewDatabase()
	if err != nil {
		return err
	}
	redis, err := loopback.Redis(ctx)
	if err != nil {
		return fmt.Errorf("starting Redis (Debian's package is redis-server): %w", err)
	}
	s.redis = redis
	for range nodes {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		n := &node{inspector: free.Addr().String()}
		_ = free.Close() // only its port was wanted
		n.Process, err = loopback.Node(ctx, s.redis.Addr, os.Stderr, "saves", s.database, n.inspector, flaw)
		if err != nil {
			return err
		}
		s.nodes = append(s.nodes, n)
	}
	return nil
}

func (s *site) close() {
	for _, n := range s.nodes {
		n.Kill()
	}
	if s.redis != nil {
		s.redis.Kill()
	}
	if s.postgres != nil {
		_ = s.postgres.Close() // the figures are in
	}
}

// url returns where a node takes players, or the next one if that is away.
func (s *site) url(i int) string {
	if s.nodes[i].away.Load() {
		i = (i + 1) % nodes
	}
	return s.nodes[i].URL()
}

// retire adds the metrics of a node that is about to stop to the totals.
func (s *site) retire(ctx context.Context, n *node) error {
	n.away.Store(true)
	samples, err := n.scrape(ctx)
	for name, value := range samples {
		s.totals[name] += value
	}
	return err
}

// busiest returns the node that holds the most saves, since one that was just restarted has none to lose.
func (s *site) busiest(ctx context.Context) (busiest *node, held float64, err error) {
	for _, n := range s.nodes {
		samples, err := n.scrape(ctx)
		if err != nil {
			return nil, 0, err
		}
		if samples["umpire_saves_held"] >= held {
			busiest, held = n, samples["umpire_saves_held"]
		}
	}
	return busiest, held, nil
}

// scrape returns a node's metrics, by name and labels.
func (n *node) scrape(ctx context.Context) (map[string]float64, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+n.inspector+"/metrics", nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: 30 * time.Second}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	samples, lines := map[string]float64{}, bufio.NewScanner(response.Body)
	for lines.Scan() {
		name, text, _ := strings.Cut(lines.Text(), " ")
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			samples[name] = value
		}
	}
	return samples, lines.Err()
}

// tickTime returns the upper bound, in milliseconds, of the histogram's bucket in which a share of all ticks is reached.
func (s *site) tickTime(share float64) float64 {
	if s.totals[`umpire_tick_seconds_count{type="hall"}`] == 0 {
		return 0
	}
	least := math.MaxFloat64
	for name, ticks := range s.totals {
		var bound float64
		_, err := fmt.Sscanf(name, `umpire_tick_seconds_bucket{type="hall",le="%g"}`, &bound)
		if err == nil && ticks >= share*s.totals[`umpire_tick_seconds_count{type="hall"}`] {
			least = min(least, bound*1e3)
		}
	}
	return least
}
