package bot

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/wire"
)

const (
	maxRedirects = 4
	writeTimeout = 10 * time.Second
	// maxSilence is how long a bot plays on without a message before it takes the link for lost, as the SDK does.
	maxSilence = 5 * time.Second
	// joinSilence is the same for a server that has yet to seat it.
	joinSilence = 15 * time.Second
	// cutWait is how long a malformed message waits to be explained by the end of its link, as in the SDK.
	cutWait = time.Second
	// A killed server draws redirects until its lease ends, which is within rejoinFor.
	rejoinFor = 5 * time.Second
	rejoinGap = time.Second
	// maxServerMessage bounds what a server can make a bot allocate.
	maxServerMessage = 64 << 20
)

// Options say which room to join, and as whom. With none set, a bot joins any
// room of the server's one type, or a new one.
type Options struct {
	// BuiltFor is the room type that the bot's code was written for. A server whose
	// schema or Version differs refuses the bot as incompatible. It replaces Type.
	BuiltFor *game.Type

	Type     string
	Room     string // a room's id
	Invite   string // as typed or pasted; "" is none, and one of only spaces is not found
	Create   bool
	Private  bool              // with Create
	Filter   map[string]string // metadata that the room must have, or that a new one starts with
	Spectate bool
	Rejoin   bool              // takes back a seat that the account has, or fails as "not-found"
	Fresh    bool              // takes back none, as when several bots share an account
	Token    string            // for the server's auth hook
	GuestKey string            // from an earlier Client.GuestKey, to be that guest again
	Options  map[string]string // for the game

	// OnDelay is told how long a delayed spectator must wait to be shown more, even before Dial returns.
	OnDelay func(time.Duration)

	Header http.Header
	TLS    *tls.Config
}

// A Conn is a [Client] on a WebSocket. It does nothing between calls of Run and Until.
type Conn struct {
	Client
	home    string // as given to Dial
	url     string // where redirects last led
	options Options
	replay  string // the id of the one that it watches, or ""
	started time.Time
	socket  *socket
	ended   error // why there is no socket
	in, out atomic.Uint64

	offered  *wire.Move  // the last seat that the server offered, or nil
	crossing *secondLink // to that seat, or nil
	stranded error       // why that link failed, or nil
}

type socket struct {
	*websocket.Conn
	inbox chan arrival
	err   error // why inbox closed

	download *download // of the level that its welcome named, while that lasts

	// These outlast a call of Until, so that a run of short calls still plays.
	steps    <-chan time.Time
	interval time.Duration // of steps
	silent   silence       // since any message
}

type arrival struct {
	data []byte
	at   time.Time
}

// Dial joins a room at a server's URL, such as "http://localhost:8080/umpire",
// and returns once the first full state is in. A refusal is an *Error.
func Dial(ctx context.Context, url string, options Options) (*Conn, error) {
	return (&Conn{home: url, options: options}).join(ctx)
}

func (c *Conn) join(ctx context.Context) (*Conn, error) {
	c.started = time.Now()
	c.remote, c.dialing, c.early = true, true, map[string][]earlyEvent{}
	defer func() { c.dialing = false }()
	var giveUp <-chan time.Time
	for {
		c.url = c.home
		err := c.connect(ctx, false)
		if err == nil {
			return c, nil
		}
		if !c.lostAway(err) {
			return nil, err
		}
		if giveUp == nil {
			giveUp = time.After(rejoinFor)
		}
		select {
		case <-time.After(rejoinGap):
		case <-giveUp:
			return nil, err
		case <-ctx.Done():
			return nil, err
		}
	}
}

// Resume takes the seat back on a new socket, after the link was lost or dropped.
// An error with a code other than "lost", "timeout" or "unavailable" is final, such as a kick meanwhile.
// After any other, try again: only the server knows when the seat's time began, and it answers "expired" once that is up.
func (c *Conn) Resume(ctx context.Context) error {
	c.Drop()
	seat := c.url
	err := c.connect(ctx, true)
	if err != nil && c.lostAway(err) { // another server may know what became of that one
		c.url = c.home
		err = c.connect(ctx, true)
	}
	if err != nil {
		c.url = seat
	}
	if why, ok := errors.AsType[*Error](err); ok && why.Code == "moved" && c.offered != nil {
		return c.catchUp(ctx)
	}
	return err
}

