// Package tiled reads the Tiled editor's maps, as TMX or JSON, into colliders and objects. Places are in Tiled's
// pixels, with y down. docs/tiled.md has the convention for what collides.
package tiled

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/assetfile"
)

// The limits of a map, with all the files that it refers to. docs/tiled.md states them.
const (
	maxBytes      = 64 << 20
	maxFiles      = 1000
	maxCells      = 1 << 24 // of all layers
	maxElements   = 500_000
	maxValues     = 2_000_000 // properties and points, each time that they are inherited
	maxPieces     = 1_000_000 // colliders, before they are merged
	maxDepth      = 64
	maxCoordinate = 100_000_000 // pixels
)

// Map is what a game needs of a Tiled map.
type Map struct {
	Cell       r2.Vec // the size of a cell of the grid
	Bounds     r2.Box // around its cells and colliders
	Colliders  []collision.Collider
	Objects    []Object
	Layers     []TileLayer // from the bottom up
	Properties map[string]any
}

// Object is an object of an object layer, with what it has inherited.
type Object struct {
	ID                 int
	Name, Class, Layer string
	Centre             r2.Vec
	Angle              float64            // radians, from x towards y
	Volume             collision.Collider // zero for a point or a polyline
	Points             []r2.Vec           // of a polygon or polyline
	Properties         map[string]any
}

// loader holds the state of one Load.
type loader struct {
	files     assetfile.Reader
	err       error // the first thing that was wrong
	referred  map[string]*node
	tilesets  map[*node]*tileset
	templates map[*node]*object
	decoder   cellDecoder

	cells, elements, values, references, pieceCount, runs budget

	infinite      bool
	columns, rows int64    // unless it is infinite
	sets          tilesets // the map's own
	pieces        []piece
	result        Map
}

// budget counts something that a map may have only so much of.
type budget struct {
	what        string
	limit, used int64
}

// spend reports whether the load may go on. If not for this budget's sake, it blames n.
func (b *budget) spend(n *node, amount int64) bool {
	b.used += amount
	if b.used > b.limit {
		n.fail("the map is too large: it passes the limit of %d %s", b.limit, b.what)
	}
	return n.file.load.err == nil
}

// Load reads a map with its tilesets and templates. It opens no image.
func Load(fsys fs.FS, name string) (*Map, error) {
	l := &loader{
		files:      assetfile.Reader{FS: fsys, Limit: maxBytes},
		referred:   map[string]*node{},
		tilesets:   map[*node]*tileset{},
		templates:  map[*node]*object{},
		cells:      budget{what: "cells in all layers", limit: maxCells},
		elements:   budget{what: "elements", limit: maxElements},
		values:     budget{what: "values in properties and points", limit: maxValues},
		references: budget{what: "tilesets and templates", limit: maxFiles},
		pieceCount: budget{what: "colliders", limit: maxPieces},
		runs:       budget{what: "shapes in rows of tiles", limit: maxCells},
	}
	root, err := l.parse(name)
	if err != nil {
		return nil, err
	}
	l.readMap(root)
	if l.err != nil {
		return nil, l.err
	}
	result := l.result // a copy, so that the files are not kept
	for _, p := range merge(l.pieces) {
		result.Colliders = append(result.Colliders, p.collider())
		result.Bounds = union(result.Bounds, p.bounds())
	}
	if result.Bounds == noBounds {
		result.Bounds = r2.Box{}
	}
	return &result, nil
}

