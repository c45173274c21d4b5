package umpire

import (
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/asset"
	"github.com/umpire/umpire/internal/site"
	"github.com/umpire/umpire/internal/wire"
)

// modules serves each of the SDK's entry points, by its file's name.
var modules = func() map[string]http.Handler {
	handlers := map[string]http.Handler{}
	// The pattern is valid, and embedded files can always be read.
	names, _ := fs.Glob(client.Files, "dist/*.js")
	for _, name := range names {
		contents, _ := client.Files.ReadFile(name)
		handlers[path.Base(name)] = site.File(path.Base(name), contents)
	}
	return handlers
}()

// ServeHTTP serves the WebSocket at whatever path the server is mounted on, and
// these below it, with or without http.StripPrefix:
//
//	umpire.js     the browser SDK
//	NAME.js       its other entry points, such as status.js, follow.js and plugins.js
//	?level=HASH   a room's level, at the socket's own path
//	rooms?type=T  the public rooms, as JSON
//	healthz       200 while the process runs
//	readyz        200 while it takes new players, and 503 once it drains
//
// A WebSocket does not follow redirects, so give a mux both "/umpire" and "/umpire/".
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		s.gate.ServeHTTP(w, r)
		return
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "only GET and HEAD are served here", http.StatusMethodNotAllowed)
		return
	}
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Add("Vary", "Origin")
	if origin := r.Header.Get("Origin"); origin != "" && s.upgrader.Allows(r) {
		w.Header().Set("Access-Control-Allow-Origin", origin)
	}

	name := path.Base(r.URL.Path)
	if module := modules[name]; module != nil {
		s.unlessDraining(module).ServeHTTP(w, r)
		return
	}
	switch name {
	case "rooms":
		s.listing.ServeHTTP(w, r)
	case "healthz":
		fmt.Fprintln(w, "ok")
	case "readyz":
		if !s.rooms.Ready() {
			http.Error(w, "draining", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	default:
		if id := r.URL.Query().Get(wire.LevelParameter); id != "" {
			serveLevel(w, r, id)
			return
		}
		http.Error(w, "this path takes a WebSocket, and has umpire.js, the SDK's other modules, rooms, healthz and readyz below it; "+
			"a proxy must pass on the Upgrade and Connection headers", http.StatusNotFound)
	}
}

// serveLevel answers at the socket's own address, which is the one that every mux and proxy passes on. Any page may
// read a level, since one from another server of a cluster must, and only a welcome tells its hash.
func serveLevel(w http.ResponseWriter, r *http.Request, id string) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Del("Vary")
	if level := asset.Built.Find(id); level != nil {
		level.ServeHTTP(w, r)
	} else {
		http.Error(w, "this server has no such level", http.StatusNotFound)
	}
}

// routes returns all that ListenAndServe serves. It leaves no redirect to an
// http.ServeMux, whose absolute paths would lead out of a proxy's prefix.
func (s *Server) routes(files fs.FS) http.Handler {
	pages := http.NotFoundHandler()
	if files != nil {
		pages = s.unlessDraining(Files(files))
	}
	return site.Under(s.config.Prefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isServersPath(r.URL.Path) {
			s.ServeHTTP(w, r)
		} else if !s.own.serve(w, r) {
			pages.ServeHTTP(w, r)
		}
	}))
}

// failover is the request header with which a balancer says that it tries another server after a 503.
const failover = "Umpire-Failover"

// unlessDraining leaves a visitor's files to a server that will take the visitor, and so has the version
// to play. Where no balancer offers to ask another, a page that says why it waits is better than none.
func (s *Server) unlessDraining(files http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(failover) == "" || s.rooms.Ready() {
			files.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		http.Error(w, "The server is restarting. Try again in a few minutes.", http.StatusServiceUnavailable)
	})
}

// Files serves a game's files as ListenAndServe does, for a mux of your own. They are
// compressed, and cached by their content. It lists no folder and serves no dotfile.
func Files(files fs.FS) http.Handler { return site.Handler(files) }
