package main

// faults each take out one of the rules that a guarantee rests on. In the new text, FAULT is true while that fault is chosen.
var faults = []fault{
	{"pause-banks-time", "internal/seat/credit.go", "c.balance = min(c.balance, silence+", "if FAULT { silence = time.Second }; c.balance = min(c.balance, silence+"},
	{"cooldown-on-claimed-time", "internal/seat/playback.go", "(ready bool) {\n\tif !t.paced() {", "(ready bool) {\n\tif FAULT || !t.paced() {"},
	{"reconnect-refills-time", "internal/seat/playback.go", "p.spacing.restart()", "p.spacing.restart(); if FAULT { p.credit.earned += time.Second }"},
	{"backlog-adds-hindsight", "internal/seat/playback.go", "if e.Seen < oldest {", "if !FAULT && e.Seen < oldest {"},
	{"grant-in-scraps", "internal/movement/terms.go", "if grants[i].Begun {", "if grants[i].Begun && (!FAULT || &grants[i] == g) {"},
	{"seams-are-ground", "internal/movement/shape.go", "if geom.Horizontal(r3.Sub(hit.Point, feet)) <=", "if FAULT || geom.Horizontal(r3.Sub(hit.Point, feet)) <="},
	{"owners-take-turns", "internal/movement/time_budget.go", "if b.spent {", "if !FAULT && b.spent {"},
	{"second-limit-stays", "scripts/movement.go", "} else if i == len(*h) {", "} else if !FAULT && i == len(*h) {"},
	{"no-floor-to-a-fall", "internal/movement/flight.go", "pull = min(pull, maxSpeed)", "pull = min(pull, maxSpeed); if FAULT { sink = -r.down }"},
	{"owner-ignores-a-push", "internal/movement/flight.go", "f.rise, f.sink = f.rise+rise, f.sink+rise", "f.rise += rise; if !FAULT { f.sink += rise }"},
	{"bodies-tilt", "internal/movement/pose.go", "case claimed <= allowed:", "case FAULT || claimed <= allowed:"},
	{"script-refills-cooldown", "game/meter.go", "if (*all)[key] == nil {", "if FAULT || (*all)[key] == nil {"},
	{"owner-refills-cooldown", "game/meter.go", "if m.owned && m.last != nil &&", "if !FAULT && m.owned && m.last != nil &&"},
	{"news-waits-a-fixed-time", "internal/seat/timeline.go", "return t.LinkLag() + frame", "if FAULT { return t.config.Grace + maxRoundTrip }; return t.LinkLag() + frame"},
	{"momentum-keeps", "internal/movement/momentum.go", "lapsed = m.speed > limit &&", "lapsed = !FAULT && m.speed > limit &&"},
	{"frozen-owner-moves", "internal/movement/move.go", "if mv.frozen {\n\t\treturn claim\n\t}", "if !FAULT && mv.frozen { return claim }"},
	{"frozen-inputs-play", "internal/movement/input.go", "case d.frozen:", "case !FAULT && d.frozen:"},
	{"inputs-put-off-a-push", "internal/movement/driver.go", "d.hang.push(0)", "if !FAULT { d.hang.push(0) }"},
	{"set-holds-an-input-forever", "internal/sets/inputs.go", "if room.Tick > m.inputAt+", "if !FAULT && room.Tick > m.inputAt+"},
	{"set-plays-inputs-early", "internal/sets/inputs.go", "m.waiting[due].tick <= room.Tick", "(FAULT || m.waiting[due].tick <= room.Tick)"},
	{"set-obeys-a-former-owner", "internal/sets/member.go", "m.owner, m.inputs = owner, inputs[I]{}", "m.owner = owner; if !FAULT { m.inputs = inputs[I]{} }"},
	{"set-waits-for-inputs", "internal/sets/set.go", "if len(s.playing) == 0 {", "if len(s.playing) == 0 || FAULT && s.playing[0].inputAt != s.room.Tick {"},
}
