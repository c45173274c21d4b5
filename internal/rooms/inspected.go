package rooms

import (
	"context"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/inspector"
	"github.com/umpire/umpire/internal/runner"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/net"
)

// Inspected is a server as its inspector reaches it.
type Inspected struct {
	Table    *Table
	Upgrader *net.Upgrader
}

// State implements inspector.Source.
func (i Inspected) State() inspector.State {
	t := i.Table
	state := inspector.State{
		Node: t.config.Directory.Node().ID, DirectoryUp: !t.config.Directory.CutOff(),
		Uptime: time.Since(t.epoch), Traffic: i.Upgrader.Traffic(), Saves: t.config.Saves.Figures(), Recordings: t.config.Archive.Figures(),
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	state.Ready = !t.draining
	for _, r := range t.rooms {
		state.Rooms = append(state.Rooms, r.seated())
	}
	return state
}

// seated returns the room's listing without the seats that are only reserved. It needs Table.mu.
func (r *room) seated() directory.Room {
	l := r.listing
	for _, held := range r.reserved {
		if held.Spectator {
			l.Spectators--
		} else {
			l.Players--
		}
	}
	return l
}

// Cluster implements inspector.Source.
func (i Inspected) Cluster(ctx context.Context) ([]directory.Node, []directory.Room, error) {
	return i.Table.config.Directory.Survey(ctx)
}

// Visit implements inspector.Source.
func (i Inspected) Visit(ctx context.Context, id string, f func(host.Inspected, *inspector.Probe)) error {
	r := i.runnerOf(id)
	if r == nil {
		return inspector.ErrNoRoom
	}
	visited := r.Visit(ctx, func(v runner.Visitor) { f(v.Inspected()) })
	switch {
	case visited:
		return nil
	case r.Ending() != nil:
		return inspector.ErrNoRoom
	}
	return ctx.Err()
}

// Kick implements inspector.Source.
func (i Inspected) Kick(id, key, reason string) {
	if r := i.runnerOf(id); r != nil {
		r.Submit(runner.Kick{Key: key, Why: &host.CloseError{Code: wire.CloseKicked, Reason: reason}})
	}
}

func (i Inspected) runnerOf(id string) *runner.Room {
	i.Table.mu.Lock()
	defer i.Table.mu.Unlock()
	if r := i.Table.rooms[id]; r != nil {
		return r.runner
	}
	return nil
}
