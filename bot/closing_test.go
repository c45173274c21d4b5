package bot_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/wire"
)

// An ending is what a proxy sends a bot before it hangs up.
type ending func(*websocket.Conn)

func closeWith(code int, reason string, first ...[]byte) ending {
	return func(c *websocket.Conn) {
		for _, msg := range first {
			_ = c.WriteMessage(websocket.BinaryMessage, msg)
		}
		_ = c.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason))
	}
}

// A visit is one connection to a scripted proxy. If it is seated, the real server's welcome and full sync come first.
type visit struct {
	seated bool
	end    ending
}

// script serves each visit in turn in front of a real server, and reports the hellos.
func script(t *testing.T, visits ...visit) (url string, hellos <-chan wire.Hello) {
	behind := strings.Replace(serve(t, umpire.Config{}), "http", "ws", 1)
	next, heard := make(chan visit, len(visits)), make(chan wire.Hello, len(visits))
	for _, v := range visits {
		next <- v
	}
	protocols := []string{wire.Subprotocol}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := <-next
		client, err := (&websocket.Upgrader{Subprotocols: protocols}).Upgrade(w, r, nil)
		if err != nil {
			t.Error(err)
			return
		}
		defer client.Close()
		var hello wire.Hello
		_, text, _ := client.ReadMessage()
		if err := json.Unmarshal(text, &hello); err != nil {
			t.Error(err)
		}
		heard <- hello
		if v.seated {
			server, _, err := (&websocket.Dialer{Subprotocols: protocols}).Dial(behind, nil)
			if err != nil {
				t.Error(err)
				return
			}
			defer server.Close()
			_ = server.WriteMessage(websocket.BinaryMessage, text)
			for range 2 {
				_, msg, _ := server.ReadMessage()
				_ = client.WriteMessage(websocket.BinaryMessage, msg)
			}
		}
		v.end(client)
	}))
	t.Cleanup(web.Close)
	return web.URL, heard
}

func TestAFarewellGivesTheWholeReasonAndTheGamesCode(t *testing.T) {
	long := strings.Repeat("You were reported. ", 40)
	url, _ := script(t,
		visit{false, closeWith(wire.CloseRefused, "", wire.Farewell(wire.FarewellBody{Code: "too-low", Message: "reach level 5"}))},
		visit{true, closeWith(wire.CloseGoingAway, "", wire.Farewell(wire.FarewellBody{Code: "late", Message: "unheard"}))},
		visit{false, closeWith(wire.CloseKicked, long[:wire.MaxCloseReason], wire.Farewell(wire.FarewellBody{Message: long}))},
	)
	_, err := bot.Dial(patiently(t), url, bot.Options{})
	wantCode(t, err, "too-low", "reach level 5")

	c := dial(t, url, bot.Options{})
	wantCode(t, c.Run(patiently(t)), "lost", "")
	wantCode(t, c.Resume(patiently(t)), "kicked", long)
	wantCode(t, c.Run(patiently(t)), "kicked", long)
}

func TestAHelloNamesTheBotsBuild(t *testing.T) {
	refuse := visit{false, closeWith(wire.CloseIncompatible, "")}
	url, hellos := script(t, refuse, visit{true, closeWith(wire.CloseGoingAway, "")}, refuse)
	newer := belfry
	newer.Version = "2"
	_, err := bot.Dial(patiently(t), url, bot.Options{BuiltFor: &newer})
	wantCode(t, err, "incompatible", "")
	wantCode(t, dial(t, url, bot.Options{}).Resume(patiently(t)), "incompatible", "")

	built, plain, resume := <-hellos, <-hellos, <-hellos
	if built.Type != "belfry" || built.Version != "2" || plain.Schema+plain.Version != "" {
		t.Errorf("a bot built for a type sent %+v, and one built for none %+v", built, plain)
	}
	if resume.Type != "belfry" || resume.Schema == "" || resume.Schema != built.Schema || resume.Version != belfry.Version {
		t.Errorf("the resume sent %+v, where the type's fingerprint is %s", resume, built.Schema)
	}
	if _, err := bot.Dial(patiently(t), url, bot.Options{BuiltFor: &game.Type{}}); err == nil || !strings.Contains(err.Error(), "BuiltFor") {
		t.Errorf("a type with no name gave %v", err)
	}
}

// This is all that two versions of the protocol have in common, so the test names none of wire's constants.
func TestAnyOtherProtocolIsToldIncompatibleAndNothingElse(t *testing.T) {
	url := strings.Replace(serve(t, umpire.Config{}), "http", "ws", 1)
	for _, hello := range []string{
		`{"protocol":1}`,
		`{"protocol":1,"type":"gone","schema":"0123456789abcdef","resume":"old"}`,
		`{"type":7,"room":{"id":[]},"filter":"x","unheard-of":true,"protocol":1000000}`,
	} {
		socket, _, err := (&websocket.Dialer{Subprotocols: []string{"umpire"}}).Dial(url, nil)
		if err != nil {
			t.Fatal(err)
		}
		_ = socket.WriteMessage(websocket.BinaryMessage, []byte(hello))
		if _, msg, err := socket.ReadMessage(); !websocket.IsCloseError(err, 4001) {
			t.Errorf("%s was answered with %q, %v", hello, msg, err)
		}
		_ = socket.Close()
	}
}
