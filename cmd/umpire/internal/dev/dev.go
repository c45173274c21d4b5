// Package dev runs a game behind a proxy, and rebuilds, restarts and reloads it as its files change.
package dev

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/link"
)

const pollEvery = 150 * time.Millisecond

// Options describe a session.
type Options struct {
	Dir           string   // of the game's main package
	Args          []string // for the game
	Out           string   // for the typed client; "" writes none
	Addr, Inspect string
	Link          link.Profile
	Terminal      io.Writer // written to from several goroutines
}

// A session is the loop that owns the game's process.
type session struct {
	Options
	builder builder
	proxy   *proxy
	game    *process // nil while none runs
}

// Run serves until ctx ends, and returns once every process that it started has gone.
func Run(ctx context.Context, o Options) error {
	root, err := moduleRoot(ctx, o.Dir)
	if err != nil {
		return err
	}
	listener, url, err := listen("--addr", o.Addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	// One port serves every run of the game, so the inspector's tab can stay open.
	reserved, inspector, err := listen("--inspect", o.Inspect)
	if err != nil {
		return err
	}
	o.Inspect = reserved.Addr().String()
	reserved.Close()
	scratch, err := os.MkdirTemp("", "umpire-dev-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	s := &session{Options: o, builder: builder{dir: o.Dir, out: o.Out, args: o.Args, scratch: scratch}, proxy: newProxy(o.Link, newSources(root, o))}
	server := &http.Server{Handler: s.proxy, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	defer server.Close()
	go server.Serve(listener) //nolint:errcheck // it fails only by being closed
	fmt.Fprintf(o.Terminal, "Inspector at %s\nServing at %s\n", inspector, url)
	if l := o.Link; l != (link.Profile{}) {
		fmt.Fprintf(o.Terminal, "Sockets are delayed by %v each way, with %v of jitter and stalls of %v\n", l.Delay, l.Jitter, l.Stall)
	}
	s.loop(ctx, newWatcher(root, o.Out))
	return nil
}

// listen takes an address as the server does: a bare port is on localhost.
func listen(flag, addr string) (net.Listener, string, error) {
	addr = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(addr), "http://"), "/")
	if _, err := strconv.Atoi(addr); err == nil {
		addr = "localhost:" + addr
	}
	host, _, err := net.SplitHostPort(addr)
	var listener net.Listener
	if err == nil {
		listener, err = net.Listen("tcp", addr)
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot listen on %q: %w; give %s a free address like localhost:8081", addr, err, flag)
	}
	bound := listener.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		host = ""
	}
	return listener, "http://" + net.JoinHostPort(cmp.Or(host, "localhost"), strconv.Itoa(bound.Port)), nil
}

func (s *session) loop(ctx context.Context, files *watcher) {
	defer s.stop()
	s.rebuild(ctx)
	var saved []string
	for polls := time.Tick(pollEvery); ctx.Err() == nil; {
		var exited <-chan struct{}
		if s.game != nil {
			exited = s.game.exited
		}
		select {
		case <-ctx.Done():
		case <-exited:
			crash := s.game.failure()
			s.stop()
			s.fail("The game stopped", crash)
		case <-polls:
			s.showFaults()
			// A save may write several files, so build after a poll that finds no more.
			if changed := files.changes(); changed != nil {
				saved = append(saved, changed...)
			} else if saved != nil {
				fmt.Fprintln(s.Terminal, "Changed:", saved[0])
				s.builder.note(saved)
				s.rebuild(ctx)
				saved = nil
			}
		}
	}
}

// rebuild replaces the game. If the build fails, the old one plays on.
func (s *session) rebuild(ctx context.Context) {
	start := time.Now()
	binary, err := s.builder.build(ctx)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		fmt.Fprintln(s.Terminal, err)
		s.fail("The build failed", err)
		return
	}
	s.proxy.set(status{})
	if s.game != nil && runtime.GOOS == "windows" {
		fmt.Fprintln(s.Terminal, "The match is not kept, because Windows cannot ask the game to put it away.")
	}
	s.stop()
	if s.game, err = launch(ctx, binary, s.Options); ctx.Err() != nil {
		return
	} else if err != nil {
		s.fail("The game did not start", err)
		return
	}
	s.proxy.set(status{Build: strconv.FormatInt(start.UnixNano(), 36), target: s.game.addr})
	fmt.Fprintf(s.Terminal, "Ready in %.1f s\n", time.Since(start).Seconds())
}

// showFaults shows the first of the game's new faults in the page, since the rest may follow from it.
// The game has printed their stacks itself.
func (s *session) showFaults() {
	if s.game == nil {
		return
	}
	reports := s.game.newFaults()
	if len(reports) == 0 {
		return
	}
	now, _ := s.proxy.get()
	now.Fault, now.Faults = s.proxy.sources.ofFault(reports[0]), now.Faults+1
	s.proxy.set(now)
	s.printPlace(now.Fault)
}

func (s *session) printPlace(p problem) {
	if p.Place != "" {
		fmt.Fprintf(s.Terminal, "The fault is at %s\n%s", p.Place, p.Excerpt)
	}
}

// fail shows an error in the page. The terminal already has the output that goes with it.
func (s *session) fail(title string, err error) {
	var now status
	if s.game != nil {
		now, _ = s.proxy.get()
	}
	now.Failure = s.proxy.sources.ofFailure(title, err)
	s.proxy.set(now)
	s.printPlace(now.Failure)
	if stopped := (*exit)(nil); errors.As(err, &stopped) {
		title += ": " + stopped.why
	}
	fmt.Fprintf(s.Terminal, "%s. Save a change to try again.\n", title)
}

func (s *session) stop() {
	if s.game != nil {
		s.game.stop()
		s.game = nil
	}
}
