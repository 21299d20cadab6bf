package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// newSuite writes a suite that both runners read, each through its own configuration.
func (b *bench) newSuite(name string) (dir string, err error) {
	dir = filepath.Join(b.work, name)
	return dir, errors.Join(os.Mkdir(dir, 0o777),
		os.WriteFile(filepath.Join(dir, "config.toml"), []byte("name = \"bench\"\ntools.llc = \"embedded\"\n"), 0o666),
		os.WriteFile(filepath.Join(dir, "lit.cfg"), []byte(`import lit.formats
config.name = "bench"
config.test_format = lit.formats.ShTest(False)
config.suffixes = [".ll", ".mir", ".test"]
config.excludes = ["Inputs"]
`), 0o666))
}

func (b *bench) lit(runs int, args ...string) (cost, error) {
	return measure(runs, append([]string{"lit", "-s", fmt.Sprint("-j", b.workers)}, args...)...)
}

func (b *bench) ours(runs int, args ...string) (cost, error) {
	return measure(runs, append([]string{
		b.litrun, "-s", fmt.Sprint("-j", b.workers), "--cache-dir", filepath.Join(b.work, "cache"),
	}, args...)...)
}

func (b *bench) echoSuite(n int) (string, error) {
	dir, err := b.newSuite(fmt.Sprint("echo", n))
	for i := 0; i < n && err == nil; i++ {
		text := fmt.Sprintf("# RUN: echo value %d | FileCheck %%s\n# CHECK: value %d\n", i, i)
		err = os.WriteFile(filepath.Join(dir, fmt.Sprintf("t%05d.test", i)), []byte(text), 0o666)
	}
	return dir, err
}

func (b *bench) oneTest() ([]comparison, error) {
	dir, err := b.echoSuite(1)
	theirs, litErr := b.lit(b.runs, dir)
	ours, ourErr := b.ours(4*b.runs, dir)
	return []comparison{{"One test, start to exit", "lit", theirs, ours, false}}, errors.Join(err, litErr, ourErr)
}

func (b *bench) manyTests() ([]comparison, error) {
	small, smallErr := b.echoSuite(2000)
	large, largeErr := b.echoSuite(20000)
	theirs, litErr := b.lit(1, small)
	ours, ourErr := b.ours(b.runs, small)
	cached, cachedErr := b.ours(b.runs+1, small, "--cache") // the first run is the slowest
	scaled, scaledErr := b.ours(b.runs, large)
	return []comparison{
		{"2,000 tests of `echo \\| FileCheck`", "lit", theirs, ours, false},
		{"The same, a second run with `--cache`", "litrun without it", ours, cached, true},
		{"20,000 such tests", "litrun on 2,000", ours, scaled, true},
	}, errors.Join(smallErr, largeErr, litErr, ourErr, cachedErr, scaledErr)
}

// corpusSuite returns a suite around a copy of LLVM's tests, whose own configuration would need a build of LLVM.
func (b *bench) corpusSuite(name string) (string, error) {
	dir, err := b.newSuite(name)
	if err == nil {
		err = os.CopyFS(filepath.Join(dir, "tests"), os.DirFS(b.corpus))
	}
	_ = os.Remove(filepath.Join(dir, "tests", "lit.local.cfg")) // there may be none
	return dir, err
}

// A record is a test in a JSON report.
type record struct{ Code, File, Output string }

// survey runs litrun without timing it, and returns its results.
func (b *bench) survey(args ...string) ([]record, error) {
	path := filepath.Join(b.work, "report.json")
	if _, err := b.ours(1, append(args, "-q", "--ignore-fail", "-o", path)...); err != nil {
		return nil, err
	}
	var report struct{ Tests []record }
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	return report.Tests, err
}

func (b *bench) embedded() ([]comparison, error) {
	dir, err := b.corpusSuite("embedded")
	if err != nil {
		return nil, err
	}
	tests, err := b.survey(dir)
	passed := 0
	for _, t := range tests {
		if t.Code == "PASS" {
			passed++
		} else {
			err = errors.Join(err, os.Remove(t.File))
		}
	}
	if err != nil {
		return nil, err
	}
	theirs, litErr := b.lit(1, dir)
	ours, ourErr := b.ours(b.runs, dir)
	work := fmt.Sprintf("The %d of %d tests that the embedded backend passes", passed, len(tests))
	return []comparison{{work, "lit with llc", theirs, ours, false}}, errors.Join(litErr, ourErr)
}

func (b *bench) realLLC() ([]comparison, error) {
	dir, err := b.corpusSuite("real")
	if err != nil {
		return nil, err
	}
	// This run fills the cache and the timings, and its transcripts list the llc commands.
	tests, err := b.survey(dir, "--tool", "llc=llc", "--cache")
	if err != nil {
		return nil, err
	}
	bare, bareErr := b.bareCommands(tests)
	ours, ourErr := b.ours(1, dir, "--tool", "llc=llc")
	theirs, litErr := b.lit(1, dir)
	cached, cachedErr := b.ours(b.runs, dir, "--tool", "llc=llc", "--cache")
	work := fmt.Sprintf("All %d tests on the real llc", len(tests))
	return []comparison{
		{work, "the bare llc commands", bare, ours, true},
		{work, "lit", theirs, ours, true},
		{work + ", second run with `--cache`", "lit", theirs, cached, false},
	}, errors.Join(bareErr, ourErr, litErr, cachedErr)
}

// bareCommands runs just the llc commands of the tests, with no shell, and discards their output.
// A command without a file among its arguments gets its test as input.
func (b *bench) bareCommands(tests []record) (total cost, err error) {
	var group errgroup.Group
	var mu sync.Mutex
	group.SetLimit(b.workers)
	start := time.Now()
	for _, t := range tests {
		for line := range strings.Lines(t.Output) {
			args := strings.Fields(strings.ReplaceAll(line, "'", ""))
			at := slices.Index(args, "llc")
			if !strings.HasPrefix(line, "# executed command: ") || at < 0 {
				continue
			}
			group.Go(func() error {
				input, err := os.Open(t.File)
				if err != nil {
					return err
				}
				cmd := exec.Command("llc", args[at+1:]...)
				cmd.Stdin, cmd.Dir = input, b.work
				if err := cmd.Run(); cmd.ProcessState == nil { // some tests expect llc to fail
					return err
				}
				mu.Lock()
				defer mu.Unlock()
				c := costOf(cmd.ProcessState)
				total.cpu, total.memory = total.cpu+c.cpu, max(total.memory, c.memory)
				return input.Close()
			})
		}
	}
	err = group.Wait()
	total.wall = time.Since(start)
	return total, err
}
