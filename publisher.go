package umpire

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/umpire/umpire/internal/directory"
)

const (
	heartbeat        = time.Second
	sharedLease      = 3500 * time.Millisecond // a killed server's rooms stay listed this long
	ownLease         = 365 * 24 * time.Hour    // a process need not doubt that it is alive
	directoryTimeout = time.Second
)

// A publisher keeps one directory up to date with this server, off the rooms'
// goroutines. Changes that come faster than the directory takes them are merged.
type publisher struct {
	server    *Server
	directory directory.Directory
	lease     time.Duration
	woken     chan struct{}
	down      atomic.Bool // the last update failed

	// Server.mu guards the rest.
	full    bool                // the directory may have missed something
	changed map[string][]string // by room id, with the holds that the room has settled
	bans    map[string]directory.Ban
	failed  time.Time // when an update last did
	// unheard has the bans that were made while the directory was out of reach or filling
	// again. Other servers may have missed them, and then published what they replaced.
	unheard map[string]directory.Ban
}

func newPublisher(s *Server, d directory.Directory, lease time.Duration) *publisher {
	return &publisher{
		server: s, directory: d, lease: lease, woken: make(chan struct{}, 1),
		full: true, changed: map[string][]string{}, bans: map[string]directory.Ban{}, unheard: map[string]directory.Ban{},
	}
}

// touch notes that a room has changed or gone, and that the holds are settled. It needs s.mu.
func (s *Server) touch(room string, holds ...string) {
	for _, p := range s.publishers {
		p.changed[room] = append(p.changed[room], holds...)
		p.wake()
	}
}

func (p *publisher) wake() {
	select {
	case p.woken <- struct{}{}:
	default:
	}
}

func (p *publisher) run(ctx context.Context) {
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for {
		woken := p.woken
		if p.down.Load() {
			woken = nil // each try is now a full update, so wait for the beat
		}
		select {
		case <-woken:
		case <-beat.C:
		case <-ctx.Done():
			p.withdraw()
			return
		}
		p.publish()
		p.repeatBans()
	}
}

// settled reports whether every live server has had time to publish since an update last failed. It needs s.mu.
func (p *publisher) settled() bool { return time.Since(p.failed) > p.lease }

func (p *publisher) repeatBans() {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	if p.failed.IsZero() || !p.settled() {
		return
	}
	for _, ban := range p.unheard {
		p.server.shareBan(ban)
	}
	clear(p.unheard)
}

func (p *publisher) publish() {
	ctx, cancel := context.WithTimeout(context.Background(), directoryTimeout)
	defer cancel()
	err := p.send(ctx)
	if errors.Is(err, directory.ErrUnknownNode) {
		err = p.send(ctx)
	}
	switch wasDown := p.down.Swap(err != nil); {
	case err != nil && !wasDown:
		p.server.log.Error("the directory is out of reach; joins stay on this server", "error", err)
	case err == nil && wasDown:
		p.server.log.Info("the directory is back")
	}
}

func (p *publisher) send(ctx context.Context) error {
	update, bans := p.collect()
	err := p.directory.Publish(ctx, update)
	if err != nil {
		p.server.mu.Lock()
		defer p.server.mu.Unlock()
		maps.Copy(bans, p.bans)
		maps.Copy(p.unheard, bans)
		p.full, p.bans, p.failed = true, bans, time.Now()
	}
	return err
}

// collect takes what has changed. It also returns the new bans, to put back if the update fails.
func (p *publisher) collect() (directory.Update, map[string]directory.Ban) {
	s := p.server
	s.mu.Lock()
	defer s.mu.Unlock()
	u := directory.Update{Node: s.node, Lease: p.lease, Full: p.full}
	if p.full {
		u.Bans = s.memory.Bans()
		for id := range s.rooms {
			p.changed[id] = slices.Clip(p.changed[id])
		}
	}
	for id, holds := range p.changed {
		switch r := s.rooms[id]; {
		case r == nil:
			u.Closed = append(u.Closed, id)
		case !r.opened:
			continue // its Setup may yet make it private
		default:
			listing := r.listing
			listing.Locked = listing.Locked || r.stuck || !s.node.Ready
			u.Rooms = append(u.Rooms, listing)
			for _, hold := range holds {
				u.Settled = append(u.Settled, directory.Hold{Room: id, ID: hold})
			}
		}
		delete(p.changed, id)
	}
	bans := p.bans
	u.Bans = slices.AppendSeq(u.Bans, maps.Values(bans))
	p.full, p.bans = false, map[string]directory.Ban{}
	return u, bans
}

func (p *publisher) withdraw() {
	if p.down.Load() {
		return // the lease ends by itself
	}
	p.publish() // the last bans
	ctx, cancel := context.WithTimeout(context.Background(), directoryTimeout)
	defer cancel()
	if err := p.directory.Withdraw(ctx, p.server.node.ID); err != nil {
		p.server.log.Warn("could not leave the directory", "error", err)
	}
}

// ask puts a question to the shared directory, or, if there is none or it has
// no answer, to the one that holds this server alone.
func ask[T any](ctx context.Context, s *Server, question func(context.Context, directory.Directory) (T, error)) (T, error) {
	if s.shared != nil && !s.shared.down.Load() {
		ctx, cancel := context.WithTimeout(ctx, directoryTimeout)
		defer cancel()
		answer, err := question(ctx, s.shared.directory)
		if err == nil || errors.Is(err, directory.ErrNotFound) {
			return answer, err
		}
	}
	return question(ctx, &s.memory)
}
