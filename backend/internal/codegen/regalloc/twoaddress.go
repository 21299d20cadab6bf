package regalloc

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func source(o *mir.Operand) mir.Operand { return mir.UsePart(o.Reg(), o.Sub).With(o.Flags & mir.Undef) }

func defPart(r mir.Reg, sub target.SubReg) mir.Operand { return mir.UsePart(r, sub).With(mir.Define) }

// Untier is how a target frees an instruction from a tie.
type Untier interface {
	// CanUntie reports whether Untie is worth asking.
	CanUntie(*mir.Instr) bool
	// Untie replaces an instruction with one whose result is not tied, if it can.
	Untie(*mir.Instr) bool
}

// TwoAddress gives tied operands one register, and builds tuples with copies.
func TwoAddress(f *mir.Function, t Untier) {
	optimizing := f.Optimizes()
	// Two instructions that both read and overwrite one value would sink below one another for ever.
	sunk := map[*mir.Instr]bool{}
	for _, b := range f.Blocks {
		var next *mir.Instr
		for mi := b.First(); mi != nil; mi = next {
			next = mi.Next()
			if mi.Op == op.REG_SEQUENCE {
				expandSequence(mi)
				continue
			}
			use := firstOpenTie(mi)
			if use != nil && optimizing && t.CanUntie(mi) {
				dies := diesAt(f, mi, use.Reg())
				if !dies && !sunk[mi] && sinkBelowLastUse(f, mi, use.Reg()) {
					sunk[mi] = true
					continue
				}
				if (!dies || changesRegister(f, mi, use)) && t.Untie(mi) {
					continue
				}
			}
			for ; use != nil; use = firstOpenTie(mi) {
				closeTie(mi, use)
			}
			if mi.Op == op.INSERT_SUBREG {
				mir.Before(mi).Instr(op.COPY, defPart(mi.Reg(0), mi.Operand(3).SubRegIndex()), source(mi.Operand(2)))
				mi.Erase()
			}
		}
	}
}

func expandSequence(mi *mir.Instr) {
	// Liveness here is by lanes and needs no undef flags, but MIR that is read and printed again must have them.
	b, written, flagged := mir.Before(mi), false, !mi.Func().FromIR
	for i := 1; i < mi.Len(); i += 2 {
		part := mi.Operand(i + 1).SubRegIndex()
		if !mi.Operand(i).Is(mir.Undef) {
			def := defPart(mi.Reg(0), part)
			if flagged && !written {
				def.Flags |= mir.Undef
			}
			b.Instr(op.COPY, def, source(mi.Operand(i)))
			written = true
		} else if flagged {
			markUndefined(mi.Func(), mi.Reg(0), part)
		}
	}
	if !written {
		b.Instr(op.IMPLICIT_DEF, mir.Def(mi.Reg(0)))
	}
	mi.Erase()
}

func firstOpenTie(mi *mir.Instr) *mir.Operand {
	operands := mi.Operands()
	for i := range operands {
		if def, tied := operands[i].TiedTo(); tied && operands[i].IsUse() && mi.Reg(def) != mi.Reg(i) {
			return &operands[i]
		}
	}
	return nil
}

func closeTie(mi *mir.Instr, use *mir.Operand) {
	def, _ := use.TiedTo()
	old, result := source(use), mi.Reg(def)
	if !use.Is(mir.Undef) {
		mir.Before(mi).Instr(op.COPY, mir.Def(result), old)
		// Other inputs may read the copy too, which lets the original die before the instruction.
		for i := mi.NumDefs(); i < mi.NumExplicit() && !mi.Operand(def).Is(mir.EarlyClobber) &&
			mi.Op != op.INSERT_SUBREG && mi.Op != op.INLINEASM; i++ {
			o := mi.Operand(i)
			_, tied := o.TiedTo()
			if !tied && o.Equal(&old) && old.Sub == 0 && mi.Func().Class(result) == mi.Func().Class(old.Reg()) {
				o.SetReg(result)
			}
		}
	}
	use.SetReg(result)
	use.Sub = 0
}

