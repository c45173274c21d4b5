package snapshot

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
)

// Zero fields take no bytes, so a small value may be a large one in memory. Decoding allocates at most this many bytes for one.
const leastBudget, budgetPerByte = 64 << 20, 256

// A decoder gives well-formed values to Go types.
type decoder struct {
	reader
	players Players
	budget  int // bytes
}

func (d *decoder) afford(n int, p *plan) error {
	d.budget -= n * int(p.Size())
	if d.budget < 0 {
		return errors.New("it would take far more memory than any room's snapshot of its size")
	}
	return nil
}

// decode sets an addressable value that is zero.
func (d *decoder) decode(p *plan, v reflect.Value) error {
	switch {
	case p.form == asValue:
		v.Set(reflect.ValueOf(d.take(0)))
		return nil
	case d.data[0] == tagNil:
		d.tag()
		v.SetZero() // a map may have been made
		return nil
	case p.form == asKind && p.kind == reflect.Pointer:
		if err := d.afford(1, p.elem); err != nil {
			return err
		}
		v.Set(reflect.New(p.elem.Type))
		return d.decode(p.elem, v.Elem())
	}
	tag := d.tag()
	switch {
	case p.form != asKind:
		return d.special(tag, p, v)
	case (tag == tagFalse || tag == tagTrue) && p.kind == reflect.Bool:
		v.SetBool(tag == tagTrue)
	case tag >= tagUint && tag <= tagFloat64 && (v.CanFloat() || v.CanInt() || v.CanUint()):
		return d.number(tag, v)
	case tag == tagText && p.kind == reflect.String:
		v.SetString(string(d.bytes()))
	case tag == tagList && (p.kind == reflect.Slice || p.kind == reflect.Array):
		return d.list(p, v)
	case tag == tagMap && p.kind == reflect.Map:
		return d.entries(p, v)
	case tag == tagStruct && p.kind == reflect.Struct:
		return d.structure(p, v)
	default:
		return mismatch(tagNames[tag], p.Type)
	}
	return nil
}

func mismatch(stored any, t reflect.Type) error {
	return fmt.Errorf("%v was stored, which a %v cannot hold: change the type back, or add a game.Upgrade", stored, t)
}

// number converts between numbers of any type, unless an integer would change.
func (d *decoder) number(tag byte, v reflect.Value) error {
	var size uint64 // of an integer, or of its complement if it is negative
	negative := tag == tagNegative
	if tag == tagFloat32 || tag == tagFloat64 {
		f := d.float(tag)
		switch {
		case v.CanFloat():
			v.SetFloat(f)
			return nil
		case f != math.Trunc(f) || math.Abs(f) > 1<<53:
			return mismatch(f, v.Type())
		case f < 0:
			size, negative = uint64(^int64(f)), true
		default:
			size = uint64(f)
		}
	} else {
		size = d.uint()
	}
	switch signed := int64(size); {
	case negative && v.CanFloat():
		v.SetFloat(float64(^signed))
	case negative && v.CanInt() && !v.OverflowInt(^signed):
		v.SetInt(^signed)
	case negative:
		return mismatch(^signed, v.Type())
	case v.CanFloat():
		v.SetFloat(float64(size))
	case v.CanUint() && !v.OverflowUint(size):
		v.SetUint(size)
	case v.CanInt() && signed >= 0 && !v.OverflowInt(signed):
		v.SetInt(signed)
	default:
		return mismatch(size, v.Type())
	}
	return nil
}

// list drops what an array has no place for.
func (d *decoder) list(p *plan, v reflect.Value) error {
	n := d.count()
	p.makeMaps(v)
	if p.kind == reflect.Slice {
		if err := d.afford(n, p.elem); err != nil {
			return err
		}
		v.Set(reflect.MakeSlice(p.Type, n, n))
	}
	for i := range n {
		if i >= v.Len() {
			d.skip(0)
		} else if err := d.decode(p.elem, v.Index(i)); err != nil {
			return at(fmt.Sprintf("[%d]", i), err)
		}
	}
	return nil
}

func (d *decoder) entries(p *plan, v reflect.Value) error {
	n := d.count()
	if err := d.afford(n, p.elem); err != nil {
		return err
	}
	v.Set(reflect.MakeMapWithSize(p.Type, n))
	key, item := reflect.New(p.key.Type).Elem(), reflect.New(p.elem.Type).Elem()
	for range n {
		key.SetZero()
		item.SetZero()
		if err := d.decode(p.key, key); err != nil {
			return at("[key]", err)
		}
		if err := d.decode(p.elem, item); err != nil {
			return at(fmt.Sprintf("[%.40v]", key), err)
		}
		if p.key.form != asPlayer || !key.IsNil() {
			v.SetMapIndex(key, item)
		}
	}
	return nil
}

func (d *decoder) structure(p *plan, v reflect.Value) error {
	p.makeMaps(v)
	for name, more := d.field(); more; name, more = d.field() {
		f := p.byName[name]
		if f == nil {
			d.skip(0)
		} else if err := d.decode(f.plan, f.in(v)); err != nil {
			return at(name, err)
		}
	}
	return nil
}

func (d *decoder) special(tag byte, p *plan, v reflect.Value) error {
	switch pointer := v.Addr().Interface(); {
	case p.form == asEntity && tag == tagEntity:
		v.Set(reflect.ValueOf(d.entity()))
	case p.form == asPlayer && tag == tagEntity:
		e := d.entity()
		if d.players != nil {
			v.Set(reflect.ValueOf(d.players(e)))
		}
	case p.form == asRows && tag == tagMap:
		return d.rows(pointer.(*Rows))
	case p.form == asBytes && tag == tagBytes:
		v.SetBytes(slices.Clone(d.bytes()))
	case p.form == asText && tag == tagText:
		return pointer.(encoding.TextUnmarshaler).UnmarshalText(d.bytes())
	case p.form == asBinary && tag == tagBytes:
		return pointer.(encoding.BinaryUnmarshaler).UnmarshalBinary(d.bytes())
	case p.form == asJSON && tag == tagText:
		return pointer.(json.Unmarshaler).UnmarshalJSON(d.bytes())
	default:
		return mismatch(tagNames[tag], p.Type)
	}
	return nil
}

func (d *decoder) rows(rows *Rows) error {
	for range d.count() {
		if tag := d.tag(); tag != tagEntity {
			return fmt.Errorf("it has %s where an entity belongs", tagNames[tag])
		}
		*rows = append(*rows, Row{d.entity(), d.take(0)})
	}
	return nil
}
