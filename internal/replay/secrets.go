package replay

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/ticket"
)

const (
	inviteSize = 8
	// maxInvites bounds those that a room remembers. A lobby learns one for each match, and forgets the oldest.
	maxInvites = 1 << 14
)

// secrets keeps a room's secrets out of its recording. Each gets a stand-in, the same wherever
// it appears, so the replay is a match that differs from the real one only in those names.
type secrets struct {
	key     []byte // never written down
	invites map[[inviteSize]byte][inviteSize]byte
	learned [][inviteSize]byte // oldest first, after the room's own
	serial  int
	hidden  bool // some claim or option has been
	notes   func(string)
}

func newSecrets(notes func(string)) secrets {
	return secrets{key: []byte(rand.Text()), invites: map[[inviteSize]byte][inviteSize]byte{}, notes: notes}
}

// learnInvite has a code replaced wherever it turns up, since a game shows it to players. Only the
// server's own codes are treated so: a client who chose the pattern could garble the recording.
func (s *secrets) learnInvite(code string) {
	if len(code) != inviteSize {
		return
	}
	key := [inviteSize]byte([]byte(code))
	if _, known := s.invites[key]; known {
		return
	}
	s.serial++
	s.invites[key] = [inviteSize]byte(fmt.Appendf(nil, "#%07d", s.serial%1e7))
	s.learned = append(s.learned, key)
	if len(s.learned) > maxInvites {
		delete(s.invites, s.learned[1])
		s.learned = slices.Delete(s.learned, 1, 2)
	}
}

// nextInvite returns where the first known invite begins, or -1. Invites are capitals and digits.
func nextInvite[T string | []byte](s *secrets, data T) int {
	coded := func(b byte) bool { return b-'A' < 26 || b-'0' < 10 }
	for start := 0; start+inviteSize <= len(data); {
		i := start + inviteSize - 1
		for i >= start && coded(data[i]) {
			i--
		}
		if i >= start {
			start = i + 1
			continue
		}
		var key [inviteSize]byte
		copy(key[:], data[start:])
		if _, known := s.invites[key]; known {
			return start
		}
		start++
	}
	return -1
}

// scrub replaces the invites in some bytes.
func (s *secrets) scrub(data []byte) []byte {
	for rest := data; ; rest = rest[inviteSize:] {
		at := nextInvite(s, rest)
		if at < 0 {
			return data
		}
		rest = rest[at:]
		standIn := s.invites[[inviteSize]byte(rest)]
		copy(rest, standIn[:])
	}
}

func (s *secrets) scrubText(text string) string {
	if nextInvite(s, text) < 0 {
		return text
	}
	return string(s.scrub([]byte(text)))
}

func (s *secrets) hash(text string) []byte {
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// hide returns a copy of a value with stand-ins for its secret texts, or for all of them.
func (s *secrets) hide(name string, value any, all bool) any {
	all = all || host.SecretName(name)
	switch value := value.(type) {
	case string:
		if value != "" && (all || host.SecretText(value)) {
			s.noteHidden(name)
			return fmt.Sprintf("hidden-%.8x", s.hash(value))
		}
	case []string:
		return hideList(s, name, value, all)
	case []any:
		return hideList(s, name, value, all)
	case map[string]string:
		return hideMap(s, value, func(string) bool { return all })
	case map[string]any:
		return hideMap(s, value, func(string) bool { return all })
	case nil, bool, int, int32, int64, float64, json.Number: // such as a count of tokens
	default:
		if all {
			s.noteHidden(name)
			return nil
		}
	}
	return value
}

func (s *secrets) noteHidden(name string) {
	s.hidden = true
	s.notes(fmt.Sprintf("%.64q is taken for a secret, so the replay has a stand-in for it", name))
}

func hideList[T any](s *secrets, name string, list []T, all bool) []T {
	list = slices.Clone(list)
	for i, item := range list {
		list[i], _ = s.hide(name, item, all).(T)
	}
	return list
}

func hideMap[T any](s *secrets, values map[string]T, secret func(name string) bool) map[string]T {
	values = maps.Clone(values)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		values[name], _ = s.hide(name, values[name], secret(name)).(T)
	}
	return values
}

func (s *secrets) labels(metadata map[string]string) map[string]string {
	return hideMap(s, metadata, never)
}

func never(string) bool { return false }

// values hides what is secret among a room's parameters or a seat's data.
func (s *secrets) values(values host.Values) documents {
	kept := documents(convert[string](values))
	for name, document := range kept {
		var value any
		decoder := json.NewDecoder(strings.NewReader(document))
		decoder.UseNumber()
		if decoder.Decode(&value) != nil {
			continue
		}
		if hidden := encode(s.hide(name, value, false)); !bytes.Equal(hidden, encode(value)) {
			kept[name] = string(hidden)
		}
	}
	return kept
}

// join leaves out the resume token and the guest's key, which only the welcome carries.
func (s *secrets) join(j host.Join) join {
	secret := func(name string) bool { return slices.Contains(j.Secret, name) }
	return join{
		Key: j.Key, User: text(j.User), FormerUsers: j.FormerUsers, Options: hideMap(s, j.Options, secret), Claims: s.claims(j.Claims, secret),
		Address: s.address(j.Address), Saves: convert[string](j.Saves), Data: s.values(j.Data), From: j.From, Progress: j.Progress, Wait: j.Pace.Wait,
		Resuming: j.Resuming, Guest: j.Guest, Spectator: j.Spectator, Bot: j.Bot, Opener: j.Opener, Matched: j.Matched,
	}
}

// address returns a stand-in, since a room only compares addresses.
func (s *secrets) address(real netip.Addr) netip.Addr {
	if !real.IsValid() {
		return real
	}
	standIn := [16]byte(s.hash(real.String()))
	standIn[0] = 0xfd
	return netip.AddrFrom16(standIn)
}

func (s *secrets) claims(claims map[string]any, secret func(string) bool) map[string]json.RawMessage {
	if claims == nil {
		return nil
	}
	kept := map[string]json.RawMessage{}
	for name, value := range hideMap(s, claims, secret) {
		data, err := json.Marshal(ticket.Claims{name: value})
		if err != nil {
			s.notes(fmt.Sprintf("the claim %.64q is a %T, which the replay lacks: use a basic type, or gob.Register it", name, value))
			continue
		}
		kept[name] = data
	}
	return kept
}

// answer takes the tickets out of a booking, and learns its invite.
func (s *secrets) answer(method string, data []byte) []byte {
	var booked host.Booked
	if method != string(host.Book) || json.Unmarshal(data, &booked) != nil {
		return data
	}
	s.learnInvite(booked.Invite)
	clear(booked.Tickets)
	return encode(booked)
}
