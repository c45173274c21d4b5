//go:build services

package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/umpire/umpire/bot"
)

// An image is a stage of a Dockerfile, built in a directory with this machine's programs in place of its base's.
type image struct {
	shell      // at its WORKDIR, with its ENV
	root       string
	entrypoint []string
}

func (m *image) path(inImage string) string {
	if filepath.IsAbs(inImage) {
		return filepath.Join(m.root, inImage)
	}
	return filepath.Join(m.dir, inImage)
}

// copy is COPY, from below a directory.
func (m *image) copy(from, pattern, to string) {
	sources, _ := filepath.Glob(filepath.Join(from, pattern))
	if len(sources) == 0 {
		m.t.Fatalf("COPY finds no %s", pattern)
	}
	for _, source := range sources {
		target := m.path(to)
		if info, _ := os.Stat(source); info.IsDir() {
			source += "/."
		} else if strings.HasSuffix(to, "/") {
			target = filepath.Join(target, filepath.Base(source))
		}
		m.run("mkdir", "-p", filepath.Dir(target))
		m.run("cp", "-R", source, target)
	}
}

// buildImage runs the Dockerfile in a directory, and returns its last stage.
func buildImage(context shell) *image {
	t, stages := context.t, map[string]*image{}
	var m *image
	for line := range strings.Lines(read(t, filepath.Join(context.dir, "Dockerfile"))) {
		command, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		args := strings.Fields(strings.Replace(rest, "--chown=nobody ", "", 1)) // like USER, it needs root
		switch command {
		case "", "#", "USER", "EXPOSE":
		case "FROM":
			if version, ok := strings.CutPrefix(args[0], "golang:"); ok && !strings.Contains(read(t, filepath.Join(context.dir, "go.mod")), "\ngo "+version) {
				t.Errorf("the image has Go %s, which is not go.mod's", version)
			}
			root := t.TempDir()
			m = &image{shell: shell{t, root, context.env}, root: root}
			stages["--from="+args[len(args)-1]] = m
		case "WORKDIR":
			m.run("mkdir", "-p", m.path(rest))
			m.dir = m.path(rest)
		case "COPY":
			if stage := stages[args[0]]; stage != nil {
				m.copy(stage.root, args[1], args[2])
			} else {
				m.copy(context.dir, args[0], args[1])
			}
		case "RUN":
			m.run("sh", "-c", rest)
		case "ENV":
			m.shell = m.with(rest)
		case "ENTRYPOINT":
			if err := json.Unmarshal([]byte(rest), &m.entrypoint); err != nil {
				t.Fatalf("an ENTRYPOINT that is not a list leaves SIGTERM to a shell: %v", err)
			}
		default:
			t.Fatalf("this test cannot run %s", line)
		}
	}
	return m
}

// ship does what a host does with a game's repository: it builds the image, runs it with some variables, and stops it.
func ship(game shell, roomType string) {
	t := game.t
	for _, litter := range []string{filepath.Base(game.dir), ".env", "node_modules/x", "data/game.db", "data/game.db-wal"} {
		write(t, filepath.Join(game.dir, litter), "")
	}
	git, clone := game.with("GIT_CONFIG_GLOBAL="+os.DevNull), shell{t, t.TempDir(), game.env}
	git.run("git", "init")
	git.run("git", "add", "-A")
	git.run("git", "checkout-index", "-a", "--prefix="+clone.dir+"/")
	if litter := git.run("git", "ls-files", filepath.Base(game.dir), ".env", "node_modules", "data"); litter != "" {
		t.Errorf("git would commit %s", litter)
	}

	m := buildImage(clone)
	server := m.with("PORT=127.0.0.1:0", "DRAIN_TIMEOUT=300ms", "PATH_PREFIX=/play").start(m.path(m.entrypoint[0]), m.entrypoint[1:]...)
	defer server.stop()
	player := server.visit("/play", roomType, "/")
	drained := false
	player.OnNotice(func(kind, _ string) { drained = drained || kind == "drain" })
	if err := server.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if ending, _ := errors.AsType[*bot.Error](player.Run(server.ctx)); !drained || ending == nil || ending.Code != "shutdown" && ending.Code != "room-closed" {
		t.Errorf("SIGTERM ended the match with %v; the player was warned: %v", ending, drained)
	}
	if err := server.Wait(); err != nil {
		t.Errorf("after SIGTERM: %v", err)
	}
}
