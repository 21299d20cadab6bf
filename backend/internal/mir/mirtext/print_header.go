package mirtext

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Writer prints the documents of one MIR file.
type Writer struct {
	ir       *ir.Printer
	simplify bool
	// texts holds the mappings printed so far, by what they show. Most of a small function's text is the same as its
	// neighbours'.
	texts []shownText
}

type shownText struct {
	shown mir.Shown
	text  []byte
}

// properties is a function's header but for its name.
type properties struct {
	alignment int
	props     mir.Properties
}

// NewWriter prepares to print functions of the module. With simplify, defaults are left out, as by -simplify-mir.
func NewWriter(m *ir.Module, simplify bool) *Writer {
	return &Writer{ir: ir.NewPrinter(m), simplify: simplify}
}

// mapping prints the fields that stand for shown.
func (w *Writer) mapping(p *printer, shown mir.Shown, fields func() []mir.Field) {
	const remembered = 24
	for _, t := range slices.Backward(w.texts[max(len(w.texts)-remembered, 0):]) {
		if t.shown == shown {
			p.out = append(p.out, t.text...)
			return
		}
	}
	start := len(p.out)
	p.mapping("", fields())
	w.texts = append(w.texts, shownText{shown, bytes.Clone(p.out[start:])})
}

// AppendModule appends the document that holds the IR; name is that of the input.
func (w *Writer) AppendModule(out []byte, name string) []byte {
	out = append(out, "--- |\n"...)
	for line := range bytes.Lines(w.ir.AppendModule(nil, name)) {
		out = append(append(out, "  "...), line...)
	}
	return append(out, "...\n"...)
}

