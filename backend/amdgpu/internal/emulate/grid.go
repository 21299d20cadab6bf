package emulate

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
)

const (
	maxWaveSize = 64
	// fewLanes, far apart, show what all would of a function that cannot tell its lanes apart.
	fewLanes = 4
	// usualGroup is the largest workgroup that is launched unless a kernel asks for more.
	usualGroup = 256
)

// grid is the work-items of a round.
type grid struct {
	// size is that of a workgroup, and count the number of workgroups along each axis.
	size   [3]int
	count  [3]uint64
	groups [][3]uint64
	// waves are those that run, group by group.
	waves []gridWave
	// whole says that all the lanes of the groups, or of a wave, run.
	whole bool
	// large asks for integer arguments about as large as a workgroup.
	large bool
}

type gridWave struct {
	// group is a place in grid.groups, and index the wave's place in that group.
	group, index int
	lanes        []int
}

func (g *grid) items() int { return g.size[0] * g.size[1] * g.size[2] }

func (m *machine) workItem(axis, lane int) uint64 {
	n := m.grid.waves[m.w.Number].index*m.waveSize + lane
	for _, size := range m.grid.size[:axis] {
		n /= size
	}
	return uint64(n % m.grid.size[axis])
}

func (m *machine) workGroup() [3]uint64 { return m.grid.groups[m.w.Group] }

// groupLimits is what a function's attributes promise of its workgroups.
type groupLimits struct {
	least, most int
	// required is zero unless the shape is fixed.
	required [3]int
}

func limitsOf(f *ir.Function) groupLimits {
	l := groupLimits{least: 1, most: 1024}
	sizes := list(f.Attrs.Value("amdgpu-flat-work-group-size"))
	if len(sizes) == 2 &&
		1 <= sizes[0] && sizes[0] <= sizes[1] && sizes[1] <= 1024 {
		l.least, l.most = int(sizes[0]), int(sizes[1])
	}
	if node := f.Metadata.Get("reqd_work_group_size"); node != nil {
		for axis := range l.required {
			l.required[axis] = 1
			if c := node.Const(axis); c != nil {
				l.required[axis] = int(min(max(c.Int64(), 1), 1024))
			}
		}
	}
	return l
}

// needsWholeWaves reports whether some rounds must launch all lanes.
func (l *launch) needsWholeWaves() bool {
	s := l.survey
	return s.crossesLanes || l.isKernel() && (s.barrier || s.itemAxes != [3]bool{})
}

// shape arranges about n work-items along some axes, as squarely as powers of two allow.
func (l *launch) shape(n int, axes [3]bool) [3]int {
	if l.limits.required[0] != 0 {
		return l.limits.required
	}
	size := [3]int{min(max(n, l.limits.least), l.limits.most), 1, 1}
	for grown := true; grown; {
		grown = false
		for axis := 1; axis < 3; axis++ {
			if axes[axis] && size[0]%2 == 0 && size[0] > 2*size[axis] {
				size[0], size[axis] = size[0]/2, size[axis]*2
				grown = true
			}
		}
	}
	return size
}

func span(from, to int) (numbers []int) {
	for n := from; n < to; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

// fill launches every work-item of the groups.
func (g *grid) fill(waveSize int) {
	g.whole = true
	for group := range g.groups {
		for index := 0; index*waveSize < g.items(); index++ {
			g.waves = append(g.waves, gridWave{group, index, span(0, min(waveSize, g.items()-index*waveSize))})
		}
	}
}

func (l *launch) newGrid(in *interp.Inputs, items int, axes [3]bool) *grid {
	g := &grid{size: l.shape(items, axes), count: [3]uint64{1000, 100, 100}}
	g.groups = [][3]uint64{{}}
	if !l.fn.Attrs.Has("amdgpu-max-num-workgroups") && in.IntN(2) == 0 {
		g.groups[0] = [3]uint64{in.Uint64N(g.count[0]), in.Uint64N(g.count[1]), in.Uint64N(g.count[2])}
	}
	return g
}

// wholeGrid gives the nth of the rounds that launch whole waves: full and partial ones, and for a kernel several, in
// one workgroup or two.
func (l *launch) wholeGrid(in *interp.Inputs, n int) *grid {
	if !l.isKernel() {
		g := l.newGrid(in, usualGroup, l.survey.itemAxes)
		lanes := span(0, min(l.waveSize, g.items()))
		if n%2 == 1 && !l.survey.wholeWave {
			lanes = slices.DeleteFunc(lanes, func(lane int) bool { return lane > 0 && in.IntN(4) == 0 })
		}
		g.waves, g.whole = []gridWave{{lanes: lanes}}, true
		return g
	}
	sizes := []int{l.waveSize + 8, l.waveSize, l.waveSize}
	if l.survey.barrier {
		sizes = []int{usualGroup, usualGroup, 2 * l.waveSize, l.waveSize + 8}
	}
	g := l.newGrid(in, sizes[n%len(sizes)], l.survey.itemAxes)
	if g.items() <= 2*l.waveSize && n%2 == 1 && g.groups[0] != [3]uint64{} {
		g.groups = append(g.groups, [3]uint64{1 + in.Uint64N(3), in.Uint64N(3), in.Uint64N(2)})
	}
	// Bounds checks let more of the first workgroup through.
	if n%3 != 2 || len(g.groups) > 1 {
		g.groups[0] = [3]uint64{}
	}
	g.large = n%3 == 1
	g.fill(l.waveSize)
	return g
}

// sparseGrid launches a few lanes of one wave.
func (l *launch) sparseGrid(in *interp.Inputs) *grid {
	n := 1 + min(in.IntN(6), fewLanes-1)
	if l.isKernel() && l.survey.barrier {
		g := l.newGrid(in, n, l.survey.itemAxes)
		g.fill(l.waveSize)
		g.whole = g.items() > fewLanes
		return g
	}
	// The IDs that a function does not read must not disturb it.
	g := l.newGrid(in, usualGroup>>in.IntN(3), [3]bool{true, in.IntN(2) == 0, in.IntN(2) == 0})
	wave := gridWave{index: in.IntN((g.items()+l.waveSize-1)/l.waveSize) * in.IntN(2)}
	size := min(l.waveSize, g.items()-wave.index*l.waveSize)
	switch {
	case l.isKernel() || size < 2*fewLanes:
		wave.lanes = span(0, min(n, size))
	case l.fn.CallConv == ir.CallAMDGPUPS:
		// Pixels come in quads.
		first := 4 * in.IntN(size/4)
		wave.lanes = span(first, first+4)
	default:
		for i := range fewLanes {
			wave.lanes = append(wave.lanes, i*(size/fewLanes)+in.IntN(size/fewLanes))
		}
	}
	g.waves = []gridWave{wave}
	return g
}
