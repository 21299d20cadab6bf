package cache

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/litrun/litrun/internal/plainfile"
	"github.com/litrun/litrun/runner/internal/config"
	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/observe"
	"github.com/litrun/litrun/runner/internal/shell"
)

// A guesser notes every file, folder and program that any part of a test's words could name.
// Taking in too much costs a run; too little would pass a test unchecked.
type guesser struct {
	*Cache
	plan  *engine.Plan
	trace *observe.Trace
	path  string   // the test's PATH
	dirs  []string // those from which the test may take a relative name
	named []string // the files that it names, for what they include
	seen  map[string]bool

	// The test's own folders may have any characters in their names, so they are masked while words are split.
	mask, unmask, unmaskGlob *strings.Replacer
}

func (c *Cache) guess(p *engine.Plan, trace *observe.Trace) {
	g := &guesser{Cache: c, plan: p, trace: trace, dirs: []string{p.Dir}, seen: map[string]bool{}}
	suite := p.Test.Config.Suite
	g.path, _ = shell.LookupEnv(p.Test.Config.Env, "PATH")
	var mask, unmask, unmaskGlob []string
	for i, dir := range []string{filepath.Dir(p.Test.File()), p.Dir, suite.SourceRoot, suite.ExecRoot} {
		mark := fmt.Sprintf("\x00%d\x00", i)
		mask = append(mask, dir, mark, filepath.ToSlash(dir), mark)
		unmask, unmaskGlob = append(unmask, mark, dir), append(unmaskGlob, mark, shell.EscapeGlob(dir))
	}
	g.mask, g.unmask = strings.NewReplacer(mask...), strings.NewReplacer(unmask...)
	g.unmaskGlob = strings.NewReplacer(unmaskGlob...)

	for dir := p.Test.Path; dir != "."; {
		dir = filepath.Dir(dir)
		g.addTree(filepath.Join(suite.SourceRoot, dir, "Inputs"), true)
	}
	if p.Bash {
		g.addProgram("bash")
	}
	for _, line := range p.Lines {
		if line.List == nil || p.Bash {
			g.addWord(line.Text)
		}
		for _, item := range line.List {
			for _, command := range item.Pipeline {
				for _, word := range command.Words {
					g.addWord(word.Text)
				}
				for _, r := range command.Redirects {
					g.addWord(r.Target.Text)
				}
			}
		}
	}
	for _, file := range g.named {
		g.addIncludes(file)
	}
}

func (g *guesser) once(kind, path string) bool {
	seen := g.seen[kind+path]
	g.seen[kind+path] = true
	return !seen
}

// pieces splits a word that may hold names among other things: --input=a.txt, @args, or a script for sh -c.
func pieces(text string) []string {
	names := strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("=,:;|&<>(){}'\"`@", r)
	})
	unquoted := strings.NewReplacer(`'`, "", `"`, "").Replace(text)
	return slices.Concat(names, strings.Fields(unquoted), strings.Split(text, `'`), strings.Split(text, `"`))
}

// join does not clean the path: after a link, ".." leads elsewhere.
func join(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return dir + string(filepath.Separator) + name
}

func (g *guesser) addWord(word string) {
	word = g.mask.Replace(word)
	_, value, _ := strings.Cut(word, "=") // it may be a path with spaces
	for _, masked := range append(pieces(word), word, value, strings.TrimPrefix(word, "@")) {
		if i := strings.IndexAny(masked, "/\x00"); i > 0 && masked[0] == '-' {
			masked = masked[i:] // -I/usr/include
		}
		if masked == "" || masked[0] == '-' {
			continue
		}
		name := g.unmask.Replace(masked)
		g.addProgram(name)
		for _, dir := range g.dirs {
			g.addPath(join(dir, name))
			if strings.ContainsAny(masked, "*?[") {
				pattern := strings.ReplaceAll(g.unmaskGlob.Replace(masked), "[!", "[^")
				for _, match := range g.trace.Glob(join(shell.EscapeGlob(dir), pattern)) {
					g.addPath(match)
				}
			}
		}
	}
}

func (g *guesser) addProgram(name string) {
	choice := g.engine.Choice(g.plan.Test.Config, nil, name)
	switch {
	case choice == config.Embedded && !g.plan.Bash, choice == "" && filepath.Base(name) != name:
		return
	case choice != config.Embedded:
		name = cmp.Or(choice, name)
	}
	if g.once("program", name) {
		if path := shell.FindProgram(g.trace, name, "", g.path); path != "" {
			g.addFile(path)
		}
	}
}

