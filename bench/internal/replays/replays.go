// Package replays records matches of paint, runs them again, and measures what recording costs.
package replays

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/umpire/umpire/example_game/paint"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/replay"
)

// WholeMatch is paint's warm-up, a round, and a little of what follows.
var WholeMatch = paint.Defaults.WarmUp + paint.Defaults.Round + 3*time.Second

// Options say what to play.
type Options struct {
	Seed    uint64
	Matches int
	Length  time.Duration
	Report  io.Writer            // gets each difference
	CPUTime func() time.Duration // that the process has used

	// Replayed, unless nil, changes the type that replays, to show that Diverged can rise.
	Replayed func(*game.Type)
}

// A Result is the figures of all the matches together.
type Result struct {
	Matches  int     `json:"matches"`
	Seconds  float64 `json:"seconds"` // of play
	Diverged int     `json:"diverged"`
	// BytesPerS is the size of the files, and InputBytesPerS that of their input layers.
	BytesPerS      float64 `json:"bytes_per_s"`
	InputBytesPerS float64 `json:"input_bytes_per_s"`
	// RecordCPURatio is the rooms' processor time with recording and compression, over that without. Neither has sockets or clients.
	RecordCPURatio float64 `json:"record_cpu_ratio"`
	RoomUsPerS     float64 `json:"room_us_per_s"`
	RecordUsPerS   float64 `json:"record_us_per_s"`
	// ReplaySpeed is seconds of play for a second of processor time, with every check.
	ReplaySpeed float64 `json:"replay_speed"`
}

// costs are sums over matches.
type costs struct {
	cpu                               func() time.Duration
	played, replayed, plain, recorded time.Duration
	bytes, inputBytes                 int
}

// Run plays the matches one after another.
func Run(o Options) (Result, error) {
	dir, err := os.MkdirTemp("", "umpire-replays-")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(dir)
	kind := paint.New(paint.Defaults)
	changed := kind
	if o.Replayed != nil {
		o.Replayed(&changed)
	}
	compiled, err := game.Internals(host.Door{}).Compile(changed)
	if err != nil {
		return Result{}, err
	}
	result, sum := Result{Matches: o.Matches}, costs{cpu: o.CPUTime}
	for match := range o.Matches {
		seed, path := o.Seed<<20+uint64(match), filepath.Join(dir, "match"+recording.Extension)
		play(kind, seed, o.Length, path)
		difference, err := sum.add(path, compiled, seed)
		if err != nil {
			return result, err
		}
		if difference != nil {
			result.Diverged++
			fmt.Fprintf(o.Report, "match %d: %v\n", match, difference)
		}
	}
	seconds := sum.played.Seconds()
	result.Seconds = math.Round(seconds)
	result.BytesPerS, result.InputBytesPerS = math.Round(float64(sum.bytes)/seconds), math.Round(float64(sum.inputBytes)/seconds)
	result.RecordCPURatio = math.Round(1000*sum.recorded.Seconds()/max(sum.plain, 1).Seconds()) / 1000
	result.RoomUsPerS = math.Round(1e6 * sum.plain.Seconds() / seconds)
	result.RecordUsPerS = math.Round(1e6 * (sum.recorded - sum.plain).Seconds() / seconds)
	result.ReplaySpeed = math.Round(seconds / max(sum.replayed, 1).Seconds())
	return result, nil
}

// cleanups stands in for a test.
type cleanups []func()

func (*cleanups) Helper()                           {}
func (*cleanups) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (c *cleanups) Cleanup(f func())                { *c = append(*c, f) }

// play records one match. From two to eight of its players are on bad links, and the room's own bots fill the other seats.
// About every ten seconds one of them stalls, drops or is replaced, or the server hitches.
func play(kind game.Type, seed uint64, length time.Duration, path string) {
	random, t := rand.New(rand.NewPCG(seed, 0)), new(cleanups)
	room := gametest.Open(t, kind, gametest.WithSeed(seed), gametest.WithRecording())
	join := func() *gametest.Client {
		link := []gametest.Link{gametest.WiFi(), gametest.Mobile()}[random.IntN(2)]
		return room.Join(gametest.Over(link), gametest.Before(func(c *gametest.Client) {
			paint.Play(c.Client, rand.New(rand.NewPCG(random.Uint64(), 0)))
		}))
	}
	clients := make([]*gametest.Client, 2+seed%7)
	for i := range clients {
		clients[i] = join()
	}
	upTo := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
	for room.Elapsed() < length {
		room.Run(min(upTo(20*time.Second), length-room.Elapsed()))
		i := random.IntN(len(clients))
		switch random.IntN(4) {
		case 0:
			clients[i].Stall(upTo(3 * time.Second))
		case 1:
			clients[i].Drop()
			room.Run(upTo(2 * time.Second))
			clients[i].Resume()
		case 2:
			clients[i].Leave()
			room.Run(time.Second)
			clients[i] = join()
		case 3:
			room.Hitch(upTo(time.Second))
		}
	}
	room.SaveRecording(path)
	for _, f := range *t {
		f()
	}
}

// add replays a file with every check. Then it gives the same inputs to two rooms, of which one is recorded, and times them.
func (c *costs) add(path string, kind *host.Type, seed uint64) (*replay.Difference, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := recording.OpenBytes(data)
	if err != nil {
		return nil, err
	}
	c.played += file.Time(file.Last)
	c.bytes += len(data)
	for _, e := range file.Entries(recording.Inputs) {
		c.inputBytes += e.Stored()
	}

	began := c.cpu()
	checked, err := replay.Run(file, map[string]*host.Type{kind.Name: kind})
	c.replayed += c.cpu() - began
	if err != nil {
		return nil, err
	}
	return checked.Difference, c.compare(file, kind, seed)
}

// compare runs the two rooms in turn, five seconds at a time, so that whatever else the machine does falls on both.
func (c *costs) compare(file *recording.File, kind *host.Type, seed uint64) error {
	var rooms [2]*replay.Replay
	for i := range rooms {
		unchecked := *kind
		unchecked.Open = func(config host.Config) host.Room {
			config.Recorder, config.Seed = nil, &seed
			if i == 0 {
				return kind.Open(config)
			}
			return replay.NewRecorder(file.Header, replay.NewMemory(file.Header)).Open(kind, config)
		}
		var err error
		rooms[i], err = replay.Open(file, &unchecked, replay.Options{})
		if err != nil {
			return err
		}
	}
	for more := true; more; {
		for i, spent := range []*time.Duration{&c.plain, &c.recorded} {
			began := c.cpu()
			for range 5 * file.TickRate {
				more = rooms[i].Step()
			}
			*spent += c.cpu() - began
		}
	}
	return nil
}
