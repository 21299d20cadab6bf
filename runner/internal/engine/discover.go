package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/internal/plainfile"
	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/litconfig"
	"github.com/litrun/litrun/runner/internal/script"
)

// A Test is a file, on one subtarget if it uses %{subtarget}.
type Test struct {
	Config    *config.Config
	Path      string            // within the suite, with slashes
	Subtarget *config.Subtarget // or nil
	Name      string            // "suite :: path [subtarget]"
	Index     int               // among those that Discover has returned with it

	file   string
	folder *folder
	group  chan struct{} // the places in its parallelism group
}

const separator = string(filepath.Separator)

// A folder is what the tests of one folder have in common.
type folder struct {
	config *config.Config
	path   string          // within the suite: empty, or with a slash at its end
	source string          // its full path, with a separator at its end
	work   string          // where commands start
	temp   string          // where %t is
	env    func() []string // all variables but a test's name
}

func (w *walker) folderOf(c *config.Config, dir string) *folder {
	if f := w.last; f != nil && f.config == c && f.path == dir {
		return f
	}
	withSeparator := func(dir string) string { return strings.TrimSuffix(dir, separator) + separator }
	e, work := w.engine, filepath.Join(c.Suite.ExecRoot, dir)
	w.last = &folder{
		config: c,
		path:   dir,
		source: withSeparator(filepath.Join(c.Suite.SourceRoot, dir)),
		work:   work,
		temp:   withSeparator(work) + "Output",
		env: sync.OnceValue(func() []string {
			return append(slices.DeleteFunc(slices.Clone(c.Env), e.Overrides), e.scratch.env...)
		}),
	}
	return w.last
}

func (f *folder) newTest(name string, subtarget *config.Subtarget) *Test {
	t := &Test{Config: f.config, Subtarget: subtarget, file: f.source + name, folder: f}
	t.Name = f.config.Suite.Name + " :: " + f.path + name
	t.Path = t.Key()
	if subtarget != nil {
		t.Name += " [" + subtarget.Name + "]"
	}
	return t
}

// File returns the full path of the test's file.
func (t *Test) File() string { return t.file }

// Key returns the test's name within its suite.
func (t *Test) Key() string { return t.Name[len(t.Config.Suite.Name)+len(" :: "):] }

// Features returns the features that are available to the test.
func (t *Test) Features() []string {
	if t.Subtarget == nil {
		return t.Config.Features
	}
	return append(slices.Clip(t.Config.Features), t.Subtarget.Name)
}

