package storage

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// MaxKey is the most bytes in an owner, a user, a season, an id or the name of a save or a board.
const MaxKey = 512

// ErrInvalid marks what no database would take. Trying again cannot help.
var ErrInvalid = errors.New("it cannot be stored")

// A HeldError names the leases that are in the way, each owner's by rising fence.
type HeldError struct{ By []Held }

// Held describes someone else's lease.
type Held struct {
	Holder  string
	Fence   Fence
	Left    time.Duration // until it runs out, unless it is renewed
	Expired bool          // it has run out, and Left is not positive
}

func (e *HeldError) Error() string { return "the save is held by " + e.By[0].Holder }

// NewHeld describes a lease with some time left, or none.
func NewHeld(holder string, fence Fence, left time.Duration) Held {
	return Held{Holder: holder, Fence: fence, Left: left, Expired: left <= 0}
}

// Against returns a [HeldError] for those of the leases in its way that the claim may not end.
func (c Claim) Against(inWay []Held) error {
	stay := slices.DeleteFunc(slices.Clone(inWay), func(h Held) bool {
		return h.Holder == c.Holder || c.Takeover && h.Expired || slices.Contains(c.Replace, h.Fence)
	})
	if len(stay) > 0 {
		return &HeldError{stay}
	}
	return nil
}

// Against is [Claim.Against].
func (a Adoption) Against(inWay []Held) error {
	return Claim{Takeover: a.Takeover, Replace: a.Replace}.Against(inWay)
}

// Check returns an [ErrInvalid] if the adoption is one that no store takes.
func (a Adoption) Check() error {
	return CheckKeys(string(Account(a.Guest)), string(Account(a.Account)))
}

// A LostError names all of a batch's leases that have ended, in rising order.
type LostError struct{ Fences []Fence }

func (e *LostError) Error() string {
	return fmt.Sprintf("%d of the saves have another holder now", len(e.Fences))
}

// CheckKeys returns an [ErrInvalid] unless each key is text that every database can index.
func CheckKeys(keys ...string) error {
	for _, key := range keys {
		if len(key) > MaxKey || !isText(key) {
			return fmt.Errorf("%.40q is not text of at most %d bytes, so %w", key, MaxKey, ErrInvalid)
		}
	}
	return nil
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

// Text replaces what a database's text cannot hold.
func Text(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// Check returns an [ErrInvalid] if the claim is one that no store takes.
func (c Claim) Check() error {
	if len(c.Names) == 0 {
		return fmt.Errorf("a lease names no save, so %w", ErrInvalid)
	}
	return errors.Join(CheckKeys(string(c.Owner), c.Holder), CheckKeys(c.Names...))
}

// Check returns an [ErrInvalid] if the batch is one that no store takes.
func (b Batch) Check() error {
	if b.Writer != "" && b.Seq < 1 {
		return fmt.Errorf("a batch has the number %d, so %w", b.Seq, ErrInvalid)
	}
	for _, w := range b.Writes {
		if err := errors.Join(CheckKeys(string(w.Owner), w.Name), w.Value.Check()); err != nil {
			return err
		}
	}
	for _, score := range b.Scores {
		if err := score.Check(); err != nil {
			return err
		}
	}
	if r := b.Room; r != nil {
		return CheckKeys(b.Writer, string(r.Claim().Owner), r.ID, r.Invite, r.Build)
	}
	return CheckKeys(b.Writer)
}

// Check returns an [ErrInvalid] if the value is one that no store takes.
func (v Value) Check() error {
	if len(v.Data) == 0 || !isText(string(v.Data)) {
		return fmt.Errorf("a save's JSON is empty or not UTF-8, so %w", ErrInvalid)
	}
	return nil
}

// CheckBans returns an [ErrInvalid] if any of the bans is one that no store takes.
func CheckBans(bans []Ban) error {
	for _, ban := range bans {
		if err := CheckKeys(ban.Subject); err != nil {
			return err
		}
	}
	return nil
}
