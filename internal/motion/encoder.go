package motion

// The range coder's interval is kept between these, so that a JavaScript decoder works in small integers.
const (
	fullRange = 1 << 30
	minRange  = 1 << 22
)

// Encoder writes chunks with a binary range coder. The zero value is ready, and reusing one avoids allocation.
type Encoder struct {
	script script
	// Residuals that lie end to end in the script wait here to be coded in one run, which branches less.
	start, end uint32
	resting    int // tracks at rest that follow those, and wait likewise
	out        []byte
	low, used  uint32 // the interval's start, and fullRange less its width
}

// A Residual is what Observe has to tell of one track in one sync. The zero Residual is that of a track at rest.
type Residual struct {
	start    uint32 // in the encoder's script
	length   uint8
	eventful bool
}

// Predicted reports whether the residual can be left out: a receiver that only calls Advance stays in step.
func (r Residual) Predicted() bool { return !r.eventful }

// Begin starts a sync. The residuals of earlier ones are no longer valid.
func (e *Encoder) Begin() { e.script.length = 0 }

// Put codes a residual. It may be Put in several chunks.
func (e *Encoder) Put(r Residual) {
	if r.length == 0 {
		e.resting++
		return
	}
	e.putSymbols(r)
}

// PutAtRest is Put for the zero Residual, so many times.
func (e *Encoder) PutAtRest(count int) { e.resting += count }

func (e *Encoder) putSymbols(r Residual) {
	if r.start != e.end || e.resting > 0 {
		e.flush()
		e.start, e.end = r.start, r.start
	}
	e.end += uint32(r.length)
}

// flush codes what is waiting.
func (e *Encoder) flush() {
	e.code(e.script.symbols[e.start:e.end])
	// This is what code does with a track at rest's one symbol, a zero for onRare.
	low, width, chance := e.low, fullRange-e.used, uint32(chances[onRare])
	for range e.resting {
		width = (width >> 12) * chance
		for width < minRange {
			e.emit(low)
			low, width = low%minRange<<8, width<<8
		}
	}
	e.low, e.used, e.resting = low, fullRange-width, 0
}

func (e *Encoder) code(symbols []symbol) {
	low, width := e.low, fullRange-e.used
	for _, s := range symbols {
		if s < plain {
			zero := (width >> 12) * uint32(chances[s>>1&511])
			one := -uint32(s & 1)
			low += zero & one
			width = zero + (width-2*zero)&one
		} else {
			width >>= s >> 8 & 15
			low += width * uint32(s&255)
		}
		for width < minRange {
			e.emit(low)
			low, width = low%minRange<<8, width<<8
		}
	}
	e.low, e.used = low, fullRange-width
}

// Finish appends the chunk to dst and starts another. The chunk is empty if every residual was Predicted.
func (e *Encoder) Finish(dst []byte) []byte {
	e.flush()
	// A decoder reads zeros past the end, so end on the roundest number in the interval and drop the zeros.
	if up := -e.low % fullRange; up < fullRange-e.used {
		e.low += up
	}
	e.emit(e.low + minRange - 1)
	for len(e.out) > 0 && e.out[len(e.out)-1] == 0 {
		e.out = e.out[:len(e.out)-1]
	}
	dst = append(dst, e.out...)
	e.out, e.start, e.end, e.low, e.used = e.out[:0], 0, 0, 0, 0
	return dst
}

// emit writes low's top byte, and carries into earlier ones. A carry never passes the chunk's first byte.
func (e *Encoder) emit(low uint32) {
	for i := len(e.out) - 1; low >= fullRange; i-- {
		if e.out[i]++; e.out[i] != 0 {
			break
		}
	}
	e.out = append(e.out, byte(low/minRange))
}
