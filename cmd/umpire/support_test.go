//go:build services

package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/cmd/umpire/internal/child"
)

var checkout, _ = filepath.Abs("../..")

// A shell runs programs in a directory, with some variables set.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (s shell) try(name string, args ...string) (string, error) {
	cmd := child.Command(s.t.Context(), s.dir, name, args...)
	cmd.Env = append(cmd.Environ(), s.env...)
	output, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (s shell) run(name string, args ...string) string {
	s.t.Helper()
	output, err := s.try(name, args...)
	if err != nil {
		s.t.Fatalf("%s %s: %v\n%s", name, strings.Join(args, " "), err, output)
	}
	return output
}

func (s shell) in(dir string) shell {
	s.dir = filepath.Join(s.dir, dir)
	return s
}

func (s shell) with(env ...string) shell {
	s.env = slices.Concat(s.env, env)
	return s
}

func (s shell) tsc() { s.run(filepath.Join(checkout, "node_modules/.bin/tsc")) }

func (s shell) gen() {
	s.t.Helper()
	if _, err := umpire(s.t, "gen", s.dir); err != nil {
		s.t.Fatal(err)
	}
}

// A served is a game that is running.
type served struct {
	*exec.Cmd
	t    *testing.T
	ctx  context.Context
	url  string
	stop func()
}

// start runs a game until it is stopped.
func (s shell) start(name string, args ...string) served {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Minute)
	s.t.Cleanup(cancel)
	cmd := child.Command(ctx, s.dir, name, args...)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), s.env...), s.t.Output()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		s.t.Fatal(err)
	}
	stop := func() {
		cancel()
		_ = cmd.Wait() // it is killed
	}
	lines := bufio.NewReader(stdout)
	banner, _ := lines.ReadString('\n')
	if strings.HasPrefix(banner, "Data in ") { // a game with a store says that first
		banner, _ = lines.ReadString('\n')
	}
	url, ok := strings.CutPrefix(strings.TrimSpace(banner), "Serving at ")
	if !ok {
		stop()
		s.t.Fatalf("%s printed %q", name, banner)
	}
	return served{cmd, s.t, ctx, url, stop}
}

// visit fetches files from under a prefix, and has a client join there and get later syncs.
func (g served) visit(prefix, roomType string, files ...string) *bot.Conn {
	g.t.Helper()
	for _, file := range append(files, "/umpire/umpire.js") {
		response, err := http.Get(g.url + prefix + file)
		if err != nil {
			g.t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		if response.Body.Close(); response.StatusCode != http.StatusOK || len(body) == 0 {
			g.t.Errorf("%s: %s, with %d bytes", file, response.Status, len(body))
		}
	}
	client, err := bot.Dial(g.ctx, g.url+prefix+"/umpire", bot.Options{Type: roomType})
	if err != nil {
		g.t.Fatal(err)
	}
	first := client.Tick()
	if err := client.Until(g.ctx, func() bool { return client.Tick() > first+5 }); err != nil {
		g.t.Fatal(err)
	}
	return client
}

// play starts a game, and visits it.
func (s shell) play(files []string, name string, args ...string) {
	s.t.Helper()
	game := s.start(name, args...)
	defer game.stop()
	game.visit("", "", files...).Leave()
}

// newGame makes the starter against this checkout.
func newGame(t *testing.T) shell {
	dir := filepath.Join(t.TempDir(), "My Game")
	if _, err := umpire(t, "new", dir, "--local", checkout); err != nil {
		t.Fatal(err)
	}
	return shell{t: t, dir: dir}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
