package isa

import "testing"

func TestRegisterNames(t *testing.T) {
	m := machine(t, "gfx900")
	for _, name := range []string{
		"sgpr4_sgpr5", "vgpr1_vgpr2_vgpr3", "agpr255", "vgpr7_hi16", "exec_hi", "vcc", "ttmp4_ttmp5", "flat_scr_lo",
		"sgpr_null",
	} {
		if r, ok := m.PhysReg(name); !ok || m.RegName(r) != name {
			t.Errorf("$%s is read as $%s, %v", name, m.RegName(r), ok)
		}
	}
	for _, name := range []string{"sgpr1_sgpr2", "vgpr256", "vgpr0_vgpr2", "sgpr106", "vcc_hi16", ""} {
		if _, ok := m.PhysReg(name); ok {
			t.Errorf("$%s was accepted", name)
		}
	}
}

func TestClassRelations(t *testing.T) {
	m := machine(t, "gfx90a")
	for _, c := range [][3]string{
		{"vs_32", "av_32", "vgpr_32"},
		{"sreg_32_xm0", "sreg_32_xexec", "sreg_32_xm0_xexec"},
		{"sreg_32_xm0", "sreg_32_xexec_hi", "sreg_32_xexec_hi_and_sreg_32_xm0"},
		{"sreg_128_xnull", "sgpr_128", "sgpr_128"},
		{"av_64_align2", "vreg_64", "vreg_64_align2"},
		{"sreg_1_xexec", "sreg_64", "sreg_64_xexec"},
		{"vgpr_32", "sreg_32", ""},
	} {
		if got := m.CommonSubclass(m.Class(c[0]), m.Class(c[1])); got != m.Class(c[2]) {
			t.Errorf("%s and %s have %+v in common, want %s", c[0], c[1], got, c[2])
		}
	}
	if got := m.MatchingSuperClass(SReg64, SReg32XM0XExec, Sub1); got != SReg64XExec {
		t.Errorf("pairs without exec are %+v", got)
	}
	if got := m.SubRegClass(SGPR128, Sub(1, 2)); got != nil {
		t.Errorf("an unaligned scalar pair has the class %s", got.Name)
	}
}

func TestInlineConstants(t *testing.T) {
	for _, c := range []struct {
		cpu    string
		value  int64
		t      Type
		inline bool
	}{
		{"gfx900", 64, I32, true}, {"gfx900", 65, I32, false}, {"gfx900", 0xfffffff0, F32, true},
		{"gfx900", 0xfffffff0, I64, false},
		{"gfx900", 0x3e22f983, F32, true}, {"hawaii", 0x3e22f983, F32, false},
		{"gfx900", 0x3c00, F16, true}, {"gfx900", 0x3c00, I16, false}, {"gfx900", 0x3c003c00, V2F16, false},
	} {
		if got := machine(t, c.cpu).IsInline(c.value, c.t); got != c.inline {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
