package track

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/umpire/umpire/internal/recording"
)

// ErrEmpty says that a recording ends before its room's first sync.
var ErrEmpty = errors.New("the recording has no state: it ends before the room's first sync")

// A Recording is the state layer of a file. Any number of goroutines may read it.
type Recording struct {
	*recording.File
	Outline *Outline
}

// Open reads a file's outline. It fails with [ErrEmpty] if there is nothing to show.
func Open(file *recording.File) (*Recording, error) {
	outlines := file.Entries(recording.Outline)
	if len(outlines) == 0 || len(file.Entries(recording.KeyFrame)) == 0 {
		return nil, ErrEmpty
	}
	r := &Recording{File: file, Outline: new(Outline)}
	if err := r.readJSON(outlines[0], r.Outline); err != nil {
		return nil, err
	}
	if err := r.Outline.check(); err != nil {
		return nil, damaged("its outline: %v", err)
	}
	return r, nil
}

func (r *Recording) readJSON(e recording.Entry, into any) error {
	data, err := r.Read(e)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return damaged("the block at tick %d: %v", e.First, err)
	}
	return nil
}

// Level returns the bytes of the room's level, for levelcode, or nil if it had none.
func (r *Recording) Level() ([]byte, error) {
	if levels := r.Entries(recording.Level); len(levels) > 0 {
		return r.Read(levels[0])
	}
	return nil, nil
}

// Marks returns those from one tick to another, inclusive, in order.
func (r *Recording) Marks(from, to uint64) ([]Mark, error) {
	return r.marks(from, to, func(Mark) bool { return true })
}

// MarksIn returns those of one block.
func (r *Recording) MarksIn(e recording.Entry) ([]Mark, error) {
	var block []Mark
	if err := r.readJSON(e, &block); err != nil {
		return nil, err
	}
	return block, nil
}

func (r *Recording) marks(from, to uint64, wanted func(Mark) bool) ([]Mark, error) {
	var marks []Mark
	for _, e := range r.Entries(recording.Marks) {
		if e.Last < from || e.First > to {
			continue
		}
		block, err := r.MarksIn(e)
		if err != nil {
			return nil, err
		}
		for _, m := range block {
			if from <= m.Tick && m.Tick <= to && wanted(m) {
				marks = append(marks, m)
			}
		}
	}
	return marks, nil
}

// A Cursor goes through a recording's syncs. After an error it is of no more use.
type Cursor struct {
	*World
	recording *Recording
	block     int    // the next State block
	frames    reader // what is left of the last
	after     uint64 // the tick that its next frame counts from
}

// Seek returns a cursor at the last sync that is not after a moment, or else at the first that there is.
// It reads one key frame, and the syncs since.
func (r *Recording) Seek(to Moment) (*Cursor, error) {
	c := &Cursor{recording: r}
	for i := r.keyFrameAt(to.Tick()); c.World == nil || c.Moment > to && i >= 0; i-- {
		if err := c.readKeyFrame(i); err != nil {
			return nil, err
		}
	}
	for {
		next, err := c.Peek()
		if errors.Is(err, io.EOF) || err == nil && next > to {
			return c, nil
		}
		if err = c.Next(); err != nil {
			return nil, err
		}
	}
}

func (r *Recording) keyFrames() []recording.Entry { return r.Entries(recording.KeyFrame) }

// keyFrameAt returns the index of the last key frame that is not after a tick, or else of the first.
func (r *Recording) keyFrameAt(tick uint64) int { return max(r.Find(recording.KeyFrame, tick), 0) }

func (c *Cursor) readKeyFrame(i int) error {
	r := c.recording
	data, err := r.Read(r.keyFrames()[i])
	if err != nil {
		return err
	}
	c.World, c.frames, c.after = newWorld(r.Outline), reader{rest: data}, 0
	if err := c.readFrame(); err != nil {
		return err
	}
	c.frames, c.block = reader{}, 0
	if tick := c.Moment.Tick(); tick > 0 {
		c.block = r.Find(recording.State, tick-1) + 1
	}
	return nil
}

// Peek returns the moment of the next sync, or io.EOF.
func (c *Cursor) Peek() (Moment, error) {
	blocks := c.recording.Entries(recording.State)
	for len(c.frames.rest) == 0 {
		if c.block == len(blocks) {
			return 0, io.EOF
		}
		data, err := c.recording.Read(blocks[c.block])
		if err != nil {
			return 0, err
		}
		c.block++
		c.frames, c.after = reader{rest: data}, 0
		// A key frame is at the end of a block, which may begin in the same tick.
		if first := c.frames; c.readMoment(&first) <= c.Moment && !first.failed {
			c.frames = reader{}
		}
	}
	ahead := c.frames
	if next := c.readMoment(&ahead); next > c.Moment && !ahead.failed {
		return next, nil
	}
	return 0, damaged("the sync after tick %d is not later", c.Moment.Tick())
}

// Next moves to the next sync, or returns io.EOF.
func (c *Cursor) Next() error {
	if _, err := c.Peek(); err != nil {
		return err
	}
	return c.readFrame()
}

func (c *Cursor) readMoment(r *reader) Moment {
	const maxTicks = 1 << 40
	tick := c.after + r.below(maxTicks-c.after)
	return At(tick) | Moment(r.below(1<<earlyBits))
}

func (c *Cursor) readFrame() error {
	c.Moment = c.readMoment(&c.frames)
	c.after = c.Moment.Tick()
	c.apply(&c.frames)
	if c.frames.failed {
		return damaged("the state at tick %d is malformed", c.after)
	}
	return nil
}
