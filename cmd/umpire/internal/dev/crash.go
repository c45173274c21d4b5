package dev

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/fault"
)

// keptCrash is how many bytes are kept from the start of a crash. They hold the 100 calls that Go prints of a stack.
const keptCrash = 64 << 10

var (
	// crashStart matches the first line of what Go prints as a program dies.
	crashStart = regexp.MustCompile(`^(panic|fatal error|SIG[A-Z]+): `)
	// firstGoroutine matches the stack of the goroutine at fault, which comes before any other's.
	firstGoroutine = regexp.MustCompile(`(?m)^goroutine [1-9].*\]:\n((?:.+\n)+)`)
	// call matches a function with its arguments, and its file and line below.
	call = regexp.MustCompile(`(?m)^(?:(\S+)\(.*\)|(created by \S+).*)\n\t(.+):(\d+)(?: .*)?$`)
)

// A crash keeps the start of the last crash in a game's output. Go prints the cause
// first, and may then print every goroutine, so the output's end would not have it.
type crash struct {
	line []byte // that is not yet whole
	text []byte
}

func (c *crash) read(output []byte) {
	for part := range bytes.Lines(output) {
		if len(c.line) < keptCrash {
			c.line = append(c.line, part...)
		}
		if !bytes.HasSuffix(part, []byte("\n")) {
			return
		}
		if crashStart.Match(c.line) {
			c.text = bytes.Clone(c.line)
		} else if c.text != nil && len(c.text) < keptCrash {
			c.text = append(c.text, c.line...)
		}
		c.line = c.line[:0]
	}
}

// report returns the cause and the stack. It has no stack if the game did not crash.
func (c *crash) report() (report fault.Report) {
	goroutine := firstGoroutine.FindSubmatch(c.text)
	if goroutine == nil {
		return report
	}
	report.Cause, _, _ = strings.Cut(string(c.text), "\n\n")
	for _, found := range call.FindAllStringSubmatch(string(goroutine[1]), -1) {
		line, _ := strconv.Atoi(found[4])
		report.Stack = append(report.Stack, fault.Frame{Function: found[1] + found[2], File: found[3], Line: line})
	}
	return report
}
