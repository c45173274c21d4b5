package admission

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/playback"
	"github.com/umpire/umpire/internal/ticket"
	"github.com/umpire/umpire/internal/track"
	"github.com/umpire/umpire/internal/wire"
)

// hasReplay is playback.Theatre.Has.
const hasReplay = exchange.Method[string, bool]("replays.has")

var (
	errNotYours     = host.Plain(wire.CloseRefused, "this replay is not open to you")
	errOnlyWatching = host.Plain(wire.CloseRefused, "this server only shows a recording: the page must pass its address's ?replay to watch, from umpire-client/replay")
)

func (g *Gate) serveReplays() {
	hasReplay.Serve(g.Directory.Exchange(), func(_ context.Context, id string) (bool, error) { return g.Theatre.Has(id), nil })
}

// watch shows the client the replay that its hello names, or sends it to the server that has the recording.
func (g *Gate) watch(ctx context.Context, c *caller) (err error) {
	switch {
	case c.hello.Replay == "":
		err = errOnlyWatching
	case c.hello.Ticket != "": // which vouches only for the page
		_, err = g.redeem(c)
	case c.foreign:
		err = g.refuseOrigin(c)
	case !g.Theatre.Has(c.hello.Replay):
		err = g.sendToReplay(ctx, c)
	}
	if err != nil {
		return err
	}
	leave, err := g.Theatre.Enter(c.client)
	if err != nil {
		return err
	}
	showing, err := g.Theatre.Find(ctx, c.hello.Replay)
	if err != nil {
		leave()
		return g.Theatre.Explain(err)
	}
	watcher, err := g.admitWatcher(ctx, c, showing)
	if err != nil {
		_ = showing.Close() // it was only read
		leave()
		return err
	}
	c.socket.AfterEnd(leave) // a client that is slow to close holds its backlog until then
	go g.Theatre.Show(g.ctx, showing, watcher)
	return nil
}

func (g *Gate) admitWatcher(ctx context.Context, c *caller, showing *playback.Showing) (w playback.Watcher, err error) {
	kind := g.Types[showing.Type]
	if kind == nil {
		return w, host.Errorf(wire.CloseNotFound, "the replay is of the room type %.64q, which this server does not have", showing.Type)
	}
	if err := g.signIn(ctx, c, kind.Name, kind.Build(), nil); err != nil {
		return w, err
	}
	users := []string{c.user()}
	for tab := 1; tab < maxTabs && c.guest.key != ""; tab++ {
		users = append(users, idOf(c.guest.key, tab))
	}
	terms, admitted := showing.TermsFor(users)
	if !admitted {
		return w, errNotYours
	}
	target := c.banTarget() // the watcher must not keep the caller's headers and token
	return playback.Watcher{Socket: c.socket, Kind: kind, Terms: terms, Banned: func() error { return g.Bans.checkKnown(target) }}, nil
}

// sendToReplay asks the other servers for the recording. The one that has it signs the client in.
func (g *Gate) sendToReplay(ctx context.Context, c *caller) error {
	if _, ok := track.ParsePartID(c.hello.Replay); !ok || !g.Directory.Clustered() {
		return playback.ErrNotFound
	}
	nodes, complete := g.Directory.Nodes(ctx)
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n directory.Node) bool { return n.ID == g.node.ID })
	ctx, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	holders := make(chan directory.Node, len(nodes))
	var asking sync.WaitGroup
	for _, node := range nodes {
		asking.Go(func() {
			if has, _ := hasReplay.Ask(ctx, g.Directory.Exchange(), node.ID, c.hello.Replay); has {
				holders <- node
				cancel()
			}
		})
	}
	asking.Wait()
	switch {
	case len(holders) == 0 && !complete:
		return errNoDirectory
	case len(holders) == 0:
		return playback.ErrNotFound
	}
	node := <-holders
	pass := ticket.Ticket{ID: rand.Text(), Expires: time.Now().Add(ticket.Life), Origin: c.header.Get("Origin")}
	return c.redirect(node, pass.Sign(node.Key))
}
