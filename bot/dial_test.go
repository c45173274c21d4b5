package bot_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/scripts"
)

var (
	rung    = game.NewProp[int32]("rung")
	ring    = game.NewRequest[int32, int32]("ring")
	ignore  = game.NewRequest[struct{}, bool]("ignore")
	resign  = game.NewRPC[string]("resign")
	belfry  = game.Type{Name: "belfry", Version: "1", Schema: game.Schema{rung, ring, ignore, resign}, ReconnectGrace: time.Hour, Setup: setUpBelfry}
	unheard = slog.New(slog.DiscardHandler)
)

func setUpBelfry(r *game.Room) {
	r.OnJoin(func(p *game.Player) {
		r.Attach(p.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0))), scripts.SpeedLimit{})
		ring.Handle(p, func(_ *game.Call, times int32) (int32, error) {
			rung.Set(r, rung.Get(r)+times)
			return rung.Get(r), nil
		})
		ignore.HandleLater(p, func(*game.Call, struct{}, func(bool, error)) {})
		resign.Handle(p, func(_ *game.Call, why string) error {
			p.Kick(why)
			return nil
		})
	})
}

// mount returns an unstarted listener with a server at /umpire.
func mount(t *testing.T, config umpire.Config) *httptest.Server {
	web, mux := httptest.NewUnstartedServer(nil), http.NewServeMux()
	config.Log, config.PublicURL = unheard, "http://"+web.Listener.Addr().String()
	server, err := umpire.NewServer(config, belfry)
	if err != nil {
		t.Fatal(err)
	}
	mux.Handle(umpire.Mount, server)
	web.Config.Handler = mux
	t.Cleanup(func() { _ = server.Close(); web.Close() })
	return web
}

func serve(t *testing.T, config umpire.Config) string {
	web := mount(t, config)
	web.Start()
	return web.URL + umpire.Mount
}

func patiently(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	return ctx
}

func dial(t *testing.T, url string, options bot.Options) *bot.Conn {
	t.Helper()
	c, err := bot.Dial(patiently(t), url, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Drop)
	return c
}

func until(t *testing.T, c *bot.Conn, done func() bool) {
	t.Helper()
	if err := c.Until(patiently(t), done); err != nil {
		t.Fatal(err)
	}
}

func wantCode(t *testing.T, err error, code, message string) {
	t.Helper()
	if e, ok := errors.AsType[*bot.Error](err); !ok || e.Code != code || !strings.Contains(e.Message, message) {
		t.Fatalf("got %v, want %s: %s", err, code, message)
	}
}

func TestABotMovesAndCallsOverTLS(t *testing.T) {
	web, roots := mount(t, umpire.Config{}), x509.NewCertPool()
	web.StartTLS()
	roots.AddCert(web.Certificate())
	url, options := web.URL+umpire.Mount, bot.Options{TLS: &tls.Config{RootCAs: roots}}
	runner, watcher := dial(t, url, options), dial(t, url, options)
	body := runner.Controlled()[0]
	runner.OnStep(func(dt float64) { body.Control().Position.X = min(body.Control().Position.X+6*dt, 2) })
	reply := bot.Ask(runner.Me(), ring, 3)
	until(t, runner, func() bool { return reply.Done && body.Latest().Position.X > 1.99 })
	until(t, watcher, func() bool { return watcher.Entity(body.ID()).Latest().Position.X > 1.99 })
	if in, out := runner.Bytes(); reply.Value != 3 || bot.Get(watcher.Room(), rung) != 3 || in == 0 || out == 0 {
		t.Errorf("the reply is %+v, after %d bytes in and %d out", reply, in, out)
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	url := serve(t, umpire.Config{Auth: func(_ context.Context, login umpire.Login) (umpire.Identity, error) {
		if login.Token != "good" || login.Header.Get("X-Realm") != "east" {
			return umpire.Identity{}, umpire.Deny("sign in first")
		}
		return umpire.Identity{}, nil
	}})
	_, err := bot.Dial(patiently(t), url, bot.Options{})
	wantCode(t, err, "unauthorized", "sign in first")
	if _, err := bot.Dial(patiently(t), strings.TrimSuffix(url, umpire.Mount), bot.Options{}); err == nil || !strings.Contains(err.Error(), "mount") {
		t.Errorf("a URL with no path gave %v", err)
	}

	c := dial(t, url, bot.Options{Token: "good", Header: http.Header{"X-Realm": {"east"}}})
	bot.Send(c.Me(), resign, "as you wish")
	wantCode(t, c.Run(patiently(t)), "kicked", "as you wish")
	wantCode(t, c.Run(patiently(t)), "kicked", "as you wish")
}

func TestResumingKeepsTheEntitiesAndAnswersTheCalls(t *testing.T) {
	shared := new(directory.Memory)
	first := dial(t, serve(t, umpire.Config{Directory: directory.Share(shared)}), bot.Options{})
	elsewhere := serve(t, umpire.Config{Directory: directory.Share(shared)})
	until(t, first, func() bool {
		_, err := shared.Locate(t.Context(), first.RoomID(), "")
		return err == nil
	})
	c := dial(t, elsewhere, bot.Options{Invite: first.Invite()})
	me, body := c.Me(), c.Controlled()[0]
	var ignored *bot.Reply[bool]
	for round := range int32(3) {
		ignored = bot.Ask(me, ignore, struct{}{})
		answered := bot.Ask(me, ring, 1)
		if round > 0 { // in the first, the link breaks before the calls have left
			until(t, c, func() bool { return answered.Done })
		}
		if err := c.Resume(patiently(t)); err != nil {
			t.Fatal(err)
		}
		until(t, c, func() bool { return answered.Done })
		if c.Me() != me || len(c.Controlled()) != 1 || c.Controlled()[0] != body || bot.Get(c.Room(), rung) != round+1 {
			t.Fatalf("after resume %d the bot is %v, moves %v and has rung %d times", round, c.Me().ID(), c.Controlled(), bot.Get(c.Room(), rung))
		}
	}
	c.Leave()
	wantCode(t, ignored.Err, "left", "")
}

func TestACallbackMayLeaveAndItsLastCallStillRuns(t *testing.T) {
	url := serve(t, umpire.Config{})
	watcher := dial(t, url, bot.Options{})
	for i, hook := range []func(*bot.Conn, func()){
		func(c *bot.Conn, f func()) { c.OnStep(func(float64) { f() }) },
		func(c *bot.Conn, f func()) {
			c.OnChange(func(*bot.Entity, string) { f() })
			bot.Ask(c.Me(), ring, 100)
		},
	} {
		c := dial(t, url, bot.Options{})
		me := c.Me().ID()
		var last *bot.Reply[int32]
		hook(c, func() {
			if last == nil {
				last = bot.Ask(c.Me(), ring, 1)
				c.Leave()
			}
		})
		wantCode(t, c.Run(patiently(t)), "left", "")
		wantCode(t, last.Err, "left", "")
		until(t, watcher, func() bool { return bot.Get(watcher.Room(), rung)%100 == int32(i+1) && watcher.Entity(me) == nil })
	}
}

func TestARunOfShortWaitsStillPlays(t *testing.T) {
	c, ctx := dial(t, serve(t, umpire.Config{}), bot.Options{}), patiently(t)
	for reply := bot.Ask(c.Me(), ring, 1); !reply.Done; {
		moment, cancel := context.WithTimeout(ctx, time.Millisecond)
		err := c.Run(moment)
		if cancel(); ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("the call was never answered: %v", err)
		}
	}
}

