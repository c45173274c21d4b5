// Package fault reports where a game's code has panicked or is stuck: to the log, and to `umpire dev` if that runs the game.
// Nothing here is ever sent to a client.
package fault

import (
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"strings"
)

// Variable is set by `umpire dev`. It names a file that exists, to which each Report is added as a line of JSON.
const Variable = "UMPIRE_DEV_FAULTS"

// maxFrames bounds a stack. The innermost are kept.
const maxFrames = 100

// A Report is one fault.
type Report struct {
	What  string // such as "the room panicked"
	Cause string // may hold players' text
	Stack []Frame
}

// A Frame is a call on a stack.
type Frame struct {
	Function, File string
	Line           int
}

// plain reports whether a log has the handler that slog starts with, which writes for a person to read.
// Its type is not exported, and an init function may have replaced the default before this package could look.
func plain(to *slog.Logger) bool { return fmt.Sprintf("%T", to.Handler()) == "*slog.defaultHandler" }

// Log reports the panic that its goroutine is recovering from, so a deferred function must call it.
func Log(to *slog.Logger, what, cause string, args ...any) {
	counters := make([]uintptr, maxFrames)
	calls := framesOf(counters[:runtime.Callers(1, counters)])
	recovery := slices.IndexFunc(calls, func(f Frame) bool { return f.Function == "runtime.gopanic" })
	Report{What: what, Cause: cause, Stack: withoutRuntime(calls[recovery+1:])}.Log(to, append([]any{"panic", cause}, args...)...)
}

// Log writes r.What as an error, with the args and the stack.
//
// The args stay in one record, where the handler escapes them. The stack holds only
// the program's own names, so it can follow on lines of its own, unless the log is one for machines.
func (r Report) Log(to *slog.Logger, args ...any) {
	var lines strings.Builder
	for _, frame := range r.Stack {
		fmt.Fprintf(&lines, "\t%s\n\t\t%s:%d\n", frame.Function, frame.File, frame.Line)
	}
	switch file := os.Getenv(Variable); {
	case file != "":
		to.Error(r.What, args...)
		fmt.Fprint(os.Stderr, lines.String())
		if err := r.appendTo(file); err != nil {
			to.Warn("cannot tell umpire dev of a fault", "error", err)
		}
	case plain(to):
		to.Error(r.What, args...)
		fmt.Fprint(log.Writer(), lines.String())
	default:
		to.Error(r.What, append(args, "stack", lines.String())...)
	}
}

func framesOf(counters []uintptr) (calls []Frame) {
	frames := runtime.CallersFrames(counters)
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		calls = append(calls, Frame{frame.Function, frame.File, frame.Line})
	}
	return calls
}

func withoutRuntime(calls []Frame) []Frame {
	return slices.DeleteFunc(calls, func(f Frame) bool { return strings.HasPrefix(f.Function, "runtime.") })
}

func (r Report) appendTo(name string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return json.NewEncoder(file).Encode(r) // in one write, so that two rooms' lines do not mix
}
