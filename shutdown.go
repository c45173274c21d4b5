package umpire

import (
	"context"
	"errors"
	"time"

	"github.com/umpire/umpire/internal/wire"
)

// stopTimeout bounds the wait, once rooms are told to close, for their hooks,
// their Go work and the closing of sockets.
const stopTimeout = 5 * time.Second

// travelTime is how long a server in a cluster stays, with or without rooms,
// to send on the clients that others had already sent to it.
const travelTime = time.Second

var errShutdown = &refusal{wire.CloseShutdown, "the server is stopping"}

// Shutdown drains the server. It takes no new players, tells those it has, and
// closes each room when its last player leaves. Dropped players may still
// resume. When ctx ends or Config.DrainTimeout passes, it closes the rest.
//
// It returns when everything has stopped, or with an error if the game's code
// has not 5 s later. A second call can bring the end forward.
func (s *Server) Shutdown(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.config.DrainTimeout)
	defer cancel()
	s.drain(ctx)
	if s.shared != nil {
		select {
		case <-time.After(travelTime):
		case <-ctx.Done():
		}
	}
	select {
	case <-s.drained:
	case <-ctx.Done():
	}
	for _, r := range s.liveRooms() {
		r.stop(errShutdown)
	}
	s.stop()
	select {
	case <-s.stopped:
		return nil
	case <-time.After(stopTimeout):
		return errors.New("umpire: the server stopped without waiting for a room or its Go work, which is still running")
	}
}

// Close is [Server.Shutdown] with no time for matches to finish.
func (s *Server) Close() error {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return s.Shutdown(ctx)
}

func (s *Server) drain(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.node.Ready {
		return
	}
	s.node.Ready = false
	for _, p := range s.publishers {
		p.wake()
	}
	if len(s.rooms) == 0 {
		close(s.drained)
		return
	}
	s.deadline, _ = ctx.Deadline()
	if ctx.Err() == nil {
		s.log.Info("draining", "rooms", len(s.rooms), "deadline", time.Until(s.deadline).Round(time.Second))
	}
	for id, r := range s.rooms {
		s.touch(id)
		if r.listing.Players == 0 {
			r.stop(errShutdown)
			continue
		}
		r.post(func() { r.host.Notify(s.drainNotice()) })
	}
}

func (s *Server) drainNotice() wire.Notice {
	s.mu.Lock()
	defer s.mu.Unlock()
	return wire.Notice{Kind: "drain", Message: "The server will stop soon.", DeadlineMs: max(time.Until(s.deadline).Milliseconds(), 1)}
}

// stop ends handshakes and publishing, and has s.stopped closed after the last task.
func (s *Server) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	s.closed = true
	go func() {
		select {
		case <-s.drained: // rooms' last bans are published
		case <-time.After(stopTimeout / 2):
		}
		s.cancel()
		s.tasks.Wait()
		close(s.stopped)
	}()
}
