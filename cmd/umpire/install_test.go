//go:build services

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/umpire/umpire/cmd/umpire/templates"
)

const modulePath = "github.com/umpire/umpire"

const smallestGame = `package main

import (
	"context"
	"log"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
)

func main() {
	log.Fatal(umpire.ListenAndServe(context.Background(), "localhost:0", nil, umpire.Config{}, game.Type{Name: "empty"}))
}
`

// release is the version that is installed. A game made with --local requires the same, so the build cache serves both.
const release = "v0.0.0"

// unoptimised holds the compiler's flags that make it quickest.
const unoptimised = "-N -l -dwarf=false"

func TestInstalling(t *testing.T) {
	// The made-up release goes in a module cache of the test's own. The usual one, once it has
	// all that a new game needs, serves the other modules, so only npm may use the network.
	usual := newGame(t)
	shell{t: t, dir: checkout}.run("go", "mod", "download")
	others := "file://" + usual.run("go", "env", "GOMODCACHE") + "/cache/download"
	modules := t.TempDir()
	// With -trimpath the build cache serves modules in that new directory.
	common := []string{"GOMODCACHE=" + modules, "GOSUMDB=off", "GOWORK=off", "CGO_ENABLED=0", "GOFLAGS=-modcacherw -trimpath -ldflags=-w"}
	repository := commitCheckout(t)

	t.Run("from a module archive", func(t *testing.T) {
		home, command := install(t, append(common, "GOPROXY=file://"+serveArchive(t, repository)+","+others, "GONOPROXY=none"))
		// One template stands for all that share its Dockerfile, and the browser tests make and build each.
		// The kart goes first, since it also compiles the archive's code to WebAssembly.
		shipped := map[string]bool{}
		for _, template := range append([]string{"kart"}, templates.Names()...) {
			if shared := templates.Dirs(template)[0]; !shipped[shared] {
				shipped[shared] = true
				home.run(command, "new", template, "--template", template)
				ship(home.in(template), map[string]string{"kart": "party"}[template]) // the starter has one type
			}
		}
	})
	t.Run("from a git URL", func(t *testing.T) {
		for _, downloaded := range []string{modulePath + "@" + release, "cache/download/" + modulePath} {
			if err := os.RemoveAll(filepath.Join(modules, downloaded)); err != nil {
				t.Fatal(err)
			}
		}
		install(t, append(common, "GOPROXY="+others, "GONOPROXY=", "GOPRIVATE="+modulePath, "GIT_ALLOW_PROTOCOL=file",
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+modulePath))
	})
}

func install(t *testing.T, env []string) (home shell, command string) {
	bin := t.TempDir()
	home = shell{t: t, dir: t.TempDir(), env: append(env, "GOBIN="+bin)}
	command = filepath.Join(bin, "umpire")

	home.run("go", "install", modulePath+"/cmd/umpire@latest")
	if got := home.run(command, "--version"); !strings.Contains(got, release) {
		t.Errorf("--version printed %q, want %s", got, release)
	}
	home.run(command, "new", "mygame")
	if goMod := read(t, filepath.Join(home.dir, "mygame/go.mod")); !strings.Contains(goMod, modulePath+" "+release) || strings.Contains(goMod, "replace") {
		t.Errorf("the game should require %s, and has:\n%s", release, goMod)
	}
	home.in("mygame").play([]string{"/", "/gen/gems.js", "/gen/sdk/umpire.js"}, "go", "run", ".", "-addr", "localhost:0")

	home.run("go", "install", modulePath+"/example_game@latest")
	home.play([]string{"/", "/game.bundle.js"}, filepath.Join(bin, "example_game"), "-addr", "localhost:0")

	own := home.in("own")
	write(t, filepath.Join(own.dir, "main.go"), smallestGame)
	own.run("go", "mod", "init", "example/own")
	own.run("go", "get", modulePath)
	own.play(nil, "go", "run", ".")
	return home, command
}

// commitCheckout returns a new repository that has, under a tag, what `git add -A` would commit here.
func commitCheckout(t *testing.T) string {
	repository := t.TempDir()
	git := shell{t: t, dir: checkout, env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_DIR=" + repository, "GIT_INDEX_FILE=" + repository + "/index"}}
	git.run("git", "init", "--bare")
	git.run("git", "--work-tree=.", "add", "-A")
	git.run("git", "--work-tree=.", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Test")
	git.run("git", "tag", release)
	return repository
}

// serveArchive returns a directory that GOPROXY can name, with the repository's module in it.
func serveArchive(t *testing.T, repository string) string {
	clone, proxy := t.TempDir(), t.TempDir()
	shell{t: t, dir: clone}.run("git", "clone", repository, ".")
	var archive bytes.Buffer
	if err := zip.CreateFromDir(&archive, module.Version{Path: modulePath, Version: release}, clone); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"list":            release + "\n",
		release + ".info": `{"Version": "` + release + `"}`,
		release + ".mod":  read(t, filepath.Join(clone, "go.mod")),
		release + ".zip":  archive.String(),
	} {
		write(t, filepath.Join(proxy, modulePath, "@v", name), text)
	}
	// A go.mod in a template would drop that whole template, without an error.
	checked, err := zip.CheckDir(clone)
	if err != nil {
		t.Fatal(err)
	}
	for _, omitted := range checked.Omitted {
		if strings.Contains(omitted.Path, "/templates/") {
			t.Errorf("the archive lacks %v", omitted)
		}
	}
	return proxy
}

// TestInstalling covers Linux.
func TestBuildsForOtherSystemsWithoutCgo(t *testing.T) {
	for _, target := range []string{"windows/amd64", "darwin/arm64"} {
		system, arch, _ := strings.Cut(target, "/")
		build := shell{t: t, dir: checkout, env: []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + arch}}
		build.run("go", "build", "-trimpath", "-gcflags=all="+unoptimised, "-ldflags=-w", "-o", t.TempDir(), "./cmd/umpire", "./example_game")
	}
}
