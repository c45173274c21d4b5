package wire

import (
	"encoding/json"
	"time"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/grapheme"
)

// Version is the protocol's version. A server speaks this one only.
const Version = 2

// Subprotocol is the WebSocket subprotocol.
const Subprotocol = "umpire"

// Hello is a client's first message, as JSON. The first of Resume, Move, Ticket,
// Room, Invite and Create that is set decides the room; with none, the client
// joins a room that matches Filter, or a new one. A room or invite that is sent empty names no room, and is refused.
type Hello struct {
	Protocol int               `json:"protocol"`
	Type     string            `json:"type,omitempty"`    // may be left out if the server has one
	Schema   string            `json:"schema,omitempty"`  // the fingerprint that the client was built for
	Version  string            `json:"version,omitempty"` // the game's own, likewise
	Resume   string            `json:"resume,omitempty"`
	Move     string            `json:"move,omitempty"` // the ticket of a Move
	Ticket   string            `json:"ticket,omitempty"`
	Room     string            `json:"room,omitempty"`
	Invite   string            `json:"invite,omitempty"`
	Replay   string            `json:"replay,omitempty"` // the id of one to watch, in place of any room
	Create   bool              `json:"create,omitempty"`
	Private  bool              `json:"private,omitempty"` // with Create
	Filter   map[string]string `json:"filter,omitempty"`  // metadata to match, or to give a new room
	Spectate bool              `json:"spectate,omitempty"`
	Rejoin   Rejoin            `json:"rejoin,omitzero"`
	Fresh    bool              `json:"fresh,omitempty"`   // take back none
	Token    string            `json:"token,omitempty"`   // for the server's auth hook
	Guest    string            `json:"guest,omitempty"`   // the key from an earlier welcome; not with Resume
	Options  map[string]string `json:"options,omitempty"` // for the game
	Progress                   // with Resume
}

// Rejoin asks for a seat that the account has. In JSON it is true for Only, or else the list, in which
// the hello's own type stands for Only.
type Rejoin struct {
	Only  bool     // take back one of the hello's type, and no new one
	Types []string // offer one of these types instead, if there is any
}

// MarshalJSON implements json.Marshaler.
func (r Rejoin) MarshalJSON() ([]byte, error) {
	if r.Only {
		return json.Marshal(true)
	}
	return json.Marshal(r.Types)
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Rejoin) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, &r.Types)
	}
	return json.Unmarshal(data, &r.Only)
}

// Progress is how far a resuming client had got.
type Progress struct {
	Tick uint64 `json:"tick,omitempty"` // of the last sync that it applied in full
	// Early is that sync's number, if it was an early one.
	Early uint16 `json:"early,omitempty"`
	// NextCall is the id that its next call will have. It is 0 from a client that holds nothing of the room, such as a refreshed page.
	NextCall uint64 `json:"nextCall,omitempty"`
}

// The first byte of a server's message. All but the syncs and their parts are followed by JSON.
const (
	KindWelcome  = 1
	KindRedirect = 2
	KindNotice   = 3
	KindSync     = 4
	KindFullSync = 5
	KindFarewell = 6
	KindWait     = 7
	KindPart     = 8
)

// Wait says that the next sync is held back, so that a client does not take the silence for a lost link.
type Wait struct {
	Ms int64 `json:"ms"` // how much longer than usual it may take
}

// Welcome seats a client. A full sync follows it.
type Welcome struct {
	Protocol      int         `json:"protocol"`
	Type          string      `json:"type"`
	Room          string      `json:"room"`
	Invite        string      `json:"invite,omitempty"`
	RoomEntity    [2]uint32   `json:"roomEntity"` // index and generation
	Player        [2]uint32   `json:"player"`
	Resume        string      `json:"resume,omitempty"` // good for one use
	ResumeMs      int64       `json:"resumeMs"`         // the longest that a seat is kept after its link fails
	Guest         string      `json:"guest,omitempty"`  // a new guest's key, to keep and to send with later joins
	Resumed       bool        `json:"resumed,omitempty"`
	Final         bool        `json:"final,omitempty"` // the seat has ended, and only its last sync and the close follow
	TickRate      int         `json:"tickRate"`
	FramesPerSync int         `json:"framesPerSync"`
	MaxMessage    int         `json:"maxMessage"` // bytes that a client may send at once
	Limits        ValueLimits `json:"limits"`
	Fingerprint   string      `json:"fingerprint"`
	Version       string      `json:"version,omitempty"` // the game's own
	Plugins       []string    `json:"plugins,omitempty"` // the SDK's entry points that a page needs
	Level         *Level      `json:"level,omitempty"`
	Replay        *Replay     `json:"replay,omitempty"`
	Schema        *Schema     `json:"schema"`

	Flat collision.Flat `json:"flat,omitzero"`
}

// A Level names the colliders that a client must fetch before it applies a sync.
type Level struct {
	ID   string `json:"id"`            // the start of their SHA-256
	Size int    `json:"size"`          // in bytes
	CRC  uint32 `json:"crc"`           // for a page that has no SHA-256
	URL  string `json:"url,omitempty"` // as in a Redirect, of the room's own server; none on a lone server
}

