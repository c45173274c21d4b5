package game_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/wire"
)

// A watchedLink is one player, and what the room's hooks and their bot have said of their link.
type watchedLink struct {
	*gametest.Room
	client *gametest.Client
	hooks  []string
	told   []bool
}

func watchLink(t *testing.T, kind game.Type, link gametest.Link) *watchedLink {
	kind.Name = "watched"
	w := &watchedLink{Room: gametest.Open(t, kind)}
	note := func(hook string, stalled bool) func(*game.Player) {
		return func(p *game.Player) {
			w.hooks = append(w.hooks, hook)
			expectEqual(t, "Stalled in the hook for "+hook, p.Stalled(), stalled)
		}
	}
	w.Game.OnStall(note("stall", true))
	w.Game.OnDrop(note("drop", true))
	w.Game.OnResume(note("resume", true))
	w.Game.OnRecover(note("recover", false))
	w.Game.OnLeave(note("leave", true))
	w.client = w.Join(gametest.Over(link))
	w.client.OnStall(func(stalled bool) { w.told = append(w.told, stalled) })
	return w
}

func TestBothEndsKnowOfASilentLinkWithinASecond(t *testing.T) {
	for _, kind := range []game.Type{{}, {TickRate: 20, FramesPerSync: 1}, {TickRate: 120, FramesPerSync: 12}} {
		for phase := range 15 {
			w := watchLink(t, kind, gametest.Broadband())
			w.Run(time.Second + time.Duration(phase)*time.Second/60)
			w.client.Stall(5 * time.Second)
			w.Until(time.Second, func() bool { return w.client.Player.Stalled() && w.client.Stalled() })
			w.Run(3500 * time.Millisecond)
			expectList(t, "the hooks", w.hooks, "stall")
			expectEqual(t, "Connected", w.client.Player.Connected(), true)

			w.Run(3 * time.Second)
			expectList(t, "the hooks", w.hooks, "stall", "recover")
			expectList(t, "the bot's stalls", w.told, true, false)
		}
	}
}

func TestALiveLinkNeverStalls(t *testing.T) {
	far := gametest.Link{Delay: 250 * time.Millisecond, Jitter: 10 * time.Millisecond}
	for name, c := range map[string]struct {
		kind  game.Type
		link  gametest.Link
		setUp func(*gametest.Client)
	}{
		"idle on Wi-Fi":          {link: gametest.WiFi()},
		"far away":               {link: far},
		"four ticks a second":    {kind: game.Type{TickRate: 4}, link: far},
		"two syncs a second":     {kind: game.Type{FramesPerSync: 30}, link: gametest.WiFi()},
		"three frames a second":  {link: gametest.WiFi(), setUp: func(c *gametest.Client) { c.FrameTime = time.Second / 3 }},
		"in a hidden tab":        {link: gametest.WiFi(), setUp: func(c *gametest.Client) { c.Hidden = true }},
		"a clock that runs slow": {link: gametest.Broadband(), setUp: func(c *gametest.Client) { c.ClockRate = 0.9 }},
	} {
		t.Run(name, func(t *testing.T) {
			w := watchLink(t, c.kind, c.link)
			if c.setUp != nil {
				c.setUp(w.client)
			}
			w.Run(time.Minute)
			expectList(t, "the bot's stalls", w.told)
			for hitch := 50 * time.Millisecond; hitch < 5*time.Second; hitch += hitch / 3 {
				w.Hitch(hitch)
				w.Run(2 * time.Second)
			}
			expectList(t, "the hooks", w.hooks)
		})
	}
}

func TestAPageThatBlocksForEachFrameIsNotStalledAndAFrozenOneIs(t *testing.T) {
	w := watchLink(t, game.Type{}, gametest.Broadband())
	freeze := func(d time.Duration) {
		w.client.Paused = true
		w.Run(d)
		w.client.Paused = false
		w.Step()
	}
	for range 30 {
		freeze(time.Second / 3)
	}
	expectList(t, "the hooks", w.hooks)
	freeze(time.Second)
	w.Run(settling)
	expectList(t, "the hooks", w.hooks, "stall", "recover")
	expectList(t, "the bot's stalls", w.told)
}

func TestASlowDownloadIsNoStall(t *testing.T) {
	scroll := game.NewProp[string]("scroll")
	w := watchLink(t, game.Type{Schema: game.Schema{scroll}, Setup: func(r *game.Room) {
		scroll.Set(r, strings.Repeat("x", 200<<10))
	}}, gametest.Link{Delay: 40 * time.Millisecond, BytesPerSecond: 20 << 10})
	w.Run(5 * time.Second)
	expectList(t, "the hooks", w.hooks)
}

func TestADropIsAStall(t *testing.T) {
	for name, lose := range map[string]func(*watchedLink){
		"closed": func(w *watchedLink) { w.client.Drop(); w.Run(settling) },
		"silent, then closed": func(w *watchedLink) {
			w.client.Stall(2 * time.Second)
			w.Run(settling)
			w.client.Drop()
			w.Run(2 * time.Second)
		},
		"replaced unnoticed": func(*watchedLink) {},
	} {
		t.Run(name, func(t *testing.T) {
			w := watchLink(t, game.Type{}, gametest.Broadband())
			lose(w)
			w.client.Resume()
			w.Run(settling)
			expectList(t, "the hooks", w.hooks, "stall", "drop", "resume", "recover")
			expectList(t, "the bot's stalls", w.told, true, false)

			w.hooks = nil
			w.client.Drop()
			w.Run(time.Minute)
			expectList(t, "the hooks", w.hooks, "stall", "drop", "leave")
		})
	}
}

func TestAWelcomeCoversTheTimeToNoticeASilentLink(t *testing.T) {
	for grace, want := range map[time.Duration]int64{3 * time.Second: 10_000, game.None: 0} {
		room := gametest.Open(t, game.Type{Name: "brief", ReconnectGrace: grace}, gametest.WithLimits(umpire.Limits{Silence: 7 * time.Second}))
		welcome := wire.Welcome{ResumeMs: -1}
		room.Join(gametest.Before(func(c *gametest.Client) {
			c.OnReceive = func(msg []byte) {
				if msg[0] == wire.KindWelcome {
					expectEqual(t, "the error", json.Unmarshal(msg[1:], &welcome), nil)
				}
			}
		}))
		expectEqual(t, "resumeMs", welcome.ResumeMs, want)
	}
}

func TestStallingOnPurposeCannotSpawnWithoutEnd(t *testing.T) {
	w := watchLink(t, game.Type{}, gametest.Link{})
	w.Game.OnStall(func(*game.Player) {
		for range 64 {
			w.Game.Spawn()
		}
	})
	for range 400 {
		w.client.Stall(time.Second)
		w.Run(1100 * time.Millisecond)
	}
	if w.client.Err == nil || w.client.Err.Code != "limit" {
		t.Errorf("the seat ended with %v", w.client.Err)
	}
}
