package inspector

import (
	"context"
	"net/http"
)

// ShowRecordings has a handler answer for /api/recordings and what is under it, behind the guards. It comes before Serve.
func (in *Inspector) ShowRecordings(handler http.Handler) { in.recordings = handler }

// ServeRecordings is Serve for a process that has recordings and no server.
func (in *Inspector) ServeRecordings(ctx context.Context) {
	in.serve(ctx, map[string]http.HandlerFunc{
		"GET /api/server": func(w http.ResponseWriter, _ *http.Request) { reply(w, object{"filesOnly": true}) },
	})
}

func (in *Inspector) serveRecordings(w http.ResponseWriter, r *http.Request) {
	if in.recordings == nil {
		http.Error(w, "this server records nothing: set Config.Recording, -record or RECORD_DIR", http.StatusNotFound)
		return
	}
	in.recordings.ServeHTTP(w, r)
}
