package cluster

import (
	"encoding/json"
	"net/url"
	"time"

	"github.com/umpire/umpire/internal/directory"
)

// These are what directory.lua reads. Each Data is JSON that it hands back
// untouched. Empty lists are left out, because Lua takes null for a value.

type update struct {
	Node    nodeRecord       `json:"node"`
	Lease   int64            `json:"lease"` // ms
	Full    bool             `json:"full"`
	Rooms   []roomFacts      `json:"rooms,omitempty"`
	Closed  []string         `json:"closed,omitempty"`
	Settled []directory.Hold `json:"settled,omitempty"`
	Users   map[string]bool  `json:"users,omitempty"` // by their escaped names
	Bans    []banRecord      `json:"bans,omitempty"`
}

type nodeRecord struct {
	ID       string          `json:"id"`
	Serial   int             `json:"serial"`
	Ready    bool            `json:"ready"`
	MaxRooms int             `json:"maxRooms"`
	Kinds    map[string]bool `json:"kinds"`
	Data     string          `json:"data"`
}

type roomFacts struct {
	ID         string         `json:"id"`
	Type       string         `json:"type"`
	Kind       string         `json:"kind"`
	Invite     string         `json:"invite"`
	Name       string         `json:"name,omitempty"` // with its type
	Public     bool           `json:"public"`
	Players    int            `json:"players"`
	Spectators int            `json:"spectators"`
	Seats      map[string]int `json:"seats"`          // that matchmaking may fill, by role
	Tags       []string       `json:"tags,omitempty"` // the metadata
	Data       string         `json:"data"`
}

type banRecord struct {
	Key     string `json:"key"`
	Made    int64  `json:"made"` // µs, which a Lua number holds exactly
	Forever bool   `json:"forever"`
	Lasts   int64  `json:"lasts"` // ms
	Data    string `json:"data"`
}

type request struct {
	Room    roomFacts `json:"room"`
	Create  bool      `json:"create"`
	Role    string    `json:"role"`
	Avoid   []string  `json:"avoid,omitempty"`
	Hold    string    `json:"hold"`
	HoldFor int64     `json:"holdFor"` // ms
	Settled int64     `json:"settled"` // ms
}

type lookup struct {
	ID     string `json:"id,omitempty"`
	Invite string `json:"invite,omitempty"`
}

type listing struct {
	Index string `json:"index"`
	Most  int    `json:"most"` // -1 for all
}

const (
	player    = "player"
	spectator = "spectator"
)

func updateOf(u directory.Update, serial int) update {
	n := u.Node
	made := update{
		Node:  nodeRecord{n.ID, serial, n.Ready, n.MaxRooms, map[string]bool{}, encode(n)},
		Lease: u.Lease.Milliseconds(), Full: u.Full, Closed: u.Closed, Settled: u.Settled,
	}
	for name, build := range n.Types {
		made.Node.Kinds[pair(name, build)] = true
	}
	for _, room := range u.Rooms {
		made.Rooms = append(made.Rooms, factsOf(room))
	}
	made.Users = map[string]bool{}
	for user, here := range u.Users {
		made.Users[url.QueryEscape(user)] = here
	}
	for _, ban := range u.Bans {
		made.Bans = append(made.Bans, banRecord{banKey(ban.Subject), ban.Made, ban.Until.IsZero(), time.Until(ban.KeptUntil()).Milliseconds(), encode(ban)})
	}
	return made
}

func factsOf(room directory.Room) roomFacts {
	facts := roomFacts{
		ID: room.ID, Type: url.QueryEscape(room.Type), Kind: pair(room.Type, room.Build), Invite: room.Invite, Public: !room.Private,
		Players: room.Players, Spectators: room.Spectators, Seats: map[string]int{}, Data: encode(room),
	}
	if room.Name != "" {
		facts.Name = pair(room.Type, room.Name)
	}
	if !room.Private {
		facts.Seats[spectator] = room.MaxSpectators
		if !room.Locked {
			facts.Seats[player] = room.MaxPlayers
		}
	}
	for key, value := range room.Metadata {
		facts.Tags = append(facts.Tags, pair(key, value))
	}
	return facts
}

func requestOf(r directory.Request) request {
	role := player
	if r.Spectator {
		role = spectator
	}
	return request{factsOf(r.Room), r.Create, role, r.Avoid, r.Hold, max(r.HoldFor.Milliseconds(), 1), r.Settled.Milliseconds()}
}

// pair makes part of an index's name from two strings, such that no two pairs give the same one.
func pair(name, value string) string { return url.QueryEscape(name) + "=" + url.QueryEscape(value) }

func banKey(subject string) string { return "ban:" + url.QueryEscape(subject) }

func encode(value any) string {
	text, _ := json.Marshal(value) // plain data, which cannot fail
	return string(text)
}

func decodeAll[T any](texts []string) ([]T, error) {
	values := make([]T, len(texts))
	for i, text := range texts {
		if err := json.Unmarshal([]byte(text), &values[i]); err != nil {
			return nil, err
		}
	}
	return values, nil
}
