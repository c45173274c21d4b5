package gametest

import (
	"time"

	"github.com/umpire/umpire/internal/link"
)

// A Link is a simulated network. Like TCP it delays and bunches messages, and
// never drops or reorders them. The zero Link delivers at once.
type Link struct {
	Delay      time.Duration // one way
	Jitter     time.Duration // the mean of an exponential delay added to each message
	Stall      time.Duration // how long both directions stop for
	StallEvery time.Duration // the mean time between stalls
	// BytesPerSecond is what the link carries to the client. With 0 it carries any amount.
	BytesPerSecond int

	uplink *link.Trace
}

// Broadband is 20 ms each way, with 5 ms of jitter.
func Broadband() Link { return linkOf(link.Profiles["broadband"]) }

// WiFi is 40 ms each way, with 15 ms of jitter and a stall of 150 ms about every 10 s.
func WiFi() Link { return linkOf(link.Profiles["wifi"]) }

// Mobile is 75 ms each way, with 30 ms of jitter and a stall of 600 ms about every 10 s.
func Mobile() Link { return linkOf(link.Profiles["mobile"]) }

// LoadLink returns the link named "broadband", "wifi" or "mobile", or else
// reads a recorded uplink from a file and adds 30 ms each way. Each line of the
// file is a time in milliseconds at which one 1,500-byte packet can cross, as
// in Mahimahi's traces. It repeats when it ends.
func LoadLink(nameOrFile string) (Link, error) {
	p, err := link.Load(nameOrFile)
	return linkOf(p), err
}

// TraceLength returns the length of a recorded link, or 0.
func (l Link) TraceLength() time.Duration {
	if l.uplink == nil {
		return 0
	}
	return l.uplink.Length()
}

func linkOf(p link.Profile) Link {
	return Link{p.Delay, p.Jitter, p.Stall, p.StallEvery, p.BytesPerSecond, p.Uplink}
}

func (l Link) profile() link.Profile {
	return link.Profile{Delay: l.Delay, Jitter: l.Jitter, Stall: l.Stall, StallEvery: l.StallEvery, BytesPerSecond: l.BytesPerSecond, Uplink: l.uplink}
}
