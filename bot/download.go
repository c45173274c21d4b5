package bot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/asset"
	"github.com/umpire/umpire/internal/levelcode"
	"github.com/umpire/umpire/internal/wire"
)

// levelWaits are the waits before each try at a level after the first, as in the SDK.
var levelWaits = []time.Duration{250 * time.Millisecond, 500 * time.Millisecond, time.Second, 2 * time.Second, 4 * time.Second}

var (
	// fetched has the levels that this process's bots are in, so that a thousand of them hold one copy.
	fetched asset.Shelf
	// fetching lets one bot download at a time. The rest then find the level on the shelf.
	fetching = make(chan struct{}, 1)
)

// A download is the fetching of a level. The Conn reads no message until it is over, so nothing moves without the level.
type download struct {
	cancel context.CancelFunc
	done   chan struct{} // closed once one of the next two is set
	asset  *asset.Asset
	err    error
}

// needLevel follows a welcome. It starts a download unless the client has the room's level, or can share it.
func (c *Conn) needLevel() error {
	info := c.welcome.Level
	if info == nil || c.asset != nil || c.socket == nil { // the last, if a callback has left
		return nil
	}
	if info.Size < 0 || info.Size > levelcode.MaxBytes {
		return fmt.Errorf("malformed welcome: a level of %d bytes", info.Size)
	}
	if a := fetched.Find(info.ID); a != nil {
		c.standOn(a)
		return nil
	}
	servers := []string{c.url}
	if own, err := c.resolve(info.URL); info.URL != "" && err == nil {
		servers = append(servers, own) // a shared address may lead to a server of another build
	}
	ctx, cancel := context.WithCancel(context.Background())
	d := &download{cancel: cancel, done: make(chan struct{})}
	c.socket.download = d
	go func() {
		defer close(d.done)
		defer cancel()
		d.asset, d.err = c.options.fetchLevel(ctx, *info, servers)
	}()
	return nil
}

// awaitLevel is Conn.await during a download. A ping that asks for no pong tells the server that the link works.
func (c *Conn) awaitLevel(ctx context.Context, s *socket) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(time.Second):
		c.send([]byte{byte(wire.OpPing), 0})
	case <-s.download.done:
		d := s.download
		s.download = nil
		s.silent.end(time.Since(c.started))
		if d.err != nil {
			s.sayGoodbye()
			c.hangUp(&Error{"unavailable", d.err.Error()})
			return nil
		}
		c.standOn(d.asset)
	}
	return nil
}

func (o *Options) fetchLevel(ctx context.Context, info wire.Level, servers []string) (*asset.Asset, error) {
	for tries := 0; ; tries++ {
		server := servers[tries%len(servers)]
		a, err := o.tryLevel(ctx, info, server)
		if err == nil {
			return a, nil
		}
		if tries == len(levelWaits) {
			return nil, fmt.Errorf("cannot load the room's level from %s: %w", server, err)
		}
		select {
		case <-time.After(levelWaits[tries]):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (o *Options) tryLevel(ctx context.Context, info wire.Level, server string) (*asset.Asset, error) {
	select {
	case fetching <- struct{}{}:
		defer func() { <-fetching }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if a := fetched.Find(info.ID); a != nil {
		return a, nil
	}
	data, err := o.getLevel(ctx, info, server)
	if err != nil {
		return nil, err
	}
	a, err := asset.Open(info, data)
	if err != nil {
		return nil, err
	}
	return fetched.Add(a), nil
}

func (o *Options) getLevel(ctx context.Context, info wire.Level, server string) ([]byte, error) {
	address, err := url.Parse(server)
	if err != nil {
		return nil, err
	}
	query := address.Query()
	query.Set(wire.LevelParameter, info.ID)
	address.Scheme, address.RawQuery = strings.Replace(address.Scheme, "ws", "http", 1), query.Encode()

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(joinSilence, func() { cancel(errors.New("the server has gone silent")) })
	defer silence.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	if o.Header != nil {
		request.Header = o.Header.Clone()
		request.Host = o.Header.Get("Host")
	}
	client := http.Client{Transport: &http.Transport{TLSClientConfig: o.TLS, DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	return io.ReadAll(io.LimitReader(watched{response.Body, silence}, int64(info.Size)+1))
}

// A watched reader puts a timer off whenever it is read.
type watched struct {
	io.Reader
	silence *time.Timer
}

func (w watched) Read(p []byte) (int, error) {
	w.silence.Reset(joinSilence)
	return w.Reader.Read(p)
}
