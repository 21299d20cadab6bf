package generate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/checkline"
	"github.com/litrun/litrun/internal/listing"
)

// mcaGenerator checks the report of llvm-mca, at the end of the test. A function is a paragraph of the report.
type mcaGenerator struct{ *updater }

func (g *mcaGenerator) functions(_ context.Context, r *Run) (all []*function, _ error) {
	open := false
	for _, text := range listing.Lines(r.Output) {
		text = strings.TrimRight(text, " \t")
		if text != "" && !open {
			all = append(all, &function{})
		}
		if open = text != ""; open {
			all[len(all)-1].body = append(all[len(all)-1].body, checkline.Quote(text))
		}
	}
	return all, nil
}

// align puts empty paragraphs into the reports until those that several have stand side by side.
func (g *mcaGenerator) align() (length int) {
	reports := make([][]*function, len(g.sources))
	for i, s := range g.sources {
		reports[i] = s.order
		length += len(s.order)
	}
	places := map[string]int{}
	// Reports that have paragraphs in different orders would push each other along for ever.
	for rounds, moved := length, true; moved && rounds > 0; rounds-- {
		moved = false
		for i, s := range g.sources {
			reports[i] = nil
			seen := map[string]bool{}
			for _, f := range s.order {
				if text := strings.Join(f.body, "\n"); !seen[text] {
					for len(reports[i]) < places[text] {
						reports[i] = append(reports[i], &function{})
					}
					moved = moved || len(reports[i]) > places[text]
					seen[text], places[text] = true, len(reports[i])
				}
				reports[i] = append(reports[i], f)
			}
		}
	}
	length = len(slices.MaxFunc(reports, func(a, b []*function) int { return len(a) - len(b) }))
	for i, s := range g.sources {
		for n := range length {
			s.functions[paragraphName(n)] = &function{}
			if n < len(reports[i]) {
				s.functions[paragraphName(n)] = reports[i][n]
			}
		}
	}
	return length
}

func paragraphName(n int) string { return fmt.Sprint("paragraph ", n+1) }

func (g *mcaGenerator) write(context.Context) error {
	for _, l := range g.lines {
		if l.text != "" || g.out[len(g.out)-1].text != "" {
			g.copy(indented(l))
		}
	}
	for n := range g.align() {
		g.writeParagraph(g.chooseBlocks(paragraphName(n)))
	}
	return nil
}

// chooseBlocks gives the RUN lines that print the same paragraph one prefix if they have one, and else one each.
// Among several, it takes the first in the alphabet.
func (g *mcaGenerator) chooseBlocks(name string) (blocks []block) {
	covered := map[*source]bool{}
	for _, s := range g.sources {
		f := s.functions[name]
		if covered[s] || f.body == nil {
			continue
		}
		usable := slices.DeleteFunc(slices.Sorted(slices.Values(s.prefixes)), func(prefix string) bool {
			return g.agreed(prefix, name) == nil ||
				slices.ContainsFunc(g.byPrefix[prefix], func(s *source) bool { return covered[s] })
		})
		if len(usable) == 0 {
			g.conflicts = append(g.conflicts, conflict{source: s, function: name})
			continue
		}
		prefix := usable[max(0, slices.IndexFunc(usable, func(prefix string) bool {
			return !slices.ContainsFunc(g.sources, func(other *source) bool {
				return other.functions[name].equal(f) && !slices.Contains(other.prefixes, prefix)
			})
		}))]
		for _, s := range g.byPrefix[prefix] {
			covered[s] = true
		}
		blocks = append(blocks, block{prefix: prefix, function: f})
	}
	slices.SortFunc(blocks, func(a, b block) int { return strings.Compare(a.prefix, b.prefix) })
	return blocks
}

// commonPrefix returns the prefix that all RUN lines have, or "".
func (g *mcaGenerator) commonPrefix() string {
	for _, prefix := range slices.Sorted(slices.Values(g.prefixesInOrder())) {
		if len(g.byPrefix[prefix]) == len(g.runs) {
			return prefix
		}
	}
	return ""
}

// writeParagraph writes the blocks one after another. If they are of one length and all RUN lines have one, it goes
// line by line instead, and the lines on which they agree stand once.
func (g *mcaGenerator) writeParagraph(blocks []block) {
	common := g.commonPrefix()
	covered := 0
	for _, b := range blocks {
		if len(b.body) == len(blocks[0].body) {
			covered += len(g.byPrefix[b.prefix])
		}
	}
	if common == "" || covered < len(g.sources) || !slices.ContainsFunc(blocks, func(b block) bool {
		return !b.equal(blocks[0].function)
	}) {
		for _, b := range blocks {
			g.part()
			g.writeLines(b, 0, len(b.body))
		}
		return
	}
	first := blocks[0]
	agree := func(i int) bool {
		return !slices.ContainsFunc(blocks, func(b block) bool { return b.body[i] != first.body[i] })
	}
	for from, to := 0, 0; from < len(first.body); from = to {
		for to < len(first.body) && agree(to) == agree(from) {
			to++
		}
		sides := blocks
		if agree(from) {
			sides = []block{{prefix: common, function: first.function}}
		}
		for i, b := range sides {
			if i == 0 || to-from > 1 {
				g.part()
			}
			g.writeLines(b, from, to)
		}
	}
}

// part makes sure that a blank line comes before the next.
func (g *mcaGenerator) part() {
	if g.out[len(g.out)-1].text != "" {
		g.emit("")
	}
}

// writeLines writes checks so that the report's columns line up under all prefixes.
func (g *mcaGenerator) writeLines(b block, from, to int) {
	longest := slices.MaxFunc(g.known, func(a, b string) int { return len(a) - len(b) })
	for i := from; i < to; i++ {
		check := b.prefix + "-NEXT:"
		if i == 0 {
			check = b.prefix + ":"
		}
		g.emit(fmt.Sprintf("%s %-*s %s", g.comment, len(longest+"-NEXT:"), check, b.body[i]))
	}
}
