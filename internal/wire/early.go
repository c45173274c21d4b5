package wire

// Slow reports whether a room has fewer than ten syncs a second, and so may send early ones between them.
func Slow(tickRate, framesPerSync int) bool { return 10*framesPerSync > tickRate }

// A Mark orders a room's syncs, early ones included. It is 0 before the first.
type Mark uint64

// MarkOf returns the mark of the sync at a tick, or unless early is 0 that of one of the early syncs which follow it.
func MarkOf(tick uint64, early uint16) Mark { return Mark(tick<<16 | uint64(early)) }

// Mark returns that of the last sync which the client applied.
func (p Progress) Mark() Mark { return MarkOf(p.Tick, p.Early) }
