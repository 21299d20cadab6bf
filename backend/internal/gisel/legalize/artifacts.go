package legalize

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/dead"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// The artifact combiner folds an artifact into the ones that feed it. It only looks up the chain of definitions, so
// whenever a register gets a new definition the artifacts that read it are queued again. For example,
//
//	%1:_(s16) = G_TRUNC %0(s32)
//	%2:_(s64) = G_MERGE_VALUES %1, %1, %1, %1
//	%3:_(s16), %4:_(s16), %5:_(s16), %6:_(s16) = G_UNMERGE_VALUES %2
//	%7:_(s32) = G_ZEXT %4
//
// first loses the merge and the unmerge, and then becomes %7 = G_AND %0, 0xffff. A combine never builds what the
// rules would turn straight back into its input, which is what makes the whole end.

// combine folds an artifact, and reports whether it could.
func (d *driver) combine(mi *mir.Instr) bool {
	d.SetBefore(mi)
	result := Failed
	switch mi.Op {
	case op.G_ANYEXT, op.G_ZEXT, op.G_SEXT:
		result = d.combineExtension(mi)
	case op.G_TRUNC:
		if result = d.combineTrunc(mi); result == Failed {
			d.touch(mi.Reg(0))
		}
	case op.G_EXTRACT:
		result = d.combineExtract(mi)
	case op.G_UNMERGE_VALUES:
		result = d.combineUnmerge(mi)
	case op.G_MERGE_VALUES, op.G_BUILD_VECTOR, op.G_CONCAT_VECTORS:
		for use := range d.F.Uses(mi.Reg(0)) {
			if code := use.Parent().Op; code == op.G_UNMERGE_VALUES || code == op.G_TRUNC {
				d.touch(mi.Reg(0))
				break
			}
		}
		result = d.combineMerge(mi)
	}
	d.requeueUsers()
	if result == Replaced {
		dead.Erase(mi)
	}
	return result != Failed
}

func (d *driver) touch(regs ...mir.Reg) {
	for _, r := range regs {
		// All lanes of a splat are forwarded to one register.
		if len(d.updated) == 0 || d.updated[len(d.updated)-1] != r {
			d.updated = append(d.updated, r)
		}
	}
}

// defined notes that r has a new definition, which completes a combine.
func (d *driver) defined(r mir.Reg) Result {
	d.touch(r)
	return Replaced
}

func (d *driver) requeueUsers() {
	for len(d.updated) > 0 {
		r := d.updated[len(d.updated)-1]
		d.updated = d.updated[:len(d.updated)-1]
		for use := range d.F.Uses(r) {
			switch user := use.Parent(); user.Op {
			case op.G_ANYEXT, op.G_ZEXT, op.G_SEXT, op.G_TRUNC, op.G_UNMERGE_VALUES, op.G_EXTRACT, op.G_BUILD_VECTOR:
				d.Changed(user)
			case op.COPY, op.G_ASSERT_SEXT, op.G_ASSERT_ZEXT, op.G_ASSERT_ALIGN:
				d.touch(user.Reg(0))
			}
		}
	}
}

// forward makes the readers of old read with, through a copy if their classes or banks differ.
func (d *driver) forward(old, with mir.Reg) Result {
	if !d.F.CanReplace(old, with) {
		return d.defined(d.Copy(mir.Into(old), with))
	}
	d.F.ReplaceUses(old, with)
	return d.defined(with)
}

func isExtension(code op.Code) bool {
	return code == op.G_ANYEXT || code == op.G_ZEXT || code == op.G_SEXT
}

func (d *driver) constantUnsupported(t mir.Type) bool {
	return d.unsupported(op.G_CONSTANT, t.Elem()) || t.IsVector() && d.unsupported(op.G_BUILD_VECTOR, t, t.Elem())
}