func (l *loader) readMap(n *node) {
	if n.name != "map" {
		n.fail("this is not a Tiled map")
		return
	}
	if orientation, ok := n.attributes["orientation"]; ok && orientation != "orthogonal" {
		n.fail("the orientation %.40q is not supported: only orthogonal maps are", orientation)
	}
	cell := r2.Vec{X: float64(n.whole("tilewidth", required, 1, 1<<16)), Y: float64(n.whole("tileheight", required, 1, 1<<16))}
	l.result = Map{Cell: cell, Bounds: noBounds, Properties: n.properties}
	l.infinite, _ = strconv.ParseBool(n.attributes["infinite"])
	if !l.infinite {
		columns, rows := n.whole("width", required, 0, maxCells), n.whole("height", required, 0, maxCells)
		l.columns, l.rows = columns, rows
		if columns*rows > maxCells {
			n.fail("the map is too large: %d by %d passes the limit of %d cells", columns, rows, maxCells)
		}
		l.result.Bounds = r2.Box{Max: r2.Vec{X: float64(columns) * cell.X, Y: float64(rows) * cell.Y}}
	}
	l.sets = l.readTilesets(n)
	l.readLayers(n, layerState{})
}

// refer returns the root of a file that n refers to, which is read only once, or nil.
func (l *loader) refer(n *node, ref, kind string) *node {
	key := n.file.name + "\x00" + ref
	root := l.referred[key]
	if root == nil && l.err == nil {
		name, err := assetfile.Resolve(l.files.FS, n.file.name, ref)
		root = l.referred[name]
		if err == nil && root == nil && l.references.spend(n, 1) {
			root, err = l.parse(name)
		}
		if err != nil {
			n.fail("%w", err)
		}
		l.referred[key], l.referred[name] = root, root
	}
	if l.err == nil && root.name != kind {
		n.fail("%.200q is not a %s", ref, kind)
	}
	if l.err != nil {
		return nil
	}
	return root
}

// setting is a property that may be true, false or not set.
type setting int8

const (
	unset setting = iota
	yes
	no
)

func (s setting) or(otherwise setting) setting {
	if s == unset {
		return otherwise
	}
	return s
}

// rule is what an element's properties say about colliding.
type rule struct {
	collides, oneWay, noDrop setting
	blocks                   collision.Layers // zero if it is not set
}

// layers gives all as zero, so that such a piece merges with one that says nothing.
func (r rule) layers() collision.Layers {
	if r.blocks == collision.AllLayers {
		return 0
	}
	return r.blocks
}

func (r rule) floor() collision.OneWay {
	switch {
	case r.oneWay != yes:
		return 0
	case r.noDrop == yes:
		return collision.NoDrop
	}
	return collision.DropThrough
}

func (r rule) or(otherwise rule) rule {
	return rule{r.collides.or(otherwise.collides), r.oneWay.or(otherwise.oneWay), r.noDrop.or(otherwise.noDrop), cmp.Or(r.blocks, otherwise.blocks)}
}

// within returns the rule of a tile on a layer. A layer that does not collide turns its tiles off.
func (r rule) within(layer rule) rule {
	r = r.or(layer)
	if layer.collides == no {
		r.collides = no
	}
	return r
}

// rule reads the four properties, whatever their case. Properties had no types before Tiled 0.16.
func (n *node) rule() rule {
	var r rule
	for _, name := range sortedKeys(n.properties) {
		var target *setting
		switch strings.ToLower(name) {
		case "collides":
			target = &r.collides
		case "oneway":
			target = &r.oneWay
		case "nodrop":
			target = &r.noDrop
		case "blocks":
			r.blocks = n.layers(name)
			continue
		default:
			continue
		}
		value := n.properties[name]
		if text, ok := value.(string); ok {
			value = strings.ToLower(strings.TrimSpace(text))
		}
		switch value {
		case true, "true", "1", 1.0:
			*target = yes
		case false, "false", "0", 0.0:
			*target = no
		default:
			n.fail("the property %q must be true or false", name)
		}
	}
	if r.oneWay == yes || r.blocks != 0 {
		r.collides = r.collides.or(yes)
	}
	return r
}

// layers reads a property that names collision layers.
func (n *node) layers(name string) collision.Layers {
	text, ok := n.properties[name].(string)
	if !ok {
		n.fail("the property %q must be a string, such as \"walkers, shots\"", name)
	}
	layers, err := collision.ParseLayers(text)
	if err != nil {
		n.fail("the property %q: %w", name, err)
	}
	return layers
}

func sortedKeys(m map[string]any) []string { return slices.Sorted(maps.Keys(m)) }
