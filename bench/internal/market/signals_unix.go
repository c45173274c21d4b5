//go:build unix

package market

import "syscall"

const stopSignal, continueSignal = syscall.SIGSTOP, syscall.SIGCONT