// lastUse gives the last operand of block b that reads r, if its value is not needed behind the block.
func lastUse(f *mir.Function, r mir.Reg, b *mir.Block) *mir.Operand {
	var last *mir.Operand
	writers, readers := make([]*mir.Block, 0, 32), make([]*mir.Block, 0, 32)
	for o := range f.Mentions(r) {
		switch at := o.Parent().Block(); {
		case len(b.Succs) > 0 && o.IsDef():
			writers = append(writers, at)
		case len(b.Succs) > 0:
			readers = append(readers, at)
		}
		if o.IsUse() && o.Parent().Block() == b && (last == nil || !o.Parent().Precedes(last.Parent())) {
			last = o
		}
	}
	var reaches func(from *mir.Block) bool
	reaches = func(from *mir.Block) bool {
		if slices.Contains(writers, from) {
			return false
		}
		writers = append(writers, from) // visited
		return slices.Contains(readers, from) || slices.ContainsFunc(from.Succs, reaches)
	}
	if slices.ContainsFunc(b.Succs, reaches) {
		return nil
	}
	return last
}

// diesAt reports whether mi is the last to read r and whatever r is a copy of.
func diesAt(f *mir.Function, mi *mir.Instr, r mir.Reg) bool {
	for r.IsVirtual() {
		if last := lastUse(f, r, mi.Block()); last == nil || last.Parent() != mi {
			return false
		}
		if mi = f.Def(r); !f.HasOneDef(r) || mi.Op != op.COPY {
			break
		}
		r = mi.Reg(1)
	}
	return true
}

// sinkBelowLastUse moves mi behind the last reader of r, a few instructions on, so that r dies at mi.
func sinkBelowLastUse(f *mir.Function, mi *mir.Instr, r mir.Reg) bool {
	const maxDistance = 10
	last := lastUse(f, r, mi.Block())
	if last == nil || last.Parent() == mi || last.Parent().Op == op.COPY || !mi.IsPure() {
		return false
	}
	if _, tied := last.TiedTo(); tied {
		return false
	}
	end, n := last.Parent().Next(), 0
	for other := mi.Next(); other != end; other = other.Next() {
		n++
		if n > maxDistance+1 || other.Is(target.SideEffects|target.Call|target.Terminator) {
			return false
		}
		for i := range mi.Len() {
			o := mi.Operand(i)
			if !o.IsReg() {
				continue
			}
			if other.Writes(o.Reg()) ||
				other.Reads(o.Reg()) && (o.IsDef() ||
					o.Reg() != r && o.Reg().IsVirtual() && extendsLife(f, o, mi, other)) {
				return false
			}
		}
	}
	mi.MoveTo(mi.Block(), end)
	return true
}

func extendsLife(f *mir.Function, o *mir.Operand, mi, other *mir.Instr) bool {
	last := lastUse(f, o.Reg(), mi.Block())
	return last != nil && last.Parent() == other
}

// changesRegister reports whether a tied input comes from one physical register and the result goes to another.
func changesRegister(f *mir.Function, mi *mir.Instr, use *mir.Operand) bool {
	from := use.Reg()
	for range 64 {
		if !from.IsVirtual() {
			break
		}
		var earliest *mir.Instr
		for o := range f.Mentions(from) {
			if o.IsDef() && (earliest == nil ||
				o.Parent().Block() == earliest.Block() && o.Parent().Precedes(earliest)) {
				earliest = o.Parent()
			}
		}
		if earliest == nil || earliest.Op != op.COPY || earliest.Block() != mi.Block() || earliest.Operand(0).Sub != 0 {
			return false
		}
		from = earliest.Reg(1)
	}
	to := mi.Reg(0)
	for n := 0; to.IsVirtual(); n++ {
		last := lastUse(f, to, mi.Block())
		if last == nil || n > 64 {
			return false
		}
		def, tied := last.TiedTo()
		if !tied && last.Parent().Op != op.COPY {
			return false
		}
		to = last.Parent().Reg(max(def, 0))
	}
	return from.IsPhysical() && !from.Overlaps(to)
}

// markUndefined flags the uses that read nothing but a part of a register that is never written.
func markUndefined(f *mir.Function, r mir.Reg, part target.SubReg) {
	for o := range f.Mentions(r) {
		if o.IsUse() && o.Sub != 0 && o.Sub.Offset() >= part.Offset() &&
			o.Sub.Offset()+o.Sub.Bits() <= part.Offset()+part.Bits() {
			o.Flags |= mir.Undef
		}
	}
}
