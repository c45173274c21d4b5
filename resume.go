package umpire

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/net"
)

// A tokenHash is all that the server keeps of a resume token.
type tokenHash [sha256.Size]byte

// A claim is who may take a seat back. A link can drop before its welcome, and
// with it the next token, arrives. So the token that a link resumed with stays
// good until the room first hears from that link. Using it again before then
// replaces a link that has done nothing: only one link ever acts on a token.
type claim struct {
	next     tokenHash // in the newest link's welcome
	unproven tokenHash // what that link resumed with, until it speaks
	since    time.Time // when that link connected
}

// newResumeToken voids a seat's tokens and returns its next. The token has this
// server's id and address, so that any other can send its bearer here. It needs s.mu.
func (s *Server) newResumeToken(seat *seat) string {
	token := s.node.ID + "." + rand.Text()
	if s.shared != nil {
		token += "." + base64.RawURLEncoding.EncodeToString([]byte(s.node.URL))
	}
	s.voidTokens(seat)
	seat.claim = claim{next: sha256.Sum256([]byte(token))}
	s.resumes[seat.claim.next] = seat
	return token
}

// voidTokens needs s.mu.
func (s *Server) voidTokens(seat *seat) {
	delete(s.resumes, seat.claim.next)
	delete(s.resumes, seat.claim.unproven)
}

// resumeHere hands a new link to the seat of its token.
func (s *Server) resumeHere(ctx context.Context, c *caller) (err error) {
	token := tokenHash(sha256.Sum256([]byte(c.hello.Resume)))
	s.mu.Lock()
	seat := s.resumes[token]
	s.mu.Unlock()
	if seat == nil {
		return errNoSeat
	}
	r := seat.room
	if err := c.fits(r.kind.Name, r.kind.fingerprint); err != nil {
		return err
	}
	// On the room's goroutine, the link that is replaced cannot be heard between the check and its end.
	visited := r.visit(ctx, func() {
		var next string
		if next, err = s.reclaim(seat, token, c.connected); err == nil {
			link := &resumedLink{Socket: c.socket, seat: seat}
			r.admit(c.socket, host.Join{Conn: link, Key: seat.key, Resuming: true, Resume: next, Spectator: seat.spectator})
		}
	})
	if visited {
		return err
	}
	if why := r.ending(); why != nil {
		return why
	}
	return errStuck
}

// reclaim exchanges a token for the next.
func (s *Server) reclaim(seat *seat, token tokenHash, connected time.Time) (next string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// The late hello of a try that the client gave up must not displace the try that followed it.
	if s.resumes[token] != seat || connected.Before(seat.claim.since) {
		return "", errNoSeat
	}
	next = s.newResumeToken(seat)
	seat.claim.unproven, seat.claim.since, s.resumes[token] = token, connected, seat
	return next, nil
}

// A resumedLink spends the token that it came with, as the room takes its first message.
type resumedLink struct {
	*net.Socket
	seat *seat // nil once it has spoken
}

func (l *resumedLink) Receive() ([]byte, bool) {
	msg, ok := l.Socket.Receive()
	if ok && l.seat != nil {
		s := l.seat.room.server
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.resumes, l.seat.claim.unproven)
		l.seat = nil
	}
	return msg, ok
}
