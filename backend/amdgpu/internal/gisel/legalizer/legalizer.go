// Package legalizer holds AMDGPU's legalization rules, and the rewrites that only this target has.
package legalizer

import (
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/gisel/legalize"
	"github.com/litrun/litrun/backend/internal/gisel/localize"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Short names keep the tables readable.
type (
	rules  = legalize.Rules
	query  = legalize.Query
	pair   = legalize.Pair
	helper = legalize.Helper
	result = legalize.Result
)

const (
	failed, kept, edited, replaced = legalize.Failed, legalize.Kept, legalize.Edited, legalize.Replaced
	widen, narrow, fewer, more     = legalize.Widen, legalize.Narrow, legalize.Fewer, legalize.More

	s1, s8, s16, s32, s64, s128, s256, s512 = mir.S1, mir.S8, mir.S16, mir.S32, mir.S64, mir.S128, mir.S256, mir.S512
	v2s16, v4s16, v2s32, v4s32, v2s64       = mir.V2S16, mir.V4S16, mir.V2S32, mir.V4S32, mir.V2S64
)

var (
	all, is, on, pairs, to, from = legalize.All, legalize.Is, legalize.On, legalize.Pairs, legalize.To, legalize.From
	out                          = legalize.Out
)

func pick[T any](condition bool, a, b T) T { return legalize.Pick(condition, a, b) }

// gcn is a subtarget, with the one flag that changes its rules.
type gcn struct {
	*isa.Machine
	newLegality bool
}

var targets sync.Map // gcn to *legalize.Target

// For gives the rules that hold for a function.
func For(f *mir.Function) *legalize.Target {
	g := gcn{f.Target.(*isa.Machine), fn.InfoOf(f).Switches.NewLegality}
	last := mir.Kept[lastTarget](f)
	if last.gcn != g {
		*last = lastTarget{gcn: g, target: g.target()}
	}
	return last.target
}

// lastTarget saves looking in targets for each pass.
type lastTarget struct {
	gcn    gcn
	target *legalize.Target
}

func (g gcn) target() *legalize.Target {
	t, ok := targets.Load(g)
	if !ok {
		t, _ = targets.LoadOrStore(g, &legalize.Target{
			RulesFor: g.rulesFor, Intrinsic: g.intrinsic, Misaligned: g.misaligned, Known: fn.KnownBitsRules{},
		})
	}
	return t.(*legalize.Target)
}

// Run is the legalizer pass.
func Run(f *fn.Func) { mir.StopOn(legalize.Run(f.Context, f.Function, For(f.Function))) }

// Localize is the pass localizer.
func Localize(f *fn.Func) { localize.Run(f.Function) }

func (g gcn) rulesFor(code op.Code) rules {
	for _, table := range []func(op.Code) rules{
		g.shapeRules, g.integerRules, g.floatRules, g.memoryRules, g.controlRules,
	} {
		if rs := table(code); rs != nil {
			return rs
		}
	}
	return nil
}

func (g gcn) has16() bool  { return g.Has(subtarget.Insts16Bit) }
func (g gcn) packed() bool { return g.Has(subtarget.VOP3P) }

// narrowest is the narrowest scalar that arithmetic exists for.
func (g gcn) narrowest() mir.Type { return pick(g.has16(), s16, s32) }

// with16 adds s16 to the types if the subtarget computes with it, and withPacked <2 x s16> too.
func (g gcn) with16(types ...mir.Type) []mir.Type {
	if g.has16() {
		return append(types, s16)
	}
	return types
}

func (g gcn) withPacked(types ...mir.Type) []mir.Type {
	if g.packed() {
		types = append(types, v2s16)
	}
	return g.with16(types...)
}

// ifPacked gives the rules only if the subtarget computes on pairs of 16 bits.
func (g gcn) ifPacked(rs rules) rules { return pick(g.packed(), rs, nil) }

// call builds an intrinsic with one result and register arguments.
func call(b *mir.Builder, id target.Intrinsic, dst mir.Dst, args ...mir.Reg) mir.Reg {
	return b.Call(id, []mir.Dst{dst}, mir.Uses(args...)...).Reg(0)
}
