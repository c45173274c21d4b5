package rooms

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/host"
)

// A Token takes a seat back. It names its server, so that any other can send its
// bearer there without asking the directory.
type Token struct {
	Node   string
	Secret string // with the room's id after a mark, if that can outlive its server
	Build  string // the BuildTag of the room's type; empty on a lone server
	URL    string // of the node; likewise
}

// BuildTag shortens a host.Build, for a Token.
func BuildTag(build string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(build))) }

func (t Token) String() string {
	if t.URL == "" {
		return t.Node + "." + t.Secret
	}
	return strings.Join([]string{t.Node, t.Secret, t.Build, base64.RawURLEncoding.EncodeToString([]byte(t.URL))}, ".")
}

// ParseToken reads the token of a server in a cluster. Nothing in it is proof.
func ParseToken(text string) (token Token, ok bool) {
	parts := strings.SplitN(text, ".", 5)
	if len(parts) != 4 {
		return token, false
	}
	url, err := base64.RawURLEncoding.DecodeString(parts[3])
	return Token{Node: parts[0], Secret: parts[1], Build: parts[2], URL: string(url)}, err == nil
}

// roomMark is in no other part of a token.
const roomMark = "~"

// RoomOf returns the id of a token's room if that can outlive its server, or else "". It is no proof.
func RoomOf(token string) string {
	_, rest, _ := strings.Cut(token, roomMark)
	id, _, _ := strings.Cut(rest, ".")
	return id
}

// A tokenHash is all that the server keeps of a token.
type tokenHash [sha256.Size]byte

func hashOf(token string) tokenHash { return sha256.Sum256([]byte(token)) }

// A claim is who may take a seat back. A link can drop before its welcome, and
// with it the next token, arrives. So the token that a link resumed with stays
// good until the room first hears from that link. Using it again before then
// replaces a link that has done nothing: only one link ever acts on a token.
type claim struct {
	next     tokenHash // in the newest link's welcome
	unproven tokenHash // what that link resumed with, until it speaks
	since    time.Time // when that link connected
}

// tokens finds seats by their claims. The zero value is empty, and Table.mu guards it.
type tokens struct {
	seats   map[tokenHash]*seat
	retired ring[tokenHash, *host.CloseError] // why seats ended, for a player whose link was down
}

// issue voids a seat's tokens and returns its next.
func (t *tokens) issue(s *seat) string {
	member := s.room.table.config.Directory
	node := member.Node()
	token := Token{Node: node.ID, Secret: rand.Text()}
	if id := s.room.record.ID; id != "" {
		token.Secret += roomMark + id
	}
	if member.Clustered() {
		token.Build, token.URL = BuildTag(s.room.listing.Build), node.URL
	}
	if t.seats == nil {
		t.seats = map[tokenHash]*seat{}
	}
	delete(t.seats, s.claim.next)
	delete(t.seats, s.claim.unproven)
	s.claim = claim{next: hashOf(token.String())}
	t.seats[s.claim.next] = s
	return token.String()
}

// restore gives a seat the claim that it had when its room was put away.
func (t *tokens) restore(s *seat, next, unproven []byte) {
	if t.seats == nil {
		t.seats = map[tokenHash]*seat{}
	}
	copy(s.claim.next[:], next)
	t.seats[s.claim.next] = s
	if unproven != nil {
		copy(s.claim.unproven[:], unproven)
		t.seats[s.claim.unproven] = s
	}
}

// find returns a token's seat, or why there is none.
func (t *tokens) find(token tokenHash) (*seat, error) {
	if s := t.seats[token]; s != nil {
		return s, nil
	}
	if why, ok := t.retired.get(token); ok {
		return nil, why
	}
	return nil, host.ErrNoSeat
}

// exchange takes a token from a link that connected at a time, and returns the next.
func (t *tokens) exchange(token tokenHash, connected time.Time) (next string, err error) {
	s, err := t.find(token)
	if err != nil {
		return "", err
	}
	// The late hello of a try that the client gave up must not displace the try that followed it.
	if connected.Before(s.claim.since) {
		return "", host.ErrNoSeat
	}
	next = t.issue(s)
	s.claim.unproven, s.claim.since = token, connected
	t.seats[token] = s
	return next, nil
}

// lend lets the ticket of a move take a new seat back, until its link speaks.
func (t *tokens) lend(s *seat, ticket tokenHash) {
	s.claim.unproven = ticket
	t.seats[ticket] = s
}

// prove spends the token that a seat's newest link resumed with.
func (t *tokens) prove(s *seat) { delete(t.seats, s.claim.unproven) }

// retire voids an ended seat's tokens. If the server ended it, they go on to say why.
func (t *tokens) retire(s *seat, why *host.CloseError) {
	for _, token := range []tokenHash{s.claim.next, s.claim.unproven} {
		if why.Explains() && t.seats[token] == s {
			t.retired.add(token, why)
		}
		delete(t.seats, token)
	}
}
