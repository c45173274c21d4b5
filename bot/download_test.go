package bot

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire/internal/wire"
)

func TestABotThatCannotGetTheLevelLeavesAndSaysWhy(t *testing.T) {
	usual := levelWaits
	levelWaits = []time.Duration{0, 0}
	defer func() { levelWaits = usual }()
	welcome := wire.Welcome{Protocol: wire.Version, TickRate: 60, FramesPerSync: 2, Schema: wire.NewSchema(), Level: &wire.Level{ID: "gone", Size: 9}}
	closed := make(chan error, 1)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !websocket.IsWebSocketUpgrade(r) {
			http.NotFound(w, r)
			return
		}
		socket, err := (&websocket.Upgrader{}).Upgrade(w, r, nil)
		if err == nil {
			defer socket.Close()
			err = socket.WriteMessage(websocket.BinaryMessage, wire.JSON(wire.KindWelcome, welcome))
		}
		for err == nil {
			_, _, err = socket.ReadMessage()
		}
		closed <- err
	}))
	defer web.Close()

	_, err := Dial(t.Context(), web.URL, Options{})
	if why, ok := errors.AsType[*Error](err); !ok || why.Code != "unavailable" || !strings.Contains(why.Message, "404") {
		t.Errorf("Dial gave %v", err)
	}
	if err := <-closed; !websocket.IsCloseError(err, wire.CloseLeft) {
		t.Errorf("the seat was not given up: %v", err)
	}
}
