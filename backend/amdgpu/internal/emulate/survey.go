package emulate

import (
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/ir"
)

// survey is what a function of IR and those that it may call do, as far as that decides how to launch it.
type survey struct {
	functions []*ir.Function
	// variables are those in local memory.
	variables    []*ir.Global
	instructions int
	// compared has the constants of comparisons and switches.
	compared []uint64
	// itemAxes says which of the work-item's IDs are read.
	itemAxes [3]bool
	// crossesLanes marks operations that need neighbouring lanes, and picksLanes any that look at other lanes.
	crossesLanes, picksLanes bool
	// wholeWave marks operations that switch on lanes of their own accord.
	wholeWave               bool
	barrier, calls, allocas bool
	buffers, setsMode       bool
	floats, extendsFloats   bool

	seen map[ir.Value]bool
}

func newSurvey(f *ir.Function) *survey {
	s := &survey{seen: map[ir.Value]bool{}}
	s.value(f)
	return s
}

func (s *survey) value(v ir.Value) {
	if _, isLocal := v.(*ir.Instr); isLocal || s.seen[v] {
		return
	}
	s.seen[v] = true
	switch v := v.(type) {
	case *ir.Function:
		s.function(v)
	case *ir.Global:
		if v.Ty.AddrSpace == addrspace.Local && !v.Alias {
			s.variables = append(s.variables, v)
		} else if v.Init != nil {
			s.value(v.Init)
		}
	case *ir.Const:
		for _, element := range v.Elems {
			s.value(element)
		}
		if v.Kind == ir.ConstExpr {
			s.instruction(v.Expr)
		}
	}
}

func (s *survey) function(f *ir.Function) {
	if name, ok := strings.CutPrefix(f.Name, "llvm.amdgcn."); ok {
		s.intrinsic(name)
	}
	if !f.IsDeclaration() {
		s.functions = append(s.functions, f)
	}
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			s.instruction(in)
		}
	}
}

func (s *survey) instruction(in *ir.Instr) {
	s.instructions++
	s.allocas = s.allocas || in.Op == ir.OpAlloca
	s.extendsFloats = s.extendsFloats || in.Op == ir.OpFPExt
	if in.Op == ir.OpCall {
		_, isAsm := in.Callee().(*ir.InlineAsm)
		s.calls = s.calls || !isAsm && in.IntrinsicName() == ""
	}
	for _, arg := range in.Args {
		t := arg.Type()
		s.floats = s.floats || t.IsFloat() || t.IsVector() && t.Elem.IsFloat()
		s.value(arg)
		if c, ok := arg.(*ir.Const); ok && c.Kind == ir.ConstInt && (in.Op == ir.OpICmp || in.Op == ir.OpSwitch) {
			s.compared = append(s.compared, uint64(c.Int64()))
		}
	}
}

func (s *survey) intrinsic(name string) {
	switch {
	case strings.HasPrefix(name, "workitem.id."):
		s.itemAxes[strings.IndexByte("xyz", name[len(name)-1])%3] = true
	case strings.HasPrefix(name, "s.barrier"):
		s.barrier = true
	case hasAnyPrefix(name, "wqm", "softwqm", "wwm", "strict.w", "set.inactive"):
		s.wholeWave, s.picksLanes = true, true
		s.crossesLanes = s.crossesLanes || !strings.HasPrefix(name, "wqm")
	case hasAnyPrefix(name, "update.dpp", "mov.dpp", "ds.bpermute", "ds.permute", "ds.swizzle", "permlane", "readlane"):
		s.crossesLanes, s.picksLanes = true, true
	case strings.HasPrefix(name, "writelane"):
		s.picksLanes = true
	case strings.Contains(name, "buffer."):
		s.buffers = true
	case name == "s.setreg":
		s.setsMode = true
	}
}
