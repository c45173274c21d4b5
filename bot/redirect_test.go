package bot_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/internal/wire"
)

func TestARedirectIsResolvedBesideTheMount(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ws, err := (&websocket.Upgrader{}).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer ws.Close()
		_, _, _ = ws.ReadMessage() // the hello
		if strings.Contains(r.URL.Path, "/one/") {
			_ = ws.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(wire.CloseFull, "reached "+r.URL.Path))
		} else {
			_ = ws.WriteMessage(websocket.BinaryMessage, wire.JSON(wire.KindRedirect, wire.Redirect{URL: "./one/umpire"}))
		}
	}))
	defer proxy.Close()
	for _, mount := range []string{"/gems/umpire", "/gems/umpire/"} {
		_, err := bot.Dial(t.Context(), proxy.URL+mount, bot.Options{})
		if err == nil || !strings.Contains(err.Error(), "reached /gems/one/umpire") {
			t.Errorf("from %s: %v", mount, err)
		}
	}
}