func (d *driver) combineExtension(mi *mir.Instr) Result {
	src, t := d.F.SourceDef(mi.Reg(1)), mi.Type(0)
	switch {
	case src == nil:
		return Failed
	case src.Op == op.G_TRUNC, src.Op == op.G_SEXT && mi.Op == op.G_ZEXT:
		return d.extendInPlace(mi, src)
	case src.Op == op.G_ZEXT && mi.Op == op.G_ZEXT:
		mi.Operand(1).SetReg(src.Reg(1))
		d.Changed(mi)
		d.touch(mi.Reg(0))
		return Edited
	case isExtension(src.Op) && (mi.Op == op.G_ANYEXT || src.Op != op.G_ANYEXT):
		return d.defined(d.Op(src.Op, Out(mi), src.Reg(1)))
	case src.Op == op.G_CONSTANT && d.IsLegal(op.G_CONSTANT, t):
		if mi.Op == op.G_ZEXT {
			return d.defined(d.Int(Out(mi), mir.IntOf(src.Operand(1)).ZExt(t.Bits())))
		}
		return d.defined(d.Int(Out(mi), mir.IntOf(src.Operand(1)).SExt(t.Bits())))
	case src.Op == op.G_IMPLICIT_DEF && mi.Op == op.G_ANYEXT && d.IsLegal(op.G_IMPLICIT_DEF, t):
		return d.forward(mi.Reg(0), d.Undef(t))
	case src.Op == op.G_IMPLICIT_DEF && mi.Op != op.G_ANYEXT && !d.constantUnsupported(t):
		return d.forward(mi.Reg(0), d.Constant(t, 0))
	}
	return Failed
}

// extendInPlace turns an extension of a resized value into a mask, or nothing, at the result's width.
func (d *driver) extendInPlace(mi, src *mir.Instr) Result {
	t := mi.Type(0)
	kept := mi.Type(1).ElemBits()
	wide := src.Reg(1)
	switch {
	case mi.Op == op.G_ANYEXT && d.F.Type(wide) != t:
		return d.defined(d.Resize(op.G_ANYEXT, Out(mi), wide))
	case mi.Op == op.G_ZEXT && (d.unsupported(op.G_AND, t) || d.constantUnsupported(t)),
		mi.Op == op.G_SEXT && d.unsupported(op.G_SEXT_INREG, t):
		return Failed
	case src.Op == op.G_SEXT:
		wide = d.Resize(op.G_SEXT, t, wide)
	case d.F.Type(wide) != t:
		wide = d.Resize(op.G_ANYEXT, t, wide)
	}
	switch {
	case mi.Op == op.G_ZEXT && d.Known.Bits(wide).LeadingZeros() < t.ElemBits()-kept:
		d.ZExtInReg(Out(mi), wide, kept)
	case mi.Op == op.G_SEXT && d.Known.SignBits(wide) <= t.ElemBits()-kept:
		d.SExtInReg(Out(mi), wide, kept)
	default:
		d.forward(mi.Reg(0), wide)
	}
	return Replaced
}

func (d *driver) combineTrunc(mi *mir.Instr) Result {
	src, t := d.F.SourceDef(mi.Reg(1)), mi.Type(0)
	switch {
	case src == nil:
		return Failed
	case src.Op == op.G_CONSTANT && d.IsLegal(op.G_CONSTANT, t):
		return d.defined(d.Int(Out(mi), mir.IntOf(src.Operand(1)).ZExt(t.Bits())))
	case src.Op == op.G_MERGE_VALUES:
		return d.truncOfMerge(mi, src)
	case src.Op == op.G_TRUNC:
		return d.defined(d.Op(op.G_TRUNC, Out(mi), src.Reg(1)))
	}
	if found := d.origin(mi.Reg(0)); found != 0 {
		return d.forward(mi.Reg(0), found)
	}
	return Failed
}

func (d *driver) truncOfMerge(mi, merge *mir.Instr) Result {
	switch t, piece := mi.Type(0), merge.Type(1); {
	case !t.IsScalar() || !piece.IsScalar():
	case t == piece:
		return d.forward(mi.Reg(0), merge.Reg(1))
	case t.Bits() < piece.Bits() && !d.unsupported(op.G_TRUNC, t, piece):
		return d.defined(d.Op(op.G_TRUNC, Out(mi), merge.Reg(1)))
	case t.Bits()%piece.Bits() == 0 && !d.unsupported(op.G_MERGE_VALUES, t, piece):
		return d.defined(d.Merge(Out(mi), merge.Regs(1, 1+t.Bits()/piece.Bits())...))
	}
	return Failed
}

