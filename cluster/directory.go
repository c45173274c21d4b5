package cluster

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/umpire/umpire/internal/directory"
)

//go:embed directory.lua
var source string

// A restarted Redis has forgotten its scripts. Run then sends the source again.
var script = redis.NewScript(source)

// fixedKeys are the keys that any of the script's operations may use.
var fixedKeys = []string{"nodes", "leases", "loads", "rooms", "listed", "indexes", "invites", "names", "holds", "lapses"}

var answers = map[string]error{
	"not found":    directory.ErrNotFound,
	"no capacity":  directory.ErrNoCapacity,
	"unsettled":    directory.ErrUnsettled,
	"unknown node": directory.ErrUnknownNode,
}

// eval runs one of the script's operations, which may use moreKeys besides the fixed ones.
func (r *store) eval(ctx context.Context, operation string, given any, moreKeys ...string) *redis.Cmd {
	keys := slices.Concat(fixedKeys, moreKeys)
	for i, key := range keys {
		keys[i] = prefix + key
	}
	return script.Run(ctx, r.client, keys, prefix, operation, encode(given))
}

// run performs an operation and reads its reply, which is a status and then values.
func (r *store) run(ctx context.Context, operation string, given any, moreKeys ...string) (status string, values []string, err error) {
	reply, err := r.eval(ctx, operation, given, moreKeys...).StringSlice()
	if err != nil {
		return "", nil, r.explain(err)
	}
	return reply[0], reply[1:], answers[reply[0]]
}

// Publish applies a node's update and renews its lease.
func (r *store) Publish(ctx context.Context, u directory.Update) error {
	r.mu.Lock()
	r.serials[u.Node.ID]++
	serial := r.serials[u.Node.ID]
	r.mu.Unlock()
	var banKeys []string
	for _, ban := range u.Bans {
		banKeys = append(banKeys, banKey(ban.Subject))
	}
	_, taken, err := r.run(ctx, "publish", updateOf(u, serial), banKeys...)
	if len(taken) > 0 {
		return directory.NamesTaken(taken)
	}
	return err
}

// Withdraw forgets a node and its rooms.
func (r *store) Withdraw(ctx context.Context, node string) error {
	_, _, err := r.run(ctx, "withdraw", node)
	return err
}

// Reserve holds a seat in the fullest room that suits, or in a new one on the least loaded node.
func (r *store) Reserve(ctx context.Context, request directory.Request) (directory.Placement, error) {
	return r.place(ctx, "reserve", requestOf(request))
}

// Locate finds a room by its id or its invite code.
func (r *store) Locate(ctx context.Context, id, invite string) (directory.Placement, error) {
	return r.place(ctx, "locate", lookup{id, invite})
}

func (r *store) place(ctx context.Context, operation string, given any) (to directory.Placement, err error) {
	status, values, err := r.run(ctx, operation, given)
	if err != nil {
		return to, err
	}
	err = errors.Join(json.Unmarshal([]byte(values[0]), &to.Node), json.Unmarshal([]byte(values[1]), &to.Room))
	to.Room.Node, to.Planned = to.Node.ID, status == "planned"
	return to, err
}

// Rooms lists a type's rooms.
func (r *store) Rooms(ctx context.Context, roomType string) ([]directory.Room, error) {
	return r.list(ctx, listing{"type:" + url.QueryEscape(roomType), -1})
}

// Fullest lists the fullest public rooms of a type and build.
func (r *store) Fullest(ctx context.Context, roomType, build string, most int) ([]directory.Room, error) {
	rooms, err := r.list(ctx, listing{"public:" + pair(roomType, build), most})
	// Between list's two calls, a room may have turned private.
	return slices.DeleteFunc(rooms, func(room directory.Room) bool { return room.Private }), err
}

func (r *store) list(ctx context.Context, which listing) ([]directory.Room, error) {
	_, ids, err := r.run(ctx, "list", which)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	// Outside the script, which would copy every room into Lua and out again.
	found, err := r.client.HMGet(ctx, prefix+"listed", ids...).Result()
	if err != nil {
		return nil, r.explain(err)
	}
	var texts []string
	for _, value := range found {
		if text, open := value.(string); open {
			texts = append(texts, text)
		}
	}
	return decodeAll[directory.Room](texts)
}

// Nodes lists the nodes that have a lease.
func (r *store) Nodes(ctx context.Context) ([]directory.Node, error) {
	_, texts, err := r.run(ctx, "nodes", struct{}{})
	if err != nil {
		return nil, err
	}
	return decodeAll[directory.Node](texts)
}

// Presence returns the nodes that each user is on.
func (r *store) Presence(ctx context.Context, users []string) (map[string][]string, error) {
	escaped := make([]string, len(users))
	for i, user := range users {
		escaped[i] = url.QueryEscape(user)
	}
	_, lists, err := r.run(ctx, "presence", escaped)
	nodes := map[string][]string{}
	for i, list := range lists {
		if list != "" {
			nodes[users[i]] = strings.Fields(list)
		}
	}
	return nodes, err
}

// Bans returns the records that are kept on the subjects.
func (r *store) Bans(ctx context.Context, subjects []string) ([]directory.Ban, error) {
	keys := make([]string, len(subjects))
	for i, subject := range subjects {
		keys[i] = prefix + banKey(subject)
	}
	return r.readBans(ctx, keys)
}

// AllBans scans for the records a page at a time, so that Redis serves others meanwhile.
func (r *store) AllBans(ctx context.Context) ([]directory.Ban, error) {
	bySubject := map[string]directory.Ban{} // a scan may give a key twice
	for cursor := uint64(0); ; {
		keys, next, err := r.client.Scan(ctx, cursor, prefix+banKey("")+"*", 1000).Result()
		if err != nil {
			return nil, r.explain(err)
		}
		page, err := r.readBans(ctx, keys)
		if err != nil {
			return nil, err
		}
		for _, ban := range page {
			bySubject[ban.Subject] = ban
		}
		if next == 0 {
			return slices.Collect(maps.Values(bySubject)), nil
		}
		cursor = next
	}
}

func (r *store) readBans(ctx context.Context, keys []string) (bans []directory.Ban, err error) {
	if len(keys) == 0 {
		return nil, nil
	}
	values, err := r.client.MGet(ctx, keys...).Result()
	if err != nil {
		return nil, r.explain(err)
	}
	for _, value := range values {
		if text, found := value.(string); found {
			var ban directory.Ban
			if err := json.Unmarshal([]byte(text), &ban); err != nil {
				return nil, err
			}
			bans = append(bans, ban)
		}
	}
	return bans, nil
}
