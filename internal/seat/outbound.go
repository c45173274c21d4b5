package seat

const (
	// A reply's size is known only once its handler has run, so one tick's replies can overshoot
	// their window. A tick runs one request for each requestBytes of it, and maxOvershoot
	// times the window, past it, ends the seat. For both, a window counts as at least leastWindow.
	requestBytes = 32 << 10
	maxOvershoot = 8
	leastWindow  = 1 << 20

	tooManyReplies = "this client asked for more replies than it read"

	// keptBuffer is the largest buffer, in bytes, that is kept for reuse however little of it is used.
	keptBuffer = 16 << 10
)

// replies holds the answers that a client has not acknowledged, over all of its connections.
// A small call can ask for a large reply, so the client's calls wait while these fill their window.
//
// A client numbers its calls upwards, and after a resume repeats those that have no answer. Calls run in
// order, so those up to the last that ran are answered from here, now or when their handler is done, and the rest run.
type replies struct {
	backlog
	window  int    // bytes
	delayed int    // bytes that wait out a delay, and count against it too
	lastRun uint64 // the highest id that a handler or a refusal has taken
	// As this connection began: lastRun, and the first id that the client had not used.
	ranBefore, madeBefore uint64
}

func (r *replies) full() bool { return len(r.data)+r.delayed >= r.window }
func (r *replies) overflowing() bool {
	return (len(r.data)+r.delayed-r.window)/maxOvershoot > max(r.window, leastWindow)
}
func (r *replies) requestsPerTick() int { return max(r.window, leastWindow) / requestBytes }

// emptied keeps a buffer for reuse, unless one busy moment made it large.
func emptied(b []byte) []byte {
	if cap(b) > keptBuffer {
		return nil
	}
	return b[:0]
}
