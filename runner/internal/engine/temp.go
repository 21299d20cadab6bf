package engine

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/runner/internal/shell"
)

// scratch is the run's own temporary folder, which is TMPDIR to the tests. It is made when a program first starts.
type scratch struct {
	path     string
	preserve bool // the tests keep the user's TMPDIR
	create   func() error
	created  bool
}

var tempVariables = []string{"TMPDIR", "TMP", "TEMP", "TEMPDIR"}

func (s *scratch) init() {
	s.path, _ = filepath.Abs(filepath.Join(os.TempDir(), "litrun-"+rand.Text()[:10]))
	_, s.preserve = os.LookupEnv("LIT_PRESERVES_TMP")
	s.create = sync.OnceValue(func() error {
		err := os.Mkdir(s.path, 0o700)
		s.created = err == nil
		return err
	})
}

func (s *scratch) remove() {
	if s.created {
		_ = shell.RemoveAll(s.path) // what stays is in the system's temporary folder
	}
}

// environment returns all the variables that t starts with.
func (e *Engine) environment(t *Test) []string {
	env := make([]string, 0, len(t.Config.Env)+len(tempVariables)+1)
	for _, entry := range t.Config.Env {
		name, _, _ := strings.Cut(entry, "=")
		if name != "LIT_CURRENT_TESTCASE" && (e.scratch.preserve || !slices.Contains(tempVariables, name)) {
			env = append(env, entry)
		}
	}
	if !e.scratch.preserve {
		for _, name := range tempVariables {
			env = append(env, name+"="+e.scratch.path)
		}
	}
	return append(env, "LIT_CURRENT_TESTCASE="+t.Name)
}

// A tempFolder is an Output folder. It is made and listed once, as doing so for each test would be quadratic.
type tempFolder struct {
	once  sync.Once
	err   error
	names []string // what earlier runs left, sorted
	used  sync.Map // the tests that have run here since the listing
}

// prepareTemp makes the folders of p and clears the %t* files that it left before.
func (e *Engine) prepareTemp(p *Plan) error {
	dir, base := filepath.Split(p.TempBase)
	entry, ok := e.folders.Load(dir)
	if !ok {
		entry, _ = e.folders.LoadOrStore(dir, new(tempFolder))
	}
	folder := entry.(*tempFolder)
	folder.once.Do(func() {
		folder.err = os.MkdirAll(dir, 0o777)
		folder.names = sortedNames(dir)
	})
	if folder.err != nil || !p.UsesTemp() {
		return folder.err
	}
	names := folder.names
	if _, again := folder.used.LoadOrStore(base, true); again {
		names = sortedNames(dir)
	}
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

func sortedNames(dir string) []string {
	entries, _ := os.ReadDir(dir) // a folder that cannot be read fails the tests that use it
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
