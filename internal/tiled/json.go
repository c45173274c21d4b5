package tiled

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// jsonReader reads a JSON file into nodes, token by token so that each knows its place.
type jsonReader struct {
	file    *file
	decoder *json.Decoder
}

// elementNames gives TMX's name for the items of JSON's arrays, and for its types of layer.
var elementNames = map[string]string{
	"tilesets": "tileset", "tiles": "tile", "objects": "object", "chunks": "chunk",
	"layers": "layer", "tilelayer": "layer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group",
}

func readJSON(f *file) (*node, error) {
	// After this check no token can fail. A decoder's own errors have offsets that are not from the file's start.
	var syntax *json.SyntaxError
	if err := json.Unmarshal(f.text, &struct{}{}); errors.As(err, &syntax) {
		return nil, f.errorAt(int(syntax.Offset)-1, "%w", err)
	}
	r := jsonReader{file: f, decoder: json.NewDecoder(bytes.NewReader(f.text))}
	r.decoder.UseNumber()
	r.token()
	root := r.object("map", 0)
	switch kind := root.attributes["type"]; {
	case kind != "":
		root.name = kind
	case root.child("object") != nil:
		root.name = "template"
	case root.attributes["orientation"] == "" && root.attributes["width"] == "" && root.attributes["tilewidth"] != "":
		root.name = "tileset" // before Tiled 1.0, files did not say what they were
	}
	return root, f.load.err
}

func (r *jsonReader) token() json.Token {
	token, err := r.decoder.Token()
	if err != nil && r.file.load.err == nil {
		r.file.load.err = r.file.errorAt(int(r.decoder.InputOffset()), "%w", err)
	}
	return token
}

// more reports whether the open array or object has another item, and closes it if not.
func (r *jsonReader) more() bool {
	if r.file.load.err != nil {
		return false
	}
	if r.decoder.More() {
		return true
	}
	r.token()
	return false
}

// object reads what follows an opening brace.
func (r *jsonReader) object(name string, depth int) *node {
	n, _ := r.file.newNode(name, int(r.decoder.InputOffset())-1, depth) // more reports the error
	var old any
	for r.more() {
		key, _ := r.token().(string)
		switch {
		case key == "data" && (name == "layer" || name == "chunk"):
			r.cells(n)
		case key == "properties":
			n.properties = jsonProperties(n, r.value(n, depth))
		case key == "tileproperties":
			old = r.value(n, depth)
		case name == "object" && (key == "polygon" || key == "polyline"):
			addPoints(n, key, r.value(n, depth))
		default:
			r.field(n, key, depth)
		}
	}
	addOldTileProperties(n, old)
	if name == "layer" {
		n.name = elementNames[n.attributes["type"]]
		delete(n.attributes, "type") // it is not the layer's class
		if n.name == "" {
			n.name = "layer"
			n.fail("type must be tilelayer, objectgroup, imagelayer or group")
		}
	}
	return n
}

// field reads one of an object's fields, as an attribute or as children.
func (r *jsonReader) field(n *node, key string, depth int) {
	r.file.load.values.spend(n, 1)
	first := r.token()
	if first != nil && first != json.Delim('[') && slices.Contains([]string{"layers", "tilesets", "objects", "chunks"}, key) {
		n.fail("%s must be an array", key)
	}
	switch token := first.(type) {
	case string:
		n.attributes[key] = token
	case json.Number:
		n.attributes[key] = string(token)
	case bool:
		if token && (key == "ellipse" || key == "point" || key == "capsule") {
			n.children = append(n.children, &node{file: n.file, offset: n.offset, name: key})
		}
		n.attributes[key] = strconv.FormatBool(token)
	case json.Delim:
		name, known := elementNames[key]
		switch {
		case token == '[' && known:
			for r.more() {
				if r.token() != json.Delim('{') {
					n.fail("%s must hold objects", key)
				}
				n.children = append(n.children, r.object(name, depth+1))
			}
		case token == '[':
			r.rest(n, token, depth)
			n.attributes[key] = "an array"
		case key == "tiles": // by id, before Tiled 1.2
			for _, tile := range r.object(key, depth+1).children {
				if tile.attributes != nil {
					tile.attributes["id"], tile.name = tile.name, "tile"
					n.children = append(n.children, tile)
				}
			}
		default:
			n.children = append(n.children, r.object(key, depth+1))
			n.attributes[key] = "an object"
		}
	}
}

