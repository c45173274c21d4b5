package tiled

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"gonum.org/v1/gonum/spatial/r2"
)

// A global tile id's four high bits say how the tile is drawn. The lowest of them is for hexagonal maps.
const (
	flipX        = 1 << 31
	flipY        = 1 << 30
	flipDiagonal = 1 << 29
	idBits       = 1<<28 - 1
)

// Tile is a tile of a tileset.
type Tile struct {
	ID         int // within its tileset
	Tileset    string
	Class      string
	Properties map[string]any

	set    *tileset
	size   r2.Vec
	rule   rule
	shapes []tileShape
}

// tileShape is one of a tile's collision shapes, in the pixels of its picture.
type tileShape struct {
	shape
	rule rule
}

type tileset struct {
	tiles     map[uint32]*Tile // those that the file says something about
	plain     Tile             // the others
	count     uint32
	offset    r2.Vec
	anchor    r2.Vec // the point of a tile object that its x and y give, as a part of its size
	gridSized bool   // tiles on layers are scaled to the map's cells
	keepShape bool   // a scaled tile keeps its proportions
}

var anchors = map[string]r2.Vec{
	"": {Y: 1}, "unspecified": {Y: 1},
	"topleft": {}, "top": {X: 0.5}, "topright": {X: 1},
	"left": {Y: 0.5}, "center": {X: 0.5, Y: 0.5}, "right": {X: 1, Y: 0.5},
	"bottomleft": {Y: 1}, "bottom": {X: 0.5, Y: 1}, "bottomright": {X: 1, Y: 1},
}

// tilesets are those of a map or a template, in order of their first ids.
type tilesets []numberedSet

type numberedSet struct {
	first uint32
	*tileset
}

// tile returns the tile with a global id, if there is one.
func (sets tilesets) tile(gid uint32) (Tile, bool) {
	gid &= idBits
	after := sort.Search(len(sets), func(i int) bool { return sets[i].first > gid })
	if after == 0 {
		return Tile{}, false
	}
	set := sets[after-1]
	id := gid - set.first
	if t := set.tiles[id]; t != nil {
		return *t, true
	}
	t := set.plain
	t.ID = int(id)
	return t, id < set.count
}

func (l *loader) readTilesets(parent *node) tilesets {
	var sets tilesets
	for _, n := range parent.children {
		if n.name != "tileset" {
			continue
		}
		first := uint32(n.whole("firstgid", required, 1, idBits))
		// Tiled's own tiles for automapping rules are in no file.
		if source := n.attributes["source"]; source != "" && !strings.HasSuffix(source, ":/automap-tiles.tsx") {
			n = l.refer(n, source, "tileset")
			if n != nil && n.attributes["source"] != "" {
				n.fail("a tileset's file cannot refer to another")
			}
		}
		if l.err != nil {
			return nil
		}
		if l.tilesets[n] == nil {
			l.tilesets[n] = l.readTileset(n)
		}
		sets = append(sets, numberedSet{first, l.tilesets[n]})
	}
	slices.SortStableFunc(sets, func(a, b numberedSet) int { return cmp.Compare(a.first, b.first) })
	return sets
}

func (l *loader) readTileset(n *node) *tileset {
	anchor, known := anchors[n.attributes["objectalignment"]]
	if !known {
		n.fail("the objectalignment %.40q is not supported", n.attributes["objectalignment"])
	}
	set := &tileset{
		tiles:     map[uint32]*Tile{},
		count:     uint32(n.whole("tilecount", 0, 0, idBits)),
		anchor:    anchor,
		gridSized: n.attributes["tilerendersize"] == "grid",
		keepShape: n.attributes["fillmode"] == "preserve-aspect-fit",
	}
	if set.count == 0 { // only the image says how many there are
		set.count = math.MaxUint32
	}
	if offset := n.child("tileoffset"); offset != nil {
		set.offset = r2.Vec{X: offset.number("x", 0), Y: offset.number("y", 0)}
	}
	set.plain = Tile{Tileset: n.attributes["name"], set: set, size: n.extent("tilewidth", "tileheight", l.result.Cell), rule: n.rule()}
	for _, c := range n.children {
		if c.name == "tile" && l.err == nil {
			l.readTile(set, c)
		}
	}
	return set
}

