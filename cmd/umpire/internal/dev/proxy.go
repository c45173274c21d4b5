package dev

import (
	"bytes"
	"context"
	_ "embed" // for overlay
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire/internal/link"
)

// A game serves no path that starts with a dot, so these hide nothing of its own.
const (
	overlayPath = "/.umpire/dev.js"
	statusPath  = "/.umpire/status"
)

const (
	// maxPageError bounds a page's message, in bytes. The overlay sends less.
	maxPageError = 256 << 10
	fetchTimeout = 2 * time.Second
)

//go:embed web/overlay.bundle.js
var overlay []byte

// A status is what pages are told. The zero status means that a game is on its way.
type status struct {
	Build   string  `json:"build"`   // names the game that runs, if one does
	Failure problem `json:"failure"` // why the game is not running, or is out of date
	Fault   problem `json:"fault"`   // its latest
	Faults  int     `json:"faults"`  // so that a page shows only those since it was served
	target  string  // the game's address
}

// A proxy keeps one address in front of a game that comes and goes.
type proxy struct {
	link      link.Profile
	sources   sources
	transport http.Transport

	mu      sync.Mutex
	status  status
	changed chan struct{} // closed when status is replaced
}

func newProxy(l link.Profile, s sources) *proxy {
	return &proxy{link: l, sources: s, transport: http.Transport{DisableCompression: true, DisableKeepAlives: true}, changed: make(chan struct{})}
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
			return p.amend(response, now)
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { unavailable(w) },
	}).ServeHTTP(w, r)
}

// scriptTag is for a plain script, which runs before any of the page's own can fail. It takes no line, so theirs keep their numbers.
func scriptTag(now status) string {
	return fmt.Sprintf(`<script src="%s?build=%s&amp;faults=%d"></script>`, overlayPath, now.Build, now.Faults)
}

// doctype matches what must stay at the start of a page, which may be nothing.
var doctype = regexp.MustCompile(`(?is)^\x{FEFF}?((\s|<!--.*?-->)*<!doctype[^>]*>)?`)

// unavailable serves a page that shows why there is no game, and reloads when there is one.
func unavailable(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusServiceUnavailable)
	fmt.Fprint(w, "<!doctype html><title>umpire dev</title><p>The game is not running.</p>", scriptTag(status{}))
}

// amend puts the simulated link under a socket, and the overlay in a page.
func (p *proxy) amend(response *http.Response, now status) error {
	if response.StatusCode == http.StatusSwitchingProtocols {
		if socket, ok := response.Body.(io.ReadWriteCloser); ok && p.link != (link.Profile{}) {
			response.Body = delay(socket, p.link)
		}
		return nil
	}
	response.Header.Set("Cache-Control", "no-store")
	if response.StatusCode != http.StatusOK || response.Header.Get("Content-Encoding") != "" ||
		!strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		return nil
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	page = slices.Insert(page, len(doctype.Find(page)), []byte(scriptTag(now))...)
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(page)), -1
	response.Header.Del("Content-Length")
	return err
}

// serveStatus tells a page of each status, and explains the errors that it sends.
// It uses a WebSocket, because a browser would hold only six event streams, and players open more tabs.
func (p *proxy) serveStatus(w http.ResponseWriter, r *http.Request) {
	socket, err := new(websocket.Upgrader).Upgrade(w, r, nil) // which refuses other origins
	if err != nil {
		return
	}
	defer socket.Close()
	socket.SetReadLimit(maxPageError)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	thrown := make(chan pageError)
	go func() {
		defer cancel()
		for {
			var e pageError
			if socket.ReadJSON(&e) != nil {
				return
			}
			select {
			case thrown <- e:
			case <-ctx.Done():
			}
		}
	}()
	now, changed := p.get()
	served := func(path string) []byte { return p.fetch(ctx, now.target, path) }
	for err = socket.WriteJSON(map[string]status{"status": now}); err == nil; {
		select {
		case <-changed:
			now, changed = p.get()
			err = socket.WriteJSON(map[string]status{"status": now})
		case e := <-thrown:
			err = socket.WriteJSON(map[string]problem{"explained": p.sources.ofPage(e, served)})
		case <-ctx.Done():
			return
		}
	}
}

// fetch returns what the game at target serves at a path, or nil. It follows no redirect.
func (p *proxy) fetch(ctx context.Context, target, path string) []byte {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	request := &http.Request{URL: &url.URL{Scheme: "http", Host: target, Path: path}, Header: http.Header{}}
	response, err := p.transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return nil
	}
	return content
}
