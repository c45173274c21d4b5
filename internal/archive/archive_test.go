package archive

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire/internal/recording"
)

const rate = 10 // ticks a second

// A room writes seconds of noise, which do not compress.
type room struct {
	recording.Sink
	id      string
	seconds uint64

	mu  sync.Mutex
	log bytes.Buffer
}

func (r *room) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(line)
}

func (r *room) stops() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Count(r.log.String(), "recording has stopped")
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	return data
}

func begin(a *Archive) *room {
	r := &room{id: recording.NewID()}
	r.Sink = a.Begin(recording.Header{ID: r.id, Type: "my-game", TickRate: rate, FramesPerSync: 1, Started: time.Now()}, slog.New(slog.NewTextHandler(r, nil)))
	r.Sink.Write([]recording.Block{{Kind: recording.Opening}, {Kind: recording.Outline}, {Kind: recording.KeyFrame}, {Kind: recording.Inputs}})
	return r
}

// play writes some seconds with a size each, and a key frame after every tenth.
func (r *room) play(seconds, size int) {
	for range seconds {
		first, last := r.seconds*rate, r.seconds*rate+rate
		blocks := []recording.Block{{Kind: recording.State, First: first + 1, Last: last, Data: noise(size)}, {Kind: recording.Inputs, First: first, Last: last, Data: noise(100)}}
		r.seconds++
		if r.seconds%10 == 0 {
			blocks = append(blocks, recording.Block{Kind: recording.KeyFrame, First: last, Last: last})
		}
		r.Sink.Write(blocks)
		synctest.Wait()
	}
}

func (r *room) end() {
	r.Close(recording.Ending{Reason: "over"})
	synctest.Wait()
}

func run(t *testing.T, config Config, test func(*testing.T, *Archive)) {
	if config.Dir == "" {
		config.Dir = filepath.Join(t.TempDir(), "recordings")
	}
	if config.MaxBytes == 0 {
		config.MaxBytes = 1 << 30
	}
	if config.MaxAge == 0 {
		config.MaxAge = time.Hour
	}
	synctest.Test(t, func(t *testing.T) {
		a, err := New(config)
		if err != nil {
			t.Fatal(err)
		}
		defer a.Close(time.Second)
		test(t, a)
	})
}

// A span is what a file holds, in seconds.
type span struct {
	from, to, states, inputs int
	replays                  bool
	ending                   string
}

func spanOf(t *testing.T, a *Archive, name string) span {
	t.Helper()
	f, err := a.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if len(f.Entries(recording.Outline)) != 1 {
		t.Errorf("%s has %d outlines", name, len(f.Entries(recording.Outline)))
	}
	return span{int(f.First / rate), int(f.Last / rate), len(f.Entries(recording.State)), len(f.Entries(recording.Inputs)), len(f.Entries(recording.Opening)) == 1, f.Ending.Reason}
}

func spans(t *testing.T, a *Archive) (all []span) {
	t.Helper()
	for _, f := range a.List() {
		all = append(all, spanOf(t, a, f.Name))
	}
	return all
}

func onDisk(dir string) (bytes int64) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

func TestAWholeRoomIsOnDiskAsItPlays(t *testing.T) {
	run(t, Config{}, func(t *testing.T, a *Archive) {
		r := begin(a)
		r.play(25, 100)
		if got, want := spanOf(t, a, r.id), (span{0, 25, 25, 26, true, ""}); got != want {
			t.Errorf("while it plays, %+v", got)
		}
		r.end()
		if got, want := spans(t, a), (span{0, 25, 25, 26, true, "over"}); len(got) != 1 || got[0] != want {
			t.Errorf("afterwards, %+v", got)
		}
		name := a.List()[0].Name
		for _, path := range []string{a.config.Dir, filepath.Join(a.config.Dir, name)} {
			if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s is not private: %v, %v", path, info, err)
			}
		}
		for _, wrong := range []string{"", "../recordings/" + name, filepath.Join(a.config.Dir, name), r.id[:25]} {
			if _, err := a.Open(wrong); !errors.Is(err, ErrNotFound) {
				t.Errorf("opening %q: %v", wrong, err)
			}
		}
	})
}

func TestOnlyTheLastMinutesAreKeptAndOnlyWhenAsked(t *testing.T) {
	run(t, Config{Last: time.Minute}, func(t *testing.T, a *Archive) {
		quiet, r := begin(a), begin(a)
		quiet.play(100, 100)
		quiet.end()
		r.play(205, 100)
		if got, want := spanOf(t, a, r.id), (span{140, 205, 65, 0, false, ""}); got != want || len(a.List()) > 0 {
			t.Errorf("in memory there is %+v, and on disk %v", got, a.List())
		}
		r.Keep("first")
		r.play(5, 100)
		r.Keep("soon after")
		r.play(200, 100)
		r.Keep("much later")
		r.play(3, 100)
		r.end()
		want := []span{{140, 210, 70, 211, true, "kept: first"}, {350, 410, 60, 411, true, "kept: much later"}}
		if got := spans(t, a); !slices.Equal(got, want) || spanOf(t, a, r.id) != want[1] {
			t.Errorf("the files hold %+v", got)
		}
		if a.held != 0 {
			t.Errorf("%d bytes are still counted", a.held)
		}
	})
}

