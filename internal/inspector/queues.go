package inspector

import (
	"net/http"
	"time"
)

// Queues are one server's share of the matchmaking queues.
type Queues struct {
	ByName       map[string]Queue
	Passes       uint64                   // of the matcher, over all queues
	PassesWithin map[time.Duration]uint64 // how many took no longer
	PassTime     time.Duration
}

// A Queue has the figures of the players and rooms on this server, but for Matches.
type Queue struct {
	Waiting        int     `json:"waiting"` // players
	LongestSeconds float64 `json:"longestSeconds"`
	FreeSeats      int     `json:"freeSeats"`   // that matches offer for backfill
	Matched        uint64  `json:"matched"`     // players who were offered a match
	WaitSeconds    float64 `json:"waitSeconds"` // of all of those together
	Matches        uint64  `json:"matches"`     // that this server opened for the cluster
}

// ShowQueues says where the queues' figures come from. Call it before Serve.
func (in *Inspector) ShowQueues(read func() Queues) { in.queues = read }

func (in *Inspector) serveQueues(w http.ResponseWriter, _ *http.Request) {
	q := in.queues()
	reply(w, object{"queues": q.ByName, "passes": q.Passes, "passSeconds": q.PassTime.Seconds()})
}
