// Package fault reports a panic of a game's code: to the log, and to `umpire dev` if that runs the game.
// Nothing here is ever sent to a client.
package fault

import (
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"os"
	"reflect"
	"runtime"
	"strings"
)

// Variable is set by `umpire dev`. It names a file that exists, to which each Report is added as a line of JSON.
const Variable = "UMPIRE_DEV_FAULTS"

// maxFrames bounds a stack. The innermost are kept.
const maxFrames = 100

// A Report is one panic.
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

// plainHandler is the type that slog has until a program chooses another. It writes for a person to read.
var plainHandler = reflect.TypeOf(slog.Default().Handler())

// Log reports the panic that its goroutine is recovering from, so a deferred function must call it.
//
// The cause and args stay in one record, where the handler escapes them. The stack holds only
// the program's own names, so it can follow on lines of its own, unless the log is one for machines.
func Log(to *slog.Logger, what, cause string, args ...any) {
	report := Report{What: what, Cause: cause, Stack: stack()}
	var lines strings.Builder
	for _, frame := range report.Stack {
		fmt.Fprintf(&lines, "\t%s\n\t\t%s:%d\n", frame.Function, frame.File, frame.Line)
	}
	args = append([]any{"panic", cause}, args...)
	switch file := os.Getenv(Variable); {
	case file != "":
		to.Error(what, args...)
		fmt.Fprint(os.Stderr, lines.String())
		if err := report.appendTo(file); err != nil {
			to.Warn("cannot tell umpire dev of a panic", "error", err)
		}
	case reflect.TypeOf(to.Handler()) == plainHandler:
		to.Error(what, args...)
		fmt.Fprint(log.Writer(), lines.String())
	default:
		to.Error(what, append(args, "stack", lines.String())...)
	}
}

// stack returns the calls that led to the panic, innermost first, without the runtime's or the recovery's.
func stack() (calls []Frame) {
	counters := make([]uintptr, maxFrames)
	frames := runtime.CallersFrames(counters[:runtime.Callers(1, counters)])
	panicking := false
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		switch {
		case frame.Function == "runtime.gopanic":
			panicking = true
		case panicking && !strings.HasPrefix(frame.Function, "runtime."):
			calls = append(calls, Frame{frame.Function, frame.File, frame.Line})
		}
	}
	return calls
}

func (r Report) appendTo(name string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return json.NewEncoder(file).Encode(r) // in one write, so that two rooms' lines do not mix
}
