package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/umpire/umpire/internal/inspector"
)

var (
	queuePlayers = gauge("umpire_queue_players", "Players on this server who wait for a match.", "queue")
	queueLongest = gauge("umpire_queue_longest_wait_seconds", "The longest that one of those has waited.", "queue")
	queueSeats   = gauge("umpire_queue_free_seats", "Seats that this server's matches offer for backfill.", "queue")
	queueMatched = counter("umpire_queue_matched_total", "Players on this server who were offered a match.", "queue")
	queueWaited  = counter("umpire_queue_wait_seconds_total", "The time that those had waited.", "queue")
	queueMatches = counter("umpire_queue_matches_total", "Matches that this server has made for the cluster.", "queue")
	queuePasses  = prometheus.NewDesc("umpire_queue_pass_seconds", "The time that one pass over all queues takes.", nil, nil)
)

func collectQueues(out chan<- prometheus.Metric, all inspector.Queues) {
	for name, q := range all.ByName {
		out <- queuePlayers(float64(q.Waiting), name)
		out <- queueLongest(q.LongestSeconds, name)
		out <- queueSeats(float64(q.FreeSeats), name)
		out <- queueMatched(float64(q.Matched), name)
		out <- queueWaited(q.WaitSeconds, name)
		out <- queueMatches(float64(q.Matches), name)
	}
	if all.Passes > 0 {
		buckets := map[float64]uint64{}
		for bound, count := range all.PassesWithin {
			buckets[bound.Seconds()] = count
		}
		out <- prometheus.MustNewConstHistogram(queuePasses, all.Passes, all.PassTime.Seconds(), buckets)
	}
}
