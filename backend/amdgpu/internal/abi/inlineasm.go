package abi

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/gisel/translate"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// constraint is one entry in the list of an asm call.
type constraint struct {
	output, clobber, earlyClobber, indirect bool
	// code is a letter, the number of an output, or a register in braces.
	code string
}

func parseConstraint(text string) (c constraint) {
	text, c.output = strings.CutPrefix(text, "=")
	text, c.clobber = strings.CutPrefix(text, "~")
	text, c.indirect = strings.CutPrefix(text, "*")
	text, c.earlyClobber = strings.CutPrefix(text, "&")
	c.code = strings.TrimPrefix(text, "^")
	if c.clobber {
		c.code = strings.TrimSpace(c.code) // a long list may be broken into lines
	}
	return c
}

// assembly is an INLINEASM in the making.
type assembly struct {
	*lowering
	b        *mir.Builder
	call     *ir.Instr
	effects  fn.AsmEffects
	operands []mir.Operand
	// outputs holds the index of each output's operand, and ties the pairs of those with their inputs.
	outputs []int
	ties    [][2]int
}

func (l *lowering) InlineAsm(b *mir.Builder, call *ir.Instr, arg func(i int) mir.Reg, results func() []mir.Reg) {
	pieces := translate.Pieces(l.f.Module.Layout, call.Ty)
	source := call.Callee().(*ir.InlineAsm)
	a := &assembly{lowering: l, b: b, call: call, operands: []mir.Operand{mir.Symbol(source.Text), {}}}
	a.note(source.SideEffects, fn.AsmSideEffects)
	a.note(source.AlignStack, fn.AsmAlignsStack)
	a.note(call.Call.Attrs.Has("convergent"), fn.AsmConvergent)
	inputs := 0
	for text := range strings.FieldsFuncSeq(source.Constraints, func(r rune) bool { return r == ',' }) {
		switch c := parseConstraint(text); {
		case c.clobber:
			a.clobber(c)
		case c.output && !c.indirect && len(a.outputs) < len(pieces):
			a.output(c, pieces[len(a.outputs)].Type)
		case c.output || inputs == len(call.CallArgs()):
			mir.Refusef("the constraint %q of inline assembly", text)
		default:
			a.input(c, call.Args[inputs], func() mir.Reg { return arg(inputs) })
			inputs++
		}
	}
	a.operands[1] = a.effectsOperand()
	if line := call.Metadata.Get("srcloc"); line != nil {
		a.operands = append(a.operands, mir.Meta(line))
	}
	mi := b.Instr(op.INLINEASM, a.operands...)
	for _, tie := range a.ties {
		mi.Tie(tie[0], tie[1])
	}
	for i, result := range results() {
		if r := mi.Reg(a.outputs[i]); l.f.Bits(r) > l.f.Bits(result) {
			b.Op(op.G_TRUNC, mir.Into(result), b.Copy(mir.Scalar(l.f.Bits(r)), r))
		} else if l.f.Bits(r) < l.f.Bits(result) {
			translate.Impossible(l.f, call)
		} else {
			b.Copy(mir.Into(result), r)
		}
	}
}

func (a *assembly) note(holds bool, effect fn.AsmEffects) {
	if holds {
		a.effects |= effect
	}
}

var effectNames = []struct {
	effect fn.AsmEffects
	name   string
}{
	{fn.AsmSideEffects, "sideeffect"}, {fn.AsmMayLoad, "mayload"}, {fn.AsmMayStore, "maystore"},
	{fn.AsmConvergent, "isconvergent"}, {fn.AsmAlignsStack, "alignstack"},
}

func (a *assembly) effectsOperand() mir.Operand {
	var words []string
	for _, e := range effectNames {
		if a.effects&e.effect != 0 {
			words = append(words, e.name)
		}
	}
	return mir.Imm(a.effects).Commented(strings.Join(append(words, "attdialect"), " "))
}

var kindNames = map[fn.AsmKind]string{
	fn.AsmUse: "reguse", fn.AsmDef: "regdef", fn.AsmEarlyDef: "regdef-ec", fn.AsmClobber: "clobber",
	fn.AsmImmediate: "imm", fn.AsmMemory: "mem",
}

// add appends a group, whose comment ends in detail.
func (a *assembly) add(group fn.AsmGroup, detail string, o mir.Operand) {
	a.operands = append(a.operands, mir.Imm(group).Commented(kindNames[group.Kind()]+detail), o)
}

func (a *assembly) addRegister(kind fn.AsmKind, o mir.Operand) {
	if o.Reg().IsPhysical() {
		a.add(fn.NewAsmGroup(kind, 0), "", o)
		return
	}
	name, number := isa.LLVMClass(a.f.Class(o.Reg()))
	a.add(fn.NewAsmGroup(kind, number+1), ":"+name, o)
}

func (a *assembly) clobber(c constraint) {
	a.note(c.code == "{memory}", fn.AsmMayLoad|fn.AsmMayStore)
	if r := namedRegister(c.code); r != target.NoReg {
		a.addRegister(fn.AsmClobber, mir.Def(r).With(mir.Implicit|mir.EarlyClobber))
	}
}

