package umpire_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience is how long a test waits for what should happen at once.
const patience = 20 * time.Second

// A rig is a server on a loopback port.
type rig struct {
	*umpire.Server
	t   *testing.T
	url string // of the mount, with http
	log logBuffer
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func serve(t *testing.T, config umpire.Config, types ...game.Type) *rig {
	t.Helper()
	web := httptest.NewUnstartedServer(nil)
	r := &rig{t: t, url: "http://" + web.Listener.Addr().String() + umpire.Mount}
	config.Log = slog.New(slog.NewTextHandler(&r.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	config.PublicURL = r.url
	var err error
	if r.Server, err = umpire.NewServer(config, types...); err != nil {
		t.Fatal(err)
	}
	web.Config.Handler = r.Server
	web.Start()
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
		web.Close()
		if t.Failed() {
			t.Log(r.log.String())
		}
	})
	return r
}

// A peer is a client that speaks only the handshake, and reads the rest away as a browser would.
type peer struct {
	wire.Welcome
	t        *testing.T
	conn     *websocket.Conn
	url      string
	redirect *wire.Redirect
	seated   bool
	notices  chan wire.Notice
	syncs    chan struct{}
	heard    chan struct{} // gets the answer to speak
	ended    chan struct{}
	end      websocket.CloseError // set before ended closes
}

// spoken is a ping's token that no other record ends with by chance.
const spoken = 0x5eed_5eed

var dialer = websocket.Dialer{Subprotocols: []string{wire.Subprotocol}}

// connect opens a socket. Headers come in pairs of name and value.
func connect(t *testing.T, d websocket.Dialer, url string, headers ...string) *peer {
	t.Helper()
	header := http.Header{}
	for i := 0; i < len(headers); i += 2 {
		header.Add(headers[i], headers[i+1])
	}
	conn, _, err := d.Dial(strings.Replace(url, "http", "ws", 1), header)
	if err != nil {
		t.Fatalf("dialling %s: %v", url, err)
	}
	t.Cleanup(func() { conn.Close() })
	return &peer{t: t, conn: conn, url: url, notices: make(chan wire.Notice, 16), syncs: make(chan struct{}), heard: make(chan struct{}, 1), ended: make(chan struct{})}
}

// say sends a first message, unless it is nil, and waits for a welcome or a close.
func (p *peer) say(message []byte) *peer {
	p.t.Helper()
	if message != nil {
		_ = p.conn.WriteMessage(websocket.BinaryMessage, message) // a refusal may have come first
	}
	welcomed := make(chan struct{})
	go p.read(welcomed)
	select {
	case <-welcomed:
	case <-p.ended:
	case <-time.After(patience):
		p.t.Fatal("the hello got no answer")
	}
	return p
}

func (p *peer) hello(hello wire.Hello) *peer {
	p.t.Helper()
	hello.Protocol = wire.Version
	message, _ := json.Marshal(hello)
	return p.say(message)
}

func (p *peer) read(welcomed chan struct{}) {
	defer close(p.ended)
	defer p.conn.Close()
	for {
		_, message, err := p.conn.ReadMessage()
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
			p.end = *closed
			return
		} else if err != nil {
			p.end = websocket.CloseError{Code: wire.CloseLost, Text: err.Error()}
			return
		}
		switch message[0] {
		case wire.KindWelcome:
			p.seated = json.Unmarshal(message[1:], &p.Welcome) == nil
			close(welcomed)
		case wire.KindRedirect:
			_ = json.Unmarshal(message[1:], &p.redirect)
		case wire.KindNotice:
			var notice wire.Notice
			_ = json.Unmarshal(message[1:], &notice)
			p.notices <- notice
		default:
			if bytes.HasSuffix(message, (&wire.Private{Tag: wire.TagPong, Number: spoken}).Append(nil)) {
				p.heard <- struct{}{}
			}
			select {
			case p.syncs <- struct{}{}:
			default:
			}
		}
	}
}

// try says hello once, and follows no redirect.
func (r *rig) try(hello wire.Hello, headers ...string) *peer {
	r.t.Helper()
	return connect(r.t, dialer, r.url, headers...).hello(hello)
}

