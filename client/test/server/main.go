// Command server is the game that e2e/sdk.test.ts plays in Chromium.
package main

import (
	"context"
	"log"
	"testing/fstest"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/scripts"
)

const page = `<!doctype html>
<script type="module">
  import * as sdk from "/umpire/umpire.js";
  const socket = (url, protocol) => (window.socket = new WebSocket(url, protocol));
  const room = await sdk.join({ socket });
  Object.assign(window, { sdk, room });
  requestAnimationFrame(function frame() {
    room.update();
    requestAnimationFrame(frame);
  });
</script>`

var (
	name   = game.NewProp[string]("name", game.Writable)
	double = game.NewRequest[int64, int64]("double")
)

func setUp(r *game.Room) {
	r.OnJoin(func(p *game.Player) {
		e := p.Spawn(components.MayMove|components.MayWrite, ecs.With(components.At(0, 0, 0)))
		s := r.Attach(e, scripts.SpeedLimit{})
		double.Handle(s, func(_ *game.Call, n int64) (int64, error) { return 2 * n, nil })
	})
}

func main() {
	files := fstest.MapFS{"index.html": {Data: []byte(page)}}
	field := game.Type{Name: "field", Schema: game.Schema{name, double}, Setup: setUp}
	log.Fatal(umpire.ListenAndServe(context.Background(), "localhost:0", files, umpire.Config{}, field))
}
