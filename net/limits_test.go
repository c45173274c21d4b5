package net

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

func TestBadInputGetsItsCodeAndReason(t *testing.T) {
	flood := func(kind byte) []byte { return bytes.Repeat(frame(kind, ""), 4001) }
	for name, c := range map[string]struct {
		input  []byte
		code   int
		reason string
	}{
		"big header alone":   {frame(whole, text(64<<10+1))[:14], 1009, "65536 bytes"},
		"big in fragments":   {slices.Concat(frame(first, text(64<<10)), frame(last, "x")), 1009, "65536 bytes"},
		"endless":            {append([]byte{whole}, bytes.Repeat([]byte{0xff}, 13)...), 1009, "65536 bytes"},
		"text":               {frame(finalBit|websocket.TextMessage, "hi"), 1003, "binary"},
		"messages":           {flood(whole), 4008, "200 messages a second"},
		"pings":              {flood(ping), 4008, "200 messages a second"},
		"pongs":              {flood(pong), 4008, "200 messages a second"},
		"empty fragments":    {slices.Concat(frame(first, ""), flood(middle)), 4008, "200 messages a second"},
		"bytes":              {bytes.Repeat(frame(whole, text(64<<10)), 21), 4008, "65536 bytes a second"},
		"unmasked":           {[]byte{whole, 0}, 1002, "MASK"},
		"reserved bit":       {frame(whole|0x40, ""), 1002, "RSV1"},
		"unknown opcode":     {frame(finalBit|3, ""), 1002, "opcode"},
		"long ping":          {frame(ping, text(126)), 1002, "125"},
		"long ping's header": {frame(ping, text(126))[:8], 1002, "125"},
		"bad close code":     {frame(closeFrame, "\x00\x01"), 1002, "close code"},
		"stray fragment":     {frame(last, "x"), 1002, "fragments"},
		"nested message":     {slices.Concat(frame(first, "x"), frame(whole, "y")), 1002, "fragments"},
	} {
		t.Run(name, func(t *testing.T) {
			eachPath(t, Config{}, func(r *rig) {
				client, s := r.join()
				client.SetPongHandler(func(string) error { return nil })
				r.during(func() { r.write(client, c.input) }, func() { drain(s) })
				r.wantClosed(s, c.code)
				r.wantCloseFrame(client, c.code, c.reason)
			})
		})
	}
}

func TestTheBacklogOfEveryHonestStallPasses(t *testing.T) {
	eachPath(t, Config{}, func(r *rig) {
		client, s := r.join()
		const backlog = 20 * 60
		for range 5 { // more than one burst's worth in all
			for range 19 {
				r.tick(time.Second)
			}
			r.write(client, bytes.Repeat(frame(whole, text(100)), backlog))
			r.wantReceived(s, slices.Repeat([]string{text(100)}, backlog)...)
		}
		r.wantOpen(s)
	})
}

func TestQuietTimeBuysNoMoreThanOneBurst(t *testing.T) {
	eachPath(t, Config{MessagesPerSecond: 10, Burst: time.Second}, func(r *rig) {
		client, s := r.join()
		for range 10 {
			r.tick(time.Second)
		}
		r.write(client, bytes.Repeat(frame(whole, "x"), 11))
		r.wantReceived(s, slices.Repeat([]string{"x"}, 10)...)
		r.wantClosed(s, 4008)
	})
}

func TestAStalledRoomBlamesNobody(t *testing.T) {
	eachPath(t, Config{}, func(r *rig) {
		client, s := r.join()
		_, quiet := r.join()
		const backlog = 100 * 60
		r.tick(100 * time.Second)
		received := 0
		r.during(func() { r.write(client, bytes.Repeat(frame(whole, "x"), backlog)) }, func() { received += drain(s) })
		r.until("the backlog", func() bool { received += drain(s); r.wantOpen(s); return received == backlog })
		r.wantOpen(quiet)
	})
}

func TestAFlooderIsHeldBackAndDisplacesNobody(t *testing.T) {
	eachPath(t, Config{MessagesPerSecond: 1e6}, func(r *rig) {
		flooder, flooded := r.join()
		client, s := r.join()
		const count = 3000
		r.write(flooder, bytes.Repeat(frame(whole, text(10)), count))
		r.until("the flood", func() bool { return r.upgrader.Traffic().MessagesIn >= messagesPerPoll })
		r.write(client, frame(whole, "honest"))
		r.wantReceived(s, "honest")
		s.Close(1006, "")
		for range 100 {
			r.tick(time.Second) // nor is a socket silent while we are not listening
		}
		if taken := r.upgrader.Traffic().BytesIn; taken > 2*bytesPerPoll {
			r.Errorf("took in %d bytes that the room did not ask for", taken)
		}
		received := 0
		r.until("the rest", func() bool {
			n := drain(flooded)
			if n > messagesPerPoll {
				r.Fatalf("%d messages in one tick", n)
			}
			received += n
			return received == count
		})
	})
}

