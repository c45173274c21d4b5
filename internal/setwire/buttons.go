package setwire

import (
	"slices"
	"unsafe"
)

// Buttons follows the parts of one player's inputs that are not floats. Each is pressed unless it is zero.
// The zero Buttons has seen none pressed.
type Buttons[I any] struct {
	states []button
}

type button struct {
	pressed bool // in the last input
	held    bool // it has been pressed in two inputs in a row, at some time
}

func bytesOf[T any](v *T, n number) []byte { return unsafe.Slice(at[byte](v, n.offset), n.size) }

// Note takes the next input, and reports whether it presses or releases anything.
func (b *Buttons[I]) Note(l *Layout[I], input *I) (changed bool) {
	if b.states == nil {
		b.states = make([]button, len(l.buttons))
	}
	for i, n := range l.buttons {
		s, pressed := &b.states[i], slices.Max(bytesOf(input, n)) != 0
		changed = changed || pressed != s.pressed
		s.pressed, s.held = pressed, s.held || pressed && s.pressed
	}
	return changed
}

// ReleaseTaps makes an input fit to be repeated, and reports whether that changed it. A button that has
// never been held most likely says "now", as for a kick, and to repeat it would do that twice.
func (b *Buttons[I]) ReleaseTaps(l *Layout[I], input *I) (changed bool) {
	for i, s := range b.states {
		if value := bytesOf(input, l.buttons[i]); !s.held && slices.Max(value) != 0 {
			clear(value)
			changed = true
		}
	}
	return changed
}