// LevelParameter is the query parameter that asks the socket's address for a level, by its ID.
const LevelParameter = "level"

// Redirect sends a client on to another server, where it repeats its hello with the ticket.
type Redirect struct {
	URL    string `json:"url"`
	Ticket string `json:"ticket,omitempty"`
}

// Notice tells a client something about the server rather than the game.
type Notice struct {
	Kind       string `json:"kind"` // "drain", "overload", "gap", "delay" or "move"
	Message    string `json:"message"`
	DeadlineMs int64  `json:"deadlineMs,omitempty"` // from now
	Move       *Move  `json:"move,omitempty"`
}

// A Move offers a client a seat in another room. It takes that on a second link, with the ticket in its hello.
type Move struct {
	Type   string `json:"type"`
	Room   string `json:"room"`
	URL    string `json:"url,omitempty"` // as in a Redirect; none on a lone server
	Ticket string `json:"ticket"`
}

// Hello returns the first message of the second link.
func (m Move) Hello() Hello { return Hello{Protocol: Version, Type: m.Type, Move: m.Ticket} }

// MoveLinger is how long a client that has been welcomed on its second link waits for the close of its first, and then leaves.
const MoveLinger = 2 * time.Second

// FarewellBody says what a close frame has no room for. The close code that
// follows it still decides what the client does next.
type FarewellBody struct {
	Code    string `json:"code,omitempty"` // the game's own, reported in place of the close code's name
	Message string `json:"message"`
	// ForPlayer says that Message was written for the player. Any other is for a developer.
	ForPlayer bool `json:"forPlayer,omitempty"`
}

// Bytes of text that a close frame and a farewell hold.
const (
	MaxCloseReason     = 123
	MaxFarewellCode    = 128
	MaxFarewellMessage = 4096
)

// Farewell returns the message to send just before a close frame that cannot say it all.
func Farewell(body FarewellBody) []byte {
	if body.Code == CloseName(CloseLost) { // a bot would take the refusal for a link to resume
		body.Code = ""
	}
	body.Code, body.Message = grapheme.Cut(body.Code, MaxFarewellCode), grapheme.Cut(body.Message, MaxFarewellMessage)
	return JSON(KindFarewell, body)
}

// JSON returns a welcome, redirect, notice or farewell as a message.
func JSON(kind byte, body any) []byte {
	text, _ := json.Marshal(body) // plain data, which cannot fail
	return append([]byte{kind}, text...)
}

// Close codes. A client resumes after those for which [Resumable] holds; every other code is final.
const (
	CloseLeft         = 1000
	CloseGoingAway    = 1001
	CloseBadFrame     = 1002 // what a frame that a proxy cut short looks like
	CloseNoCode       = 1005
	CloseLost         = 1006
	CloseNotBinary    = 1003
	CloseTooBig       = 1009
	CloseTryAgain     = 1013 // the link is given up, and the seat is kept
	CloseProtocol     = 4000 // a malformed message
	CloseIncompatible = 4001 // another protocol, schema or game version; fixed for good
	CloseUnauthorized = 4002
	CloseNotFound     = 4003
	CloseFull         = 4004
	CloseLocked       = 4005
	CloseKicked       = 4006
	CloseBanned       = 4007
	CloseLimit        = 4008
	CloseTooSlow      = 4009
	CloseRoomClosed   = 4010
	CloseRoomFailed   = 4011
	CloseShutdown     = 4012
	CloseUnavailable  = 4013 // try again later
	CloseReplaced     = 4014 // the player resumed on another connection
	CloseExpired      = 4015 // the resume token or ticket is no longer good
	CloseRefused      = 4016 // by the game
	CloseTimeout      = 4017 // no hello in time
	CloseRedirected   = 4018
	CloseMoved        = 4019 // the player has a seat in another room
)

var closeNames = map[int]string{
	CloseLeft: "left", CloseGoingAway: "lost", CloseBadFrame: "lost", CloseNoCode: "lost", CloseLost: "lost",
	CloseTryAgain: "lost", 1011: "lost", 1012: "lost", 1014: "lost", // the last three are a proxy's: internal error, restart, bad gateway
	CloseNotBinary: "protocol", CloseTooBig: "limit", CloseProtocol: "protocol", CloseIncompatible: "incompatible",
	CloseUnauthorized: "unauthorized", CloseNotFound: "not-found", CloseFull: "full", CloseLocked: "locked",
	CloseKicked: "kicked", CloseBanned: "banned", CloseLimit: "limit", CloseTooSlow: "too-slow",
	CloseRoomClosed: "room-closed", CloseRoomFailed: "room-failed", CloseShutdown: "shutdown",
	CloseUnavailable: "unavailable", CloseReplaced: "replaced", CloseExpired: "expired", CloseRefused: "refused",
	CloseTimeout: "timeout", CloseRedirected: "redirected", CloseMoved: "moved",
}

// CloseName returns the error code that clients report for a close code.
func CloseName(code int) string {
	if name, ok := closeNames[code]; ok {
		return name
	}
	return "closed"
}

// Resumable reports whether a close code means a lost link rather than a decision.
func Resumable(code int) bool { return CloseName(code) == "lost" }
