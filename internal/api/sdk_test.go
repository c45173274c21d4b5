package api

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	comment     = regexp.MustCompile(`(?s)/\*\*.*?\*/`)
	reexport    = regexp.MustCompile(`(?m)^export (?:type )?\{([^}]*)\} from`)
	declaration = regexp.MustCompile(`^export (?:declare )?(?:class|interface|type|function|const) (\w+)`)
)

const sdkTypes = root + "/client/dist/types/"

// sdkExports returns the names that the SDK's main entry point exports.
func sdkExports(t *testing.T) (names []string) {
	for _, list := range reexport.FindAllStringSubmatch(read(t, sdkTypes+"index.d.ts"), -1) {
		names = append(names, strings.Fields(strings.ReplaceAll(list[1], ",", " "))...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "type" })
}

// TestSDK lists each line of the declarations of what the SDK's entry points export.
func TestSDK(t *testing.T) {
	exported := sdkExports(t)
	top, _ := filepath.Glob(sdkTypes + "*.d.ts")
	nested, _ := filepath.Glob(sdkTypes + "*/*.d.ts")
	var lines []string
	for _, file := range append(top, nested...) {
		within := ""
		for line := range strings.Lines(comment.ReplaceAllString(read(t, file), "")) {
			if name := declaration.FindStringSubmatch(line); name != nil {
				within = name[1]
			} else if line[0] != ' ' && line[0] != '}' && line[0] != '\n' {
				within = ""
			}
			line = strings.TrimSpace(line)
			public := slices.Contains(exported, within) || within != "" && (filepath.Base(file) == "testing.d.ts" || filepath.Base(filepath.Dir(file)) == "status" || strings.HasSuffix(file, "follow/index.d.ts") || strings.HasSuffix(file, "steps/index.d.ts") || filepath.Base(filepath.Dir(file)) == "replay")
			if public && strings.Trim(line, "};") != "" && line != "#private;" {
				lines = append(lines, within+": "+line)
			}
		}
	}
	snapshot(t, "sdk.txt", lines)
}
