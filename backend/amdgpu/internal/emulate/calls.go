package emulate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
)

// A function that the module does not define is a stand-in. It leaves memory as it is, returns a hash, and spoils the
// registers that its convention lets it.

func (l *launch) callName(address uint64) string {
	if s := l.symbols.at(address); s != nil {
		return "@" + s.name + " "
	}
	return fmt.Sprintf("the function at %#x ", address)
}

// isPure reports whether a call may be dropped, moved or shared.
func isPure(attrs ir.Attrs) bool {
	memory, limited := attrs.Get("memory")
	return attrs.Has("readnone") || attrs.Has("readonly") || limited && !strings.Contains(memory.Value, "write")
}

func (l *launch) calleeConvention(call *ir.Instr) *convention {
	s := signature{
		conv: call.Call.CallConv, result: call.Ty, resultAttrs: call.Call.ResultAttrs, attrs: call.Call.Attrs,
	}
	callee := call.CalledFunction()
	if callee != nil {
		s.attrs = slices.Concat(s.attrs, callee.Attrs)
		s.resultAttrs = slices.Concat(s.resultAttrs, callee.ResultAttrs)
	}
	for i, arg := range call.CallArgs() {
		p := &ir.Param{Ty: arg.Type(), Attrs: call.ArgAttrs(i)}
		if callee != nil && i < len(callee.Params) {
			p.Attrs = slices.Concat(p.Attrs, callee.Params[i].Attrs)
		}
		s.params = append(s.params, p)
	}
	if s.conv != ir.CallC && s.conv != ir.CallFast && s.conv != ir.CallCold && s.conv != ir.CallAMDGPUGfx {
		interp.Halt(interp.Unsupported, "a call with the calling convention %d", s.conv)
	}
	c := l.callable(s)
	c.call = call
	return c
}

// External makes the IR's call to a function that the module does not define.
func (s source) External(o *interp.Op, address uint64) {
	c := s.externals[address]
	if c == nil || c.call != o.Call {
		own := s.calleeConvention(o.Call)
		s.w.Require(c == nil || c.call.Call.Sig == o.Call.Call.Sig, "calls to one function with different types")
		c, s.externals[address] = own, own
	}
	pure := isPure(c.attrs)
	for i, lane := range s.w.Active() {
		var words []word
		sure := true
		for k, p := range c.params {
			v := o.In[k][i]
			if p.uniform {
				v = s.w.Uniform(o.In[k])
			}
			v = s.observed(v, p.leaves)
			sure = sure && v.Defined()
			for _, piece := range p.pieces {
				words = append(words, wordsOf(piece.of(v))...)
			}
		}
		a := s.ask(lane, request{name: s.callName(address), words: words, effect: !pure, ordered: !pure})
		if len(o.Out) > 0 {
			o.Out[0][i] = a.value(o.Dst[0].Size()).Unless(pure && !sure)
		}
	}
}

// external makes the compiled code's call to such a function, and returns from it.
func (m *machine) external(address uint64) {
	c := m.externals[address]
	switch {
	case c == nil && m.w.Exec != 0:
		m.fault("goes to %swhich the IR does not call", strings.TrimSpace(m.callName(address))+", ")
	case c == nil:
		c = &convention{}
	}
	m.finished(&m.volatile, "a volatile store")
	m.done = m.issued // a function starts by waiting
	stack := m.read(physical(isa.SGPR(32, 1)), 0) & math.MaxUint32 / m.stackScale()
	var answers [maxWaveSize]answer
	for lane := range m.running() {
		var words []word
		for _, p := range c.params {
			for _, piece := range p.pieces {
				words = append(words, m.argument(piece, stack, lane))
			}
		}
		answers[lane] = m.repeat(lane, m.callName(address), words, !isPure(c.attrs))
	}
	m.spoil(c.conv)
	for _, r := range c.results {
		var mask uint64
		for lane := range m.running() {
			v := r.of(answers[lane].value(r.offset + r.width))
			mask |= v.Uint() & 1 << lane
			if !r.mask {
				m.assign(r.at, lane, v)
			}
		}
		if r.mask {
			m.write(r.at, 0, mask)
		}
	}
	back := m.read(physical(isa.SGPR(30, 2)), 0)
	if back == address {
		m.fault("leaves no return address")
	}
	m.jump(back)
}

func (m *machine) argument(p piece, stack uint64, lane int) word {
	switch {
	case p.mask:
		return known(m.read(p.at, 0) >> lane & 1)
	case p.at.kind == register:
		return known(m.read(p.at, lane))
	}
	return known(m.w.Load(lane, m.Resolve(addrspace.Private, stack+p.address, lane, 4), interp.Scalar(32), false).
		Uint())
}

// spoil overwrites the registers that a callee may, in every release.
func (m *machine) spoil(conv ir.CallConv) {
	first, end := 4, 30
	if conv == ir.CallAMDGPUGfx {
		first, end = 34, 64
	}
	vcc := slotOf(isa.VCC)
	for _, index := range append(span(first, end), vcc, vcc+1, slotOf(isa.M0)) {
		m.spoilSlot(index)
	}
	for index := isa.FirstVGPRSlot; index < isa.FirstAGPRSlot; index++ {
		if m.slots[index].run == m.run && !isPreserved(index, conv) {
			m.spoilSlot(index)
		}
	}
}

// spoilSlot overwrites a scalar register, or the running lanes of a vector register.
func (m *machine) spoilSlot(index int) {
	if index < isa.FirstVGPRSlot {
		m.poke(index, 0, word{bits: ^m.initial(index, 0)})
		return
	}
	for lane := range m.running() {
		m.poke(index, lane, word{bits: ^m.initial(index, lane)})
	}
}
