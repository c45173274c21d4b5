package snapshot

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/umpire/umpire/ecs"
)

// A form is how the values of a type are written.
type form uint8

const (
	asKind form = iota // by its reflect.Kind
	asEntity
	asPlayer
	asBytes
	asValue
	asRows
	asText
	asBinary
	asJSON
)

// A plan is a checked type.
type plan struct {
	reflect.Type
	form      form
	kind      reflect.Kind
	key, elem *plan
	fields    []field
	byName    map[string]*field
}

type field struct {
	*plan
	name   string
	offset uintptr
	index  int // in the struct, or -1 if it is embedded or not exported
}

// in returns the field of an addressable struct. It can be set even if it is not exported.
func (f *field) in(v reflect.Value) reflect.Value {
	if f.index >= 0 {
		return v.Field(f.index)
	}
	return reflect.NewAt(f.Type, unsafe.Add(v.Addr().UnsafePointer(), f.offset)).Elem()
}

// A player is a *game.Player, which is written as their own entity.
type player interface {
	Entity() ecs.Entity
	Left() bool
}

var (
	module = strings.TrimSuffix(reflect.TypeFor[ecs.Entity]().PkgPath(), "ecs")
	plans  sync.Map // of *plan, by reflect.Type
)

// Check returns an error that names each part of a type that a snapshot would lose.
func Check(t reflect.Type) error {
	_, err := planOf(t)
	return err
}

func planOf(t reflect.Type) (*plan, error) {
	if p, known := plans.Load(t); known {
		return p.(*plan), nil
	}
	c := planner{seen: map[reflect.Type]*plan{}}
	p := c.plan(t, cmp.Or(t.Name(), t.String()))
	if len(c.problems) > 0 {
		return nil, errors.Join(c.problems...)
	}
	plans.Store(t, p)
	return p, nil
}

type planner struct {
	seen     map[reflect.Type]*plan
	problems []error
}

func (c *planner) refuse(path, format string, args ...any) {
	c.problems = append(c.problems, fmt.Errorf("%s %s", path, fmt.Sprintf(format, args...)))
}

const leaveOut = "tag it `snapshot:\"-\"` to leave it out"

func (c *planner) plan(t reflect.Type, path string) *plan {
	if p := c.seen[t]; p != nil {
		return p
	}
	p := &plan{Type: t, form: formOf(t), kind: t.Kind()}
	c.seen[t] = p
	if p.form != asKind {
		return p
	}
	switch p.kind {
	case reflect.Pointer:
		p.elem = c.plan(t.Elem(), path)
	case reflect.Slice, reflect.Array:
		p.elem = c.plan(t.Elem(), path+"[]")
	case reflect.Map:
		p.key, p.elem = c.plan(t.Key(), path+"[key]"), c.plan(t.Elem(), path+"[]")
		if p.key.form == asKind && p.key.kind == reflect.Pointer {
			c.refuse(path, "has pointers for keys, which would come back as others: use entities, or *game.Player")
		}
	case reflect.Struct:
		if t.PkgPath() == module+"game" && slices.Contains([]string{"Room", "Scope", "Timer", "Volume", "Player"}, t.Name()) {
			c.refuse(path, "is a game.%s, which belongs to one run of a room: %s, and set it again in Restore", t.Name(), leaveOut)
			break
		}
		c.addFields(p, t, 0, path)
		p.byName = map[string]*field{}
		for i, f := range p.fields {
			if p.byName[f.name] != nil {
				c.refuse(path, "has two fields named %s, so one would be lost", f.name)
			}
			p.byName[f.name] = &p.fields[i]
		}
	case reflect.Interface:
		c.refuse(path, "is an interface, and would come back as another type: use a concrete one, or %s", leaveOut)
	case reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer, reflect.Uintptr:
		c.refuse(path, "is a %v, which a snapshot cannot hold: %s", p.kind, leaveOut)
	default:
	}
	return p
}

