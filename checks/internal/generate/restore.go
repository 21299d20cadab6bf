package generate

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks/internal/checkline"
)

// authorsToKeep returns the numbers of the author's lines that were dropped, and that no new check stands for.
func (u *updater) authorsToKeep() map[int]bool {
	written := func(l line, same func(fresh, old string) bool) bool {
		return slices.ContainsFunc(u.out, func(o line) bool {
			return o.number == 0 && u.owns(o) && (o.group == l.group || o.group == "") &&
				same(squeezed(o.pattern), squeezed(l.pattern))
		})
	}
	sameLine := func(fresh, old string) bool {
		return fresh == old && old != "" || subject(old) != "" && subject(fresh) == subject(old)
	}
	keep := map[int]bool{}
	for rest := u.dropped; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].authored && rest[n].continues() {
			n++
		}
		chain := rest[:n]
		rest = rest[n:]
		if !chain[0].authored {
			chain = chain[1:]
		}
		if len(chain) == 0 {
			continue
		}
		superseded := isUsual(chain[0].suffix) &&
			(slices.ContainsFunc(chain, func(l line) bool { return written(l, sameLine) }) ||
				len(chain) == 1 && written(chain[0], strings.Contains))
		for _, l := range chain {
			keep[l.number] = !superseded
		}
	}
	return keep
}

// A blockKey names the checks of a group under one prefix.
type blockKey struct{ group, prefix string }

func (l line) block() blockKey { return blockKey{group: l.group, prefix: l.prefix} }

// A restorer finds the places in u.out for the author's checks.
type restorer struct {
	*updater
	old    map[blockKey][]line // the generator's checks
	fresh  map[blockKey][]int  // by their indices in u.out
	places map[int]int         // of the other old lines, by their numbers
	after  map[int][]line      // what is to follow each line of u.out
}

// restoreAuthors puts the author's checks back into u.out.
func (u *updater) restoreAuthors() {
	if u.overrules || !slices.ContainsFunc(u.dropped, func(l line) bool { return l.authored }) {
		return
	}
	keep, r := u.authorsToKeep(), u.newRestorer()
	var previous line
	at := 0 // after the NOTE line
	if u.options.kind == plainKind {
		at = -1
	}
	for _, l := range u.lines {
		if place, ok := r.places[l.number]; ok {
			at = place
		}
		switch {
		case !l.authored && l.text != "":
			previous = l
		case keep[l.number] && !r.placeInBlocks(l, previous):
			r.after[at] = append(r.after[at], l)
		}
	}
	out := r.after[-1]
	for i, l := range u.out {
		out = append(append(out, l), r.after[i]...)
	}
	u.out = out
	u.dropped = slices.DeleteFunc(u.dropped, func(l line) bool { return keep[l.number] })
}

func (u *updater) newRestorer() *restorer {
	r := &restorer{
		updater: u, old: map[blockKey][]line{}, fresh: map[blockKey][]int{}, places: map[int]int{},
		after: map[int][]line{},
	}
	type separator struct{ group, text string }
	separators, ends := map[separator][]int{}, map[string]int{}
	for i, l := range u.out {
		switch key := (separator{group: l.group, text: l.text}); {
		case l.number != 0:
			r.places[l.number] = i
		case u.owns(l):
			r.fresh[l.block()], ends[l.group] = append(r.fresh[l.block()], i), i
		default:
			separators[key] = append(separators[key], i)
		}
	}
	for _, l := range u.lines {
		_, kept := r.places[l.number]
		switch key := (separator{group: l.group, text: l.text}); {
		case kept || l.authored:
		case u.owns(l):
			r.old[l.block()] = append(r.old[l.block()], l)
			if end, ok := ends[l.group]; ok {
				r.places[l.number] = end
			}
		case len(separators[key]) > 0:
			r.places[l.number], separators[key] = separators[key][0], separators[key][1:]
		}
	}
	return r
}

// placeInBlocks puts a check that followed one of the generator's into the same place of the new block. If the function
// has moved to other prefixes, each of their blocks gets it. It reports whether there was any such block.
func (r *restorer) placeInBlocks(l, previous line) (placed bool) {
	old := r.old[previous.block()]
	i := slices.IndexFunc(old, func(o line) bool { return o.number == previous.number })
	if i < 0 || r.options.kind == mcKind { // there a line between two checks would upset their line numbers
		return false
	}
	if fresh := r.fresh[previous.block()]; fresh != nil {
		r.place(l, old, i, fresh)
		return true
	}
	for _, prefix := range r.prefixesInOrder() {
		fresh := r.fresh[blockKey{group: previous.group, prefix: prefix}]
		shares := func(s *source) bool { return slices.Contains(s.prefixes, prefix) }
		if fresh == nil || !slices.ContainsFunc(r.byPrefix[l.prefix], shares) {
			continue
		}
		moved := l
		if slices.ContainsFunc(r.byPrefix[l.prefix], func(s *source) bool { return !shares(s) }) {
			moved.prefix, moved.text = prefix, strings.Replace(l.text, l.prefix, prefix, 1)
		}
		r.place(moved, old, i, fresh)
		placed = true
	}
	return placed
}

var variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\[\w+`) })

// place puts l, which followed old[i], among the fresh checks. If new ones cut the gap of a NOT, each part gets it.
func (r *restorer) place(l line, old []line, i int, fresh []int) {
	shape := func(l line) string { return variableName().ReplaceAllString(squeezed(l.pattern), "[[") }
	var before, now []string
	for _, o := range old {
		before = append(before, shape(o))
	}
	for _, at := range fresh {
		now = append(now, shape(r.out[at]))
	}
	from, to := 0, len(fresh)
	for _, p := range checkline.Pairs(before, now) {
		if p.Old <= i {
			from = p.New
		} else {
			to = min(to, p.New)
		}
	}
	if i+1 == len(old) {
		from, to = len(fresh)-1, len(fresh)
	}
	r.after[fresh[from]] = append(r.after[fresh[from]], l)
	for j := from + 1; j < min(to, len(fresh)-1) && l.suffix == "-NOT"; j++ {
		if r.out[fresh[j+1]].suffix == "" {
			r.after[fresh[j]] = append(r.after[fresh[j]], l)
		}
	}
}
