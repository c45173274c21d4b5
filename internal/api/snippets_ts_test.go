//go:build services

package api

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// usualTS is what every page starts with, beside the SDK's exports. docs/contributing.md lists it.
const usualTS = `declare const room: Room;
declare const entity: Entity;
`

const sdkModule = "/umpire/umpire.js"

var (
	// A declaration at the left margin: of the names in brackets, or of one.
	tsDeclaration = regexp.MustCompile(`(?m)^(?:export |declare |async )*(?:(?:const|let|import(?: type)?) [{\[]([^}\]]*)|(?:const|let|var|function\*?|class|interface|type|enum|import(?: \* as)?) (\w+))`)
	tsBinding     = regexp.MustCompile(`(\w+)\s*(?:,|$)`)
	tsVariables   = regexp.MustCompile(`(?m)^(?:export |declare )*(?:const|let|var) .*`)
	tsBrackets    = regexp.MustCompile(`\([^()]*\)|\{[^{}]*\}|\[[^][]*\]`)
	tsFurther     = regexp.MustCompile(`, (\w+)(?::| = )`)
	tsName        = regexp.MustCompile(`(?:^|[^.\w]|\.\.\.)(\w+)`)
	tscError      = regexp.MustCompile(`(?m)^(\S+\.md)\.\d+\.[jt]s\((\d+),\d+\): error`)
)

func declaredNames(code string) (names []string) {
	for _, match := range tsDeclaration.FindAllStringSubmatch(code, -1) {
		if match[2] != "" {
			names = append(names, match[2])
		}
		for _, binding := range tsBinding.FindAllStringSubmatch(match[1], -1) {
			names = append(names, binding[1])
		}
	}
	for _, line := range tsVariables.FindAllString(code, -1) { // as in "const a = 1, b = 2"
		for tsBrackets.MatchString(line) {
			line = tsBrackets.ReplaceAllString(line, "")
		}
		if open := strings.IndexAny(line, "({["); open >= 0 {
			line = line[:open]
		}
		for _, further := range tsFurther.FindAllStringSubmatch(line, -1) {
			names = append(names, further[1])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// tsModules makes a module of each snippet of a page, with its code on the same lines as in the page.
// After the code it imports what it uses from earlier snippets and the SDK, and exports what it declares.
func tsModules(p page, sdk []string) map[string]string {
	modules, origin := map[string]string{}, map[string]string{}
	for _, name := range sdk {
		origin[name] = sdkModule
	}
	for i, s := range append([]snippet{{language: "ts", line: 1, code: usualTS}}, p.fragments("ts", "js")...) {
		code := strings.TrimLeft(s.code, " ")
		declared := declaredNames(code)
		text := strings.Repeat("\n", s.line-1) + code
		seen := slices.Clone(declared)
		for _, match := range tsName.FindAllStringSubmatch(code, -1) {
			if name := match[1]; origin[name] != "" && !slices.Contains(seen, name) {
				text += fmt.Sprintf("import { %s } from %q;", name, origin[name])
				seen = append(seen, name)
			}
		}
		file := fmt.Sprintf("%s.%d", strings.ReplaceAll(p.path, "/", "+"), i)
		for _, name := range declared {
			origin[name] = "./" + file + ".js"
			if !regexp.MustCompile(`(?m)^export (\w+ )+` + name + `\b`).MatchString(code) {
				text += fmt.Sprintf("export { %s };", name)
			}
		}
		modules[file+"."+s.language] = text
	}
	return modules
}

// tsProblems checks all the pages in one run of tsc, beside what umpire gen writes for the starter game.
func tsProblems(t *testing.T, pages []page) (problems []string) {
	dir := t.TempDir()
	goCommand(t, "run", "./cmd/umpire", "gen", "cmd/umpire/templates/starter", "--out", filepath.Join(dir, "gen"))
	checkout, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	files, sdk := map[string]string{}, sdkExports(t)
	for _, p := range pages {
		maps.Copy(files, tsModules(p, sdk))
		for _, s := range p.fragments("ts", "js") {
			if strings.Contains(s.code, "@ts-") {
				problems = append(problems, fmt.Sprintf("%s:%d: a snippet may not silence tsc", p.path, s.line))
			}
		}
	}
	config, err := json.Marshal(map[string]any{
		"files": slices.Sorted(maps.Keys(files)),
		"compilerOptions": map[string]any{
			"target": "ES2022", "module": "ESNext", "moduleResolution": "bundler", "moduleDetection": "force",
			"strict": true, "checkJs": true, "noEmit": true, "skipLibCheck": true,
			"types": []string{"node"}, "typeRoots": []string{filepath.Join(checkout, "node_modules/@types")},
			"paths": map[string][]string{
				sdkModule:         {"./gen/sdk/umpire.d.ts"},
				"umpire-client":   {"./gen/sdk/umpire.d.ts"},
				"umpire-client/*": {"./gen/sdk/*.d.ts"},
				"*":               {filepath.Join(checkout, "node_modules/@types/*"), filepath.Join(checkout, "node_modules/*")},
			},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	files["tsconfig.json"] = string(config)
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	tsc := exec.Command("node", filepath.Join(checkout, "node_modules/typescript/bin/tsc"), "--pretty", "false")
	tsc.Dir = dir
	out, err := tsc.CombinedOutput()
	if err != nil && !tscError.Match(out) {
		t.Fatalf("tsc: %v\n%s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		if at := tscError.FindStringSubmatch(line); at != nil {
			line = strings.ReplaceAll(at[1], "+", "/") + ":" + at[2] + ":" + line[len(at[0]):]
		}
		problems = append(problems, strings.TrimRight(line, "\r\n"))
	}
	return problems
}

// The page of mistakes shares the docs' run of tsc, so each run shows that it can fail.
func TestTypeScriptSnippets(t *testing.T) {
	mistakes := mustParse(t, "mistakes.md", strings.ReplaceAll(`<!-- ts declare const aim: { x: number, nobody: number }, stick: { x: number }; -->
~ts
const { x, x: across } = stick;
const gun = new Weapon(room, "fire");
room.noSuchMethod();
~
~js
import { join } from "./gen/gems.js";
const room = await join();
room.me.get("scroe");
console.log(gun.shots, across.length, nobody);
const twice = (n) => 2 * n;
~
~ts
// @ts-nocheck
~`, "~", "```"))
	var expected, problems []string
	for _, problem := range tsProblems(t, append(manual(t), mistakes)) {
		if strings.HasPrefix(problem, mistakes.path) {
			expected = append(expected, problem)
		} else {
			problems = append(problems, problem)
		}
	}
	if len(problems) > 0 {
		t.Fatalf("\n%s\n%s", strings.Join(problems, "\n"), snippetHelp)
	}
	expectProblems(t, expected, "mistakes.md:15: a snippet may not", "mistakes.md:5: TS2339", "mistakes.md:10: TS2345",
		"mistakes.md:11: TS2339", "mistakes.md:11: TS2304", "mistakes.md:12: TS7006")
}
