package bot

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire/internal/wire"
)

const (
	maxRedirects = 4
	writeTimeout = 10 * time.Second
	// maxServerMessage bounds what a server can make a bot allocate.
	maxServerMessage = 64 << 20
)

// Options say which room to join, and as whom. With none set, a bot joins any
// room of the server's one type, or a new one.
type Options struct {
	Type     string
	Room     string // a room's id
	Invite   string
	Create   bool
	Private  bool              // with Create
	Filter   map[string]string // metadata that the room must have, or that a new one starts with
	Spectate bool
	Token    string            // for the server's auth hook
	Options  map[string]string // for the game

	Header http.Header
	TLS    *tls.Config
}

// A Conn is a [Client] on a WebSocket. It does nothing between calls of Run and Until.
type Conn struct {
	Client
	url     string
	options Options
	started time.Time
	socket  *socket
	in, out atomic.Uint64
}

type socket struct {
	*websocket.Conn
	inbox chan arrival
	err   error // why inbox closed
}

type arrival struct {
	data []byte
	at   time.Time
}

// Dial joins a room at a server's URL, such as "http://localhost:8080/umpire",
// and returns once the first full state is in. A refusal is an *Error.
func Dial(ctx context.Context, url string, options Options) (*Conn, error) {
	c := &Conn{url: url, options: options, started: time.Now()}
	if err := c.connect(ctx, ""); err != nil {
		return nil, err
	}
	return c, nil
}

// Resume takes the seat back on a new socket, after the link was lost or dropped.
func (c *Conn) Resume(ctx context.Context) error {
	c.Drop()
	return c.connect(ctx, c.welcome.Resume)
}

func (c *Conn) connect(ctx context.Context, resume string) error {
	o := c.options
	hello := wire.Hello{
		Protocol: wire.Version, Type: o.Type, Resume: resume, Room: o.Room, Invite: o.Invite, Create: o.Create,
		Private: o.Private, Filter: o.Filter, Spectate: o.Spectate, Token: o.Token, Options: o.Options,
	}
	for range maxRedirects + 1 {
		err := c.open(ctx, hello)
		if err == nil {
			err = c.Until(ctx, c.Joined)
		}
		if err != nil {
			c.Drop()
		}
		var redirect *redirected
		if !errors.As(err, &redirect) {
			return err
		}
		c.url, hello.Ticket = redirect.URL, redirect.Ticket
	}
	return &Error{"unavailable", "too many redirects"}
}

type redirected struct{ wire.Redirect }

func (*redirected) Error() string { return "redirected" }

func (c *Conn) open(ctx context.Context, hello wire.Hello) error {
	url := c.url
	if rest, ok := strings.CutPrefix(url, "http"); ok {
		url = "ws" + rest
	}
	dialer := websocket.Dialer{Subprotocols: []string{wire.Subprotocol}, TLSClientConfig: c.options.TLS}
	ws, response, err := dialer.DialContext(ctx, url, c.options.Header)
	if response != nil {
		_ = response.Body.Close() // a buffer, which cannot fail
		if err != nil {
			err = fmt.Errorf("%w: %s", err, response.Status)
		}
	}
	if err != nil {
		return fmt.Errorf("connecting to %s: %w", c.url, err)
	}
	ws.SetReadLimit(maxServerMessage)
	c.socket = &socket{Conn: ws, inbox: make(chan arrival, 64)}
	go c.socket.read()
	text, _ := json.Marshal(hello) // plain data, which cannot fail
	c.send(text)
	return nil
}

func (s *socket) read() {
	defer close(s.inbox)
	for {
		_, data, err := s.ReadMessage()
		if err != nil {
			s.err = &Error{"lost", err.Error()}
			if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
				s.err = &Error{wire.CloseName(closed.Code), closed.Text}
			}
			return
		}
		s.inbox <- arrival{data, time.Now()}
	}
}

func (c *Conn) send(msg []byte) {
	c.out.Add(uint64(len(msg)))
	_ = c.socket.SetWriteDeadline(time.Now().Add(writeTimeout)) // gorilla only stores it
	_ = c.socket.WriteMessage(websocket.BinaryMessage, msg)     // the reader reports a broken link, with the server's reason
}

// Run plays until the context ends or the connection does, and returns why.
func (c *Conn) Run(ctx context.Context) error { return c.Until(ctx, func() bool { return false }) }

// Until plays until done reports true.
func (c *Conn) Until(ctx context.Context, done func() bool) error {
	if c.socket == nil {
		return &Error{"lost", "there is no connection"}
	}
	var steps <-chan time.Time
	for !done() {
		if steps == nil && c.Joined() {
			steps = time.Tick(c.timeOf(uint64(c.welcome.FramesPerSync)))
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-steps:
			c.Update(time.Since(c.started), c.send)
		case msg, open := <-c.socket.inbox:
			var err error
			if open {
				err = c.receive(msg)
			} else {
				err = c.socket.err
			}
			if err != nil {
				c.Disconnect(err)
				c.Drop()
				return err
			}
		}
	}
	return nil
}

func (c *Conn) receive(msg arrival) error {
	c.in.Add(uint64(len(msg.data)))
	if len(msg.data) > 0 && msg.data[0] == wire.KindRedirect {
		redirect := &redirected{}
		if err := json.Unmarshal(msg.data[1:], &redirect.Redirect); err != nil {
			return fmt.Errorf("malformed redirect: %w", err)
		}
		return redirect
	}
	return c.Receive(msg.data, msg.at.Sub(c.started))
}

// Bytes returns the payload received and sent so far. Any goroutine may call it.
func (c *Conn) Bytes() (in, out uint64) { return c.in.Load(), c.out.Load() }

// Leave sends what waits, gives up the seat and closes the socket.
func (c *Conn) Leave() {
	if s := c.socket; s != nil {
		c.uplink.moving = false
		c.Update(time.Since(c.started), c.send)
		deadline := time.Now().Add(time.Second)
		_ = s.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(wire.CloseLeft, ""), deadline) // the socket closes either way
		_ = s.NetConn().SetReadDeadline(deadline)
		s.drain() // closing with unread data would reset the link, and could lose the close frame
	}
	c.Drop()
}

// Drop cuts the socket without a word, as a lost link does. The server keeps the seat for Resume.
func (c *Conn) Drop() {
	if s := c.socket; s != nil {
		c.socket = nil
		_ = s.Close()
		s.drain()
	}
	c.Disconnect(&Error{"lost", "the connection closed before the call was answered"})
}

func (s *socket) drain() {
	for range s.inbox { //nolint:revive // the messages are of no use now
	}
}
