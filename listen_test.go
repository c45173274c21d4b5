//go:build unix

package umpire_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

const listenVariable, limitsVariable = "UMPIRE_TEST_LISTEN", "UMPIRE_TEST_LIMITS"

// The test binary doubles as a game, so that signals go to a process of their own.
func init() {
	addr := os.Getenv(listenVariable)
	if addr == "" {
		return
	}
	files := fstest.MapFS{"index.html": {Data: []byte("<h1>Duel</h1>")}, "rules/index.html": {Data: []byte("<h1>Rules</h1>")}, ".env": {Data: []byte("KEY=1")}}
	config := umpire.Config{DrainTimeout: time.Hour}
	addr, err := config.ParseFlags(flag.CommandLine, []string{"-addr", addr})
	if err := errors.Join(err, json.Unmarshal([]byte(os.Getenv(limitsVariable)), &config.Limits)); err != nil {
		panic(err)
	}
	if err := umpire.ListenAndServe(context.Background(), addr, files, config, servertest.NewStage("duel", 2).Type); err != nil {
		panic(err)
	}
	os.Exit(0)
}

type process struct {
	*os.Process
	url    string
	exited chan error
}

func start(t *testing.T, addr string, limits umpire.Limits) process {
	encoded, _ := json.Marshal(limits)
	command := exec.CommandContext(t.Context(), os.Args[0])
	command.Env = append(os.Environ(), listenVariable+"="+addr, limitsVariable+"="+string(encoded), "GORACE=atexit_sleep_ms=0")
	output, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(output).ReadString('\n')
	p := process{command.Process, strings.TrimSpace(strings.TrimPrefix(line, "Serving at ")), make(chan error, 1)}
	go func() { p.exited <- command.Wait() }()
	return p
}

func launch(t *testing.T, addr string) (process, *servertest.Peer) {
	p := start(t, addr, umpire.Limits{})
	return p, servertest.Connect(t, servertest.Dialer, p.url+umpire.Mount).Hello(wire.Hello{}).WantSeat()
}

func (p process) signal(t *testing.T, signal os.Signal) {
	if err := p.Signal(signal); err != nil {
		t.Fatal(err)
	}
}

func (p process) wantExit(t *testing.T) {
	if err := servertest.Await(t, "the process to exit", p.exited); err != nil {
		t.Error(err)
	}
}

func TestListenAndServeDrainsOnSIGTERM(t *testing.T) {
	server, player := launch(t, "0")
	if !strings.HasPrefix(server.url, "http://localhost:") {
		t.Errorf("a bare port serves at %s", server.url)
	}
	for path, want := range map[string]string{"/": "<h1>Duel", "/.env": "404", "/healthz": "ok", "/readyz": "ready", "/umpire/rooms": `[{"id"`} {
		if _, body := servertest.Get(t, server.url+path); !strings.HasPrefix(body, want) {
			t.Errorf("%s is %q", path, body)
		}
	}
	server.signal(t, syscall.SIGTERM)
	servertest.Await(t, "the notice", player.Notices)
	if response, _ := servertest.Get(t, server.url+"/readyz"); response.StatusCode != http.StatusServiceUnavailable {
		t.Errorf("readyz is %s", response.Status)
	}
	player.WantPlaying()
	player.Leave()
	server.wantExit(t)
}

func TestASecondSignalOrAnInterruptCutsTheDrainShort(t *testing.T) {
	for _, signals := range [][]os.Signal{{os.Interrupt}, {syscall.SIGTERM, syscall.SIGTERM}} {
		server, player := launch(t, "127.0.0.1:0")
		server.signal(t, signals[0])
		if len(signals) > 1 {
			servertest.Await(t, "the notice", player.Notices)
			server.signal(t, signals[1])
		}
		player.WantClosed(wire.CloseShutdown, "stopping")
		server.wantExit(t)
	}
}

func TestListenAndServeNamesABadAddress(t *testing.T) {
	err := umpire.ListenAndServe(t.Context(), "localhost", nil, umpire.Config{}, servertest.NewStage("duel", 2).Type)
	if err == nil || !strings.Contains(err.Error(), `cannot listen on "localhost"`) {
		t.Errorf("got %v", err)
	}
}

func TestListenAndServeBoundsConnectionsAndRequests(t *testing.T) {
	for name, c := range map[string]struct {
		limits  umpire.Limits
		others  int // connections that are open already
		request string
		reply   string // before the connection ends
	}{
		"a connection too many": {limits: umpire.Limits{Connections: 2, Handshake: time.Hour}, others: 2},
		"no request in time":    {limits: umpire.Limits{Handshake: 20 * time.Millisecond}},
		"a huge header": {
			request: "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nCookie: " + strings.Repeat("x", 80<<10) + "\r\n\r\n",
			reply:   "HTTP/1.1 431",
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := start(t, "127.0.0.1:0", c.limits)
			t.Cleanup(func() { _ = servertest.Await(t, "the process to exit", server.exited) }) // the end of the test's context kills it
			var conn net.Conn
			for range c.others + 1 {
				opened, err := net.Dial("tcp", strings.TrimPrefix(server.url, "http://"))
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(func() { _ = opened.Close() })
				conn = opened
			}
			_ = conn.SetDeadline(time.Now().Add(servertest.Patience))
			_, _ = io.WriteString(conn, c.request) // the refusal may come first
			reply, err := io.ReadAll(conn)
			if errors.Is(err, os.ErrDeadlineExceeded) || !strings.HasPrefix(string(reply), c.reply) {
				t.Errorf("got %.40q, %v", reply, err)
			}
		})
	}
}
