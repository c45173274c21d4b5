// Package load plays a workload against a server in its own process, over
// loopback sockets, as peers/colyseus/load.mjs does against Colyseus.
package load

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/umpire/umpire/bench/internal/workload"
)

const (
	// settling is time for the last moves to play out and reach the verifier.
	settling = 1500 * time.Millisecond
	// overtime is how long a run may spend joining and ending.
	overtime = time.Minute
)

// Options shape a run.
type Options struct {
	Warmup, Duration time.Duration
	Burst            bool   // all clients send at once
	Profile          string // a file for the server's CPU profile
}

// A Result has the keys that the Colyseus harness prints, and three of its own.
type Result struct {
	Workload string `json:"workload"`
	Node     string `json:"node"` // the runtime
	Fields   string `json:"fields"`
	Send     string `json:"send"`

	CPU            float64 `json:"server_cpu_s_per_s"`
	SystemCPU      float64 `json:"server_system_cpu_s_per_s"`
	PeakRSS        float64 `json:"server_peak_rss_mib"`
	BytesPerClient float64 `json:"down_bytes_per_client_s"`
	BytesPerEntity float64 `json:"bytes_per_entity_sync"`
	Syncs          float64 `json:"syncs_per_s"`
	SyncGap        float64 `json:"sync_gap_p99_ms"`
	Ticks          float64 `json:"ticks_per_s"`
	Updates        float64 `json:"updates_per_s"`
	Rejected       uint64  `json:"updates_rejected"`
	LoadCPU        float64 `json:"load_cpu_s_per_s"`
	PositionError  float64 `json:"max_position_error_m"`
	YawError       float64 `json:"max_yaw_error_deg"`
	Verified       bool    `json:"verified"`

	Clients     int     `json:"clients,omitzero"`
	InView      float64 `json:"entities_per_client,omitzero"`
	Allocations float64 `json:"server_allocations_per_s,omitzero"`
	// Fault says why the run is not verified.
	Fault error `json:"-"`
}

// A window is what was measured between two samples.
type window struct {
	before, after workload.Sample
	traffic
	length, loadCPU time.Duration
}

// Run builds the server, loads it and measures it.
func Run(w workload.Workload, o Options) (Result, error) {
	folder, err := os.MkdirTemp("", "umpire-bench")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(folder)
	s, err := startServer(folder, w, o.Profile)
	if err != nil {
		return Result{}, err
	}
	defer s.stop()

	c := &crowd{Workload: w, url: "ws://" + s.address + "/"}
	c.ctx, c.fail = context.WithCancelCause(context.Background())
	defer time.AfterFunc(o.Warmup+o.Duration+overtime, func() { c.fail(errors.New("timed out")) }).Stop()
	defer c.fail(nil)
	if err := c.gather(o.Burst); err != nil {
		return Result{}, err
	}
	defer c.verifier.Drop()
	m, measureErr := c.measure(s, o)

	var truth map[uint64]workload.Pose
	var last workload.Sample
	c.freeze()
	freezeErr := s.ask(workload.AskFreeze, &truth)
	c.wait(settling)
	err = errors.Join(context.Cause(c.ctx), measureErr, freezeErr, s.ask(workload.AskSample, &last))
	c.fail(nil)
	c.tasks.Wait()
	if err != nil {
		return Result{}, err
	}

	c.addPlayers(truth)
	v := verify(&c.verifier.Client, truth, c.walker.Pose, w.Radius)
	inView, err := c.inView(o.Duration + settling)
	if err != nil {
		return Result{}, err
	}
	if last.Refused > 0 {
		v.fault = errors.Join(v.fault, fmt.Errorf("the server refused %d things that honest clients did", last.Refused))
	}
	r := m.result(w, inView)
	r.Send, r.Rejected = "spread", last.Refused
	if o.Burst {
		r.Send = "burst"
	}
	r.PositionError, r.YawError, r.Verified, r.Fault = round(v.position, 4), round(v.yaw, 2), v.fault == nil, v.fault
	return r, nil
}

func (c *crowd) wait(d time.Duration) {
	select {
	case <-time.After(d):
	case <-c.ctx.Done():
	}
}

func (c *crowd) measure(s *server, o Options) (m window, err error) {
	c.wait(o.Warmup)
	if err := s.ask(workload.AskSample, &m.before); err != nil {
		return m, err
	}
	c.drain()
	start, cpu := time.Now(), CPUTime()
	c.wait(o.Duration)
	m.length, m.loadCPU = time.Since(start), CPUTime()-cpu
	if m.traffic = c.drain(); m.syncs == 0 {
		return m, errors.New("no sync arrived while measuring")
	}
	return m, s.ask(workload.AskSample, &m.after)
}

func (m *window) result(w workload.Workload, inView float64) Result {
	a, b := m.after, m.before
	serverSeconds := (a.At - b.At).Seconds()
	clientSeconds := float64(w.Rooms*w.Clients-1) * m.length.Seconds()
	slices.Sort(m.gaps)
	return Result{
		Workload: w.Name, Node: runtime.Version(), Fields: "predicted",
		CPU:            round((a.User-b.User+a.System-b.System).Seconds()/serverSeconds, 4),
		SystemCPU:      round((a.System-b.System).Seconds()/serverSeconds, 4),
		PeakRSS:        round(float64(a.PeakRSS)/(1<<20), 1),
		BytesPerClient: round(float64(m.bytes)/clientSeconds, 0),
		BytesPerEntity: round(float64(m.bytes)/float64(m.syncs)/inView, 3),
		Syncs:          round(float64(m.syncs)/clientSeconds, 2),
		SyncGap:        round(m.gaps[len(m.gaps)*99/100].Seconds()*1000, 1),
		Ticks:          round(float64(a.Ticks-b.Ticks)/float64(w.Rooms)/serverSeconds, 1),
		Updates:        round(float64(a.Moves-b.Moves)/workload.FramesPerSync/serverSeconds, 0),
		LoadCPU:        round(m.loadCPU.Seconds()/m.length.Seconds(), 3),
		Clients:        w.Rooms * w.Clients,
		InView:         round(inView, 1),
		Allocations:    round(float64(a.Allocations-b.Allocations)/serverSeconds, 1),
	}
}

func round(value float64, digits int) float64 {
	scale := math.Pow10(digits)
	return math.Round(value*scale) / scale
}
