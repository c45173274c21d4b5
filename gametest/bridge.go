package gametest

import (
	"errors"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire/internal/link"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// bridgeFrames is how many frames a bridge holds in each direction, and so carries in a step.
	bridgeFrames = 128
	// inFlight is how many bytes a link holds for its client, as the kernels' buffers do. The server keeps the rest.
	inFlight = 256 << 10
)

// A bridge joins the server's end of a simulated link to a WebSocket in memory. Only
// the test's goroutine touches the link. Two others wait on the socket for it.
type bridge struct {
	socket   *websocket.Conn
	pipe     *link.Pipe
	model    *link.Model
	up, down chan frame
	done     chan struct{}   // closed with up
	pongs    []time.Duration // when each reaches the server
	greeted  bool            // the hello has crossed
	answered bool            // the client has replied to the server's close
}

type frame struct {
	opcode int
	data   []byte // of a close, its reason
	code   int    // of a close
}

func newBridge(socket *websocket.Conn, pipe *link.Pipe, model *link.Model) *bridge {
	b := &bridge{
		socket: socket, pipe: pipe, model: model,
		up: make(chan frame, bridgeFrames), down: make(chan frame, bridgeFrames), done: make(chan struct{}),
	}
	socket.SetCloseHandler(func(int, string) error { return nil }) // the reply has a link to cross
	socket.SetPingHandler(func(string) error {
		b.pass(frame{opcode: websocket.PingMessage})
		return nil
	})
	go b.read()
	go b.write()
	return b
}

func (b *bridge) read() {
	_, data, err := b.socket.ReadMessage()
	for ; err == nil; _, data, err = b.socket.ReadMessage() {
		b.pass(frame{opcode: websocket.BinaryMessage, data: data})
	}
	last := frame{opcode: websocket.CloseMessage, code: wire.CloseLost}
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		last.code, last.data = closed.Code, []byte(closed.Text)
	}
	b.pass(last)
}

func (b *bridge) pass(f frame) {
	select {
	case b.down <- f:
	case <-b.done:
	}
}

func (b *bridge) write() {
	for f := range b.up {
		_ = b.socket.WriteMessage(f.opcode, f.data) // the reader reports a broken socket
	}
	_ = b.socket.Close()
}

// carryUp gives the server what has crossed the link by now, and reports whether more may follow.
func (b *bridge) carryUp(now time.Duration) (open bool) {
	if code, _, seen := b.pipe.ClientClosed(); seen && !b.answered {
		b.answered = true
		b.pipe.ClientClose(code)
	}
	code, closed := b.pipe.Closed()
	if closed && code == wire.CloseLost {
		b.cut()
		return false
	}
	for len(b.up) < cap(b.up) {
		if len(b.pongs) > 0 && b.pongs[0] <= now {
			b.pongs = b.pongs[1:]
			b.up <- frame{opcode: websocket.PongMessage}
		} else if msg, ok := b.pipe.Receive(); ok {
			b.up <- frame{opcode: websocket.BinaryMessage, data: msg}
			b.settleHello()
		} else if code, closed := b.pipe.Closed(); closed && code != wire.CloseLost {
			b.up <- frame{opcode: websocket.CloseMessage, data: websocket.FormatCloseMessage(code, "")}
			b.end()
			return false
		} else {
			break
		}
	}
	return true
}

// settleHello lets the server act on a hello before it gets another's, so that their order is fixed.
func (b *bridge) settleHello() {
	if !b.greeted {
		b.greeted = true
		synctest.Wait()
	}
}

// carryDown puts what the server has written on the link. A browser answers pings whatever its page is doing.
func (b *bridge) carryDown(now time.Duration) {
	for range len(b.down) {
		if b.pipe.Unsent() >= inFlight {
			return
		}
		switch f := <-b.down; f.opcode {
		case websocket.PingMessage:
			b.pongs = append(b.pongs, b.model.Up(now, 0))
		case websocket.CloseMessage:
			b.pipe.Close(f.code, string(f.data))
		default:
			b.pipe.Send(f.data)
		}
	}
}

// cut ends the socket at once, with no word to the server.
func (b *bridge) cut() {
	_ = b.socket.Close()
	b.end()
	synctest.Wait()
}

func (b *bridge) end() {
	close(b.up)
	close(b.done)
}
