package seat

import "time"

const (
	// maxUnacknowledged is how far a client falls behind before it gets no more
	// syncs. The kernel would buffer megabytes, so acknowledgements decide.
	maxUnacknowledged = 1500 * time.Millisecond
	// fullSyncPatience is the extra time allowed to download a full sync.
	fullSyncPatience = 8 * time.Second
	// partPatience is how long a client may take over one part of a sync. Clients wait as long.
	partPatience = 15 * time.Second
	// maxQueued bounds the bytes that may queue behind a sync in parts while it excuses a client for being behind.
	maxQueued = 4 << 20
	// maxPause is how long a client that is behind may show no progress before its link is dropped.
	maxPause = 30 * time.Second
	// levelPatience is the same for a client that may still be downloading the level.
	levelPatience = 5 * time.Minute
	// A client that is behind, and whose updates still arrive, is told every reassureEvery to allow reassureFor more silence.
	reassureEvery, reassureFor = 2 * time.Second, 10 * time.Second
	// resyncEvery spaces out the full syncs that a client can ask for.
	resyncEvery = time.Second
	// slowLink, in bytes a second, gives the time that a large sync adds to that, and to maxUnacknowledged.
	slowLink = 64 << 10
)

// A Delivery is what a seat should get at a sync frame.
type Delivery uint8

// The deliveries.
const (
	Nothing Delivery = iota // the client is away or behind
	Changes
	Full
)

// A flow decides from acknowledgements whether a client is keeping up.
type flow struct {
	sent, acked uint64        // ticks
	full        uint64        // the tick of the last full sync
	begun       bool          // there has been one
	whole       bool          // the last sync was
	early       bool          // the last sync was an early one, so only a later tick's acknowledgement covers it
	ackedAt     time.Duration // server time
	patience    time.Duration
	download    download
	fullBytes   int
	paused      bool
	told        bool // the client knows that its full sync is held back
	resync      bool // the client asked for a full sync
	heard       bool // an update has arrived during the pause, since the client was last reassured
	reassuredAt time.Duration
	roundTrip   time.Duration
	loadedAt    time.Duration // server time of the first acknowledgement, in a room that has a level
}

// A download is a sync that went in parts, and that the client has yet to acknowledge.
type download struct {
	tick       uint64
	parts      int           // that the client has not reported, later syncs' included
	reportedAt time.Duration // server time; 0 before the first report
	// room is how many more bytes may queue behind it. Once they outweigh it, the link
	// is too slow for the room's changes, and another full sync is the shorter way.
	room int
}

func (f *flow) acknowledge(tick uint64, now time.Duration, c *Config) {
	if tick <= f.acked {
		return
	}
	sample := now - c.Time(tick)
	if f.acked < f.full && tick >= f.full {
		f.patience = min(sample, fullSyncPatience) // for the syncs that queued up behind it
	}
	if f.downloading(now) && tick >= f.download.tick {
		f.patience = max(f.patience, sample) // likewise
	}
	if f.acked == 0 && c.Level {
		f.loadedAt = now
	}
	switch {
	case c.Time(tick) < f.loadedAt: // the sync may have waited for the level
	case f.acked == 0 || c.Level && f.roundTrip == 0:
		f.roundTrip = sample
	default:
		f.roundTrip += (sample - f.roundTrip) / 8
	}
	f.acked, f.ackedAt = tick, now
}

// slowly returns the whole seconds that a slow link needs for some bytes.
func slowly(bytes int) time.Duration { return time.Duration(bytes/slowLink) * time.Second }

// measure notes the size of the sync that next has just decided on, and how many parts went before its last message.
func (f *flow) measure(bytes, parts int) {
	if f.whole {
		f.fullBytes = bytes
	} else {
		f.patience = max(f.patience, slowly(bytes))
	}
	switch d := &f.download; {
	case d.tick > f.acked:
		d.parts, d.room = d.parts+parts, d.room-bytes
	case parts > 0:
		*d = download{tick: f.sent, parts: parts, room: min(bytes, maxQueued)}
		if f.early {
			d.tick++
		}
	}
}

// restart notes a full sync.
func (f *flow) restart(tick uint64) {
	*f = flow{sent: tick, acked: f.acked, full: tick, begun: true, whole: true, patience: fullSyncPatience, roundTrip: f.roundTrip}
}

// progress takes the client's word that a part has arrived.
func (f *flow) progress(now time.Duration) {
	if d := &f.download; d.parts > 0 {
		d.parts, d.reportedAt = d.parts-1, now
	}
}

// downloading reports whether the client is behind because a large sync is still getting through. A pause would only lead to another.
func (f *flow) downloading(now time.Duration) bool {
	d := &f.download
	return d.tick > f.acked && d.room > 0 && d.reportedAt > 0 && now-d.reportedAt < partPatience
}

// loading is downloading, or being sent a full sync in parts of which the first has yet to be reported.
func (f *flow) loading(now time.Duration) bool {
	return f.downloading(now) || f.download.tick == f.full && f.acked < f.full
}

// stuck reports whether a client that is behind has shown no progress for too long.
func (f *flow) stuck(now time.Duration, c *Config) bool {
	return now-max(c.Time(f.sent), f.download.reportedAt, f.ackedAt) > f.longestPause(c)
}

func (f *flow) longestPause(c *Config) time.Duration {
	if c.Level && f.acked == 0 {
		return levelPatience
	}
	return maxPause
}

// reassure reports whether to tell a client that is behind that its link still works. Its
// acknowledgements may only be waiting behind an upload, and it would take the pause for a lost link.
func (f *flow) reassure(now time.Duration, c *Config) bool {
	if !f.heard || now-max(c.Time(f.sent), f.reassuredAt) < reassureEvery {
		return false
	}
	f.heard, f.reassuredAt = false, now
	return true
}

// next decides a sync frame's delivery, and whether it answers a resync. A full sync waits until it is affordable.
func (f *flow) next(tick uint64, c *Config, affordable bool) (d Delivery, resynced bool) {
	now := c.Time(tick)
	f.whole, f.early = false, false
	resynced = f.resync && affordable && now-c.Time(f.full) >= resyncEvery+slowly(f.fullBytes)
	if f.acked >= f.full {
		f.patience = max(f.patience-(now-c.Time(f.sent))/4, 0)
	}
	switch {
	case f.paused && f.acked < f.sent:
		return Nothing, false
	case (f.paused || !f.begun) && !affordable:
		f.paused = true
		return Nothing, false
	case f.paused || !f.begun || resynced && f.acked >= f.full:
		f.restart(tick)
		return Full, resynced
	case now-c.Time(max(f.acked, f.full)) > maxUnacknowledged+f.patience && !f.downloading(now):
		f.paused = true
		return Nothing, false
	}
	f.sent = tick
	return Changes, false
}
