package replay

import (
	"slices"
	"sync"

	"github.com/umpire/umpire/internal/recording"
)

// A Memory is a recording.Sink that holds a whole file, for rooms in simulated time.
type Memory struct {
	mu     sync.Mutex
	file   []byte
	tick   uint64
	closed bool
}

// NewMemory returns a file that has only its header.
func NewMemory(h recording.Header) *Memory { return &Memory{file: recording.AppendHeader(nil, h)} }

// Write implements recording.Sink.
func (m *Memory) Write(blocks []recording.Block) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.closed {
		m.file, m.tick = recording.AppendSecond(m.file, blocks...), blocks[len(blocks)-1].Last
	}
}

// Keep does nothing, since all is kept.
func (*Memory) Keep(string) {}

// Close implements recording.Sink.
func (m *Memory) Close(e recording.Ending) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.closed {
		m.file, m.closed = recording.AppendSecond(m.file, recording.EndBlock(m.tick, e)), true
	}
}

// Bytes returns a copy of the file so far.
func (m *Memory) Bytes() []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.file)
}