// AppendFunction appends the document of f.
func (w *Writer) AppendFunction(out []byte, f *mir.Function) []byte {
	p := printer{out: out, f: f, ir: w.ir, simplify: w.simplify}
	p.str("---\n")
	p.key("", "name")
	p.scalar(f.Name)
	p.str("\n")
	w.mapping(&p, properties{f.Alignment, f.Props}, func() []mir.Field {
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
	w.mapping(&p, f.Frame.FrameFacts, func() []mir.Field {
		return []mir.Field{{Key: "frameInfo", Value: frameFields(&f.Frame.FrameFacts)}}
	})
	fixed := slices.Clone(f.Frame.Fixed)
	slices.Reverse(fixed)
	p.stack("fixedStack", fixed, true)
	p.stack("stack", f.Frame.Objects, false)
	for _, key := range unusedLists {
		p.list(key, 0, nil)
	}
	w.mapping(&p, f.Info.Shown(), func() []mir.Field {
		return []mir.Field{{Key: "machineFunctionInfo", Value: f.Info.Fields()}}
	})
	p.jumpTables()
	p.str("body:             |\n")
	p.body("  ")
	p.str("...\n")
	return p.out
}

// key prints a key, padded so that short keys' values line up.
func (p *printer) key(indent, key string) {
	const padding = "                "
	p.str(indent, key, ":", padding[:max(len(padding)-len(key), 1)])
}

func (p *printer) mapping(indent string, fields []mir.Field) {
	for i := range fields {
		f, start := &fields[i], len(p.out)
		nested, isNested := f.Value.([]mir.Field)
		switch {
		case f.Present != nil && !*f.Present:
		case isNested && !f.Inline:
			p.str(indent, f.Key, ":\n")
			empty := len(p.out)
			p.mapping(indent+"  ", nested)
			if len(p.out) == empty {
				p.out = p.out[:start]
			}
		default:
			p.key(indent, f.Key)
			if p.value(f) {
				p.str("\n")
			} else {
				p.out = p.out[:start]
			}
		}
	}
}

// value prints a field's value, and reports whether the field is to be kept.
func (p *printer) value(f *mir.Field) bool {
	start := len(p.out)
	switch v := f.Value.(type) {
	case *bool:
		p.out = strconv.AppendBool(p.out, *v)
	case *int:
		p.num("", int64(*v))
	case *int64:
		p.num("", *v)
	case *uint32:
		p.num("", int64(*v))
	case *string:
		p.scalar(*v)
	case *mir.Reg:
		p.str("'")
		if *v != target.NoReg {
			p.reg(*v)
		}
		p.str("'")
	case []mir.Field:
		p.inline(v)
	}
	return !p.simplify && !f.Quiet || string(p.out[start:]) != f.Default
}

func (p *printer) scalar(s string) {
	if isWord(s) && !isDigit(s[0]) && !strings.Contains(s, "$") && s[0] != '-' && s != "true" && s != "false" &&
		s != "null" {
		p.str(s)
	} else {
		p.str("'", strings.ReplaceAll(s, "'", "''"), "'")
	}
}

// wrap breaks a flow collection that has run past the margin, and indents the rest to its opening bracket.
func (p *printer) wrap(bracketColumn int) {
	const margin = 70
	if p.column() > margin {
		p.str("\n", strings.Repeat(" ", bracketColumn+2))
	}
}

func (p *printer) column() int { return len(p.out) - bytes.LastIndexByte(p.out, '\n') - 1 }

func (p *printer) inline(fields []mir.Field) {
	column, separator := p.column(), "{ "
	for i := range fields {
		f, start := &fields[i], len(p.out)
		p.str(separator)
		p.wrap(column)
		p.str(f.Key, ": ")
		if (f.Present == nil || *f.Present) && p.value(f) {
			separator = ", "
		} else {
			p.out = p.out[:start]
		}
	}
	p.str(" }")
}

// list prints n inline mappings; item may give nil to skip one.
func (p *printer) list(key string, n int, item func(int) []mir.Field) {
	start := len(p.out)
	p.str(key, ":\n")
	empty := len(p.out)
	for i := range n {
		if fields := item(i); fields != nil {
			p.str("  - ")
			p.inline(fields)
			p.str("\n")
		}
	}
	if len(p.out) == empty {
		p.out = p.out[:start]
		p.emptyList(key)
	}
}

func (p *printer) emptyList(key string) {
	if !p.simplify {
		p.key("", key)
		p.str("[]\n")
	}
}

// registers does without the field lists, as there are as many rows as instructions.
func (p *printer) registers() {
	started := false
	for i := range p.f.NumRegs() {
		r := target.Virtual(i)
		if p.f.RegName(r) != "" {
			continue
		}
		if !started {
			p.str("registers:\n")
			started = true
		}
		p.num("  - { id: ", int64(i))
		p.out = append(append(p.out, ", class: "...), classOrBank(p.f.RegInfo(r))...)
		if hint := p.f.Hint(r); hint != target.NoReg {
			p.str(", preferred-register: '")
			p.reg(hint)
			p.str("'")
		} else if !p.simplify {
			p.out = append(p.out, ", preferred-register: ''"...)
		}
		if !p.simplify {
			p.out = append(p.out, ", flags: [  ]"...)
		}
		p.out = append(p.out, " }\n"...)
	}
	if !started {
		p.emptyList("registers")
	}
}

func (p *printer) stack(key string, objects []*mir.StackObject, fixed bool) {
	p.list(key, len(objects), func(i int) []mir.Field {
		if objects[i].Dead {
			return nil
		}
		return (&stackEntry{objects[i], i, stackKinds[objects[i].Kind]}).fields(fixed)
	})
}

func (p *printer) jumpTables() {
	if len(p.f.JumpTables.Tables) == 0 {
		return
	}
	p.str("jumpTable:\n  kind:            ", p.f.JumpTables.Kind, "\n  entries:\n")
	for id, blocks := range p.f.JumpTables.Tables {
		p.num("    - id:              ", int64(id))
		p.str("\n      blocks:          ")
		column := p.column()
		p.str("[ ")
		for i, b := range blocks {
			if i > 0 {
				p.str(", ")
			}
			p.wrap(column)
			p.num("'%bb.", int64(b.Number))
			p.str("'")
		}
		p.str(" ]\n")
	}
}
