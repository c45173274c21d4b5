package review

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/archive"
	"github.com/umpire/umpire/internal/levelcode"
	"github.com/umpire/umpire/internal/outline"
	"github.com/umpire/umpire/internal/plan"
)

// The answers here are for the inspector's page alone, and its recorded.ts has their types.

const (
	maxRows = 200 // of files, users or rules
	// readFor is how long one request for the list may read files. The page asks again for the rest.
	readFor = time.Second
)

type object = map[string]any

// Handler serves /api/recordings and what is under it. It has no guard of its own: the inspector's stand before it.
func (l *Library) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/recordings", func(w http.ResponseWriter, r *http.Request) { reply(w, l.list(r.URL.Query()), nil) })
	for path, answer := range map[string]func(*opened, url.Values) (any, error){
		"": (*opened).overview, "/marks": (*opened).marks, "/scene": (*opened).scene, "/level": (*opened).level,
	} {
		mux.HandleFunc("GET /api/recordings/{name}"+path, func(w http.ResponseWriter, r *http.Request) {
			body, err := l.view(r.PathValue("name"), path == "", func(o *opened) (any, error) { return answer(o, r.URL.Query()) })
			reply(w, body, err)
		})
	}
	return mux
}

func reply(w http.ResponseWriter, body any, err error) {
	switch {
	case errors.Is(err, archive.ErrNotFound):
		http.Error(w, "there is no such recording here; retention may have removed it", http.StatusNotFound)
	case err != nil:
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	default:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(body) // a failed write means that the client has gone
	}
}

// number reads a parameter. One that is missing or malformed is not given.
func number(query url.Values, name string) (n uint64, given bool) {
	n, err := strconv.ParseUint(query.Get(name), 10, 62)
	if err != nil {
		return 0, false
	}
	return n, true
}

// list finds the files that have the whole id "user", and a part "q" of a name or an id. With a user, the counts are theirs.
func (l *Library) list(query url.Values) object {
	whom, wanted := query.Get("user"), strings.ToLower(strings.TrimSpace(query.Get("q")))
	has := func(texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), wanted) })
	}
	rows, found, unread, began := []object{}, 0, 0, time.Now()
	for _, f := range l.files() {
		if whom == "" && wanted == "" && found >= maxRows {
			found++
			continue
		}
		s := l.summarise(f, time.Since(began) < readFor)
		if s == nil {
			unread++
			continue
		}
		matches := has(f.Name, s.header.Type, s.header.Room, s.header.Name)
		var counts tally
		for id, u := range s.index.users {
			matches = matches || has(id, u.name)
			if whom == "" || id == whom {
				counts.add(u.tally)
			}
		}
		if _, seated := s.index.users[whom]; !matches || whom != "" && !seated {
			continue
		}
		found++
		if found <= maxRows {
			rows = append(rows, object{
				"name": f.Name, "bytes": f.Bytes, "open": f.Open, "held": f.Held, "problem": s.problem,
				"type": outline.Clip(s.header.Type), "room": outline.Clip(s.header.Room), "started": s.header.Started,
				"seconds": s.seconds, "players": len(s.index.users), "tally": counts,
			})
		}
	}
	return object{"files": rows, "found": found, "unread": unread}
}

// overview has the users with the most against them first, and always the one that "user" names.
func (o *opened) overview(query url.Values) (any, error) {
	x := o.index
	weight := func(id string) int {
		t := x.users[id].tally
		if id == query.Get("user") {
			return 1 << 62
		}
		return min(t[banned]+t[kicked], 1)<<40 + t[refused]
	}
	ids := slices.SortedFunc(maps.Keys(x.users), func(a, b string) int { return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(a, b)) })
	users := []object{}
	for _, id := range ids[:min(len(ids), maxRows)] {
		users = append(users, object{"user": id, "name": x.users[id].name, "tally": x.users[id].tally})
	}
	rules := slices.SortedFunc(maps.Keys(x.rules), func(a, b string) int { return cmp.Or(x.rules[b]-x.rules[a], cmp.Compare(a, b)) })
	return object{
		"type": outline.Clip(o.Type), "room": outline.Clip(o.Room), "version": outline.Clip(o.Version), "started": o.Started,
		"tickRate": o.TickRate, "roomEntity": ecs.FromBits(o.Outline.Room).String(), "first": o.First, "last": o.Last, "down": o.down(),
		"complete": o.Complete, "ending": outline.Clip(o.Ending.Reason), "problem": x.problem,
		"users": users, "rules": rules[:min(len(rules), maxRows)],
	}, nil
}

func (o *opened) down() plan.View {
	switch flat := o.Outline.Flat; {
	case flat == nil:
		return plan.FromAbove
	case flat.YDown:
		return plan.YDown
	}
	return plan.YUp
}

func (o *opened) level(url.Values) (any, error) {
	data, err := o.Level()
	if data == nil {
		return plan.Plan{Shapes: []plan.Shape{}}, err
	}
	colliders, err := levelcode.Decode(data)
	if err != nil {
		return nil, err
	}
	return o.down().Of(levelcode.Index(colliders)), nil
}
