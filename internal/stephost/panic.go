package stephost

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/debug"
)

// A site is the innermost calls of a panic.
type site [8]uintptr

// guard runs the game's code, and reports whether it returned. A step that panics will do so in every
// replay, so each place is logged once.
func (h *Host) guard(run func()) (returned bool) {
	defer func() {
		if returned {
			return
		}
		cause := recover()
		var at site
		runtime.Callers(3, at[:])
		if !h.panics[at] {
			h.panics[at] = true
			fmt.Fprintf(h.Log, "panic: %v\n\n%s", cause, fromPanic(debug.Stack()))
		}
	}()
	run()
	return true
}

// fromPanic drops from a stack the calls that recover its panic.
func fromPanic(stack []byte) []byte {
	heading, _, _ := bytes.Cut(stack, []byte("\n"))
	_, calls, found := bytes.Cut(stack, []byte("\npanic("))
	if !found {
		return stack
	}
	const ofPanic = 2 // lines
	return fmt.Appendf(nil, "%s\n%s", heading, bytes.SplitN(calls, []byte("\n"), ofPanic+1)[ofPanic])
}
