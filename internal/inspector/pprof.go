package inspector

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strconv"
	"time"
)

const longestProfile = 5 * time.Minute

func listProfiles(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, "profile?seconds=30\ntrace?seconds=1\n")
	for _, profile := range pprof.Profiles() {
		fmt.Fprintln(w, profile.Name())
	}
}

// serveProfile has the paths and parameters that "go tool pprof" and "go tool trace" expect.
func serveProfile(w http.ResponseWriter, r *http.Request) {
	switch name := r.PathValue("name"); name {
	case "profile":
		record(w, r, "30", pprof.StartCPUProfile, pprof.StopCPUProfile)
	case "trace":
		record(w, r, "1", trace.Start, trace.Stop)
	default:
		profile := pprof.Lookup(name)
		if profile == nil {
			http.Error(w, "there is no such profile; /debug/pprof/ lists them", http.StatusNotFound)
			return
		}
		if r.FormValue("seconds") != "" {
			http.Error(w, "this profile is a snapshot: take two, and compare them with pprof's -diff_base", http.StatusBadRequest)
			return
		}
		if r.FormValue("gc") == "1" {
			runtime.GC()
		}
		debug, _ := strconv.Atoi(r.FormValue("debug")) // 0, the binary format, unless it is a number
		if w.Header().Set("Content-Type", "application/octet-stream"); debug > 0 {
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		}
		_ = profile.WriteTo(w, debug) // a failed write means that the client has gone
	}
}

func record(w http.ResponseWriter, r *http.Request, defaultSeconds string, start func(io.Writer) error, stop func()) {
	length, err := time.ParseDuration(cmp.Or(r.FormValue("seconds"), defaultSeconds) + "s")
	if err != nil || length <= 0 || length > longestProfile {
		http.Error(w, fmt.Sprintf("seconds must be a positive number, up to %v", longestProfile.Seconds()), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	if err := start(w); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	defer stop()
	select {
	case <-time.After(length):
	case <-r.Context().Done():
	}
}
