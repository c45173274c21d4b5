package inspector

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/outline"
)

// The answers here are for the page alone, and web/api.ts has their types.
// Counts are running totals, from which the page works out rates.

// patience is how long a room or the directory has to answer.
const patience = 2 * time.Second

type object = map[string]any

func reply(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // a failed write means that the client has gone
}

// maxOrder bounds the body of a request to act, in bytes.
const maxOrder = 4 << 10

// readOrder decodes a request's body, or answers with why it could not.
func readOrder(w http.ResponseWriter, r *http.Request, order any) bool {
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxOrder))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(order)
	if err != nil {
		http.Error(w, "the request is malformed: "+err.Error(), http.StatusBadRequest)
	}
	return err == nil
}

// maxRows bounds the answer to a search.
const maxRows = 200

// searchOf returns a test of whether any of some texts has the request's query, in any case.
func searchOf(r *http.Request) func(texts ...string) bool {
	wanted := strings.ToLower(strings.TrimSpace(r.FormValue("q")))
	return func(texts ...string) bool {
		return wanted == "" || slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), wanted) })
	}
}

// listRooms leaves out invite codes.
func listRooms(rooms []directory.Room) []object {
	slices.SortFunc(rooms, func(a, b directory.Room) int { return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.ID, b.ID)) })
	list := make([]object, len(rooms))
	for i, r := range rooms {
		list[i] = object{
			"id": r.ID, "node": r.Node, "type": r.Type, "players": r.Players, "maxPlayers": r.MaxPlayers,
			"spectators": r.Spectators, "locked": r.Locked, "private": r.Private, "metadata": r.Metadata,
		}
	}
	return list
}

func (in *Inspector) serveServer(w http.ResponseWriter, _ *http.Request) {
	state := in.source.State()
	reply(w, object{
		"node": state.Node, "ready": state.Ready, "directoryUp": state.DirectoryUp, "seconds": state.Uptime.Seconds(),
		"bytesIn": state.Traffic.BytesIn, "bytesOut": state.Traffic.BytesOut, "rooms": listRooms(state.Rooms),
		"saves": state.Saves,
	})
}

func (in *Inspector) serveCluster(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	nodes, rooms, err := in.source.Cluster(ctx)
	if err != nil {
		http.Error(w, "the directory is out of reach: "+err.Error(), http.StatusServiceUnavailable)
		return
	}
	slices.SortFunc(nodes, func(a, b directory.Node) int { return cmp.Or(cmp.Compare(a.URL, b.URL), cmp.Compare(a.ID, b.ID)) })
	list := make([]object, len(nodes))
	for i, node := range nodes { // without its key, which signs tickets
		list[i] = object{"id": node.ID, "url": node.URL, "ready": node.Ready, "maxRooms": node.MaxRooms, "types": node.Types}
	}
	reply(w, object{"nodes": list, "rooms": listRooms(rooms)})
}

// visit runs f in the request's room, or answers with why it could not.
func (in *Inspector) visit(w http.ResponseWriter, r *http.Request, f func(host.Inspected, *Probe)) bool {
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	err := in.source.Visit(ctx, r.PathValue("id"), f)
	if errors.Is(err, ErrNoRoom) {
		http.Error(w, err.Error(), http.StatusNotFound)
	} else if err != nil {
		http.Error(w, "the room is not ticking; /debug/pprof/goroutine?debug=2 shows where it waits", http.StatusServiceUnavailable)
	}
	return err == nil
}

func (in *Inspector) serveRoom(w http.ResponseWriter, r *http.Request) {
	focus, viewer := EntityNamed(r.FormValue("entity")), EntityNamed(r.FormValue("viewer"))
	var view roomView
	if !in.visit(w, r, func(room host.Inspected, p *Probe) {
		view = p.inspect(room, focus, viewer)
	}) {
		return
	}
	for _, r := range slices.Backward(view.kept) {
		claimed, allowed := Amounts(r.Claimed, r.Allowed)
		view.Refusals = append(view.Refusals, object{
			"serial": r.serial, "count": r.count, "tick": r.Tick, "seconds": r.last.Seconds(),
			"player": r.Player.String(), "user": r.User, "name": r.Name, "entity": r.Entity.String(),
			"rule": r.Rule, "detail": r.Detail, "claimed": claimed, "allowed": allowed, "excused": r.Excused,
		})
	}
	reply(w, view)
}

// EntityNamed reads what ecs.Entity prints. Anything else names no entity.
func EntityNamed(name string) ecs.Entity {
	var index, generation uint32
	_, _ = fmt.Sscanf(name, "%dv%d", &index, &generation)
	return ecs.FromBits(uint64(generation)<<32 | uint64(index))
}

type roomView struct {
	host.Inspection
	Seconds        float64  `json:"seconds"` // since the room opened
	TickSeconds    float64  `json:"tickSeconds"`
	SlowestSeconds float64  `json:"slowestSeconds"`
	Systems        []object `json:"systems"`
	BytesIn        uint64   `json:"bytesIn"`
	BytesOut       uint64   `json:"bytesOut"`
	Refusals       []object `json:"refusals"` // newest first
	kept           []refusal
}

// inspect runs on the room's goroutine, and leaves the encoding to the caller's.
func (p *Probe) inspect(room host.Inspected, focus, viewer ecs.Entity) roomView {
	view := roomView{
		Inspection: room.Inspect(focus, viewer), Seconds: p.now().Seconds(), TickSeconds: p.tickTime.Seconds(), SlowestSeconds: p.slowest.Seconds(),
		BytesIn: p.bytesIn, BytesOut: p.bytesOut, kept: slices.Clone(p.refusals),
	}
	p.watched, p.watchedUntil, p.slowest = room, p.now()+watchFor, 0
	// The schedule's systems come first and in its order, and then the server's own parts of a tick.
	rest := maps.Clone(p.systems)
	for _, name := range slices.Concat(view.Inspection.Systems, slices.Sorted(maps.Keys(rest))) {
		if system := rest[name]; system != nil {
			view.Systems = append(view.Systems, object{"name": outline.Clip(name), "seconds": system.spent.Seconds()})
			delete(rest, name)
		}
	}
	return view
}

func (in *Inspector) kick(w http.ResponseWriter, r *http.Request) {
	var order struct{ Key, Reason string }
	var roster []host.Player
	if !readOrder(w, r, &order) || !in.visit(w, r, func(room host.Inspected, _ *Probe) { roster = room.Roster() }) {
		return
	}
	i := slices.IndexFunc(roster, func(p host.Player) bool { return p.Key == order.Key })
	if i < 0 {
		http.Error(w, "that player has left", http.StatusNotFound)
		return
	}
	player, reason := roster[i], strings.TrimSpace(order.Reason)
	in.source.Kick(r.PathValue("id"), player.Key, reason)
	in.log.Info("the inspector kicked a player", "room", r.PathValue("id"),
		"player", player.Entity, "user", player.User, "name", player.Name, "reason", reason, "from", r.RemoteAddr)
	reply(w, object{})
}
