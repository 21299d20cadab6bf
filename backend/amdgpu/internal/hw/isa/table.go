package isa

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A row describes operations that differ only in name.
type row struct {
	names string
	// shape lists the operands: see shapes.go, or for a vector family, profile.
	shape string
	// has lists the modifiers and forms of a vector operation.
	has    options
	traits Traits
	// encoding and cost are given if they are not the family's.
	encoding Encoding
	cost     Cost
	result   Type

	// These become fields of the Form.
	does    Operation
	data    Data
	count   int
	variant Variant

	// on, if given, lists the generations that have the operations, and shortOn those that have their 32-bit forms.
	on, shortOn generations
	needs       subtarget.Feature
}

// A family turns each operation of its rows into instructions. It is handed a draft with the row's values filled in.
type family struct {
	prefix   string
	encoding Encoding
	traits   Traits
	cost     Cost
	expand   func(d draft, emit func(draft))
	rows     []row
	// unnamed says that there are too many forms to have a Go constant each; Form.Opcode finds them.
	unnamed bool
	// generic says that the operands have types, not classes.
	generic bool
}

var families = [...]*family{
	&generics, &pseudos, &indirectPseudos, &sop1, &sop2, &sopk, &sopc, &sopp, &scalarCompares, &scalarLoads,
	&scalarStores,
	&scalarCache,
	&vop1, &vop2, &vectorCompares, &vop3, &vop3p, &vectorSpecials, &smallFloats, &scaledFloats,
	&interpolation, &interpolationInReg, &ldsDirects,
	&exports, &mfma, &wmma, &lds, &ldsSpecials, &flatMemory, &globalMemory, &scratchMemory, &globalCache,
	&buffers, &typedBuffers, &bufferCache, &rayQueries, &wideRayQueries,
}

// generations is a set of generations.
type generations uint8

const (
	gfx6 generations = 1 << iota
	gfx7
	gfx8
	gfx9
	gfx10
	gfx11
	gfx12

	everywhere = gfx12<<1 - 1
	toGFX7     = gfx6 | gfx7
	toGFX8     = toGFX7 | gfx8
	toGFX9     = toGFX8 | gfx9
	toGFX10    = toGFX9 | gfx10
	toGFX11    = toGFX10 | gfx11
	fromGFX7   = everywhere &^ gfx6
	fromGFX8   = everywhere &^ toGFX7
	fromGFX9   = everywhere &^ toGFX8
	fromGFX10  = everywhere &^ toGFX9
	fromGFX11  = everywhere &^ toGFX10
	fromGFX12  = everywhere &^ toGFX11
)

func (g generations) has(gen subtarget.Generation) bool { return g&(gfx6<<(gen-subtarget.GFX6)) != 0 }

// availability says which subtargets have an instruction.
type availability struct {
	on    generations
	needs subtarget.Feature
}

// A draft is one instruction, on its way from a row to an Info.
type draft struct {
	Form
	availability
	family *family
	row    *row

	name, shape string
	// operands gives the shape of a vector instruction from its profile. Most drafts are never built, and need none.
	operands func(*profile) string
	profile  *profile
	// wanted is the one instruction that is asked for, or empty if all are.
	wanted string
	// base is the name of the operation, and stem that of a vector instruction less the suffix of its encoding.
	base, stem string
	traits     Traits
	cost       Cost
	result     Type
	matrix     *MatrixShape
}

// with gives the draft with a suffix and a shape.
func (d draft) with(suffix, shape string) draft {
	d.name += suffix
	d.shape = shape
	return d
}

// encoded gives the draft of a vector instruction with a suffix and the operands of an encoding.
func (d draft) encoded(suffix string, operands func(*profile) string) draft {
	d.name += suffix
	d.operands = operands
	return d
}

// named gives the draft for another operation.
func (d draft) named(name string) draft {
	d.name, d.base = name, name
	return d
}

// as gives the draft with more bits in its variant.
func (d draft) as(v Variant) draft {
	d.Variant |= v
	return d
}

// only gives the draft for fewer generations.
func (d draft) only(on generations) draft {
	d.on &= on
	return d
}

func single(d draft, emit func(draft)) { emit(d) }

