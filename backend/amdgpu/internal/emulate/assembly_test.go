package emulate

import (
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
)

func FuzzAssembly(f *testing.F) {
	for _, line := range []string{
		"v_fma_f32 v0, -|v1|, 0.5, s2 clamp mul:2", "v_pk_add_f16 v0, v0, 1.0 op_sel:[1,0] neg_hi:[0,1]",
		"v_or_b32_sdwa v0, sext(v0), v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:DWORD",
		"global_atomic_add v0, v[0:1], v2, off offset:-4 glc", "buffer_load_dword v0, v1, s[0:3], 0 offen",
		"ds_read2_b32 v[0:1], v0 offset1:1",
		"s_setreg_b32 hwreg(HW_REG_MODE, 4, 2), s0", "s_waitcnt vmcnt(1) lgkmcnt(0)",
		"v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v0",
		".LBB0_1:\ns_cbranch_execz .LBB0_1", "v_cmpx_eq_u32_e32 v0, v1", "s_load_dwordx2 s[0:1], s[4:5], 0x24",
		"s_waitcnt 0", "v_swap_b32 v0, v1",
	} {
		f.Add(".type f,@function\nf:\n" + line + "\n")
	}
	// Any text is read or refused, without a panic.
	f.Fuzz(func(t *testing.T, text string) {
		for _, l := range ReadAssembly(text).Functions {
			for _, cpu := range []string{"gfx600", "gfx900", "gfx1010", "gfx1200"} {
				m := newMachine(newLaunch(emptyFunction(t, cpu), l))
				stop := interp.Catch(func() { m.assemble(l) })
				if stop != nil && strings.Contains(stop.What, "internal") {
					t.Errorf("on %s: %s", cpu, stop.What)
				}
			}
		}
	})
}

func emptyFunction(t *testing.T, cpu string) *mir.Function {
	module, err := ir.Parse("f.ll", []byte("define void @f() { ret void }"))
	if err != nil {
		t.Fatal(err)
	}
	return machineFunction(t, module.Functions[0], "amdgcn", cpu)
}

func machineFunction(t *testing.T, source *ir.Function, triple, cpu string) *mir.Function {
	st, err := subtarget.New(triple, cpu, source.Attrs.Value("target-features"))
	if err != nil {
		t.Fatal(err)
	}
	return &mir.Function{IR: source, Info: fn.NewInfo(source, st, &fn.Switches{}), Options: &mir.Options{}}
}
