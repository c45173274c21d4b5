package net

import (
	"bytes"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience bounds a wait for the kernel. Only a failing test uses it up.
const patience = 20 * time.Second

// A rig is a server on loopback and a room's poller, whose time the test steps.
type rig struct {
	testing.TB
	Poller
	path     string
	upgrader *Upgrader
	server   *httptest.Server
	upgraded chan *Socket
}

// eachPath runs test over every way in which a socket's bytes can move.
func eachPath(t *testing.T, config Config, test func(*rig)) {
	for _, path := range []string{"plain", "wrapped", "tls"} {
		t.Run(path, func(t *testing.T) { test(newRig(t, path, config)) })
	}
}

type wrappingListener struct{ net.Listener }

func (l wrappingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return struct{ net.Conn }{conn}, err
}

// middleware hides Hijack, as logging wrappers do.
type middleware struct{ http.ResponseWriter }

func (m middleware) Unwrap() http.ResponseWriter { return m.ResponseWriter }

func newRig(t testing.TB, path string, config Config) *rig {
	r := &rig{TB: t, path: path, upgraded: make(chan *Socket, 1)}
	var err error
	r.upgrader, err = NewUpgrader(config)
	r.must(err)
	r.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if s, err := r.upgrader.Upgrade(middleware{w}, req); err == nil {
			r.upgraded <- s
		}
	}))
	if path == "wrapped" {
		r.server.Listener = wrappingListener{r.server.Listener}
	}
	if path == "tls" {
		r.server.StartTLS()
	} else {
		r.server.Start()
	}
	t.Cleanup(r.server.Close)
	t.Cleanup(r.Close)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) dial(header http.Header, subprotocols ...string) (*websocket.Conn, *http.Response, error) {
	dialer := websocket.Dialer{Subprotocols: subprotocols, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	return dialer.Dial("ws"+strings.TrimPrefix(r.server.URL, "http"), header)
}

// connect returns both ends of a connection that is not yet in the room.
func (r *rig) connect() (*websocket.Conn, *Socket) {
	client, _, err := r.dial(nil, "other", subprotocol)
	r.must(err)
	r.must(client.NetConn().SetDeadline(time.Now().Add(patience)))
	s := <-r.upgraded
	r.Cleanup(func() {
		client.Close()
		s.Close(1006, "")
		r.awaitEnd(s)
	})
	return client, s
}

func (r *rig) join() (*websocket.Conn, *Socket) {
	client, s := r.connect()
	r.Add(s)
	if want := r.path == "plain" && runtime.GOOS == "linux"; (s.conn == nil) != want {
		r.Fatalf("want the fast path: %v", want)
	}
	r.tick(0)
	return client, s
}

func (r *rig) tick(elapsed time.Duration) {
	r.poll(elapsed)
	r.Flush()
}

// until ticks, with the room's time standing still, until done.
func (r *rig) until(what string, done func() bool) {
	r.Helper()
	for start := time.Now(); ; runtime.Gosched() {
		r.tick(0)
		if done() {
			return
		}
		if time.Since(start) > patience {
			r.Fatalf("gave up waiting for %s", what)
		}
	}
}

// during runs a client's blocking work while the room ticks and calls step.
func (r *rig) during(work func(), step func()) {
	r.Helper()
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	r.until("the client", func() bool {
		step()
		select {
		case <-done:
			return true
		default:
			return false
		}
	})
}

// write sends raw bytes from the client.
func (r *rig) write(client *websocket.Conn, frames ...[]byte) {
	if _, err := client.NetConn().Write(bytes.Join(frames, nil)); err != nil {
		r.Error(err)
	}
}

func (r *rig) wantReceived(s *Socket, messages ...string) {
	r.Helper()
	for _, want := range messages {
		got, ok := s.Receive()
		if !ok {
			r.until("a message", func() bool { got, ok = s.Receive(); return ok })
		}
		if string(got) != want {
			r.Fatalf("received %.40q, want %.40q", got, want)
		}
	}
}

func (r *rig) wantRead(client *websocket.Conn, want string) {
	r.Helper()
	if kind, got, err := client.ReadMessage(); err != nil || kind != websocket.BinaryMessage || string(got) != want {
		r.Errorf("the client read %.40q, %v; want %.40q", got, err, want)
	}
}

// wantClosed receives whatever is left, and checks the code that the room sees.
func (r *rig) wantClosed(s *Socket, want int) {
	r.Helper()
	r.until("the close", func() bool {
		drain(s)
		code, closed := s.Closed()
		if closed && code != want {
			r.Fatalf("closed with %d, want %d", code, want)
		}
		return closed
	})
}

func (r *rig) wantOpen(s *Socket) {
	r.Helper()
	if code, closed := s.Closed(); closed {
		r.Fatalf("closed with %d", code)
	}
}

// wantCloseFrame reads to the end, and returns the reason that the client sees.
func (r *rig) wantCloseFrame(client *websocket.Conn, code int, inReason string) string {
	r.Helper()
	var err error
	for err == nil {
		_, _, err = client.ReadMessage()
	}
	closed, ok := errors.AsType[*websocket.CloseError](err)
	if !ok || closed.Code != code || !strings.Contains(closed.Text, inReason) {
		r.Fatalf("the client saw %v, want code %d and %q", err, code, inReason)
	}
	return closed.Text
}

func (r *rig) awaitEnd(s *Socket) {
	r.Helper()
	ended := make(chan struct{})
	s.AfterEnd(func() { close(ended) })
	select {
	case <-ended:
	case <-time.After(patience):
		r.Fatal("the socket never ended")
	}
}

func drain(s *Socket) (count int) {
	for _, ok := s.Receive(); ok; _, ok = s.Receive() {
		count++
	}
	return count
}

// First bytes of frames.
const (
	whole      = finalBit | websocket.BinaryMessage
	first      = websocket.BinaryMessage
	middle     = continuation
	last       = finalBit | continuation
	ping       = finalBit | websocket.PingMessage
	pong       = finalBit | websocket.PongMessage
	closeFrame = finalBit | websocket.CloseMessage
)

// frame encodes what a client sends.
func frame(kind byte, payload string) []byte {
	b := []byte{kind}
	switch n := len(payload); {
	case n < 126:
		b = append(b, maskBit|byte(n))
	case n < 1<<16:
		b = binary.BigEndian.AppendUint16(append(b, maskBit|126), uint16(n))
	default:
		b = binary.BigEndian.AppendUint64(append(b, maskBit|127), uint64(n))
	}
	mask := []byte{0x17, 0xa2, 0x5c, 0xe9}
	b = append(b, mask...)
	for i := range len(payload) {
		b = append(b, payload[i]^mask[i%4])
	}
	return b
}

// text returns n bytes in which a shift or a repeat shows.
func text(n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(i%251 + i>>16)
	}
	return string(b)
}
