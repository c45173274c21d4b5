// Package loopback runs Redis and game servers as child processes on this
// machine, for the cluster's tests and its benchmark.
package loopback

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"time"
)

const startTimeout = 20 * time.Second

// A Process is a child that listens on a loopback port.
type Process struct {
	Addr string // host:port

	path      string
	args, env []string
	log       io.Writer
	cmd       *exec.Cmd
	exited    chan struct{}
}

// Redis starts the redis-server on PATH, which saves nothing unless the arguments say so.
func Redis(ctx context.Context, args ...string) (*Process, error) {
	p, err := onFreePort()
	if err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(p.Addr)
	// Redis loads any snapshot that it finds under its file name.
	p.path, p.args = "redis-server", slices.Concat([]string{
		"--bind", host, "--port", port, "--save", "", "--dbfilename", "umpire-" + port + ".rdb",
	}, args)
	return p, p.Start(ctx)
}

func onFreePort() (*Process, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return &Process{Addr: listener.Addr().String()}, listener.Close()
}

// Start runs the process, again if it has exited, and waits until it listens.
func (p *Process) Start(ctx context.Context) error {
	cmd, exited := exec.Command(p.path, p.args...), make(chan struct{})
	cmd.Env, cmd.Stderr = append(os.Environ(), p.env...), p.log
	if _, err := cmd.StdinPipe(); err != nil { // its end tells a node that its parent has died
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd, p.exited = cmd, exited
	go func() {
		defer close(exited)
		_ = cmd.Wait() // Wait reports the state
	}()

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		if conn, err := net.Dial("tcp", p.Addr); err == nil {
			return conn.Close()
		}
		select {
		case <-time.After(10 * time.Millisecond):
		case <-exited:
			return fmt.Errorf("%s ended as it started: %v", p.path, cmd.ProcessState)
		case <-ctx.Done():
			p.Kill()
			return fmt.Errorf("%s is not listening on %s: %w", p.path, p.Addr, ctx.Err())
		}
	}
}

// Signal sends the process a signal.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Kill ends the process without warning, if it runs, and waits for that.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have exited
	<-p.exited
}

// Wait waits for the process to exit, and fails unless it did so cleanly.
func (p *Process) Wait(ctx context.Context) error {
	select {
	case <-p.exited:
	case <-ctx.Done():
		return ctx.Err()
	}
	if !p.cmd.ProcessState.Success() {
		return errors.New(p.cmd.ProcessState.String())
	}
	return nil
}
