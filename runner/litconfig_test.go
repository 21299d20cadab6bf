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

const litHeader = "import os, lit.formats\nconfig.name = 'demo'\nconfig.suffixes = ['.test']\n" +
	"config.test_format = lit.formats.ShTest(False)\n"

// expectLikeLit runs a suite under both runners.
func expectLikeLit(t *testing.T, suite files, params map[string]string, want map[string]string) {
	t.Helper()
	needLit(t)
	var args []string
	for name, value := range params {
		args = append(args, "-D"+name+"="+value)
	}
	expect(t, runLit(t, suite.write(t), args...), want)
	expect(t, run(t, suite.write(t),
		runner.RunOptions{Options: runner.Options{Lit: runner.LitOptions{Params: params}}}), want)
}

func TestLLVMStyleSuite(t *testing.T) {
	suite := files{
		"lit.site.cfg.py": `import os, shutil, lit.llvm
here = os.path.dirname(__file__)
config.llvm_tools_dir = os.path.dirname(shutil.which("FileCheck"))
config.lit_tools_dir = config.python_executable = None
config.host_triple = config.target_triple = "x86_64-unknown-linux-gnu"
lit.llvm.initialize(lit_config, config)
lit_config.load_config(config, os.path.join(here, "lit.cfg.py"))
`,
		"lit.cfg.py": `import os, lit.formats
from lit.llvm import llvm_config
from lit.llvm.subst import FindTool, ToolSubst
print("configurations print")
here = os.path.dirname(__file__)
config.name = "llvm-style"
config.suffixes = [".test"]
config.test_format = lit.formats.ShTest(lit_config.params["external"])
config.test_source_root, config.test_exec_root = here, os.path.join(here, "build")
llvm_config.use_default_substitutions()
llvm_config.with_environment("FLAVOUR", "lime")
llvm_config.add_tool_substitutions(
    ["mycc", ToolSubst("%mycc_fast", FindTool("mycc"), extra_args=["-O3"]), ToolSubst("absent", unresolved="ignore")],
    [os.path.join(here, "bin")])
config.substitutions.append((" oldcc ", " false "))
`,
		"bin/mycc":     "#!/bin/sh\necho \"compiled $* $FLAVOUR\"\n[ \"$1\" != bad ]\n",
		"tool.test":    "RUN: mycc a.mycc -mycc mycc-2 | FileCheck %s\nCHECK: compiled a.mycc -mycc mycc-2 lime\n",
		"args.test":    "RUN: %mycc_fast x | FileCheck %s\nCHECK: compiled -O3 x\n",
		"wrong.test":   "RUN: mycc | FileCheck %s\nCHECK: linked\n",
		"not.test":     "RUN: not mycc bad | not grep linked | count 0\n",
		"pipe.test":    "RUN: mycc bad | count 1\n",
		"start.test":   "RUN: oldcc x || true\n",
		"feature.test": "REQUIRES: target={{x86_64.*}}\nUNSUPPORTED: system-windows\nRUN: true\n",
		"cwd.test":     "RUN: pwd -P | FileCheck %s\nCHECK: /build{{$}}\n",
		"bash.test":    "RUN: X=$(echo 3); test $X = 3\nRUN: test $X = 3\n",
	}
	want := map[string]string{
		"tool.test": "PASS", "args.test": "PASS", "wrong.test": "FAIL", "not.test": "PASS", "pipe.test": "FAIL",
		"start.test": "PASS", "feature.test": "PASS", "cwd.test": "PASS", "bash.test": "FAIL",
	}
	expectLikeLit(t, suite, map[string]string{"external": ""}, want)
	want["bash.test"] = "PASS"
	expectLikeLit(t, suite, map[string]string{"external": "0"}, want) // any string but the empty one is true
}