// addFields counts an embedded struct's fields as the outer one's.
func (c *planner) addFields(p *plan, t reflect.Type, offset uintptr, path string) {
	for f := range t.Fields() {
		switch name := f.Tag.Get("snapshot"); {
		case name == "-" || f.Name == "_":
		case f.Anonymous && name == "" && f.Type.Kind() == reflect.Struct && formOf(f.Type) == asKind:
			c.addFields(p, f.Type, offset+f.Offset, path)
		case f.Type.PkgPath() == module+"game" && f.Type.Name() == "Rewind":
			c.refuse(path+"."+f.Name, "is a game.Rewind, which needs its room again: give it to Scope.Keep by itself, and %s here", leaveOut)
		case !f.IsExported() && !ours(t):
			c.refuse(path+"."+f.Name, "is not exported, so it would be lost: export it, or %s", leaveOut)
		default:
			index := -1
			if t == p.Type && f.IsExported() {
				index = f.Index[0]
			}
			p.fields = append(p.fields, field{c.plan(f.Type, path+"."+f.Name), cmp.Or(name, f.Name), offset + f.Offset, index})
		}
	}
}

// ours reports whether a struct's unexported fields are carried: the framework's own accounts are no API.
func ours(t reflect.Type) bool {
	name, inModule := strings.CutPrefix(t.PkgPath(), module)
	packages := []string{"components", "matchmaking", "scripts", "internal/core", "internal/extrapolate", "internal/movement", "internal/seat"}
	return inModule && (slices.Contains(packages, name) || name == "game" && t.Name() == "Rewind")
}

// Assign copies what one pointer points to over another of its type, but for the fields that snapshots leave out.
func Assign(to, from any) {
	into := reflect.ValueOf(to).Elem()
	p, _ := planOf(into.Type()) // it has been decoded
	p.assign(into, reflect.ValueOf(from).Elem())
}

func (p *plan) assign(to, from reflect.Value) {
	if p.form != asKind || p.kind != reflect.Struct {
		to.Set(from)
		return
	}
	for i := range p.fields {
		f := &p.fields[i]
		f.assign(f.in(to), f.in(from))
	}
}

func formOf(t reflect.Type) form {
	switch {
	case t == reflect.TypeFor[ecs.Entity]():
		return asEntity
	case t == reflect.TypeFor[Value]():
		return asValue
	case t == reflect.TypeFor[Rows]():
		return asRows
	case t.Kind() == reflect.Pointer && t.Elem().PkgPath() == module+"game" && t.Implements(reflect.TypeFor[player]()):
		return asPlayer
	case t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]():
		return asBytes
	case t.Kind() != reflect.Struct && t.Kind() != reflect.Map, borrowsMethods(t): // a number's text may be for people
		return asKind
	case has[encoding.TextMarshaler](t) && has[encoding.TextUnmarshaler](t):
		return asText
	case has[encoding.BinaryMarshaler](t) && has[encoding.BinaryUnmarshaler](t):
		return asBinary
	case has[json.Marshaler](t) && has[json.Unmarshaler](t):
		return asJSON
	}
	return asKind
}

// borrowsMethods reports whether a struct embeds one that marshals itself, and would speak for the other fields.
func borrowsMethods(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() > 1 && slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool {
		return f.Anonymous && formOf(f.Type) >= asText
	})
}

func has[I any](t reflect.Type) bool { return reflect.PointerTo(t).Implements(reflect.TypeFor[I]()) }

// makeMaps makes the maps of a zero value, so that one which was added since a snapshot can be written to at once.
func (p *plan) makeMaps(v reflect.Value) {
	switch {
	case p.form != asKind:
	case p.kind == reflect.Map:
		v.Set(reflect.MakeMap(p.Type))
	case p.kind == reflect.Struct:
		for i := range p.fields {
			if f := &p.fields[i]; f.mayHoldMap() {
				f.makeMaps(f.in(v))
			}
		}
	case p.kind == reflect.Array && p.elem.mayHoldMap():
		for i := range v.Len() {
			p.elem.makeMaps(v.Index(i))
		}
	}
}

func (p *plan) mayHoldMap() bool {
	return p.kind == reflect.Map || p.kind == reflect.Struct || p.kind == reflect.Array
}
