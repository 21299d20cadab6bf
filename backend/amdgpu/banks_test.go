package amdgpu_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/isel"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank/byinput"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank/byuniformity"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func TestWhatIsSelectedHasBanks(t *testing.T) {
	checked := 0
	check := func(name string, code op.Code, id target.Intrinsic) {
		if !isel.Knows(code, id) {
			return
		}
		checked++
		if !byuniformity.Knows(code, id) {
			t.Errorf("amdgpu-regbanklegalize has no rule for %s: see regbank/opcodes.go and intrinsics.go", name)
		}
		if !byinput.Knows(code, id) {
			t.Errorf("regbankselect has no rule for %s: see regbank/opcodes.go and intrinsics.go", name)
		}
	}
	// The choice of banks makes these, and never meets them.
	made := []op.Code{isa.G_AMDGPU_READANYLANE, isa.G_AMDGPU_COPY_SCC_VCC, isa.G_AMDGPU_COPY_VCC_SCC}
	for code := op.G_ASSERT_SEXT; code < math.MaxInt16; code++ {
		if !code.IsIntrinsic() && !slices.Contains(made, code) && isel.Knows(code, intrinsic.None) {
			check(isa.Name(code), code, intrinsic.None)
		}
	}
	for id := range intrinsic.Listed() {
		check(intrinsic.Desc(id).Name, op.G_INTRINSIC, id)
	}
	if checked < 400 {
		t.Errorf("only %d opcodes and intrinsics can be selected", checked)
	}
}

// withUniformBanks adds -new-reg-bank-select to the flags of a generated function.
func withUniformBanks(input string) string {
	return strings.Replace(input, "; flags:", "; flags: -new-reg-bank-select", 1)
}

// Every function here has a branch or a loop whose condition differs between lanes.
func TestBanksByUniformity(t *testing.T) {
	structured := func(seed uint64) string {
		return generate(seed, func(g *generator) {
			g.steps(1 + g.IntN(3))
			pick(g, g.branch, g.loop)()
		})
	}
	kinds := []func(uint64) string{structured, randomTangle}
	judgeRandom(t, *randomCount, func(seed uint64) string {
		for attempt := uint64(0); ; attempt++ {
			if input := kinds[seed%2](attempt<<32 | seed); attempt == 100 || diverges(t, input) {
				return withUniformBanks(input)
			}
		}
	})
}

func diverges(t *testing.T, input string) bool {
	t.Helper()
	r := compile(t.Context(), append(argsFor(processors[0], input), "-stop-after=irtranslator"), input)
	return strings.Contains(r.stdout, "@llvm.amdgcn.end.cf")
}

func TestBanksByUniformityInPrograms(t *testing.T) {
	judgeRandom(t, *randomCount/4, func(seed uint64) string { return withUniformBanks(randomProgram(seed)) })
}

func TestBanksByUniformityInIdioms(t *testing.T) {
	judgeRandom(t, 3**randomCount, func(seed uint64) string { return withUniformBanks(randomIdiom(seed)) })
}
