package prepare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

// Local memory is laid out for each kernel, so that none pays for another's variables. A callable function needs one
// address for a variable in all kernels that may call it, so the variables of functions that several kernels share come
// first, in a block that all those kernels have:
//
//	| shared block | the kernel's own variables, and its private callees' | what the launch adds |

// planLDS is the pass amdgpu-lower-module-lds.
func planLDS(m *ir.Module, graph *ir.CallGraph) fn.LDSPlan {
	plan := fn.LDSPlan{Shared: map[*ir.Global]int{}, Kernels: map[*ir.Function]fn.KernelLDS{}}
	numberBarriers(m, plan.Shared)
	if !slices.ContainsFunc(m.Globals, needsPlace) {
		return plan
	}
	direct := map[*ir.Function][]*ir.Global{}
	for _, f := range m.Functions {
		direct[f] = localVariables(f)
	}
	// users lists the kernels that reach each variable; called marks the variables that callable functions use.
	users, called := map[*ir.Global][]*ir.Function{}, map[*ir.Global]bool{}
	kernels := slices.DeleteFunc(slices.Clone(m.Functions), func(f *ir.Function) bool {
		return !fn.IsKernel(f.CallConv)
	})
	for _, kernel := range kernels {
		for _, f := range graph.Reachable(kernel) {
			for _, v := range direct[f] {
				called[v] = called[v] || f != kernel
				if !slices.Contains(users[v], kernel) {
					users[v] = append(users[v], kernel)
				}
			}
		}
	}
	var shared, dynamic []*ir.Global
	own := map[*ir.Function][]*ir.Global{}
	for _, v := range m.Globals {
		switch {
		case users[v] == nil:
		case m.Layout.AllocSize(v.ValueType) == 0:
			dynamic = append(dynamic, v)
		case called[v] && len(users[v]) > 1:
			shared = append(shared, v)
		default:
			for _, kernel := range users[v] {
				own[kernel] = append(own[kernel], v)
			}
		}
	}
	sharedSize := pack(m.Layout, shared, 0, plan.Shared)
	for _, kernel := range kernels {
		uses := func(v *ir.Global) bool { return slices.Contains(users[v], kernel) }
		k := fn.KernelLDS{Addresses: map[*ir.Global]int{}, Dynamic: slices.ContainsFunc(dynamic, uses)}
		if slices.ContainsFunc(shared, uses) {
			k.Size = sharedSize
		}
		k.Size = pack(m.Layout, own[kernel], k.Size, k.Addresses)
		for v, address := range k.Addresses {
			if called[v] {
				plan.Shared[v] = address
			}
		}
		plan.Kernels[kernel] = k
	}
	placeDynamic(m.Layout, slices.DeleteFunc(dynamic, func(v *ir.Global) bool { return !called[v] }), users, plan)
	for f, variables := range direct {
		if variables != nil {
			refineAlignments(f, plan)
		}
	}
	return plan
}

func needsPlace(v *ir.Global) bool {
	_, placed := fn.FixedLDSAddress(v)
	return v.Ty.AddrSpace == addrspace.Local && !placed && !v.Alias && !v.Constant &&
		v.ValueType.Kind != ir.TargetKind && (v.Init == nil || ir.IsUndef(v.Init))
}

func localVariables(f *ir.Function) (variables []*ir.Global) {
	note := func(symbol ir.Value) {
		if v, ok := symbol.(*ir.Global); ok && needsPlace(v) && !slices.Contains(variables, v) {
			variables = append(variables, v)
		}
	}
	for in := range f.All() {
		for _, arg := range in.Args {
			if _, computed := arg.(*ir.Instr); !computed {
				ir.Symbols(arg, note)
			}
		}
	}
	return variables
}

// widestAccess is the most bytes that one instruction moves; a variable is aligned so that it can be used.
const widestAccess = 16

func alignmentOf(layout *ir.Layout, v *ir.Global) int {
	align := cmp.Or(v.Align, layout.Align(v.ValueType))
	for align < min(layout.AllocSize(v.ValueType), widestAccess) {
		align *= 2
	}
	return align
}

// pack places variables from start on, with little padding, and gives their end.
func pack(layout *ir.Layout, variables []*ir.Global, start int, addresses map[*ir.Global]int) int {
	type item struct {
		*ir.Global
		size, align int
	}
	todo := make([]item, len(variables))
	for i, v := range variables {
		todo[i] = item{Global: v, size: layout.AllocSize(v.ValueType), align: alignmentOf(layout, v)}
	}
	slices.SortFunc(todo, func(a, b item) int {
		return cmp.Or(b.align-a.align, b.size-a.size, cmp.Compare(a.Name, b.Name))
	})
	end := start
	padding := func(i int) int { return -end & (todo[i].align - 1) }
	if len(todo) > 0 {
		end += padding(0)
	}
	for ; len(todo) > 0; todo = todo[1:] {
		next := 0
		for i := 1; i < len(todo) && padding(next) > 0; i++ {
			if padding(i) < padding(next) {
				next = i
			}
		}
		end += padding(next)
		addresses[todo[next].Global] = end
		end += todo[next].size
		copy(todo[1:], todo[:next])
	}
	return end
}

// placeDynamic starts the memory that a launch adds at one address in all kernels whose callees use it.
func placeDynamic(layout *ir.Layout, variables []*ir.Global, users map[*ir.Global][]*ir.Function, plan fn.LDSPlan) {
	start, align := 0, 1
	for _, v := range variables {
		align = max(align, alignmentOf(layout, v))
		for _, kernel := range users[v] {
			start = max(start, plan.Kernels[kernel].Size)
		}
	}
	start += -start & (align - 1)
	for _, v := range variables {
		plan.Shared[v] = start
		for _, kernel := range users[v] {
			k := plan.Kernels[kernel]
			k.Size = start
			plan.Kernels[kernel] = k
		}
	}
}

// refineAlignments tells the accesses at constant places how well aligned those have turned out to be.
func refineAlignments(f *ir.Function, plan fn.LDSPlan) {
	layout := f.Module.Layout
	for in := range f.All() {
		if in.Op != ir.OpLoad && in.Op != ir.OpStore {
			continue
		}
		pointer, _ := in.Access()
		base, offset := layout.Base(pointer)
		if v, ok := base.(*ir.Global); ok {
			if address, placed := plan.AddressOf(v, f); placed {
				in.Align = max(in.Align, mir.CommonAlign(alignmentOf(layout, v), int64(address)+offset))
			}
		}
	}
}

func isNamedBarrier(v *ir.Global) bool {
	return v.ValueType.Kind == ir.TargetKind && strings.Contains(v.ValueType.Name, `"amdgcn.named.barrier"`)
}

// numberBarriers counts the named barriers from one, in the order of their names.
func numberBarriers(m *ir.Module, addresses map[*ir.Global]int) {
	barriers := slices.DeleteFunc(slices.Clone(m.Globals), func(v *ir.Global) bool { return !isNamedBarrier(v) })
	slices.SortFunc(barriers, func(a, b *ir.Global) int { return strings.Compare(a.Name, b.Name) })
	for i, v := range barriers {
		addresses[v] = fn.BarrierBase | (i+1)<<fn.BarrierShift
	}
}
