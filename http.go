package umpire

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/umpire/umpire/client"
)

// maxListed bounds a listing, which starts with the fullest rooms.
const maxListed = 1000

// ServeHTTP serves the WebSocket at whatever path the server is mounted on, and
// these below it, with or without http.StripPrefix:
//
//	umpire.js     the browser SDK
//	rooms?type=T  the public rooms, as JSON
//	healthz       200 while the process runs
//	readyz        200 while it takes new players, and 503 once it drains
//
// A WebSocket does not follow redirects, so give a mux both "/umpire" and "/umpire/".
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		s.serveSocket(w, r)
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

	switch path.Base(r.URL.Path) {
	case "umpire.js":
		serveSDK(w, r)
	case "rooms":
		s.serveRooms(w, r)
	case "healthz":
		fmt.Fprintln(w, "ok")
	case "readyz":
		if !s.ready() {
			http.Error(w, "draining", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	default:
		http.Error(w, "this path takes a WebSocket, and has umpire.js, rooms, healthz and readyz below it; "+
			"a proxy must pass on the Upgrade and Connection headers", http.StatusNotFound)
	}
}

var sdkTag = sync.OnceValue(func() string { return fmt.Sprintf(`"%.12x"`, sha256.Sum256(client.Bundle)) })

var zippedSDK = sync.OnceValue(func() []byte {
	var zipped bytes.Buffer
	w, _ := gzip.NewWriterLevel(&zipped, gzip.BestCompression) // neither the level nor a buffer can fail
	_, _ = w.Write(client.Bundle)
	_ = w.Close()
	return zipped.Bytes()
})

func serveSDK(w http.ResponseWriter, r *http.Request) {
	body := client.Bundle
	if accepted := r.Header.Get("Accept-Encoding"); strings.Contains(accepted, "gzip") && !strings.Contains(accepted, "gzip;") {
		body = zippedSDK()
		w.Header().Set("Content-Encoding", "gzip")
	}
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	w.Header().Set("ETag", "W/"+sdkTag()) // weak, since it stands for both encodings
	w.Header().Add("Vary", "Accept-Encoding")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}

// A listed room is what anyone may know of a public one.
type listed struct {
	ID         string            `json:"id"`
	Type       string            `json:"type"`
	Players    int               `json:"players"`
	MaxPlayers int               `json:"maxPlayers"`
	Spectators int               `json:"spectators"`
	Locked     bool              `json:"locked"`
	Metadata   map[string]string `json:"metadata"`
}

// serveRooms lists the rooms of one type, or with none named, of all.
func (s *Server) serveRooms(w http.ResponseWriter, r *http.Request) {
	kinds := s.types
	if name := r.URL.Query().Get("type"); name != "" {
		kind, err := s.typeNamed(name)
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		kinds = map[string]*roomType{name: kind}
	}
	list := []listed{}
	for _, kind := range kinds {
		for _, room := range s.roomsOf(kind) {
			if room.Metadata == nil {
				room.Metadata = map[string]string{}
			}
			list = append(list, listed{room.ID, room.Type, room.Players, room.MaxPlayers, room.Spectators, room.Locked, room.Metadata})
		}
	}
	slices.SortFunc(list, func(a, b listed) int { return cmp.Or(cmp.Compare(b.Players, a.Players), cmp.Compare(a.ID, b.ID)) })
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(list[:min(len(list), maxListed)]) // a failed write means that the client has gone
}
