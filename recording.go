package umpire

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/archive"
	"github.com/umpire/umpire/internal/limits"
	"github.com/umpire/umpire/internal/replay"
	"github.com/umpire/umpire/internal/review"
	"github.com/umpire/umpire/internal/rooms"
)

// Recording says which rooms are written to files, for replays. docs/replay.md says what is in one.
type Recording struct {
	// Dir is the directory for the files, which is made if need be. Without one nothing is recorded.
	Dir string
	// Last, if set, writes only that much of a room, and only when it panics, kicks or bans
	// someone, or calls Room.KeepRecording. By default every room is written whole.
	Last time.Duration
	// MaxBytes bounds the size of all the files, by removing the oldest. Default 1 GiB.
	MaxBytes int64
	// MaxAge is how long a file is kept after its last second. Default 7 days.
	MaxAge time.Duration
}

func (r *Recording) setDefaults() error {
	errs := []error{limits.SetDuration("Recording.MaxAge", &r.MaxAge, 7*24*time.Hour)}
	if r.Last != 0 {
		errs = append(errs, limits.SetDuration("Recording.Last", &r.Last, 0))
	}
	r.MaxBytes = cmp.Or(r.MaxBytes, 1<<30)
	if r.MaxBytes < 0 {
		errs = append(errs, fmt.Errorf("umpire: Config.Recording.MaxBytes is %d: give a size, or 0 for 1 GiB", r.MaxBytes))
	}
	return errors.Join(errs...)
}

func (r *Recording) settings() []*setting {
	return []*setting{
		{flag: "record", variable: "RECORD_DIR", usage: "the `directory` to record rooms in, or off", set: r.setDir},
		{flag: "record-last", variable: "RECORD_LAST", usage: "record only this `time` before a panic or a kick, such as 5m; 0 records whole rooms", set: r.setLast},
		{flag: "record-size", variable: "RECORD_SIZE", usage: "the `size` that recordings may take, such as 500MB or 20GB", set: r.setSize},
		{flag: "record-age", variable: "RECORD_AGE", usage: "the `time` that a recording is kept, such as 72h", set: setTime(&r.MaxAge)},
	}
}

func (r *Recording) setDir(text string) error {
	r.Dir = text
	if text == "off" {
		r.Dir = ""
	}
	return nil
}

func (r *Recording) setLast(text string) error {
	if d, err := time.ParseDuration(text); err == nil && d == 0 {
		r.Last = 0
		return nil
	}
	return setTime(&r.Last)(text)
}

func (r *Recording) setSize(text string) error {
	units := map[string]float64{"KB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12, "KIB": 1 << 10, "MIB": 1 << 20, "GIB": 1 << 30, "TIB": 1 << 40}
	number := strings.TrimRight(strings.ToUpper(text), "KMGTIB")
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	n *= units[strings.ToUpper(text)[len(number):]]
	if err != nil || !(n >= 1 && n < 1<<62) {
		return errors.New("give a number and then kB, MB or GB, such as 500MB")
	}
	r.MaxBytes = int64(n)
	return nil
}

func (s *Server) openArchive() (err error) {
	r := s.config.Recording
	if r.Dir == "" {
		return nil
	}
	s.archive, err = archive.New(archive.Config{Dir: r.Dir, Last: r.Last, MaxBytes: r.MaxBytes, MaxAge: r.MaxAge})
	if err != nil {
		return fmt.Errorf("umpire: cannot write to %q (Config.Recording.Dir, -record or RECORD_DIR): %w", r.Dir, err)
	}
	s.library = review.New(s.archive)
	s.evidence = review.NewEvidence(s.library, s.archive, s.config.Log)
	return nil
}

// parseReplay takes `replay FILE` from what follows the flags, and returns the arguments that it has no use for.
func (c *Config) parseReplay(args []string) (rest []string, err error) {
	if len(args) == 0 || args[0] != "replay" {
		return args, nil
	}
	if len(args) != 2 || args[1] == "" {
		return nil, errors.New("umpire: replay takes one argument, the recording's file")
	}
	c.replay = args[1]
	return nil, nil
}

// replayIfAsked replays a file, and then ends the process, before that has opened a store or a socket.
// The status is 1 if the match differed, and 2 if the file could not be replayed.
func (c Config) replayIfAsked(types rooms.Types) {
	path := cmp.Or(c.replay, os.Getenv(replay.Variable))
	if path == "" {
		return
	}
	same, err := replay.Command(os.Stdout, path, types)
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, "umpire:", err)
		os.Exit(2)
	case !same:
		os.Exit(1)
	}
	os.Exit(0)
}