// Discover returns the tests under paths, each once, in the order of their names.
// With no paths it takes those of the suite that holds the current folder.
func (e *Engine) Discover(ctx context.Context, paths []string) ([]*Test, error) {
	if len(paths) == 0 {
		var err error
		if paths, err = e.defaultPaths(); err != nil {
			return nil, err
		}
	}
	w := walker{engine: e}
	request := e.opts.Lit
	for _, given := range paths {
		full, err := filepath.Abs(given)
		if err != nil {
			return nil, err
		}
		c, isLit, err := e.suiteOf(full)
		switch {
		case err != nil:
		case isLit:
			request.Paths = append(request.Paths, given)
		case c != nil:
			err = w.addInput(c, given, full)
		case e.opts.Loose:
			err = w.addInput(config.Loader{
				CacheDir: e.opts.Lit.CacheDir, SearchPath: e.opts.Lit.SearchPath,
			}.Default(full), given, full)
		default:
			if _, err = os.Stat(given); err == nil {
				err = fmt.Errorf("%s is in no suite: there is no config.toml or lit configuration in or above "+
					"it (`litrun init` writes one)", given)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	if len(request.Paths) > 0 {
		if err := w.addLit(ctx, request); err != nil {
			return nil, err
		}
	}
	order := func(a, b *Test) int {
		if a.Name != b.Name {
			return strings.Compare(a.Name, b.Name)
		}
		return strings.Compare(a.Config.Suite.ExecRoot, b.Config.Suite.ExecRoot)
	}
	slices.SortFunc(w.tests, order)
	tests := slices.CompactFunc(w.tests, func(a, b *Test) bool { return order(a, b) == 0 })
	for i, t := range tests {
		t.Index = i
	}
	return tests, nil
}

func (e *Engine) defaultPaths() (paths []string, err error) {
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	c, _, err := e.suiteOf(cwd)
	if c == nil {
		return []string{"."}, err
	}
	for _, p := range c.Suite.Paths {
		if !filepath.IsAbs(p) {
			p = filepath.Join(c.Suite.SourceRoot, p)
		}
		paths = append(paths, p)
	}
	return paths, nil
}

// suiteOf returns the nearest config.toml above path, or says that a lit configuration is in charge.
// Naming a prefix for lit's configurations prefers them.
func (e *Engine) suiteOf(path string) (c *config.Config, isLit bool, err error) {
	hasLit := func() bool {
		for dir := path; !litconfig.Exists(dir, e.opts.Lit.Prefix); dir = filepath.Dir(dir) {
			if dir == filepath.Dir(dir) {
				return false
			}
		}
		return true
	}
	if e.opts.Lit.Prefix != "" && hasLit() {
		return nil, true, nil
	}
	c, err = e.nearestConfig(path)
	return c, c == nil && err == nil && hasLit(), err
}

func (e *Engine) nearestConfig(dir string) (*config.Config, error) {
	c, known := e.configs[dir]
	if known {
		return c, nil
	}
	c, err := config.Loader{CacheDir: e.opts.Lit.CacheDir, SearchPath: e.opts.Lit.SearchPath}.Load(dir)
	if c != nil {
		err = e.checkTools(c)
	} else if parent := filepath.Dir(dir); err == nil && parent != dir {
		c, err = e.nearestConfig(parent)
	}
	if err != nil {
		return nil, err
	}
	e.configs[dir] = c
	return c, nil
}

// A walker gathers tests.
type walker struct {
	engine  *Engine
	tests   []*Test
	last    *folder       // that of the latest test
	entered []fs.FileInfo // the folders that lead to the current one
}

func (w *walker) addLit(ctx context.Context, request litconfig.Request) error {
	found, release, err := request.Discover(ctx, w.engine.opts.Messages)
	if err != nil {
		return err
	}
	w.engine.releases = append(w.engine.releases, release)
	w.engine.foreign.Request = request
	groups := map[string]chan struct{}{}
	for _, f := range found {
		dir, name := path.Split(f.Path)
		t := w.folderOf(f.Config, dir).newTest(name, nil)
		w.engine.opts.Coverage = w.engine.opts.Coverage || f.Config.Coverage // lit has one setting for all suites
		if f.Limit > 0 {
			if groups[f.Group] == nil {
				groups[f.Group] = make(chan struct{}, f.Limit)
			}
			t.group = groups[f.Group]
		}
		w.tests = append(w.tests, t)
	}
	return nil
}

func (w *walker) addInput(c *config.Config, given, full string) error {
	info, err := os.Stat(given)
	if err != nil {
		return err
	}
	rel, err := filepath.Rel(c.Suite.SourceRoot, full)
	if err != nil {
		return err
	}
	before := len(w.tests)
	if info.IsDir() {
		err = w.addFolder(c, filepath.ToSlash(rel))
	} else {
		dir, name := path.Split(filepath.ToSlash(rel))
		w.addFile(c, dir, name)
	}
	if err == nil && len(w.tests) == before {
		fmt.Fprintf(w.engine.opts.Messages, "litrun: warning: input '%s' contained no tests (the suffixes are %s)\n",
			given, strings.Join(c.Suffixes, " "))
	}
	return err
}

func (w *walker) addFolder(c *config.Config, rel string) error {
	dir := filepath.Join(c.Suite.SourceRoot, rel)
	info, err := os.Stat(dir)
	if err != nil || slices.ContainsFunc(w.entered, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }) {
		return err
	}
	w.entered = append(w.entered, info)
	defer func() { w.entered = w.entered[:len(w.entered)-1] }()
	nearest, err := w.engine.nearestConfig(dir)
	if err != nil {
		return err
	}
	if nearest != c && nearest != nil {
		c, rel = nearest, "."
	}
	within := strings.TrimPrefix(rel+"/", "./")
	entries, err := os.ReadDir(dir)
	w.tests = slices.Grow(w.tests, len(entries))
	for _, entry := range entries {
		name, kind := entry.Name(), entry.Type()
		if kind&fs.ModeSymlink != 0 {
			// A broken link stays a file, so that a test that has gone missing is reported.
			kind = 0
			if target, err := os.Stat(filepath.Join(dir, name)); err == nil {
				kind = target.Mode()
			}
		}
		switch {
		case kind.IsRegular():
			w.addFile(c, within, name)
		case kind.IsDir() && name != "Output" && name != ".git" && name != ".svn" && !slices.Contains(c.Excludes, name):
			err = errors.Join(err, w.addFolder(c, path.Join(rel, name)))
		}
	}
	return err
}

func (w *walker) addFile(c *config.Config, dir, name string) {
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	if name[0] == '.' || slices.Contains(c.Excludes, name) || !slices.ContainsFunc(c.Suffixes, hasSuffix) {
		return
	}
	f := w.folderOf(c, dir)
	t := f.newTest(name, nil)
	if len(c.Subtargets) == 0 || !usesSubtarget(t) {
		w.tests = append(w.tests, t)
		return
	}
	for i := range c.Subtargets {
		w.tests = append(w.tests, f.newTest(name, &c.Subtargets[i]))
	}
}

// usesSubtarget reports whether a directive of t mentions a subtarget, itself or through a substitution.
// A test that cannot be read runs once, to say so.
func usesSubtarget(t *Test) bool {
	src, err := plainfile.Read(t.File())
	if err != nil {
		return false
	}
	s, err := script.Parse(src)
	if err != nil {
		return false
	}
	keys := []string{config.SubtargetKey, config.PrefixesKey}
	mentions := func(text string) bool {
		text = strings.ReplaceAll(text, "%%", "")
		return slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(text, key) })
	}
	for _, sub := range slices.Backward(t.Config.Substitutions) {
		if mentions(sub.Value) {
			keys = append(keys, sub.Key)
		}
	}
	return slices.ContainsFunc(s.Steps, func(step script.Step) bool { return mentions(step.Text) })
}
