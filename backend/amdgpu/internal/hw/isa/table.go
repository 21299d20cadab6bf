package isa

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A row describes operations that differ only in name. What its shape means is up to the family.
type row struct {
	names, shape string
	traits       Traits
	when         availability
}

// A family turns each operation of its rows into forms. It is handed a form with the row's values filled in.
type family struct {
	prefix   string
	encoding Encoding
	traits   Traits
	cost     Cost
	expand   func(f form, emit func(form))
	rows     []row
	// unnamed says that there are too many forms to have a Go constant each; Lookup finds them.
	unnamed bool
}

var families = [...]*family{
	&generics, &pseudos, &indirectPseudos, &sop1, &sop2, &sopk, &sopc, &sopp, &scalarLoads, &scalarCache,
	&vop1, &vop2, &vopc, &vop3, &vop3p, &vectorSpecials, &interpolation, &interpolationInReg, &ldsDirects, &exports,
	&mfma, &wmma, &lds, &ldsSpecials, &flatMemory, &globalMemory, &scratchMemory, &globalCache,
	&buffers, &typedBuffers, &bufferCache,
}

// A form is one instruction, in the notation of the table.
//
// Its shape is "results = inputs | implicit results | implicit inputs". An operand is "role:class", or a bare role
// for an immediate. A class is a name from classAliases, a name in MIR, or v, a, av or s and a width. "/type" after
// it lets an immediate stand there, and "/type?" only an inline one. A final "!" marks an early clobber, and "@n"
// ties the operand to result n. The class "any" accepts everything.
type form struct {
	name, base, shape string
	encoding          Encoding
	traits            Traits
	cost              Cost
	when              availability
	// stem is the name without the suffix of its encoding, for a vector operation with several.
	stem string
}

// with gives the form with a suffix and a shape.
func (f form) with(suffix, shape string) form {
	f.name, f.shape = f.name+suffix, shape
	return f
}

func single(f form, emit func(form)) { emit(f) }

// expandRow emits the forms of a row, counting through all families; it may skip those not named want.
func expandRow(index int, emit func(form), want string) *family {
	for _, fam := range &families {
		if index >= len(fam.rows) {
			index -= len(fam.rows)
			continue
		}
		r := &fam.rows[index]
		f := form{shape: r.shape, encoding: fam.encoding, traits: r.traits | fam.traits, cost: fam.cost, when: r.when}
		if cost := Cost(r.traits >> costShift); cost != CostNone {
			f.cost = cost
		}
		for name := range strings.FieldsSeq(r.names) {
			if mayExpandTo(name, want) {
				f.name, f.base = fam.prefix+name, fam.prefix+name
				fam.expand(f, emit)
			}
		}
		return fam
	}
	return nil
}

// mayExpandTo is a quick test: the forms of an operation keep its name, but for the last word or what follows "*".
func mayExpandTo(name, want string) bool {
	stem, _, _ := strings.Cut(name, "*")
	return want == "" || strings.Contains(want, stem[:max(strings.LastIndexByte(stem, '_'), 0)])
}

var sharedByName = sync.OnceValue(func() map[string]op.Code {
	byName := make(map[string]op.Code, op.FirstTarget)
	for code := op.Invalid + 1; code < op.FirstTarget; code++ {
		byName[target.Shared(code).Name] = code
	}
	return byName
})

// Lookup finds any instruction by its name in MIR, or gives op.Invalid.
func Lookup(name string) op.Code {
	if code, ok := sharedByName()[name]; ok {
		return code
	}
	if i, ok := slices.BinarySearch(opcodeNames[:numNamed], name); ok {
		return op.FirstTarget + op.Code(i)
	}
	if i, ok := slices.BinarySearch(opcodeNames[numNamed:], name); ok {
		return op.FirstTarget + numNamed + op.Code(i)
	}
	return lookupImage(name)
}

// Name gives an instruction's name in MIR.
func Name(code op.Code) string {
	switch {
	case code < op.FirstTarget:
		return target.Shared(code).Name
	case code < firstImage:
		return opcodeNames[code-op.FirstTarget]
	}
	return imageFormOf(code).name()
}

var implicitRegs = map[string]target.Reg{
	"exec": EXEC, "vcc": VCC, "scc": SCC, "m0": M0, "mode": Mode, "flat_scr": FlatScr,
}

