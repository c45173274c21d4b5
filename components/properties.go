package components

import (
	"iter"
	"slices"
)

// Properties holds typed values under keys, on an entity, a player or the room.
// Games read and write them through a game.Prop, which knows the key's type.
type Properties struct {
	entries []property
}

type property struct {
	key   string
	value any
}

// Lookup returns a pointer to the value under key, or nil.
func (p *Properties) Lookup(key string) any {
	for _, entry := range p.entries {
		if entry.key == key {
			return entry.value
		}
	}
	return nil
}

// Store puts a value under key. It keeps the pointer.
func (p *Properties) Store(key string, pointer any) {
	for i := range p.entries {
		if p.entries[i].key == key {
			p.entries[i].value = pointer
			return
		}
	}
	p.entries = append(p.entries, property{key, pointer})
}

// Delete removes the value under key.
func (p *Properties) Delete(key string) {
	p.entries = slices.DeleteFunc(p.entries, func(entry property) bool { return entry.key == key })
}

// All yields each key with a pointer to its value, oldest first.
func (p *Properties) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, entry := range p.entries {
			if !yield(entry.key, entry.value) {
				return
			}
		}
	}
}
