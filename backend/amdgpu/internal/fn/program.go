package fn

import (
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// Program is what the functions of one module know of each other.
type Program struct {
	// Clobbers holds, for each function compiled so far, the registers that a call of it changes.
	Clobbers map[*ir.Function]*live.Set
	// LDS holds the variables in local memory that have their place before any function is compiled.
	LDS LDSPlan
}

// LDSPlan places variables in local memory.
type LDSPlan struct {
	// Shared are those that callable functions use. Each has one address in all kernels.
	Shared map[*ir.Global]int
	// Kernels has the addresses of the other variables of each kernel.
	Kernels map[*ir.Function]KernelLDS
}

// AddressOf gives the address that a variable has for a function, if the plan places it.
func (p LDSPlan) AddressOf(v *ir.Global, f *ir.Function) (int, bool) {
	if address, ok := p.Kernels[f].Addresses[v]; ok {
		return address, true
	}
	address, ok := p.Shared[v]
	return address, ok
}

// KernelLDS is the local memory of one kernel.
type KernelLDS struct {
	Addresses map[*ir.Global]int
	Size      int
	// Dynamic says that the kernel or a callee uses the memory that the launch adds.
	Dynamic bool
}

// ScalarLanes are vector registers whose lanes hold scalar ones.
type ScalarLanes struct {
	Regs []mir.Reg
	Used int
}

// Callee gives the function that a call names, or nil if it goes through a pointer.
func Callee(call *mir.Instr) *ir.Function {
	if o := call.Named(isa.Target); o != nil && o.Kind == mir.KindGlobal {
		callee, _ := o.Global().(*ir.Function)
		return callee
	}
	return nil
}

// Join makes the function part of a program, and starts its local and region memory with what is planned or stated.
func (in *Info) Join(p *Program, f *ir.Function) {
	stated := func(name string) int {
		least, _, _ := strings.Cut(f.Attrs.Value(name), ",")
		bytes, _ := strconv.Atoi(least)
		return bytes
	}
	in.Program = p
	in.LDSSize = max(p.LDS.Kernels[f].Size, stated("amdgpu-lds-size"))
	in.GDSSize = stated("amdgpu-gds-size")
}

// A named barrier is a local variable whose address, which is beyond all local memory, holds its number.
const (
	BarrierBase  = 0x802000
	BarrierShift = 4
	BarrierMask  = 63
)
