package generate

import (
	"context"
	"strings"

	"github.com/litrun/litrun/checks/internal/checkline"
	"github.com/litrun/litrun/internal/listing"
)

// trackingGenerator checks the known bits that GlobalISel's value tracking prints for each machine function.
type trackingGenerator struct{ *updater }

const trackedFunction = "name: @"

func (g *trackingGenerator) functions(_ context.Context, r *Run) (all []*function, _ error) {
	var f *function
	for _, text := range listing.Lines(r.Output) {
		name, begins := strings.CutPrefix(text, trackedFunction)
		switch {
		case begins:
			f = &function{name: strings.Trim(name, ` "`), head: []string{text}}
			all = append(all, f)
		case f != nil && strings.Contains(text, "KnownBits:"):
			f.body = append(f.body, squeezed(text))
		default:
			f = nil
		}
	}
	return all, nil
}

func (g *trackingGenerator) write(context.Context) error {
	g.writeMIRFile(func(b block, _ bool) {
		check, suffix := "  ; "+b.prefix, "-NEXT: "
		if g.options.sparse() {
			suffix = ": "
		}
		g.emit(check + "-LABEL: " + checkline.Quote(b.head[0]))
		for _, text := range g.options.filter(b.body) {
			g.emit(check + suffix + checkline.Quote(text))
		}
	})
	return nil
}
