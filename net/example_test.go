package net_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire/net"
)

func Example() {
	upgrader, err := net.NewUpgrader(net.Config{Origins: []string{"localhost:5173"}})
	if err != nil {
		log.Fatal(err)
	}
	joins := make(chan *net.Socket, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket, err := upgrader.Upgrade(w, r)
		if err != nil {
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
		defer cancel()
		if _, err := socket.ReadFirst(ctx); err != nil {
			socket.Close(4000, "no hello")
			return
		}
		joins <- socket
	}))
	defer server.Close()
	go play("ws"+strings.TrimPrefix(server.URL, "http"), "hello", "jump")

	// The room's goroutine. It ticks slowly, and between ticks it wakes for messages.
	arrived, ticks := make(chan struct{}, 1), time.Tick(time.Second/4)
	poller := net.Poller{OnArrival: func() {
		select {
		case arrived <- struct{}{}:
		default:
		}
	}}
	defer poller.Close()
	socket := <-joins
	poller.Add(socket)
	for {
		select {
		case <-ticks:
		case <-arrived:
		}
		poller.Poll()
		for msg, ok := socket.Receive(); ok; msg, ok = socket.Receive() {
			fmt.Printf("%s\n", msg)
			socket.Send(msg)
		}
		poller.Flush()
		if code, closed := socket.Closed(); closed {
			fmt.Println("closed with", code)
			return
		}
	}
	// Output:
	// jump
	// closed with 1000
}

// play sends messages, waits for one answer and leaves.
func play(url string, messages ...string) {
	dialer := websocket.Dialer{Subprotocols: []string{"umpire"}}
	conn, _, err := dialer.Dial(url, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	for _, msg := range messages {
		_ = conn.WriteMessage(websocket.BinaryMessage, []byte(msg))
	}
	_, _, _ = conn.ReadMessage()
	_ = conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(1000, ""))
}

// A server fills in the limits from umpire.Limits, and reports the traffic as metrics.
func ExampleUpgrader() {
	upgrader, err := net.NewUpgrader(net.Config{
		Origins:           []string{"https://example.com"},
		MaxMessageBytes:   1024,
		MessagesPerSecond: 60,
		BytesPerSecond:    4096,
		Burst:             time.Second,
		MaxUnsentBytes:    1 << 20,
		SilenceTimeout:    10 * time.Second,
		CloseTimeout:      time.Second,
	})
	if err != nil {
		log.Fatal(err)
	}
	foreign := httptest.NewRequest(http.MethodGet, "http://localhost/", nil)
	foreign.Header.Set("Origin", "https://example.org")
	fmt.Println("another site is allowed:", upgrader.Allows(foreign))

	answered := make(chan bool)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket, err := upgrader.Upgrade(w, r)
		if err != nil {
			return
		}
		socket.AfterEnd(func() { answered <- socket.Answered(1000) })
		if hello, err := socket.ReadFirst(r.Context()); err == nil {
			socket.Send(hello)
		}
		socket.Close(1000, "")
	}))
	defer server.Close()
	play("ws"+strings.TrimPrefix(server.URL, "http"), "hello")
	fmt.Println("closed cleanly:", <-answered)

	traffic := upgrader.Traffic()
	fmt.Println("messages:", traffic.MessagesIn, traffic.MessagesOut)
	fmt.Println("bytes include framing:", traffic.BytesIn > 5, traffic.BytesOut > 5)
	// Output:
	// another site is allowed: false
	// closed cleanly: true
	// messages: 1 1
	// bytes include framing: true true
}
