package emulate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
)

// Inline assembly that is only a comment, such as "; def $0" or "; use $0", is how tests pin values to registers. The
// printed comment names the registers, so it can be a stand-in.

// template is the text of such a statement.
type template struct {
	text    string
	pattern *regexp.Regexp
	// operands has the number of the operand in each group of the pattern; the first outputs of those are results.
	operands []int
	outputs  int
	// clobbers has the slots that every statement with this text says it overwrites.
	clobbers []int
}

// Clobbering a register that holds the stack or its descriptor is undefined, and a compiler may ignore it. A kernel's
// descriptor goes in the last scalar registers if the others are taken.
const firstStackSGPR, lastStackSGPR, firstLateSGPR = 32, 34, 88

func clobberedSlots(constraints []string) (slots []int) {
	for _, c := range constraints {
		name, isClobber := enclosed(c, "~{", "}")
		o, ok := parseRegister(name)
		if _, named := namedRegisters[name]; !isClobber || !ok || named {
			continue
		}
		for slot := o.slot; slot < o.slot+o.dwords(); slot++ {
			if slot >= isa.FirstVGPRSlot || slot >= 4 && slot < firstStackSGPR ||
				slot > lastStackSGPR && slot < firstLateSGPR {
				slots = append(slots, slot)
			}
		}
	}
	return slots
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(\d+)|\$\{(\d+)(:\w)?\}`) })

func (l *launch) template(text string, outputs int, clobbers []int) *template {
	if i := slices.IndexFunc(l.templates, func(t *template) bool { return t.text == text }); i >= 0 {
		t := l.templates[i]
		if t.outputs != outputs && len(t.operands) > 0 {
			return nil
		}
		t.clobbers = slices.DeleteFunc(t.clobbers, func(slot int) bool { return !slices.Contains(clobbers, slot) })
		return t
	}
	t := &template{text: text, outputs: outputs, clobbers: clobbers}
	for _, g := range placeholder().FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(g[1] + g[2])
		t.operands = append(t.operands, n)
	}
	parts := placeholder().Split(text, -1)
	for i := range parts {
		parts[i] = regexp.QuoteMeta(parts[i])
	}
	var err error
	if t.pattern, err = regexp.Compile("^" + strings.Join(parts, `(\S*?)`) + "$"); err != nil {
		return nil
	}
	l.templates = append(l.templates, t)
	return t
}

// inlineResult is what an output holds. It depends on nothing, as equal statements may be shared.
func (l *launch) inlineResult(t *template, operand, width int) interp.Value {
	return answer(interp.Hash(uint64(l.answerTo(t.text)), uint64(operand))).value(width)
}

// inlineAssembly gives the step of a statement of the IR, or nil.
func (m *machine) inlineAssembly(o *interp.Op) interp.Step {
	asm := o.Call.Callee().(*ir.InlineAsm)
	text := strings.TrimSpace(asm.Text)
	if text != "" && (text[0] != ';' || strings.Contains(text, "\n")) || strings.Contains(asm.Constraints, "*") ||
		m.listing == nil {
		return nil
	}
	var outputs []interp.Type
	if len(o.Out) > 0 {
		outputs, _ = interp.Leaves(m.fn.Module.Layout, o.Call.Ty)
	}
	constraints := strings.Split(asm.Constraints, ",")
	t := m.template(text, len(outputs), clobberedSlots(constraints))
	if t == nil {
		return nil
	}
	return func(w *interp.Wave) {
		parts := make([]interp.Value, len(outputs))
		for n, output := range outputs {
			// A boolean may be a lane mask.
			parts[n] = m.inlineResult(t, n, output.Size()).Unless(!slices.Contains(t.operands, n) || output.Bits == 1)
		}
		for i, lane := range w.Active() {
			var words []word
			for _, n := range t.operands {
				if k := n - len(outputs); k >= 0 && k < len(o.In) && n < len(constraints) {
					v := o.In[k][i]
					if !strings.ContainsAny(constraints[n], "va") {
						v = w.Uniform(o.In[k])
					}
					v = m.observed(v, o.Src[k:k+1]).Unless(o.Src[k].Bits < 16 || o.Src[k].Kind == interp.Untyped)
					words = append(words, padded(wordsOf(v), maxTuple)...)
				}
			}
			if words != nil && (asm.SideEffects || len(outputs) == 0) {
				m.ask(lane, request{name: text + " ", words: words, effect: true})
			}
			if len(outputs) > 0 {
				o.Out[0][i] = interp.Concat(parts...)
			}
		}
	}
}

// maxTuple is the most dwords of a register operand.
const maxTuple = 32

// inlineComment gives the step of a comment that inline assembly has left.
func (m *machine) inlineComment(text string) interp.Step {
	in := &instr{text: func() string { return text }}
	if text == emptyStatement {
		text = ""
	}
	// The statement is looked up late, as the IR may not have reached a callee yet.
	return func(*interp.Wave) {
		m.current, m.tainted = in, false
		for _, t := range m.templates {
			if groups := t.pattern.FindStringSubmatch(text); groups != nil && len(t.operands) > 0 {
				m.runTemplate(t, groups[1:])
				return
			}
		}
		if i := slices.IndexFunc(m.templates, func(t *template) bool { return t.text == text }); i >= 0 {
			m.clobber(m.templates[i])
		}
	}
}

func (m *machine) clobber(t *template) {
	for _, slot := range t.clobbers {
		m.spoilSlot(slot)
	}
}

func (m *machine) runTemplate(t *template, printed []string) {
	var inputs []operand
	outputs := map[int]operand{}
	for i, n := range t.operands {
		o, ok := parseOperand(printed[i])
		if n < t.outputs && o.kind == register {
			outputs[n] = o
		} else if n >= t.outputs && ok {
			inputs = append(inputs, o)
		}
	}
	for lane := range m.running() {
		var words []word
		for _, o := range inputs {
			words = append(words, padded(m.wordsIn(lane, o), maxTuple)...)
		}
		// One that differs from the IR's shows as the IR's being left out.
		m.repeat(lane, t.text+" ", words, false)
	}
	m.clobber(t)
	for n, o := range outputs {
		v := m.inlineResult(t, n, o.width)
		for i := range o.dwords() {
			m.arrived(o.slot+i, "overwrites")
		}
		if !m.isVector(o) {
			m.assign(o, 0, v)
			continue
		}
		for lane := range m.running() {
			m.assign(o, lane, v)
		}
	}
}
