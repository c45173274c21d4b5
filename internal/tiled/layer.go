package tiled

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/spatial/r2"
)

// TileLayer is a layer of tiles.
type TileLayer struct {
	Name string

	cell, offset r2.Vec
	chunks       []chunk // one, unless the map is infinite; in order of their first rows
	tallest      int     // the most rows that a chunk has
	sets         tilesets
}

// chunk is a rectangle of cells, row by row.
type chunk struct {
	column, row, columns int
	cells                []uint32
}

// At returns the tile in the cell that holds a point, if there is one.
func (t *TileLayer) At(p r2.Vec) (Tile, bool) {
	column, row := math.Floor((p.X-t.offset.X)/t.cell.X), math.Floor((p.Y-t.offset.Y)/t.cell.Y)
	first := sort.Search(len(t.chunks), func(i int) bool { return float64(t.chunks[i].row+t.tallest) > row })
	for _, c := range t.chunks[first:] {
		x, y := column-float64(c.column), row-float64(c.row)
		if y < 0 {
			break
		}
		if x >= 0 && x < float64(c.columns) && y < float64(len(c.cells)/c.columns) {
			return t.sets.tile(c.cells[int(y)*c.columns+int(x)])
		}
	}
	return Tile{}, false
}

// layerState is what a layer has from the groups above it, and from itself.
type layerState struct {
	offset r2.Vec
	rule   rule
}

// readLayers reads the layers of a map or a group. Hidden ones count, since a layer for collision usually is.
func (l *loader) readLayers(parent *node, above layerState) {
	for _, n := range parent.children {
		var read func(*node, layerState)
		switch n.name {
		case "group":
			read = l.readLayers
		case "layer":
			read = l.readTileLayer
		case "objectgroup":
			read = l.readObjectLayer
		}
		if read != nil && l.err == nil {
			offset := r2.Vec{X: n.number("offsetx", 0), Y: n.number("offsety", 0)}
			read(n, layerState{r2.Add(above.offset, offset), n.rule().or(above.rule)})
		}
	}
}

func (l *loader) readTileLayer(n *node, state layerState) {
	data := n.child("data")
	if data == nil {
		data = n // JSON keeps it all in the layer
	}
	layer := TileLayer{Name: n.attributes["name"], cell: l.result.Cell, offset: state.offset, sets: l.sets}
	placer := tilePlacer{loader: l, layer: n, state: state, known: map[uint32][]piece{}}
	add := func(place *node, text []byte) {
		c := l.readChunk(place, data, text)
		if len(c.cells) > 0 {
			layer.chunks, layer.tallest = append(layer.chunks, c), max(layer.tallest, len(c.cells)/c.columns)
			placer.place(c)
		}
	}
	switch {
	case data.child("chunk") != nil:
		for _, c := range data.children {
			if c.name == "chunk" {
				add(c, c.text)
			}
		}
	case !l.infinite || len(bytes.TrimSpace(data.text)) > 0: // an infinite map's empty layer has no chunks
		add(n, data.text)
	}
	slices.SortStableFunc(layer.chunks, func(a, b chunk) int { return cmp.Compare(a.row, b.row) })
	l.result.Layers = append(l.result.Layers, layer)
}

// readChunk decodes the cells of a chunk or of a whole layer, which data says how to.
func (l *loader) readChunk(n, data *node, text []byte) chunk {
	columns, rows := n.whole("width", l.columns, 0, maxCells), n.whole("height", l.rows, 0, maxCells)
	c := chunk{column: int(n.whole("x", 0, -maxCells, maxCells)), row: int(n.whole("y", 0, -maxCells, maxCells)), columns: int(columns)}
	if !l.cells.spend(n, columns*rows) {
		return chunk{}
	}
	var err error
	c.cells, err = l.decoder.decode(text, data.attributes["encoding"], data.attributes["compression"], int(columns*rows))
	if err != nil {
		n.fail("%w", err)
	}
	return c
}

// tilePlacer turns one layer's cells into pieces.
type tilePlacer struct {
	*loader
	layer *node
	state layerState
	known map[uint32][]piece // by global id with its flips, from the cell's top left corner
}

func (t *tilePlacer) place(c chunk) {
	cell, used := t.result.Cell, noBounds
	var last uint32
	var pieces []piece
	for i, gid := range c.cells {
		if gid&idBits == 0 {
			continue
		}
		column, row := c.column+i%c.columns, c.row+i/c.columns
		if gid != last {
			last, pieces = gid, t.piecesOf(gid, column, row)
		}
		corner := r2.Vec{X: float64(column) * cell.X, Y: float64(row) * cell.Y}
		if t.infinite {
			used = union(used, r2.Box{Min: corner, Max: r2.Add(corner, cell)})
		}
		for _, p := range pieces {
			// The offset is added last, so that neighbours round their common side alike.
			t.add(t.layer, p.moved(corner).moved(t.state.offset))
		}
		if t.err != nil {
			return
		}
	}
	if used != noBounds {
		t.result.Bounds = union(t.result.Bounds, used.Add(t.state.offset))
	}
}

func (t *tilePlacer) piecesOf(gid uint32, column, row int) []piece {
	pieces, ok := t.known[gid]
	if ok || !t.values.spend(t.layer, 1) {
		return pieces
	}
	tile, ok := t.sets.tile(gid)
	if !ok {
		t.layer.fail("column %d, row %d has tile %d, which is in no tileset", column, row, gid&idBits)
		return nil
	}
	frame := tile.size
	if tile.set.gridSized {
		frame = t.result.Cell
	}
	// A picture stands on its cell's bottom left corner.
	place := tile.drawn(gid, frame).then(translation(r2.Vec{Y: t.result.Cell.Y - frame.Y}))
	t.known[gid] = t.tilePieces(t.layer, &tile, place, tile.rule.within(t.state.rule))
	return t.known[gid]
}

// add keeps a piece. One that only lengthens the last costs nothing, so a map may be all wall.
func (l *loader) add(blame *node, p piece) {
	if !(max(-p.Min.X, -p.Min.Y, p.Max.X, p.Max.Y, p.radius) <= maxCoordinate) {
		blame.fail("it has a collider beyond the limit of ±%d pixels", maxCoordinate)
	}
	if last := len(l.pieces) - 1; last >= 0 && l.pieces[last].Max.X == p.Min.X && l.pieces[last].extend(p) {
		l.runs.spend(blame, 1)
	} else if l.pieceCount.spend(blame, 1) {
		l.pieces = append(l.pieces, p)
	}
}
