package generate

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks/internal/checkline"
	"github.com/litrun/litrun/internal/listing"
)

// analysisGenerator checks what opt's analyses print about each function, or its loop passes about each loop.
type analysisGenerator struct {
	*updater
	addresses counter
}

var analysisHeading = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:Printing analysis '[^']*' for function|\w+: Checking a loop in) '([^'\n]+)'`)
})

var groupAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b0x[0-9a-f]+\)?:`) })

func (g *analysisGenerator) functions(_ context.Context, r *Run) (all []*function, _ error) {
	var f *function
	for _, text := range listing.Lines(r.Output) {
		m := analysisHeading().FindStringSubmatch(text)
		switch {
		case m != nil && (f == nil || f.name != m[1]):
			f = &function{name: m[1]}
			all = append(all, f)
		case f != nil && (f.body != nil || strings.TrimSpace(text) != ""):
			f.body = append(f.body, text)
		}
	}
	for _, f := range all {
		f.body = g.options.filter(f.body)
		for i, text := range f.body {
			indent := len(text) - len(strings.TrimLeft(text, " \t"))
			text = strings.ReplaceAll(text[:indent], "\t", "  ") + checkline.Squeeze(text[indent:])
			f.body[i] = g.options.replaceValues(strings.TrimRight(text, " "))
		}
	}
	return all, nil
}

func (g *analysisGenerator) write(context.Context) error {
	g.writeIRFile(g)
	return nil
}

func (g *analysisGenerator) outside(l line) { g.copyOutside(l) }
func (g *analysisGenerator) inside(l line)  { g.copyInside(l, ";") }

func (g *analysisGenerator) writeBlock(b block) {
	check := "; " + b.prefix
	g.emit(check + "-LABEL: '" + checkline.Quote(b.name) + "'")
	for _, text := range b.body {
		switch {
		case text == "":
			g.emit(check + "-EMPTY:")
		case g.options.sparse():
			g.emit(check + ":  " + g.pattern(b.prefix, text))
		default:
			g.emit(check + "-NEXT:  " + g.pattern(b.prefix, text))
		}
	}
	g.emit(";")
}

// pattern gives a variable to each address in opt's own memory, by which some analyses name their groups.
func (g *analysisGenerator) pattern(prefix, text string) string {
	return checkline.Quote(groupAddress().ReplaceAllStringFunc(text, func(match string) string {
		address := strings.TrimRight(match, "):")
		name, first := g.addresses.name(prefix, "GRP", address)
		if first {
			name += ":0x[0-9a-f]+"
		}
		return checkline.Verbatim("[["+name+"]]") + match[len(address):]
	}))
}
