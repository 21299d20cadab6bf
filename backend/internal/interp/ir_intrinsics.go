package interp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// InlineAsm is the Name of an Op that calls inline assembly.
const InlineAsm = "asm"

// hints lists the intrinsics that have no effect, and whose results nothing but other hints may use.
var hints = []string{
	"donothing", "sideeffect", "experimental.noalias.scope.decl", "invariant.start", "invariant.end", "var.annotation",
	"pseudoprobe", "fake.use", "debugtrap", "stacksave", "stackrestore",
}

// reductions gives the operation that each of llvm.vector.reduce folds a vector with.
var reductions = map[string]op.Code{
	"add": op.G_ADD, "mul": op.G_MUL, "and": op.G_AND, "or": op.G_OR, "xor": op.G_XOR,
	"smin": op.G_SMIN, "smax": op.G_SMAX, "umin": op.G_UMIN, "umax": op.G_UMAX,
	"fadd": op.G_FADD, "fmul": op.G_FMUL, "fmin": op.G_FMINNUM, "fmax": op.G_FMAXNUM,
	"fminimum": op.G_FMINIMUM, "fmaximum": op.G_FMAXIMUM,
}

// constrainedCodes are the instructions that have an intrinsic for a strict floating-point environment.
var constrainedCodes = map[string]op.Code{
	"fadd": op.G_FADD, "fsub": op.G_FSUB, "fmul": op.G_FMUL, "fdiv": op.G_FDIV, "frem": op.G_FREM,
	"fpext": op.G_FPEXT, "fptrunc": op.G_FPTRUNC,
}

// IntrinsicName drops "llvm." and the suffixes that name types.
func IntrinsicName(full string) string {
	words := strings.Split(full, ".")[1:]
	for len(words) > 1 {
		last := words[len(words)-1]
		digits := strings.TrimLeft(last, "vifpb")
		if !strings.HasPrefix(last, "sl_") && (digits == last || digits == "" || digits[0] < '0' || digits[0] > '9') {
			break
		}
		words = words[:len(words)-1]
	}
	return strings.Join(words, ".")
}

func (o *Op) setName(full string) {
	o.Name = IntrinsicName(full)
	o.Next, _, _ = strings.Cut(strings.TrimPrefix(full[len("llvm.")+len(o.Name):], "."), ".")
}

// intrinsic gives the operation of a call to one, or nil if it has emitted all that there is.
func (b *irBuilder) intrinsic(in *ir.Instr) *Op {
	name, constrained := strings.CutPrefix(IntrinsicName(in.CalledFunction().Name), "experimental.constrained.")
	args := in.CallArgs()
	isMetadata := func(v ir.Value) bool { return v.Type().Kind == ir.MetadataKind }
	code := intrinsicCodes[name]
	switch {
	case strings.HasPrefix(name, "dbg.") || strings.HasPrefix(name, "lifetime.") || slices.Contains(hints, name):
		if in.Ty.IsPointer() {
			b.reg(in).Fill(Junk(b.typeOf(in.Ty).Size()).PoisonIf(true))
		}
		return nil
	case name == "trap" || name == "ubsantrap":
		b.add(func(*Wave) { Halt(Undefined, "a trap") })
		return nil
	case name == "assume":
		condition := b.reg(args[0])
		b.add(func(w *Wave) {
			holds, open := w.Ballot(condition)
			w.Require(holds == w.Exec && open == 0, "a broken assumption")
		})
		return nil
	case constrained:
		// The rounding mode that these name is a promise, and all launches round to nearest.
		args, code = slices.DeleteFunc(slices.Clone(args), isMetadata), cmp.Or(constrainedCodes[name], code)
	case slices.ContainsFunc(args, isMetadata):
		b.refuse(in)
	}
	o := b.operation(code, in, args, true)
	switch {
	case name == "fmuladd":
		b.add(Rule(mulAdd).Apply(o))
		return nil
	case strings.HasPrefix(name, "vector.reduce.") && reductions[name[len("vector.reduce."):]] != op.Invalid:
		b.reduce(o, reductions[name[len("vector.reduce."):]])
		return nil
	case o.Code == op.Invalid:
		o.setName(in.CalledFunction().Name)
	case o.Code == op.G_CTLZ && o.Imm(1) != 0:
		o.Code = op.G_CTLZ_ZERO_UNDEF
	case o.Code == op.G_CTTZ && o.Imm(1) != 0:
		o.Code = op.G_CTTZ_ZERO_UNDEF
	}
	return o
}

// reduce folds the elements of the last operand in order, starting from the first operand if there are two.
func (b *irBuilder) reduce(o *Op, code op.Code) {
	last, t := len(o.In)-1, o.Dst[0]
	parts := slices.Clone(o.In[:last])
	for i := range o.Src[last].Count {
		parts = append(parts, b.helper(op.G_EXTRACT, t, []Reg{o.In[last], b.number(i * t.Bits)}))
	}
	b.add(move(o.Out[0], parts[0]))
	for _, part := range parts[1:] {
		step := &Op{Code: code, Mode: o.Mode, In: []Reg{o.Out[0], part}, Src: []Type{t, t}, Out: o.Out, Dst: o.Dst}
		b.add(RuleFor(code).Apply(step))
	}
}

// promised makes the result of a call poison outside the range that its attributes or metadata give.
func (b *irBuilder) promised(in *ir.Instr) {
	o := &Op{Ranges: rangesOf(in.Metadata.Get("range"))}
	if a, ok := in.Call.ResultAttrs.Get("range"); ok {
		o.Ranges = []Value{b.constant(a.Lo), b.constant(a.Hi)}
	}
	if o.Ranges == nil {
		return
	}
	result := b.reg(in)
	b.add(func(w *Wave) {
		for i := range w.Active() {
			result[i] = result[i].PoisonIf(!o.inRange(result[i]))
		}
	})
}
