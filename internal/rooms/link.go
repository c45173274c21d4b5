package rooms

import (
	"log/slog"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/net"
)

// A link is one socket's hold on a seat. As a host.Watcher it keeps the table
// in step with the room, and logs what happens to the player.
type link struct {
	seat    *seat
	socket  *net.Socket // nil for a restored seat, until its client is back
	client  address.Client
	outcome chan error // gets Seated's nil, or Refused's reason
}

func newLink(s *seat, socket *net.Socket, client address.Client) *link {
	return &link{seat: s, socket: socket, client: client, outcome: make(chan error, 1)}
}

// await waits for the room to decide a join that it has taken. That happens in
// the same tick, unless the room gets stuck and the watchdog gives it up.
func (l *link) await() error {
	select {
	case err := <-l.outcome:
		return err
	case <-l.seat.room.gone:
	}
	select {
	case err := <-l.outcome:
		return err
	default:
		return host.ErrRoomFailed
	}
}

func (l *link) Refused(why *host.CloseError) { l.outcome <- why }

// Seated gives the socket to the room's poller, for good. Until then it may still go to another room.
func (l *link) Seated(player ecs.Entity) {
	s, r := l.seat, l.seat.room
	r.poller.Add(l.socket)

	r.table.mu.Lock()
	defer r.table.mu.Unlock()
	l.outcome <- nil // under the lock, so that whoever waits finds the reservation settled
	if s.ending != nil {
		return
	}
	s.player = player
	s.settleReservation()
	if !s.welcomed {
		r.table.mu.log(r.log, slog.LevelInfo, "joined", "player", s.player.String(), "user", s.user, "address", l.client.Addr, "spectator", s.spectator)
	} else {
		r.table.mu.log(r.log, slog.LevelInfo, "resumed", "player", s.player.String(), "user", s.user, "address", l.client.Addr)
		r.unreserve(s.user, s.spectator) // they have come
	}
	s.socket, s.welcomed = l.socket, true
	s.setConnected(true)
}

func (l *link) Dropped() {
	if l.socket == nil {
		return
	}
	s, r := l.seat, l.seat.room
	r.log.Info("dropped", "player", s.player.String(), "user", s.user)
	r.table.mu.Lock()
	defer r.table.mu.Unlock()
	s.setConnected(false)
}

func (l *link) Parted(why *host.CloseError, last *host.Parting) {
	r := l.seat.room
	r.table.keepParting(why, last, r.kind.ReconnectGrace)
	if l.socket != nil {
		r.table.dropPartingOnReply(why, l.socket)
	}
}

func (l *link) Left(why *host.CloseError) {
	t := l.seat.room.table
	t.mu.Lock()
	defer t.mu.Unlock()
	l.seat.end(why)
	l.socket = nil // the game may keep the player, and with them this link
}

func (l *link) Ban(reason string, duration time.Duration) { l.seat.ban(reason, duration) }