// tamper relays a server, and passes each of its messages through change. A nil result is not sent.
func tamper(t *testing.T, url string, change func([]byte) []byte) string {
	protocols := []string{wire.Subprotocol}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		client, err := (&websocket.Upgrader{Subprotocols: protocols}).Upgrade(w, r, nil)
		server, _, dialErr := (&websocket.Dialer{Subprotocols: protocols}).Dial(strings.Replace(url, "http", "ws", 1), nil)
		if err := errors.Join(err, dialErr); err != nil {
			t.Error(err)
			return
		}
		pass := func(from, to *websocket.Conn, change func([]byte) []byte) {
			defer to.Close()
			for kind, msg, err := from.ReadMessage(); err == nil; kind, msg, err = from.ReadMessage() {
				if msg = change(msg); msg != nil {
					_ = to.WriteMessage(kind, msg) // its reader notices
				}
			}
		}
		go pass(client, server, func(msg []byte) []byte { return msg })
		pass(server, client, change)
	}))
	t.Cleanup(web.Close)
	return web.URL
}

func TestASilentLinkIsLost(t *testing.T) {
	t.Parallel()
	c := dial(t, tamper(t, serve(t, umpire.Config{}), func(msg []byte) []byte {
		if msg[0] == wire.KindSync {
			return nil
		}
		return msg
	}), bot.Options{})
	until(t, c, c.Stalled)
	if !c.Joined() {
		t.Error("the bot knew of no stall until it gave up the link")
	}
	wantCode(t, c.Run(patiently(t)), "lost", "silent")
	if err := c.Resume(patiently(t)); err != nil || c.Stalled() {
		t.Errorf("resuming gave %v, and Stalled is %v", err, c.Stalled())
	}
}

func TestAResumeThatMeetsSilenceCanBeTriedAgain(t *testing.T) {
	t.Parallel()
	var silent atomic.Bool
	c := dial(t, tamper(t, serve(t, umpire.Config{}), func(msg []byte) []byte {
		if silent.Load() {
			return nil
		}
		return msg
	}), bot.Options{})
	me := c.Me()
	silent.Store(true)
	wantCode(t, c.Resume(patiently(t)), "lost", "silent")
	silent.Store(false)
	if err := c.Resume(patiently(t)); err != nil || c.Me() != me {
		t.Errorf("the second try gave %v", err)
	}
}

func TestAWrongChecksumIsCounted(t *testing.T) {
	t.Parallel()
	c := dial(t, tamper(t, serve(t, umpire.Config{}), func(msg []byte) []byte {
		if len(msg) == 2+binary.Size(uint32(0)) && msg[1] == byte(wire.TagChecksum) {
			msg[2]++
		}
		return msg
	}), bot.Options{})
	if c.Desyncs() != 0 {
		t.Fatal("the bot began with a desync")
	}
	until(t, c, func() bool { return c.Desyncs() > 0 })
}

func TestAStillBotSendsACallWithoutWaitingForAStep(t *testing.T) {
	c := dial(t, serve(t, umpire.Config{}), bot.Options{})
	over, cancel := context.WithCancel(t.Context())
	cancel()
	var reply *bot.Reply[int32]
	for i := range 5 {
		_, before := c.Bytes()
		reply = bot.Ask(c.Me(), ring, 1)
		_ = c.Run(over) // it has no time to wait for anything
		if _, after := c.Bytes(); after == before {
			t.Errorf("call %d was held back", i)
		}
	}
	until(t, c, func() bool { return reply.Done })
	if got := bot.Get(c.Room(), rung); got != 5 {
		t.Errorf("the bell rang %d times", got)
	}
}
