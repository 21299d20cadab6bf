package mirtext

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// key prints a key, padded so that short keys' values line up.
func (p *printer) key(indent, key string) {
	const padding = "                "
	p.strs(indent, key, ":", padding[:max(len(padding)-len(key), 1)])
}

func (p *printer) mapping(indent string, fields []mir.Field) {
	for i := range fields {
		f, start := &fields[i], len(p.out)
		nested, isNested := f.Value.([]mir.Field)
		switch {
		case f.Present != nil && !*f.Present:
		case isNested && !f.Inline:
			p.strs(indent, f.Key, ":\n")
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
			p.ownNames = p.ownNames || v.IsVirtual()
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
		p.strs("'", strings.ReplaceAll(s, "'", "''"), "'")
	}
}

// wrap breaks a flow collection that has run past the margin, and indents the rest to its opening bracket.
func (p *printer) wrap(bracketColumn int) {
	const margin = 70
	if p.column() > margin {
		p.strs("\n", strings.Repeat(" ", bracketColumn+2))
	}
}

func (p *printer) column() int { return len(p.out) - bytes.LastIndexByte(p.out, '\n') - 1 }

func (p *printer) inline(fields []mir.Field) {
	column, separator := p.column(), "{ "
	for i := range fields {
		f, start := &fields[i], len(p.out)
		p.str(separator)
		p.wrap(column)
		p.strs(f.Key, ": ")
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
	if n == 0 {
		p.emptyList(key)
		return
	}
	start := len(p.out)
	p.strs(key, ":\n")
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
		p.str(", class: ")
		p.str(classOrBank(p.f.RegInfo(r)))
		if hint := p.f.Hint(r); hint != target.NoReg {
			p.str(", preferred-register: '")
			p.reg(hint)
			p.str("'")
		} else if !p.simplify {
			p.str(", preferred-register: ''")
		}
		if !p.simplify {
			p.str(", flags: [  ]")
		}
		p.str(" }\n")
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
	p.strs("jumpTable:\n  kind:            ", p.f.JumpTables.Kind, "\n  entries:\n")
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
