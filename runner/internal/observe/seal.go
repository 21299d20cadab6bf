package observe

import (
	"cmp"
	"maps"
	"slices"
)

// Findings are what a trace comes to.
type Findings struct {
	Facts []Fact // in the order of their paths

	// Unseen, if set, says why the work might go otherwise even though all facts hold.
	Unseen string
	// Outdated is set if somebody else changed an input while the work went on. Unseen then names it.
	Outdated bool
	// Written lists what the work has left changed, outside its private paths.
	Written []string
	// Tied is set if the outcome may depend on where the roots are.
	Tied bool

	// Altered is set if being observed has made a program behave differently, and Suspect if it may have.
	Altered, Suspect bool
}

// Seal ends the trace.
func (t *Trace) Seal() Findings {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sealed = true
	found := &t.findings
	found.Facts = make([]Fact, 0, len(t.nodes))
	for _, path := range slices.Sorted(maps.Keys(t.nodes)) {
		n, now := t.nodes[path], lstat(path)
		if n.written {
			t.sealWritten(path, n, now)
		} else {
			t.sealInput(path, n, now)
		}
		if n.listing != nil {
			f := t.factOf(path, Listing, now)
			if f.Value != n.listing.Value {
				t.miss("the names in " + path + " changed while it ran")
			}
			found.Facts = append(found.Facts, f)
		}
	}
	found.Tied = found.Tied || slices.ContainsFunc(t.told, func(path string) bool { return !t.named[path] })
	return *found
}

func (t *Trace) sealInput(path string, n *node, now status) {
	aspect := n.aspect
	if !now.isFile() {
		aspect = Kind
	}
	f := t.factOf(path, aspect, now)
	if n.changed || !now.same(n.first) || n.before != "" && n.before != f.Value {
		t.findings.Outdated = true
		t.miss(path + " changed while it ran")
	}
	t.findings.Facts = append(t.findings.Facts, f)
}

// sealWritten asks that the work leave a path as it found it, as far as it looked: only then will a second run go
// as the first did.
func (t *Trace) sealWritten(path string, n *node, now status) {
	untouched := now.same(n.first)
	f := t.factOf(path, n.aspect, now)
	switch {
	case n.changed:
		t.findings.Outdated = true
		t.miss(path + " changed while it ran")
	case untouched && now.isFile(): // the write may have been refused, and the old text read
		f = t.factOf(path, Content, now)
		if n.reread && n.first.fresh || n.output == 0 && t.factOf(path, n.aspect, now).Value != n.before {
			t.miss("it changes " + path + ", which it also reads")
		}
	case n.reread && n.aspect != Content, n.output == 0 && f.Value != n.before:
		t.miss(cmp.Or(creation(path, n.first, now), "it changes "+path+", which it also reads"))
	}
	if !untouched {
		t.findings.Written = append(t.findings.Written, path)
	}
	t.findings.Facts = append(t.findings.Facts, f)
}

func creation(path string, first, now status) string {
	switch {
	case first.exists == now.exists:
		return ""
	case now.exists:
		return "it leaves " + path + " behind, which a second run would find"
	}
	return "it removes " + path
}
