//go:build !unix

package market

import "syscall"

// Only Unix can freeze a process. Elsewhere, to send these is an error.
const stopSignal, continueSignal = syscall.Signal(-1), syscall.Signal(-1)
