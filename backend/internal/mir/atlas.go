package mir

import "github.com/litrun/litrun/backend/internal/prefetch"

// An atlas tells where in memory the blocks of a long function lie, so that each can be fetched before a pass needs it.
// The processor foresees a walk through one long block by itself, but not one that changes its direction or stride
// every few instructions. An atlas only gives hints, so it does no harm that it grows stale.
type atlas struct {
	// sites are in the order that the layout had at the last Compact. The first is not used.
	sites []site
	// entered is the site last asked about. ahead leads from there to the one to fetch, and was chosen at turned.
	entered, turned, ahead int32
	// left is what turned was before the last jump. A walk may go to and fro between a path and its rare detours.
	left int32
}

// A site is the memory of a few neighbouring blocks: what Compact settled, and what has come since.
type site struct {
	blocks         [blocksPerSite]*Block
	settled, added extent
}

const blocksPerSite = 4

// hotBlockBytes covers the fields of a Block up to IR, which are all that most passes read.
const hotBlockBytes = 120

// leastToChart is the length from which fetching ahead saves more than it costs. Such a function takes about 8 MB.
const leastToChart = 20_000

// chart starts a new atlas from sites that have only what Compact settled. Once a function has one, it keeps one.
func (f *Function) chart(sites []site) {
	if f.atlas.sites == nil && f.NumInstrs() < leastToChart {
		return
	}
	f.atlas = atlas{sites: sites}
	for i, b := range f.Blocks {
		b.site = int32(1 + i/blocksPerSite)
		sites[b.site].blocks[i%blocksPerSite] = b
	}
}

// An extent is some instructions that follow one another in memory, as do their operands.
type extent struct {
	instrs                 *Instr
	operands               *Operand
	numInstrs, numOperands int32
}

func (e *extent) add(mi *Instr) {
	if e.instrs == nil {
		e.instrs = mi
	}
	e.numInstrs++
	e.addOperands(mi.ops)
}

func (e *extent) addOperands(operands []Operand) {
	if e.operands == nil && len(operands) > 0 {
		e.operands = &operands[0]
	}
	e.numOperands += int32(cap(operands))
}

func (e *extent) fetch() {
	const mostInstrs, mostOperands = 64, 256
	if e.instrs != nil {
		prefetch.Values(e.instrs, min(int(e.numInstrs), mostInstrs))
	}
	if e.operands != nil {
		prefetch.Values(e.operands, min(int(e.numOperands), mostOperands))
	}
}

// lookAhead fetches the blocks that a pass which has come to b will reach soon.
func (b *Block) lookAhead() {
	const (
		distance = 3 // sites, which take about as long as memory does to answer
		// A smaller step may be one between the arms of a branch, and a larger one is a jump. Neither has a direction.
		leastStep, mostStep = 2, 16
	)
	a := &b.fn.atlas
	a.entered = b.site
	if b.site == 0 {
		return
	}
	if step := b.site - a.turned; max(step, -step) > mostStep {
		a.turned, a.left = a.left, a.turned
	}
	if step := b.site - a.turned; max(step, -step) >= leastStep {
		a.turned = b.site
		if max(step, -step) <= mostStep {
			a.ahead = distance * max(-1, min(step, 1))
		}
	}
	if next := b.site + a.ahead; next > 0 && int(next) < len(a.sites) {
		if after := next + a.ahead; after > 0 && int(after) < len(a.sites) {
			prefetch.Values(&a.sites[after], 1)
		}
		s := &a.sites[next]
		for _, block := range s.blocks {
			prefetch.Start(block, hotBlockBytes)
		}
		s.settled.fetch()
		s.added.fetch()
	}
}
