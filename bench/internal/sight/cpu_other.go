//go:build !linux

package sight

import "time"

var started = time.Now()

// threadTime falls back on the wall clock.
func threadTime() time.Duration { return time.Since(started) }
