package inspector_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/inspector"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

var (
	withAccounts = umpire.Config{Inspect: "127.0.0.1:0", Auth: servertest.ByToken}
	name         = game.NewProp[string]("name")
)

func namedStage(seats int) *servertest.Stage {
	stage := servertest.NewStage("duel", seats, func(r *game.Room) {
		r.OnJoin(func(p *game.Player) { name.Set(p, p.Options["name"]) })
	})
	stage.Schema = game.Schema{name}
	return stage
}

func named(name string) wire.Hello { return wire.Hello{Options: map[string]string{"name": name}} }

func get[T any](s *servertest.Server, path string) (answer T) {
	s.T.Helper()
	if _, body := servertest.Get(s.T, s.InspectorURL()+"/api/"+path); json.Unmarshal([]byte(body), &answer) != nil {
		s.T.Fatalf("%s gave %q", path, body)
	}
	return answer
}

// post checks that the answer's status and body have the wanted text.
func post(s *servertest.Server, path, order, want string) {
	s.T.Helper()
	request, _ := http.NewRequest(http.MethodPost, s.InspectorURL()+"/api/"+path, strings.NewReader(order))
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.T.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	if got := fmt.Sprint(response.StatusCode, " ", string(body)); !strings.Contains(got, want) {
		s.T.Errorf("%s of %.80s gave %s, want %s", path, order, got, want)
	}
}

func bansOn(s *servertest.Server, query string) []inspector.Ban {
	return get[struct{ Bans []inspector.Ban }](s, "bans?q="+query).Bans
}

func TestAnAccountIsBannedListedAndLetBack(t *testing.T) {
	s := servertest.Serve(t, withAccounts, namedStage(2).Type)
	account := strings.Repeat("long", 100)
	here, elsewhere := s.Join(wire.Hello{Token: account}), s.Join(wire.Hello{Token: account, Create: true})
	shown := inspect(s, here.Room, "").Players[0].User
	post(s, "bans/add", `{"user": "`+shown+`", "reason": "aimbot\nERROR forged", "seconds": 86400}`, `200 {"kind":"account","longestSeconds":0}`)
	here.WantClosed(wire.CloseBanned, "aimbot")
	elsewhere.WantClosed(wire.CloseBanned, "aimbot")
	s.Try(wire.Hello{Token: account}).WantClosed(wire.CloseBanned, "aimbot")
	s.Join(wire.Hello{})
	s.AwaitLog("the inspector made a ban", account, `aimbot\nERROR forged`, "duration=24h", "from=127.0.0.1")

	post(s, "bans/add", `{"user": "192.0.2.1", "forever": true}`, `200 {"kind":"account","longestSeconds":0,"unknown":true}`)
	bans := bansOn(s, "")
	if len(bans) != 2 || bans[0].User != "192.0.2.1" || !bans[0].Until.IsZero() || bans[1].Until.Sub(bans[1].Made).Round(time.Minute) != 24*time.Hour {
		t.Errorf("the bans are %+v", bans)
	}
	post(s, "bans/lift", `{"user": "`+account+`"}`, "200")
	s.Join(wire.Hello{Token: account})
	if bans := bansOn(s, "AIMBOT"); len(bans) != 0 {
		t.Errorf("the bans are %+v", bans)
	}
}

