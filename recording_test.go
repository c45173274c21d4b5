package umpire_test

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/servertest"
)

func TestRecordingFlags(t *testing.T) {
	inCode := umpire.Recording{Dir: "code", Last: time.Minute}
	for line, want := range map[string]any{
		"":                                  inCode,
		"-record off -record-last 0":        umpire.Recording{},
		"-record here -record-last 5m":      umpire.Recording{Dir: "here", Last: 5 * time.Minute},
		"-record-size 1.5GB -record-age 2h": umpire.Recording{Dir: "code", Last: time.Minute, MaxBytes: 1.5e9, MaxAge: 2 * time.Hour},
		"-record-size 2mib":                 umpire.Recording{Dir: "code", Last: time.Minute, MaxBytes: 2 << 20},
		"-record-size 500":                  "-record-size",
		"-record-size -1GB":                 "-record-size",
		"-record-last 5":                    "-record-last",
		"replay":                            "one argument",
	} {
		config, flags := umpire.Config{Recording: inCode}, flag.NewFlagSet("", flag.ContinueOnError)
		flags.SetOutput(io.Discard)
		_, err := config.ParseFlags(flags, strings.Fields(line))
		if text, fails := want.(string); fails != (err != nil) || fails && !strings.Contains(err.Error(), text) || !fails && config.Recording != want {
			t.Errorf("%q gave %+v and %v, want %v", line, config.Recording, err, want)
		}
	}
}

func TestWrongRecordingSettingsAreNamed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for want, settings := range map[string]umpire.Recording{
		"Recording.Dir": {Dir: file}, "Recording.Last": {Last: 5}, "Recording.MaxAge": {MaxAge: -time.Hour}, "Recording.MaxBytes": {MaxBytes: -1},
	} {
		if _, err := umpire.NewServer(umpire.Config{Recording: settings}, game.Type{Name: "room"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", settings, err)
		}
	}
}

func TestAPanicOverRealSocketsIsKeptAndReplays(t *testing.T) {
	divide, quotient := game.NewRPC[int]("divide"), game.NewProp[int]("quotient")
	kind := game.Type{Name: "sums", Schema: game.Schema{divide, quotient}, Setup: func(r *game.Room) {
		divide.Handle(r, func(_ *game.Call, by int) error {
			quotient.Set(r, r.Rand().Int()/by)
			return nil
		})
	}}
	dir := t.TempDir()
	server := servertest.Serve(t, umpire.Config{Recording: umpire.Recording{Dir: dir, Last: time.Minute}}, kind)
	conn, err := bot.Dial(t.Context(), server.URL, bot.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, by := range []int{3, 2, 1, 0} {
		bot.Send(conn.Room(), divide, by)
	}
	_ = conn.Run(t.Context()) // until the room fails
	if err := server.Close(); err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "sums-*"+recording.Extension))
	if len(paths) != 1 {
		t.Fatalf("the files are %v", paths)
	}
	match := gametest.OpenRecording(t, kind, paths[0])
	defer func() {
		if cause, _ := recover().(error); cause == nil || !strings.Contains(cause.Error(), "divide by zero") || match.Difference() != nil {
			t.Errorf("the replay ended in %v, and differed in %v", cause, match.Difference())
		}
	}()
	match.Finish()
}

func TestAStuckRoomsLastMinutesAreKept(t *testing.T) {
	freed := make(chan struct{})
	defer close(freed)
	kind := game.Type{Name: "stuck", Setup: func(r *game.Room) { r.OnJoin(func(*game.Player) { <-freed }) }}
	dir := t.TempDir()
	config := umpire.Config{Recording: umpire.Recording{Dir: dir, Last: time.Minute}, Limits: umpire.Limits{StuckRoom: 400 * time.Millisecond}}
	if _, err := bot.Dial(t.Context(), servertest.Serve(t, config, kind).URL, bot.Options{}); err == nil {
		t.Fatal("a stuck room seated a player")
	}
	servertest.Eventually(t, "a complete file", func() bool {
		paths, _ := filepath.Glob(filepath.Join(dir, "*"+recording.Extension))
		for _, path := range paths {
			data, _ := os.ReadFile(path)
			if file, err := recording.OpenBytes(data); err == nil && file.Ending.Reason == "kept: the room was stuck" {
				return true
			}
		}
		return false
	})
}
