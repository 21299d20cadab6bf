package mirtext

import (
	"bytes"
	"slices"
	"sync"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/slab"
)

// Writer collects the documents of one MIR file.
type Writer struct {
	ir       *ir.Printer
	name     string
	simplify bool
	*desk
}

// A desk is what one writer leaves to the next.
type desk struct {
	text []byte
	// Most of a small function's text is mappings that others have too.
	headers mappings[properties]
	frames  mappings[mir.FrameFacts]
	infos   mappings[mir.Shown]
}

var desks = sync.Pool{New: func() any { return new(desk) }}

// properties is a function's header but for its name.
type properties struct {
	alignment int
	props     mir.Properties
}

// mappings holds the texts that were printed last, the latest first.
type mappings[T comparable] []*shownText[T]

type shownText[T comparable] struct {
	shown      T
	simplified bool
	text       []byte
}

// print prints the fields that stand for shown.
func (m *mappings[T]) print(p *printer, shown T, fields func() []mir.Field) {
	const remembered = 64
	for i, t := range *m {
		if t.simplified == p.simplify && t.shown == shown {
			p.out = append(p.out, t.text...)
			if i > 0 {
				copy((*m)[1:], (*m)[:i])
				(*m)[0] = t
			}
			return
		}
	}
	start := len(p.out)
	p.ownNames = false
	p.mapping("", fields())
	if !p.ownNames {
		latest := &shownText[T]{shown: shown, simplified: p.simplify, text: bytes.Clone(p.out[start:])}
		*m = slices.Insert((*m)[:min(len(*m), remembered-1)], 0, latest)
	}
}

// NewWriter prepares to print functions of the module; name is that of the input. With simplify, defaults are left out,
// as by -simplify-mir.
func NewWriter(m *ir.Module, name string, simplify bool) *Writer {
	w := &Writer{ir: ir.NewPrinter(m), name: name, simplify: simplify, desk: desks.Get().(*desk)}
	w.text = w.text[:0]
	return w
}

// Finish gives the whole text, and ends the writer. The module is printed last, as passes may change it, and put first.
func (w *Writer) Finish() []byte {
	const opening, indent, closing = "--- |\n", "  ", "...\n"
	end := len(w.text)
	w.text = w.ir.AppendModule(w.text, w.name)
	module := w.text[end:]
	w.text = append(w.text, opening...)
	for line := range bytes.Lines(module) {
		w.text = append(append(w.text, indent...), line...)
	}
	w.text = append(w.text, closing...)
	whole := bytes.Join([][]byte{w.text[end+len(module):], w.text[:end]}, nil)

	const largestKept = 16 << 20
	if cap(w.text) <= largestKept {
		desks.Put(w.desk)
	}
	w.desk = nil
	return whole
}

// Add prints the document of f.
func (w *Writer) Add(f *mir.Function) error {
	w.text = slab.Room(w.text, 16<<10)
	p := printer{out: w.text, f: f, ir: w.ir, simplify: w.simplify}
	p.str("---\nname:            ")
	p.scalar(f.Name)
	p.str("\n")
	w.headers.print(&p, properties{f.Alignment, f.Props}, func() []mir.Field {
		h := header{alignment: f.Alignment}
		for i, key := range propertyKeys {
			h.properties[i].value, h.properties[i].present = f.Is(key.property), true
		}
		return h.fields()[1:]
	})
	p.registers()
	p.list("liveins", len(f.LiveIns), func(i int) []mir.Field {
		return []mir.Field{
			{Key: "reg", Value: &f.LiveIns[i].Phys}, {Key: "virtual-reg", Value: &f.LiveIns[i].Virtual, Default: "''"},
		}
	})
	w.frames.print(&p, f.Frame.FrameFacts, func() []mir.Field {
		return []mir.Field{{Key: "frameInfo", Value: frameFields(&f.Frame.FrameFacts)}}
	})
	fixed := slices.Clone(f.Frame.Fixed)
	slices.Reverse(fixed)
	p.stack("fixedStack", fixed, true)
	p.stack("stack", f.Frame.Objects, false)
	if !w.simplify {
		p.out = append(p.out, unusedListsText...)
	}
	w.infos.print(&p, f.Info.Shown(), func() []mir.Field {
		return []mir.Field{{Key: "machineFunctionInfo", Value: f.Info.Fields()}}
	})
	p.jumpTables()
	p.str("body:             |\n")
	p.body("  ")
	p.str("...\n")
	w.text = p.out
	return nil
}

var unusedListsText = func() []byte {
	var p printer
	for _, key := range unusedLists {
		p.emptyList(key)
	}
	return p.out
}()
