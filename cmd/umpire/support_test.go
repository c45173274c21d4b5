//go:build services

package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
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

func (s shell) tsc() { s.run(filepath.Join(checkout, "node_modules/.bin/tsc")) }

func (s shell) gen() {
	s.t.Helper()
	if _, err := umpire(s.t, "gen", s.dir); err != nil {
		s.t.Fatal(err)
	}
}

// play starts a game, fetches files from it, and has a client join and get later syncs.
func (s shell) play(files []string, name string, args ...string) {
	s.t.Helper()
	ctx, stop := context.WithTimeout(s.t.Context(), 5*time.Minute)
	cmd := child.Command(ctx, s.dir, name, args...)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), s.env...), s.t.Output()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	defer cmd.Wait() //nolint:errcheck // it is killed
	defer stop()
	if err != nil {
		s.t.Fatal(err)
	}
	banner, _ := bufio.NewReader(stdout).ReadString('\n')
	url, ok := strings.CutPrefix(strings.TrimSpace(banner), "Serving at ")
	if !ok {
		s.t.Fatalf("%s printed %q", name, banner)
	}
	for _, file := range append(files, "/umpire/umpire.js") {
		response, err := http.Get(url + file)
		if err != nil {
			s.t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		if response.Body.Close(); response.StatusCode != http.StatusOK || len(body) == 0 {
			s.t.Errorf("%s: %s, with %d bytes", file, response.Status, len(body))
		}
	}
	client, err := bot.Dial(ctx, url+"/umpire", bot.Options{})
	if err != nil {
		s.t.Fatal(err)
	}
	defer client.Leave()
	first := client.Tick()
	if err := client.Until(ctx, func() bool { return client.Tick() > first+5 }); err != nil {
		s.t.Fatal(err)
	}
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
