package runner_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/litrun/litrun/runner"
)

var (
	cacheRounds = flag.Int("cache-rounds", 100, "rounds of random changes for TestCachedVerdictsArePlainOnes")
	cacheSeed   = flag.Uint64("cache-seed", 1, "the seed of its first suite")
)

// Each of these passes or fails by what it finds at DATA, at NAME in the folder DIR, or on PATH.
var randomCommands = []string{
	"cat DATA | FileCheck %s",
	"FileCheck %s < DATA",
	"FileCheck %s --input-file DATA",
	"not FileCheck %s --input-file DATA",
	"diff DATA DIR/NAME",
	"diff -r DIR %S/b",
	"cat DIR/* | FileCheck %s",
	"cat %S/*/NAME | FileCheck %s",
	"cd DIR && cat NAME | FileCheck %s",
	"echo %{readfile:DATA} | FileCheck %s",
	"cat DATA > %t && meddle && FileCheck %s < %t",
	"not cat DATA && meddle",
	"include DATA | FileCheck %s",
	"grep -q good DATA",
	"grep -rq good DIR/",
	"not test -e DATA",
	"test -x DATA",
	"test -L DIR",
	"ls DIR/ | count 2",
	"tool | FileCheck %s",
	"meddle && wrapper | FileCheck %s",
	"wrapper > %t && meddle && grep -q good %t",
	"sh -c 'cd $0 && cat ../a/NAME' DIR | FileCheck %s",
	"ln -s DATA %t && grep -q good %t",
	"cp DATA %t && FileCheck %s < %t",
	"echo %S | grep -q 'place[02468]'",
	"grep -H good DATA | grep -q 'place[02468]'",
	"not test -e once && touch once",
}

// A world is a checkout that changes at random.
type world struct {
	t        *testing.T
	random   *rand.Rand
	top      string
	cacheDir string
	place    int

	mu     sync.Mutex
	meddle func() // what the tool of that name does
	log    []string
}

func (w *world) root() string { return filepath.Join(w.top, fmt.Sprint("place", w.place)) }

func (w *world) pick(choices ...string) string { return choices[w.random.IntN(len(choices))] }
func (w *world) dir() string                   { return w.pick("a", "a", "b", "link", "a/sub") }
func (w *world) name() string                  { return w.pick("x", "x", "y") }
func (w *world) data() string                  { return w.dir() + "/" + w.name() }

func (w *world) test() string {
	command := w.pick(randomCommands...)
	fill := strings.NewReplacer("DATA", "%S/"+w.data(), "DIR", "%S/"+w.dir(), "NAME", w.name())
	return "RUN: " + fill.Replace(command) + "\nCHECK: good\n"
}

// write keeps the size and the time of a file where it can, as a careless copy does.
func (w *world) write(path, text string) {
	old, statErr := os.Stat(path)
	if os.WriteFile(path, []byte(text), 0o777) == nil && statErr == nil {
		_ = os.Chtimes(path, old.ModTime(), old.ModTime())
	}
}

// change makes one change. Many cannot be made in the state that others have left, which does no harm.
func (w *world) change() {
	w.mu.Lock()
	defer w.mu.Unlock()
	at := func(name string) string { return filepath.Join(w.root(), name) }
	word := w.pick("good", "good", "good", "evil")
	tool := at(w.pick("early/tool", "late/tool", "late/tool"))
	path, dir := at(w.data()), at(w.dir())
	kind := w.random.IntN(14)
	w.log = append(w.log, fmt.Sprintln(kind, word, tool, path, dir))
	switch kind {
	case 0, 1, 2, 3:
		w.write(path, word+"\n")
	case 4:
		_ = os.Remove(path)
	case 5:
		_ = os.Remove(path)
		_ = os.Symlink(w.pick("../", w.root()+"/")+w.data(), path)
	case 6:
		_ = os.Remove(at("link"))
		_ = os.Symlink(w.pick("a", "b", "a/sub", "nowhere"), at("link"))
	case 7:
		_ = os.Chmod(path, os.FileMode(0o644+0o111*w.random.IntN(2)))
	case 8:
		_ = os.Rename(at("a"), at("c"))
		_ = os.Rename(at("b"), at("a"))
		_ = os.Rename(at("c"), at("b"))
	case 9:
		_ = os.RemoveAll(dir)
		_ = os.MkdirAll(dir, 0o777)
	case 10:
		w.write(tool, "#!/bin/sh\necho "+word+"\n")
	case 11:
		w.write(tool, "#!/bin/sh\nexec cat \"${0%/*}/../"+w.data()+"\"\n")
	case 12:
		_ = os.Remove(at("early/tool"))
	case 13:
		w.write(at(fmt.Sprint(w.random.IntN(6), ".test")), w.test())
	}
}

