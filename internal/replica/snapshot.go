package replica

import (
	"hash/crc32"
	"slices"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/wire"
)

// A SavedViewer is what a viewer keeps through a snapshot.
type SavedViewer struct {
	Groups    []string // that it subscribes to by name
	Eye       *r3.Vec
	Sightings []SavedSighting
	Lost      bool
	LostIn    wire.Mark
}

// A SavedSighting is the portrait of an entity that an event is owed on, or whose end is.
type SavedSighting struct {
	Entity              ecs.Entity
	Placed              bool
	Position            r3.Vec
	Rotation            quat.Number
	Precision           motion.Precision
	Slots               []SavedSlot // only those that the viewer may see
	Destroyed, HasEvent bool
	Reach               wire.Audience
	Mark                wire.Mark // of the sync that covered it, or 0
}

// A SavedSlot is a value as the wire has it. Only a build in which it has the same name and type can use it.
type SavedSlot struct {
	Name string
	Type uint32 // a checksum of its description
	Data []byte
}

// SaveViewer returns a viewer for a snapshot.
func (e *Encoder) SaveViewer(v *Viewer) SavedViewer {
	saved := SavedViewer{Lost: v.sightings.lost, LostIn: v.sightings.lostIn}
	for _, s := range v.subscriptions {
		if s.wanted && s.key.name != "" && s.group != e.everyone {
			saved.Groups = append(saved.Groups, s.key.name)
		}
	}
	slices.Sort(saved.Groups)
	if v.looking {
		saved.Eye = new(v.eye)
	}
	for _, seen := range v.sightings.list {
		if !seen.passing {
			saved.Sightings = append(saved.Sightings, e.saveSighting(seen))
		}
	}
	return saved
}

func (e *Encoder) saveSighting(seen sighting) SavedSighting {
	saved := SavedSighting{
		Entity: seen.Entity, Placed: seen.Placed, Position: seen.Position, Rotation: seen.Rotation, Precision: seen.Precision,
		Destroyed: seen.destroyed, HasEvent: seen.hasEvent, Reach: seen.reach, Mark: seen.sentAt,
	}
	for _, s := range seen.slots {
		if slot := e.schema.Slots[s.index]; slot.Audience <= seen.reach {
			saved.Slots = append(saved.Slots, SavedSlot{slot.Name, e.typeSum(s.index), seen.data[s.start:s.end]})
		}
	}
	return saved
}

func (e *Encoder) typeSum(slot int) uint32 {
	for len(e.typeSums) <= slot {
		e.typeSums = append(e.typeSums, crc32.ChecksumIEEE([]byte(e.schema.Slots[len(e.typeSums)].Type.String())))
	}
	return e.typeSums[slot]
}

// LoadView gives a new viewer its groups and its place.
func (e *Encoder) LoadView(v *Viewer, saved SavedViewer) {
	for _, name := range saved.Groups {
		e.Subscribe(v, name)
	}
	if saved.Eye != nil {
		e.LookFrom(v, *saved.Eye)
	}
}

// LoadSightings follows the encoder's first pass over a restored world. The viewer is taken to hold what that showed it.
func (e *Encoder) LoadSightings(v *Viewer, saved SavedViewer, sameProtocol bool) {
	v.streaming, v.restricted = true, nil
	e.commitSubscriptions(v)
	e.Interrupt(v)
	s := &v.sightings
	newer := s.list // from the game's hook
	defer func() { s.list = append(s.list, newer...) }()
	s.list, s.lost, s.lostIn = nil, saved.Lost, saved.LostIn
	for _, seen := range saved.Sightings {
		p := &Portrait{
			Presence: Presence{Entity: seen.Entity, Placed: seen.Placed, Position: seen.Position},
			Rotation: seen.Rotation, destroyed: seen.Destroyed, holders: 1,
		}
		if CheckPrecision(seen.Precision) == nil {
			p.Precision, p.Precision.Flat = seen.Precision, e.precision.Flat
		}
		for _, slot := range seen.Slots {
			if index := e.schema.SlotNamed(slot.Name); sameProtocol && index >= 0 && e.typeSum(index) == slot.Type {
				p.slots = append(p.slots, portraitSlot{index, len(p.data), len(p.data) + len(slot.Data)})
				p.data = append(p.data, slot.Data...)
			}
		}
		s.bytes += p.size()
		s.list = append(s.list, sighting{Portrait: p, reach: min(seen.Reach, wire.Owner), hasEvent: seen.HasEvent, sentAt: seen.Mark})
	}
}
