// Package merge joins loads, or stores, of neighbouring addresses into one wider instruction.
package merge

import (
	"cmp"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/hashed"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// An access is a load or a store that might be merged.
type access struct {
	mi *mir.Instr
	// kind is the instruction's form. Only in the LDS, whose pairs have equal halves, does it include the width.
	kind isa.Form
	// offset is in bytes, and width in registers.
	offset int64
	width  int
	// base is a hash of its address registers.
	base hashed.Sum
}

// widest is the most registers that a merged access has.
const widest = 8

var addressRoles = [...]target.Role{isa.VAddr, isa.SAddr, isa.SBase, isa.SRsrc, isa.SOffset}

func classify(f *fn.Func, mi *mir.Instr) (a access, ok bool) {
	info := f.I(mi)
	plain := (info.Operation == isa.Load || info.Operation == isa.Store) && !info.Varies(isa.WithStatus|isa.ToLDS)
	if !plain || info.Data.Bits < 32 || !info.HasOperand(isa.Offset) || len(mi.Mem) != 1 ||
		f.ImmArg(mi, isa.Swizzle) != 0 || f.ImmArg(mi, isa.GDS) != 0 || !maySharePlace(f, mi) {
		return a, false
	}
	a = access{mi: mi, kind: info.Form, offset: f.ImmArg(mi, isa.Offset), width: info.Data.Dwords()}
	for _, role := range addressRoles {
		if o := f.Arg(mi, role); o != nil && o.IsReg() {
			a.base = a.base.Add(uint64(o.Reg()))
		}
	}
	if info.Encoding == isa.DS {
		return a, a.width <= 2 && info.Addressing == isa.AtVAddr
	}
	a.offset *= offsetUnit(f, info)
	a.kind.Data = isa.Data{}
	a.kind.Variant &^= isa.Replayable
	return a, info.Encoding != isa.Scratch && a.width <= widest && a.offset%4 == 0
}

// offsetUnit is the bytes that an instruction's offset counts in.
func offsetUnit(f *fn.Func, info *isa.Info) int64 {
	if info.Encoding == isa.SMEM && f.M.Gen < subtarget.GFX8 {
		return 4
	}
	return 1
}

// maySharePlace reports whether another access can have the same address registers as mi.
func maySharePlace(f *fn.Func, mi *mir.Instr) bool {
	for _, role := range addressRoles {
		o := f.Arg(mi, role)
		if o != nil && !o.IsImm() && o.Reg() != isa.Null && (!o.Reg().IsVirtual() || f.HasOneUse(o.Reg())) {
			return false
		}
	}
	return true
}

func dataOperand(f *fn.Func, mi *mir.Instr) *mir.Operand {
	if mi.NumDefs() > 0 {
		return mi.Operand(0)
	}
	return f.Arg(mi, isa.VData)
}

func sameBase(f *fn.Func, a, b *access) bool {
	for _, role := range addressRoles {
		if o := f.Arg(a.mi, role); a.kind != b.kind || o != nil && !o.Equal(f.Arg(b.mi, role)) {
			return false
		}
	}
	return true
}

// LoadsAndStores merges within each stretch of code that has no ordered access or side effect.
func LoadsAndStores(f *fn.Func) {
	if !f.M.Has(subtarget.LoadStoreOpt) || !f.MayHaveAny(target.MayLoad|target.MayStore) {
		return
	}
	for _, b := range f.Blocks {
		var groups, open [][]access
		for mi := range b.Instrs() {
			if !mi.Is(target.MayLoad | target.MayStore | target.Call | target.SideEffects) {
				continue
			}
			if mi.HasOrderedMemory() {
				groups, open = append(groups, open...), nil
			} else if a, ok := classify(f, mi); ok {
				i := slices.IndexFunc(open, func(group []access) bool {
					return group[0].base == a.base && sameBase(f, &group[0], &a)
				})
				if i < 0 {
					i, open = len(open), append(open, nil)
				}
				open[i] = append(open[i], a)
			}
		}
		for _, group := range append(groups, open...) {
			mergeGroup(f, group)
		}
	}
}

// mergeGroup merges neighbours among accesses with one base, until no two can be.
func mergeGroup(f *fn.Func, group []access) {
	slices.SortStableFunc(group, func(a, b access) int { return cmp.Compare(a.offset, b.offset) })
	for again := true; again; {
		again = false
		for i := 0; i+1 < len(group); i++ {
			merged, ok := mergePair(f, &group[i], &group[i+1])
			switch {
			case !ok:
				continue
			case merged.kind.Encoding == isa.DS: // a pair grows no further
				group = slices.Delete(group, i, i+2)
				i--
			default:
				group = slices.Replace(group, i, i+2, merged)
			}
			again = true
		}
	}
}

// meetingPoint gives where two accesses can both be: loads at the earlier, and stores at the later.
func meetingPoint(f *fn.Func, a, b *mir.Instr) *mir.Instr {
	if b.Precedes(a) {
		a, b = b, a
	}
	stays, moves := a, b
	if a.Is(target.MayStore) {
		stays, moves = b, a
	}
	for between := a.Next(); between != b; between = between.Next() {
		if between.Is(target.MayLoad|target.MayStore) && f.MayAlias(moves, between) {
			return nil
		}
		for i := range moves.Len() {
			if o := moves.Operand(i); o.IsReg() && between.Writes(o.Reg()) {
				return nil
			}
		}
	}
	return stays
}

// widerFor gives the instruction that covers two adjacent accesses.
func widerFor(f *fn.Func, low, high *access) op.Code {
	form, width := low.kind, low.width+high.width
	scalar := form.Encoding == isa.SMEM
	misaligned := scalar && low.width < high.width // the wider part of the result
	if low.offset+int64(4*low.width) != high.offset || width > widest || misaligned {
		return op.Invalid
	}
	if scalar && f.M.Has(subtarget.XnackEnabled) && low.mi.Mem[0].Align() < 4*width {
		form.Variant |= isa.Replayable
	}
	form.Data = isa.Raw(32 * width)
	return form.Opcode()
}

// mergePair merges low with high, whose offset is no lower.
func mergePair(f *fn.Func, low, high *access) (merged access, ok bool) {
	if low.offset == high.offset || f.ImmArg(low.mi, isa.CPol) != f.ImmArg(high.mi, isa.CPol) {
		return merged, false
	}
	var code op.Code
	var base int64
	offsets := [2]int64{low.offset / offsetUnit(f, f.I(low.mi))}
	if low.kind.Encoding == isa.DS {
		code, offsets, base = pairFor(low, high)
	} else {
		code = widerFor(f, low, high)
	}
	if !f.M.Available(code) {
		return merged, false
	}
	at := meetingPoint(f, low.mi, high.mi)
	if at == nil {
		return merged, false
	}
	mi := build(f, code, at, low, high, offsets)
	if base != 0 {
		addToAddress(f, mi, base)
	}
	return access{mi: mi, kind: low.kind, offset: low.offset, width: low.width + high.width}, true
}

// build replaces two accesses with one of the given opcode, in the place of at.
func build(f *fn.Func, code op.Code, at *mir.Instr, low, high *access, offsets [2]int64) *mir.Instr {
	width := low.width + high.width
	class := f.M.VGPRClass(32 * width)
	if f.I(at).Encoding == isa.SMEM {
		class = f.M.CommonSubclass(isa.SGPRClass(32*width), f.M.Desc(code).Operands[0].Class)
	}
	whole, parts := f.NewRegIn(class), [2]target.SubReg{isa.Sub(0, low.width), isa.Sub(low.width, high.width)}
	values := [2]mir.Operand{*dataOperand(f, low.mi), *dataOperand(f, high.mi)}
	paired := f.M.Info(code).HasOperand(isa.Offset1)
	if at.Is(target.MayStore) && !paired {
		f.Emit(at, op.REG_SEQUENCE, mir.Def(whole), values[0], mir.SubRegIndex(parts[0]), values[1],
			mir.SubRegIndex(parts[1]))
		values[0] = mir.Use(whole)
	}
	first, other := 0, high.mi
	if at == high.mi {
		first, other = 1, low.mi
	}
	memory := []*mir.MemOperand{low.mi.Mem[0], high.mi.Mem[0]}
	if !paired {
		memory = []*mir.MemOperand{low.mi.Mem[0].Part(0, mir.Scalar(32*width))}
	}
	other.Erase()
	mi := f.Convert(at, code)
	mi.Mem = memory
	f.Arg(mi, isa.Offset).SetImm(offsets[0])
	if paired {
		f.Arg(mi, isa.Offset1).SetImm(offsets[1])
	}
	if mi.Is(target.MayStore) {
		f.Arg(mi, isa.VData).Set(values[0])
		if paired {
			f.Arg(mi, isa.Data1).Set(values[1])
		}
		return mi
	}
	mi.Operand(0).SetReg(whole)
	mi.Operand(0).Flags &^= mir.EarlyClobber
	mi.ApplyConstraints()
	next := mi.Next()
	for _, i := range [...]int{first, 1 - first} {
		f.EmitAt(mi.Block(), next, op.COPY, mir.Def(values[i].Reg()), mir.UsePart(whole, parts[i]))
	}
	return mi
}
