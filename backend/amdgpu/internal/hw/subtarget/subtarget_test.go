package subtarget

import (
	"slices"
	"testing"
)

func TestFeatures(t *testing.T) {
	for _, c := range []struct {
		triple, cpu, attrs string
		gen                Generation
		has, lacks         Feature
	}{
		{"amdgcn", "", "", GFX6, Wave64, FlatAddressSpace},
		{"amdgcn-amd-amdhsa", "", "", GFX7, FlatForGlobal, Insts16Bit},
		{"amdgcn", "hawaii", "", GFX7, Addr64, FlatForGlobal},
		{"amdgcn", "fiji", "", GFX8, FlatForGlobal, VOP3P},
		{"amdgcn", "fiji", "-flat-for-global", GFX8, Insts16Bit, FlatForGlobal},
		{"amdgcn", "gfx900", "", GFX9, XnackEnabled, FMAMixInsts},
		{"amdgcn", "gfx906", "-xnack", GFX9, FMAMixInsts, XnackEnabled},
		{"amdgcn", "gfx942", "", GFX9, FlatScratchEnabled, MadMacF32Insts},
		{"amdgcn", "gfx1010", "", GFX10, Wave32, Wave64},
		{"amdgcn", "gfx1010", "+wavefrontsize64", GFX10, Wave64, Wave32},
		{"amdgcn", "gfx1100", "-real-true16,", GFX11, UseFakeTrue16, UseRealTrue16},
		{"amdgcn", "gfx1200", "", GFX12, ScalarSubwordLoads, IEEEMode},
	} {
		st, err := New(c.triple, c.cpu, c.attrs)
		if err != nil || st.Gen != c.gen || !st.Has(c.has) || st.Has(c.lacks) {
			t.Errorf("%+v: got %+v, %v", c, st, err)
		}
		if again, _ := New(c.triple, c.cpu, c.attrs); again != st {
			t.Errorf("%+v is not interned", c)
		}
	}
}

func TestUnknownNames(t *testing.T) {
	if _, err := New("amdgcn", "gfx9000", ""); err == nil {
		t.Error("gfx9000 was accepted")
	}
	if got := UnknownFeatures("+cumode,-nonsense,"); !slices.Equal(got, []string{"-nonsense"}) {
		t.Errorf("unknown features are %q", got)
	}
}
