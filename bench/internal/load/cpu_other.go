//go:build !unix

package load

import "time"

// CPUTime is 0 where it cannot be measured.
func CPUTime() time.Duration { return 0 }
