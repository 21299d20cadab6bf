package emulate

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/internal/interp"
)

// TestEncodableAsForTheAssembler holds the limits of encodings to llvm-mc 21, if that is installed.
func TestEncodableAsForTheAssembler(t *testing.T) {
	version, _ := exec.CommandContext(t.Context(), "llvm-mc", "--version").Output()
	// The instructions that can be encoded, and those that cannot.
	for cpu, lines := range map[string][2]string{
		"gfx600": {
			"s_load_dword s0, s[2:3], 0xff; buffer_load_dword v0, off, s[0:3], 0 offset:4095; v_add_i32_e32 " +
				"v0, vcc, s0, v1",
			"s_load_dword s0, s[2:3], 0x100; v_add_i32_e32 " +
				"v0, vcc, v1, s0",
		},
		"gfx803": {
			"s_load_dword s0, s[2:3], 0xfffff; ds_read_b32 v0, v0 offset:65535; ds_read2_b32 v[0:1], v0 offset1:255",
			"s_load_dword s0, s[2:3], 0x100000; flat_load_dword v0, v[0:1] offset:4; ds_read2_b32 v[0:1], " +
				"v0 offset1:256",
		},
		"gfx900": {
			"global_load_dword v0, v[0:1], off offset:-4096; flat_load_dword v0, v[0:1] offset:4095; " +
				"v_fma_f32 v0, s0, s0, v1; v_mov_b32_e32 v0, 0x1234; s_load_dwordx4 s[4:7], s[2:3], -0x4",
			"global_load_dword v0, v[0:1], off offset:4096; flat_load_dword v0, v[0:1] offset:-4; " +
				"v_fma_f32 v0, s0, s1, v1; v_add_f32_e64 v0, 0x1234, v1; s_load_dwordx4 s[2:5], s[2:3], 0x0; " +
				"s_mov_b64 s[1:2], 0; s_mov_b32 s0, v0; global_load_dwordx2 v0, v[0:1], off; v_add_f64 " +
				"v[0:1], v0, v[2:3]",
		},
		"gfx90a": {"v_add_f64 v[0:1], v[2:3], v[4:5]", "v_add_f64 v[1:2], v[2:3], v[4:5]"},
		"gfx1010": {
			"global_load_dword v0, v0, s[0:1] offset:2047; v_fma_f32 v0, s0, 0x1234, v1; v_cmp_eq_u32_e64 s0, v0, v1",
			"global_load_dword v0, v0, s[0:1] offset:2048; v_fma_f32 v0, s0, s1, s2; v_cmp_eq_u32_e64 s[0:1], v0, v1",
		},
		"gfx1100": {"global_load_b32 v0, v0, s[0:1] offset:4095", "global_load_b32 v0, v0, s[0:1] offset:4096"},
		"gfx1200": {
			"global_load_b32 v0, v0, s[0:1] offset:8388607; flat_load_b32 v0, v[0:1] offset:-8388608",
			"global_load_b32 v0, v0, s[0:1] offset:8388608; global_load_b32 v0, v[0:1], s[0:1]",
		},
	} {
		m := newMachine(newLaunch(emptyFunction(t, cpu), nil))
		for wrong, all := range lines {
			for line := range strings.SplitSeq(all, "; ") {
				var step interp.Step
				stop := interp.Catch(func() { step = m.line(line, 0, &routine{}) })
				if wrong == 0 && step == nil || wrong == 1 && (stop == nil || stop.Cause != interp.Fault) {
					t.Errorf("%s on %s: %v", line, cpu, stop)
				}
				if !bytes.Contains(version, []byte("version 21.")) {
					continue
				}
				mc := exec.CommandContext(t.Context(), "llvm-mc", "-triple=amdgcn", "-mcpu="+cpu)
				mc.Stdin = strings.NewReader(line)
				if out, err := mc.CombinedOutput(); (err != nil) != (wrong == 1) {
					t.Errorf("llvm-mc disagrees about %s on %s: %s", line, cpu, out)
				}
			}
		}
	}
}
