package review_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/plan"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/review"
	"github.com/umpire/umpire/internal/track"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/scripts"
)

// A desk asks a library as the page does.
type desk struct {
	testing.TB
	http.Handler
}

func open(t testing.TB, path string) desk {
	library := review.New(review.Path(path))
	t.Cleanup(library.Close)
	return desk{t, library.Handler()}
}

func (d desk) ask(format string, args ...any) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	d.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/api/recordings"+fmt.Sprintf(format, args...), nil))
	return w
}

func get[T any](d desk, format string, args ...any) (answer T) {
	d.Helper()
	if body := d.ask(format, args...).Body.Bytes(); json.Unmarshal(body, &answer) != nil {
		d.Fatalf("%s gave %q", format, body)
	}
	return answer
}

type (
	files struct {
		Files []struct {
			Name, Problem string
			Tally         [4]int
		}
	}
	marks struct {
		Bar                  [][4]int
		Found, Start, Chosen int
		Marks                []mark
	}
	mark struct {
		ID                                                  int
		Tick, Drawn                                         uint64
		Class, Player, User, Rule, Entity, Claimed, Allowed string
		Move                                                struct{ From, Claimed, Allowed plan.Eye }
	}
	scene struct {
		Markers []host.Marker
		Focus   []host.Value
		Trail   []plan.Eye
		Events  []struct{ Name, Text string }
	}
)

func (m marks) chosen() mark { return m.Marks[m.Chosen-m.Start] }

func (s scene) marker(e ecs.Entity) host.Marker {
	return s.Markers[slices.IndexFunc(s.Markers, func(m host.Marker) bool { return m.Entity == e.String() })]
}

func near(got float32, want float64) bool { return math.Abs(float64(got)-want) < 0.05 }

func TestARefusalShowsWhatWasClaimedAllowedAndSeen(t *testing.T) {
	name, ammo, hint := game.NewProp[string]("name"), game.NewProp[int]("ammo", game.OwnerOnly), game.NewEvent[string]("hint")
	wall := level.New([]collision.Collider{{Shape: collision.Box(r3.Vec{X: 1, Y: 50, Z: 200}), Position: r3.Vec{X: -10}}})
	room := gametest.Open(t, game.Type{Name: "duel", Schema: game.Schema{name, ammo, hint}, Level: wall, Parenting: true}, gametest.WithRecording())
	r := room.Game
	cheat, honest := room.Join(gametest.As("mallory", nil), gametest.Over(gametest.WiFi())), room.Join(gametest.As("ann", nil))
	name.Set(cheat.Player, "<b>Mal</b>")
	body := cheat.Player.Spawn(components.MayMove, ecs.With(components.At(2, 0, 3)), ecs.With(components.Eye{Height: 1}))
	r.Attach(body, scripts.SpeedLimit{Max: 8})
	rival := honest.Player.Spawn(0, ecs.With(components.At(5, 0, 9)))
	ammo.Set(r.On(rival), 7)
	lurker := r.Spawn(ecs.With(components.At(-30, 0, 0)), ecs.With(components.Hidden{}))
	smoke := r.Spawn(ecs.With(components.At(0, 0, -20)), ecs.With(components.Solid{Shape: collision.Sphere(2), Blocks: collision.Sight}))
	hat := r.Spawn(ecs.With(components.At(0, 0, 0)))
	if err := r.SetParent(hat, rival, r3.Vec{X: 1}); err != nil {
		t.Fatal(err)
	}
	room.Run(3 * time.Second)
	hint.SendTo(r, "for mallory", cheat.Player)
	hint.SendTo(r, "for ann", honest.Player)
	room.Run(time.Second / 2)
	cheat.Entity(body).Control().Position.X += 40
	room.Run(time.Second)
	cheat.Player.Ban("speed", time.Hour)
	room.Run(time.Second)
	dir := t.TempDir()
	room.SaveRecording(filepath.Join(dir, "a.umprec"))

	d := open(t, dir)
	for query, want := range map[string]int{"user=mallory": 1, "user=mall": 0, "q=%3CB%3Emal": 1, "q=DUEL": 1, "q=bob": 0} {
		if got := get[files](d, "?%s", query).Files; len(got) != want {
			t.Errorf("%s finds %v", query, got)
		}
	}
	if tally := get[files](d, "?user=ann").Files[0].Tally; tally != [4]int{} {
		t.Errorf("the honest player has %v", tally)
	}
	all := get[marks](d, "/a.umprec/marks?user=mallory")
	if last := all.Marks[len(all.Marks)-1]; last.Class != "banned" || all.Chosen != all.Found-2 || all.chosen().Class != "refused" {
		t.Errorf("it opens at %d of %+v", all.Chosen, all.Marks)
	}
	m := all.Marks[0]
	if m.Rule != "speed" || m.Entity != body.String() || m.Claimed != "40" || m.Drawn == 0 || m.Drawn >= m.Tick ||
		!near(m.Move.From.X, 2) || !near(m.Move.Claimed.X, 42) || !near(m.Move.Claimed.Z, 3) || m.Move.Allowed.X > 12 {
		t.Errorf("the refusal is %+v", m)
	}

	seen := get[scene](d, "/a.umprec/scene?tick=%d&viewer=%s&entity=%v&trail=%v", m.Drawn, m.Player, rival, body)
	if !seen.marker(lurker).Unsent || seen.marker(rival).Unsent || seen.marker(body).Owner != m.Player || !near(seen.Trail[0].X, 2) {
		t.Errorf("they saw %+v", seen)
	}
	if child, solid := seen.marker(hat), seen.marker(smoke); !near(child.X, 6) || !near(child.Z, 9) || solid.Kind != "smoke" || solid.Solid[2] != 2 || !near(solid.Z, -20) {
		t.Errorf("the child is %+v, and the solid %+v", child, solid)
	}
	if got := fmt.Sprint(seen.Events, seen.Focus); !strings.HasPrefix(got, `[{hint "for mallory"}]`) || !strings.Contains(got, "{ammo (not sent) 7") {
		t.Errorf("they were told %s", got)
	}
	if shapes := get[plan.Plan](d, "/a.umprec/level").Shapes; len(shapes) != 1 || shapes[0].X != -10 {
		t.Errorf("the level is %v", shapes)
	}
}

