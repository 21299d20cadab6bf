package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unique"

	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/observe"
)

// A place is where a suite is: its checkout and, if that is apart, the folder in which its tests run.
type place struct {
	roots    []string
	linked   bool                  // the suite is reached through a link, so its roots have more than one name
	mentions memo[[2]string, bool] // by a file and former roots
}

func (c *Cache) placeOf(t *engine.Test) *place {
	suite := t.Config.Suite
	return c.suites.get(suite, func() *place {
		at := &place{roots: []string{checkoutOf(suite.SourceRoot)}}
		if !observe.Within(suite.ExecRoot, at.roots[0]) {
			at.roots = slices.Insert(at.roots, 0, suite.ExecRoot)
		}
		for _, root := range at.roots {
			at.linked = at.linked || resolveLinks(root) != root
		}
		return at
	})
}

// anonymize puts a mark in place of each root in text.
func (at *place) anonymize(text []byte) []byte {
	for i, root := range at.roots {
		if bytes.Contains(text, []byte(root)) {
			text = bytes.ReplaceAll(text, []byte(root), []byte{0, 'r', 'o', 'o', 't', '0' + byte(i)})
		}
	}
	return text
}

// checkoutOf returns the working tree that holds dir, or else dir.
func checkoutOf(dir string) string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		for _, name := range [...]string{".git", ".hg", ".jj", ".svn"} {
			if _, err := os.Lstat(filepath.Join(top, name)); err == nil {
				return top
			}
		}
	}
	return dir
}

// resolveLinks resolves those in as much of path as exists.
func resolveLinks(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil && path != filepath.Dir(path) {
		return filepath.Join(resolveLinks(filepath.Dir(path)), filepath.Base(path))
	}
	return resolved
}

func (in *Inputs) place() string { return in.roots[len(in.roots)-1] }

// carry returns where path is once each of the folders from has become the corresponding one of to.
func carry(path string, from, to []string) (carried string, within bool) {
	for i, root := range from {
		if observe.Within(path, root) {
			return to[i] + path[len(root):], true
		}
	}
	return path, false
}

// move rewrites inputs that were recorded elsewhere, and reports whether that is safe.
func (at *place) move(in *Inputs) bool {
	if in.tied || at.linked || len(in.roots) != len(at.roots) {
		return false
	}
	var left, former []string // the surroundings that the roots have left behind, and those roots
	for i, root := range in.roots {
		if root != at.roots[i] {
			former = append(former, root)
		}
		if dir := filepath.Dir(root); dir != filepath.Dir(at.roots[i]) {
			for filepath.Dir(dir) != dir && !observe.Within(at.roots[i], filepath.Dir(dir)) {
				dir = filepath.Dir(dir)
			}
			left = append(left, dir)
		}
	}
	for i, handle := range in.facts {
		f := handle.Value()
		var within bool
		f.Path, within = carry(f.Path, in.roots, at.roots)
		// A search upward from the test would now look elsewhere.
		if !within && slices.ContainsFunc(left, func(dir string) bool { return observe.Within(f.Path, dir) }) {
			return false
		}
		// A link or a script that spells out the former place still leads there.
		if slices.ContainsFunc(former, func(root string) bool { return strings.Contains(f.Target(), root) }) {
			return false
		}
		mentions := func() bool { return observe.Mentions(f.Path, former) }
		if f.Aspect == observe.Content && at.mentions.get([2]string{f.Path, strings.Join(former, "\x00")}, mentions) {
			return false
		}
		in.facts[i] = unique.Make(f)
	}
	in.roots = at.roots
	return true
}
