package cache

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/shell"
)

// A Key sums up what a test depends on: its commands and environment, and every file, folder and program that
// any part of a word could name. Taking in too much costs a run; too little would pass a test unchecked.
type Key struct {
	Sum string
	Err error // something could not be read, so an equal Sum proves nothing

	files []*file
}

// Current reports whether the files still look as they did when the key was made.
func (k Key) Current() bool {
	return !slices.ContainsFunc(k.files, func(f *file) bool {
		now, err := os.Stat(f.path)
		return err != nil || !now.IsDir() && (now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime()))
	})
}

// Folders returns the folders in which a change can change the key. One may come more than once.
func (k Key) Folders() []string {
	var dirs []string
	for _, f := range k.files {
		if f.info.IsDir() {
			dirs = append(dirs, f.path)
		} else {
			dirs = append(dirs, filepath.Dir(f.path), filepath.Dir(f.real))
		}
	}
	return dirs
}

// Keys makes keys. It reads each file once, so it serves one run. It is safe for concurrent use.
type Keys struct {
	engine    *engine.Engine
	files     memo[string, *file]
	programs  memo[[2]string, string] // by name and PATH
	libraries memo[[2]string, libraries]
}

// NewKeys returns the Keys for tests that e runs.
func NewKeys(e *engine.Engine) *Keys { return &Keys{engine: e} }

// A builder gathers one key.
type builder struct {
	*Keys
	plan *engine.Plan
	path string   // the test's PATH
	dirs []string // those from which the test may take a relative name
	seen map[string]bool
	hash hash.Hash
	key  Key
}

// Of returns the key of p.
func (k *Keys) Of(p *engine.Plan) Key {
	c := p.Test.Config
	b := &builder{Keys: k, plan: p, dirs: []string{p.Dir}, seen: map[string]bool{}, hash: sha256.New()}
	b.path, _ = shell.LookupEnv(c.Env, "PATH")
	fmt.Fprintf(b.hash, "%q %v %v %v %q %v %v\n", c.Env, p.Bash, c.Pipefail, k.engine.TimeLimit(p), p.Unsupported,
		p.XFail, p.Err)

	self, err := os.Executable()
	b.key.Err = err
	b.addFile(self, false) // the shell, the built-in tools and the embedded ones
	b.addFile(p.Test.File(), false)
	for dir := p.Test.Path; dir != "."; {
		dir = filepath.Dir(dir)
		b.addTree(filepath.Join(c.Suite.SourceRoot, dir, "Inputs"))
	}
	if p.Bash {
		b.addProgram("bash")
	}
	for _, line := range p.Lines {
		fmt.Fprintf(b.hash, "%q\n", line.Text)
		if line.List == nil {
			b.addWord(line.Text)
		}
		for _, item := range line.List {
			for _, command := range item.Pipeline {
				for _, word := range command.Words {
					b.addWord(word.Text)
				}
				for _, r := range command.Redirects {
					b.addWord(r.Target.Text)
				}
			}
		}
	}
	b.key.Sum = fmt.Sprintf("%x", b.hash.Sum(nil))
	return b.key
}

func within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// pieces splits a word that may hold names among other things: --input=a.txt, @args, or a script for sh -c.
func pieces(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("=,:;|&<>(){}'\"`@", r)
	})
}

func (b *builder) addWord(word string) {
	_, value, _ := strings.Cut(word, "=") // it may be a path with spaces
	for _, name := range append(pieces(word), word, value, strings.TrimPrefix(word, "@")) {
		if i := strings.IndexByte(name, '/'); i > 0 && name[0] == '-' {
			name = name[i:] // -I/usr/include
		}
		if name == "" || name[0] == '-' {
			continue
		}
		b.addProgram(name)
		for _, dir := range b.dirs {
			path := filepath.Join(dir, name)
			if filepath.IsAbs(name) {
				path = filepath.Clean(name)
			}
			b.addPath(path)
			if strings.ContainsAny(name, "*?") {
				matches, _ := filepath.Glob(path) // a malformed pattern names nothing
				for _, match := range matches {
					b.addPath(match)
				}
			}
		}
	}
}

func (b *builder) addProgram(name string) {
	choice := b.engine.Choice(b.plan.Test.Config, nil, name)
	if choice != "" {
		fmt.Fprintf(b.hash, "%q is %q\n", name, choice)
	}
	if choice == config.Embedded && !b.plan.Bash || choice == "" && filepath.Base(name) != name {
		return
	}
	if choice != config.Embedded {
		name = cmp.Or(choice, name)
	}
	path := b.programs.get([2]string{name, b.path}, func() string { return shell.LookPath(name, "", b.path) })
	if path != "" {
		b.addFile(path, true)
	}
}

func (b *builder) addPath(path string) {
	f := b.file(path)
	switch suite := b.plan.Test.Config.Suite; {
	case f == nil || within(path, filepath.Dir(b.plan.TempBase)):
	case !f.info.IsDir():
		b.addFile(path, true)
	case slices.Contains(b.dirs[1:], path):
	case within(path, suite.SourceRoot):
		b.dirs = append(b.dirs, path)
		b.addTree(path)
	case !within(path, suite.ExecRoot) && path != filepath.Dir(path):
		// A folder elsewhere may be huge, so only the sizes and times of its own files count.
		b.dirs = append(b.dirs, path)
		b.add(f, f.listing)
	}
}

func (b *builder) add(f *file, digest func() (string, error)) {
	sum, err := digest()
	fmt.Fprintf(b.hash, "%q %s\n", f.path, sum)
	b.key.files, b.key.Err = append(b.key.files, f), cmp.Or(b.key.Err, err)
}

// IsByproduct reports whether a name in a source tree is that of something that no test reads.
func IsByproduct(name string) bool {
	return name == "Output" || name == ".git" || name == "__pycache__" || strings.Contains(name, ".lit_test_times.txt")
}

// addTree adds all that is in a folder, but for what runs leave there.
func (b *builder) addTree(dir string) {
	f := b.file(dir)
	if f == nil || !f.info.IsDir() || b.seen[f.real] {
		return
	}
	b.seen[f.real] = true
	names, err := f.names()
	b.add(f, func() (string, error) { return "folder", err })
	for _, name := range names {
		if !IsByproduct(name) {
			b.addTree(filepath.Join(dir, name))
			b.addFile(filepath.Join(dir, name), false)
		}
	}
}

// addFile adds a regular file and, if it may be run, its libraries or the programs that its script names.
func (b *builder) addFile(path string, mayRun bool) {
	f := b.file(path)
	if f == nil || f.info.IsDir() {
		return
	}
	if !b.seen[path] {
		b.seen[path] = true
		b.add(f, func() (string, error) { return f.content().digest, f.content().err })
	}
	if !mayRun || b.seen["run "+path] {
		return
	}
	b.seen["run "+path] = true
	for _, word := range f.content().scriptWords {
		if filepath.IsAbs(word) {
			b.addFile(word, true)
		} else {
			b.addProgram(word)
		}
	}
	if f.content().binary {
		env := b.plan.Test.Config.Env
		found := b.libraries.get([2]string{path, loaderSettings(env)}, func() libraries {
			return findLibraries(f.real, env)
		})
		b.key.Err = cmp.Or(b.key.Err, found.err)
		for _, library := range found.paths {
			b.addFile(library, false)
		}
	}
}
