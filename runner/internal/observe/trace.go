package observe

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A Use is what is done with a path.
type Use uint8

// The uses.
const (
	Probe   Use = iota // learn whether it is there, and of what kind
	Stat               // learn its size and time too
	Read               // open it for reading
	List               // read the names in a folder
	Run                // execute it, with its interpreter
	Change             // create, alter or remove it, with an outcome that depends on what was there
	Replace            // overwrite it, whatever was there
	Append             // write to it without reading
)

const (
	maxPaths = 200_000
	maxLinks = 40 // in one path, as in Linux
)

// A Scope says where work takes place. Its paths have no links in them.
type Scope struct {
	// Private holds the starts of paths at which there is nothing but what the work itself puts there.
	Private []string
	// Roots are folders that may be elsewhere next time. The trace notes whether that could matter.
	Roots []string
}

// A Trace gathers the accesses of one piece of work. It is safe for concurrent use. A nil Trace ignores them.
type Trace struct {
	disk  *Disk
	scope Scope

	mu       sync.Mutex
	nodes    map[string]*node
	named    map[string]bool // paths within the roots, as programs have spelled them
	told     []string        // the same, as arguments have
	calls    int
	sealed   bool
	findings Findings
}

// A node is what is known of a path.
type node struct {
	first   status
	target  string // of a link
	aspect  Aspect
	before  string // its value at first, where the stamp will not tell whether that has changed
	listing *Fact
	changed bool // by somebody else

	written bool
	output  Use  // Replace or Append, if that came before any other use
	reread  bool // it is an output, and was then read
	own     bool // it has been replaced, so what is read from it is no input
}

// NewTrace starts a trace.
func (d *Disk) NewTrace(scope Scope) *Trace {
	return &Trace{disk: d, scope: scope, nodes: map[string]*node{}}
}

// Note records a use of path, which is about to be made. A link at its end is followed.
func (t *Trace) Note(use Use, path string) { t.note(access{use: use, path: path, follow: true}) }

// NoteFolders records that path is about to be made a folder, with its parents, unless it is one.
func (t *Trace) NoteFolders(path string) {
	if t == nil {
		return
	}
	if _, err := os.Stat(path); os.IsNotExist(err) && path != filepath.Dir(path) {
		t.NoteFolders(filepath.Dir(path))
		t.Note(Replace, path)
	} else {
		t.Note(Probe, path)
	}
}

// NoteRemoval records that path is about to be removed.
func (t *Trace) NoteRemoval(path string, mayBeMissing, recursive bool) {
	use := Change
	if mayBeMissing && (recursive || !lstat(path).mode.IsDir()) {
		use = Replace
	}
	if real := t.note(access{use: use, path: path}); real != "" && recursive && !t.isPrivate(real) {
		if !lstat(real).mode.IsDir() {
			return
		}
		entries, _ := os.ReadDir(real) // if that fails, so does the removal
		for _, entry := range entries {
			t.NoteRemoval(filepath.Join(real, entry.Name()), true, true)
		}
	}
}

// Miss records that the work did something whose outcome no fact can vouch for.
func (t *Trace) Miss(reason string) {
	t.update(func() { t.miss(reason) })
}

func (t *Trace) miss(reason string) { t.findings.Unseen = cmp.Or(t.findings.Unseen, reason) }

func (t *Trace) update(do func()) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.sealed {
		do()
	}
}

// An access is a use of a path.
type access struct {
	use    Use
	path   string
	follow bool
	pid    int // of the thread that makes it, or 0 for this process
}

func (t *Trace) note(a access) (real string) {
	t.update(func() { real = t.record(a) })
	return real
}

// record returns the path without links, or "" if the way to it is barred.
func (t *Trace) record(a access) string {
	if !filepath.IsAbs(a.path) {
		dir, _ := os.Getwd()
		a.path = dir + string(filepath.Separator) + a.path
	}
	if a.pid != 0 {
		t.noteName(a.path)
	}
	path, complete := t.walk(a)
	if !complete {
		return ""
	}
	now := lstat(path)
	if t.isPrivate(path) || t.nodes[path] != nil && t.nodes[path].written {
		t.noteOwnText(a.use, path)
	}
	if !t.isPrivate(path) && !isVirtual(path) {
		t.touch(a.use, path, now)
	} else if a.use == Read && strings.HasPrefix(path, "/proc/") && filepath.Base(path) == "status" {
		t.findings.Suspect = true // it shows the filter
	}
	return path
}