func TestAFewLargeMessagesHoldTheirSenderBackToo(t *testing.T) {
	eachPath(t, Config{}, func(r *rig) {
		client, s := r.join()
		const count = 12
		r.write(client, bytes.Repeat(frame(whole, text(bytesPerPoll/4)), count))
		r.until("the first four", func() bool { return r.upgrader.Traffic().MessagesIn >= 4 })
		honest, other := r.join()
		r.write(honest, frame(whole, "honest"))
		r.wantReceived(other, "honest")
		for range 100 {
			r.tick(time.Millisecond)
		}
		if taken := r.upgrader.Traffic().BytesIn; taken > 2*bytesPerPoll+100 {
			r.Errorf("took in %d bytes that the room did not ask for", taken)
		}
		r.wantReceived(s, slices.Repeat([]string{text(bytesPerPoll / 4)}, count)...)
	})
}

func TestAClientThatStopsReadingIsTooSlow(t *testing.T) {
	eachPath(t, Config{CloseTimeout: time.Hour}, func(r *rig) {
		client, s := r.join()
		msg, sent := []byte(text(100_000)), 0
		r.until("the limit", func() bool {
			s.Send(msg)
			sent += len(msg)
			_, closed := s.Closed()
			return closed || sent > 64<<20
		})
		r.wantClosed(s, 4009)
		r.wantCloseFrame(client, 4009, "too slow")
		if out := int(r.upgrader.Traffic().BytesOut); sent < 8<<20 || out > sent-7<<20 {
			r.Errorf("%d bytes were sent and %d written; want the backlog dropped at 8 MiB", sent, out)
		}
	})
}

func TestAClientThatSendsButNeverReadsHoldsLittleAndIsDropped(t *testing.T) {
	s, _ := decoders(t, Config{}, nil) // nothing takes its output
	for second := range 22 {
		if !s.open() {
			t.Fatalf("closed with %d after %d s", s.code, second)
		}
		s.advance(time.Second)
		s.receive(bytes.Repeat(frame(ping, text(125)), 100))
	}
	if held := len(s.out.buf); held > 33<<10 {
		t.Errorf("holding %d bytes of pongs", held)
	}
	if s.advance(time.Second); s.code != 1006 {
		t.Errorf("the code is %d, want a lost link", s.code)
	}
}

func TestASlowReaderStays(t *testing.T) {
	s, _ := decoders(t, Config{}, nil)
	s.Send(make([]byte, 1<<20))
	for range 100 {
		s.advance(time.Second)
		s.receive(frame(pong, ""))
		s.wrote(100, 100)
	}
	if !s.open() {
		t.Errorf("closed with %d", s.code)
	}
}

func TestADroppedBacklogIsFreedAtOnce(t *testing.T) {
	s, _ := decoders(t, Config{}, nil)
	for s.open() {
		s.Send(make([]byte, 32<<10))
		s.wrote(10, 10)
	}
	if held := cap(s.out.buf); held > 128<<10 {
		t.Errorf("holding %d bytes", held)
	}
}

func TestBigMessagesPassAndTheirBuffersAreGivenBack(t *testing.T) {
	eachPath(t, Config{}, func(r *rig) {
		client, s := r.join()
		r.during(func() { r.write(client, frame(whole, text(64<<10))) }, func() {})
		r.wantReceived(s, text(64<<10))
		big := text(1 << 20)
		for range 2 { // more than the limit in all, and more than the kernel takes at once
			for range 6 {
				s.Send([]byte(big))
			}
			r.during(func() {
				for range 6 {
					r.wantRead(client, big)
				}
			}, func() {})
		}
		r.until("the writer", func() bool { return r.upgrader.Traffic().BytesOut == uint64(12*len(appendMessage(nil, []byte(big)))) })
		r.tick(4 * time.Second)
		r.tick(4 * time.Second)
		r.wantOpen(s)
		s.mu.Lock()
		defer s.mu.Unlock()
		if in, out := cap(s.in.buf), cap(s.out.buf); in > keptBytes || out > keptBytes {
			r.Errorf("still holding %d and %d bytes", in, out)
		}
	})
}

func TestOnlyTheSilentTimeOut(t *testing.T) {
	eachPath(t, Config{CloseTimeout: time.Hour}, func(r *rig) {
		client, answering := r.join()
		_, silent := r.join()
		go func() { _, _, _ = client.ReadMessage() }() // answers pings, as a browser does
		for second := 1; second <= 60; second++ {
			r.tick(time.Second)
			pongBytes := uint64(second / 4 * len(frame(pong, "")))
			r.until("the pong", func() bool { return r.upgrader.Traffic().BytesIn == pongBytes })
			if _, closed := silent.Closed(); closed != (second >= 20) {
				r.Fatalf("after %d s of silence, closed is %v", second, closed)
			}
		}
		r.wantOpen(answering)
		r.wantClosed(silent, 1006)
		r.awaitEnd(silent)
	})
}

func TestThePiecesOfOneLargeThingCountAsOneMessage(t *testing.T) {
	s, _ := decoders(t, Config{MaxUnsentBytes: 10_000}, nil) // nothing takes its output
	piece := []byte(text(4000))
	for range 100 {
		s.SendPart(piece)
	}
	for range 3 {
		s.Send(piece)
	}
	if !s.open() {
		t.Fatalf("closed with %d, though only two messages wait besides", s.code)
	}
	for range 100 {
		s.SendPart(piece)
	}
	if s.code != closeTooSlow {
		t.Errorf("the close code is %d after a second large thing", s.code)
	}
}
