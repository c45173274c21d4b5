package umpire_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

func TestAnyMountWorks(t *testing.T) {
	s := servertest.Serve(t, umpire.Config{}, servertest.NewStage("duel", 8).Type)
	mux := http.NewServeMux()
	for mount, handler := range map[string]http.Handler{"/play/v2": s, "/stripped": http.StripPrefix("/stripped", s), "/rooms": s} {
		mux.Handle(mount, handler)
		mux.Handle(mount+"/", handler)
	}
	mux.Handle("/", s)
	web := httptest.NewServer(mux)
	defer web.Close()

	core, err := client.Files.ReadFile("dist/umpire.js")
	if err != nil {
		t.Fatal(err)
	}
	for _, mount := range []string{"/play/v2", "/stripped", "/rooms", ""} {
		url := web.URL + mount
		if _, rooms := servertest.Get(t, url+"/rooms?type=duel"); !strings.HasPrefix(rooms, "[") {
			t.Errorf("%s lists %q", mount, rooms)
		}
		servertest.Connect(t, servertest.Dialer, url).Hello(wire.Hello{}).WantSeat()
		servertest.Connect(t, servertest.Dialer, url+"/").Hello(wire.Hello{}).WantSeat()
		sdk, text := servertest.Get(t, url+"/umpire.js")
		if text != string(core) || !strings.HasPrefix(sdk.Header.Get("Content-Type"), "text/javascript") {
			t.Errorf("%s serves %d bytes of %s", mount, len(text), sdk.Header.Get("Content-Type"))
		}
		for path, want := range map[string]int{"/umpire.js": 304, "/status.js": 200, "/follow.js": 200, "/extrapolate.js": 200, "/plugins.js": 200, "/healthz": 200, "/readyz": 200, "/rooms?type=chess": 404, "/other": 404} {
			if got, _ := servertest.Get(t, url+path, "If-None-Match", sdk.Header.Get("ETag")); got.StatusCode != want {
				t.Errorf("%s%s: %s, want %d", mount, path, got.Status, want)
			}
		}
	}
}

func TestOrigins(t *testing.T) {
	s := servertest.Serve(t, umpire.Config{Origins: []string{"http://localhost:5173"}}, servertest.NewStage("duel", 8).Type)
	for origin, allowed := range map[string]bool{strings.TrimSuffix(s.URL, umpire.Mount): true, "http://localhost:5173": true, "https://other.example": false} {
		conn, response, err := servertest.Dialer.Dial(strings.Replace(s.URL, "http", "ws", 1), http.Header{"Origin": {origin}})
		if err == nil {
			conn.Close()
		}
		listing, _ := servertest.Get(t, s.URL+"/rooms", "Origin", origin)
		if refused, shared := response.StatusCode == http.StatusForbidden, listing.Header.Get("Access-Control-Allow-Origin") == origin; refused == allowed || shared != allowed {
			t.Errorf("%s: the socket got %s, and the listing is shared: %t", origin, response.Status, shared)
		}
	}
}

func TestARefusedOriginIsAWarningThatAFloodCannotRepeat(t *testing.T) {
	for _, config := range []umpire.Config{{}, {Directory: directory.Share(new(directory.Memory))}} {
		s := servertest.Serve(t, config, servertest.NewStage("duel", 8).Type)
		for range 30 {
			origin := "https://other.example/" + strings.Repeat("x", 1000)
			if config.Directory != nil { // it learns only from the hello that no other server sent the page
				s.Try(wire.Hello{}, "Origin", origin).WantClosed(wire.CloseUnauthorized, "")
			} else {
				servertest.Get(t, s.URL, "Origin", origin, "Upgrade", "websocket")
			}
		}
		s.AwaitLog("level=WARN", "origin=https://other.example/", "host=127.0.0.1:", "Config.Origins")
		if log := s.Log.String(); strings.Count(log, "level=WARN") > 15 || strings.Contains(log, strings.Repeat("x", 300)) {
			t.Errorf("the log has %d warnings in %d bytes", strings.Count(log, "level=WARN"), len(log))
		}
	}
}

func TestOnlyGetAndHeadAreServed(t *testing.T) {
	s := servertest.Serve(t, umpire.Config{}, servertest.NewStage("duel", 8).Type)
	for path, handler := range map[string]http.Handler{"/rooms": s, "/index.html": umpire.Files(fstest.MapFS{"index.html": {}})} {
		for method, want := range map[string]int{http.MethodGet: 200, http.MethodHead: 200, http.MethodPost: 405, http.MethodDelete: 405} {
			reply := httptest.NewRecorder()
			handler.ServeHTTP(reply, httptest.NewRequest(method, path, nil))
			if reply.Code != want {
				t.Errorf("%s %s: %d, want %d", method, path, reply.Code, want)
			}
		}
	}
}
