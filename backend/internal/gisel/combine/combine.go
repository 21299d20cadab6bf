// Package combine simplifies generic instructions by local rules.
//
// It visits each instruction once, top down. When a rule fires, whatever it made or changed is visited again along
// with its users, and whatever lost a user is erased if that was the last, or else visited again too. So one pass
// reaches the fixed point.
package combine

import (
	"context"
	"slices"

	"github.com/litrun/litrun/backend/internal/gisel/cse"
	"github.com/litrun/litrun/backend/internal/gisel/legalize"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/dead"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Rule simplifies mi and reports true, or changes nothing. The builder stands before mi.
type Rule func(c *Combiner, mi *mir.Instr) bool

// Row offers a rule the instructions with some opcodes.
type Row struct {
	offer
	ops []op.Code
}

type offer struct {
	rule Rule
	// feeders, unless it is empty, has an opcode of the Feeders of any instruction that the rule can simplify.
	feeders op.Sieve
}

// On makes a row.
func On(rule Rule, ops ...op.Code) Row { return Row{offer{rule: rule}, ops} }

// Over spares the rule those instructions of which no input comes, directly or through copies, from one of the opcodes.
func (r Row) Over(codes ...op.Code) Row {
	r.feeders = op.SieveOf(codes...)
	return r
}

// Table holds, by opcode, the rules to try in order.
type Table struct{ offers op.Table[[]offer] }

// NewTable indexes rows.
func NewTable(groups ...[]Row) *Table {
	t := &Table{}
	for _, rows := range groups {
		for _, row := range rows {
			for _, code := range row.ops {
				offers := t.offers.At(code)
				*offers = append(*offers, row.offer)
			}
		}
	}
	return t
}

// Costs is what the rules ask of a target, about one function.
type Costs interface {
	TruncIsFree(from, to mir.Type) bool
	ZExtIsFree(from, to mir.Type) bool
	// ShiftAmount is the type that the amount of a shift of t is best given in.
	ShiftAmount(t mir.Type) mir.Type
	// FoldsOffset reports whether an access can add a constant to its base for nothing.
	FoldsOffset(access mir.Type, addrSpace int, offset int64) bool
	// HasMad reports whether G_FMAD exists and rounds as a multiplication and an addition would.
	HasMad(t mir.Type) bool
	// FastFMA reports whether G_FMA beats a multiplication and an addition.
	FastFMA(t mir.Type) bool
	// FoldsFPExt reports whether G_FMA or G_FMAD extends its inputs for nothing.
	FoldsFPExt(fused op.Code, to, from mir.Type) bool
}

// Config is one combiner pass.
type Config struct {
	Rules    *Table
	Legality *legalize.Target
	Costs    Costs
	// BeforeLegalizer lets rules make illegal instructions. Such a pass also reuses instructions, folds constants as
	// it builds, and starts by erasing dead code.
	BeforeLegalizer bool
}

// Combiner is the state of one run, and what rules build with.
type Combiner struct {
	legalize.Helper
	Config

	plain         mir.Builder
	table         *cse.Table
	work, touched []*mir.Instr
	lostUse       []mir.Reg
	isLost        []bool
}

// The bits of an instruction's Mark.
const (
	queued int32 = 1 << iota
	touched
)

// stepsPerInstr and spareSteps bound the number of rules that fire.
const stepsPerInstr, spareSteps = 256, 1 << 16

// Run combines the instructions of f.
func Run(ctx context.Context, f *mir.Function, config Config) error {
	c := mir.Kept[Combiner](f)
	*c = Combiner{
		Config: config, plain: mir.Builder{F: f},
		work: c.work[:0], touched: c.touched[:0], lostUse: c.lostUse[:0], isLost: c.isLost[:0],
	}
	b := &c.plain
	if config.BeforeLegalizer {
		c.table = cse.New(f, cse.ScopeFor(f.Options.OptLevel))
		b = &c.table.Builder
	}
	c.Helper = legalize.NewHelper(b, config.Legality)
	c.work = slices.Grow(c.work, f.NumInstrs())
	reached := f.PostOrder()
	if len(reached) < len(f.Blocks) {
		for mi := range f.Instrs() {
			mi.Mark = 0
		}
	}
	for _, block := range reached {
		for mi := range block.Backward() {
			if config.BeforeLegalizer && mi.IsDead() {
				dead.EraseOne(mi)
			} else {
				mi.Mark = queued
				c.work = append(c.work, mi)
			}
		}
	}
	f.Observer = c
	defer func() { f.Observer = nil }()
	for budget := spareSteps + stepsPerInstr*len(c.work); len(c.work) > 0; {
		mi := pop(&c.work)
		f.LookAheadIn(c.work, len(c.work), -1)
		mi.Mark &^= queued
		if mi.Block() == nil || !c.try(mi) {
			continue
		}
		c.settle()
		budget--
		if budget < 0 {
			return &mir.Unsupported{What: "combining does not end"}
		}
		if budget%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

func pop[T any](stack *[]T) T {
	top := (*stack)[len(*stack)-1]
	*stack = (*stack)[:len(*stack)-1]
	return top
}

func (c *Combiner) try(mi *mir.Instr) bool {
	offers, listed := c.Rules.offers.Get(mi.Op)
	if !listed {
		return false
	}
	c.SetBefore(mi)
	var feeders op.Sieve
	for _, o := range offers {
		if o.feeders != 0 && feeders == 0 {
			feeders = mi.Feeders()
		}
		if (o.feeders == 0 || o.feeders&feeders != 0) && o.rule(c, mi) {
			return true
		}
	}
	return false
}

func (c *Combiner) queue(mi *mir.Instr) {
	if mi.Mark&queued == 0 {
		mi.Mark |= queued
		c.work = append(c.work, mi)
	}
}

// keep reports whether mi still matters, and erases it if not.
func keep(mi *mir.Instr) bool {
	if mi != nil && mi.Block() != nil && mi.IsDead() {
		dead.EraseOne(mi)
	}
	return mi != nil && mi.Block() != nil
}

// settle follows up on the rule that has just fired.
func (c *Combiner) settle() {
	for len(c.touched) > 0 {
		mi := pop(&c.touched)
		mi.Mark &^= touched
		if keep(mi) {
			for i := range mi.NumDefs() {
				for use := range c.F.Uses(mi.Reg(i)) {
					c.queue(use.Parent())
				}
			}
			c.queue(mi)
		}
	}
	for len(c.lostUse) > 0 {
		r := pop(&c.lostUse)
		c.isLost[r.Index()] = false
		if def := c.F.Def(r); keep(def) {
			if user := c.onlyUser(r); user != nil {
				c.queue(user)
			}
			c.queue(def)
		}
	}
}

// onlyUser gives the one instruction that reads r, however often, or nil.
func (c *Combiner) onlyUser(r mir.Reg) (user *mir.Instr) {
	for use := range c.F.Uses(r) {
		if user != nil && user != use.Parent() {
			return nil
		}
		user = use.Parent()
	}
	return user
}

func (c *Combiner) touch(mi *mir.Instr) {
	if mi.Mark&touched == 0 {
		mi.Mark |= touched
		c.touched = append(c.touched, mi)
	}
}

// Created implements mir.Observer.
func (c *Combiner) Created(mi *mir.Instr) {
	c.touch(mi)
	if c.table != nil {
		c.table.Created(mi)
	}
}

// Changed implements mir.Observer.
func (c *Combiner) Changed(mi *mir.Instr) {
	c.touch(mi)
	if c.table != nil {
		c.table.Changed(mi)
	}
}

// Changing implements mir.Observer.
func (c *Combiner) Changing(mi *mir.Instr) {
	c.Erasing(mi)
	if c.table != nil {
		c.table.Changing(mi)
	}
}

// Erasing implements mir.Observer.
func (c *Combiner) Erasing(mi *mir.Instr) {
	if missing := c.F.NumRegs() - len(c.isLost); missing > 0 {
		c.isLost = append(c.isLost, make([]bool, missing)...)
	}
	for i := mi.NumDefs(); i < mi.Len(); i++ {
		if r := mi.Reg(i); r.IsVirtual() && !mi.Operand(i).Is(mir.Implicit) && !c.isLost[r.Index()] {
			c.isLost[r.Index()] = true
			c.lostUse = append(c.lostUse, r)
		}
	}
}
