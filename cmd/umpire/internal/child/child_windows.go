package child

import (
	"os/exec"
	"strconv"
)

func isolate(*exec.Cmd) {}

// Interrupt ends a started command, since Windows has no signal to ask with.
func Interrupt(cmd *exec.Cmd) error { return Kill(cmd) }

// Kill ends a started command and its descendants.
func Kill(cmd *exec.Cmd) error {
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
}
