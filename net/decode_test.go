package net

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// memoryConn is a hijackable connection that reads from memory and writes nowhere.
type memoryConn struct {
	net.Conn
	http.ResponseWriter
	input io.Reader
}

func (c memoryConn) Read(p []byte) (int, error)     { return c.input.Read(p) }
func (memoryConn) Write(p []byte) (int, error)      { return len(p), nil }
func (memoryConn) SetDeadline(time.Time) error      { return nil }
func (memoryConn) SetWriteDeadline(time.Time) error { return nil }

func (c memoryConn) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return c, bufio.NewReadWriter(bufio.NewReader(c), bufio.NewWriter(c)), nil
}

// decoders returns a socket for the caller to feed, and plain gorilla on input.
func decoders(t testing.TB, config Config, input io.Reader) (*Socket, *websocket.Conn) {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.Header = http.Header{
		"Connection": {"upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Version": {"13"},
		"Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="}, "Sec-Websocket-Protocol": {subprotocol},
	}
	u, err := NewUpgrader(config)
	if err != nil {
		t.Fatal(err)
	}
	s, err := u.Upgrade(memoryConn{}, r)
	if err != nil {
		t.Fatal(err)
	}
	s.driver = byGoroutines // so that closing starts none
	plain, err := new(websocket.Upgrader).Upgrade(memoryConn{input: input}, r, nil)
	if err != nil {
		t.Fatal(err)
	}
	plain.SetReadLimit(int64(u.config.MaxMessageBytes))
	return s, plain
}

// FuzzDecode holds the decoder to plain gorilla, however the stream is cut up.
func FuzzDecode(f *testing.F) {
	for _, seed := range [][][]byte{
		{frame(whole, "a"), frame(whole, ""), frame(whole, text(300)), frame(whole, text(301))},
		{frame(first, "abc"), frame(ping, "p"), frame(middle, ""), frame(pong, ""), frame(last, "de")},
		{frame(whole, "a"), frame(closeFrame, "\x03\xe8bye"), frame(whole, "b")},
		{frame(first, "a"), frame(closeFrame, "\x03\xe8\xff")},
		{frame(finalBit|websocket.TextMessage, "a"), frame(closeFrame, "")},
		{frame(last, "a"), {whole, 1, 'a'}},
		{{whole, 0xff, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 4, 5}, frame(ping, text(126))},
	} {
		f.Add(bytes.Join(seed, nil), uint8(0))
		f.Add(bytes.Join(seed, nil), uint8(200))
	}
	f.Fuzz(func(t *testing.T, input []byte, cut uint8) {
		const limit = 300
		s, plain := decoders(t, Config{MaxMessageBytes: limit, MessagesPerSecond: 1e6}, bytes.NewReader(input))
		var got, want []string
		for chunk := range slices.Chunk(bytes.Clone(input), int(cut)+1) {
			s.decode(chunk)
			for !s.in.empty() {
				got = append(got, string(s.in.pop()))
			}
			s.in.compact()
			if len(s.in.buf) > limit || len(s.decoder.frame) > maxHeaderSize+maxControlPayload {
				t.Fatalf("holding %d and %d bytes", len(s.in.buf), len(s.decoder.frame))
			}
		}

		kind, msg, err := plain.ReadMessage()
		for ; err == nil && kind == websocket.BinaryMessage; kind, msg, err = plain.ReadMessage() {
			want = append(want, string(msg))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("decoded %q; gorilla has %q", got, want)
		}
		code := 1002
		closed, isClose := errors.AsType[*websocket.CloseError](err)
		switch {
		case kind == websocket.TextMessage:
			code = 1003
		case isClose && closed.Code == 1006: // the input ran out
			code = 0
		case isClose:
			code = closed.Code
		case errors.Is(err, websocket.ErrReadLimit):
			code = 1009
		}
		// Gorilla may refuse a header before it is whole, and does not say that a
		// message is text if its first header is at fault.
		partHeader := s.open() && !s.decoder.inPayload && len(s.decoder.frame) > 0
		bigText := s.code == 1003 && code == 1009
		if s.code != code && !partHeader && !bigText {
			t.Fatalf("code %d; gorilla has %v", s.code, err)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	msg := frame(whole, text(100))
	input := bytes.NewReader(nil)
	s, plain := decoders(b, Config{MessagesPerSecond: 1e9, BytesPerSecond: 2e9}, input)
	buf := make([]byte, len(msg))
	b.Run("ours", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			copy(buf, msg)
			s.decode(buf)
			s.in.pop()
			s.in.compact()
		}
	})
	b.Run("gorilla", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			input.Reset(msg)
			_, r, err := plain.NextReader()
			if err == nil {
				_, err = io.ReadFull(r, buf[:100])
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkEncode(b *testing.B) {
	s, plain := decoders(b, Config{}, nil)
	msg := []byte(text(5000)) // over gorilla's default buffer of 4 KiB
	b.Run("ours", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			s.Send(msg)
			s.wrote(len(s.out.unsent()), 0)
		}
	})
	b.Run("gorilla", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if err := plain.WriteMessage(websocket.BinaryMessage, msg); err != nil {
				b.Fatal(err)
			}
		}
	})
}
