package admission_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

func TestACloseSaysWhetherItsReasonIsForThePlayer(t *testing.T) {
	const words = "Not today."
	auth := func(_ context.Context, login umpire.Login) (umpire.Identity, error) {
		return umpire.Identity{User: login.Token}, map[string]error{"denied": umpire.Deny(words), "broken": errors.New("no database")}[login.Token]
	}
	s := servertest.Serve(t, umpire.Config{Auth: auth}, game.Type{Name: "club", Setup: func(r *game.Room) {
		r.OnAdmit(func(a *game.Applicant) error {
			return map[string]error{"refused": &game.Error{Message: words}}[a.User]
		})
		r.OnJoin(func(p *game.Player) {
			switch p.User {
			case "kicked":
				p.Kick(words)
			case "kicked in silence":
				p.Kick("")
			case "banned":
				p.Ban(words, 0)
			case "closed on":
				r.Close(words)
			}
		})
	}})
	want := func(hello wire.Hello, forPlayer bool) {
		t.Helper()
		p := s.Try(hello)
		servertest.Await(t, "a close", p.Ended)
		if p.Farewell.ForPlayer != forPlayer || forPlayer && !strings.HasSuffix(p.Farewell.Message, words) {
			t.Errorf("%+v ended with %v after %+v", hello, &p.End, p.Farewell)
		}
	}
	for _, user := range []string{"denied", "refused", "kicked", "banned", "banned", "closed on"} {
		want(wire.Hello{Token: user}, true)
	}
	for _, hello := range []wire.Hello{{Token: "broken"}, {Token: "kicked in silence"}, {Type: "absent"}, {Schema: "stale"}} {
		want(hello, false)
	}
}