func (a *assembly) output(c constraint, t mir.Type) {
	kind, o := fn.AsmDef, mir.Def(a.register(c, t))
	if c.earlyClobber {
		kind, o = fn.AsmEarlyDef, o.With(mir.EarlyClobber)
	}
	if o.Reg().IsPhysical() {
		o = o.With(mir.Implicit)
	}
	a.addRegister(kind, o)
	a.outputs = append(a.outputs, len(a.operands)-1)
}

var immediateCodes = []string{"i", "n", "I", "J", "A", "B", "C", "DA", "DB"}

// memoryCode is LLVM's number for the constraint "m".
const memoryCode = 4

func (a *assembly) input(c constraint, v ir.Value, reg func() mir.Reg) {
	constant, _ := v.(*ir.Const)
	tied, err := strconv.Atoi(c.code)
	switch {
	case slices.Contains(immediateCodes, c.code) && constant != nil && constant.Kind <= ir.ConstFloat:
		value := constant.Int64()
		if constant.Ty == ir.I1 {
			value = int64(constant.Bits)
		}
		a.note(c.code != "n", fn.AsmMayLoad)
		a.add(fn.NewAsmGroup(fn.AsmImmediate, 0), "", mir.Imm(value))
	case c.code == "m" && c.indirect:
		a.note(true, fn.AsmMayLoad)
		a.add(fn.NewAsmGroup(fn.AsmMemory, memoryCode), ":m", mir.Use(reg()))
	case err == nil && tied < len(a.outputs):
		r := a.operands[a.outputs[tied]].Reg()
		if r.IsVirtual() {
			r = a.f.NewRegIn(a.f.Class(r))
			a.ties = append(a.ties, [2]int{a.outputs[tied], len(a.operands) + 1})
		}
		a.add(fn.TiedAsmGroup(tied), " tiedto:$"+c.code, mir.Use(a.fill(r, reg())))
	default:
		from := reg()
		a.addRegister(fn.AsmUse, mir.Use(a.fill(a.register(c, a.f.Type(from)), from)))
	}
}

// fill copies a value into a register, which may be wider.
func (a *assembly) fill(r, from mir.Reg) mir.Reg {
	if a.f.Bits(from) > a.f.Bits(r) {
		translate.Impossible(a.f, a.call)
	}
	if a.f.Bits(from) < a.f.Bits(r) {
		from = a.b.Op(op.G_ANYEXT, mir.Scalar(a.f.Bits(r)), from)
	}
	return a.b.Copy(mir.Into(r), from)
}

// register gives the register that a constraint names, or a new one of the file that it names, to hold a type.
func (a *assembly) register(c constraint, t mir.Type) mir.Reg {
	m, bits := a.f.Target.(*isa.Machine), (t.Bits()+31)&^31
	var class *target.RegClass
	switch r := namedRegister(c.code); {
	case t == mir.S1 || bits != t.Bits() && !t.IsScalar():
	case r != target.NoReg && (isa.Bits(r) == bits || isa.Bits(r) == 32 && !t.IsVector()):
		return r // if it is too narrow, that is found when it is copied
	case r != target.NoReg:
		translate.Impossible(a.f, a.call)
	case c.code == "v":
		class = m.VGPRClass(bits)
	case c.code == "a" && m.Has(subtarget.MAIInsts):
		class = m.AGPRClass(bits)
	case (c.code == "s" || c.code == "r") && bits == 32:
		class = isa.SGPRClass(bits)
	case c.code == "s" || c.code == "r":
		class = m.Class("sgpr_" + strconv.Itoa(bits))
	}
	if class == nil {
		mir.Refusef("the constraint %q of inline assembly on a value of %d bits", c.code, t.Bits())
	}
	return a.f.NewRegIn(class)
}

var (
	specialRegisters = map[string]mir.Reg{
		"{vcc}": isa.VCC, "{vcc_lo}": isa.VCCLo, "{vcc_hi}": isa.VCCHi, "{scc}": isa.SCC, "{m0}": isa.M0,
		"{exec}": isa.EXEC, "{exec_lo}": isa.EXECLo, "{exec_hi}": isa.EXECHi,
		"{flat_scratch}": isa.FlatScr, "{flat_scratch_lo}": isa.FlatScrLo, "{flat_scratch_hi}": isa.FlatScrHi,
	}
	numberedRegister = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\{([sva])(?:(\d+)|\[(\d+):(\d+)\])\}$`)
	})
)

// namedRegister reads "{v3}", "{s[4:5]}" or "{vcc}", or gives NoReg.
func namedRegister(code string) mir.Reg {
	parts := numberedRegister().FindStringSubmatch(code)
	if parts == nil {
		return specialRegisters[code]
	}
	first, _ := strconv.Atoi(parts[2] + parts[3])
	last, _ := strconv.Atoi(parts[2] + parts[4])
	at, limit := isa.VGPR, isa.NumVGPRs
	switch parts[1] {
	case "s":
		at, limit = isa.SGPR, isa.NumSGPRs
	case "a":
		at = isa.AGPR
	}
	const widest = 32
	if first > last || last >= limit || last-first >= widest {
		mir.Refusef("the register %s in inline assembly", code)
	}
	return at(first, last-first+1)
}
