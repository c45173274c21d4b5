package cluster

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/umpire/umpire/internal/directory"
)

//go:embed directory.lua
var source string

// A restarted Redis has forgotten its scripts. Run then sends the source again.
var script = redis.NewScript(source)

var answers = map[string]error{
	"not found":    directory.ErrNotFound,
	"no capacity":  directory.ErrNoCapacity,
	"unknown node": directory.ErrUnknownNode,
}

// run performs one of the script's operations, whose reply is a status and then values.
func (r *store) run(ctx context.Context, operation string, given any) (status string, values []string, err error) {
	reply, err := script.Run(ctx, r.client, nil, prefix, operation, encode(given)).StringSlice()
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
	_, _, err := r.run(ctx, "publish", updateOf(u, serial))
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
	if _, _, err := r.run(ctx, "sweep", struct{}{}); err != nil {
		return nil, err
	}
	// Outside the script, which would copy every room into Lua and out again.
	texts, err := r.client.HVals(ctx, prefix+"listed:"+roomType).Result()
	if err != nil {
		return nil, r.explain(err)
	}
	return decodeAll[directory.Room](texts)
}

// Fullest lists the fullest public rooms of a type and fingerprint.
func (r *store) Fullest(ctx context.Context, roomType, fingerprint string, most int) ([]directory.Room, error) {
	_, ids, err := r.run(ctx, "fullest", listing{pair(roomType, fingerprint), most})
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	found, err := r.client.HMGet(ctx, prefix+"listed:"+roomType, ids...).Result()
	if err != nil {
		return nil, r.explain(err)
	}
	// Between the two calls, a room may have closed or turned private.
	var texts []string
	for _, value := range found {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		}
	}
	rooms, err := decodeAll[directory.Room](texts)
	return slices.DeleteFunc(rooms, func(room directory.Room) bool { return room.Private }), err
}

// Nodes lists the nodes that have a lease.
func (r *store) Nodes(ctx context.Context) ([]directory.Node, error) {
	_, texts, err := r.run(ctx, "nodes", struct{}{})
	if err != nil {
		return nil, err
	}
	return decodeAll[directory.Node](texts)
}

// Banned returns the ban in force on a subject.
func (r *store) Banned(ctx context.Context, subject string) (ban directory.Ban, err error) {
	text, err := r.client.Get(ctx, prefix+banKey(subject)).Bytes()
	switch {
	case errors.Is(err, redis.Nil): // Redis never returns a key past its expiry
		return ban, directory.ErrNotFound
	case err != nil:
		return ban, r.explain(err)
	}
	err = json.Unmarshal(text, &ban)
	return ban, err
}