// lostAway reports whether a server that a redirect named gave no answer.
func (c *Conn) lostAway(err error) bool {
	answer, answered := errors.AsType[*Error](err)
	return c.url != c.home && (!answered || answer.Code == "lost")
}

func (c *Conn) connect(ctx context.Context, resuming bool) error {
	hello, err := c.hello(c.options, resuming)
	if err != nil {
		return err
	}
	hello.Replay = c.replay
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
		next, err := c.resolve(redirect.URL)
		if err != nil {
			return fmt.Errorf("malformed redirect: %w", err)
		}
		c.url, hello.Ticket = next, redirect.Ticket
	}
	return &Error{"unavailable", "too many redirects"}
}

// resolve returns the address of a server that another has named, relative to the first.
func (c *Conn) resolve(named string) (string, error) {
	home, _ := url.Parse(c.home) // it has been dialled
	home.Path = strings.TrimRight(home.Path, "/")
	next, err := home.Parse(named)
	if err != nil {
		return "", err
	}
	return next.String(), nil
}

type redirected struct{ wire.Redirect }

func (*redirected) Error() string { return "redirected" }

func (c *Conn) open(ctx context.Context, hello wire.Hello) (err error) {
	c.socket, err = c.dial(ctx, c.url, hello)
	if err == nil {
		c.socket.silent.end(time.Since(c.started))
	}
	return err
}

// dial opens a socket and sends the hello. Any goroutine may call it.
func (c *Conn) dial(ctx context.Context, url string, hello wire.Hello) (*socket, error) {
	address := url
	if rest, ok := strings.CutPrefix(address, "http"); ok {
		address = "ws" + rest
	}
	dialer := websocket.Dialer{Subprotocols: []string{wire.Subprotocol}, TLSClientConfig: c.options.TLS, HandshakeTimeout: joinSilence}
	ws, response, err := dialer.DialContext(ctx, address, c.options.Header)
	if response != nil {
		_ = response.Body.Close() // a buffer, which cannot fail
		if err != nil {
			err = fmt.Errorf("%w: %s (is the path the server's mount, such as /umpire?)", err, response.Status)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", url, err)
	}
	ws.SetReadLimit(maxServerMessage)
	s := &socket{Conn: ws, inbox: make(chan arrival, 64)}
	go s.read()
	text, _ := json.Marshal(hello) // plain data, which cannot fail
	c.write(s, text)
	return s, nil
}

func (s *socket) read() {
	defer close(s.inbox)
	for {
		_, data, err := s.ReadMessage()
		if err != nil {
			s.err = err
			return
		}
		s.inbox <- arrival{data, time.Now()}
	}
}

// ending says why a socket closed. Call it once its inbox has.
func (s *socket) ending() (code int, reason string) {
	closed, ok := errors.AsType[*websocket.CloseError](s.err)
	if !ok {
		return wire.CloseLost, s.err.Error()
	}
	return closed.Code, closed.Text
}

func (c *Conn) send(msg []byte) {
	if c.socket != nil && c.replay == "" { // a callback may have left, and a replay takes only cues
		c.write(c.socket, msg)
	}
}

func (c *Conn) write(s *socket, msg []byte) {
	c.out.Add(uint64(len(msg)))
	_ = s.SetWriteDeadline(time.Now().Add(writeTimeout)) // gorilla only stores it
	_ = s.WriteMessage(websocket.BinaryMessage, msg)     // the reader reports a broken link, with the server's reason
}

// Run plays until the context ends or the connection does, and returns why.
func (c *Conn) Run(ctx context.Context) error { return c.Until(ctx, func() bool { return false }) }

// Until plays until done reports true.
func (c *Conn) Until(ctx context.Context, done func() bool) error {
	for c.socket != nil || c.crossing != nil {
		var err error
		switch {
		case c.socket == nil:
			err = c.finishCrossing(ctx)
		case done():
			return nil
		case c.socket.download != nil:
			err = c.awaitLevel(ctx, c.socket)
		default:
			err = c.await(ctx, c.socket)
		}
		if err != nil {
			return err
		}
	}
	return c.whyEnded()
}

// await handles the next step or message. It fails only when ctx ends.
func (c *Conn) await(ctx context.Context, s *socket) error {
	interval, patience := dormantAfter, joinSilence+c.wait
	if c.Joined() {
		interval, patience = c.syncInterval(), maxSilence+c.wait
		if c.slow() && c.acts() {
			interval = time.Second / slowUpdates
		}
	}
	if s.interval != interval {
		s.interval, s.steps = interval, time.Tick(interval)
	}
	if c.synced && !c.carried() && c.uplink.update.Len() > 0 { // no move will carry it, and in a slow room the next step is far off
		c.Client.flush(time.Since(c.started), c.send, true)
	}
	crossed, lingered := c.crossing.waits()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-crossed:
		c.crossed()
	case <-lingered:
		c.changeLink()
	case <-s.steps:
		c.update(time.Since(c.started), c.send)
		if s.silent.measure(time.Since(c.started), interval) > patience {
			c.hangUp(&Error{"lost", fmt.Sprintf("the server has been silent for %v", patience)})
		}
	case msg, open := <-s.inbox:
		s.silent.end(time.Since(c.started))
		if !open {
			c.hangUp(c.closeError(s.ending()))
		} else if err := c.receive(msg); err != nil {
			c.hangUp(c.blame(s, err))
		}
		c.reportParts(time.Since(c.started), c.send)
		if offer := c.takeOffer(); offer != nil {
			c.cross(*offer)
		}
	}
	return nil
}

