// Package merge joins loads, or stores, of neighbouring addresses into one wider instruction.
package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// An access is a load or a store that might be merged.
type access struct {
	mi *mir.Instr
	// family is the opcode's name with "#" for its width.
	family string
	// offset is in bytes, and width in registers.
	offset int64
	width  int
}

var widthNames = [...]string{1: "DWORD", 2: "DWORDX2", 3: "DWORDX3", 4: "DWORDX4", 8: "DWORDX8"}

var addressRoles = [...]target.Role{isa.VAddr, isa.SAddr, isa.SBase, isa.SRsrc, isa.SOffset}

func classify(f *fn.Func, mi *mir.Instr) (a access, ok bool) {
	info := f.I(mi)
	a = access{mi: mi, offset: f.ImmArg(mi, isa.Offset), width: 1}
	if !info.HasOperand(isa.Offset) || len(mi.Mem) != 1 || f.ImmArg(mi, isa.Swizzle) != 0 ||
		f.ImmArg(mi, isa.GDS) != 0 {
		return a, false
	}
	for _, role := range addressRoles {
		o := f.Arg(mi, role)
		if o != nil && !o.IsImm() && o.Reg() != isa.Null && (!o.Reg().IsVirtual() || f.HasOneUse(o.Reg())) {
			return a, false
		}
	}
	switch mi.Op {
	case isa.DS_READ_B32_gfx9, isa.DS_WRITE_B32_gfx9, isa.DS_READ_B64_gfx9, isa.DS_WRITE_B64_gfx9:
		a.family, a.width = info.Name, data(f, mi).Bits/32
		return a, true
	}
	if info.Encoding == isa.Scratch || strings.Contains(info.Name, "TFE") {
		return a, false
	}
	for width, word := range widthNames {
		before, after, found := strings.Cut(strings.TrimSuffix(info.Name, "_ec")+"_", "_"+word+"_")
		if found && word != "" {
			a.family = before + "_#_" + after
			a.width = width
			ok = true
		}
	}
	return a, ok && a.offset%4 == 0
}

func dataOperand(f *fn.Func, mi *mir.Instr) *mir.Operand {
	if mi.NumDefs() > 0 {
		return mi.Operand(0)
	}
	return f.Arg(mi, isa.VData)
}

func data(f *fn.Func, mi *mir.Instr) *target.RegClass { return f.OperandClass(dataOperand(f, mi)) }

func sameBase(f *fn.Func, a, b *access) bool {
	for _, role := range addressRoles {
		if o := f.Arg(a.mi, role); a.family != b.family || o != nil && !o.Equal(f.Arg(b.mi, role)) {
			return false
		}
	}
	return true
}

// LoadsAndStores merges within each stretch of code that has no ordered access or side effect.
func LoadsAndStores(f *fn.Func) {
	if !f.M.Has(subtarget.LoadStoreOpt) {
		return
	}
	for _, b := range f.Blocks {
		var groups, open [][]access
		for mi := range b.Instrs() {
			if mi.HasOrderedMemory() {
				groups, open = append(groups, open...), nil
			} else if a, ok := classify(f, mi); ok {
				i := slices.IndexFunc(open, func(group []access) bool { return sameBase(f, &group[0], &a) })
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

func mergeGroup(f *fn.Func, group []access) {
	slices.SortStableFunc(group, func(a, b access) int { return cmp.Compare(a.offset, b.offset) })
	for again := true; again; {
		again = false
		for i := 0; i+1 < len(group); i++ {
			merged, ok := mergePair(f, &group[i], &group[i+1])
			if !ok {
				continue
			}
			group[i], group, again = merged, slices.Delete(group, i+1, i+2), true
			if merged.family == "" {
				group, i = slices.Delete(group, i, i+1), i-1
			}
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

// mergePair merges low with high, whose offset is no lower. The result has no family if it can grow no further.
func mergePair(f *fn.Func, low, high *access) (merged access, ok bool) {
	merged = access{family: low.family, offset: low.offset, width: low.width + high.width}
	info, offsets := f.I(low.mi), [2]int64{low.offset}
	var code op.Code
	switch size := int64(4 * low.width); {
	case low.offset == high.offset || f.ImmArg(low.mi, isa.CPol) != f.ImmArg(high.mi, isa.CPol):
	case info.Encoding == isa.DS:
		merged.family = ""
		for _, form := range [...]struct {
			infix  string
			stride int64
		}{{"2ST64_B", 64 * size}, {"2_B", size}} {
			if code == op.Invalid && low.offset%form.stride == 0 && high.offset%form.stride == 0 &&
				high.offset/form.stride < 256 {
				code, offsets = isa.Lookup(strings.Replace(info.Name, "_B", form.infix, 1)),
					[2]int64{low.offset / form.stride, high.offset / form.stride}
			}
		}
	case low.offset+size != high.offset || merged.width >= len(widthNames) || widthNames[merged.width] == "":
	case info.Encoding == isa.SMEM && low.width < high.width: // the wider part would not be aligned
	default:
		name := strings.Replace(low.family, "#", widthNames[merged.width], 1)
		if info.Encoding == isa.SMEM && f.M.Has(subtarget.XnackEnabled) && low.mi.Mem[0].Align() < 4*merged.width {
			name += "ec"
		}
		code = isa.Lookup(strings.TrimSuffix(name, "_"))
	}
	if !f.M.Available(code) {
		return merged, false
	}
	at := meetingPoint(f, low.mi, high.mi)
	if at == nil {
		return merged, false
	}
	merged.mi = build(f, code, at, low, high, offsets)
	return merged, true
}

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
	mi.Mem, f.Arg(mi, isa.Offset).Imm = memory, offsets[0]
	if paired {
		f.Arg(mi, isa.Offset1).Imm = offsets[1]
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
