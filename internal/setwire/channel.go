package setwire

import "math/bits"

const (
	// quietAfter is how many frames in a row a number must be as predicted before it shares one bit with the others that are.
	quietAfter = 4
	// maxLean is how many frames it takes a channel to change its way of predicting.
	maxLean = 3
)

// A channel predicts one number of one member from the frames before. Both ends run it alike, and its sums wrap.
type channel struct {
	value, change int64
	lean          int8  // above 0, it has lately been better to expect the same change than none
	size          uint8 // four times a running mean of the residuals' lengths
	calm          uint8 // frames in a row with no residual, up to quietAfter
}

func (c *channel) quiet() bool { return c.calm == quietAfter }

func (c *channel) order() int { return int(c.size / 4) }

func (c *channel) expected() int64 {
	if c.lean > 0 {
		return c.value + c.change
	}
	return c.value
}

func (c *channel) advance(value int64) {
	residual, change := zigzag(value-c.expected()), value-c.value
	c.size = c.size/2 + 2*uint8(bits.Len64(residual/2))
	c.calm = min(c.calm+1, quietAfter)
	if residual != 0 {
		c.calm = 0
	}
	switch still, steady := bits.Len64(zigzag(change)), bits.Len64(zigzag(change-c.change)); {
	case steady < still:
		c.lean = min(c.lean+1, maxLean)
	case steady > still:
		c.lean = max(c.lean-1, -maxLean)
	}
	c.value, c.change = value, change
}

// firstOrder is the order of the code for a number that has no past.
const firstOrder = 2

// writeNumbers writes a member's numbers, and returns its channels, which are empty if it is new.
func writeNumbers(w *writer, channels []channel, numbers []int64) []channel {
	if len(channels) == 0 {
		for _, n := range numbers {
			w.code(zigzag(n), firstOrder)
			channels = append(channels, channel{value: n})
		}
		return channels
	}
	woken := false
	for i := range channels {
		woken = woken || channels[i].quiet() && numbers[i] != channels[i].expected()
	}
	w.flag(woken)
	for i := range channels {
		c := &channels[i]
		if woken || !c.quiet() {
			w.code(zigzag(numbers[i]-c.expected()), c.order())
		}
		c.advance(numbers[i])
	}
	return channels
}

// readNumbers is the reverse of writeNumbers. It fills numbers.
func readNumbers(r *reader, channels []channel, numbers []int64) []channel {
	if len(channels) == 0 {
		for i := range numbers {
			numbers[i] = unzigzag(r.code(firstOrder))
			channels = append(channels, channel{value: numbers[i]})
		}
		return channels
	}
	woken := r.flag()
	for i := range channels {
		c := &channels[i]
		numbers[i] = c.expected()
		if woken || !c.quiet() {
			numbers[i] += unzigzag(r.code(c.order()))
		}
		c.advance(numbers[i])
	}
	return channels
}
