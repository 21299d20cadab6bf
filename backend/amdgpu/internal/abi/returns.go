package abi

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/gisel/translate"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// placeResults reports whether the values fit the registers. A shader returns integers in scalar ones.
func (l *lowering) placeResults(cc ir.CallConv, values []value) bool {
	p := l.resultPlaces(cc)
	p.assign(l.f, values, func(v *value) bool {
		t := v.ir.Scalar()
		return fn.IsShader(cc) && (!t.IsFloat() || t == ir.Double || t == ir.BFloat && v.ir.IsVector())
	})
	return p.stack == 0
}

func (l *lowering) returnsInMemory(cc ir.CallConv, t *ir.Type) bool {
	return t != ir.Void && !fn.IsShader(cc) && !l.placeResults(cc, l.values(t, nil, nil))
}

// eachResultPiece visits the pieces of a result that is returned in memory at slot.
func (l *lowering) eachResultPiece(b *mir.Builder, t *ir.Type, slot mir.Reg, at mir.Place, flags mir.MemFlags,
	visit func(int, mir.Reg, *mir.MemOperand)) {
	layout := l.f.Module.Layout
	for i, piece := range translate.Pieces(layout, t) {
		align := mir.CommonAlign(layout.PreferredAlign(t), int64(piece.Offset))
		visit(i, translate.Offset(b, slot, piece.Offset),
			&mir.MemOperand{Place: at, Flags: flags, Type: piece.Type, BaseAlign: align})
	}
}

func (l *lowering) Return(b *mir.Builder, regs []mir.Reg) {
	source := l.f.IR
	l.info.ReturnsVoid = len(regs) == 0
	code := isa.SI_RETURN
	switch {
	case l.info.OwnsStack() && len(regs) == 0:
		b.Instr(isa.S_ENDPGM, mir.Imm(0))
		return
	case l.info.Entry:
		code = isa.SI_RETURN_TO_EPILOG
	case l.resultSlot != 0:
		l.eachResultPiece(b, source.Sig.Elem, l.resultSlot, mir.Place{AddrSpace: addrspace.Private}, mir.MemStore,
			func(i int, address mir.Reg, m *mir.MemOperand) { b.Store(regs[i], address, m) })
		b.Instr(code)
		return
	}
	values := l.values(source.Sig.Elem, regs, source.ResultAttrs)
	for n := range values {
		v := &values[n]
		// An integer is returned in whole words.
		words := (v.ir.Bits + 31) / 32
		if v.ir.IsInt() && v.ir.Bits%32 != 0 && (v.part != mir.S1 || l.resultPlaces(source.CallConv).maskWords == 0) {
			v.reg = b.Op(v.extension(), mir.Scalar(32*words), v.reg)
			v.part = mir.S32
			v.count = words
		}
	}
	if !l.placeResults(source.CallConv, values) {
		mir.Refusef("a shader with more results than registers")
	}
	b.Instr(code, send(b, values, nil)...)
}
