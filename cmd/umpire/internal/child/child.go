// Package child runs other programs so that neither they nor their own children outlive the command.
package child

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// Command returns a command that runs in dir, and that ends with all its descendants when ctx does.
func Command(ctx context.Context, dir, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	cmd.WaitDelay = time.Second // for output that a stray descendant holds open
	cmd.Cancel = func() error { return Kill(cmd) }
	isolate(cmd)
	return cmd
}

// Run runs a command to its end. Its error has all that the command printed.
func Run(cmd *exec.Cmd) error {
	output, err := cmd.CombinedOutput()
	if err == nil {
		return nil
	}
	if text := strings.TrimSpace(string(output)); text != "" {
		return fmt.Errorf("%s\n(%w)", text, err)
	}
	return err
}
