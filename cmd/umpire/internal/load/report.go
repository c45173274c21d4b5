package load

import (
	"fmt"
	"strings"
)

// A Report is what the bots saw.
type Report struct {
	URL     string  `json:"url"`
	Seconds float64 `json:"seconds"`
	Bots    int     `json:"bots"`
	Joined  int     `json:"joined"`
	Dropped int     `json:"dropped"` // of those that joined
	Rooms   int     `json:"rooms"`

	Join    Times `json:"joinMs"`    // from dialling to the first full state
	Latency Times `json:"latencyMs"` // from a ping to the sync that answers it

	BotSeconds float64 `json:"botSeconds"` // of play, over all bots
	BytesIn    uint64  `json:"bytesIn"`    // payload, during play
	BytesOut   uint64  `json:"bytesOut"`

	Corrections int       `json:"corrections"`
	Desyncs     int       `json:"desyncs"`
	Overloads   int       `json:"overloadNotices"`
	Errors      []Failure `json:"errors"`
}

// Times sums up a distribution, in milliseconds.
type Times struct {
	Count int     `json:"count"`
	P50   float64 `json:"p50"`
	P95   float64 `json:"p95"`
	P99   float64 `json:"p99"`
	Max   float64 `json:"max"`
}

func (t Times) String() string {
	if t.Count == 0 {
		return "not measured"
	}
	return fmt.Sprintf("p50 %.1f ms, p95 %.1f ms, p99 %.1f ms, max %.1f ms", t.P50, t.P95, t.P99, t.Max)
}

// A Failure counts the bots that were refused or dropped with one code.
type Failure struct {
	Code  string `json:"code"`
	Count int    `json:"count"`
	First string `json:"first"` // message
}

// Failed returns how many bots were refused or dropped.
func (r Report) Failed() (count int) {
	for _, f := range r.Errors {
		count += f.Count
	}
	return count
}

// perBot returns kB a second for one bot.
func (r Report) perBot(bytes uint64) float64 { return float64(bytes) / 1000 / max(r.BotSeconds, 1e-9) }

// Line is the report as progress.
func (r Report) Line() string {
	return fmt.Sprintf("%4.0f s  %d/%d playing  latency p50 %.0f ms, p99 %.0f ms  each %.2f kB/s in, %.2f out  %d errors",
		r.Seconds, r.Joined-r.Dropped, r.Bots, r.Latency.P50, r.Latency.P99, r.perBot(r.BytesIn), r.perBot(r.BytesOut), r.Failed())
}

// Summary is the report in full.
func (r Report) Summary() string {
	var text strings.Builder
	row := func(name, format string, args ...any) {
		fmt.Fprintf(&text, "%-12s %s\n", name, fmt.Sprintf(format, args...))
	}
	row("Server", "%s, for %.1f s", r.URL, r.Seconds)
	row("Bots", "%d of %d joined, %d dropped", r.Joined, r.Bots, r.Dropped)
	row("Rooms", "%d", r.Rooms)
	row("Joining", "%v", r.Join)
	row("Latency", "%v", r.Latency)
	row("Received", "%.2f kB/s a bot, %.2f MB in all", r.perBot(r.BytesIn), float64(r.BytesIn)/1e6)
	row("Sent", "%.2f kB/s a bot, %.2f MB in all", r.perBot(r.BytesOut), float64(r.BytesOut)/1e6)
	row("Corrections", "%d", r.Corrections)
	row("Desyncs", "%d", r.Desyncs)
	row("Overloads", "%d", r.Overloads)
	row("Errors", "%d", r.Failed())
	for _, f := range r.Errors {
		row("", "%d × %s: %q", f.Count, f.Code, f.First)
	}
	return text.String()
}
