package umpire

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/umpire/umpire/internal/wire"
)

// A refusal ends a handshake with a close code, and a reason for the player.
type refusal struct {
	code   int
	reason string
}

func (r *refusal) Error() string { return r.reason }

func refuse(code int, format string, args ...any) error {
	return &refusal{code, fmt.Sprintf(format, args...)}
}

// Bounds on a hello. A filter becomes a room's metadata, which every listing carries.
const (
	maxName          = 64 // bytes of a type, room id, invite code or key
	maxFilterKeys    = 16
	maxFilterValue   = 256
	maxOptionEntries = 64
)

// parseHello reads and checks a client's first message. No reason quotes a token.
func parseHello(message []byte, maxString int) (wire.Hello, error) {
	var hello wire.Hello
	err := json.Unmarshal(message, &hello)
	wrong, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err != nil && (!mistyped || wrong.Field == ""):
		return hello, refuse(wire.CloseProtocol, "the first message must be a hello, as a JSON object")
	case hello.Protocol != wire.Version:
		return hello, refuse(wire.CloseIncompatible, "this server speaks protocol %d, not %d; reload the page", wire.Version, hello.Protocol)
	case mistyped:
		return hello, refuse(wire.CloseProtocol, "the hello's %.64s has the wrong type: expected %s", wrong.Field, wrong.Type)
	case max(len(hello.Type), len(hello.Schema), len(hello.Room), len(hello.Invite)) > maxName:
		return hello, refuse(wire.CloseLimit, "a type, schema, room id or invite code may have %d bytes", maxName)
	}
	if err := checkEntries("filter", hello.Filter, maxFilterKeys, maxFilterValue); err != nil {
		return hello, err
	}
	return hello, checkEntries("options", hello.Options, maxOptionEntries, maxString)
}

func checkEntries(name string, entries map[string]string, maxEntries, maxValue int) error {
	if len(entries) > maxEntries {
		return refuse(wire.CloseLimit, "the %s may have %d entries", name, maxEntries)
	}
	for key, value := range entries {
		if len(key) > maxName || len(value) > maxValue {
			return refuse(wire.CloseLimit, "in the %s, a key may have %d bytes and a value %d", name, maxName, maxValue)
		}
	}
	return nil
}

// People read invite codes aloud and type them, so the alphabet has no I, L, O or U.
const inviteAlphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

var inviteSlips = strings.NewReplacer("O", "0", "I", "1", "L", "1", "-", "")

// newInvite returns a code of 40 random bits.
func newInvite() string {
	code := make([]byte, 8)
	rand.Read(code)
	for i, b := range code {
		code[i] = inviteAlphabet[int(b)%len(inviteAlphabet)]
	}
	return string(code)
}

// cleanInvite forgives case, spaces, hyphens and look-alike letters.
func cleanInvite(typed string) string {
	return inviteSlips.Replace(strings.ToUpper(strings.Join(strings.Fields(typed), "")))
}

// newID returns 60 random bits to name a room or a node.
func newID() string { return strings.ToLower(rand.Text()[:12]) }