// rowAt finds a row by its number, counting through all families.
func rowAt(index int) (*family, *row) {
	for _, fam := range &families {
		if index < len(fam.rows) {
			return fam, &fam.rows[index]
		}
		index -= len(fam.rows)
	}
	return nil, nil
}

// expandRow emits the instructions of a row. If want is not empty, it may skip those with other names.
func (fam *family) expandRow(r *row, want string, emit func(draft)) {
	d := draft{
		Form: Form{
			Encoding: cmp.Or(r.encoding, fam.encoding), Operation: r.does, Data: r.data, Count: r.count,
			Variant: r.variant,
		},
		availability: availability{on: cmp.Or(r.on, everywhere), needs: r.needs},
		family:       fam,
		row:          r,
		wanted:       want,
		shape:        r.shape,
		traits:       r.traits | fam.traits,
		cost:         cmp.Or(r.cost, fam.cost),
		result:       r.result,
	}
	for name := range strings.FieldsSeq(r.names) {
		// The forms of an operation keep its name, but for the last word.
		if stem := name[:max(strings.LastIndexByte(name, '_'), 0)]; want == "" || strings.Contains(want, stem) {
			fam.expand(d.named(fam.prefix+name), emit)
		}
	}
}

var sharedByName = sync.OnceValue(func() map[string]op.Code {
	byName := make(map[string]op.Code, op.FirstTarget)
	for code := op.Invalid + 1; code < op.FirstTarget; code++ {
		byName[target.Shared(code).Name] = code
	}
	return byName
})

// lookup finds any instruction by its name in MIR, or gives op.Invalid.
func lookup(name string) op.Code {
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

func (d *draft) build(code op.Code, v variant) *Info {
	info := &Info{
		Form: d.Form, Code: code, Traits: d.traits, Cost: d.cost, Base: d.base, Result: d.result, Root: code,
		Matrix: d.matrix, when: d.availability,
	}
	if d.family.generic {
		info.Desc = target.FromSignature(d.name, d.shape, target.Flags(d.traits))
		info.Whole = info
		return info
	}
	info.Desc = target.Desc{Name: d.name, Flags: target.Flags(d.traits), Whole: info}
	if d.operands != nil {
		d.shape = d.operands(d.profile)
	}
	info.setShape(d.shape, v)
	info.spelling = d.spell()
	d.relate(info)
	return info
}

// reversed pairs the operations that differ in the order of their first two sources.
var reversed = [...][2]string{
	{"V_SUB_F16", "V_SUBREV_F16"}, {"V_SUB_F32", "V_SUBREV_F32"},
	{"V_SUB_U16", "V_SUBREV_U16"}, {"V_SUB_U32", "V_SUBREV_U32"},
	{"V_SUB_CO_U32", "V_SUBREV_CO_U32"}, {"V_SUBB_U32", "V_SUBBREV_U32"},
	{"V_LSHL_B32", "V_LSHLREV_B32"}, {"V_LSHR_B32", "V_LSHRREV_B32"}, {"V_ASHR_I32", "V_ASHRREV_I32"},
}

func (d *draft) commuted(self op.Code) op.Code {
	if d.Operation == Cmp {
		swapped := d.Form
		swapped.Condition = d.Condition.swapped()
		return swapped.Opcode()
	}
	for _, pair := range &reversed {
		if i := slices.Index(pair[:], d.base); i >= 0 {
			return lookup(pair[1-i] + d.name[len(d.base):])
		}
	}
	return self
}

func (d *draft) relate(info *Info) {
	if d.traits&commutes != 0 {
		info.Commuted = d.commuted(info.Code)
	}
	if d.stem == "" {
		return
	}
	info.E32, info.E64 = lookup(d.stem+"_e32"), lookup(d.stem+"_e64")
	info.SDWA, info.DPP = lookup(d.stem+"_sdwa"), lookup(d.stem+"_dpp")
	suffix := d.name[len(d.stem):]
	if d.Varies(OnlyExec) {
		suffix = "_nosdst" + suffix
	}
	info.True16, info.Fake16 = lookup(d.base+"_t16"+suffix), lookup(d.base+"_fake16"+suffix)
	info.Root = cmp.Or(lookup(d.base+"_e64"), lookup(d.base+"_fake16_e64"), info.E64)
}

func itoa(n int) string { return strconv.Itoa(n) }
