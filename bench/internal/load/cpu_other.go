//go:build !unix

package load

import "time"

// ownCPU is never reached: the server builds only on Unix. It keeps the other benchmarks portable.
func ownCPU() time.Duration { return 0 }
