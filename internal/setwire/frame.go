package setwire

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/step"
)

// The bits of a frame's first byte.
const (
	isWhole = 1 << iota
	hasRoster
	hasReport
	hasEffects
)

const (
	// MaxName is the length of an effect's longest name, in bytes.
	MaxName = 32
	// maxNames bounds the names of effects that a stream remembers.
	maxNames = 64
	// effectUnits is how many parts of a metre an effect's position is rounded to.
	effectUnits = 256
)

// A Frame is what one player is told of a set at a sync.
type Frame struct {
	Tick    uint64
	Whole   bool // it depends on no earlier frame
	Members []Member
	Report  Report
	Effects []Effect
}

// Whole reports whether an encoded frame depends on no earlier one.
func Whole(frame []byte) bool { return len(frame) > 0 && frame[0]&isWhole != 0 }

// Roster returns the members that an encoded frame lists, which takes no knowledge of their types. It reports false if it lists none anew.
func Roster(frame []byte) ([]Role, bool) {
	var s Stream
	r := reader{bytes: frame}
	head := r.read(8)
	if head&hasRoster != 0 {
		s.readRoster(&r)
	}
	return s.roles, head&(isWhole|hasRoster) != 0 && !r.failed
}

// A Role is what a roster says of a member.
type Role struct {
	Entity               ecs.Entity
	Driven, Frozen, Mine bool
	// Life changes when the member is teleported or joins again, so that nothing is faded across that.
	Life uint32
}

// A Member is one that the player sees. Its Numbers are those of its state and then, if it is driven, of its last input.
type Member struct {
	Role
	Numbers []int64
}

// A Report tells of the player's least early input since the last frame. The zero Report says that none came.
type Report struct {
	For   uint64 // the tick that it was for
	Slack int64  // by how many ticks it was early. Below 0, it was late.
}

// An Effect is one that the server's step emitted at a tick.
type Effect struct {
	step.Effect
	Tick uint64
}

// A Stream writes or reads one player's frames of a set, each of which is predicted from those before.
type Stream struct {
	stateLen, inputLen int
	begun              bool
	entries, spare     []entry
	roles              []Role
	free               [][]channel // empty, with the storage of those that were forgotten
	names              []string    // of effects that were read, so that each is allocated once
}

type entry struct {
	Role
	channels []channel
}

// NewStream returns a stream that has had no frame.
func (r *Rules[I, S]) NewStream() Stream {
	return Stream{stateLen: r.States.Len(), inputLen: r.Inputs.Len()}
}

// Has reports whether the last frame had a member.
func (s *Stream) Has(e ecs.Entity) bool {
	return slices.ContainsFunc(s.entries, func(en entry) bool { return en.Entity == e })
}

// setRoster takes the roles in s.roles. A member whose life goes on keeps its channels.
func (s *Stream) setRoster() {
	next := s.spare[:0]
	for _, role := range s.roles {
		en := entry{Role: role}
		same := func(old entry) bool {
			return old.Entity == role.Entity && old.Life == role.Life && old.Driven == role.Driven
		}
		if i := slices.IndexFunc(s.entries, same); i >= 0 {
			en.channels, s.entries[i].channels = s.entries[i].channels, nil
		}
		if last := len(s.free) - 1; en.channels == nil && last >= 0 {
			en.channels, s.free = s.free[last], s.free[:last]
		}
		next = append(next, en)
	}
	s.forget()
	s.entries, s.spare = next, s.entries
}

// forget empties the roster.
func (s *Stream) forget() {
	for _, en := range s.entries {
		if en.channels != nil {
			s.free = append(s.free, en.channels[:0])
		}
	}
	s.entries = s.entries[:0]
}

// Append encodes a frame. The first must be whole.
func (s *Stream) Append(dst []byte, f *Frame) []byte {
	var head byte
	if f.Whole {
		head = isWhole
		s.forget()
	}
	if !slices.EqualFunc(s.entries, f.Members, func(en entry, m Member) bool { return en.Role == m.Role }) {
		head |= hasRoster
	}
	if f.Report.For != 0 {
		head |= hasReport
	}
	if len(f.Effects) > 0 {
		head |= hasEffects
	}
	w := writer{bytes: append(dst, head)}
	if head&hasRoster != 0 {
		s.writeRoster(&w, f.Members)
	}
	if head&hasReport != 0 {
		w.code(zigzag(int64(f.Report.For-f.Tick)), 2)
		w.code(zigzag(f.Report.Slack), 2)
	}
	if head&hasEffects != 0 {
		writeEffects(&w, f)
	}
	for i := range s.entries {
		s.entries[i].channels = writeNumbers(&w, s.entries[i].channels, f.Members[i].Numbers)
	}
	return w.bytes
}

