// Package jitter sizes a playback buffer from how unevenly messages arrive.
package jitter

import "time"

const (
	window   = 64 // samples: about two seconds
	refresh  = 8  // samples between estimates, once the window has that many
	quantile = 0.95
	// MaxBuffer caps the wait that jitter can add. What is later than this is a stall.
	MaxBuffer = 150 * time.Millisecond
)

// An Estimator watches transit times: arrival on our clock, less departure on
// the sender's. The clocks' offset is part of every sample, and so of Target.
type Estimator struct {
	samples [window]time.Duration
	count   int
	target  time.Duration
}

// Add records one message's transit time.
func (e *Estimator) Add(transit time.Duration) {
	e.samples[e.count%window] = transit
	e.count++
	if e.count > refresh && e.count%refresh != 0 {
		return
	}
	all := e.samples
	e.target = percentile(all[:min(e.count, window)], quantile)
}

// Target returns the transit time within which nearly every message arrives.
func (e *Estimator) Target() time.Duration { return e.target }
