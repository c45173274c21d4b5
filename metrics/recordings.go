package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/umpire/umpire/internal/archive"
)

var (
	recordingsBytes   = gauge("umpire_recordings_bytes", "The size of the recordings on disk.")
	recordingsFiles   = gauge("umpire_recordings_files", "The recordings on disk.")
	recordingsStopped = counter("umpire_recordings_stopped_total", "Rooms whose recording a slow or full disk cut short.")
)

func collectRecordings(out chan<- prometheus.Metric, f *archive.Figures) {
	if f == nil {
		return
	}
	out <- recordingsBytes(float64(f.Bytes))
	out <- recordingsFiles(float64(f.Files))
	out <- recordingsStopped(float64(f.Stopped))
}
