// Package digest checksums a room's world, server-only components too, so
// finely that two digests which differ can name an entity and a field.
package digest

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"unsafe"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/props"
)

// A Cell is one field of one entity's component, or one of its properties.
type Cell struct {
	Entity ecs.Entity // zero for the room's randomness
	Field  uint32     // an index in Digest.Fields
}

// A Digest is a world at one moment.
type Digest struct {
	Sum    uint32   // of all the cells, in whatever order
	Fields []string // only ever added to
	Cells  []Cell
	Marks  []uint16 // 16 bits of each cell's hash
}

// A Taker digests one room. Once it has met the room's types it allocates only for maps.
type Taker struct {
	Digest
	// Work is the cost of the last digest, in units of about one number.
	Work int

	// Mask, unless nil, gives the text that is to count in place of one of at least MaskFrom bytes.
	Mask func(string) string

	sum        uint64
	indexes    map[string]uint32 // in Fields
	hashers    map[reflect.Type]*hasher
	columns    map[reflect.Type][]field // by the type of a pointer to a slice
	properties map[property]field
	met        []metProperty // by their order in the last digest, which saves looking them up
	next       int
	random     field
	state      []byte
}

// MaskFrom is the length of the shortest text that Mask is given.
const MaskFrom = 8

type field struct {
	index        uint32
	salt         uint64
	offset, size uintptr // in its component, and of that
	hash         hasher
}

type property struct {
	key  string
	kind reflect.Type
}

type metProperty struct {
	property
	field
}

// NewTaker returns a taker that has met no type.
func NewTaker() *Taker {
	t := &Taker{
		indexes: map[string]uint32{}, hashers: map[reflect.Type]*hasher{},
		columns: map[reflect.Type][]field{}, properties: map[property]field{},
	}
	t.random = t.named("Rand")
	return t
}

// Take digests a world between two ticks, with the room's generators.
func (t *Taker) Take(w *ecs.World, sources []*rand.ChaCha8) {
	t.Cells, t.Marks, t.sum, t.Work, t.next = t.Cells[:0], t.Marks[:0], 0, 0, 0
	t.state = t.state[:0]
	for _, source := range sources {
		t.state, _ = source.AppendBinary(t.state) // it never fails
	}
	t.add(ecs.Entity{}, &t.random, hashBytes(t.state))
	w.Columns(t.addColumn)
	t.Sum = uint32(t.sum >> 32)
	t.Work += len(t.Cells)
}

func (t *Taker) add(e ecs.Entity, f *field, hash uint64) {
	hash = mix(hash^f.salt, e.Bits())
	t.sum += hash
	t.Cells, t.Marks = append(t.Cells, Cell{e, f.index}), append(t.Marks, uint16(hash>>16))
}

func (t *Taker) addColumn(entities []ecs.Entity, values any) {
	if all, ok := values.(*[]components.Properties); ok {
		for i, e := range entities {
			for key, value := range (*props.Table)(&(*all)[i]).All() {
				t.addProperty(e, key, value)
			}
		}
		return
	}
	fields, known := t.columns[reflect.TypeOf(values)]
	if !known {
		fields = t.fieldsOf(reflect.TypeOf(values).Elem().Elem())
		t.columns[reflect.TypeOf(values)] = fields
	}
	first := reflect.ValueOf(values).Elem().UnsafePointer()
	for i := range fields {
		f := &fields[i]
		for row, e := range entities {
			t.add(e, f, f.hash(unsafe.Add(first, uintptr(row)*f.size+f.offset), 0))
		}
	}
}

func (t *Taker) addProperty(e ecs.Entity, key string, pointer any) {
	p := property{key, reflect.TypeOf(pointer)}
	if t.next == len(t.met) {
		t.met = append(t.met, metProperty{})
	}
	met := &t.met[t.next]
	t.next++
	if met.property != p {
		f, known := t.properties[p]
		if !known {
			f = t.named(key)
			f.hash = *t.hasherOf(p.kind.Elem())
			t.properties[p] = f
		}
		*met = metProperty{p, f}
	}
	t.add(e, &met.field, met.hash(reflect.ValueOf(pointer).UnsafePointer(), 0))
}

// ours begins the paths of the framework's packages.
var ours = strings.TrimSuffix(reflect.TypeFor[ecs.Entity]().PkgPath(), "ecs")

// fieldsOf returns what counts of a component. Of the framework's own, only Transform does: the
// rest change rarely, or show in it, and their fields differ from one release to the next.
func (t *Taker) fieldsOf(component reflect.Type) (fields []field) {
	path := component.PkgPath()
	builtIn := path == ours+"components" || strings.HasPrefix(path, ours+"internal/") && !strings.HasSuffix(path, "_test")
	if builtIn && component != reflect.TypeFor[components.Transform]() {
		return nil
	}
	add := func(name string, kind reflect.Type, offset uintptr) {
		f := t.named(name)
		f.offset, f.size, f.hash = offset, component.Size(), *t.hasherOf(kind)
		fields = append(fields, f)
	}
	name := component.Name()
	if name == "" {
		name = component.String()
	}
	if component.Kind() != reflect.Struct || component.NumField() == 0 {
		add(name, component, 0)
		return fields
	}
	for f := range component.Fields() {
		if counts(f) {
			add(name+"."+f.Name, f.Type, f.Offset)
		}
	}
	return fields
}

func (t *Taker) named(name string) field {
	index, known := t.indexes[name]
	if !known {
		index = uint32(len(t.Fields))
		t.indexes[name], t.Fields = index, append(t.Fields, name)
	}
	return field{index: index, salt: hashBytes([]byte(name))}
}
