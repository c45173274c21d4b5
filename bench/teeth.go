package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/umpire/umpire/bench/internal/cheats"
)

func init() { register("teeth", "whether the cheats search finds each rule's absence", runTeeth) }

// faultVariable names the fault that the faulty program runs with.
const faultVariable = "UMPIRE_FAULT"

// A fault takes a rule out of a copy of the source, by replacing text that its file has once.
type fault struct {
	name, file, old, new string
}

// faultySources returns, by path, the files that put every fault into the project, each behind a switch of its own.
func faultySources(root string) (map[string]string, error) {
	sources := map[string]string{}
	for i, f := range faults {
		path := filepath.Join(root, f.file)
		if sources[path] == "" {
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, fmt.Errorf("run this from the project's root: %w", err)
			}
			sources[path] = string(text)
		}
		if n := strings.Count(sources[path], f.old); n != 1 {
			return nil, fmt.Errorf("%s has %q %d times: mend the fault %q in bench/teeth_faults.go", f.file, f.old, n, f.name)
		}
		name, folder := fmt.Sprint("fault", i), filepath.Dir(path)
		sources[path] = strings.Replace(sources[path], f.old, strings.ReplaceAll(f.new, "FAULT", name), 1)
		sources[filepath.Join(folder, name+".go")] = fmt.Sprintf(
			"package %s\nimport \"os\"\nvar %s = os.Getenv(%q) == %q\n", filepath.Base(folder), name, faultVariable, f.name)
	}
	return sources, nil
}

// buildFaulty builds this program with the faults into a folder, and leaves the project's files as they are.
func buildFaulty(dir string) (program string, err error) {
	root, err := os.Getwd()
	if err != nil {
		return "", err
	}
	sources, err := faultySources(root)
	if err != nil {
		return "", err
	}
	replace := map[string]string{}
	for path, text := range sources {
		replace[path] = filepath.Join(dir, fmt.Sprint(len(replace), ".go"))
		err = errors.Join(err, os.WriteFile(replace[path], []byte(text), 0o600))
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replace}) // plain data, which cannot fail
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600)); err != nil {
		return "", err
	}
	program = filepath.Join(dir, "faulty")
	build := exec.Command("go", "build", "-overlay", filepath.Join(dir, "overlay.json"), "-o", program, "./bench")
	build.Stderr = os.Stderr
	return program, build.Run()
}

type tooth struct {
	Fault   string `json:"fault"`
	Runs    int    `json:"runs"`
	Finding string `json:"finding"` // empty if there was none
}

func runTeeth(args []string) error {
	flags := flag.NewFlagSet("teeth", flag.ExitOnError)
	seed := flags.Uint64("seed", 1, "of each search")
	runs := flags.Int("runs", 20000, "after which a search gives up")
	only := flags.String("only", "", "a `pattern` for the faults' names")
	out := flags.String("out", "", "a `folder` for the shrunk scripts")
	if err := flags.Parse(args); err != nil {
		return err
	}
	chosen, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "teeth")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program, err := buildFaulty(dir)
	if err != nil {
		return err
	}
	teeth, failures := []tooth{}, []error{}
	for _, f := range faults {
		if !chosen.MatchString(f.name) {
			continue
		}
		found, script, err := f.search(program, *seed, *runs)
		if err == nil && *out != "" {
			err = os.WriteFile(filepath.Join(*out, f.name+".json"), script, 0o600)
		}
		fmt.Fprintf(os.Stderr, "%s: %d runs: %s\n", f.name, found.Runs, found.Finding)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", f.name, err))
		}
		teeth = append(teeth, found)
	}
	return errors.Join(append(failures, printJSON(teeth))...)
}

// search runs the faulty program's search until its first violation that this program does not have.
func (f fault) search(program string, seed uint64, runs int) (found tooth, script []byte, err error) {
	dir := filepath.Dir(program)
	whole, err := os.Executable()
	if err != nil {
		return found, nil, err
	}
	search := exec.Command(program, "cheats", "-first", "-unless", whole, "-seed", strconv.FormatUint(seed, 10), "-runs", strconv.Itoa(runs), "-out", dir)
	search.Env, search.Stderr = append(os.Environ(), faultVariable+"="+f.name), os.Stderr
	var result cheats.Result
	printed, err := search.Output()
	if err == nil {
		err = json.Unmarshal(printed, &result)
	}
	found = tooth{Fault: f.name, Runs: result.Runs}
	if err != nil || len(result.Breaches) == 0 {
		return found, nil, errors.Join(errors.New("the search missed it"), err)
	}
	script, err = os.ReadFile(filepath.Join(dir, scriptName(seed, result.Breaches[0])))
	if err != nil {
		return found, nil, err
	}
	parsed, err := cheats.Parse(script)
	if err != nil {
		return found, nil, err
	}
	if broken := cheats.Run(parsed, nil).Violations; len(broken) > 0 {
		return found, nil, fmt.Errorf("with no rule taken out, this breaks %v:\n%s", broken, script)
	}
	found.Finding = result.Breaches[0].Finding
	return found, script, nil
}
