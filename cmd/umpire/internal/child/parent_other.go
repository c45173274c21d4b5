//go:build unix && !linux

package child

import "syscall"

// dieWithParent does nothing: only Linux tells a process that its parent was killed.
func dieWithParent(*syscall.SysProcAttr) {}
