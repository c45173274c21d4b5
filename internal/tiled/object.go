package tiled

import (
	"cmp"
	"maps"
	"math"
	"strings"

	"gonum.org/v1/gonum/spatial/r2"
)

// object is an <object> with its template applied.
type object struct {
	name, class string
	shape       shape   // placed within its layer
	degrees     float64 // clockwise
	gid         uint32
	tile        *Tile
	rule        rule
	properties  map[string]any
	text        *string
}

func (l *loader) readObjectLayer(layer *node, state layerState) {
	for _, n := range layer.children {
		if n.name != "object" || l.err != nil {
			continue
		}
		o := l.readObject(n, l.sets)
		var pieces []piece
		if o.tile != nil {
			pieces = l.placeTileObject(n, &o, state)
		} else {
			o.shape.place = o.shape.place.then(translation(state.offset))
			if r := o.rule.or(state.rule); r.collides == yes {
				pieces = o.shape.pieces(r)
			}
		}
		for _, p := range pieces {
			l.add(n, p)
		}
		if len(pieces) == 0 || o.name != "" || o.class != "" {
			l.addMarker(n, o, layer.attributes["name"])
		}
	}
}

// placeTileObject gives an object what it has from its tile, and returns what collides of it.
func (l *loader) placeTileObject(n *node, o *object, state layerState) []piece {
	t := o.tile
	size := r2.Vec{X: cmp.Or(o.shape.size.X, t.size.X), Y: cmp.Or(o.shape.size.Y, t.size.Y)}
	corner := translation(r2.Vec{X: -t.set.anchor.X * size.X, Y: -t.set.anchor.Y * size.Y})
	place := t.drawn(o.gid, size).then(corner).then(o.shape.place).then(translation(state.offset))
	o.shape = shape{size: t.size, place: place}
	o.class = cmp.Or(o.class, t.Class)
	o.properties = l.inherit(n, o.properties, t.Properties)
	return l.tilePieces(n, t, place, o.rule.or(t.rule.within(state.rule)))
}

func (l *loader) addMarker(n *node, o object, layer string) {
	if o.text != nil {
		o.properties = l.inherit(n, o.properties, map[string]any{"text": *o.text})
	}
	around := o.shape.volume()
	marker := Object{
		ID: int(n.whole("id", 0, 0, math.MaxInt32)), Name: o.name, Class: o.class, Layer: layer,
		Centre: around.Center(), Angle: o.degrees * math.Pi / 180, Points: o.shape.placed(o.shape.points), Properties: o.properties,
	}
	if o.shape.kind != polyline && (around.Min != around.Max || around.radius > 0) {
		marker.Volume = around.collider()
	}
	l.result.Objects = append(l.result.Objects, marker)
}

// readObject reads an object whose tile, if it has one, is in the given sets.
func (l *loader) readObject(n *node, sets tilesets) object {
	var o object
	if ref := n.attributes["template"]; ref != "" {
		o = *l.readTemplate(n, ref)
	}
	o.name, o.class = cmp.Or(n.attributes["name"], o.name), cmp.Or(n.class(), o.class)
	o.rule = n.rule().or(o.rule)
	o.properties = l.inherit(n, n.properties, o.properties)
	o.degrees = n.number("rotation", o.degrees)
	o.shape.size = r2.Vec{X: n.size("width", o.shape.size.X), Y: n.size("height", o.shape.size.Y)}
	o.shape.place = rotation(o.degrees).then(translation(r2.Vec{X: n.number("x", 0), Y: n.number("y", 0)}))
	if gid := uint32(n.whole("gid", 0, 0, math.MaxUint32)); gid&idBits != 0 {
		tile, ok := sets.tile(gid)
		if !ok {
			n.fail("tile %d is in no tileset", gid&idBits)
			return object{}
		}
		o.gid, o.tile = gid, &tile
	}
	for _, c := range n.children {
		if kind, ok := shapeKinds[c.name]; ok {
			o.shape.kind, o.shape.points = kind, l.readPoints(c)
		} else if c.name == "text" {
			o.text = new(cmp.Or(c.attributes["text"], string(c.text)))
		}
	}
	l.values.spend(n, int64(len(o.shape.points)))
	return o
}

func (l *loader) readPoints(n *node) []r2.Vec {
	var points []r2.Vec
	for pair := range strings.FieldsSeq(n.attributes["points"]) {
		if !l.values.spend(n, 1) {
			return nil
		}
		x, y, _ := strings.Cut(pair, ",")
		points = append(points, r2.Vec{X: n.parseNumber("a point's x", x), Y: n.parseNumber("a point's y", y)})
	}
	return points
}

func (l *loader) readTemplate(user *node, ref string) *object {
	root := l.refer(user, ref, "template")
	if root == nil {
		return &object{}
	}
	if t, known := l.templates[root]; t != nil {
		return t
	} else if known {
		user.fail("the template %.200q is in a cycle: it needs itself", ref)
		return &object{}
	}
	l.templates[root] = nil // while its tileset is read, whose collision shapes may have templates
	var t object
	switch n := root.child("object"); {
	case n == nil:
		root.fail("it has no object")
	case n.attributes["template"] != "":
		n.fail("a template cannot have a template")
	default:
		t = l.readObject(n, l.readTilesets(root))
	}
	l.templates[root] = &t
	return &t
}

// inherit returns an object's own properties over those of its template or tile, member by member in a class.
// It changes neither.
func (l *loader) inherit(blame *node, own, base map[string]any) map[string]any {
	if len(own) == 0 {
		return base
	}
	if len(base) == 0 || !l.values.spend(blame, int64(len(base))) {
		return own
	}
	merged := maps.Clone(base)
	for name, value := range own {
		members, isClass := value.(map[string]any)
		if inherited, ok := base[name].(map[string]any); ok && isClass {
			value = l.inherit(blame, members, inherited)
		}
		merged[name] = value
	}
	return merged
}
