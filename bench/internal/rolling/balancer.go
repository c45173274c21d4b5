package rolling

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/umpire/umpire"
)

// checkGap is how often the balancer asks each node whether it is ready. In between, it may send a client to one that is stopping.
const checkGap = 500 * time.Millisecond

// A balancer passes each connection to the next node that was ready, and that takes it.
type balancer struct {
	listener net.Listener
	addrs    []string
	ready    []atomic.Bool
	turn     atomic.Uint64
}

// balance runs a balancer until ctx ends, and returns where players join.
func balance(ctx context.Context, addrs []string) (url string, err error) {
	b := &balancer{addrs: addrs, ready: make([]atomic.Bool, len(addrs))}
	b.listener, err = net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	context.AfterFunc(ctx, func() { _ = b.listener.Close() })
	for i := range addrs {
		b.ready[i].Store(true)
		go b.check(ctx, i)
	}
	go func() {
		for conn, err := b.listener.Accept(); err == nil; conn, err = b.listener.Accept() {
			go b.pass(conn)
		}
	}()
	return "http://" + b.listener.Addr().String() + umpire.Mount, nil
}

func (b *balancer) check(ctx context.Context, node int) {
	client := http.Client{Timeout: 5 * time.Second}
	for ; ctx.Err() == nil; time.Sleep(checkGap) {
		response, err := client.Get("http://" + b.addrs[node] + "/readyz")
		if err == nil {
			_ = response.Body.Close()
		}
		b.ready[node].Store(err == nil && response.StatusCode == http.StatusOK)
	}
}

func (b *balancer) pass(client net.Conn) {
	defer client.Close()
	first := int(b.turn.Add(1))
	for i := range b.addrs {
		node := (first + i) % len(b.addrs)
		if !b.ready[node].Load() {
			continue
		}
		server, err := net.Dial("tcp", b.addrs[node])
		if err != nil {
			continue
		}
		go func() {
			_, _ = io.Copy(server, client) // either end may be cut
			_ = server.Close()
		}()
		_, _ = io.Copy(client, server)
		return
	}
}
