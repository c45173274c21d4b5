// Package ticket signs what one server tells another through a client.
package ticket

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"time"
)

// Life is how long a ticket is good for, and so how long its seat is held.
// Servers' clocks must agree to well within it.
const Life = 10 * time.Second

// A Ticket sends a client to a room.
type Ticket struct {
	ID        string // spent on use; also the name of the directory's hold, if there is one
	Expires   time.Time
	Origin    string `json:",omitempty"` // the page that the first server accepted
	Room      string
	Type      string
	Spectator bool   `json:",omitempty"`
	Opener    bool   `json:",omitempty"` // the room was planned for this client
	Matched   bool   `json:",omitempty"` // matchmaking chose the room
	Back      bool   `json:",omitempty"` // the client's account has a seat in the room, and no other is held for it
	Tab       int    `json:",omitempty"` // which of the guests that the client's key stands for it is
	Plan      *Plan  `json:",omitempty"`
	Identity  []byte `json:",omitempty"` // sealed; without it, the room's server signs the client in
}

// A Plan is how to open a room that may not exist yet. The ticket of any
// player bound for the room can be the first to arrive, so each carries it.
type Plan struct {
	Invite   string
	Private  bool              `json:",omitempty"`
	Metadata map[string]string `json:",omitempty"`
}

var encoding = base64.RawURLEncoding.Strict()

// Sign returns the ticket as text that only the key's node accepts.
func (t Ticket) Sign(key []byte) string {
	body, _ := json.Marshal(t) // plain data, which cannot fail
	text := encoding.EncodeToString(body)
	return text + "." + signature(key, text)
}

// Verify reads a signed ticket. The caller must refuse an ID that it has seen.
func Verify(key []byte, signed string, now time.Time) (Ticket, error) {
	var t Ticket
	text, given, _ := strings.Cut(signed, ".")
	if !hmac.Equal([]byte(given), []byte(signature(key, text))) {
		return t, errors.New("the ticket was not made for this server")
	}
	body, err := encoding.DecodeString(text)
	if err != nil || json.Unmarshal(body, &t) != nil {
		return t, errors.New("the ticket is malformed")
	}
	if !t.Expires.After(now) {
		return t, errors.New("the ticket has expired")
	}
	return t, nil
}

func signature(key []byte, text string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return encoding.EncodeToString(mac.Sum(nil))
}
