package level

import (
	"io/fs"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/tiled"
)

// A Tile is what a cell of a Tiled map holds on one layer.
type Tile struct {
	Layer, Tileset string
	ID             int // within the tileset
	Class          string
	Properties     Properties
}

// tileGrid is what a level keeps of a map's tile layers.
type tileGrid struct {
	cell   r2.Vec
	layers []tiled.TileLayer
}

// TileSize returns the width and height of a Tiled map's cells, or zeros for any other level.
func (l *Level) TileSize() (width, height float64) { return l.tiles.cell.X, l.tiles.cell.Y }

// TilesAt returns the tiles whose cells hold a point, from the top layer down.
func (l *Level) TilesAt(p r3.Vec) []Tile {
	var tiles []Tile
	for _, layer := range slices.Backward(l.tiles.layers) {
		if t, ok := layer.At(r2.Vec{X: p.X, Y: p.Y}); ok {
			tiles = append(tiles, Tile{layer.Name, t.Tileset, t.ID, t.Class, t.Properties})
		}
	}
	return tiles
}

func loadTiled(fsys fs.FS, name string) (*Level, error) {
	m, err := tiled.Load(fsys, name)
	if err != nil {
		return nil, err
	}
	lift := func(p r2.Vec) r3.Vec { return r3.Vec{X: p.X, Y: p.Y} }
	markers := make([]Marker, len(m.Objects))
	for i, o := range m.Objects {
		markers[i] = Marker{
			Name: o.Name, Class: o.Class, Position: lift(o.Centre), Rotation: tiled.Rotation(o.Angle),
			Volume: o.Volume, Properties: o.Properties, ID: o.ID, Layer: o.Layer,
		}
		for _, p := range o.Points {
			markers[i].Points = append(markers[i].Points, lift(p))
		}
	}
	l := New(m.Colliders, markers...)
	l.solids.Flat = collision.Flat{Unit: m.Cell.Y, YDown: true} // for a controller that is stepped outside a room
	l.bounds = r3.Box{Min: lift(m.Bounds.Min), Max: lift(m.Bounds.Max)}
	l.properties, l.tiles = m.Properties, tileGrid{m.Cell, m.Layers}
	return l, nil
}