func TestTheRecordingOfFormat1IsShown(t *testing.T) {
	d := open(t, "../replay/testdata/format1.umprec")
	last := get[struct{ Last uint64 }](d, "/format1.umprec").Last
	if s := get[scene](d, "/format1.umprec/scene?tick=%d", last/2); len(s.Markers) == 0 {
		t.Errorf("half way through %d ticks it has %+v", last, s)
	}
	get[marks](d, "/format1.umprec/marks")
	get[plan.Plan](d, "/format1.umprec/level")
}

// flood returns a file in which two users are refused ten times a second each. Its outline has none of today's slots.
func flood(seconds int) []byte {
	file := recording.AppendHeader(nil, recording.Header{ID: "flood", Type: "old", TickRate: 10, FramesPerSync: 1})
	file = recording.AppendSecond(file, recording.Block{Kind: recording.Outline, Data: []byte(`{"slots":[{"name":"$solid","type":{"kind":"bool"}}]}`)},
		recording.Block{Kind: recording.KeyFrame, Data: []byte{0, 0, 1, 1, 1, 5, 0, 1, 1, 0}})
	for second := range uint64(seconds) {
		var list []track.Mark
		for i := range uint64(20) {
			far := &[3]float64{math.MaxFloat64, 0, 0}
			list = append(list, track.Mark{
				Tick: second*10 + i/2, Kind: track.Refusal, Player: 1<<32 | (1 + i%2), User: fmt.Sprint("user", i%2), Rule: fmt.Sprint("rule", second%2),
				Excused: i == 0, From: &[3]float64{}, ClaimedAt: far, AllowedAt: &[3]float64{},
			})
		}
		data, _ := json.Marshal(list)
		file = recording.AppendSecond(file, recording.Block{Kind: recording.Marks, First: second * 10, Last: second*10 + 9, Data: data})
	}
	return file
}

func save(t testing.TB, path string, data []byte) string {
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestThousandsOfRefusalsComeInPagesAsTheFileGrows(t *testing.T) {
	path := save(t, filepath.Join(t.TempDir(), "f"), flood(100))
	d := open(t, path)
	get[files](d, "")
	if found := get[marks](d, "/f/marks?excused=1").Found; found != 2000 {
		t.Errorf("it has %d marks", found)
	}
	save(t, path, flood(300))
	if tally := get[files](d, "").Files[0].Tally; tally != [4]int{5700, 300} {
		t.Errorf("the list counts %v", tally)
	}
	d.ask("/f")
	for query, want := range map[string]int{"excused=1": 6000, "": 5700, "user=user1": 3000, "user=user1&rule=rule0": 1500, "user=nobody": 0, "at=99999": 5700} {
		m, onBar := get[marks](d, "/f/marks?%s", query), 0
		for _, bin := range m.Bar {
			onBar += bin[0] + bin[1]
		}
		if size := d.ask("/f/marks?%s", query).Body.Len(); m.Found != want || onBar != want || size > 40_000 {
			t.Errorf("%q finds %d, with %d on the bar, in %d bytes", query, m.Found, onBar, size)
		}
	}
	m := get[marks](d, "/f/marks?user=user1&near=1234").chosen()
	if again := get[marks](d, "/f/marks?mark=%d", m.ID).chosen(); m.Tick != 1234 || m.User != "user1" || again != m || m.Move.Claimed.X < 1e8 {
		t.Errorf("near tick 1234 is %+v, and by its id %+v", m, again)
	}
	get[scene](d, "/f/scene?tick=99999999&entity=1v1&viewer=9v9&trail=x")
}

func TestBadFilesAndNamesAreExplained(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "in")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	whole := flood(10)
	file, _ := recording.OpenBytes(whole)
	damaged := bytes.Clone(whole)
	damaged[len(whole)-file.Entries(recording.Marks)[9].Stored()-5]++
	for name, data := range map[string][]byte{"text": []byte("hello, there"), "cut": whole[:len(whole)-9], "damaged": damaged, "../outside": whole} {
		save(t, filepath.Join(dir, name+".umprec"), data)
	}
	d := open(t, dir)
	for path, want := range map[string]string{
		"": "not an Umpire recording", "/text.umprec": "not an Umpire recording", "/..%2Foutside.umprec": "no such recording",
		"/cut.umprec/marks": `"found":171`, "/damaged.umprec/marks": `"found":171`, "/damaged.umprec": "fails its checksum",
	} {
		if got := d.ask("%s", path).Body.String(); !strings.Contains(got, want) {
			t.Errorf("%q gave %.300s", path, got)
		}
	}
}

// BenchmarkAnHour has a file of 72,000 refusals.
func BenchmarkAnHour(b *testing.B) {
	path := save(b, filepath.Join(b.TempDir(), "f"), flood(3600))
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			open(b, path).ask("/f")
		}
	})
	d := open(b, path)
	d.ask("/f")
	b.Run("choose", func(b *testing.B) {
		for b.Loop() {
			d.ask("/f/marks?user=user1&near=30000")
		}
	})
}
