package jitter

import (
	"slices"
	"time"
)

const (
	history        = 256 // samples: about eight seconds
	historyRefresh = 16  // samples between estimates, once there are that many
	usualQuantile  = 0.9
	// sink is how fast a raised Delay falls, in seconds a second. Playback that follows it looks steady.
	sink = 0.003
)

// A Delay is a transit time to play behind, for playback whose every change of pace has a price. It rests on
// what most messages of a long while have needed. One that needs a little more raises it, and it sinks back slowly.
type Delay struct {
	samples [history]time.Duration
	count   int
	usual   time.Duration
	value   time.Duration
}

// Add records one message's transit time. One that is later than usual by more than reach is a stall.
func (d *Delay) Add(transit, reach time.Duration) {
	d.samples[d.count%history] = transit
	d.count++
	if d.count <= historyRefresh || d.count%historyRefresh == 0 {
		all := d.samples
		d.usual = percentile(all[:min(d.count, history)], usualQuantile)
	}
	if transit <= d.usual+reach {
		d.value = max(d.value, transit)
	}
	d.value = min(max(d.value, d.usual), d.usual+reach)
}

// Pass lets time go by.
func (d *Delay) Pass(dt time.Duration) {
	d.value = max(d.value-time.Duration(sink*float64(dt)), d.usual)
}

// Target returns the delay.
func (d *Delay) Target() time.Duration { return d.value }

// percentile sorts some transit times, and returns that which a share of them keep to, but for stalls.
func percentile(samples []time.Duration, share float64) time.Duration {
	slices.Sort(samples)
	return min(samples[int(share*float64(len(samples)))], samples[0]+MaxBuffer)
}
