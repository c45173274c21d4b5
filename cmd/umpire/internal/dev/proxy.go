package dev

import (
	"context"
	_ "embed" // for overlay
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire/internal/link"
)

// A game serves no path that starts with a dot, so these hide nothing of its own.
const (
	overlayPath = "/.umpire/dev.js"
	statusPath  = "/.umpire/status"
)

//go:embed web/overlay.bundle.js
var overlay []byte

// A status is what pages are told. The zero status means that a game is on its way.
type status struct {
	Build  string `json:"build"` // names the game that runs, if one does
	Title  string `json:"title"`
	Error  string `json:"error"`
	target string // the game's address
}

// A proxy keeps one address in front of a game that comes and goes.
type proxy struct {
	link      link.Profile
	transport http.Transport

	mu      sync.Mutex
	status  status
	changed chan struct{} // closed when status is replaced
}

func newProxy(l link.Profile) *proxy {
	return &proxy{link: l, transport: http.Transport{DisableCompression: true, DisableKeepAlives: true}, changed: make(chan struct{})}
}

func (p *proxy) set(s status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.changed)
	p.status, p.changed = s, make(chan struct{})
}

func (p *proxy) get() (status, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.status, p.changed
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case overlayPath:
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		w.Write(overlay) //nolint:errcheck // the page has gone
		return
	case statusPath:
		p.serveStatus(w, r)
		return
	}
	now, changed := p.get()
	for ; now == (status{}); now, changed = p.get() {
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
	if now.target == "" {
		unavailable(w)
		return
	}
	(&httputil.ReverseProxy{
		Transport: &p.transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			// Host stays as the browser sent it, for the game's check of origins.
			r.Out.URL.Scheme, r.Out.URL.Host = "http", now.target
			for _, name := range []string{"Accept-Encoding", "If-None-Match", "If-Modified-Since"} {
				r.Out.Header.Del(name)
			}
		},
		ModifyResponse: func(response *http.Response) error {
			p.amend(response, now.Build)
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { unavailable(w) },
	}).ServeHTTP(w, r)
}

func scriptTag(build string) string {
	return fmt.Sprintf(`<script type="module" src="%s?build=%s"></script>`, overlayPath, build)
}

// unavailable serves a page that shows why there is no game, and reloads when there is one.
func unavailable(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusServiceUnavailable)
	fmt.Fprint(w, "<!doctype html><title>umpire dev</title><p>The game is not running.</p>", scriptTag(""))
}

// amend puts the simulated link under a socket, and the overlay in a page.
func (p *proxy) amend(response *http.Response, build string) {
	if response.StatusCode == http.StatusSwitchingProtocols {
		if socket, ok := response.Body.(io.ReadWriteCloser); ok && p.link != (link.Profile{}) {
			response.Body = delay(socket, p.link)
		}
		return
	}
	response.Header.Set("Cache-Control", "no-store")
	if response.StatusCode == http.StatusOK && response.Header.Get("Content-Encoding") == "" &&
		strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		// Browsers put whatever follows the end of a page in its body.
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(response.Body, strings.NewReader(scriptTag(build))), response.Body}
		response.ContentLength = -1
		response.Header.Del("Content-Length")
	}
}

// serveStatus uses a WebSocket, because a browser would hold only six event streams, and players open more tabs.
func (p *proxy) serveStatus(w http.ResponseWriter, r *http.Request) {
	socket, err := new(websocket.Upgrader).Upgrade(w, r, nil) // which refuses other origins
	if err != nil {
		return
	}
	defer socket.Close()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	go func() {
		defer cancel()
		_, _, _ = socket.NextReader() // a page sends nothing but its close
	}()
	for {
		now, changed := p.get()
		if socket.WriteJSON(now) != nil {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}
