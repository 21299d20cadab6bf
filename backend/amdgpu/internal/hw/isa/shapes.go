package isa

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A shape lists an instruction's operands, as in
//
//	vdst:v32 = src0:vs32/f32 src1:v32,tied clamp; writes vcc; reads exec
//
// An operand is "role:class", or a bare role for an immediate; the role "_" is none. A class is a name in MIR, one from
// classAliases, or v, a, av or s and a width; "any" accepts everything. "/type" lets an immediate stand there too.
// ",inline" rules out literals, ",early" marks an early clobber, and ",tied", ",tied1" and ",tied2" tie the operand to
// the first, second or third result.

var implicitRegs = map[string]target.Reg{
	"exec": EXEC, "vcc": VCC, "scc": SCC, "m0": M0, "mode": Mode, "flat_scr": FlatScr,
}

func (i *Info) setShape(shape string, v variant) {
	clauses := strings.Split(shape, ";")
	most := strings.Count(clauses[0], " ") + 1
	i.Operands, i.Types = make([]target.OperandDesc, 0, most), make([]Type, 0, most)
	for word := range strings.FieldsSeq(clauses[0]) {
		if word == "=" {
			i.Defs = len(i.Operands)
		} else {
			i.addOperand(word)
		}
	}
	for n := range i.Operands {
		o := &i.Operands[n]
		if o.Class == SReg1 || o.Class == SReg1XExec {
			o.Physical = i.adaptClass(o.Class, v^wave32)
		}
		o.Class = i.adaptClass(o.Class, v)
	}
	for _, clause := range clauses[1:] {
		words := strings.Fields(clause)
		list := &i.ImplicitUses
		if words[0] == "writes" {
			list = &i.ImplicitDefs
		}
		for _, name := range words[1:] {
			*list = append(*list, implicitRegs[name])
		}
	}
	if i.Has(ReadsMode) && !slices.Contains(i.ImplicitUses, Mode) {
		i.ImplicitUses = slices.Insert(i.ImplicitUses, 0, Mode)
	}
}

func (i *Info) addOperand(word string) {
	word, marks, _ := strings.Cut(word, ",")
	word, typeName, _ := strings.Cut(word, "/")
	roleName, className, _ := strings.Cut(word, ":")
	role := slices.Index(roleNames[:], roleName)
	if role < 0 {
		panic("isa: " + i.Name + " has an operand with the unknown role " + roleName)
	}
	desc := target.OperandDesc{Role: target.Role(role)}
	t := typeNamed(typeName)
	switch {
	case className == "any":
	case className == "":
		desc.Accepts = target.AcceptsImm
	case t == NoType:
		desc.Accepts, desc.Class = target.AcceptsReg, classNamed(className)
	default:
		desc.Accepts, desc.Class = target.AcceptsReg|target.AcceptsImm, classNamed(className)
	}
	for mark := range strings.SplitSeq(marks, ",") {
		switch mark {
		case "":
		case "inline":
			t |= InlineOnly
		case "early":
			desc.EarlyClobber = true
		case "tied":
			desc.Tied = true
		case "tied1":
			desc.Tied, desc.TiedTo = true, 1
		case "tied2":
			desc.Tied, desc.TiedTo = true, 2
		default:
			panic("isa: " + i.Name + " has an operand with the unknown mark " + mark)
		}
	}
	i.Operands = append(i.Operands, desc)
	i.Types = append(i.Types, t)
	if desc.Role != NoRole && i.index[role] == 0 {
		i.index[role] = int8(len(i.Operands))
	}
}

func typeNamed(name string) Type {
	for t := range types {
		if types[t].name == name {
			return Type(t)
		}
	}
	panic("isa: unknown operand type " + name)
}

var classAliases = map[string]string{
	"mask": "sreg_1", "xmask": "sreg_1_xexec", "v16": "vgpr_16", "v32": "vgpr_32", "a32": "agpr_32",
	"vs16": "vs_16", "vs32": "vs_32", "vs64": "vs_64", "rsrc": "sreg_128_xnull",
}

var tuplePrefixes = map[string]string{"v": "vreg_", "a": "areg_", "av": "av_", "s": "sreg_"}

func classNamed(name string) *target.RegClass {
	if alias, ok := classAliases[name]; ok {
		name = alias
	}
	if c := classByName[name]; c != nil {
		return c
	}
	file := strings.TrimRight(name, "0123456789")
	if c := classByName[tuplePrefixes[file]+name[len(file):]]; c != nil {
		return c
	}
	panic("isa: unknown register class " + name)
}

// adaptClass narrows the class of an operand to what a variant allows.
func (i *Info) adaptClass(c *target.RegClass, v variant) *target.RegClass {
	if c == nil {
		return nil
	}
	m, width := membersOf(c), c.Bits
	switch {
	case c == SReg1 || c == SReg1XExec:
		return largestWithin(64>>(v&wave32), m, true)
	case m&sregs != 0:
		return c
	}
	// Memory instructions reach accumulators from gfx90a on, and then all their data must be in one file.
	twoData := i.HasOperand(VData) && (i.HasOperand(VDst) || i.HasOperand(Data1))
	if i.Encoding >= DS && (v&alignedTuples == 0 || twoData) {
		m &^= agprs
	}
	if v&alignedTuples != 0 && width > 32 {
		m &= vgprsEven | agprsEven
	}
	return largestWithin(width, m, false)
}
