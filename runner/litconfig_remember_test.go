package runner_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/litrun/litrun/runner"
)

// The configuration prints a number that differs with each evaluation, which litrun cannot know.
const tellingConfig = `import os, subprocess, lit.formats
config.name = "x"
config.suffixes = [".test"]
config.test_format = lit.formats.ShTest()
here = os.path.dirname(__file__)
config.test_exec_root = here + "/../build"
print("evaluation", getattr(os, "get" + "p" * len(here[:1]) + "id")(), ".")
words = [open(here + "/../word").read(), subprocess.getoutput(here + "/../tool"), os.environ.get("LITRUN_WORD", "")]
config.substitutions.append(("%words", "-".join(words + [str(os.path.exists(here + "/../flag"))])))
`

func TestLitConfigurationIsRememberedUntilItsInputsChange(t *testing.T) {
	needLit(t)
	needObserving(t)
	top := files{
		"test/lit.cfg": tellingConfig, "test/a.test": "RUN: echo %words", "word": "one", "tool": "#!/bin/sh\necho one",
	}.write(t)
	cacheDir, last := t.TempDir(), ""
	evaluated := func(want string) bool {
		t.Helper()
		time.Sleep(50 * time.Millisecond) // a file that has only just changed is not trusted
		var messages strings.Builder
		opts := runner.RunOptions{Options: runner.Options{CacheDir: cacheDir, Stderr: &messages}}
		results := run(t, filepath.Join(top, "test"), opts)
		if all := results["a.test"].Output + results["b.test"].Output; !strings.Contains(all, want) {
			t.Fatalf("want %q in:\n%s", want, all)
		}
		before := last
		last = messages.String()
		return last != before
	}
	evaluated("one-one--False")
	evaluated("one-one--False") // the first time, Python may have compiled a module
	if evaluated("one-one--False") {
		t.Fatal("the evaluation is not remembered")
	}
	files{"test/a.test": "RUN: echo edited %words"}.writeTo(t, top)
	if evaluated("edited one") {
		t.Error("an edit of a test has cost an evaluation")
	}
	for _, change := range []struct{ path, text, want string }{
		{"word", "two", "two-one--False"},
		{"tool", "#!/bin/sh\necho two", "two-two--False"},
		{"flag", "", "two-two--True"},
		{"test/b.test", "RUN: echo new", "new"},
		{"test/lit.local.cfg", "config.substitutions.insert(0, ('%words', 'local'))", "edited local"},
	} {
		files{change.path: change.text}.writeTo(t, top)
		evaluated(change.want)
	}
	if err := os.Remove(filepath.Join(top, "test", "lit.local.cfg")); err != nil {
		t.Fatal(err)
	}
	evaluated("two-two--True")
	t.Setenv("LITRUN_WORD", "set")
	evaluated("two-two-set-True")

	files{"test/lit.cfg": tellingConfig + "import time\n"}.writeTo(t, top)
	evaluated("set")
	if !evaluated("set") {
		t.Error("a configuration that may read the clock is remembered")
	}
}

func TestLitConfigurationAsksForCoverage(t *testing.T) {
	needLit(t)
	dir := files{
		"lit.cfg": "import lit.formats\nconfig.name = 'c'\nconfig.suffixes = ['.t']\n" +
			"config.test_format = lit.formats.ShTest()\nlit_config.per_test_coverage = True\n",
		"t.t": "RUN: printenv LLVM_PROFILE_FILE\n",
	}.write(t)
	expect(t, run(t, dir, runner.RunOptions{}), map[string]string{"t.t": "PASS"})
}

func TestSourcePathsFromABuildFolder(t *testing.T) {
	needLit(t)
	top, err := filepath.EvalSymlinks(files{
		"src/lit.cfg.py": "import lit.formats\nconfig.name = config.built_name\nconfig.suffixes = ['.test']\n" +
			"config.test_format = lit.formats.ShTest()\n",
		"src/lit.site.cfg.py.in": "",
		"src/a.test":             "RUN: true\n",
		"build/CMakeCache.txt":   "",
	}.write(t))
	if err != nil {
		t.Fatal(err)
	}
	source, site := filepath.Join(top, "src"), filepath.Join(top, "build", "lit.site.cfg.py")
	files{
		"build/lit.site.cfg.py": "config.built_name = 'built'\nconfig.test_source_root = '" + source + "'\n" +
			"lit_config.load_config(config, '" + source + "/lit.cfg.py')\n",
		"build/bin/llvm-lit": launcherWith(t, "{'config_map': {'"+source+"/lit.cfg.py': '"+site+"'}}"),
	}.writeTo(t, top)

	opts := runner.RunOptions{Options: runner.Options{Paths: []string{source}, CacheDir: t.TempDir()}}
	if _, err := runner.Run(t.Context(), opts); err == nil || !strings.Contains(err.Error(), "a build generates") {
		t.Errorf("outside the build folder: %v", err)
	}
	t.Chdir(filepath.Join(top, "build"))
	expect(t, run(t, source, runner.RunOptions{}), map[string]string{"a.test": "PASS"})
}

// launcherWith returns the text of the lit on PATH, with parameters built in.
func launcherWith(t *testing.T, parameters string) string {
	path, _ := exec.LookPath("lit")
	text, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(text), "main()") {
		t.Skip("lit is not the usual Python script")
	}
	return strings.Replace(string(text), "main()", "main("+parameters+")", 1)
}
