package dev

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/umpire/umpire/cmd/umpire/internal/child"
	"github.com/umpire/umpire/internal/devrooms"
	"github.com/umpire/umpire/internal/fault"
)

const (
	startTimeout = 20 * time.Second
	stopTimeout  = 5 * time.Second // in which a game puts its rooms away
	// keptOutput is how many bytes of a game's last output the page shows when it stops.
	keptOutput = 16 << 10
)

// A process is one run of the game.
type process struct {
	addr   string
	cmd    *exec.Cmd
	output *output
	faults *os.File // that the game adds its faults to
	unread []byte   // of those, up to the end of a line that is still being written
	exited chan struct{}
}

// An exit is why a game is not running, with its last output.
type exit struct {
	why, output string
	crash       fault.Report // with no stack unless it crashed
}

func (e *exit) Error() string { return strings.TrimSpace(e.output + "\n(" + e.why + ")") }

// launch runs a binary, which it then owns, and waits until it listens.
func launch(ctx context.Context, binary string, o Options) (*process, error) {
	reserved, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, &exit{why: err.Error()}
	}
	p := &process{addr: reserved.Addr().String(), output: &output{terminal: o.Terminal}, exited: make(chan struct{})}
	reserved.Close()
	p.faults, err = os.Create(binary + ".faults")
	if err != nil {
		return nil, &exit{why: err.Error()}
	}
	// The end of ctx must not kill it: stop lets it close its rooms first.
	p.cmd = child.Command(context.WithoutCancel(ctx), o.Dir, binary, append([]string{"-addr", p.addr}, o.Args...)...)
	p.cmd.Env = append(p.cmd.Environ(), "UMPIRE_INSPECT="+o.Inspect, fault.Variable+"="+p.faults.Name(),
		devrooms.Variable+"="+filepath.Join(filepath.Dir(binary), "rooms.json"))
	p.cmd.Stdout, p.cmd.Stderr = p.output, p.output
	if err := p.cmd.Start(); err != nil {
		p.faults.Close()
		return nil, &exit{why: err.Error()}
	}
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // ProcessState has the outcome
	}()

	failure := p.await(ctx)
	if failure == nil {
		return p, nil
	}
	p.stop()
	return nil, failure
}

func (p *process) await(ctx context.Context) *exit {
	const mustListen = "; the game must listen where its flag -addr says"
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for tries := time.Tick(20 * time.Millisecond); ; {
		select {
		case <-p.exited:
			failure := p.failure()
			if len(failure.crash.Stack) == 0 {
				failure.why += mustListen
			}
			return failure
		case <-ctx.Done():
			return p.output.exit(fmt.Sprintf("nothing listened at %s within %v%s", p.addr, startTimeout, mustListen))
		case <-tries:
			if conn, err := net.Dial("tcp", p.addr); err == nil {
				conn.Close()
				return nil
			}
		}
	}
}

// failure describes a process that has exited.
func (p *process) failure() *exit { return p.output.exit(p.cmd.ProcessState.String()) }

// newFaults returns the game's panics and stuck rooms since the last call. They come
// in a file of their own, since players' text is in the game's output and its log may go elsewhere.
func (p *process) newFaults() (reports []fault.Report) {
	added, _ := io.ReadAll(p.faults) // the next poll tries again
	p.unread = append(p.unread, added...)
	for {
		line, rest, whole := bytes.Cut(p.unread, []byte("\n"))
		if !whole {
			return reports
		}
		p.unread = rest
		var report fault.Report
		if json.Unmarshal(line, &report) == nil {
			reports = append(reports, report)
		}
	}
}

// stop ends the game and whatever it started. Signals fail only if there is nothing left to end.
func (p *process) stop() {
	_ = child.Interrupt(p.cmd)
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
	}
	_ = child.Kill(p.cmd)
	<-p.exited
	p.faults.Close()
	os.Remove(p.faults.Name())
	os.Remove(p.cmd.Path)
}

// An output passes on what the game prints, and keeps the end of it.
type output struct {
	terminal io.Writer

	mu    sync.Mutex
	kept  []byte
	crash crash
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.crash.read(text)
	for line := range bytes.Lines(text) {
		// The game's own address would lead round the proxy.
		if !bytes.HasPrefix(line, []byte("Serving at http")) && !bytes.HasPrefix(line, []byte("Inspector at http")) {
			o.kept = append(o.kept, line...)
			_, _ = o.terminal.Write(line) // a game plays on without a terminal
		}
	}
	o.kept = o.kept[max(len(o.kept)-keptOutput, 0):]
	return len(text), nil
}

func (o *output) exit(why string) *exit {
	o.mu.Lock()
	defer o.mu.Unlock()
	return &exit{why, strings.TrimSpace(string(o.kept)), o.crash.report()}
}