func TestLitSettings(t *testing.T) {
	expectLikeLit(t, files{
		"lit.cfg": litHeader + "config.excludes = ['skip']\nlit_config.parallelism_groups['alone'] = 1\n",

		"skip/lit.local.cfg": "raise Exception('not asked for')\n",
		"preamble/lit.local.cfg": "import lit.formats\n" +
			"config.test_format = lit.formats.ShTest(False, [('%x', 'y')], ['echo %x > %t'])\n",
		"preamble/a.test":    "RUN: grep y %t\n",
		"preamble/none.test": "\n",
		"deep/lit.local.cfg": "config.recursiveExpansionLimit = 3\n" +
			"config.substitutions += [('%a', 'true'), ('%b', '%a'), ('%loop', 'x%loop')]\n",
		"deep/a.test":         "RUN: %b\n",
		"deep/loop.test":      "RUN: echo %loop\n",
		"retry/lit.local.cfg": "config.test_retry_attempts = 1\n",
		"retry/a.test":        "RUN: echo >> %t && count 2 < %t\n",
		"alone/lit.local.cfg": "config.standalone_tests = True\nconfig.suffixes = config.excludes = []\n",
		"alone/a.test":        "RUN: false\n",
		"limit/lit.local.cfg": "config.available_features.add('gpu')\nconfig.limit_to_features.add('gpu')\n",
		"limit/in.test":       "REQUIRES: gpu\nRUN: true\n",
		"limit/out.test":      "RUN: true\n",
		"off/lit.local.cfg":   "config.unsupported = 'yes'\n",
		"off/a.test":          "no directive\n",
		"lax/lit.local.cfg":   "config.pipefail = False\n",
		"lax/a.test":          "RUN: false | true\n",
		"group/lit.local.cfg": "config.parallelism_group = 'alone'\n",
		"group/a.test":        "RUN: /bin/mkdir lock && sleep 0.1 && rmdir lock\n",
		"group/b.test":        "RUN: /bin/mkdir lock && sleep 0.1 && rmdir lock\n",
		"regex/lit.local.cfg": `from lit.TestingConfig import SubstituteCaptures
config.substitutions += [(r"%swap\((\w+),(?P<b>\w+)\)", SubstituteCaptures(r"\g<b>-\1")),
    (r"(?<![-.])\bcc\b", r"a\1$1"), ("^ *echo", "false")]
`,
		"regex/a.test":         "RUN: echo %swap(x,y) 'cc' -cc | FileCheck %s\nCHECK: y-x a\\1$1 -cc\n",
		"custom/lit.local.cfg": "import lit.formats\nconfig.test_format = lit.formats.ExecutableTest()\n",
		"custom/good.test":     "#!/bin/sh\nexit 0\n",
		"custom/bad.test":      "#!/bin/sh\nexit 1\n",
	}, nil, map[string]string{
		"preamble/a.test": "PASS", "preamble/none.test": "PASS", "deep/a.test": "PASS", "deep/loop.test": "UNRESOLVED",
		"retry/a.test": "FLAKYPASS", "limit/in.test": "PASS", "limit/out.test": "UNSUPPORTED",
		"off/a.test": "UNSUPPORTED",
		"lax/a.test": "PASS", "group/a.test": "PASS", "group/b.test": "PASS", "regex/a.test": "PASS",
		"custom/good.test": "PASS", "custom/bad.test": "FAIL",
	})
}

func TestSubclassOfShTestGoesToLit(t *testing.T) {
	needLit(t)
	dir := files{
		"lit.cfg": litHeader + `import lit.Test
class Upside(lit.formats.ShTest):
    def execute(self, test, lit_config):
        passed = super().execute(test, lit_config).code == lit.Test.PASS
        return lit.Test.Result(lit.Test.FAIL if passed else lit.Test.PASS, "turned over")
config.test_format = Upside()
`,
		"a.test": "RUN: false\n", "b.test": "RUN: true\n", "slow.test": "RUN: sleep 60\n",
		".lit_test_times.txt": "damaged\n\x00 1\n",
	}.write(t)
	if err := os.Symlink(".", filepath.Join(dir, "loop")); err != nil {
		t.Fatal(err)
	}
	got := run(t, dir, runner.RunOptions{Options: runner.Options{Timeout: 5 * time.Second}})
	expect(t, got, map[string]string{"a.test": "PASS", "b.test": "FAIL", "slow.test": "TIMEOUT"})
	if !strings.Contains(got["b.test"].Output, "turned over") {
		t.Errorf("lit's output is lost: %q", got["b.test"].Output)
	}
}

func TestSettingsThatLitCannotHold(t *testing.T) {
	needLit(t)
	dir := files{
		"lit.cfg": litHeader + `config.available_features.add(None)
config.environment["UNSET"] = None
config.substitutions += [("%none", None), ("%check", "/no/such/bin/FileCheck")]
lit_config.maxIndividualTestTime = 1
`,
		"a.test":    "RUN: not printenv UNSET\nRUN: echo %none | %check %s\nCHECK: None\n",
		"slow.test": "RUN: sleep 60\n",
	}.write(t)
	expect(t, run(t, dir, runner.RunOptions{}), map[string]string{"a.test": "PASS", "slow.test": "TIMEOUT"})
}

func TestLauncherMapsConfigurations(t *testing.T) {
	needLit(t)
	lit, _ := exec.LookPath("lit")
	launcher, err := os.ReadFile(lit)
	head, _, found := strings.Cut(string(launcher), "from lit.main import main")
	if err != nil || !found {
		t.Skip("lit is not a plain launcher")
	}
	dir := files{
		"src/lit.cfg.py": "lit_config.fatal('needs the site configuration')\n",
		"src/a.test":     "REQUIRES: site\nRUN: true\n",
		"build/lit.site.cfg.py": litHeader +
			"config.available_features.add('site')\n" +
			"config.test_source_root = os.path.join(os.path.dirname(__file__), '..', 'src')\n",
		"llvm-lit": head + `import os
here = os.path.dirname(os.path.abspath(__file__))
if __name__ == "__main__":
    from lit.main import main
    main({"config_map": {here + "/src/lit.cfg.py": here + "/build/lit.site.cfg.py"}})
`,
	}.write(t)
	opts := runner.RunOptions{Options: runner.Options{Paths: []string{filepath.Join(dir, "src")}}}
	if _, err := runner.Run(t.Context(), opts); err == nil {
		t.Error("a fatal configuration is no error")
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	expect(t, run(t, opts.Paths[0], opts), map[string]string{"a.test": "PASS"})
}
