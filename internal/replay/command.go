package replay

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/recording"
)

// Variable names the environment variable that has a server replay a file and exit, as `umpire replay` asks it to.
const Variable = "UMPIRE_REPLAY"

// reruns is how often a replay that differs is run again, to see whether the code is to blame. Two walks of a small map often agree.
const reruns = 3

// Run replays a whole file, or as far as its first difference.
func Run(file *recording.File, types map[string]*host.Type) (*Replay, error) {
	kind := types[file.Type]
	if kind == nil {
		return nil, fmt.Errorf("the recording is of a room of type %.64q, and this game has %q", file.Type, slices.Sorted(maps.Keys(types)))
	}
	p, err := Open(file, kind, Options{Types: types})
	if err != nil {
		return nil, err
	}
	for !p.over && (!p.Settled || p.Panic != nil) {
		p.Step()
	}
	return p, p.Err()
}

// Command replays the file at a path, and reports to a person whether that was the same match.
func Command(out io.Writer, path string, types map[string]*host.Type) (same bool, err error) {
	file, err := recording.OpenFile(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	began := time.Now()
	p, err := Run(file, types)
	if err != nil {
		return false, fmt.Errorf("%s: %w", path, err)
	}
	took := time.Since(began)

	var report strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&report, format+"\n", args...) }
	say("Room %q of type %q, begun %s", file.Room, file.Type, file.Started.Format("2006-01-02 15:04:05 MST"))
	if file.Complete {
		say("The file ends at tick %d: %s", file.Last, file.Ending.Reason)
	} else {
		say("The file is cut short or still being written. Its last whole second ends at tick %d.", file.Last)
	}
	for _, n := range p.Notes {
		say("After tick %d: %s.", n.Tick, n.Text)
	}
	if p.Panic != nil {
		say("\nThe room panicked at tick %d: %s\n\n%s", p.Panic.Tick, p.Panic.Cause, fromPanic(p.Panic.Stack))
	}
	if d := p.Difference; d != nil {
		say("DIFFERENT, %v in: %v", file.Time(d.Tick).Round(time.Millisecond), d)
		say("%s", diagnose(p, types))
	} else {
		say("SAME: ticks up to %d, %v of play, agree with all %d checksums and with what was sent. That took %v.",
			p.Tick(), file.Time(p.Tick()-p.firstTick()).Round(time.Millisecond), p.Digests, took.Round(time.Millisecond))
	}
	_, err = io.WriteString(out, strings.Map(printable, report.String()))
	return p.Difference == nil, err
}

func (p *Replay) firstTick() uint64 { return min(p.file.Entries(recording.Opening)[0].First, p.Tick()) }

// printable keeps players' text from steering a terminal.
func printable(r rune) rune {
	if r != '\n' && r != '\t' && (r < ' ' || r >= 0x7f && r < 0xa0) {
		return '?'
	}
	return r
}

// fromPanic drops the frames that recovered from a panic.
func fromPanic(stack string) string {
	lines := strings.SplitAfter(stack, "\n")
	at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "panic(") })
	if at < 0 || at+2 > len(lines) {
		return stack
	}
	return strings.Join(lines[at+2:], "")
}

func diagnose(first *Replay, types map[string]*host.Type) string {
	for range reruns {
		again, err := Run(first.file, types)
		if err == nil && (again.Trail != first.Trail || again.Difference == nil || *again.Difference != *first.Difference) {
			return "Replays by this one build differ from each other, so the code is not deterministic. Look for a range over a map,\n" +
				"time.Now, a random source other than Room.Rand, or a variable that rooms share."
		}
	}
	switch {
	case len(first.Notes) > 0:
		return "This build replays it alike each time. See the notes above; otherwise the code has changed."
	case first.file.Binary != Binary():
		return fmt.Sprintf("This build replays it alike each time, so the code has changed, or its arithmetic has.\nRecorded by: %s\nReplayed by: %s", first.file.Binary, Binary())
	}
	return "This build replays it alike each time, so the code has changed, or it reads something that the server had and this run lacks."
}
