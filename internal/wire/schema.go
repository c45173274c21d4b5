package wire

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
)

// An Audience is who sees a slot. Each includes the ones after it: an owner
// sees what the team sees.
type Audience uint8

// The audiences.
const (
	Public Audience = iota
	Team
	Owner
	Audiences // how many there are
)

// A Slot is a property or a replicated component: one value that an entity may hold.
type Slot struct {
	Name      string   `json:"name"`
	Type      *Type    `json:"type"`
	Component bool     `json:"component,omitempty"`
	Writable  bool     `json:"writable,omitempty"`
	Audience  Audience `json:"audience,omitempty"`
}

// A Message is an RPC, an event or an input.
type Message struct {
	Name  string `json:"name"`
	Args  *Type  `json:"args"`
	Reply *Type  `json:"reply,omitempty"` // an RPC's result, or the state that an input steps
	Set   bool   `json:"set,omitempty"`   // the input is a set's
}

// A Schema is a room type's whole contract. The wire names its entries by index.
type Schema struct {
	Slots  []Slot    `json:"slots,omitempty"`
	RPCs   []Message `json:"rpcs,omitempty"`
	Events []Message `json:"events,omitempty"`
	Inputs []Message `json:"inputs,omitempty"`
}

// The slots that every schema starts with.
const (
	SlotOwner = iota
	SlotTeam
	SlotScale
	SlotTeleports
	SlotPlayer
	SlotSolid
)

// ParentSlot names the slot that holds a child's parent, in a type that has children. A child's track is its offset from that.
const ParentSlot = "$parent"

// MaxAncestors is the length of the longest chain of parents.
const MaxAncestors = 8

// OwnerSlot is the value of SlotOwner.
type OwnerSlot struct {
	Player ecs.Entity
	May    uint8
}

// Frozen is the bit of an OwnerSlot's May that says that the server holds the entity still. It is not a permission.
const Frozen = 64

// PlayerSlot is the value of SlotPlayer, which marks a player's own entity.
type PlayerSlot struct {
	Connected, Spectator, Bot bool
}

var builtInSlots = []Slot{
	SlotOwner:     {Name: "$owner", Type: MustTypeFor[OwnerSlot]("owner"), Component: true},
	SlotTeam:      {Name: "$team", Type: MustTypeFor[uint16]("team"), Component: true},
	SlotScale:     {Name: "$scale", Type: MustTypeFor[r3.Vec]("scale"), Component: true},
	SlotTeleports: {Name: "$teleports", Type: MustTypeFor[uint32]("teleports"), Component: true},
	SlotPlayer:    {Name: "$player", Type: MustTypeFor[PlayerSlot]("player"), Component: true},
	SlotSolid:     {Name: "$solid", Type: solidType(), Component: true},
}

// solidType returns a new type for SlotSolid. It has what a Collider leaves out when a game sends one as a value.
func solidType() *Type {
	t := MustTypeFor[collision.Collider]("solid")
	field, _ := t.goType.FieldByName("Blocks")
	t.Fields = append(t.Fields, Field{Name: "blocks", Type: MustTypeFor[uint8]("layers"), index: field.Index})
	return t
}

// NewSchema returns a schema that has only the built-in slots.
func NewSchema() *Schema { return &Schema{Slots: slices.Clone(builtInSlots)} }

// SlotNamed returns the index of a slot, or -1.
func (s *Schema) SlotNamed(name string) int {
	return slices.IndexFunc(s.Slots, func(slot Slot) bool { return slot.Name == name })
}

// Named returns the index of a message, or -1.
func Named(messages []Message, name string) int {
	return slices.IndexFunc(messages, func(m Message) bool { return m.Name == name })
}

// HasSets reports whether any input is a set's.
func (s *Schema) HasSets() bool {
	return slices.ContainsFunc(s.Inputs, func(m Message) bool { return m.Set })
}

// Fingerprint tells schemas apart.
func (s *Schema) Fingerprint() string {
	text, _ := json.Marshal(s) // plain data, which cannot fail
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// Check refuses a schema from the network that a decoder could not follow.
func (s *Schema) Check() error {
	if s == nil || len(s.Slots) < len(builtInSlots) {
		return fmt.Errorf("the schema lacks the built-in slots")
	}
	for i, slot := range s.Slots {
		if err := slot.Type.check(0); err != nil {
			return fmt.Errorf("slot %q: %w", slot.Name, err)
		}
		is := func(slots []Slot) bool { return slot.Type.Equal(slots[i].Type) }
		if i < len(builtInSlots) && !is(builtInSlots) && !is(overheadSlots) && !is(sideSlots) {
			return fmt.Errorf("slot %d is not %s", i, builtInSlots[i].Name)
		}
	}
	for _, m := range slices.Concat(s.RPCs, s.Events, s.Inputs) {
		err := m.Args.check(0)
		if err == nil && m.Reply != nil {
			err = m.Reply.check(0)
		}
		if err != nil {
			return fmt.Errorf("message %q: %w", m.Name, err)
		}
	}
	return nil
}
