package prepare

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/ir/irlower"
)

// Module runs the passes over a whole module. It gives the functions with callees before their callers, which then
// know what registers and how much stack those take.
func Module(m *ir.Module, program *fn.Program, switches *fn.Switches) []*ir.Function {
	irlower.InlineAlways(m)
	graph := m.CallGraph()
	if switches.LowerModuleLDS {
		program.LDS = planLDS(m, graph)
	}
	return slices.DeleteFunc(graph.BottomUp(), func(f *ir.Function) bool {
		return f.IsDeclaration() || f.Linkage == ir.AvailableExternally
	})
}