func TestARoomWithTooManyInputsCanStillBeWatched(t *testing.T) {
	run(t, Config{Last: 10 * time.Second, MaxBytes: 80_000}, func(t *testing.T, a *Archive) {
		r := begin(a)
		r.play(200, 100)
		r.Keep("a kick")
		r.end()
		if got, want := spans(t, a), (span{190, 200, 10, 0, false, "kept: a kick"}); len(got) != 1 || got[0] != want {
			t.Errorf("the files hold %+v", got)
		}
	})
}

func TestRetentionCountsOpenFilesAndEarlierRunsAndSparesOthers(t *testing.T) {
	const limit = 200_000
	config := Config{Dir: t.TempDir(), MaxBytes: limit}
	others := map[string]string{
		"notes.txt": "mine", "evidence" + recording.Extension: recording.Magic,
		"my-game-20200101-000000-" + recording.NewID() + recording.Extension: "no recording",
	}
	var theirs int64
	for name, text := range others {
		theirs += int64(len(text))
		if err := os.WriteFile(filepath.Join(config.Dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for range 2 {
		run(t, config, func(t *testing.T, a *Archive) {
			world := begin(a)
			for range 20 {
				match := begin(a)
				for range 15 {
					match.play(1, 1000)
					world.play(1, 1000)
					if used := onDisk(config.Dir) - theirs; used > limit || used != a.Figures().Bytes {
						t.Fatalf("%d bytes are on disk, and %d counted", used, a.Figures().Bytes)
					}
				}
				match.end()
				if !spanOf(t, a, match.id).replays {
					t.Fatal("the newest match is not whole")
				}
			}
			if got := spanOf(t, a, world.id); got.to != 300 || got.from == 0 || got.states != got.to-got.from || a.Figures().Stopped > 0 {
				t.Errorf("the newest file of the long room has %+v, and %d rooms stopped", got, a.Figures().Stopped)
			}
		})
	}
	for name := range others {
		if _, err := os.Stat(filepath.Join(config.Dir, name)); err != nil {
			t.Error(err)
		}
	}
}

func TestOldFilesAreRemoved(t *testing.T) {
	run(t, Config{}, func(t *testing.T, a *Archive) {
		for _, age := range []time.Duration{58 * time.Minute, 0} {
			begin(a).end()
			files := a.List()
			if err := os.Chtimes(filepath.Join(a.config.Dir, files[len(files)-1].Name), time.Time{}, time.Now().Add(-age)); err != nil {
				t.Fatal(err)
			}
		}
		var counts []int
		for _, wait := range []time.Duration{90 * time.Second, 2 * time.Minute, time.Hour} {
			time.Sleep(wait)
			entries, _ := os.ReadDir(a.config.Dir)
			counts = append(counts, len(entries))
		}
		if !slices.Equal(counts, []int{2, 1, 0}) {
			t.Errorf("there were %v files", counts)
		}
	})
}

type disk func([]byte) (int, error)

func (d disk) Write(data []byte) (int, error) { return d(data) }

func TestAFullDiskStopsTheRecordingAtAWholeSecond(t *testing.T) {
	free := 10_500
	full := func(file io.Writer) io.Writer {
		return disk(func(data []byte) (int, error) {
			n, err := file.Write(data[:min(len(data), free)])
			free -= n
			if n < len(data) {
				err = syscall.ENOSPC
			}
			return n, err
		})
	}
	run(t, Config{Wrap: full}, func(t *testing.T, a *Archive) {
		r := begin(a)
		r.play(30, 840)
		late := begin(a)
		late.play(3, 840)
		if got, want := spans(t, a), (span{0, 10, 10, 11, true, ""}); len(got) != 1 || got[0] != want {
			t.Errorf("the files hold %+v", got)
		}
		free = 1 << 20
		next := begin(a)
		next.play(3, 840)
		if r.stops() != 1 || late.stops() != 1 || a.Figures().Stopped != 2 || spanOf(t, a, next.id).to != 3 {
			t.Errorf("the rooms logged %d and %d stops, and %d are counted", r.stops(), late.stops(), a.Figures().Stopped)
		}
	})
}

func TestADiskThatHangsHoldsUpNoRoom(t *testing.T) {
	var mended chan struct{}
	hung := func(file io.Writer) io.Writer {
		return disk(func(data []byte) (int, error) {
			<-mended
			return file.Write(data)
		})
	}
	run(t, Config{Wrap: hung}, func(t *testing.T, a *Archive) {
		mended = make(chan struct{})
		large, small := begin(a), begin(a)
		large.play(6, maxQueued/4)
		small.play(40, 100)
		if large.stops() != 1 || small.stops() != 0 || a.queued > maxQueued+50_000 {
			t.Errorf("the rooms logged %d and %d stops, and %d bytes wait", large.stops(), small.stops(), a.queued)
		}
		close(mended)
		synctest.Wait()
		if got := spanOf(t, a, large.id); got.to != 3 || !strings.Contains(got.ending, "not keeping up") || spanOf(t, a, small.id).to != 40 {
			t.Errorf("the large room's file holds %+v", got)
		}
	})
}
