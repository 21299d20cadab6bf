package sched

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// clauseKind is equal for the instructions that may share a clause, and zero for one that may be in none.
type clauseKind struct {
	unit                   isa.Encoding
	loads, stores, samples bool
}

func clauseKindOf(f *fn.Func, mi *mir.Instr) (kind clauseKind) {
	info := f.I(mi)
	switch modern := f.M.Gen >= subtarget.GFX11; {
	case !info.IsVMEM() && info.Encoding != isa.SMEM, !mi.Is(target.MayLoad) && (!modern || !mi.Is(target.MayStore)),
		info.Image != nil && info.Image.Encoding == isa.ImageGFX10NSA && f.M.Has(subtarget.NSAClauseBug):
		return kind
	case modern:
		kind = clauseKind{
			loads:   mi.Is(target.MayLoad),
			stores:  mi.Is(target.MayStore),
			samples: info.Image != nil && info.Image.HasSampler(),
		}
	}
	kind.unit = info.Encoding
	if info.Encoding != isa.SMEM && info.Encoding != isa.Flat && (info.Image == nil || f.M.Gen < subtarget.GFX11) {
		kind.unit = isa.MUBUF
	}
	return kind
}

// InsertClauses marks each run of like accesses to one object, so that no other wave's come between them.
func InsertClauses(f *fn.Func) {
	if f.M.Gen < subtarget.GFX10 {
		return
	}
	longest := 32
	if f.M.Has(subtarget.MaxHardClauseLength63) {
		longest = 63
	}
	for _, b := range f.Blocks {
		for mi := b.First(); mi != nil; mi = mi.Next() {
			first := mi
			kind := clauseKindOf(f, mi)
			length := 1
			if kind == (clauseKind{}) {
				continue
			}
			address, ok := f.AddressOf(mi)
			for next := mi.Next(); ok && next != nil && length < longest; next = next.Next() {
				if next.Is(target.Meta) {
					continue
				}
				following, known := f.AddressOf(next)
				if ok = known && clauseKindOf(f, next) == kind && f.SameObject(mi, next, &address, &following); ok {
					mi = next
					address = following
					length = length + 1
				}
			}
			if length > 1 {
				f.Emit(first, isa.S_CLAUSE, mir.Imm(length-1))
			}
		}
	}
}
