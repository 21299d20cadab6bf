package interp

import (
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// World is what the two programs of a comparison agree on about memory.
type World interface {
	// Pointer draws a pointer that is well aligned and far from the others.
	Pointer(*Inputs, Type) Value
	// IsScratch reports whether the compiler lays out the memory at an address. It starts undefined and is no result.
	IsScratch(Address) bool
	// Spell names an address in a report.
	Spell(Address) string
}

// Target is what the interpreter needs to know about the machine that runs a wave.
type Target interface {
	// Operation gives the step for an intrinsic or an instruction whose meaning is the target's, or nil.
	Operation(*Op) Step
	// Resolve gives the byte that a pointer into an address space means for a lane, which accesses size bytes there.
	Resolve(space int, pointer uint64, lane, size int) Address
}

// Mode is what a function's attributes allow of its floating-point operations, and how wide it runs.
type Mode struct {
	// Lanes is the most that a wave launches.
	Lanes int
	// Flags hold for every operation.
	Flags mir.Flags
	// FlushSingle and FlushOthers say that denormals of those formats may be taken for zero.
	FlushSingle, FlushOthers bool
}

// NewReg gives a register with room for each lane.
func (m Mode) NewReg() Reg { return make(Reg, m.Lanes) }

// Op is an instruction of IR or of generic MIR, reduced to what decides its results.
type Op struct {
	Code op.Code
	// Name is set for an intrinsic, without "llvm." and types, and for a target's generic instruction.
	Name string
	// Next is the word after Name that was taken for a type, which it need not be: "i24" in "mul.i24".
	Next string
	// Call is the instruction of IR, for a call or a fence.
	Call *ir.Instr
	Site *Site
	Mode
	Pred mir.Predicate
	// Mask is a shuffle's.
	Mask []int
	// Ulps is the error that !fpmath permits.
	Ulps int
	// In and Out are the operands, and Src and Dst their types. Immediates are among the inputs, 64 bits wide.
	In, Out  []Reg
	Src, Dst []Type
	// Accessed is the type in memory, and Align its promised alignment in bytes.
	Accessed Type
	Align    int
	// Volatile is set for the volatile stores of IR that are not atomic.
	Volatile bool
	// Ranges, if any, are pairs of bounds within one of which the loaded value lies.
	Ranges []Value
}

// Imm is the value of input i, which must be a constant.
func (o *Op) Imm(i int) int { return int(o.In[i][0].Bits.Int64()) }

// Has reports whether the operation has any of the flags.
func (o *Op) Has(flags mir.Flags) bool { return o.Flags&flags != 0 }

func (o *Op) input(r Reg, t Type) { o.In, o.Src = append(o.In, r), append(o.Src, t) }

func (o *Op) output(r Reg, t Type) { o.Out, o.Dst = append(o.Out, r), append(o.Dst, t) }

func (o *Op) immediate(v int64) { o.input(o.NewReg().Fill(Word(64, uint64(v))), Scalar(64)) }

// Element is the operands of an operation on one element of one lane.
type Element struct {
	*Op
	A, B, C Value
	// Width is that of the result.
	Width int
	// Lane is the lane's number.
	Lane int
	// Second is where a rule puts the second result.
	Second Value
}

// Defined reports whether no operand has an undefined bit.
func (e *Element) Defined() bool { return e.A.Defined() && e.B.Defined() && e.C.Defined() }

// Rule computes an element.
type Rule func(*Element) Value

// Apply is the rule on whole operands: on each element of a vector, with scalar operands repeated.
func (rule Rule) Apply(o *Op) Step {
	e := &Element{Op: o, Width: o.Dst[0].Bits, A: Bool(false), B: Bool(false), C: Bool(false)}
	count, operands := o.Dst[0].Count, [...]*Value{&e.A, &e.B, &e.C}
	first, second := make([]Value, count), make([]Value, count)
	inputs := o.In[:min(len(o.In), len(operands))]
	spreads := o.Code != op.G_SELECT && o.Code != op.G_FREEZE
	return func(w *Wave) {
		for i, lane := range w.Active() {
			e.Lane = lane
			for k := range count {
				poison := false
				for n, r := range inputs {
					*operands[n] = r[i]
					if count > 1 && o.Src[n].Count == count {
						*operands[n] = r[i].Slice(k*o.Src[n].Bits, o.Src[n].Bits)
					}
					poison = poison || spreads && operands[n].Poison
				}
				first[k] = rule(e)
				if poison {
					first[k] = first[k].PoisonIf(true)
				}
				if len(o.Out) > 1 {
					second[k] = e.Second.Extend(o.Dst[1].Bits, false).PoisonIf(poison)
				}
			}
			o.Out[0][i] = Concat(first...)
			if len(o.Out) > 1 {
				o.Out[1][i] = Concat(second...)
			}
		}
	}
}

// RuleFor gives the rule of a generic instruction that works element by element, or nil.
func RuleFor(code op.Code) Rule {
	if rule := integerRules[code]; rule != nil {
		return rule
	}
	return floatRules[code]
}

// compile gives the step for an operation, or nil.
func compile(o *Op, target Target) Step {
	if o.Name != "" || o.Code == op.G_ADDRSPACE_CAST || o.Code == op.G_FENCE {
		return target.Operation(o)
	}
	if o.Code == op.G_ICMP && !o.Pred.IsInt() {
		return nil
	}
	if rule := RuleFor(o.Code); rule != nil {
		return rule.Apply(o)
	}
	if shape := shapeRules[o.Code]; shape != nil {
		in := make([]Value, len(o.In))
		return func(w *Wave) {
			for i := range w.Active() {
				for n, r := range o.In {
					in[n] = r[i]
				}
				if o.Code == op.G_EXTRACT_VECTOR_ELT || o.Code == op.G_INSERT_VECTOR_ELT {
					_, ok := elementAt(o.Src[0], in[len(in)-1])
					w.OutOfRange = w.OutOfRange || !ok
				}
				// Several results are the pieces of one value.
				whole, at := shape(o, in), 0
				for n, r := range o.Out {
					r[i] = whole.Slice(at, o.Dst[n].Size())
					at += o.Dst[n].Size()
				}
			}
		}
	}
	return access(o, target)
}
