// Package verifier checks that a machine function is well formed, as -verify-machineinstrs asks.
package verifier

import (
	"fmt"
	"slices"

	"github.com/litrun/litrun/backend/internal/hashed"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Problem is one thing that is wrong. Instr is nil if it concerns the whole block.
type Problem struct {
	Message string
	Block   *mir.Block
	Instr   *mir.Instr
}

// TargetCheck gives what is wrong with an instruction by the target's own rules, or "". It sees only instructions
// whose operands fit their description.
type TargetCheck func(*mir.Instr) string

type verifier struct {
	f        *mir.Function
	problems []Problem
}

// Verify lists the problems of f. Most passes leave most instructions alone, so one that has passed is checked again
// only once its digest has changed. The target's check must therefore be the same each time.
func Verify(f *mir.Function, check TargetCheck) []Problem {
	v := &verifier{f: f}
	var flow hashed.Sum
	for _, b := range f.Blocks {
		v.edges(b)
		flow = digestEntry(flow, b)
		for mi := range b.Instrs() {
			digest := mi.Digest()
			flow = flow.Add(uint64(digest))
			message := v.place(mi)
			if message == "" && (digest != mi.Verified || hasReferents(mi)) {
				message = v.instr(mi, check)
			}
			if message != "" {
				v.problems = append(v.problems, Problem{message, b, mi})
				continue
			}
			mi.Verified = digest
			for i := 2; mi.Op.IsPhi() && i < mi.Len(); i += 2 {
				flow = flow.Add(uint64(mi.Operand(i).Block().Number))
			}
		}
	}
	if len(v.problems) == 0 && f.Is(mir.TracksRegLiveness) && f.VerifiedFlow != flow {
		v.liveness()
		if len(v.problems) == 0 {
			f.VerifiedFlow = flow
		}
	}
	return v.problems
}

// hasReferents reports whether the checks of mi read what its operands point at, which its digest leaves out.
func hasReferents(mi *mir.Instr) bool { return mi.Op.IsPhi() || mi.Op == op.G_SHUFFLE_VECTOR }

// digestEntry adds what enters a block to a sum.
func digestEntry(sum hashed.Sum, b *mir.Block) hashed.Sum {
	sum = sum.Add(uint64(b.Number)<<32 | uint64(len(b.Preds)))
	for _, pred := range b.Preds {
		sum = sum.Add(uint64(pred.Number))
	}
	for _, in := range b.LiveIns {
		sum = sum.Add(uint64(in.Reg))
	}
	return sum
}

// Each lists the instructions that fail one check.
func Each(f *mir.Function, check TargetCheck) (problems []Problem) {
	for mi := range f.Instrs() {
		if message := check(mi); message != "" {
			problems = append(problems, Problem{message, mi.Block(), mi})
		}
	}
	return problems
}

func (v *verifier) edges(b *mir.Block) {
	for i, to := range b.Succs {
		if slices.Contains(b.Succs[:i], to) {
			v.problems = append(v.problems, Problem{"MBB has duplicate entries in its successor list.", b, nil})
		}
	}
	for mi := b.FirstTerminator(); mi != nil; mi = mi.Next() {
		for i := range mi.Len() {
			o := mi.Operand(i)
			if o.Kind == mir.KindBlock && v.f.Is(mir.Selected) && !slices.Contains(b.Succs, o.Block()) {
				v.problems = append(v.problems, Problem{"MBB branches to a block that is not its successor", b, mi})
			}
		}
	}
}

// instr gives the first thing that is wrong with mi, or "". Each step relies on the ones before it.
func (v *verifier) instr(mi *mir.Instr, check TargetCheck) string {
	if message := v.shape(mi); message != "" {
		return message
	}
	if message := v.registers(mi); message != "" {
		return message
	}
	if message := v.types(mi); message != "" {
		return message
	}
	if message := v.memory(mi); message != "" || check == nil {
		return message
	}
	return check(mi)
}

func (v *verifier) place(mi *mir.Instr) string {
	prev := mi.Prev()
	switch {
	case mi.Op.IsPhi() && prev != nil && !prev.Op.IsPhi():
		return "Found PHI instruction after non-PHI"
	case mi.Op.IsPhi() && v.f.Is(mir.NoPhis):
		return "Found PHI instruction with NoPHIs property set"
	case prev != nil && prev.Is(target.Terminator) && !mi.Is(target.Terminator) && !mi.Op.IsDebug() &&
		!mi.Has(mir.Bundled):
		return "Non-terminator instruction after the first terminator"
	case mi.Op.IsGeneric() && v.f.Is(mir.Selected):
		return "Unexpected generic instruction in a Selected function"
	}
	return ""
}

func (v *verifier) shape(mi *mir.Instr) string {
	desc := mi.Desc
	if mi.Len() < len(desc.Operands) {
		return "Too few operands"
	}
	for i := range mi.Len() {
		o := mi.Operand(i)
		if i >= len(desc.Operands) {
			if !o.Is(mir.Implicit) && o.Kind != mir.KindRegMask && !mi.Is(target.Variadic) &&
				(!o.IsReg() || o.Reg() != target.NoReg) {
				return "Extra explicit operand on non-variadic instruction"
			}
			continue
		}
		switch want := &desc.Operands[i]; {
		case i < desc.Defs && !o.IsDef():
			return "Explicit definition must be a register"
		case o.Is(mir.Implicit):
			return "Explicit operand marked as implicit"
		case i >= desc.Defs && o.IsDef() && !mi.Is(target.Variadic):
			return "Explicit operand marked as def"
		case want.Accepts == target.AcceptsReg && !o.IsReg() && (want.Typed || o.Kind != mir.KindFrameIndex):
			return "Expected a register operand."
		case want.Accepts == target.AcceptsImm && o.IsReg():
			return "Expected a non-register operand."
		case want.Tied && o.Reg().IsPhysical() && mi.Reg(int(want.TiedTo)).IsPhysical() &&
			o.Reg() != mi.Reg(int(want.TiedTo)):
			return "Tied physical registers must match."
		}
	}
	if mi.Op.IsPhi() {
		return phiShape(mi)
	}
	return ""
}

func phiShape(mi *mir.Instr) string {
	for i := 1; i < mi.Len(); i += 2 {
		if i+1 == mi.Len() || !mi.Operand(i).IsUse() || mi.Operand(i+1).Kind != mir.KindBlock {
			return "Expected PHI operands to be pairs of a register and a block"
		}
		if !slices.Contains(mi.Block().Preds, mi.Operand(i+1).Block()) {
			return "PHI input is not a predecessor block"
		}
	}
	if mi.Len()/2 < len(mi.Block().Preds) && reachable(mi.Block()) {
		return "Missing PHI operand"
	}
	return ""
}

func reachable(b *mir.Block) bool { return slices.Contains(b.Func().ReversePostOrder(), b) }

func (v *verifier) registers(mi *mir.Instr) string {
	for i := range mi.Len() {
		o := mi.Operand(i)
		if o.Reg() == target.NoReg {
			continue
		}
		var class *target.RegClass
		if i < len(mi.Desc.Operands) {
			class = mi.Desc.Operands[i].Class
			wider := mi.Desc.Operands[i].Physical
			if wider != nil && o.Reg().IsPhysical() && v.f.Target.InClass(wider, o.Reg()) {
				class = wider
			}
		}
		message := ""
		switch {
		case o.Reg().IsVirtual():
			message = v.virtual(o, class)
		case o.Sub != 0:
			message = "Illegal subregister index for physical register"
		case class != nil && class.Bits == 16 && v.f.Is(mir.HalvesWidened):
		case class != nil && class.Bits == 16 && class.Bank == nil && o.Reg().Bits() == 32:
			// A 16-bit source may be a whole scalar register.
		case class != nil && !v.f.Target.InClass(class, o.Reg()):
			message = fmt.Sprintf("Illegal physical register for instruction: $%s is not in %s",
				v.f.Target.RegName(o.Reg()), class.Name)
		}
		if message != "" {
			return message
		}
	}
	return ""
}

func (v *verifier) virtual(o *mir.Operand, want *target.RegClass) string {
	f, info := v.f, v.f.RegInfo(o.Reg())
	switch {
	case o.IsDef() && f.Is(mir.IsSSA) && !f.HasOneDef(o.Reg()):
		return "Multiple virtual register defs in SSA form"
	case info.Class == nil && o.Parent().Op.IsDebug():
	case info.Class == nil && f.Is(mir.Selected):
		return "Generic virtual register invalid in a Selected function"
	case info.Class == nil && info.Type == 0:
		return "Generic virtual register must have a valid type"
	case info.Class == nil && info.Bank == nil && f.Is(mir.RegBankSelected):
		return "Generic virtual register must have a bank in a RegBankSelected function"
	case info.Class == nil && o.Sub != 0:
		return "Generic virtual register does not allow subregister index"
	case info.Class == nil && want != nil:
		return "Virtual register does not match instruction constraint: expected class " + want.Name
	case info.Class == nil:
	case o.Sub.Offset()+o.Sub.Bits() > max(info.Class.Bits, 32):
		return "Invalid subregister index for virtual register"
	case want == nil, want.Bits == 16 && want.Bank == nil: // a 16-bit source may be a whole scalar register
	case want.Bits == 16 && f.Is(mir.HalvesWidened):
	case o.Sub == 0 && info.Class != want && f.Target.CommonSubclass(info.Class, want) != info.Class,
		o.Sub != 0 && o.Sub.Bits() != want.Bits:
		return fmt.Sprintf("Illegal virtual register for instruction: expected class %s, but got %s", want.Name,
			info.Class.Name)
	}
	return ""
}

func (v *verifier) memory(mi *mir.Instr) string {
	for _, m := range mi.Mem {
		if m.Is(mir.MemLoad) && !mi.Is(target.MayLoad) && mi.Op != op.INLINEASM {
			return "Missing mayLoad flag"
		}
		if m.Is(mir.MemStore) && !mi.Is(target.MayStore) && mi.Op != op.INLINEASM {
			return "Missing mayStore flag"
		}
	}
	if !mi.Op.IsLoad() && mi.Op != op.G_STORE {
		return ""
	}
	if !mi.Type(1).IsPointer() {
		return "Generic memory instruction must access a pointer"
	}
	if len(mi.Mem) != 1 {
		return "Generic instruction accessing memory must have one mem operand"
	}
	memory, value := mi.Mem[0].Type, mi.Type(0)
	switch {
	case mi.Op == op.G_LOAD && memory.Bytes() > value.Bytes():
		return "load memory size cannot exceed result size"
	case mi.Op == op.G_STORE && memory.Bytes() > value.Bytes():
		return "store memory size cannot exceed value size"
	case (mi.Op == op.G_SEXTLOAD || mi.Op == op.G_ZEXTLOAD) && memory.Bits() >= value.Bits():
		return "Generic extload must have a narrower memory type"
	}
	return ""
}