// blame returns why to hang up on a message that failed. A proxy that writes its
// close frame into the middle of a message leaves a malformed one, and then ends the link.
func (c *Conn) blame(s *socket, err error) error {
	_, refused := errors.AsType[*Error](err)
	_, sentOn := errors.AsType[*redirected](err)
	if refused || sentOn {
		return err
	}
	select {
	case _, open := <-s.inbox:
		if open {
			break
		}
		if why := c.closeError(s.ending()); why.Code == "lost" {
			return why
		}
	case <-time.After(cutWait):
	}
	return err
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
	if err := c.handle(msg.data, msg.at.Sub(c.started)); err != nil || msg.data[0] != wire.KindWelcome {
		return err
	}
	return c.needLevel()
}

// Bytes returns the payload received and sent so far. Any goroutine may call it.
func (c *Conn) Bytes() (in, out uint64) { return c.in.Load(), c.out.Load() }

// Leave sends what waits, gives up the seat and closes the socket. A callback may call it, and none runs afterwards.
func (c *Conn) Leave() {
	c.left = true
	if s := c.socket; s != nil {
		c.flush()
		s.sayGoodbye()
	}
	c.stopCrossing()
	c.hangUp(&Error{"left", "the client left the room"})
}

func (s *socket) sayGoodbye() {
	deadline := time.Now().Add(time.Second)
	_ = s.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(wire.CloseLeft, ""), deadline) // the socket closes either way
	_ = s.NetConn().SetReadDeadline(deadline)
	s.drain() // closing with unread data would reset the link, and could lose the close frame
}

// flush sends what has been done so far. It runs no step, since one may be running.
func (c *Conn) flush() {
	u := &c.uplink
	u.stepping = false
	for _, op := range u.deferred {
		c.act(op)
	}
	for _, update := range append(u.ready, u.update.Take()) {
		if len(update) > 0 {
			c.send(update)
		}
	}
	u.deferred, u.ready = nil, nil
}

// Drop cuts the socket without a word, as a lost link does. The server keeps the seat for Resume.
func (c *Conn) Drop() {
	c.stopCrossing()
	c.hangUp(&Error{"lost", "the connection was dropped"})
}

func (c *Conn) hangUp(why error) {
	if s := c.socket; s != nil {
		c.socket, c.ended = nil, why
		if s.download != nil {
			s.download.cancel()
		}
		_ = s.Close()
		s.drain()
	}
	c.disconnect(why)
}

func (s *socket) drain() {
	for range s.inbox { // the messages are of no use now
	}
}
