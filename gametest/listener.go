package gametest

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire/internal/wire"
)

// A listener is a net.Listener whose connections are in memory.
type listener struct {
	conns  chan net.Conn
	closed chan struct{}
}

func newListener() *listener {
	return &listener{conns: make(chan net.Conn), closed: make(chan struct{})}
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close is called once, by the http.Server.
func (l *listener) Close() error {
	close(l.closed)
	return nil
}

func (*listener) Addr() net.Addr { return &net.TCPAddr{} }

// dial opens a WebSocket from an address. That takes no simulated time.
func (l *listener) dial(url string, from netip.Addr, header http.Header) (*websocket.Conn, error) {
	dialer := websocket.Dialer{Subprotocols: []string{wire.Subprotocol}, NetDial: func(string, string) (net.Conn, error) {
		client, server := net.Pipe()
		select {
		case l.conns <- addressed{server, from}:
			return client, nil
		case <-l.closed:
			return nil, net.ErrClosed
		}
	}}
	socket, response, err := dialer.Dial(url, header)
	if response == nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if err != nil {
		why, _ := io.ReadAll(response.Body) // a buffer, which cannot fail
		return nil, fmt.Errorf("%s: %s", response.Status, strings.TrimSpace(string(why)))
	}
	return socket, nil
}

// An addressed connection says where it came from.
type addressed struct {
	net.Conn
	from netip.Addr
}

func (a addressed) RemoteAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.AddrPortFrom(a.from, 1))
}
