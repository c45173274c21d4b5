package umpire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/site"
)

const defaultAddr = "localhost:8080"

// interruptDrain is how long a drain lasts after Ctrl-C: enough to tell players, and no wait for a developer.
const interruptDrain = 500 * time.Millisecond

// ListenAndServe makes a [Server] and calls its [Server.ListenAndServe].
func ListenAndServe(ctx context.Context, addr string, files fs.FS, config Config, types ...game.Type) error {
	s, err := NewServer(config, types...)
	if err != nil {
		return err
	}
	return s.ListenAndServe(ctx, addr, files)
}

// ListenAndServe serves a game's files, which may be nil, at /, and the server
// at [Mount], with /healthz and /readyz at the root too. [Server.Handle] adds
// routes. It prints its URL.
//
// An empty addr is "localhost:8080", and a bare port is on localhost too. As
// everywhere in Go, ":8080" listens on every interface, for other machines to
// reach. Port 0 picks a free one.
//
// When ctx ends or on SIGTERM it drains, as [Server.Shutdown] does, and returns
// nil. An interrupt drains for half a second, and a second signal stops at once.
func (s *Server) ListenAndServe(ctx context.Context, addr string, files fs.FS) error {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)

	addr = onLocalhost(cmp.Or(strings.TrimSpace(addr), defaultAddr))
	if s.config.watch.ID != "" { // the game itself may be running, or its address may be public
		addr = "localhost:0"
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return errors.Join(fmt.Errorf(`umpire: cannot listen on %q, which should be a free address like "localhost:8080": %w`, addr, err), s.Close())
	}
	web := &http.Server{
		Handler: s.routes(files), ErrorLog: slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn),
		ReadTimeout: s.limits.Handshake, WriteTimeout: site.WriteTimeout, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
	}
	s.limits.GuardConnections(web, s.addresses, s.config.Log)
	served := make(chan error, 1)
	go func() { served <- web.Serve(listener) }()
	if url := s.InspectorURL(); url != "" {
		fmt.Println("Inspector at " + url)
	}
	if where := s.StoreLocation(); where != "" {
		fmt.Println("Data in " + where)
	}
	fmt.Println(banner(addr, listener.Addr().(*net.TCPAddr)))
	if id := s.config.watch.ID; id != "" {
		fmt.Printf("Watch it at http://localhost:%d%s?replay=%s\n", listener.Addr().(*net.TCPAddr).Port, strings.TrimSuffix(path.Join("/", s.config.Prefix), "/")+"/", id)
	}

	patience, signalled := s.config.DrainTimeout, false
	select {
	case err := <-served:
		return errors.Join(err, s.Close())
	case <-ctx.Done():
	case first := <-signals:
		signalled = true
		if first == os.Interrupt {
			patience = interruptDrain
		}
	}
	// The listener stays open meanwhile, for resumes and health checks.
	defer func() { _, _ = web.Close(), <-served }()
	return s.drainUnlessSignalled(web, patience, signalled, signals)
}

func (s *Server) drainUnlessSignalled(web *http.Server, patience time.Duration, signalled bool, signals <-chan os.Signal) error {
	ctx, hurry := context.WithTimeout(context.Background(), patience)
	defer hurry()
	done := make(chan error, 1)
	go func() {
		err := s.Shutdown(ctx)
		s.own.finish(ctx, min(patience, stopGrace), web, s.config.Log)
		done <- err
	}()
	var giveUp <-chan time.Time
	for {
		select {
		case err := <-done:
			return err
		case next := <-signals:
			// A caller that ties ctx to SIGTERM has its first signal arrive both ways.
			if giveUp == nil && (signalled || next == os.Interrupt) {
				hurry()
				giveUp = time.After(interruptDrain) // for the close frames to go out
			}
			signalled = true
		case <-giveUp:
			return nil
		}
	}
}

// onLocalhost completes a bare port.
func onLocalhost(addr string) string {
	if _, err := strconv.Atoi(addr); err == nil {
		return "localhost:" + addr
	}
	return addr
}

func banner(asked string, bound *net.TCPAddr) string {
	host, _, _ := net.SplitHostPort(asked) // Listen accepted it
	if bound.IP.IsUnspecified() {
		return fmt.Sprintf("Serving at http://localhost:%d (and on every interface)", bound.Port)
	}
	return "Serving at http://" + net.JoinHostPort(host, strconv.Itoa(bound.Port))
}
