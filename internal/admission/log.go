package admission

import (
	"sync/atomic"

	"golang.org/x/time/rate"

	"github.com/umpire/umpire/internal/outline"
)

// A logLimit bounds the lines of one kind that anyone can make the server log, and counts the rest.
type logLimit struct {
	lines    *rate.Limiter
	unlogged atomic.Int64
}

// take reports whether a line may be logged, and how many were left out before it.
func (l *logLimit) take() (unlogged int64, ok bool) {
	if !l.lines.Allow() {
		l.unlogged.Add(1)
		return 0, false
	}
	return l.unlogged.Swap(0), true
}

// logOrigin tells the operator of a page that may not connect. Its browser hides the cause from it.
func (g *Gate) logOrigin(c *caller) {
	if unlogged, ok := g.originLog.take(); ok {
		g.Log.Warn("refused a page of another origin; if it is yours, add it to Config.Origins or -origins, or have the proxy pass on Host",
			"origin", outline.Clip(c.header.Get("Origin")), "host", outline.Clip(c.host), "unlogged", unlogged)
	}
}
