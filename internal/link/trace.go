package link

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	packetBytes = 1500
	headerBytes = 58 // IP, TCP with timestamps, and a client's WebSocket frame
	traceDelay  = 30 * time.Millisecond
)

// A Trace lists the times at which one packet can cross a link. It repeats when it ends.
type Trace struct{ times []time.Duration }

// Length returns the time after which the trace repeats.
func (t *Trace) Length() time.Duration { return t.times[len(t.times)-1] }

// Load returns a named profile, or else reads a trace file of the client's uplink.
func Load(nameOrFile string) (Profile, error) {
	if p, ok := Profiles[strings.ToLower(strings.TrimSpace(nameOrFile))]; ok {
		return p, nil
	}
	text, err := os.ReadFile(nameOrFile)
	if errors.Is(err, fs.ErrNotExist) {
		return Profile{}, fmt.Errorf("the link %q is not broadband, wifi, mobile or a trace file", nameOrFile)
	} else if err != nil {
		return Profile{}, err
	}
	trace, err := parseTrace(string(text))
	if err != nil {
		return Profile{}, fmt.Errorf("%s: %w", nameOrFile, err)
	}
	return Profile{Delay: traceDelay, Uplink: trace}, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func parseTrace(text string) (*Trace, error) {
	if strings.Contains(text, "\x00") {
		return nil, errors.New("it is compressed, binary or UTF-16: a trace is plain UTF-8 text")
	}
	t, number := &Trace{}, 0
	for line := range strings.Lines(lineEnds.Replace(strings.TrimPrefix(text, "\uFEFF"))) {
		number++
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		ms, err := strconv.ParseUint(line, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("line %d: %.40q is not a whole number of milliseconds", number, line)
		}
		at := time.Duration(ms) * time.Millisecond
		if len(t.times) > 0 && at < t.Length() {
			return nil, fmt.Errorf("line %d: %d is earlier than the line before it", number, ms)
		}
		t.times = append(t.times, at)
	}
	if len(t.times) == 0 || t.Length() == 0 {
		return nil, errors.New("a trace needs a time after 0 ms")
	}
	return t, nil
}

// packets hands out a trace's chances to cross, in order.
type packets struct {
	trace *Trace
	start time.Duration // of the current lap
	next  int
	spare int // bytes left in the packet before next
	at    time.Duration
}

// cross returns when the last byte of a message that is ready now crosses.
func (p *packets) cross(now time.Duration, size int) time.Duration {
	if p.trace == nil {
		return now
	}
	if p.at < now { // the chances since then went unused
		length := p.trace.Length()
		p.start += max(now-p.start-1, 0) / length * length
		p.next, _ = slices.BinarySearch(p.trace.times, now-p.start)
		p.spare = 0
	}
	for p.spare -= size + headerBytes; p.spare < 0; p.spare += packetBytes {
		if p.next == len(p.trace.times) {
			p.start, p.next = p.start+p.trace.Length(), 0
		}
		p.at = p.start + p.trace.times[p.next]
		p.next++
	}
	return p.at
}
