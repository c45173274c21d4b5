package fault

import (
	"context"
	"fmt"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
)

// label is the key under which a goroutine's name shows in profiles.
const label = "room"

// Run calls f, and lets [Goroutines.Stack] find it by a name while it runs.
func Run(name string, f func()) {
	pprof.Do(context.Background(), pprof.Labels(label, name), func(context.Context) { f() })
}

// Goroutines says what every goroutine was doing at one moment. It is a profile's records as text.
type Goroutines []string

// Snapshot takes a profile. Unlike runtime.Stack, that does not stop the program while it reads each stack.
func Snapshot() Goroutines {
	var text strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&text, 1) // a Builder takes anything
	return strings.Split(text.String(), "\n\n")
}

// Stack returns where the function given to [Run] was, or nil if it is not to be found.
func (g Goroutines) Stack(name string) []Frame {
	for _, record := range g {
		if !strings.Contains(record, fmt.Sprintf("%q:%q", label, name)) {
			continue
		}
		// A record starts like "1 @ 0x47a1ce 0x4126bc".
		_, rest, _ := strings.Cut(record, " @ ")
		line, _, _ := strings.Cut(rest, "\n")
		var counters []uintptr
		for field := range strings.FieldsSeq(line) {
			counter, _ := strconv.ParseUint(field, 0, 64)
			counters = append(counters, uintptr(counter))
		}
		// The goroutines that it started have its label too, but not this call.
		calls := framesOf(counters)
		end := slices.IndexFunc(calls, func(f Frame) bool { return strings.Contains(f.Function, "/internal/fault.Run") })
		if end >= 0 {
			return withoutRuntime(calls[:end])
		}
	}
	return nil
}
