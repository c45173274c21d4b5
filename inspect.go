package umpire

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/inspector"
)

// InspectorURL returns where the inspector, /metrics and /debug/pprof/ are, or "" if they are off.
func (s *Server) InspectorURL() string {
	if s.inspector == nil {
		return ""
	}
	return s.inspector.URL()
}

// openInspector listens, if the settings or the environment ask for it.
func (s *Server) openInspector() (err error) {
	setting := func(configured, variable string) string {
		return cmp.Or(strings.TrimSpace(configured), strings.TrimSpace(os.Getenv(variable)))
	}
	addr, token := setting(s.config.Inspect, "UMPIRE_INSPECT"), setting(s.config.InspectToken, "UMPIRE_INSPECT_TOKEN")
	if addr == "" {
		return nil
	}
	s.inspector, err = inspector.Listen(onLocalhost(addr), token, inspected{s}, slices.Collect(maps.Keys(s.types)), s.log)
	if err != nil {
		return fmt.Errorf("umpire: the inspector cannot listen on %q (Config.Inspect and InspectToken, or UMPIRE_INSPECT and UMPIRE_INSPECT_TOKEN): %w", addr, err)
	}
	return nil
}

// inspected is a server as its inspector reaches it.
type inspected struct{ *Server }

func (s inspected) State() inspector.State {
	state := inspector.State{
		Node: s.node.ID, DirectoryUp: s.shared == nil || !s.shared.down.Load(),
		Uptime: time.Since(s.started), Traffic: s.upgrader.Traffic(),
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	state.Ready = s.node.Ready
	for _, r := range s.rooms {
		state.Rooms = append(state.Rooms, r.listing)
	}
	return state
}

func (s inspected) Cluster(ctx context.Context) (nodes []directory.Node, rooms []directory.Room, err error) {
	d := cmp.Or[directory.Directory](directory.Of(s.config.Directory), &s.memory)
	if nodes, err = d.Nodes(ctx); err != nil {
		return nil, nil, err
	}
	types := map[string]string{} // other servers may have more than this one
	for _, node := range nodes {
		maps.Copy(types, node.Types)
	}
	for name := range types {
		found, err := d.Rooms(ctx, name)
		if err != nil {
			return nil, nil, err
		}
		rooms = append(rooms, found...)
	}
	return nodes, rooms, nil
}

func (s inspected) Visit(ctx context.Context, id string, f func(host.Room, *inspector.Probe)) error {
	s.mu.Lock()
	r := s.rooms[id]
	s.mu.Unlock()
	switch {
	case r != nil && r.visit(ctx, func() { f(r.host, r.probe) }):
		return nil
	case r == nil || r.ending() != nil:
		return inspector.ErrNoRoom
	}
	return ctx.Err()
}