// move copies the checkout, and leaves the old one as it is.
func (w *world) move() {
	old := w.root()
	w.place++
	if err := os.CopyFS(w.root(), os.DirFS(old)); err != nil {
		w.t.Fatal(err)
	}
}

func newWorld(t *testing.T, seed uint64, cacheDir string) *world {
	w := &world{t: t, random: rand.New(rand.NewPCG(seed, 0)), top: t.TempDir(), cacheDir: cacheDir}
	start := files{
		"config.toml": fmt.Sprintf("name = 'random%d'\nshell = %q\n", seed,
			w.pick("internal", "internal", "internal", "bash")) +
			"excludes = ['a', 'b', 'c', 'link']\n" +
			"tools = {meddle = 'embedded', include = 'embedded'}\n" +
			"environment.PATH = '%{suite-root}/early:%{suite-root}/late:/usr/bin:/bin'\n",
		"a/x": "good\n", "a/sub/x": "good\n", "b/x": "good\n", "b/y": "evil\n",
		"early/wrapper": "#!/bin/sh\nexec tool\n", "late/tool": "#!/bin/sh\necho good\n",
	}
	isBash := strings.Contains(start["config.toml"], "bash")
	if isBash { // bash cannot reach the tools of this process
		start["config.toml"] = strings.Replace(start["config.toml"], "tools =", "# tools =", 1)
		start["late/meddle"] = "#!/bin/sh\n"
		start["late/FileCheck"] = "#!/bin/sh\nexec grep -q good ${3:+\"$3\"}\n"
	}
	for i := range 6 {
		start[fmt.Sprint(i, ".test")] = w.test()
	}
	start.writeTo(t, w.root())
	return w
}

func (w *world) options(cached bool) runner.RunOptions {
	opts := runner.RunOptions{Cache: cached, NoTimings: true}
	opts.CacheDir, opts.Workers, opts.Timeout = w.cacheDir, 2, time.Minute
	meddle := w.meddle
	opts.Embedded = map[string]runner.Tool{
		"meddle": func(context.Context, []string, string, []string, io.Reader, io.Writer, io.Writer) int {
			if meddle != nil {
				var elsewhere sync.WaitGroup // so that it is not the test's own doing
				elsewhere.Go(meddle)
				elsewhere.Wait()
			}
			return 0
		},
		// It reads a file that no word names.
		"include": func(_ context.Context, args []string, _ string, _ []string, _ io.Reader, out, _ io.Writer) int {
			text, _ := os.ReadFile(filepath.Dir(args[0]) + "/x")
			_, _ = out.Write(text)
			return 0
		},
	}
	return opts
}

// disturbedRun fills the cache while files change under the tests.
func (w *world) disturbedRun() {
	delay := time.Duration(w.random.IntN(5000)) * time.Microsecond
	w.meddle = w.change
	opts := w.options(true)
	w.meddle = nil
	var background sync.WaitGroup
	background.Go(func() {
		time.Sleep(delay)
		w.change()
	})
	run(w.t, w.root(), opts)
	background.Wait()
}

func TestCachedVerdictsArePlainOnes(t *testing.T) {
	needObserving(t)
	const roundsPerSuite = 25
	hits, failures, cacheDir := 0, 0, t.TempDir()
	for suite := range uint64(max(1, *cacheRounds/roundsPerSuite)) {
		seed := *cacheSeed + suite
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			w := newWorld(t, seed, cacheDir)
			for round := range roundsPerSuite {
				w.change()
				switch w.random.IntN(12) {
				case 0, 1, 2:
					w.disturbedRun()
				case 3:
					w.move()
				}
				var cached, failed []string
				for name, r := range run(t, w.root(), w.options(true)) {
					if r.Cached {
						cached = append(cached, name)
					} else if r.Code != "PASS" {
						failed = append(failed, name)
					}
				}
				hits += len(cached)
				failures += len(failed)
				plain := w.options(false)
				plain.Filter = strings.Join(append(cached, "none"), "|")
				plain.AllowEmpty = true
				for name, r := range run(t, w.root(), plain) {
					if r.Code != "PASS" {
						t.Fatalf("round %d: %s is cached, and a plain run gives %s\n%s\nThe changes were:\n%s",
							round, name, r.Code, r.Output, strings.Join(w.log, ""))
					}
				}
				slices.Sort(failed)
				for _, name := range failed { // only a pass can go stale
					w.write(filepath.Join(w.root(), name), w.test())
				}
			}
		})
	}
	t.Logf("%d rounds: %d cached passes, %d failures", *cacheRounds, hits, failures)
	if hits < *cacheRounds || failures < *cacheRounds/10 {
		t.Error("that is too few of either to show anything")
	}
}