func TestAGuestsBanIsOnTheirAddress(t *testing.T) {
	s := servertest.Serve(t, withAccounts, namedStage(8).Type)
	from := func(address string) []string { return []string{servertest.ForwardedFor, address} }
	guest := s.Join(wire.Hello{}, from("2001:db8::7")...)
	id := inspect(s, guest.Room, "").Players[0].User
	post(s, "bans/reach", `{"user": "`+id+`"}`, `{"kind":"guest","address":"2001:db8::","longestSeconds":3600}`)
	post(s, "bans/add", `{"user": "`+id+`", "reason": "spam", "forever": true}`, "200")
	guest.WantClosed(wire.CloseBanned, "ends in 60 minutes. Reason: spam")
	s.Try(wire.Hello{}, from("2001:db8::8")...).WantClosed(wire.CloseBanned, "spam")
	s.Join(wire.Hello{Token: "member"}, from("2001:db8::7")...)
	bans := bansOn(s, "")
	if len(bans) != 1 || bans[0].Address.String() != "2001:db8::" || bans[0].Guest != id || time.Until(bans[0].Until).Round(time.Minute) != time.Hour {
		t.Errorf("the bans are %+v", bans)
	}
	post(s, "bans/lift", `{"address": "2001:db8::"}`, "200")
	s.Join(wire.Hello{}, from("2001:db8::8")...)

	post(s, "bans/add", `{"address": "::ffff:192.0.2.9", "seconds": 60}`, `{"kind":"address","address":"192.0.2.9"`)
	s.Try(wire.Hello{}, from("192.0.2.9")...).WantClosed(wire.CloseBanned, "The ban is on all guests at your address, and ends in 1 minute.")

	proxied := s.Join(wire.Hello{Create: true}, from("192.0.2.1, 10.0.0.5")...)
	post(s, "bans/add", `{"user": "`+inspect(s, proxied.Room, "").Players[0].User+`", "seconds": 60}`, `{"kind":"seat","address":"10.0.0.5"`)
	proxied.WantClosed(wire.CloseBanned, "")
	s.Join(wire.Hello{}, from("192.0.2.1, 10.0.0.5")...)
}

func TestAnOperatorCannotBanAProxy(t *testing.T) {
	config := withAccounts
	config.Proxies = []string{"192.0.2.0/28", "2001:db8::1"}
	s := servertest.Serve(t, config, namedStage(2).Type)
	s.Join(wire.Hello{}, servertest.ForwardedFor, "198.51.100.1, 10.0.0.5")
	for _, proxy := range []string{"127.0.0.1", "::1", "::ffff:192.0.2.9", "2001:db8::2", "10.0.0.5"} {
		post(s, "bans/reach", `{"address": "`+proxy+`"}`, "a proxy's")
		post(s, "bans/add", `{"address": "`+proxy+`", "seconds": 60}`, "400")
	}
	post(s, "bans/reach", `{"address": "10.0.0.6"}`, `200 {"kind":"address"`)
	if bans := bansOn(s, ""); len(bans) != 0 {
		t.Errorf("the bans are %+v", bans)
	}
}

func TestAMalformedBanBansNobody(t *testing.T) {
	s := servertest.Serve(t, withAccounts, namedStage(2).Type)
	for order, want := range map[string]string{
		`{"user": "a"}`:                                                 `400 give either "seconds"`,
		`{"user": "a", "seconds": -5}`:                                  `400 give either "seconds"`,
		`{"user": "a", "seconds": 1e10}`:                                `400 give either "seconds"`,
		`{"user": "a", "seconds": 60, "forever": true}`:                 `400 give either "seconds"`,
		`{"user": "a", "minutes": 5, "forever": true}`:                  `unknown field "minutes"`,
		`{"user": "guest-abcdefgh2345", "seconds": 60}`:                 "400 no guest with the id",
		`{"seconds": 60}`:                                               `400 give either a "user"`,
		`{"user": "a", "address": "192.0.2.1", "seconds": 60}`:          `400 give either a "user"`,
		`{"address": "192.0.2.0/24", "seconds": 60}`:                    "400 give one address",
		`{"seconds": 60, "user": "` + strings.Repeat("a", 1<<15) + `"}`: "too large",
	} {
		post(s, "bans/add", order, want)
	}
	if bans := bansOn(s, ""); len(bans) != 0 {
		t.Errorf("the bans are %+v", bans)
	}
}