func (f *form) build(code op.Code, v variant) *Info {
	info := &Info{Code: code, Encoding: f.encoding, Traits: f.traits, Cost: f.cost, Base: f.base, when: f.when}
	if strings.HasPrefix(f.name, "G_") {
		info.Desc = target.FromSignature(f.name, f.shape, target.Flags(f.traits))
		return info
	}
	info.Name, info.Flags = f.name, target.Flags(f.traits)
	explicit, implicit, _ := strings.Cut(f.shape, "|")
	for word := range strings.FieldsSeq(explicit) {
		if word == "=" {
			info.Defs = len(info.Operands)
		} else {
			info.addOperand(word)
		}
	}
	for i := range info.Operands {
		info.Operands[i].Class = info.adaptClass(info.Operands[i].Class, v)
	}
	defs, uses, _ := strings.Cut(implicit, "|")
	for name := range strings.FieldsSeq(defs) {
		info.ImplicitDefs = append(info.ImplicitDefs, implicitRegs[name])
	}
	if f.traits&ReadsMode != 0 && !strings.Contains(uses, "mode") {
		info.ImplicitUses = append(info.ImplicitUses, Mode)
	}
	for name := range strings.FieldsSeq(uses) {
		info.ImplicitUses = append(info.ImplicitUses, implicitRegs[name])
	}
	f.relate(info)
	return info
}

func (i *Info) addOperand(word string) {
	var desc target.OperandDesc
	word, tie, tied := strings.Cut(word, "@")
	if tied {
		desc.Tied, desc.TiedTo = true, tie[0]-'0'
	}
	word, desc.EarlyClobber = strings.CutSuffix(word, "!")
	word, inlineOnly := strings.CutSuffix(word, "?")
	word, typeName, _ := strings.Cut(word, "/")
	roleName, className, _ := strings.Cut(word, ":")
	role := slices.Index(roleNames[:], roleName)
	if role < 0 {
		panic("isa: " + i.Name + " has an operand with the unknown role " + roleName)
	}
	desc.Role = target.Role(role)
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
	if inlineOnly {
		t |= InlineOnly
	}
	i.Operands, i.Types = append(i.Operands, desc), append(i.Types, t)
	if role != 0 && i.index[role] == 0 {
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

func classNamed(name string) *target.RegClass {
	if alias, ok := classAliases[name]; ok {
		name = alias
	}
	if c := classByName[name]; c != nil {
		return c
	}
	file := strings.TrimRight(name, "0123456789")
	prefix := map[string]string{"v": "vreg_", "a": "areg_", "av": "av_", "s": "sreg_"}[file]
	if c := classByName[prefix+name[len(file):]]; c != nil {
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

// reversed pairs the operations that differ in the order of their first two sources.
var reversed = [...][2]string{
	{"V_SUB_", "V_SUBREV_"}, {"V_SUBB_", "V_SUBBREV_"},
	{"V_LSHL_B32", "V_LSHLREV_B32"}, {"V_LSHR_B32", "V_LSHRREV_B32"}, {"V_ASHR_I32", "V_ASHRREV_I32"},
	{"_CMPX_LT_", "_CMPX_GT_"}, {"_CMPX_LE_", "_CMPX_GE_"}, {"_CMPX_NLT_", "_CMPX_NGT_"}, {"_CMPX_NLE_", "_CMPX_NGE_"},
	{"_CMP_LT_", "_CMP_GT_"}, {"_CMP_LE_", "_CMP_GE_"}, {"_CMP_NLT_", "_CMP_NGT_"}, {"_CMP_NLE_", "_CMP_NGE_"},
}

func (f *form) relate(info *Info) {
	if f.traits&comm != 0 {
		info.Commuted = info.Code
		for _, pair := range &reversed {
			for i, word := range pair {
				if strings.Contains(f.name, word) {
					info.Commuted = Lookup(strings.Replace(f.name, word, pair[1-i], 1))
				}
			}
		}
	}
	if f.stem == "" {
		return
	}
	info.E32, info.E64 = Lookup(f.stem+"_e32"), Lookup(f.stem+"_e64")
	info.SDWA, info.DPP = Lookup(f.stem+"_sdwa"), Lookup(f.stem+"_dpp")
	suffix := f.name[len(f.stem):]
	info.True16, info.Fake16 = Lookup(f.base+"_t16"+suffix), Lookup(f.base+"_fake16"+suffix)
}

func itoa(n int) string { return strconv.Itoa(n) }
