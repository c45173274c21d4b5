package gltf

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/umpire/umpire/collision"
)

// A convention is what a node's name and extras say of it.
type convention struct {
	class    string
	collides bool             // its mesh does, and by default those of its children
	blocks   collision.Layers // what they stop, likewise
	volume   string           // "box", "sphere", or "" for none
}

// Blender numbers a copy, as in "door-volume.001".
var nameParts = regexp.MustCompile(`(?is)^(.*?)(-nocol|-volume|-blocks(?:-[a-z0-9]+)+)?(?:\.\d{3,})?$`)

func conventionOf(name string, parent convention) (c convention, err error) {
	parts := nameParts.FindStringSubmatch(name)
	c = convention{class: parts[1], collides: parent.collides, blocks: parent.blocks}
	ending := strings.ToLower(parts[2])
	switch layers, blocks := strings.CutPrefix(ending, "-blocks"); {
	case ending == "-nocol":
		c.collides = false
	case ending == "-volume":
		c.volume = "box"
	case blocks:
		err = c.block(layers)
	}
	return c, err
}

// block takes the names of the layers that a node stops. With none it stays as it was.
func (c *convention) block(names string) error {
	layers, err := collision.ParseLayers(names)
	if layers != 0 {
		c.collides, c.blocks = true, layers
	}
	return err
}

func (c *convention) read(extras any) error {
	properties, _ := extras.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		value := properties[name]
		word, isText := value.(string)
		on, isFlag := flag(value)
		switch key, shape := strings.ToLower(name), strings.ToLower(word); {
		case key == "class" && isText:
			c.class = word
		case key == "collides" && isFlag:
			c.collides = on
		case key == "collides":
			return fmt.Errorf("extras.%s is %.40q, and must be true or false", name, fmt.Sprint(value))
		case key == "blocks" && isText:
			if err := c.block(word); err != nil {
				return fmt.Errorf("extras.%s: %w", name, err)
			}
		case key == "blocks":
			return fmt.Errorf("extras.%s is %.40q, and must be a string such as \"walkers, shots\"", name, fmt.Sprint(value))
		case key != "volume":
		case shape == "box" || shape == "sphere":
			c.volume = shape
		case value == true || shape == "true":
			c.volume = "box"
		case isText && !isFlag: // a number, such as a sound's volume, is the game's own
			return fmt.Errorf("extras.%s is %.40q, and must be box or sphere", name, word)
		}
	}
	return nil
}

// flag reads a bool as Blender's versions and their users write one.
func flag(value any) (on, ok bool) {
	word := strings.ToLower(fmt.Sprint(value))
	on = word == "true" || word == "1"
	return on, on || word == "false" || word == "0"
}
