package net

import (
	"io"
	"runtime"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// echoRound has each client send a message and read the room's echo of it.
type echoRound struct {
	*rig
	clients []*websocket.Conn
	room    []*Socket
	msg     []byte
	echo    []byte
}

func newEchoRound(t testing.TB, path string, clients int) *echoRound {
	r := newRig(t, path, Config{MessagesPerSecond: 1e8, BytesPerSecond: 2e9, SilenceTimeout: pingsPerTimeout * time.Hour})
	r.Poll() // starts the real clock
	e := &echoRound{rig: r, msg: frame(whole, text(100)), echo: make([]byte, 102)}
	for range clients {
		client, s := r.join()
		r.must(client.NetConn().SetDeadline(time.Time{}))
		e.clients, e.room = append(e.clients, client), append(e.room, s)
	}
	return e
}

func (e *echoRound) run() {
	for _, client := range e.clients {
		if _, err := client.NetConn().Write(e.msg); err != nil {
			e.Fatal(err)
		}
	}
	for waiting := len(e.room); waiting > 0; runtime.Gosched() {
		e.Poll()
		for _, s := range e.room {
			if msg, ok := s.Receive(); ok {
				s.Send(msg)
				waiting--
			}
		}
		e.Flush()
	}
	for _, client := range e.clients {
		if _, err := io.ReadFull(client.NetConn(), e.echo); err != nil {
			e.Fatal(err)
		}
	}
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	for _, path := range []string{"plain", "wrapped"} {
		t.Run(path, func(t *testing.T) {
			e := newEchoRound(t, path, 1)
			client, reply, pinged := e.clients[0].NetConn(), frame(pong, ""), make([]byte, 2)
			allocs := testing.AllocsPerRun(20, func() {
				e.run()
				e.tick(time.Hour)
				_, err := io.ReadFull(client, pinged)
				if err == nil {
					_, err = client.Write(reply)
				}
				if err != nil || pinged[0] != ping {
					t.Fatalf("read %x, %v; want a ping", pinged, err)
				}
			})
			if allocs != 0 {
				t.Errorf("%v allocations for a message each way, a ping and a pong", allocs)
			}
		})
	}
}

// BenchmarkEcho times a round of 100 clients, their own system calls included.
// On Linux "plain" is the fast path; "wrapped" is always the portable one.
func BenchmarkEcho(b *testing.B) {
	for _, path := range []string{"plain", "wrapped"} {
		b.Run(path, func(b *testing.B) {
			e := newEchoRound(b, path, 100)
			e.run()
			b.ReportAllocs()
			for b.Loop() {
				e.run()
			}
		})
	}
}

// BenchmarkIdle reports the heap and stacks that a connection holds, as what is
// freed when the server's ends close.
func BenchmarkIdle(b *testing.B) {
	inUse := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc + m.StackInuse)
	}
	for _, path := range []string{"plain", "wrapped"} {
		b.Run(path, func(b *testing.B) {
			const count = 400
			r := newRig(b, path, Config{})
			for range count {
				client, _, err := r.dial(nil, subprotocol)
				r.must(err)
				b.Cleanup(func() { client.Close() })
				r.write(client, frame(whole, text(100)))
				s := <-r.upgraded
				hello, err := s.ReadFirst(b.Context())
				r.must(err)
				r.Add(s)
				s.Send(hello)
			}
			for b.Loop() {
				r.Poll()
				r.Flush()
			}
			held := inUse()
			for _, s := range r.sockets {
				s.Close(1006, "")
				r.awaitEnd(s)
			}
			r.Close()
			b.ReportMetric((held-inUse())/count, "B/socket")
		})
	}
}

func TestOnArrivalTellsOfAMessageAndOfTheEndWithNoPoll(t *testing.T) {
	eachPath(t, Config{}, func(r *rig) {
		arrivals := make(chan struct{}, 8)
		r.OnArrival = func() { arrivals <- struct{}{} }
		await := func(what string) {
			select {
			case <-arrivals:
			case <-time.After(patience):
				r.Fatalf("nothing told of %s", what)
			}
		}
		client, s := r.connect()
		r.Add(s)
		r.must(client.WriteMessage(websocket.BinaryMessage, []byte("e4")))
		await("the message")
		if msg, _ := s.Receive(); string(msg) != "e4" {
			r.Errorf("received %q", msg)
		}
		r.must(client.Close())
		await("the end")
		if code, _ := s.Closed(); code != websocket.CloseAbnormalClosure {
			r.Errorf("the close code is %d", code)
		}
	})
}
