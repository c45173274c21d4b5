package umpire

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync/atomic"
	"time"
)

// Handle adds a route of the game's own to what [Server.ListenAndServe] serves. The pattern is an
// [http.ServeMux]'s, such as "GET /api/scores/{season}", without Config.Prefix. A route comes
// before the game's files and after the server's own paths, which no wildcard matches.
//
// Like a ServeMux, it panics if the pattern is malformed or conflicts with another. It also
// panics if the pattern names /healthz, /readyz, or [Mount] or a path below it.
//
// Routes are served throughout a drain. Their last requests then have until its
// deadline to finish, and at least 5 s unless the drain is shorter, before their contexts end.
func (s *Server) Handle(pattern string, handler http.Handler) {
	if handler == nil {
		panic(fmt.Sprintf("umpire: the route %q has no handler", pattern))
	}
	_, below, _ := strings.Cut(pattern, "/") // a method and a host have no slash
	if unescaped, err := url.PathUnescape(below); err == nil && isServersPath("/"+unescaped) {
		panic(fmt.Sprintf("umpire: the route %q would never be served, since %s, /healthz and /readyz are the server's: choose another path", pattern, Mount))
	}
	s.own.mux.Handle(pattern, route{handler})
	s.own.used.Store(true)
}

// HandleFunc is [Server.Handle] for a function.
func (s *Server) HandleFunc(pattern string, handler func(http.ResponseWriter, *http.Request)) {
	if handler == nil {
		s.Handle(pattern, nil)
	}
	s.Handle(pattern, http.HandlerFunc(handler))
}

// isServersPath reports whether ListenAndServe gives a path to Server.ServeHTTP.
func isServersPath(p string) bool {
	p = path.Clean(p)
	return strings.HasPrefix(p+"/", Mount+"/") || p == "/healthz" || p == "/readyz"
}

// ownRoutes are the routes that a game has added.
type ownRoutes struct {
	mux     http.ServeMux
	used    atomic.Bool
	running atomic.Int64 // requests
}

// A route is a game's handler, as opposed to one that a ServeMux makes up to redirect or refuse.
type route struct{ http.Handler }

// serve answers a request if it is for a route, and reports whether it was.
func (o *ownRoutes) serve(w http.ResponseWriter, r *http.Request) bool {
	handler, pattern := o.mux.Handler(r)
	if _, matched := handler.(route); matched {
		o.running.Add(1)
		defer o.running.Add(-1)
		o.mux.ServeHTTP(w, r) // which fills in the path's values
		return true
	}
	if pattern == "" || r.URL.Path != path.Clean(r.URL.Path) {
		return false
	}
	// The path lacks only its last slash. The mux's own redirect is absolute, and would lead out of a proxy's prefix.
	target := url.URL{Path: "./" + path.Base(r.URL.Path) + "/", RawQuery: r.URL.RawQuery}
	w.Header().Set("Location", target.String())
	w.WriteHeader(http.StatusTemporaryRedirect)
	return true
}

// finish closes web's listener, and waits for its requests until ctx has ended and the least time has passed.
func (o *ownRoutes) finish(ctx context.Context, least time.Duration, web *http.Server, log *slog.Logger) {
	if !o.used.Load() {
		return // a file's download is not worth holding up a deploy
	}
	grace, cancel := context.WithTimeout(context.Background(), least)
	defer cancel()
	if web.Shutdown(ctx) == nil || web.Shutdown(grace) == nil {
		return
	}
	if running := o.running.Load(); running > 0 {
		log.Warn("the drain ended before some requests to the game's routes did", "requests", running)
	}
}
