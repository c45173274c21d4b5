package rooms

import (
	"context"
	"log/slog"
	"sync"
)

// A mutex holds back what is logged under it until it is unlocked. A log's writer
// can block, and every join and every room would then wait behind it.
type mutex struct {
	sync.Mutex
	lines []func()
}

// log needs the lock.
func (m *mutex) log(to *slog.Logger, level slog.Level, msg string, args ...any) {
	m.later(func() { to.Log(context.Background(), level, msg, args...) })
}

// later is log for a line that takes work to make.
func (m *mutex) later(write func()) { m.lines = append(m.lines, write) }

// Unlock then writes the lines, on the caller's goroutine.
func (m *mutex) Unlock() {
	lines := m.lines
	m.lines = nil
	m.Mutex.Unlock()
	for _, write := range lines {
		write()
	}
}
