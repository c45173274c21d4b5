package wire

import (
	"encoding/binary"
	"math"
)

// An input's format has one of these for each channel, in the order of the value's bytes.
const (
	formatByte = iota
	formatUint
	formatFloat
)

const (
	// inputUnits is how many parts of 1 an input's float32 is rounded to.
	inputUnits = 4096
	// maxUintChannel is the longest varint, in bytes, that is one channel. A double could not predict a longer one exactly.
	maxUintChannel = 6
)

// RoundInput rounds each float32 of an encoded input to the nearest 1/4096, in place, and appends
// the input's format. A client predicts with what this leaves, which is what the server decodes.
func (t *Type) RoundInput(format, input []byte) []byte {
	r := NewReader(input)
	return t.roundInput(format, &r)
}

func (t *Type) roundInput(format []byte, r *Reader) []byte {
	raw := 0 // bytes that are a channel each
	switch t.Kind {
	case Struct:
		for _, f := range t.Fields {
			format = f.Type.roundInput(format, r)
		}
	case List:
		format = append(format, formatUint)
		for range r.Count() {
			format = t.Elem.roundInput(format, r)
		}
	case String, Bytes:
		format, raw = append(format, formatUint), len(r.Bytes())
	case Entity:
		r.Entity()
		format = append(format, formatUint, formatUint)
	case Float32:
		if b := r.Take(4); b != nil {
			v := float64(math.Float32frombits(binary.LittleEndian.Uint32(b)))
			AppendFloat32(b[:0], nearest(v*inputUnits)/inputUnits)
		}
		format = append(format, formatFloat)
	case Bool, Uint8, Float64, Vector, Rotation:
		raw = len(t.Skip(r))
	default:
		raw = len(t.Skip(r))
		if raw <= maxUintChannel {
			return append(format, formatUint)
		}
	}
	for range raw {
		format = append(format, formatByte)
	}
	return format
}

// appendInputValues appends the channels of an input, and fails r unless the format describes all of it.
func appendInputValues(values []float64, input, format []byte, r *Reader) []float64 {
	if len(format) > maxChannels {
		r.Failf("an input's format has %d channels, and the most is %d", len(format), maxChannels)
		return values
	}
	in := NewReader(input)
	for _, kind := range format {
		switch kind {
		case formatByte:
			values = append(values, float64(in.Byte()))
		case formatUint:
			values = append(values, float64(in.Uint()))
		case formatFloat:
			values = append(values, in.Float32()*inputUnits)
		default:
			r.Failf("an input's format has the unknown kind %d", kind)
		}
	}
	if in.Err() != nil || in.More() {
		r.Failf("an input of %d bytes does not match its format", len(input))
	}
	return values
}

// appendInput encodes the input that a lane holds.
func (l *lane) appendInput(dst []byte, r *Reader) []byte {
	for i, kind := range l.format {
		switch value := l.channels[i].value; kind {
		case formatByte:
			dst = append(dst, byte(whole(r, value, math.MaxUint8, "byte")))
		case formatUint:
			dst = AppendUint(dst, whole(r, value, maxSafeInteger, "integer"))
		default:
			dst = AppendFloat32(dst, value/inputUnits)
		}
	}
	return dst
}
