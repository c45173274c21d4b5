package matchmaking

import (
	"slices"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

// What a [Lobby] and a [Party] show and answer.
var (
	// Progress is on each player, for that player alone.
	Progress = game.NewProp[SearchProgress]("search", game.OwnerOnly)
	// Find, on the room, starts a search.
	Find = game.NewRPC[SearchRequest]("findMatch")
	// Cancel, on the room, ends the search that the caller is in. It fails with "too-late" once they are on their way.
	Cancel = game.NewRPC[struct{}]("cancelSearch")

	// LobbySchema is what the Schema of a room with a [Lobby] must include.
	LobbySchema = game.Schema{
		Progress, Find, Cancel,
		game.Enum[SearchState]{"Idle": Idle, "Searching": Searching, "Paused": Paused, "Found": Found},
	}
)

// What only a [Party] does.
var (
	// Leader, on the room, is the leader's own entity.
	Leader = game.NewProp[ecs.Entity]("leader")
	// Promote, on the room, lets the leader make another player the leader.
	Promote = game.NewRPC[ecs.Entity]("promote")
	// Dismiss, on the room, lets the leader remove a player, who cannot then come back. Nor, for ten minutes, can a new guest from their address.
	Dismiss = game.NewRPC[ecs.Entity]("dismiss")

	// PartySchema is what the Schema of a room with a [Party] must include.
	PartySchema = slices.Clip(slices.Concat(LobbySchema, game.Schema{Leader, Promote, Dismiss}))
)

// A SearchRequest is what a client asks for.
type SearchRequest struct {
	Queue      string // empty for the room's first
	Properties []PropertyChoice
}

// A PropertyChoice is a value for one of a queue's properties.
type PropertyChoice struct{ Name, Value string }

// A SearchState says how far a player's search has come.
type SearchState string

// The states of a search.
const (
	Idle      SearchState = "idle"
	Searching SearchState = "searching"
	Paused    SearchState = "paused" // for a player who is silent, or as Code says; the wait still counts
	Found     SearchState = "found"  // they are on their way to a match
)

// SearchProgress is what a player is shown of their search. It changes about once a second.
type SearchProgress struct {
	State   SearchState
	Queue   string
	Waited  int32   // seconds
	Typical int32   // seconds that those who were matched lately had waited
	Players int32   // in the queue, across the cluster
	Spread  float32 // that the ratings in their match may now have
	Front   bool    // they are back at the front, after a match that fell through
	// Code and Message say why the search is paused, or why the last one ended, unless a player cancelled it.
	Code, Message string
}
