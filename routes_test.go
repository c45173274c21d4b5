package umpire_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/servertest"
)

func newRouted(t *testing.T, config umpire.Config) *umpire.Server {
	server, err := umpire.NewServer(config, game.Type{Name: "duel"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	return server
}

func accepts(addr string) bool {
	conn, err := net.Dial("tcp", addr)
	return err == nil && conn.Close() == nil
}

// listen runs ListenAndServe until drain is called or the test ends.
func listen(t *testing.T, server *umpire.Server) (addr string, drain func(), stopped chan error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	addr, stopped = free.Addr().String(), make(chan error, 1)
	_ = free.Close()
	ctx, drain := context.WithCancel(t.Context())
	go func() {
		stopped <- server.ListenAndServe(ctx, addr, fstest.MapFS{"index.html": {Data: []byte("page")}})
	}()
	servertest.Eventually(t, "the listener", func() bool { return accepts(addr) })
	return addr, drain, stopped
}

func TestAGamesRoutesAreServedBesideItsFilesAndUnderAPrefix(t *testing.T) {
	server := newRouted(t, umpire.Config{Prefix: "/games/duel"})
	echo := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.URL.RequestURI(), " ", r.PathValue("name"))
	}
	server.HandleFunc("GET /scores/{name}", echo)
	server.HandleFunc("GET /api/v1/", echo)
	server.HandleFunc("GET /{name}", echo)
	addr, _, _ := listen(t, server)
	for _, base := range []string{"", "/games/duel"} {
		for path, want := range map[string]string{
			"/scores/ann": "/scores/ann ann", "/bob": "/bob bob", "/api/v1?n=1": "/api/v1/?n=1 ",
			"/": "page", "/healthz": "ok\n", "/umpire/readyz": "ready\n", "/no/such": "404 page not found\n",
		} {
			response, body := servertest.Get(t, "http://"+addr+base+path)
			if body != want || !strings.HasPrefix(response.Request.URL.Path, base) {
				t.Errorf("%s%s led to %q at %s, want %q", base, path, body, response.Request.URL, want)
			}
		}
	}
}

func TestARouteOnTheServersOwnPathPanics(t *testing.T) {
	server := newRouted(t, umpire.Config{})
	for pattern, refused := range map[string]bool{
		"/healthz": true, "GET /readyz": true, "/umpire": true, "POST game.example/umpire/{rest...}": true, "/%75mpire/": true,
		"/umpires": false, "/api/healthz": false, "/": false,
	} {
		func() {
			defer func() {
				if cause := recover(); strings.Contains(fmt.Sprint(cause), pattern+`" would never be served`) != refused {
					t.Errorf("adding %q panicked with %v", pattern, cause)
				}
			}()
			server.Handle(pattern, http.NotFoundHandler())
		}()
	}
}

func TestADrainWaitsForARoutesRequest(t *testing.T) {
	server := newRouted(t, umpire.Config{DrainTimeout: time.Hour})
	began, finish, answer := make(chan bool, 1), make(chan bool), make(chan string, 1)
	server.HandleFunc("POST /buy", func(w http.ResponseWriter, _ *http.Request) {
		began <- true
		<-finish
		fmt.Fprint(w, "bought")
	})
	addr, drain, stopped := listen(t, server)
	go func() {
		response, err := http.Post("http://"+addr+"/buy", "", nil)
		if err != nil {
			answer <- err.Error()
			return
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		answer <- string(body)
	}()
	servertest.Await(t, "the request", began)
	drain()
	servertest.Eventually(t, "the listener to close", func() bool { return !accepts(addr) })
	close(finish)
	if got := servertest.Await(t, "the answer", answer); got != "bought" {
		t.Errorf("the answer is %q", got)
	}
	if err := servertest.Await(t, "the server to stop", stopped); err != nil {
		t.Error(err)
	}
}

func TestARouteThatNeverEndsIsCancelledAfterTheDrain(t *testing.T) {
	server := newRouted(t, umpire.Config{DrainTimeout: 20 * time.Millisecond})
	cancelled := make(chan bool, 1)
	server.HandleFunc("/stream", func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		cancelled <- true
	})
	addr, drain, stopped := listen(t, server)
	response, err := http.Get("http://" + addr + "/stream")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	drain()
	servertest.Await(t, "the request's context to end", cancelled)
	if err := servertest.Await(t, "the server to stop", stopped); err != nil {
		t.Error(err)
	}
}
