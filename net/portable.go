package net

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"time"
)

const (
	readSize  = 2 << 10  // a reader goroutine's buffer
	writeSize = 64 << 10 // the most that a writer goroutine takes at once

	// discardPause spaces the reads of a closing socket that is still flooding.
	discardPause = 500 * time.Microsecond
)

// longAgo is a deadline that interrupts a blocked call.
var longAgo = time.Unix(1, 0)

// ReadFirst waits for the first message and returns a copy of it. Call it only
// before [Poller.Add]; later messages wait for Receive. If ctx ends first it
// returns the cause and leaves the socket open, for the caller to close.
func (s *Socket) ReadFirst(ctx context.Context) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.added {
		panic("net: call ReadFirst before Poller.Add")
	}
	if s.driver == byNobody {
		s.awaitMessage(ctx)
	}
	switch {
	case !s.in.empty():
		return bytes.Clone(s.in.pop()), nil
	case !s.open():
		return nil, fmt.Errorf("closed with code %d before the first message", s.code)
	default:
		return nil, context.Cause(ctx)
	}
}

func (s *Socket) awaitMessage(ctx context.Context) {
	s.driver = byReadFirst
	stop := context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.driver == byReadFirst {
			_ = s.conn.SetReadDeadline(longAgo)
		}
	})
	defer stop()

	buf := make([]byte, readSize)
	for s.open() && s.in.empty() && ctx.Err() == nil {
		if len(s.out.unsent()) > 0 {
			_ = s.conn.SetWriteDeadline(time.Now().Add(s.upgrader.config.CloseTimeout))
			s.write()
		} else if _, err := s.read(buf); err != nil && s.open() && ctx.Err() == nil {
			s.loseLink()
		}
	}
	s.driver = byNobody
	_ = s.conn.SetDeadline(time.Time{})
	if !s.open() {
		s.end(s.code)
	}
}

// read decodes one blocking read, for which it lets go of the lock.
func (s *Socket) read(buf []byte) (int, error) {
	s.mu.Unlock()
	n, err := s.conn.Read(buf)
	s.mu.Lock()
	s.receive(buf[:n])
	return n, err
}

// write makes one blocking write, for which it lets go of the lock.
func (s *Socket) write() {
	chunk := s.out.unsent()
	if s.writeEnded {
		s.wrote(len(chunk), 0)
		return
	}
	chunk = chunk[:min(len(chunk), writeSize)]
	s.out.taken += len(chunk)
	if cap(s.out.buf) > maxParting {
		chunk = bytes.Clone(chunk) // or a blocked write would keep a dropped backlog alive
	}
	s.mu.Unlock()
	n, err := s.conn.Write(chunk)
	s.mu.Lock()
	// A failed write does not end the socket: the peer's last messages and its
	// close frame may still be waiting to be read.
	s.writeEnded = s.writeEnded || err != nil
	s.wrote(0, n)
}

// wrote takes more bytes from the outbox, and counts those that really went out.
func (s *Socket) wrote(taken, written int) {
	s.out.taken += taken
	s.out.compact()
	if written > 0 {
		s.blocked = 0
	}
	if len(s.out.unsent()) == 0 {
		s.pongs = 0
	}
	s.upgrader.bytesOut.Add(uint64(written))
}

func (s *Socket) startGoroutines() {
	if s.driver == byGoroutines {
		return
	}
	s.driver = byGoroutines
	readerDone := make(chan struct{})
	go func() {
		s.readLoop()
		close(readerDone)
	}()
	go func() {
		s.writeLoop()
		<-readerDone
		s.release()
	}()
}

func (s *Socket) readLoop() {
	buf := make([]byte, readSize)
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.readEnded {
		if s.open() && s.in.full() {
			s.canRead.Wait()
		} else if n, err := s.read(buf); err != nil {
			s.loseLink()
		} else if !s.open() && n == len(buf) {
			s.mu.Unlock()
			time.Sleep(discardPause)
			s.mu.Lock()
		} else if s.open() && !s.in.empty() {
			s.announce()
		}
	}
}

func (s *Socket) writeLoop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		switch {
		case len(s.out.unsent()) > 0:
			s.write()
		case s.open():
			s.canWrite.Wait()
		default:
			return
		}
	}
}

func (s *Socket) release() {
	// TLS would wait five more seconds to say goodbye to a peer that is not reading.
	if conn, ok := s.conn.(*tls.Conn); ok && s.writeEnded {
		_ = conn.NetConn().Close()
	}
	_ = s.conn.Close()
	s.mu.Lock()
	callbacks := s.afterEnd
	s.released, s.afterEnd, s.out = true, nil, outbox{}
	s.mu.Unlock()
	for _, f := range callbacks {
		f()
	}
}
