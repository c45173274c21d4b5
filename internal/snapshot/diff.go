package snapshot

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/umpire/umpire/ecs"
)

// A part is a field, an element or an entry.
type part struct {
	name   string
	entity ecs.Entity // if that is its key
	value  Value
}

// parts returns those of a struct, a list or a map, and its tag.
func (v Value) parts() (parts []part, tag byte) {
	r := reader{data: v.data, names: v.names}
	switch tag = r.tag(); tag {
	case tagStruct:
		for name, more := r.field(); more; name, more = r.field() {
			parts = append(parts, part{name: name, value: r.take(0)})
		}
	case tagList:
		for i := range r.count() {
			parts = append(parts, part{name: strconv.Itoa(i), value: r.take(0)})
		}
	case tagMap:
		for range r.count() {
			key := r.take(0)
			parts = append(parts, part{fmt.Sprint(key.plain()), key.asEntity(), r.take(0)})
		}
	}
	return parts, tag
}

func (v Value) asEntity() ecs.Entity {
	r := reader{data: v.data}
	if r.tag() != tagEntity {
		return ecs.Entity{}
	}
	return r.entity()
}

// plain returns the value in the types that JSON can hold.
func (v Value) plain() any {
	r := reader{data: v.data}
	switch tag := r.tag(); tag {
	case tagNil:
		return nil
	case tagFalse, tagTrue:
		return tag == tagTrue
	case tagUint:
		return r.uint()
	case tagNegative:
		return ^int64(r.uint())
	case tagFloat32, tagFloat64:
		f := r.float(tag)
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return fmt.Sprint(f)
		}
		return f
	case tagText:
		return string(r.bytes())
	case tagBytes:
		return r.bytes()
	case tagEntity:
		return r.entity().String()
	}
	parts, tag := v.parts()
	list, object := []any{}, map[string]any{}
	for _, p := range parts {
		if tag == tagList {
			list = append(list, p.value.plain())
		} else {
			object[p.name] = p.value.plain()
		}
	}
	if tag == tagList {
		return list
	}
	return object
}

// A Difference is one place at which two values differ.
type Difference struct {
	Entity ecs.Entity // the first that the path passes through, if any
	Path   []string   // without that
	A, B   string
}

// Diff returns the first differences between two values, up to a number.
func Diff(a, b Value, most int) []Difference {
	d := differ{most: most}
	d.compare(Difference{}, a, b)
	return d.found
}

type differ struct {
	most  int
	found []Difference
}

func (d *differ) compare(at Difference, a, b Value) {
	if len(d.found) == d.most {
		return
	}
	left, leftTag := a.parts()
	right, rightTag := b.parts()
	// A field that is zero is left out, and its parts can still be told apart.
	if tag := max(leftTag, rightTag); tag < tagList || leftTag != rightTag && a.data != nil && b.data != nil || len(left)+len(right) == 0 {
		if !reflect.DeepEqual(a.plain(), b.plain()) || (a.data == nil) != (b.data == nil) {
			at.A, at.B = a.text(), b.text()
			d.found = append(d.found, at)
		}
		return
	}
	others := map[string]Value{}
	for _, p := range right {
		others[p.name] = p.value
	}
	for _, p := range left {
		d.compare(at.below(p), p.value, others[p.name])
		delete(others, p.name)
	}
	for _, p := range right {
		if _, extra := others[p.name]; extra {
			d.compare(at.below(p), Value{}, p.value)
		}
	}
}

func (d Difference) below(p part) Difference {
	if d.Entity.IsZero() && !p.entity.IsZero() {
		d.Entity = p.entity
	} else {
		d.Path = append(slices.Clip(d.Path), p.name)
	}
	return d
}

func (v Value) text() string {
	if v.data == nil {
		return "zero or missing"
	}
	text, _ := json.Marshal(v.plain()) // plain values, which cannot fail
	return fmt.Sprintf("%.120s", text)
}
