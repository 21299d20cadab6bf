package engine

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/litrun/litrun/internal/plainfile"
	"github.com/litrun/litrun/runner/internal/process"
	"github.com/litrun/litrun/runner/internal/shell"
)

// scratch is the run's own temporary folder, which is TMPDIR to the tests. It is made when a program first starts.
type scratch struct {
	path     string
	preserve bool     // the tests keep the user's TMPDIR
	env      []string // what they get otherwise
	create   func() error
	unguard  func() // set once the folder is made
}

var tempVariables = []string{"TMPDIR", "TMP", "TEMP", "TEMPDIR"}

func (s *scratch) init() {
	s.path, _ = filepath.Abs(filepath.Join(os.TempDir(), "litrun-"+rand.Text()[:10]))
	_, s.preserve = os.LookupEnv("LIT_PRESERVES_TMP")
	if !s.preserve {
		for _, name := range tempVariables {
			s.env = append(s.env, name+"="+s.path)
		}
	}
	s.create = sync.OnceValue(func() error {
		err := os.Mkdir(s.path, 0o700)
		if err == nil {
			s.unguard = process.GuardFolder(s.path)
		}
		return err
	})
}

func (s *scratch) remove() {
	if s.unguard != nil {
		_ = shell.RemoveAll(s.path) // what stays is in the system's temporary folder
		s.unguard()
	}
}

// Scratch returns the run's temporary folder, which may not have been made.
func (e *Engine) Scratch() string { return e.scratch.path }

// Overrides reports whether tests get another value than this entry of their configuration's environment gives.
func (e *Engine) Overrides(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return name == "LIT_CURRENT_TESTCASE" || !e.scratch.preserve && slices.Contains(tempVariables, name)
}

// environment returns all the variables that t starts with.
func (e *Engine) environment(t *Test) []string {
	shared := t.folder.env()
	return append(append(make([]string, 0, len(shared)+1), shared...), "LIT_CURRENT_TESTCASE="+t.Name)
}

// A tempFolder is an Output folder. Listing it for each test would be quadratic, so that is done once. A test's lock
// file tells whether it has run since, in this run or another.
type tempFolder struct {
	made   atomic.Bool
	mu     sync.Mutex
	listed time.Time
	names  []string // sorted
}

// tempFolder makes the folders of p.
func (e *Engine) tempFolder(p *Plan) (*tempFolder, error) {
	dir, _ := filepath.Split(p.TempBase)
	entry, ok := e.folders.Load(dir)
	if !ok {
		entry, _ = e.folders.LoadOrStore(dir, new(tempFolder))
	}
	folder := entry.(*tempFolder)
	if !folder.made.Load() {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return nil, err
		}
		folder.made.Store(true)
	}
	return folder, nil
}

// namesFor returns the names in the folder, as of some time after the test p last ran.
func (f *tempFolder) namesFor(p *Plan, lastRun time.Time) ([]string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.listed.IsZero() || !lastRun.Before(f.listed) {
		start := time.Now()
		entries, err := os.ReadDir(filepath.Dir(p.TempBase))
		if plainfile.IsShortage(err) { // otherwise, a folder that cannot be read fails the tests that use it
			return nil, err
		}
		f.listed, f.names = start, make([]string, len(entries))
		for i, entry := range entries {
			f.names[i] = entry.Name()
		}
	}
	return f.names, nil
}

// clearTemp removes the %t* files that p left before.
func (e *Engine) clearTemp(p *Plan, lastRun time.Time) error {
	folder, err := e.tempFolder(p)
	if err != nil || !p.UsesTemp() {
		return err
	}
	names, err := folder.namesFor(p, lastRun)
	if err != nil {
		return err
	}
	dir, base := filepath.Split(p.TempBase)
	prefix := base + ".tmp"
	for i, _ := slices.BinarySearch(names, prefix); i < len(names) && strings.HasPrefix(names[i], prefix); i++ {
		// a.ll.tmp.ll.tmp is the file of the test a.ll.tmp.ll, if there is such a test.
		if end := strings.LastIndex(names[i], ".tmp"); end > len(base) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(p.Test.File()), names[i][:end])); err == nil {
				continue
			}
		}
		if err := shell.RemoveAll(filepath.Join(dir, names[i])); err != nil {
			return err
		}
	}
	return nil
}
