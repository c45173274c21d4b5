package net

import (
	"errors"
	"fmt"

	"github.com/gorilla/websocket"
)

// decoder is a socket's place in the inbound stream, which may stop anywhere.
type decoder struct {
	frame      []byte // the current header and, of a control frame, the payload
	inPayload  bool   // the header is whole
	read, size uint64 // of the current payload
	fragmented bool   // a message has begun and not finished
}

// decode takes the next bytes from the peer. Once the socket is closing it only
// looks for the peer's close frame.
func (s *Socket) decode(p []byte) {
	s.silence = 0
	s.upgrader.bytesIn.Add(uint64(len(p)))
	if s.open() && !s.byteRate.take(len(p)) {
		s.close(closeRateLimit, fmt.Sprintf("over the limit of %d bytes a second", s.upgrader.config.BytesPerSecond))
	}
	d := &s.decoder
	for len(p) > 0 && !s.readEnded {
		if d.inPayload {
			n := min(uint64(len(p)), d.size-d.read)
			s.takePayload(p[:n])
			d.read, p = d.read+n, p[n:]
		} else {
			n := min(len(p), header(d.frame).size()-len(d.frame))
			d.frame, p = append(d.frame, p[:n]...), p[n:]
			if h := header(d.frame); len(h) == h.size() {
				d.inPayload, d.read, d.size = true, 0, h.payloadSize()
				s.beginFrame(h)
			}
		}
		if d.inPayload && d.read == d.size {
			s.endFrame(d.frame)
			d.frame, d.inPayload = d.frame[:0], false
		}
	}
}

// beginFrame applies every limit before any of the payload is kept.
func (s *Socket) beginFrame(h header) {
	config := &s.upgrader.config
	switch {
	case !s.open():
	case !s.frameRate.take(1):
		s.close(closeRateLimit, fmt.Sprintf("over the limit of %d messages a second", config.MessagesPerSecond))
	case !h.wellFormed():
		s.passToGorilla(h)
	case h.control():
	case s.decoder.fragmented != (h.opcode() == continuation):
		s.close(websocket.CloseProtocolError, "fragments out of order")
	case h.opcode() == websocket.TextMessage:
		s.close(websocket.CloseUnsupportedData, "only binary messages are accepted")
	case h.payloadSize() > uint64(config.MaxMessageBytes-s.in.partial()):
		s.close(websocket.CloseMessageTooBig, fmt.Sprintf("message over the limit of %d bytes", config.MaxMessageBytes))
	default:
		s.decoder.fragmented = !h.final()
	}
}

func (s *Socket) takePayload(p []byte) {
	d := &s.decoder
	switch {
	case !s.open():
	case header(d.frame).control():
		d.frame = append(d.frame, p...)
	default:
		mask := [maskSize]byte(d.frame[len(d.frame)-maskSize:])
		for i := range p {
			p[i] ^= mask[(d.read+uint64(i))%maskSize]
		}
		s.in.buf = append(s.in.buf, p...)
	}
}

func (s *Socket) endFrame(h header) {
	s.answered = !s.open() && h.opcode() == websocket.CloseMessage
	switch {
	case !s.open() || h.opcode() == websocket.PongMessage:
	case h.opcode() == websocket.PingMessage:
		if s.pongs < maxPongs {
			s.pongs++
			s.passToGorilla(h)
		}
	case h.control():
		s.passToGorilla(h)
	case h.final():
		s.in.finish()
		s.upgrader.messagesIn.Add(1)
	}
	if h.opcode() == websocket.CloseMessage {
		s.readEnded = true
	}
}

// passToGorilla has gorilla answer a ping, a close frame or a malformed header.
func (s *Socket) passToGorilla(frame []byte) {
	if h := header(frame); !h.wellFormed() || h.opcode() == websocket.CloseMessage {
		s.out.dropBacklog() // the peer is leaving, and gorilla's close frame comes next
	}
	// Gorilla reads on until it finds a message, so an empty one follows.
	s.passed.Write(frame)
	s.passed.Write([]byte{finalBit | websocket.BinaryMessage, maskBit, 0, 0, 0, 0})
	_, _, err := s.gorilla.NextReader()
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		s.end(closed.Code)
	} else if err != nil {
		s.end(websocket.CloseProtocolError)
	}
}