func (t *Trace) isPrivate(path string) bool {
	return slices.ContainsFunc(t.scope.Private, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

// Within reports whether path is dir or lies below it. Both are clean.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(dir[len(dir)-1]))
}

// isVirtual reports whether path tells of the machine or of a process, and is no file.
func isVirtual(path string) bool {
	return Within(path, "/proc") || Within(path, "/sys") || Within(path, "/dev/pts") || Within(path, "/dev/fd") ||
		slices.Contains(plainDevices, path)
}

var plainDevices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx",
}

// walk resolves a path name by name, and records the folders and links on the way.
func (t *Trace) walk(a access) (path string, complete bool) {
	const separator = string(filepath.Separator)
	split := func(full string) (root, rest string) {
		volume := filepath.VolumeName(full)
		return volume + separator, filepath.FromSlash(full[len(volume):])
	}
	path, rest := split(a.path)
	for links := 0; rest != ""; {
		name, after, more := strings.Cut(rest, separator)
		rest = after
		switch name {
		case "", ".":
			continue
		case "..":
			t.findings.Tied = t.findings.Tied || slices.Contains(t.scope.Roots, path)
			path = filepath.Dir(path)
			continue
		}
		next := strings.TrimSuffix(path, separator) + separator + name
		if a.pid != 0 && (next == "/proc/self" || next == "/proc/thread-self") {
			next = fmt.Sprint("/proc/", a.pid)
		}
		if !more && (!a.follow || !lstat(next).isLink()) {
			return next, true
		}
		s, target := t.step(next)
		switch {
		case s.isLink() && links < maxLinks:
			links++
			if filepath.IsAbs(target) {
				path, target = split(target)
			}
			if more {
				target += separator + rest
			}
			rest = target
		case s.mode.IsDir() || strings.Trim(rest, separator) == "" && !s.isLink():
			path = next
		default:
			return "", false
		}
	}
	return path, true
}

// step records that a walk has come by path.
func (t *Trace) step(path string) (s status, target string) {
	n := t.nodes[path]
	if n != nil && !n.written && (n.first.mode.IsDir() || n.first.isLink()) {
		return n.first, n.target // sealing finds out if it has changed
	}
	s = lstat(path)
	if s.isLink() {
		target, _ = os.Readlink(path) // if it has just gone, its stamp tells
	}
	if !t.isPrivate(path) && !isVirtual(path) {
		t.touch(Probe, path, s)
	}
	return s, target
}

var aspectOf = [...]Aspect{Probe: Kind, Stat: Metadata, Read: Content, Run: Content, Change: Content, Append: Kind}

// touch records a use of a path that has no link in it.
func (t *Trace) touch(use Use, path string, now status) {
	n := t.nodes[path]
	if n == nil {
		if len(t.nodes) >= maxPaths {
			t.miss(fmt.Sprintf("it uses more than %d files", maxPaths))
			return
		}
		n = &node{first: now}
		t.nodes[path] = n
		if now.isLink() {
			n.target, _ = os.Readlink(path)
		}
		if use == Replace || use == Append {
			n.output = use
		}
	}
	if now.mode&(fs.ModeDevice|fs.ModeNamedPipe) != 0 && use != Probe && use != Stat {
		t.miss("it uses " + path + ", which is no ordinary file")
	}
	if use == List && n.listing == nil {
		f := t.factOf(path, Listing, now)
		n.listing = &f
	}
	aspect, writes := aspectOf[use], use >= Change
	if n.written {
		n.reread = n.reread || aspect > Kind && !n.own
		n.own = n.own || use == Replace
		return
	}
	n.changed = n.changed || !now.same(n.first)
	if writes && n.aspect == Metadata { // no write leaves the time as it was
		aspect = Content
	}
	if aspect > n.aspect {
		n.aspect, n.before = aspect, ""
	}
	if n.before == "" && (writes || n.first.fresh && n.aspect > Kind) {
		n.before = t.factOf(path, n.aspect, now).Value
	}
	n.written, n.own = writes, use == Replace
}

func (t *Trace) factOf(path string, aspect Aspect, s status) Fact {
	f, err := t.disk.fact(path, aspect, s)
	if err != nil {
		t.miss(err.Error())
	}
	return f
}