// cells keeps a layer's data as text: an array of numbers is CSV between brackets.
func (r *jsonReader) cells(n *node) {
	var raw json.RawMessage
	var text string
	switch err := r.decoder.Decode(&raw); {
	case err != nil:
		n.fail("%w", err)
	case raw[0] == '[':
		n.text = raw[1 : len(raw)-1]
	case json.Unmarshal(raw, &text) == nil:
		n.text = []byte(text)
	default:
		n.fail("data must be an array or a string")
	}
}

// value reads any value, within the limits that a decoder's own way would not keep.
func (r *jsonReader) value(n *node, depth int) any { return r.rest(n, r.token(), depth) }

// rest reads the value that starts with a token.
func (r *jsonReader) rest(n *node, first json.Token, depth int) any {
	r.file.load.values.spend(n, 1)
	if depth > maxDepth {
		n.fail("nested deeper than the limit of %d", maxDepth)
	}
	switch first {
	case json.Delim('['):
		list := []any{}
		for r.more() {
			list = append(list, r.value(n, depth+1))
		}
		return list
	case json.Delim('{'):
		fields := map[string]any{}
		for r.more() {
			key, _ := r.token().(string)
			fields[key] = r.value(n, depth+1)
		}
		return fields
	}
	if number, ok := first.(json.Number); ok {
		v, err := number.Float64()
		if err != nil {
			n.fail("%.40s is too large a number", number)
		}
		return v
	}
	return first
}

// jsonProperties takes a list of names and values, or the plain object that Tiled wrote before 1.2.
func jsonProperties(n *node, value any) map[string]any {
	switch value := value.(type) {
	case nil:
		return nil
	case map[string]any:
		return value
	case []any:
		properties := map[string]any{}
		for i, item := range value {
			p, _ := item.(map[string]any)
			name, ok := p["name"].(string)
			if !ok {
				n.fail("property %d has no name", i+1)
			}
			properties[name] = jsonValue(p)
		}
		return properties
	}
	n.fail("properties must be an array")
	return nil
}

// jsonValue returns the value of a property, or of a list's item.
func jsonValue(p map[string]any) any {
	items, ok := p["value"].([]any)
	if !ok {
		return p["value"]
	}
	for i, item := range items {
		if typed, ok := item.(map[string]any); ok && typed["type"] != nil {
			items[i] = jsonValue(typed)
		}
	}
	return items
}

// addOldTileProperties takes a tileset's properties by tile, as Tiled wrote them before 1.2.
func addOldTileProperties(tileset *node, value any) {
	byID, _ := value.(map[string]any)
	for _, id := range sortedKeys(byID) {
		properties, _ := byID[id].(map[string]any)
		tileset.children = append(tileset.children, &node{
			file: tileset.file, offset: tileset.offset, name: "tile", attributes: map[string]string{"id": id}, properties: properties,
		})
	}
}

// addPoints gives an object its polygon or polyline, in TMX's notation.
func addPoints(object *node, kind string, value any) {
	list, ok := value.([]any)
	if !ok && value != nil {
		object.fail("%s must be an array", kind)
	}
	if !ok {
		return
	}
	var points strings.Builder
	for i, item := range list {
		point, _ := item.(map[string]any)
		x, hasX := point["x"].(float64)
		y, hasY := point["y"].(float64)
		if !hasX || !hasY {
			object.fail("point %d of its %s needs numbers for x and y", i+1, kind)
		}
		points.WriteString(strconv.FormatFloat(x, 'g', -1, 64) + "," + strconv.FormatFloat(y, 'g', -1, 64) + " ")
	}
	object.children = append(object.children, &node{
		file: object.file, offset: object.offset, name: kind, attributes: map[string]string{"points": points.String()},
	})
}
