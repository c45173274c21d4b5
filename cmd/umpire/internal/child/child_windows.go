package child

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func isolate(*exec.Cmd) {}

// Interrupt ends a started command, since Windows has no signal to ask with.
func Interrupt(cmd *exec.Cmd) error { return Kill(cmd) }

// Kill ends a started command and its descendants.
func Kill(cmd *exec.Cmd) error {
	// A live process refuses the signal as unsupported. A finished one's id may be another's by now.
	if !errors.Is(cmd.Process.Signal(os.Interrupt), syscall.EWINDOWS) {
		return os.ErrProcessDone
	}
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
}
