package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/umpire/umpire/internal/inspector"
)

var (
	storeUp      = gauge("umpire_store_up", "0 while the store is out of reach.")
	storeErrors  = counter("umpire_store_errors_total", "Loads, writes and renewals of saves that the store did not answer.")
	savesHeld    = gauge("umpire_saves_held", "Seats and named rooms whose saves this server holds.")
	savesWaiting = gauge("umpire_saves_waiting", "Changed saves that are not yet stored, and rooms whose updates have yet to run.")
	savesBytes   = gauge("umpire_saves_waiting_bytes", "The size of the changed saves that are not yet stored.")
	savesOldest  = gauge("umpire_saves_oldest_seconds", "The age of the oldest change that is not yet stored.")
	savesWrites  = counter("umpire_saves_writes_total", "Transactions that stored saves or scores.")
	savesLost    = counter("umpire_saves_lost_total", "Rooms whose last changes were dropped, because another server had taken over a save.")

	scoresWaiting = gauge("umpire_scores_waiting", "Scores that are not yet stored.")
	scoresRefused = counter("umpire_scores_refused_total", "Scores from outside rooms that were refused, because too many were waiting.")
)

func collectSaves(out chan<- prometheus.Metric, s *inspector.Saves) {
	if s == nil {
		return
	}
	out <- storeUp(oneIf(s.Up))
	out <- storeErrors(float64(s.Errors))
	out <- savesHeld(float64(s.Held))
	out <- savesWaiting(float64(s.Waiting))
	out <- savesBytes(float64(s.Bytes))
	out <- savesOldest(s.OldestSeconds)
	out <- savesWrites(float64(s.Writes))
	out <- savesLost(float64(s.Lost))
	out <- scoresWaiting(float64(s.Scores))
	out <- scoresRefused(float64(s.ScoresRefused))
}
