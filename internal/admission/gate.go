// Package admission is the path from a hello to a seat. A client that connects
// goes through these steps, each in the file of that name:
//
//	handshake  its address is within its limits, and its socket is upgraded
//	hello      its first message is well formed, and of this protocol
//	resume     with a token, it gets its seat back and goes no further
//	recall     a room that was put away is brought back first, here or on another server
//	move       with a move's ticket, it waits for its party and takes the seat that is held
//	watch      with a replay's id, it is signed in, is shown that if the game allows, and goes no further
//	join       its room type is settled, and is one that it was built for
//	auth       the game's hook says who it is
//	guest      with no account, it is the guest that its key stands for
//	bans       it is not banned
//	rejoin     if its account has a seat of another type that it lists, it is offered that and goes no further
//	come_back  if its account has a seat that fits, it gets that and goes no further
//	match      a room is found, and is passed over for the next if it refuses
//	redirect   if that room is on another server, it is sent there with a ticket
//	recognise  if the room has saves or scores, a guest who signed in gives the account their progress
//	claim      if an account may have one seat, its old one ends, or it is refused
//	seat       if it is here, it has the last word
//
// Any step may end the path with a *host.CloseError, which the client is told.
package admission

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/inspector"
	"github.com/umpire/umpire/internal/limits"
	"github.com/umpire/umpire/internal/playback"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/saves"
	"github.com/umpire/umpire/net"
)

// Config is what a gate needs of its server.
type Config struct {
	Auth      Auth // nil admits everyone as a guest
	Types     rooms.Types
	Limits    limits.Limits
	Upgrader  *net.Upgrader
	Addresses *address.Resolver
	Rooms     *rooms.Table
	Saves     *saves.Keeper // nil if the game has no store, and its guests last for one seat
	Bans      *Bans
	Theatre   *playback.Theatre
	Book      func(context.Context, host.Order) (host.Booked, error)
	Directory *directory.Member
	Inspector *inspector.Inspector // may be nil
	Log       *slog.Logger
}

// A Gate lets clients into a server's rooms. It is safe for concurrent use.
type Gate struct {
	Config
	node directory.Node // this server, as it started

	unseated   *limits.Quota // sockets, until they have a seat or have ended
	handshakes *limits.Quota
	redirects  *limits.Quota
	joins      *limits.JoinRate
	newGuests  *limits.NewGuests
	tickets    usedTickets
	claims     sync.Map    // the users whose one seat a join here is settling
	doubt      atomic.Bool // some user may have their one seat both here and on another server
	staleHint  rate.Sometimes
	hookLog    logLimit // of Auth's failures
	originLog  logLimit

	ctx     context.Context // of handshakes; ends with Close
	cancel  context.CancelFunc
	mu      sync.Mutex // makes Close and the count of a new socket exclude each other
	sockets sync.WaitGroup
}

// New returns an open gate.
func New(config Config) *Gate {
	l := config.Limits
	g := &Gate{
		Config: config, node: config.Directory.Node(),
		unseated: l.Quota("connections", l.Connections), handshakes: l.Quota("connections", l.PerAddress),
		redirects: l.Quota("joins", l.PerAddress), joins: l.JoinRate(), newGuests: l.NewGuests(),
		staleHint: rate.Sometimes{Interval: time.Minute},
		hookLog:   logLimit{lines: rate.NewLimiter(2, 20)}, originLog: logLimit{lines: rate.NewLimiter(rate.Every(10*time.Second), 10)},
	}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	g.serveSeats()
	g.serveReplays()
	return g
}

// Close turns away the clients that have no seat yet, and any who come later.
// The channel closes when every socket that came through the gate has ended.
func (g *Gate) Close() (ended <-chan struct{}) {
	g.mu.Lock()
	g.cancel()
	g.mu.Unlock()
	done := make(chan struct{})
	go func() {
		g.sockets.Wait()
		close(done)
	}()
	return done
}

// countSocket reports false if the gate has closed.
func (g *Gate) countSocket() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ctx.Err() != nil {
		return false
	}
	g.sockets.Add(1)
	return true
}