var errMalformed = errors.New("a set's frame is malformed, or its state has other types on the server")

// Read decodes the frame of the sync at a tick into f, whose storage it reuses. It reports false
// for one that it cannot read until a whole one has come, which is also so after an error.
func (s *Stream) Read(data []byte, tick uint64, f *Frame) (bool, error) {
	r := reader{bytes: data}
	head := r.read(8)
	if head&isWhole != 0 {
		s.begun = true
		s.forget()
	}
	if !s.begun {
		return false, nil
	}
	f.Tick, f.Whole, f.Report, f.Effects = tick, head&isWhole != 0, Report{}, f.Effects[:0]
	if head&hasRoster != 0 {
		s.readRoster(&r)
	}
	if head&hasReport != 0 {
		f.Report = Report{For: tick + uint64(unzigzag(r.code(2))), Slack: unzigzag(r.code(2))}
	}
	if head&hasEffects != 0 {
		s.readEffects(&r, f)
	}
	f.Members = slices.Grow(f.Members[:0], len(s.entries))[:len(s.entries)]
	for i := 0; i < len(s.entries) && !r.failed; i++ {
		en, m, n := &s.entries[i], &f.Members[i], s.stateLen
		if en.Driven {
			n += s.inputLen
		}
		m.Role, m.Numbers = en.Role, slices.Grow(m.Numbers[:0], n)[:n]
		en.channels = readNumbers(&r, en.channels, m.Numbers)
	}
	if r.failed || len(r.bytes) > min(r.used, 1) {
		s.begun, f.Members, f.Effects = false, f.Members[:0], f.Effects[:0]
		return false, errMalformed
	}
	return true, nil
}

func (s *Stream) writeRoster(w *writer, members []Member) {
	s.roles = s.roles[:0]
	w.code(uint64(len(members)), 0)
	for _, m := range members {
		s.roles = append(s.roles, m.Role)
		writeEntity(w, m.Entity)
		w.flag(m.Driven)
		w.flag(m.Frozen)
		w.flag(m.Mine)
		w.code(uint64(m.Life), 2)
	}
	s.setRoster()
}

func (s *Stream) readRoster(r *reader) {
	s.roles = s.roles[:0]
	for range r.count() {
		s.roles = append(s.roles, Role{Entity: readEntity(r), Driven: r.flag(), Frozen: r.flag(), Mine: r.flag(), Life: uint32(r.code(2))})
	}
	s.setRoster()
}

func writeEntity(w *writer, e ecs.Entity) {
	w.code(e.Bits()&math.MaxUint32, 4)
	w.code(e.Bits()>>32, 1)
}

func readEntity(r *reader) ecs.Entity { return ecs.FromBits(r.code(4)&math.MaxUint32 | r.code(1)<<32) }

func writeEffects(w *writer, f *Frame) {
	w.code(uint64(len(f.Effects)), 0)
	for _, e := range f.Effects {
		w.code(f.Tick-e.Tick, 0)
		w.code(uint64(len(e.Name)), 3)
		for i := range len(e.Name) {
			w.write(uint64(e.Name[i]), 8)
		}
		writeEntity(w, e.A)
		writeEntity(w, e.B)
		for _, v := range [...]float64{e.Position.X, e.Position.Y, e.Position.Z} {
			w.code(zigzag(count(v, effectUnits)), 12)
		}
		w.code(zigzag(count(e.Strength, StateUnits)), 14)
	}
}

func (s *Stream) readEffects(r *reader, f *Frame) {
	coordinate := func() float64 { return float64(unzigzag(r.code(12))) / effectUnits }
	for range r.count() {
		e := Effect{Tick: f.Tick - r.code(0)}
		length := r.code(3)
		if length > MaxName {
			r.failed = true
			return
		}
		var name [MaxName]byte
		for i := range length {
			name[i] = byte(r.read(8))
		}
		e.Name, e.A, e.B = s.name(name[:length]), readEntity(r), readEntity(r)
		e.Position = r3.Vec{X: coordinate(), Y: coordinate(), Z: coordinate()}
		e.Strength = float64(unzigzag(r.code(14))) / StateUnits
		f.Effects = append(f.Effects, e)
	}
}

func (s *Stream) name(text []byte) string {
	for _, name := range s.names {
		if name == string(text) {
			return name
		}
	}
	name := string(text)
	if len(s.names) < maxNames {
		s.names = append(s.names, name)
	}
	return name
}
