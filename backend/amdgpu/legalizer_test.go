package amdgpu

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend"
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/legalizer"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/pass"
)

// auditing is the target with one more pass, which refuses any instruction that the rules do not accept.
type auditing struct {
	*target
	accepted *int
}

func (a auditing) Passes() []pass.Pass {
	return append(slices.Clip(a.target.Passes()), pass.Pass{Name: "audit", Run: func(f *mir.Function) {
		if f.Is(mir.FailedISel) {
			return
		}
		for mi := range f.Instrs() {
			if !legalizer.For(f).Accepts(mi) {
				mir.Refuse(mi)
			}
		}
		*a.accepted++
	}})
}

// program writes random generic MIR: values are loaded, pass through a few instructions, and are stored.
type program struct {
	*rand.Rand
	text    strings.Builder
	regs    int
	scalars []mir.Type
}

func oneOf[T any](p *program, choices ...T) T { return choices[p.IntN(len(choices))] }

func (p *program) scalar() mir.Type { return oneOf(p, p.scalars...) }

func (p *program) anyType() mir.Type {
	if p.IntN(2) == 0 {
		return p.scalar()
	}
	return mir.Vector(oneOf(p, 2, 2, 3, 3, 4, 5, 6, 7), oneOf[mir.Type](p, 8, 16, 16, 24, 32, 64))
}

func (p *program) define(t mir.Type, format string, args ...any) string {
	p.regs++
	fmt.Fprintf(&p.text, "    %%%d:_(%s) = %s\n", p.regs, t, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%%d", p.regs)
}

func (p *program) values(n int, t mir.Type, depth int) string {
	regs := make([]string, n)
	for i := range regs {
		regs[i] = p.value(t, depth)
	}
	return strings.Join(regs, ", ")
}

func (p *program) value(t mir.Type, depth int) string {
	depth--
	if depth < 0 {
		if p.IntN(8) == 0 {
			return p.define(t, "G_IMPLICIT_DEF")
		}
		return p.define(t, "G_LOAD %%0 :: (load (%s), align %d, addrspace 1)", t, oneOf(p, 1, 4, 16))
	}
	switch other := t.WithElem(p.scalar()); p.IntN(8) {
	case 0, 1:
		if other.Bits() > t.Bits() {
			return p.define(t, "G_TRUNC %s", p.value(other, depth))
		} else if other != t && other.Elem() != mir.S1 {
			return p.define(t, "%s %s", oneOf(p, "G_ANYEXT", "G_ZEXT", "G_SEXT"), p.value(other, depth))
		}
	case 2:
		if t.IsVector() {
			return p.define(t, "G_BUILD_VECTOR %s", p.values(t.Lanes(), t.Elem(), 0))
		} else if t.Bits()%2 == 0 {
			return p.define(t, "G_MERGE_VALUES %s", p.values(2, t/2, depth))
		}
	case 3:
		whole := p.value(t.WithLanes(2*t.Lanes()), depth)
		p.regs += 2
		fmt.Fprintf(&p.text, "    %%%d:_(%s), %%%d:_(%[2]s) = G_UNMERGE_VALUES %[4]s\n", p.regs-1, t, p.regs, whole)
		return fmt.Sprintf("%%%d", p.regs-p.IntN(2))
	case 4:
		if t.IsVector() {
			return p.define(t, "G_BITCAST %s", p.value(mir.Scalar(t.Bits()), depth))
		}
		return p.define(t, "G_SELECT %s, %s",
			p.define(mir.S1, "G_ICMP intpred(%s), %s", oneOf(p, "eq", "slt"), p.values(2, other, 0)),
			p.values(2, t, depth))
	}
	return p.define(t, "%s %s",
		oneOf(p, "G_ADD", "G_SUB", "G_MUL", "G_AND", "G_OR", "G_XOR", "G_SHL", "G_ASHR", "G_UMIN", "G_UADDSAT"),
		p.values(2, t, depth))
}

func (p *program) function(stores int, t func() mir.Type) string {
	p.text.WriteString("---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $vgpr0_vgpr1\n" +
		"    %0:_(p1) = COPY $vgpr0_vgpr1\n")
	for range stores {
		t := t()
		fmt.Fprintf(&p.text, "    G_STORE %s, %%0 :: (store (%s), align 4, addrspace 1)\n", p.value(t, 3), t)
	}
	return p.text.String() + "    S_ENDPGM 0\n...\n"
}

func legalizeText(target pass.Target, src string, flags ...string) (status int, messages string) {
	var stderr bytes.Buffer
	args := append([]string{"-mtriple=amdgcn", "-x", "mir", "-global-isel-abort=0", "-filetype=null", "-o", "-"},
		flags...)
	//nolint:staticcheck // It is deprecated for callers outside the module.
	status = backend.Run(context.Background(), target, args, ".", strings.NewReader(src), &bytes.Buffer{}, &stderr)
	return status, stderr.String()
}

// The passes end on odd types, and what the legalizer accepts is legal and passes the verifier.
func TestLegalizerOnRandomFunctions(t *testing.T) {
	const functions = 1500
	accepted := 0
	for seed := range uint64(functions) {
		p := &program{
			Rand:    rand.New(rand.NewPCG(seed, 0)),
			scalars: []mir.Type{1, 3, 7, 8, 8, 16, 16, 17, 24, 32, 32, 33, 48, 64, 65, 96, 128},
		}
		src := p.function(1, p.anyType)
		flags := []string{
			"-verify-machineinstrs", oneOf(p, "-O0", "-O2"),
			"-mcpu=" + oneOf(p, "tahiti", "fiji", "gfx900", "gfx1010", "gfx1200"),
			"-run-pass=" + oneOf(p, "legalizer,audit",
				"amdgpu-prelegalizer-combiner,legalizer,audit,amdgpu-postlegalizer-combiner"),
		}
		if status, messages := legalizeText(auditing{&target{}, &accepted}, src, flags...); status != 0 {
			t.Errorf("seed %d, %s: status %d\n%.600s\n%s", seed, flags, status, messages, src)
		}
	}
	if accepted < functions/2 {
		t.Errorf("only %d of %d functions were legalized", accepted, functions)
	}
}

// BenchmarkLegalizer shows that the time grows with the size of a function, and no faster.
func BenchmarkLegalizer(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		p := &program{Rand: rand.New(rand.NewPCG(1, 0)), scalars: []mir.Type{16, 32, 64}}
		const instrsPerStore = 11
		src := p.function(size/instrsPerStore, func() mir.Type {
			return oneOf(p, mir.S16, mir.S32, mir.S64, mir.V2S16, mir.V2S32)
		})
		b.Run(fmt.Sprint(strings.Count(src, "\n"), "_instructions"), func(b *testing.B) {
			for b.Loop() {
				status, messages := legalizeText(&target{}, src, "-mcpu=gfx900", "-run-pass=legalizer",
					"-global-isel-abort=1")
				if status != 0 {
					b.Fatal(messages)
				}
			}
		})
	}
}