func (d *driver) combineExtract(mi *mir.Instr) Result {
	merge := d.F.SourceDef(mi.Reg(1))
	if merge == nil || !merge.Op.IsMergeLike() {
		return Failed
	}
	each, offset := merge.Type(1).Bits(), int(mi.Imm(2))
	if offset%each+mi.Type(0).Bits() > each {
		return Failed
	}
	return d.defined(d.Extract(Out(mi), merge.Reg(1+offset/each), offset%each))
}

func (d *driver) combineUnmerge(mi *mir.Instr) Result {
	source := d.F.Source(lastInput(mi))
	src := d.F.Def(source)
	if src == nil {
		return Failed
	}
	if d.forwardResults(mi) {
		return Replaced
	}
	if src.Op == op.G_UNMERGE_VALUES {
		return d.unmergeOfUnmerge(mi, src, d.F.ResultIndex(source))
	}
	merge, cast := src, op.Invalid
	if src.Op == op.G_TRUNC || isExtension(src.Op) {
		merge, cast = d.F.SourceDef(src.Reg(1)), src.Op
	}
	switch {
	case merge != nil && merge.Op.IsMergeLike() && castSplits(merge.Op, cast, d.F.Type(source), mi.Type(0)):
		return d.unmergeOfMerge(mi, merge, cast)
	case cast == op.G_TRUNC:
		return d.unmergeOfTrunc(mi, src.Reg(1))
	}
	return Failed
}

// forwardResults replaces each result of an unmerge whose bits exist already, and reports whether none is still read.
func (d *driver) forwardResults(mi *mir.Instr) bool {
	all := true
	for i := range mi.Len() - 1 {
		if !d.F.HasUses(mi.Reg(i)) {
			continue
		}
		if found := d.origin(mi.Reg(i)); found != 0 {
			old := mi.Reg(i)
			if !d.F.CanReplace(old, found) { // a copy is about to define it
				mi.Operand(i).SetReg(d.F.NewReg(mi.Type(i)))
			}
			d.forward(old, found)
			d.Changed(mi)
		} else {
			all = false
		}
	}
	return all
}

// unmergeOfUnmerge splits the outer source straight into the inner pieces; mi reads result index of outer.
func (d *driver) unmergeOfUnmerge(mi, outer *mir.Instr, index int) Result {
	piece := mi.Type(0)
	between := outer.Type(0)
	whole := d.F.Type(lastInput(outer))
	switch step := d.decide(op.G_UNMERGE_VALUES, between, whole); step.Action {
	case Lower, Unsupported:
	case Legal:
		if !between.IsVector() || !d.IsLegal(op.G_UNMERGE_VALUES, piece, whole) {
			return Failed
		}
	case Fewer, Narrow:
		if step.Index == 1 { // that would bring back the two steps
			return Failed
		}
	default:
		return Failed
	}
	pieces, n := d.Unmerge(piece, lastInput(outer)), mi.Len()-1
	for i := range n {
		d.forward(mi.Reg(i), pieces[index*n+i])
	}
	return Replaced
}

// castSplits reports whether a cast between a merge and an unmerge can be applied to each merged piece instead.
func castSplits(merge, cast op.Code, whole, piece mir.Type) bool {
	switch {
	case cast == op.Invalid:
		return true
	case merge != op.G_CONCAT_VECTORS:
		return whole.IsVector() && piece == whole.Elem()
	case cast == op.G_TRUNC:
		return piece.IsVector() && piece.Bits() <= whole.ElemBits()
	}
	return piece.IsVector() && piece.Bits() >= whole.ElemBits()
}

