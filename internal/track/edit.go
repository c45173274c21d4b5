package track

import "encoding/binary"

// sameRun is how many equal bytes end a splice. Fewer cost less to repeat than a new splice does.
const sameRun = 4

// appendEdit appends the splices that make one value of another, whatever their type.
// Each is how many bytes to keep, how many to remove, and the bytes to insert. The rest is kept.
func appendEdit(dst, from, to []byte) []byte {
	if len(from) != len(to) {
		return appendResize(dst, from, to)
	}
	for at := 0; ; {
		start := at + commonPrefix(from[at:], to[at:])
		if start == len(to) {
			return dst
		}
		end := start + 1
		for i := end; i < len(to) && i < end+sameRun; i++ {
			if from[i] != to[i] {
				end = i + 1
			}
		}
		dst, at = appendSplice(dst, start-at, end-start, to[start:end]), end
	}
}

// appendResize takes two splices at most: one near the start, where a list has its count, and one for what grew or shrank.
func appendResize(dst, from, to []byte) []byte {
	const countBytes = 2
	if len(from) > countBytes+sameRun && len(to) > countBytes+sameRun && from[0] != to[0] {
		dst = appendSplice(dst, 0, countBytes, to[:countBytes])
		from, to = from[countBytes:], to[countBytes:]
	}
	kept := commonPrefix(from, to)
	from, to = from[kept:], to[kept:]
	for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	return appendSplice(dst, kept, len(from), to)
}

func appendSplice(dst []byte, keep, remove int, insert []byte) []byte {
	return appendBytes(appendUint(appendUint(dst, keep), remove), insert)
}

func commonPrefix(a, b []byte) (n int) {
	shorter := min(len(a), len(b))
	for n+8 <= shorter && binary.LittleEndian.Uint64(a[n:]) == binary.LittleEndian.Uint64(b[n:]) {
		n += 8
	}
	for n < shorter && a[n] == b[n] {
		n++
	}
	return n
}

// applyEdit appends what an edit makes of a value, and reports whether it fits that.
func applyEdit(dst, from, edit []byte) ([]byte, bool) {
	old, splices := reader{rest: from}, reader{rest: edit}
	for len(splices.rest) > 0 {
		dst = append(dst, old.take(splices.uint())...)
		old.take(splices.uint())
		dst = append(dst, splices.bytes()...)
	}
	return append(dst, old.rest...), !old.failed && !splices.failed
}
