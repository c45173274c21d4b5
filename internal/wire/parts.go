package wire

import "iter"

const (
	// PartSize is how many of a sync's bytes one part holds. A browser sees a message only once
	// it is whole, so this much must cross the link before a client gives up on its silence.
	PartSize = 4 << 10
	// wholeSync is the largest sync of changes that goes in one message. A busy room sends many near that size.
	wholeSync = 32 << 10
)

// Split yields the messages that carry a sync: parts, if it is large, and then one of the sync's own kind with the rest.
// Each is valid until the next. The sync is changed meanwhile, and put back.
func Split(sync []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		kind, rest := sync[0], sync
		send := func(first byte, msg []byte) bool {
			covered := msg[0]
			msg[0] = first
			more := yield(msg)
			msg[0] = covered
			return more
		}
		for (kind == KindFullSync || len(sync) > wholeSync) && len(rest) > 1+PartSize {
			if !send(KindPart, rest[:1+PartSize]) {
				return
			}
			rest = rest[PartSize:]
		}
		send(kind, rest)
	}
}

// Parts puts a sync together again. The zero value holds nothing.
type Parts struct{ data []byte }

// Len returns how many bytes it holds.
func (p *Parts) Len() int { return len(p.data) }

// Add keeps a message of KindPart.
func (p *Parts) Add(part []byte) {
	if p.data == nil {
		p.data = []byte{0} // for the kind
	}
	p.data = append(p.data, part[1:]...)
}

// Finish returns the whole of the sync that a message ends, and lets go of the parts.
func (p *Parts) Finish(last []byte) []byte {
	if p.data == nil {
		return last
	}
	sync := append(p.data, last[1:]...)
	sync[0], p.data = last[0], nil
	return sync
}