func (d *driver) unmergeOfMerge(mi, merge *mir.Instr, cast op.Code) Result {
	outs, ins := results(mi), inputs(merge)
	switch {
	case len(ins) < len(outs) && len(outs)%len(ins) == 0:
		each, whole := len(outs)/len(ins), d.F.Type(lastInput(mi))
		for i, in := range ins {
			if cast != op.Invalid {
				in = d.Op(cast, d.Fresh(whole.WithLanes(whole.Lanes()/len(ins))), in)
			}
			d.UnmergeInto(outs[i*each:(i+1)*each], in)
		}
		d.touch(outs...)
	case len(ins) > len(outs) && len(ins)%len(outs) == 0 && cast == op.Invalid:
		each := len(ins) / len(outs)
		for i, out := range outs {
			d.touch(d.Merge(mir.Into(out), ins[i*each:(i+1)*each]...))
		}
	case len(ins) != len(outs):
		return Failed
	default:
		for i, out := range outs {
			switch {
			case cast == op.Invalid && mi.Type(0) == merge.Type(1):
				d.forward(out, ins[i])
			case !d.F.HasUses(out):
			case cast == op.Invalid:
				d.touch(d.Cast(mir.Into(out), ins[i]))
			default:
				d.touch(d.Op(cast, mir.Into(out), ins[i]))
			}
		}
	}
	return Replaced
}

// unmergeOfTrunc splits the value before its truncation: lanes are truncated one by one, and high pieces go unused.
func (d *driver) unmergeOfTrunc(mi *mir.Instr, wide mir.Reg) Result {
	outs := results(mi)
	piece := mi.Type(0)
	whole := d.F.Type(lastInput(mi))
	wideType := d.F.Type(wide)
	switch {
	case whole.IsVector() && whole.Elem() == piece.Elem():
		widePiece := wideType.WithLanes(piece.Lanes())
		if d.unsupported(op.G_UNMERGE_VALUES, widePiece, wideType) ||
			d.decide(op.G_TRUNC, piece, widePiece).Action == More {
			return Failed
		}
		for i, r := range d.Unmerge(widePiece, wide) {
			d.touch(d.Op(op.G_TRUNC, mir.Into(outs[i]), r))
		}
	case whole.IsScalar() && !piece.IsVector() && wideType.Bits()%piece.Bits() == 0 &&
		!d.unsupported(op.G_UNMERGE_VALUES, piece, wideType):
		outs = slices.Concat(outs, d.newRegs(wideType.Bits()/piece.Bits()-len(outs), piece))
		d.UnmergeInto(outs, wide)
		d.touch(outs...)
	default:
		return Failed
	}
	return Replaced
}

// combineMerge undoes a merge of consecutive results of unmerges.
func (d *driver) combineMerge(mi *mir.Instr) Result {
	s := search{Helper: &d.Helper}
	first, index := s.unmergeOf(mi.Reg(1))
	if first == nil {
		return Failed
	}
	t, n := mi.Type(0), mi.Len()-1
	ins, source := mi.Operands()[1:], lastInput(first)
	switch whole := d.F.Type(source); {
	case t == whole && index == 0:
		if s.consecutive(ins, first, 0, t.IsVector()) {
			return d.forward(mi.Reg(0), source)
		}
	case t.IsVector() != whole.IsVector(), t.IsVector() && t.Elem() != whole.Elem():
	case index%n == 0 && whole.Bits()%t.Bits() == 0:
		if s.consecutive(ins, first, index, false) {
			return d.forward(mi.Reg(0), d.Unmerge(t, source)[index/n])
		}
	case t.Bits()%whole.Bits() == 0:
		var sources []mir.Reg
		for run := range slices.Chunk(ins, first.Len()-1) {
			unmerge, index := s.unmergeOf(run[0].Reg())
			if unmerge == nil || unmerge.Len() != first.Len() || index != 0 || !s.consecutive(run, unmerge, 0, false) {
				return Failed
			}
			sources = append(sources, lastInput(unmerge))
		}
		if len(sources) == 1 {
			d.Cast(Out(mi), sources[0])
		} else {
			d.Merge(Out(mi), sources...)
		}
		return Replaced
	}
	return Failed
}