// readTile adds what a tileset says of one tile, which old JSON does in two places.
func (l *loader) readTile(set *tileset, n *node) {
	id := uint32(n.whole("id", required, 0, idBits))
	t := set.tiles[id]
	if t == nil {
		t = new(set.plain)
		set.tiles[id] = t
	}
	t.ID, t.Class, t.rule = int(id), cmp.Or(n.class(), t.Class), n.rule().or(t.rule)
	if n.properties != nil {
		t.Properties = n.properties
	}
	// In a collection of images each tile has its own size: that of its image, or of a part of it.
	if image := n.child("image"); image != nil {
		t.size = image.extent("width", "height", t.size)
	}
	t.size = n.extent("width", "height", n.extent("imagewidth", "imageheight", t.size))
	if group := n.child("objectgroup"); group != nil {
		offset := translation(r2.Vec{X: group.number("offsetx", 0), Y: group.number("offsety", 0)})
		for _, c := range group.children {
			if c.name == "object" && l.err == nil {
				o := l.readObject(c, nil)
				o.shape.place = o.shape.place.then(offset)
				if !o.shape.isPoint() { // one marks a place on the tile, and says nothing of what collides
					t.shapes = append(t.shapes, tileShape{o.shape, o.rule})
				}
			}
		}
	}
}

// extent returns a width and a height, each from otherwise if it is missing or zero.
func (n *node) extent(width, height string, otherwise r2.Vec) r2.Vec {
	return r2.Vec{X: cmp.Or(n.size(width, 0), otherwise.X), Y: cmp.Or(n.size(height, 0), otherwise.Y)}
}

// drawn maps the tile's picture to where Tiled draws it, flipped as gid says, in a frame of the given size whose
// top left corner is the origin.
func (t *Tile) drawn(gid uint32, frame r2.Vec) affine {
	scale := r2.Vec{X: frame.X / t.size.X, Y: frame.Y / t.size.Y}
	if t.set.keepShape {
		scale.X = min(scale.X, scale.Y)
		scale.Y = scale.X
	}
	m := translation(r2.Scale(-0.5, t.size)).then(scaling(scale.X, scale.Y))
	centre := r2.Vec{X: frame.X/2 + t.set.offset.X*scale.X, Y: frame.Y/2 + t.set.offset.Y*scale.Y}
	if gid&flipDiagonal != 0 {
		// The diagonal flip comes first. It swaps the picture's sides, and its bottom left corner stays.
		m = m.then(affine{x: r2.Vec{Y: 1}, y: r2.Vec{X: 1}})
		shift := (frame.Y - frame.X) / 2
		centre = r2.Add(centre, r2.Vec{X: shift, Y: shift})
	}
	if gid&flipX != 0 {
		m = m.then(scaling(-1, 1))
	}
	if gid&flipY != 0 {
		m = m.then(scaling(1, -1))
	}
	return m.then(translation(centre))
}

// tilePieces returns what collides of a tile whose picture is at a place, under the rule that holds for it there.
func (l *loader) tilePieces(blame *node, t *Tile, place affine, r rule) []piece {
	if r.collides == no {
		return nil
	}
	shapes := t.shapes
	if len(shapes) == 0 && r.collides == yes {
		shapes = []tileShape{{shape: shape{size: t.size, place: translation(r2.Vec{})}}}
	}
	var pieces []piece
	for _, s := range shapes {
		if l.values.spend(blame, int64(1+len(s.points))) && s.rule.collides != no {
			s.place = s.place.then(place)
			more := s.pieces(s.rule.or(r))
			l.values.spend(blame, int64(len(more)))
			pieces = append(pieces, more...)
		}
	}
	return pieces
}
