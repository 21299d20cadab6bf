package mirtext

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/litrun/litrun/backend/internal/mir"
)

func (s *Source) failAt(n *node, format string, args ...any) {
	fail(s.file, n.Line, n.Column, format, args...)
}

func (s *Source) eachField(mapping *node, visit func(key, value *node)) {
	if mapping.Kind != yaml.MappingNode && !mapping.Null {
		s.failAt(mapping, "not a mapping")
	}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		visit(&mapping.Content[i], &mapping.Content[i+1])
	}
}

func (s *Source) items(list *node) (items []*node) {
	if list.Kind != yaml.SequenceNode && !list.Null {
		s.failAt(list, "not a sequence")
	}
	for i := range list.Content {
		items = append(items, &list.Content[i])
	}
	return items
}

// listedHeader is a header with its fields.
type listedHeader struct {
	header
	list []mir.Field
}

// header reads the fields, and gives the properties that are stated and those of them that hold.
func (p *parser) header() (stated, holding mir.Properties) {
	h := mir.Kept[listedHeader](p.f)
	if h.list == nil {
		h.list = h.fields()
	}
	h.header = header{}
	p.src.eachField(&p.src.header, func(key, value *node) {
		switch key.Value {
		case "name", "body":
		case "registers":
			for _, item := range p.src.items(value) {
				p.declaredRegister(item)
			}
		case "liveins":
			p.later = append(p.later, func() { p.arguments(value) })
		case "frameInfo":
			p.mapping(value, frameFields(&p.f.Frame.FrameFacts))
		case "fixedStack", "stack":
			for _, item := range p.src.items(value) {
				p.stackObject(item, key.Value == "fixedStack")
			}
		case "machineFunctionInfo":
			p.mapping(value, p.f.Info.Fields())
		case "jumpTable":
			p.later = append(p.later, func() { p.jumpTables(value) })
		default:
			if !slices.Contains(unusedLists, key.Value) && key.Value != "machineMetadataNodes" {
				p.field(key, value, h.list)
			} else if len(value.Content) > 0 && !p.src.AnyRelease {
				mir.Refusef("the MIR field %s", key.Value)
			}
		}
	})
	p.f.Alignment, p.f.Frame.MaxAlignment = max(h.alignment, 1), max(p.f.Frame.MaxAlignment, 1)
	for i := range propertyKeys {
		if h.properties[i].present {
			stated |= propertyKeys[i].property
		}
		if h.properties[i].value {
			holding |= propertyKeys[i].property
		}
	}
	return stated, holding
}

func (p *parser) mapping(n *node, fields []mir.Field) {
	p.src.eachField(n, func(key, value *node) { p.field(key, value, fields) })
}

func (p *parser) field(key, n *node, fields []mir.Field) {
	i := 0
	for i < len(fields) && fields[i].Key != key.Value {
		i++
	}
	if i == len(fields) && p.src.AnyRelease {
		return
	} else if i == len(fields) {
		p.src.failAt(key, "unknown key '%s'", key.Value)
	}
	if fields[i].Present != nil {
		*fields[i].Present = true
	}
	switch value := fields[i].Value.(type) {
	case *bool:
		var err error
		if *value, err = strconv.ParseBool(n.Value); err != nil {
			p.src.failAt(n, "invalid boolean")
		}
	case *int:
		*value = int(p.number(n))
	case *int64:
		*value = p.number(n)
	case *uint32:
		*value = uint32(p.number(n))
	case *string:
		*value = n.Value
	case *mir.Reg:
		if n.Value != "" {
			p.within(n, func() { *value = p.register() })
		}
	case []mir.Field:
		p.mapping(n, value)
	case func(*node):
		value(n)
	}
}

func (p *parser) number(n *node) int64 {
	v, err := strconv.ParseInt(n.Value, 0, 64)
	if err != nil {
		p.src.failAt(n, "invalid number")
	}
	return v
}

// within runs a rule of the body's grammar on the text of a field.
func (p *parser) within(n *node, rule func()) {
	outer := p.scanner
	p.scanner = scanner{file: outer.file, text: n.Value, line: n.Line, lineStart: 1 - n.Column}
	rule()
	p.skip()
	if p.pos < len(p.text) {
		p.fail("expected the end of the value")
	}
	p.scanner = outer
}

func (p *parser) declaredRegister(item *node) {
	var id int
	var class *node
	var hint mir.Reg
	p.mapping(item, []mir.Field{
		{Key: "id", Value: &id},
		{Key: "class", Value: func(n *node) { class = n }},
		{Key: "preferred-register", Value: func(n *node) {
			if n.Value != "" {
				p.later = append(p.later, func() {
					p.within(n, func() { hint = p.register() })
					p.f.SetHint(p.numbered(id), hint)
				})
			}
		}},
		{Key: "flags", Value: func(n *node) {
			if len(n.Content) > 0 {
				mir.Refusef("flags on a virtual register")
			}
		}},
	})
	if class == nil || id < 0 {
		p.src.failAt(item, "a register needs an 'id' and a 'class'")
	}
	p.within(class, func() { p.classOrBank(p.numbered(id)) })
}

func (p *parser) arguments(list *node) {
	for _, item := range p.src.items(list) {
		var in mir.Argument
		p.mapping(item, []mir.Field{{Key: "reg", Value: &in.Phys}, {Key: "virtual-reg", Value: &in.Virtual}})
		if !in.Phys.IsPhysical() || in.Virtual.IsPhysical() {
			p.src.failAt(item, "expected a named register in 'reg' and a virtual one in 'virtual-reg'")
		}
		p.f.LiveIns = append(p.f.LiveIns, in)
	}
}

func (p *parser) stackObject(item *node, fixed bool) {
	e := stackEntry{StackObject: &mir.StackObject{}, kind: stackKinds[mir.StackDefault]}
	p.mapping(item, e.fields(fixed))
	kind := slices.Index(stackKinds, e.kind)
	if e.Align = max(e.Align, 1); kind < 0 || e.Align&(e.Align-1) != 0 {
		p.src.failAt(item, "a stack object needs a known type and an alignment that is a power of two")
	}
	e.Kind = mir.StackKind(kind)
	if e.Name != "" {
		if e.Alloca = p.f.IR.Named(e.Name); e.Alloca == nil {
			p.src.failAt(item, "alloca instruction named '%s' isn't defined in the function '%s'", e.Name, p.f.Name)
		}
	}
	key := stackName{e.id, fixed}
	if _, twice := p.frameIndices[key]; twice {
		p.src.failAt(item, "redefinition of stack object %d", e.id)
	}
	if p.frameIndices == nil {
		p.frameIndices = map[stackName]int{}
	}
	if fixed {
		p.frameIndices[key] = p.f.Frame.AddFixed(e.StackObject)
	} else {
		p.frameIndices[key] = p.f.Frame.Add(e.StackObject)
	}
}

func (p *parser) jumpTables(n *node) {
	tables := &p.f.JumpTables
	entries := func(list *node) {
		for _, item := range p.src.items(list) {
			var id int
			var blocks []*mir.Block
			p.mapping(item, []mir.Field{{Key: "id", Value: &id}, {Key: "blocks", Value: func(list *node) {
				for _, n := range p.src.items(list) {
					p.within(n, func() { blocks = append(blocks, p.blockReference()) })
				}
			}}})
			if id != len(tables.Tables) {
				mir.Refusef("jump tables that are not numbered in order")
			}
			tables.Tables = append(tables.Tables, blocks)
		}
	}
	p.mapping(n, []mir.Field{{Key: "kind", Value: &tables.Kind}, {Key: "entries", Value: entries}})
}