func (g *guesser) addPath(path string) {
	if !g.once("path", path) {
		return
	}
	g.trace.Note(observe.Probe, path)
	info, err := os.Stat(path)
	clean, suite := filepath.Clean(path), g.plan.Test.Config.Suite
	switch {
	case err != nil || observe.Within(clean, filepath.Dir(g.plan.TempBase)):
	case info.Mode().IsRegular():
		g.named = append(g.named, path)
		g.addFile(path)
	case !info.IsDir() || clean == filepath.Dir(clean):
	case observe.Within(clean, suite.SourceRoot), observe.Within(clean, suite.ExecRoot) && clean != g.plan.Dir:
		g.dirs = append(g.dirs, path)
		g.addTree(path, strings.Contains(clean, "Inputs"))
	case clean != g.plan.Dir:
		// A folder elsewhere may be huge, so only its own files count.
		g.dirs = append(g.dirs, path)
		g.trace.Note(observe.List, path)
		entries, _ := os.ReadDir(path) // the trace knows if that fails
		for _, entry := range entries {
			g.trace.Note(observe.Stat, join(path, entry.Name()))
		}
	}
}

// IsByproduct reports whether a name in a source tree is that of something that runs and other programs leave there.
func IsByproduct(name string) bool {
	return name == "Output" || name == ".git" || name == "__pycache__" || strings.Contains(name, ".lit_test_times.txt")
}

// addTree adds all that is in a folder; unless whole, but for what runs leave there.
func (g *guesser) addTree(dir string, whole bool) {
	g.trace.Note(observe.List, dir)
	real, err := filepath.EvalSymlinks(dir)
	if err != nil || !g.once("tree", real) {
		return
	}
	entries, _ := os.ReadDir(dir) // the trace knows if that fails
	for _, entry := range entries {
		name, path := entry.Name(), join(dir, entry.Name())
		isTemp := name == "Output" && observe.Within(dir, g.plan.Test.Config.Suite.ExecRoot)
		if !whole && (isTemp || name != "Output" && IsByproduct(name)) {
			continue
		}
		g.trace.Note(observe.Probe, path)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			g.addTree(path, whole || name == "Inputs")
		} else if err == nil && info.Mode().IsRegular() {
			g.trace.Note(observe.Read, path)
		}
	}
}

// maxScript is how much of a script is searched for the programs that it runs, and maxSource of a file for includes.
const (
	maxScript = 16 << 10
	maxSource = 1 << 20
)

// The first bytes of ELF, Mach-O and PE files.
var binaryMagic = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "MZ"}

func isBinary(head []byte) bool {
	return slices.ContainsFunc(binaryMagic, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
}

func readHead(path string, size int64) []byte {
	file, err := plainfile.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, size)) // the trace knows if that fails
	return head
}

// addFile adds a regular file with its libraries, or with the programs that its script names.
func (g *guesser) addFile(path string) {
	if !g.once("file", path) {
		return
	}
	g.trace.Note(observe.Read, path)
	head := readHead(path, maxScript)
	if script, ok := bytes.CutPrefix(head, []byte("#!")); ok {
		for _, word := range pieces(string(script)) {
			if info, err := os.Stat(word); err == nil && filepath.IsAbs(word) && info.Mode().IsRegular() {
				g.addFile(word)
			} else if word != "" {
				g.addProgram(word)
			}
		}
	}
	if isBinary(head) {
		env, real := g.plan.Test.Config.Env, resolveLinks(path)
		found := g.libraries.get([2]string{real, loaderSettings(env)}, func() libraries {
			return findLibraries(real, env)
		})
		if found.err != nil {
			g.trace.Miss(found.err.Error())
		}
		for _, library := range found.paths {
			g.trace.Note(observe.Read, library)
		}
	}
}

// includeLine matches the includes of C, assembly and TableGen.
var includeLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:include|include_next|import|incbin|embed)[ \t]*["<]([^">\n]+)[">]`)
})

// addIncludes adds what a file includes from its own folder, or from one that the test names.
func (g *guesser) addIncludes(path string) {
	if !g.once("includes", resolveLinks(path)) || isBinary(readHead(path, 4)) {
		return
	}
	for _, match := range includeLine().FindAllSubmatch(readHead(path, maxSource), -1) {
		own, _ := filepath.Split(path)
		for _, dir := range append([]string{own}, g.dirs...) {
			included := join(dir, string(match[1]))
			g.trace.Note(observe.Probe, included)
			if info, err := os.Stat(included); err == nil && info.Mode().IsRegular() {
				g.trace.Note(observe.Read, included)
				g.addIncludes(included)
			}
		}
	}
}
