// Package replay is the input layer of recordings. A [Recorder] stands between a room and its
// runner, and logs all that crosses. A [Replay] stands in for the runner, and repeats that.
package replay

import (
	"encoding/binary"
	"encoding/json"
	"net/netip"
	"strconv"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// An op says what a record is. The numbers are part of the format: see docs/formats.md.
type op uint8

// What was done to the room. Each of these begins a turn.
const (
	opOpen op = iota + 1
	opStep
	opWake
	opStir
	opJoin // number: none; links are numbered from 0 by their joins
	opKick
	opReserve
	opUnreserve
	opSend
	opDrain // number: nanoseconds
	opSkip  // likewise
	opLate  // likewise
	opSaved
	opLoan
	opNotify
	opMail
	opLater   // number: which of the room's calls of Later
	opOutcome // number: which of its calls of Go
	opAnswer  // number: which of its questions
	opMessage // number: which of its subscriptions
	opPosted  // data: the name of a function that Room.Post ran
	opClose
	opPause
	opUnpause
	opSnapshot // number: 1 with seats
	opAbandon

	opDigest // number: the tick
	opCut    // number: 1 with a key frame; data: checksums of the state layer's blocks. It ends each block.
	opPanic  // number: the tick
	opNote   // data: something that the recording could not hold
)

// What the room was told when it asked, within a turn.
const (
	opReceived op = iota + 64 // number: the link
	opClosed                  // likewise; data: the code
	opUnsent                  // likewise; data: the bytes, when they change
	opUnpublished
	opAdmitted
	opSeed
	opAfter // number: how often in this turn the next record's question first got no news
)

func (o op) withinTurn() bool { return o >= opReceived }

// A record is one entry of an Inputs block.
type record struct {
	op     op
	number uint64
	data   []byte
}

func (r record) append(dst []byte) []byte {
	dst = binary.AppendUvarint(append(dst, byte(r.op)), r.number)
	return append(binary.AppendUvarint(dst, uint64(len(r.data))), r.data...)
}

func readRecord(r *wire.Reader) record { return record{op(r.Byte()), r.Uint(), r.Bytes()} }

// encode takes the plain data of this file.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

// A text is a string that JSON keeps even if it is not UTF-8, by Go's escapes.
type text string

func (t text) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(string(t))
	return []byte(quoted[1 : len(quoted)-1]), nil
}

func (t *text) UnmarshalText(data []byte) error {
	plain, err := strconv.Unquote(`"` + string(data) + `"`)
	*t = text(plain)
	return err
}

// documents is JSON by name, as text, so that it keeps its bytes and can be searched.
type documents map[string]string

// convert copies a map from one kind of text to another. Nil stays nil.
func convert[To ~string | ~[]byte, From ~string | ~[]byte](from map[string]From) map[string]To {
	if from == nil {
		return nil
	}
	to := make(map[string]To, len(from))
	for name, value := range from {
		to[name] = To(value)
	}
	return to
}

func (d documents) saves() host.SaveData { return convert[[]byte](d) }
func (d documents) values() host.Values  { return convert[json.RawMessage](d) }

// An opening is the data of the Opening block.
type opening struct {
	ID, Invite, URL string
	Name            text
	Params          documents
	Metadata        map[string]string
	Private         bool
	Limits          host.Limits
	Ledger          bool
	Own, Game       documents
	Restore         *restore `json:",omitempty"`
}

// A join is a host.Join without its link and its secrets.
type join struct {
	Key         string
	User        text
	FormerUsers []string                   `json:",omitzero"`
	Address     netip.Addr                 `json:",omitzero"` // a stand-in
	Claims      map[string]json.RawMessage `json:",omitzero"` // each as a ticket.Claims that has it alone
	Options     map[string]string          `json:",omitzero"`
	Saves, Data documents                  `json:",omitzero"`
	From        *host.Origin               `json:",omitzero"`
	Progress    wire.Progress              `json:",omitzero"`
	Wait        time.Duration              `json:",omitzero"`

	Resuming, Guest, Spectator, Bot, Opener, Matched bool `json:",omitzero"`
}

type reserve struct {
	Seats               []join
	IgnoreLock, Matched bool
}

// An ending is a kick or a close.
type ending struct {
	Key              string `json:",omitempty"`
	Code             int
	Reason, GameCode string `json:",omitempty"`
}

func endingOf(key string, why *host.CloseError) []byte {
	return encode(ending{key, why.Code, why.Reason, why.GameCode})
}

func (e ending) why() *host.CloseError {
	return &host.CloseError{Code: e.Code, Reason: e.Reason, GameCode: e.GameCode}
}

// news replaces the fields of a host.SaveNews that JSON would not keep as they are.
type news struct {
	host.SaveNews
	Game documents `json:",omitzero"`
	Lent *loan     `json:",omitzero"`
}

type loan struct {
	Data documents
	Err  *failure
}

func loanOf(l *host.Loan) *loan {
	if l == nil {
		return nil
	}
	return &loan{convert[string](l.Data), failureOf(l.Err)}
}

func (l *loan) loan() *host.Loan {
	if l == nil {
		return nil
	}
	return &host.Loan{Data: l.Data.saves(), Err: l.Err.err()}
}

// A result is the outcome of slow work, an answer, or a value that was posted to a task.
type result struct {
	Name string   `json:",omitempty"` // of the task, or of the function that Room.Go's work returned
	Data string   `json:",omitempty"`
	Err  *failure `json:",omitempty"`
}