// join follows redirects, and must end with a seat.
func (r *rig) join(hello wire.Hello, headers ...string) *peer {
	r.t.Helper()
	p := r.try(hello, headers...)
	for hops := 0; p.redirect != nil && hops < 4; hops++ {
		hello.Ticket = p.redirect.Ticket
		p = connect(r.t, dialer, p.redirect.URL, headers...).hello(hello)
	}
	return p.wantSeat()
}

func (p *peer) wantSeat() *peer {
	p.t.Helper()
	if !p.seated {
		p.t.Fatalf("no seat: %v", &p.end)
	}
	return p
}

func (p *peer) wantClosed(code int, reason string) {
	p.t.Helper()
	await(p.t, "a close", p.ended)
	if p.end.Code != code || !strings.Contains(p.end.Text, reason) {
		p.t.Fatalf("closed with %d %q, want %d %q", p.end.Code, p.end.Text, code, reason)
	}
}

// wantPlaying proves that the link is up and the room ticks, by a ping that it must answer.
func (p *peer) wantPlaying() {
	p.t.Helper()
	for deadline := time.After(patience); ; {
		_ = p.conn.WriteMessage(websocket.BinaryMessage, []byte{8, 1}) // a ping op
		select {
		case <-p.syncs:
			return
		case <-p.ended:
			p.t.Fatalf("the link ended: %v", &p.end)
		case <-deadline:
			p.t.Fatal("the room sent nothing")
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (p *peer) leave() {
	p.t.Helper()
	_ = p.conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(wire.CloseLeft, ""), time.Now().Add(patience))
	await(p.t, "the close's reply", p.ended)
}

func (p *peer) drop() {
	p.conn.Close()
	await(p.t, "the drop", p.ended)
}

func await[T any](t *testing.T, what string, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(patience):
		t.Fatalf("timed out waiting for %s", what)
		panic("unreachable")
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

func get(t *testing.T, url string, headers ...string) (*http.Response, string) {
	t.Helper()
	request, _ := http.NewRequest(http.MethodGet, url, nil)
	request.Close = true
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response, string(body)
}

type listing struct {
	ID, Type                        string
	Players, MaxPlayers, Spectators int
	Locked                          bool
	Metadata                        map[string]string
}

func (r *rig) rooms() (rooms []listing) {
	r.t.Helper()
	if _, body := get(r.t, r.url+"/rooms"); json.Unmarshal([]byte(body), &rooms) != nil {
		r.t.Fatalf("the listing is %q", body)
	}
	return rooms
}

// awaitPlayers waits until the public rooms hold that many.
func (r *rig) awaitPlayers(want int) {
	r.t.Helper()
	eventually(r.t, "the listing has the players", func() bool {
		players := 0
		for _, room := range r.rooms() {
			players += room.Players
		}
		return players == want
	})
}

// A stage is a room type whose rooms a test can reach into.
type stage struct {
	game.Type
	rooms sync.Map // of *game.Room, by id
}

func newStage(name string, maxPlayers int, setup ...func(*game.Room)) *stage {
	s := new(stage)
	s.Type = game.Type{Name: name, MaxPlayers: maxPlayers, Setup: func(r *game.Room) {
		s.rooms.Store(r.ID(), r)
		for _, f := range setup {
			f(r)
		}
	}}
	return s
}

// in runs f in the peer's room, and waits for it.
func (s *stage) in(p *peer, f func(*game.Room)) {
	p.t.Helper()
	stored, _ := s.rooms.Load(p.Room)
	r, ran := stored.(*game.Room), make(chan struct{})
	r.Post(func() {
		defer close(ran)
		f(r)
	})
	await(p.t, "a posted function", ran)
}

// as runs f on the peer's player.
func (s *stage) as(p *peer, f func(*game.Player)) {
	p.t.Helper()
	s.in(p, func(r *game.Room) {
		for _, player := range r.Players() {
			if uint32(player.Entity().Bits()) == p.Player[0] {
				f(player)
				return
			}
		}
		p.t.Error("the player is not in the room")
	})
}
