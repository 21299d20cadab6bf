package causes

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Cause is one reason for which tests fail.
type Cause struct {
	ID           string   `json:"id"`
	Summary      string   `json:"summary"`
	Tests        []string `json:"tests"` // sorted
	Kind         Kind     `json:"kind"`
	Alone        int      `json:"alone,omitempty"` // how many of the tests have no other cause
	Places       int      `json:"places"`
	Instructions int      `json:"instructions,omitempty"`
	Subtargets   []string `json:"subtargets,omitempty"`
	Example      Example  `json:"example"`
	Joins        []string `json:"joins,omitempty"` // the IDs of its marks, if they are not just its own
}

// MarkIDs returns the IDs of the marks that belong to c.
func (c *Cause) MarkIDs() []string {
	if c.Joins != nil {
		return c.Joins
	}
	return []string{c.ID}
}

// A Grouper adds up the marks of tests. Its result does not depend on their order. The zero value is ready.
//
// Two things show only across tests. Many different numbers that change in one kind of instruction are one family, and
// lines that always come or go together are one block.
type Grouper struct{ groups map[string]*group }

type group struct {
	Mark
	tests []string
	joins []string
}

// Add notes the marks of a test.
func (g *Grouper) Add(test string, marks []Mark) {
	if g.groups == nil {
		g.groups = map[string]*group{}
	}
	for _, m := range marks {
		m.Example.Test = test
		if g.groups[m.ID] == nil {
			g.groups[m.ID] = newGroup(m)
		}
		g.groups[m.ID].add(m, test)
	}
}

func newGroup(m Mark) *group {
	m.Context = nil
	m.Subtargets = nil
	m.Places = 0
	m.Instructions = 0
	return &group{Mark: m}
}

func (g *group) add(m Mark, tests ...string) {
	g.reword(m.Summary, m.Family)
	g.Places += m.Places
	g.Instructions += m.Instructions
	g.tests = append(g.tests, tests...)
	for phrase, n := range m.Context {
		g.count(phrase, n)
	}
	for _, subtarget := range m.Subtargets {
		g.touch(subtarget)
	}
	if a, b := m.Example, g.Example; cmp.Or(a.Size-b.Size, a.Extent-b.Extent, strings.Compare(a.Test, b.Test)) < 0 {
		g.Example = m.Example
	}
}

// join returns one group for several.
func join(parts []*group, id, summary string) *group {
	whole := newGroup(parts[0].Mark)
	for _, part := range parts {
		whole.add(part.Mark, part.tests...)
		whole.joins = append(whole.joins, part.ID)
	}
	whole.ID, whole.Summary = id, summary
	slices.Sort(whole.tests)
	whole.tests = slices.Compact(whole.tests)
	return whole
}

// joinBy replaces by one, made by combine, each set of at least so many groups with the same key other than "".
func joinBy(groups []*group, least int, key func(*group) string, combine func([]*group) *group) (joined []*group) {
	sets := map[string][]*group{}
	for _, g := range groups {
		k := key(g)
		sets[k] = append(sets[k], g)
	}
	for k, set := range sets {
		if k != "" && len(set) >= least {
			set = []*group{combine(set)}
		}
		joined = append(joined, set...)
	}
	slices.SortFunc(joined, func(a, b *group) int { return strings.Compare(a.ID, b.ID) })
	return joined
}

func joinFamily(parts []*group) *group {
	whole := join(parts, idOf(parts[0].Family), parts[0].Family)
	whole.Context = nil
	return whole
}

// blockKey is the same for lines that come or go in the same tests, at the same sort of place.
func blockKey(g *group) string {
	if g.Kind != Inserted && g.Kind != Removed || g.where() == "" {
		return ""
	}
	return idOf(strings.Join(g.tests, "\n")) + g.where()
}

func joinBlock(parts []*group) *group {
	var summaries []string
	for _, part := range parts {
		summaries = append(summaries, part.Summary)
	}
	slices.Sort(summaries)
	summary := strings.Join(summaries, ", ")
	return join(parts, idOf(summary), clip(summary, maxMessage))
}

// where returns the phrase that describes nine places in ten, or "".
func (g *group) where() (best string) {
	// Backwards, "before" wins over "after".
	for _, phrase := range slices.Backward(slices.Sorted(maps.Keys(g.Context))) {
		if n := g.Context[phrase]; 10*n >= 9*g.Places && n > g.Context[best] {
			best = phrase
		}
	}
	return best
}

// Causes returns the causes, those with most tests first.
func (g *Grouper) Causes() []Cause {
	const leastFamily, leastBlock = 4, 2
	var groups []*group
	for _, id := range slices.Sorted(maps.Keys(g.groups)) {
		slices.Sort(g.groups[id].tests)
		groups = append(groups, g.groups[id])
	}
	groups = joinBy(groups, leastBlock, blockKey, joinBlock)
	groups = joinBy(groups, leastFamily, func(g *group) string { return g.Family }, joinFamily)

	perTest := map[string]int{}
	for _, g := range groups {
		for _, test := range g.tests {
			perTest[test]++
		}
	}
	causes := make([]Cause, len(groups))
	for i, g := range groups {
		causes[i] = g.cause(perTest)
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Or(len(b.Tests)-len(a.Tests), b.Places-a.Places) })
	return causes
}

func (g *group) cause(perTest map[string]int) Cause {
	summary := g.Summary
	if !strings.HasSuffix(summary, tiedLines) {
		summary = strings.TrimSpace(summary + " " + g.where())
	}
	c := Cause{
		ID: g.ID, Summary: summary, Tests: g.tests, Kind: g.Kind,
		Places:       g.Places,
		Instructions: g.Instructions, Subtargets: g.Subtargets, Example: g.Example, Joins: g.joins,
	}
	slices.SortFunc(c.Subtargets, CompareSubtargets)
	for _, test := range g.tests {
		if perTest[test] == 1 {
			c.Alone++
		}
	}
	return c
}

// CompareSubtargets orders names so that GFX9 comes before GFX10.
func CompareSubtargets(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
