package runner_test

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/litrun/litrun/runner"
)

// files maps paths to their text.
type files map[string]string

func (f files) writeTo(t testing.TB, dir string) string {
	t.Helper()
	for name, text := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (f files) write(t *testing.T) string { return f.writeTo(t, t.TempDir()) }

type result struct {
	Code, Output string
	Cached       bool
}

// readResults returns the results in a JSON report, by the tests' names within their suite.
func readResults(t *testing.T, path string) map[string]result {
	t.Helper()
	var report struct {
		Tests []struct {
			Name string
			result
		}
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	if err != nil {
		t.Fatal(err)
	}
	results := map[string]result{}
	for _, test := range report.Tests {
		_, name, _ := strings.Cut(test.Name, " :: ")
		results[name] = test.result
	}
	return results
}

func run(t *testing.T, dir string, opts runner.RunOptions) map[string]result {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the tests use POSIX programs")
	}
	opts.Paths, opts.Reports.JSON = []string{dir}, filepath.Join(t.TempDir(), "report.json")
	if opts.CacheDir == "" {
		opts.CacheDir = t.TempDir()
	}
	if _, err := runner.Run(t.Context(), opts); err != nil {
		t.Fatal(err)
	}
	return readResults(t, opts.Reports.JSON)
}

func expect(t *testing.T, got map[string]result, want map[string]string) {
	t.Helper()
	if len(got) != len(want) {
		t.Errorf("there are %d results, want %d", len(got), len(want))
	}
	for name, code := range want {
		if got[name].Code != code {
			t.Errorf("%s: got %q, want %s\n%s", name, got[name].Code, code, got[name].Output)
		}
	}
}

func needLit(t *testing.T) {
	t.Helper()
	for _, tool := range []string{"lit", "FileCheck", "not", "count", "split-file"} {
		if _, err := exec.LookPath(tool); err != nil || testing.Short() {
			t.Skipf("needs %s, and a run that is not -short", tool)
		}
	}
}

func runLit(t *testing.T, dir string, args ...string) map[string]result {
	t.Helper()
	report := filepath.Join(t.TempDir(), "lit.json")
	out, err := exec.Command("lit", append(args, "--ignore-fail", "-q", "-o", report, dir)...).CombinedOutput()
	if err != nil {
		t.Fatalf("lit: %v\n%s", err, out)
	}
	return readResults(t, report)
}

// verdictTable returns the tests of testdata/verdicts.txt, with the verdicts of litrun and of lit.
func verdictTable(t *testing.T) (tests files, ours, lits map[string]string) {
	data, err := os.ReadFile("testdata/verdicts.txt")
	if err != nil {
		t.Fatal(err)
	}
	tests = files{}
	ours = map[string]string{}
	lits = map[string]string{}
	name := ""
	for line := range strings.Lines(string(data)) {
		if text, ok := strings.CutPrefix(line, "\t"); ok {
			tests[name] += text
		} else if fields := strings.Fields(line); len(fields) == 2 && line[0] != '#' {
			codes := strings.Split(fields[0], "/")
			name = fields[1] + ".test"
			ours[name], lits[name] = codes[0], codes[len(codes)-1]
		}
	}
	return tests, ours, lits
}

func TestVerdicts(t *testing.T) {
	tests, want, _ := verdictTable(t)
	for _, program := range []string{"printenv", "seq"} { // POSIX does not have them
		if _, err := exec.LookPath(program); err != nil {
			maps.DeleteFunc(want, func(name, _ string) bool { return strings.Contains(tests[name], program+" ") })
			maps.DeleteFunc(tests, func(_, text string) bool { return strings.Contains(text, program+" ") })
		}
	}
	tests["config.toml"] = `name = "table"
features = ["red", "wide-regs"]
[substitutions]
"%fruit" = "kiwi"
"%twice" = "%fruit %fruit"
`
	dir := tests.write(t)
	for _, workers := range []int{1, 16} {
		expect(t, run(t, dir, runner.RunOptions{Options: runner.Options{Workers: workers}}), want)
	}
}

func TestVerdictsUnderLit(t *testing.T) {
	needLit(t)
	tests, ours, lits := verdictTable(t)
	tests["lit.cfg"] = `import lit.formats
config.name = "table"
config.test_format = lit.formats.ShTest(False)
config.suffixes = [".test"]
config.available_features.update(["red", "wide-regs"])
config.substitutions += [("%fruit", "kiwi"), ("%twice", "%fruit %fruit")]
`
	dir := tests.write(t)
	expect(t, runLit(t, dir), lits)
	expect(t, run(t, dir, runner.RunOptions{}), ours)
}
