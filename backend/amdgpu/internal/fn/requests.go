package fn

import (
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
)

// requests are what a function's attributes ask of its launch and its registers. Zero stands for no request.
type requests struct {
	// leastGroup and mostGroup bound the work items of a group. They are never zero.
	leastGroup, mostGroup  int
	fewestWaves, mostWaves int
	sgprs, vgprs           int
	// dynamicBlock is how many vector registers the function allocates at a time.
	dynamicBlock int
	noAGPRs      bool
}

func requestsOf(source *ir.Function, st *subtarget.Subtarget) requests {
	attrs := source.Attrs
	r := requests{
		sgprs:   positive(attrs.Value("amdgpu-num-sgpr")),
		vgprs:   positive(attrs.Value("amdgpu-num-vgpr")),
		noAGPRs: attrs.Value("amdgpu-agpr-alloc") == "0",
	}
	r.leastGroup, r.mostGroup = groupSizesOf(source, st)
	if fewest, most, _ := strings.Cut(attrs.Value("amdgpu-waves-per-eu"), ","); fewest != "" {
		r.fewestWaves, r.mostWaves = positive(fewest), positive(most)
	}
	switch stated := attrs.Value("amdgpu-dynamic-vgpr-block-size"); {
	case stated == "32" || st.Has(subtarget.DynamicVGPR) && st.Has(subtarget.DynamicVGPRBlockSize32):
		r.dynamicBlock = 32
	case stated != "" && stated != "0" || st.Has(subtarget.DynamicVGPR):
		r.dynamicBlock = 16
	}
	return r
}

func groupSizesOf(source *ir.Function, st *subtarget.Subtarget) (least, most int) {
	const limit = 1024
	first, second, _ := strings.Cut(source.Attrs.Value("amdgpu-flat-work-group-size"), ",")
	least, most = positive(first), positive(second)
	if least >= 1 && least <= most && most <= limit {
		return least, most
	}
	if cc := source.CallConv; IsShader(cc) && !IsChain(cc) && cc != ir.CallAMDGPUCS {
		return 1, st.WaveSize()
	}
	return 1, limit
}

// positive gives zero for a text that is no number above it.
func positive(text string) int {
	if text == "" {
		return 0 // without the cost of an error
	}
	if n, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
		return max(n, 0)
	}
	return 0
}
