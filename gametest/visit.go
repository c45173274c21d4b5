package gametest

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/link"
	"github.com/umpire/umpire/internal/wire"
)

// A visit is a client's way through the servers to its seat.
type visit struct {
	client  *Client
	options bot.Options
	address netip.Addr
	home    *Server // that it joined
	at      *Server // where redirects last led
	hello   wire.Hello

	offered  *wire.Move  // the last seat that a server offered, or nil
	crossing *secondLink // to that seat, or nil
	stranded *bot.Error  // why that link failed, or nil
}

// Join adds a client that asks for what a page can, and steps until it has its first
// full state or is refused. Then the client's Err says why. The options' TLS is not used.
func (s *Server) Join(asked bot.Options, options ...JoinOption) *Client {
	w := s.world
	w.t.Helper()
	w.keepUp()
	n := len(w.clients) + 1
	join := host.Join{Key: fmt.Sprintf("client %d", n), Options: asked.Options, Spectator: asked.Spectate}
	own := netip.AddrFrom4([4]byte{198, 18 + byte(n>>16), byte(n >> 8), byte(n)}) // a range that is kept for tests
	c := w.newClient(s.Seed, join, slices.Concat([]JoinOption{From(own.String())}, options))

	if c.join.Data != nil {
		w.t.Fatalf("no client can bring data to a server: use its Reserve, or a move, in place of gametest.WithData")
	}
	address, err := netip.ParseAddr(c.address)
	if err != nil {
		w.t.Fatalf("gametest.From: %v", err)
	}
	asked.Options, asked.Spectate = c.join.Options, c.join.Spectator
	if c.join.User != "" {
		asked.Token = "gametest " + c.join.Key
		w.identities.Store(asked.Token, umpire.Identity{User: c.join.User, Claims: c.join.Claims})
	}
	c.visit = &visit{client: c, options: asked, address: address, home: s, at: s}
	c.connect = c.visit.connect
	c.connect()
	return c
}

func (v *visit) connect() {
	c := v.client
	c.stage.t.Helper()
	if c.join.Resuming && c.kind == nil {
		c.stage.t.Fatalf("%s has had no seat to resume", c.join.Key)
	}
	v.try(v.at)
	if c.Err != nil && c.Err.Code == "lost" && v.at != v.home { // another server may know what became of that one
		v.try(v.home)
	}
	if c.Err != nil && c.Err.Code == "moved" && v.offered != nil {
		v.catchUp()
	}
}

func (v *visit) try(s *Server) {
	c := v.client
	c.stage.t.Helper()
	var err error
	v.hello, err = c.controls.Hello(v.options, c.join.Resuming)
	if err != nil {
		c.stage.t.Fatalf("%v", err)
	}
	v.dial(s)
	s.Until(joinLimit, func() bool { return c.Joined() || c.Err != nil })
}

// dial gives the client a new connection, and sends the hello on it.
func (v *visit) dial(s *Server) {
	c := v.client
	v.at, c.Err = s, nil
	var err error
	c.pipe, err = v.open(s, v.hello)
	if err != nil {
		c.end(wire.CloseLost, err.Error())
	}
}

// open makes a connection, and sends a hello on it. It returns a line even if it fails.
func (v *visit) open(s *Server, hello wire.Hello) (*line, error) {
	c := v.client
	pipe := &line{Pipe: link.NewPipe(c.model, c.stage.now)}
	socket, err := s.listener.dial(s.url, v.address, v.options.Header)
	if err != nil {
		return pipe, err
	}
	s.world.bridges = append(s.world.bridges, newBridge(socket, pipe.Pipe, c.model))
	text, _ := json.Marshal(hello) // plain data, which cannot fail
	pipe.ClientSend(text)
	return pipe, nil
}

// follow sees each of the server's messages before the bot does, and reports whether it led to another connection.
func (v *visit) follow(msg []byte) (moved bool) {
	c, w := v.client, v.home.world
	switch msg[0] {
	case wire.KindWelcome:
		var welcome wire.Welcome
		v.decode(msg, &welcome)
		r := w.room(welcome.Room)
		c.kind, c.pipe.written = r.kind, updateReader{reader: wire.NewOpReader(welcome.TickRate)}
		if p := r.game.Player(ecs.FromBits(uint64(welcome.Player[1])<<32 | uint64(welcome.Player[0]))); p != nil {
			c.Player = p
		}
	case wire.KindRedirect:
		var redirect wire.Redirect
		v.decode(msg, &redirect)
		c.pipe.Cut(wire.CloseLost)
		v.hello.Ticket = redirect.Ticket
		v.dial(w.serverAt(redirect.URL))
		return true
	}
	return false
}

func (v *visit) decode(msg []byte, into any) {
	if err := json.Unmarshal(msg[1:], into); err != nil {
		v.client.stage.t.Fatalf("%s could not read the server's message: %v", v.client.join.Key, err)
	}
}
