package motion

import "math/bits"

// A symbol is a context and a decision (context<<1 | bit), or up to 8 plain bits (plain | count<<8 | value).
type symbol uint16

const plain symbol = 1 << 15

// maxSymbols is the longest residual: 2 symbols for the track, 24 for each axis that glides, and 12 for the derived component.
const maxSymbols = 2 + 6*24 + 12

// script is one sync's residuals as symbols, end to end. Observe writes each once, for any number of chunks to code.
type script struct {
	length  int
	symbols []symbol // those past length are spare
}

// reserve makes room for one more residual.
func (s *script) reserve() {
	if len(s.symbols) < s.length+maxSymbols {
		s.symbols = append(s.symbols, make([]symbol, s.length+maxSymbols)...)
	}
}

func (s *script) event(h *history, ev *event, n *neighbours) {
	if h.moving() {
		if s.decide(h.haltContext(n.stir), ev.kind == halt) {
			n.pass(h, halt, 0)
			return
		}
		s.decide(h.glideContext(n.stir), ev.kind == glide)
	}
	size, negative := magnitude(ev.residual)
	s.decide(h.flipContext(), negative != h.negative)
	row, expected := h.lengthContext(n.jolt)
	length := s.number(size, row, expected)
	if ev.kind == glide {
		s.bits(uint64(ev.quarter), 2)
		change, falling := magnitude(int64(ev.velocity))
		s.decide(onSlowing, falling != negative)
		s.number(change+1, lengthVelocity, h.velocityLength(length))
	}
	n.pass(h, ev.kind, length)
}

func (s *script) signed(n int64, row, expected int) {
	size, negative := magnitude(n)
	s.number(size+1, row, expected)
	if size != 0 {
		s.bits(uint64(negative), 1)
	}
}

// number codes n, at least 1: its bit length, counted outward from the expected one, then its lower bits.
func (s *script) number(n uint64, row, expected int) (length int) {
	length = bits.Len64(n)
	context := onLength + row*lengthColumns
	far := false
	if expected > 1 && s.decide(context, length < expected) {
		for k := 0; !far && expected-k > 2 && s.decide(context+1+min(k, 1), length < expected-1-k); k++ {
			far = k == maxDistance-1
		}
	} else {
		for k := 0; !far && s.decide(context+3+k, length > expected+k); k++ {
			far = k == maxDistance-1
		}
	}
	if far {
		s.bits(uint64(length-1), 6)
	}
	s.bits(n, length-1)
	return length
}

func (s *script) decide(context int, yes bool) bool {
	next := symbol(context << 1)
	if yes {
		next++
	}
	s.symbols[s.length] = next
	s.length++
	return yes
}

// bits codes the low count bits of value, highest first.
func (s *script) bits(value uint64, count int) {
	for count > 0 {
		n := min(count, 8)
		count -= n
		s.symbols[s.length] = plain | symbol(n<<8) | symbol(value>>count&(1<<n-1))
		s.length++
	}
}
