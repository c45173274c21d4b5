package directory

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	heartbeat   = time.Second
	sharedLease = 3500 * time.Millisecond // a killed server's rooms stay listed this long
)

// A publisher keeps a shared directory up to date with one server, off the rooms'
// goroutines. Changes that come faster than the directory takes them are merged.
type publisher struct {
	directory Directory
	allBans   func() []Ban
	nameLost  func(room string)
	log       *slog.Logger
	woken     chan struct{}
	down      atomic.Bool   // the last update failed
	lapses    atomic.Uint64 // times that other servers may have missed this one
	sent      time.Time     // when the last update began; publish owns it

	mu      sync.Mutex // guards the rest
	node    Node
	rooms   map[string]Room
	changed map[string][]Hold // by room id, with the holds that the room has settled
	bans    []Ban             // made since the last update
	users   presence
	next    chan struct{} // closed when the next update has been tried; nil unless someone waits for that
	// full is set while the directory may have missed something. The next update
	// then has every room and every ban, so a failed one need not be kept.
	full   bool
	failed time.Time // when an update last did
}

func newPublisher(d Directory, allBans func() []Ban, log *slog.Logger) *publisher {
	return &publisher{
		directory: d, allBans: allBans, nameLost: func(string) {}, log: log, woken: make(chan struct{}, 1),
		rooms: map[string]Room{}, changed: map[string][]Hold{}, full: true,
	}
}

// add merges a change into the next update.
func (p *publisher) add(u Update) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.node = u.Node
	for _, room := range u.Rooms {
		p.rooms[room.ID] = room
		p.changed[room.ID] = append(p.changed[room.ID], u.Settled...)
	}
	for _, id := range u.Closed {
		delete(p.rooms, id)
		p.changed[id] = nil
	}
	p.wake()
}

func (p *publisher) addBan(ban Ban) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bans = append(p.bans, ban)
	p.wake()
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
	}
}

// settled reports whether every live server has had time to publish since an update last failed.
func (p *publisher) settled() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Since(p.failed) > sharedLease
}

func (p *publisher) publish() {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	defer p.beginUpdate()()
	err := p.send(ctx)
	if errors.Is(err, ErrUnknownNode) {
		err = p.send(ctx)
	}
	wasDown := p.down.Swap(err != nil)
	switch {
	case err != nil && !wasDown:
		p.log.Error("the directory is out of reach; joins stay on this server", "error", err)
	case err == nil && wasDown:
		p.log.Info("the directory is back")
	}
}

func (p *publisher) send(ctx context.Context) error {
	last := p.sent
	p.sent = time.Now()
	err := p.directory.Publish(ctx, p.collect())
	if err != nil || time.Since(last) > sharedLease { // as after a freeze
		p.lapses.Add(1)
	}
	if taken, ok := errors.AsType[NamesTaken](err); ok {
		for _, id := range taken {
			p.nameLost(id)
		}
		return nil
	}
	if err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.full, p.failed = true, time.Now()
	}
	return err
}

// collect takes what has changed.
func (p *publisher) collect() Update {
	p.mu.Lock()
	defer p.mu.Unlock()
	u := Update{Node: p.node, Lease: sharedLease, Full: p.full, Bans: p.bans, Users: p.users.collect(p.full)}
	for id, holds := range p.changed {
		if room, open := p.rooms[id]; open {
			u.Rooms, u.Settled = append(u.Rooms, room), append(u.Settled, holds...)
		} else {
			u.Closed = append(u.Closed, id)
		}
	}
	if p.full {
		u.Rooms, u.Bans = slices.Collect(maps.Values(p.rooms)), p.allBans()
	}
	clear(p.changed)
	p.full, p.bans = false, nil
	return u
}

func (p *publisher) withdraw() {
	if p.down.Load() {
		return // the lease ends by itself
	}
	p.publish() // the last bans
	p.mu.Lock()
	id := p.node.ID
	p.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	if err := p.directory.Withdraw(ctx, id); err != nil {
		p.log.Warn("could not leave the directory", "error", err)
	}
}
