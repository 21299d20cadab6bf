package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/checkline"
	"github.com/litrun/litrun/checks/internal/regex"
)

// evidence is what the whole test and the whole output say about single words.
type evidence struct {
	test, output string
	renames      map[string]string // those that earlier repairs have made
	vanished     map[string]bool
}

// hasVanished reports whether a word is a name that the output has nowhere.
func (e *evidence) hasVanished(word string) bool {
	gone, known := e.vanished[word]
	if !known {
		gone = len(word) > 2 && word[0] > '9' && !strings.Contains(e.output, word)
		e.vanished[word] = gone
	}
	return gone
}

// knows reports whether an earlier repair has renamed the word, or its beginning, in the same way.
func (e *evidence) knows(old, word string) bool {
	for from, to := range e.renames {
		if rest, ok := strings.CutPrefix(old, from); ok && word == to+rest {
			return true
		}
	}
	return false
}

func (e *evidence) costOfReplacing(old, word string) float64 {
	if e.knows(old, word) {
		return costOfKnown
	}
	return costOfWord + float64(distance(old, word))/float64(2*max(len(old), len(word)))
}

// learn notes the renames of a repair, without the parts at their ends that have stayed.
func (e *evidence) learn(c *candidate) {
	for _, s := range c.steps {
		if s.old == s.new || s.old == "" || s.new == "" || !e.hasVanished(s.old) {
			continue
		}
		from, to := s.old, s.new
		for {
			e.renames[from] = to
			i := strings.LastIndexByte(from, '_')
			if i < 0 || !strings.HasSuffix(to, from[i:]) || !e.hasVanished(from[:i]) {
				break
			}
			from, to = from[:i], strings.TrimSuffix(to, from[i:])
		}
	}
}

// A candidate is a line that a check could be changed to match.
type candidate struct {
	alignment
	line    string
	key     string // the same for candidates that ask for the same change
	changes int    // tokens that differ, but for blanks and known renames
	renames bool   // all of them are names that have vanished
	likely  bool
}

// weigh tells how much of a check an alignment leaves. Where the check's place is certain, less will do.
func (a *aligner) weigh(al alignment, line string, pinned bool) *candidate {
	c := &candidate{alignment: al, line: line, renames: true}
	kept := 0
	changed := 0
	replaced := 0
	for _, s := range al.steps {
		if s.old != s.new {
			c.key += fmt.Sprintf("%d %q %q\n", s.item, s.old, s.new)
		}
		switch {
		case strings.TrimSpace(s.old+s.new) == "":
		case s.old == s.new && a.items[s.item].regex != nil:
			kept++
		case s.old == s.new || a.evidence.knows(s.old, s.new):
			kept += len(s.new)
		default:
			d := distance(s.old, s.new)
			kept += max(len(s.old), len(s.new)) - d
			changed += d
			c.changes++
			c.renames = c.renames && s.new != "" && a.evidence.hasVanished(s.old)
			if s.old != "" && s.new != "" {
				replaced++
			}
			if c.renames && strings.Contains(a.evidence.test, s.new) {
				c.cost += costOfFamiliar
			}
		}
	}
	coversLine := strings.TrimSpace(line[:al.start]+line[al.end:]) == ""
	switch {
	case pinned:
		c.likely = kept >= changed || coversLine && c.changes == 1 && replaced == 1
	case c.renames && c.changes == 1:
		c.likely = kept >= changed
	default:
		c.likely = 2*kept >= 3*changed
	}
	return c
}

// fewestChanges counts the words of the pattern that a line lacks.
func (a *aligner) fewestChanges(line string) (n int) {
	for _, it := range a.items {
		if !it.isWord() || strings.Contains(line, it.text) {
			continue
		}
		known := false
		for from := range a.evidence.renames {
			known = known || strings.HasPrefix(it.text, from)
		}
		if !known {
			n++
		}
	}
	return n
}

// maxLine bounds the lines that are aligned, as the work for one grows with its square.
const maxLine = 4000

// renameMargin is by how much a new name has to be closer to the old than any other, if nothing else tells them apart.
const renameMargin = 0.1

