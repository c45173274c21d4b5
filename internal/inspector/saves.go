package inspector

// Saves describes a server's saves, and their backlog.
type Saves struct {
	Up            bool    `json:"up"`      // the store answered its last call
	Held          int     `json:"held"`    // leases: one for each seat or named room that has saves
	Waiting       int     `json:"waiting"` // changed saves that are not yet stored, and rooms whose updates have yet to run
	Bytes         int     `json:"bytes"`   // of those saves
	OldestSeconds float64 `json:"oldestSeconds"`
	Writes        int64   `json:"writes"` // transactions, since the server started
	Errors        int64   `json:"errors"` // calls that the store did not answer
	Lost          int64   `json:"lost"`   // rooms whose changes were dropped, as a lease was lost

	Scores        int   `json:"scores"`        // that wait for their leaderboards
	ScoresRefused int64 `json:"scoresRefused"` // from outside rooms, as too many were waiting
}
