package generate

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/litrun/litrun/checks/internal/generate/clangast"
)

// ccGenerator checks the IR that clang makes of C and its relatives. The checks stand above each function's name.
type ccGenerator struct{ *irGenerator }

func (g *ccGenerator) write(ctx context.Context) error {
	if g.options.generatedFuncs {
		return g.irGenerator.write(ctx)
	}
	places := g.oldPlaces()
	if places == nil {
		var err error
		if places, err = g.askClang(ctx); err != nil {
			return err
		}
	}
	arranged := g.arrange(places)
	for i, l := range g.lines {
		for n, name := range arranged[i] {
			g.writeFunction(name, l.options, n == 0)
		}
		if l.disabled || !l.is(g.fence()) {
			g.copy(l)
		}
	}
	g.writeVariables()
	g.writeGlobals(attributesGroup, metadataGroup)
	return nil
}

func (g *ccGenerator) writeFunction(name string, o *options, first bool) {
	// The bare comments that parted the old checks are all that is left of them.
	for last := len(g.out) - 1; first && g.out[last].is(g.comment) && !g.frozen[g.out[last].group]; last-- {
		g.out = g.out[:last]
	}
	g.writeVariables()
	g.writeBlocks(name, o, g.writeBlock)
}

// oldPlaces returns, for each function, the index of the line that its checks stand above. It returns nil unless all
// RUN lines print just the functions that they have checks for, so that clang need not be asked.
func (g *ccGenerator) oldPlaces() map[string]int {
	if !g.generated || g.options.functions != nil {
		return nil
	}
	byGroup, labels := map[string]int{}, map[*source][]string{}
	next := -1
	for i, l := range slices.Backward(g.lines) {
		if !g.owns(l) && !l.is(g.comment) {
			next = i
		}
		if !g.owns(l) || l.suffix != "-LABEL" || l.authored {
			continue
		}
		if l.disabled || next < 0 || !g.isCode(g.lines[next]) {
			return nil
		}
		byGroup[l.group] = next
		for _, s := range g.byPrefix[l.prefix] {
			labels[s] = append(labels[s], l.group)
		}
	}
	places := map[string]int{}
	for _, s := range g.sources {
		var printed []string
		for _, f := range slices.Backward(s.order) {
			if !isGlobalGroup(f.name) {
				printed = append(printed, groupOf(f.name))
				places[f.name] = byGroup[groupOf(f.name)]
			}
		}
		if !slices.Equal(printed, labels[s]) {
			return nil
		}
	}
	return places
}

// askClang returns the index of the line on which the test defines each function. Those that the compiler has made up
// have none.
func (g *ccGenerator) askClang(ctx context.Context) (map[string]int, error) {
	text := g.join(g.all)
	indices := map[int]int{} // by line number
	for i, l := range g.lines {
		indices[l.number] = i
	}
	places, asked := map[string]int{}, map[string]bool{}
	for _, s := range g.sources {
		if !slices.ContainsFunc(s.order, func(f *function) bool { return !asked[f.name] && !isGlobalGroup(f.name) }) {
			continue
		}
		definitions, err := definitionsOf(ctx, s.Run, text)
		if err != nil {
			return nil, fmt.Errorf("RUN line %d: %w", s.Line, err)
		}
		for _, d := range definitions {
			f := g.printedAs(s, d.Symbol)
			i, inTest := indices[1+strings.Count(text[:min(d.Offset, len(text))], "\n")]
			switch {
			case f == nil || asked[f.name] || !inTest || g.lines[i].disabled:
			case g.selects(d.Name):
				places[f.name] = i
			default:
				g.frozen[groupOf(f.name)] = true
			}
		}
		for _, f := range s.order {
			asked[f.name] = true
		}
	}
	return places, nil
}

func definitionsOf(ctx context.Context, r *Run, text string) ([]clangast.Definition, error) {
	if r.Reread == nil {
		return nil, errors.New("it does not run clang, which has to say where the functions are")
	}
	dump, complaint, err := r.Reread(ctx, clangast.Args(r.Reader[1:]), text)
	if err != nil {
		return nil, err
	}
	if dump == "" {
		return nil, fmt.Errorf("clang prints no syntax tree\n%s", complaint)
	}
	return clangast.Definitions(dump)
}

// printedAs returns the function that a symbol stands for. The object format may have put a sign before its name.
func (g *ccGenerator) printedAs(s *source, symbol string) *function {
	bare := strings.TrimPrefix(symbol, "\x01")
	for _, name := range []string{bare, `\01` + bare, strings.TrimPrefix(bare, "_"), strings.TrimPrefix(bare, ".L")} {
		if f := s.functions[g.options.replaceValues(name)]; f != nil {
			return f
		}
	}
	return nil
}

func (g *ccGenerator) selects(name string) bool {
	return g.options.functions == nil ||
		slices.ContainsFunc(g.options.functions, func(re *regexp.Regexp) bool { return re.MatchString(name) })
}
