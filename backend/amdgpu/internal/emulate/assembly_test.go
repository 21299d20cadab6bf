package emulate

import (
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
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
	var machines []*machine
	for _, cpu := range []string{"gfx900", "gfx1010", "gfx1200"} {
		st, err := subtarget.New("amdgcn", cpu, "")
		if err != nil {
			f.Fatal(err)
		}
		machines = append(machines, newMachine(&launch{st: st, isa: isa.For(st), waveSize: st.WaveSize()}))
	}
	// Any text is read or refused, without a panic, and what is read names only registers that exist.
	f.Fuzz(func(t *testing.T, text string) {
		for _, l := range ReadAssembly(text) {
			for _, m := range machines {
				for _, line := range l.lines {
					m.line(line, map[string]*interp.Block{".LBB0_1": {}})
					first, _, _ := strings.Cut(line, "::")
					if in := m.parse(first, nil); in != nil {
						for _, o := range in.named {
							if o.kind == register && o.slot+o.dwords() > isa.NumSlots {
								t.Errorf("%q names slot %d", line, o.slot)
							}
						}
					}
				}
			}
		}
	})
}