func TestAnyServerListsAndLiftsTheClustersBans(t *testing.T) {
	config, duel := withAccounts, namedStage(2).Type
	config.Directory = directory.Share(new(directory.Memory))
	first := servertest.Serve(t, config, duel)
	first.Ban("cheat", "cheating", 0)
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	other := servertest.Serve(t, config, duel)
	guest := other.Join(wire.Hello{}, servertest.ForwardedFor, "192.0.2.7")
	late := servertest.Serve(t, config, duel)
	if bans := bansOn(late, ""); len(bans) != 1 || bans[0].User != "cheat" {
		t.Fatalf("the bans are %+v", bans)
	}
	post(late, "bans/lift", `{"user": "cheat"}`, "200")
	if bans := bansOn(late, ""); len(bans) != 0 {
		t.Errorf("the bans are %+v", bans)
	}

	id := inspect(other, guest.Room, "").Players[0].User
	post(late, "bans/add", `{"user": "`+id+`", "seconds": 60}`, `{"kind":"guest","longestSeconds":3600,"unknown":true}`)
	guest.WantClosed(wire.CloseBanned, "ends in 1 minute")
	if bans := bansOn(other, ""); len(bans) != 1 || bans[0].Address.String() != "192.0.2.7" || bans[0].Guest != id {
		t.Errorf("the bans are %+v", bans)
	}
	late.Join(wire.Hello{Token: "cheat"})
}

func TestNamesakesAreToldApartInTheLog(t *testing.T) {
	duel := namedStage(2)
	s := servertest.Serve(t, withAccounts, duel.Type)
	hello := named("Ann\nERROR forged")
	hello.Token = "shared"
	first, second := s.Join(hello), s.Join(hello)
	players := inspect(s, first.Room, "").Players
	duel.As(second, func(p *game.Player) { p.Room().Refuse(game.Refusal{Player: p, Rule: "offside"}) })
	s.AwaitLog("msg=refused", "player="+players[1].Entity, `name="Ann\nERROR forged"`)

	post(s, "rooms/"+first.Room+"/kick", `{"key": "`+players[1].Key+`"}`, "200")
	second.WantClosed(wire.CloseKicked, "")
	duel.As(first, func(p *game.Player) { p.Kick("idle") })
	s.AwaitLog("the inspector kicked", "player="+players[1].Entity, "user=shared", `name="Ann`)
	s.AwaitLog("msg=joined", "player="+players[0].Entity)
	s.AwaitLog("msg=left", "player="+players[0].Entity, "code=kicked", "reason=idle")
}

func TestPlayersAreFoundAcrossRoomsPastAStuckOne(t *testing.T) {
	duel := namedStage(1)
	s := servertest.Serve(t, withAccounts, duel.Type)
	calm, wild, stuck := s.Join(named("Åsa")), s.Join(named("åsa the fast")), s.Join(named("Åsa"))
	s.Join(wire.Hello{Token: "steam:42"})
	duel.As(wild, func(p *game.Player) {
		for range 20 {
			p.Room().Refuse(game.Refusal{Player: p, Rule: "speed"})
		}
	})
	release, blocked := make(chan struct{}), make(chan struct{})
	defer close(release)
	duel.In(stuck, func(r *game.Room) {
		r.Post(func() {
			close(blocked)
			<-release
		})
	})
	<-blocked

	type found struct {
		Players []struct {
			host.Player
			Room string
		}
		SilentRooms int
	}
	byName := get[found](s, "players?q="+url.QueryEscape(" ÅSA "))
	if p := byName.Players; len(p) != 2 || p[0].Room != wild.Room || p[1].Room != calm.Room || byName.SilentRooms != 1 {
		t.Fatalf("found %+v", byName)
	}
	for query, want := range map[string]int{"steam:4": 1, byName.Players[0].User: 1, byName.Players[0].Entity: 3, "": 3, "nobody": 0} {
		if got := get[found](s, "players?q="+query).Players; len(got) != want {
			t.Errorf("%q found %+v", query, got)
		}
	}
	if worst := get[map[string]float64](s, "suspicion"); len(worst) != 3 || worst[calm.Room] != 0 || worst[wild.Room] < 10 {
		t.Errorf("the suspicions are %v", worst)
	}
}
