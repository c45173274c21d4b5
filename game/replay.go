package game

import (
	"fmt"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/track"
)

// A Replay says who may watch a finished part of a room's play, and what they are shown. With the zero value, those
// who had a seat during it may watch through their own eyes, or as a spectator who is shown what everyone was sent.
type Replay struct {
	// Since is when the part began, as [Room.Now] gave it then. It ends with the last sync before [Room.OpenReplay].
	Since time.Duration

	// Users may watch too, by their Player.User.
	Users []string
	// Anyone lets all who know the id watch. Auth and bans still apply. A server with no store
	// cannot tell that a guest is the one who played, so its guests need this.
	Anyone bool

	// AnyPlayer lets them watch through the eyes of any player.
	AnyPlayer bool
	// Overview shows a spectator every entity that any player was sent, whatever sight, interest and groups kept from others.
	Overview bool
	// Private shows other players' owner-only and team-only values, and the events that SendTo addressed to others.
	Private bool
}

// OpenReplay lets a part of the room's play be watched, and returns the id that a page needs for that. Nothing
// else of a room can be watched, and nothing that happens after the call. The id is good for as long as the server
// keeps the recording. It is "" if the server records nothing, or if there has been no sync since the part began.
func (r *Room) OpenReplay(replay Replay) (id string) {
	if replay.Since < 0 || replay.Since > r.Now() {
		panic(fmt.Sprintf("umpire: a Replay's Since is %v, at %v: give what Room.Now returned as the part began", replay.Since, r.Now()))
	}
	// Drawn in any case, so that a room plays alike whether or not it is recorded.
	key := fmt.Sprintf("%016x%016x", r.core.Ties.Uint64(), r.core.Ties.Uint64())
	if r.track == nil {
		return ""
	}
	rate := time.Duration(r.kind.TickRate)
	tick, period := uint64((replay.Since*rate+time.Second-1)/time.Second), uint64(r.kind.FramesPerSync)
	from := track.At((tick + period - 1) / period * period)
	to, synced := r.track.Newest()
	if !synced || to < from {
		return ""
	}
	r.track.MarkRoster()
	r.track.Mark(track.Mark{Kind: track.Opened, Part: &track.Part{
		Key: key, From: from, To: to, Users: slices.Clone(replay.Users), Anyone: replay.Anyone,
		AnyPlayer: replay.AnyPlayer, Overview: replay.Overview, Private: replay.Private,
	}})
	r.KeepRecording("a replay")
	return track.PartID{Recording: r.RecordingID(), Tick: r.Tick(), Key: key}.String()
}
