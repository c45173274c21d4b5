package bot

import (
	"fmt"
	"slices"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

// After a refusal, Fill waits for a time that doubles from firstRetry to lastRetry.
const firstRetry, lastRetry = time.Second, 16 * time.Second

// Fill is a script for the room that keeps its empty seats filled with bots. A
// bot leaves when a person comes, and returns when they go. If the room refuses
// one, it asks again after a second, and then less often, down to once in 16 s.
type Fill struct {
	// Players is how many should be playing, people and bots together.
	Players int
	// Setup gives each new bot its behaviour, through OnStep and the other callbacks.
	Setup func(*Client)
	// Wait, if set, holds back new bots for as long as it returns true, as while people are on their way.
	Wait func() bool
	// Yield chooses which bot gives way, as for keeping teams even. It is asked again for as long
	// as its choice may not leave. By default it is the newest that may.
	Yield func(bots []*game.Player) *game.Player
	// MayLeave says whether a bot that is one too many may give up its seat now. It is asked
	// each tick, and meanwhile the room has more than Players.
	//
	// By default a bot stays while it is the last of its team in play, and someone waits to play. A player is out if
	// they have no body, or if theirs is frozen or may not move while the bot's can. Set this if your dead look otherwise.
	MayLeave func(bot *game.Player) bool
	// HandOver, if set, offers a bot's body to a person whose join makes that bot one too many. It returns an entity
	// that the bot owns, or the zero Entity to decline. The newcomer then gets that entity as it is, with the bot's
	// permissions and team, and the bot leaves without waiting for MayLeave. Its other entities go with it.
	//
	// It runs among the OnJoin hooks, so attach Fill after what sets a team and before what spawns a body.
	// The bot is Yield's choice, and by default the newest on the newcomer's team, or else the newest.
	HandOver func(bot, newcomer *game.Player) (body ecs.Entity)
}

// Attach implements game.Script.
func (f Fill) Attach(s *game.Scope) {
	state := &filler{Fill: f, room: s.Room()}
	s.Keep("fill", &state.fillState)
	s.OnRestore(state.reseat)
	s.OnUpdate(0, state.update)
	if f.HandOver != nil {
		s.OnJoin(state.offerBody)
	}
	s.OnDetach(func() {
		for _, b := range state.seated {
			b.Leave()
		}
	})
}

// A filler is a Fill at work in one room.
type filler struct {
	Fill
	fillState
	room    *game.Room
	seated  []*Seated    // oldest first
	leaving []ecs.Entity // players whose bots have left, until the room has noticed
}

// A fillState is what a snapshot keeps of a filler.
type fillState struct {
	Keys           []string // of the seats that it has had, and whose bots have not left
	Retry, RetryAt time.Duration
}

// reseat gives each seat a new bot, since what a bot has in mind is no part of a snapshot.
func (f *filler) reseat() {
	for _, b := range f.seated {
		b.scope.Detach()
	}
	f.seated, f.leaving = nil, nil
	for _, key := range f.Keys {
		if b := reseat(f.room, key); b != nil {
			f.add(b)
		}
	}
	f.noteKeys()
}

func (f *filler) add(b *Seated) {
	f.seated = append(f.seated, b)
	if f.Setup != nil {
		f.Setup(&b.Client)
	}
}

func (f *filler) noteKeys() {
	f.Keys = f.Keys[:0]
	for _, b := range f.seated {
		if !b.left {
			f.Keys = append(f.Keys, b.key)
		}
	}
	if len(f.Keys) == 0 {
		f.Keys = nil
	}
}

func (f *filler) update() {
	now := f.room.Now()
	if slices.ContainsFunc(f.seated, func(b *Seated) bool { return b.refused }) && now >= f.RetryAt {
		f.Retry = min(max(2*f.Retry, firstRetry), lastRetry)
		f.RetryAt = now + f.Retry
	}
	f.seated = slices.DeleteFunc(f.seated, func(b *Seated) bool { return b.scope.Detached() })
	f.leaving = slices.DeleteFunc(f.leaving, func(e ecs.Entity) bool { return f.room.Player(e) == nil })

	wanted := f.wanted()
	decided := len(f.seated) == 0 || f.seated[len(f.seated)-1].Joined()
	if decided && len(f.seated) >= wanted {
		f.Retry = 0
	}
	switch {
	case len(f.seated) < wanted && now >= f.RetryAt && (decided || f.Retry == 0) && (f.Wait == nil || !f.Wait()):
		f.add(Seat(f.room, nil))
	case len(f.seated) > wanted && len(f.leaving) == 0: // or two bots would each count on the other to stay
		f.giveWay()
	}
	f.noteKeys()
}

// wanted returns how many bots there should be.
func (f *filler) wanted() int {
	wanted := f.Players
	for _, p := range f.room.Players() {
		if !p.Bot && !p.Spectator {
			wanted--
		}
	}
	return max(wanted, 0)
}

// playerOf returns nil for a bot that has yet to be welcomed, or that the room has removed.
func (f *filler) playerOf(b *Seated) *game.Player {
	if b.scope.Detached() {
		return nil
	}
	if !b.restored.IsZero() {
		return f.room.Player(b.restored)
	}
	return f.room.Player(entityID(b.welcome.Player))
}

// candidates returns the bots that could give way, the first choice first.
func (f *filler) candidates() []*game.Player {
	var bots []*game.Player
	for _, b := range f.seated {
		if p := f.playerOf(b); p != nil {
			bots = append(bots, p)
		}
	}
	if f.Yield != nil && len(bots) > 0 {
		if chosen := f.Yield(bots); slices.Contains(bots, chosen) {
			return []*game.Player{chosen}
		}
	}
	slices.Reverse(bots)
	return bots
}

func (f *filler) giveWay() {
	if newest := f.seated[len(f.seated)-1]; f.playerOf(newest) == nil { // it has taken no part
		newest.Leave()
		return
	}
	bots := f.candidates()
	if i := slices.IndexFunc(bots, f.mayLeave); i >= 0 {
		f.dismiss(bots[i])
	}
}

func (f *filler) mayLeave(bot *game.Player) bool {
	if f.MayLeave != nil {
		return f.MayLeave(bot)
	}
	if bot.Team() == 0 {
		return true
	}
	standing, someoneWaits := games.Standing(bot), false
	for _, p := range f.room.Players() {
		switch {
		case p == bot || p.Spectator:
		case games.Standing(p) < standing:
			someoneWaits = true
		case p.Team() == bot.Team():
			return true
		}
	}
	return !someoneWaits // so a bot that is a team by itself does not stay for ever
}

func (f *filler) dismiss(bot *game.Player) {
	if i := slices.IndexFunc(f.seated, func(b *Seated) bool { return f.playerOf(b) == bot }); i >= 0 {
		f.seated[i].Leave()
		f.seated, f.leaving = slices.Delete(f.seated, i, i+1), append(f.leaving, bot.Entity())
	}
}

func (f *filler) offerBody(newcomer *game.Player) {
	if newcomer.Bot || newcomer.Spectator || len(f.seated) <= f.wanted() {
		return
	}
	bots := f.candidates()
	if len(bots) == 0 {
		return
	}
	bot := bots[max(slices.IndexFunc(bots, func(p *game.Player) bool { return p.Team() == newcomer.Team() }), 0)]
	body := f.HandOver(bot, newcomer)
	if !f.room.World().Alive(body) {
		return
	}
	owner := ecs.Get[components.Owner](f.room.World(), body)
	if owner == nil || owner.Player != bot.Entity() || body == bot.Entity() {
		panic(fmt.Sprintf("umpire: Fill.HandOver returned %v: return a body that the bot owns, or the zero Entity", body))
	}
	f.room.Give(body, newcomer, owner.May)
	if bot.Team() != newcomer.Team() {
		newcomer.SetTeam(bot.Team())
	}
	f.dismiss(bot)
}