// choose returns the one among the lines that a check is plainly meant for.
func (a *aligner) choose(ctx context.Context, lines []string, pinned bool) (*candidate, error) {
	bounds := map[string]int{}
	var distinct []string
	for _, line := range lines {
		if _, seen := bounds[line]; !seen && len(line) <= maxLine {
			bounds[line], distinct = a.fewestChanges(line), append(distinct, line)
		}
	}
	slices.SortStableFunc(distinct, func(x, y string) int { return bounds[x] - bounds[y] })
	var found []*candidate
	for _, line := range distinct {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if found != nil && bounds[line] > found[0].changes {
			break
		}
		al, ok := a.align(line)
		if !ok {
			continue
		}
		c := a.weigh(al, line, pinned)
		if c.likely && c.key != "" && !slices.ContainsFunc(found, func(old *candidate) bool {
			return old.key == c.key
		}) {
			found = append(found, c)
			slices.SortStableFunc(found, func(x, y *candidate) int {
				return cmp.Or(x.changes-y.changes, cmp.Compare(x.cost, y.cost))
			})
		}
	}
	switch {
	case found == nil:
		return nil, errors.New("no line of the output at that place is like it")
	case len(found) == 1 || found[1].changes > found[0].changes:
	case !found[0].renames || found[1].cost < found[0].cost+renameMargin:
		return nil, fmt.Errorf("it could be meant for %q or for %q",
			strings.TrimSpace(found[0].line), strings.TrimSpace(found[1].line))
	}
	return found[0], nil
}

// A splice replaces the bytes from start up to end of a pattern.
type splice struct {
	start, end int
	text       string
}

// splices returns the changes to the pattern, from left to right. Exact is the line without its case folded.
func (a *aligner) splices(c *candidate, exact string, quote func(string) string) (all []splice) {
	pos := c.start
	for i, s := range c.steps {
		from := pos
		pos += len(s.new)
		if s.old == s.new {
			continue
		}
		sp := splice{text: exact[from:pos]}
		if s.item < len(a.items) && !a.items[s.item].fixed {
			sp.start = a.items[s.item].offset
		} else {
			sp.start = a.items[s.item-1].offset + len(a.items[s.item-1].text)
		}
		sp.end = sp.start + len(s.old)
		// A word that has lost an end would still match its old self, unless the check says where it stops.
		if i == 0 && !a.whole && strings.HasSuffix(s.old, s.new) {
			sp.text = boundary(exact[max(from-1, 0):from], "^") + sp.text
		}
		if i+1 == len(c.steps) && !a.whole && strings.HasPrefix(s.old, s.new) {
			sp.text += boundary(exact[pos:min(pos+1, len(exact))], "$")
		}
		if last := len(all) - 1; last >= 0 && all[last].end == sp.start {
			all[last].end, all[last].text = sp.end, all[last].text+sp.text
		} else {
			all = append(all, sp)
		}
	}
	for i := range all {
		all[i].text = quote(all[i].text)
	}
	return all
}

// boundary returns a pattern for the byte beside a word, or for the edge of the line if there is none.
func boundary(beside, edge string) string {
	if beside == "" || beside == " " {
		return checkline.Regex(cmp.Or(beside, edge))
	}
	return beside
}

// formerLine returns the line as the check would have wanted it.
func (c *candidate) formerLine() string {
	text := c.line[:c.start]
	for _, s := range c.steps {
		text += s.old
	}
	return text + c.line[c.end:]
}

// movesLabel reports whether a candidate may make a label stand for another function. It does not if the name stays,
// or has given way to one that the test knows nothing of.
func (a *aligner) movesLabel(c *candidate) bool {
	familiar := func(s step) bool { return s.old != s.new && strings.Contains(a.evidence.test, s.new) }
	if c.renames && c.changes <= 1 && !slices.ContainsFunc(c.steps, familiar) {
		return false
	}
	named := slices.IndexFunc(a.items, func(it item) bool { return it.text == "@" })
	return named < 0 || slices.ContainsFunc(c.steps, func(s step) bool {
		inName := s.item > named && !slices.ContainsFunc(a.items[named+1:s.item], func(it item) bool {
			return it.text == "(" || it.text == " "
		})
		return inName && s.old != s.new && (s.old == "" || regex.IsWord(s.old[0]))
	})
}
