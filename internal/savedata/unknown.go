package savedata

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// Unknown keeps the fields of a stored save that its Go type does not have. In a rolling deploy or
// after a rollback, they are those that a newer build added. The zero Unknown has none.
type Unknown struct {
	stored []byte
	known  []byte // what the Go type made of it
}

// FindUnknown compares a stored save with the same after decoding and encoding.
func FindUnknown(stored, known []byte) Unknown {
	if !hasMore(stored, known) {
		return Unknown{}
	}
	return Unknown{stored, known}
}

// Restore puts the unknown fields into a later encoding of the save. Each stays with its object, and goes if that does.
func (u Unknown) Restore(now []byte) []byte {
	if u.stored == nil {
		return now
	}
	return restore(u.stored, u.known, now)
}

func hasMore(stored, known []byte) bool {
	if bytes.Equal(stored, known) {
		return false
	}
	s, k := split(stored), split(known)
	if s.open == 0 || s.open != k.open {
		return false
	}
	for i, value := range s.values {
		if counterpart := k.counterpart(s, i); counterpart == nil || hasMore(value, counterpart) {
			return true
		}
	}
	return false
}

func restore(stored, known, now []byte) []byte {
	if bytes.Equal(stored, known) {
		return now
	}
	s, k, n := split(stored), split(known), split(now)
	switch {
	case s.open == 0 || s.open != k.open || s.open != n.open:
		return now
	case s.open == '[':
		for i, was := range origins(k.values, n.values) {
			if was >= 0 && was < len(s.values) {
				n.values[i] = restore(s.values[was], k.values[was], n.values[i])
			}
		}
		return n.join()
	}
	for i, name := range s.names {
		was := k.counterpart(s, i)
		at, present := n.index[name]
		switch {
		case was != nil && present:
			n.values[at] = restore(s.values[i], was, n.values[at])
		case was == nil && n.counterpart(s, i) == nil:
			n.names, n.values = append(n.names, name), append(n.values, s.values[i])
		}
	}
	return n.join()
}

// origins returns where each element of a list was before, or -1. An element is the first unclaimed
// one that is equal to it, or else the first that has the same first field, which is most often its id.
func origins(before, now [][]byte) []int {
	from, claimed := slices.Repeat([]int{-1}, len(now)), make([]bool, len(before))
	for _, identity := range []func([]byte) []byte{func(whole []byte) []byte { return whole }, firstMember} {
		free := map[string][]int{}
		for i, value := range before {
			if !claimed[i] {
				id := string(identity(value))
				free[id] = append(free[id], i)
			}
		}
		for i, value := range now {
			if id := string(identity(value)); from[i] < 0 && len(free[id]) > 0 {
				from[i], free[id] = free[id][0], free[id][1:]
				claimed[from[i]] = true
			}
		}
	}
	return from
}

func firstMember(value []byte) []byte {
	if members := split(value).values; len(members) > 0 {
		return members[0]
	}
	return value
}

// A container is one level of a JSON object or array.
type container struct {
	open   json.Delim // 0 for any other value
	names  []string   // of an object's members
	index  map[string]int
	values [][]byte
}

// split takes valid JSON.
func split(data []byte) container {
	d := json.NewDecoder(bytes.NewReader(data))
	first, _ := d.Token()
	open, _ := first.(json.Delim)
	c := container{open: open, index: map[string]int{}}
	for open != 0 && d.More() {
		if open == '{' {
			token, _ := d.Token()
			name, _ := token.(string)
			c.index[name], c.names = len(c.names), append(c.names, name)
		}
		var value json.RawMessage
		if d.Decode(&value) != nil {
			return container{}
		}
		c.values = append(c.values, value)
	}
	return c
}

// counterpart returns what stands where another container's member does, or nil. As in decoding, a name's case need not match.
func (c container) counterpart(other container, i int) []byte {
	at := i
	if c.open == '{' {
		exact, found := c.index[other.names[i]]
		at = exact
		if !found {
			at = slices.IndexFunc(c.names, func(name string) bool { return strings.EqualFold(name, other.names[i]) })
		}
	}
	if at < 0 || at >= len(c.values) {
		return nil
	}
	return c.values[at]
}

func (c container) join() []byte {
	if c.open == '[' {
		return slices.Concat([]byte("["), bytes.Join(c.values, []byte(",")), []byte("]"))
	}
	members := make([][]byte, len(c.values))
	for i, value := range c.values {
		name, _ := json.Marshal(c.names[i]) // a string, which cannot fail
		members[i] = slices.Concat(name, []byte(":"), value)
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}
