package fn

import (
	"cmp"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
)

// A work-group runs whole on one compute unit, whose execution units share its local memory and its barriers. From
// GFX10 two compute units act as one, unless cumode is on.

// computeUnit gives what the work-groups that run together have to share.
func (f *Func) computeUnit() (units, barriers, localBytes int) {
	switch {
	case f.M.Gen < subtarget.GFX10:
		return 4, 16, f.M.LDSBytes()
	case f.M.Has(subtarget.CUMode):
		return 2, 16, f.M.LDSBytes()
	}
	return 4, 32, 2 * f.M.LDSBytes()
}

func (f *Func) wavesIn(workItems int) int { return (workItems + f.M.WaveSize() - 1) / f.M.WaveSize() }

// groupWaves is the most waves that an execution unit can get, by the sizes of the groups and their local memory. Like
// llc, it tries the largest group, and as many as there can be of the smallest, grown into the room that they leave.
func (f *Func) groupWaves() int {
	units, barriers, localBytes := f.computeUnit()
	room := units * f.M.MaxWavesPerEU()
	groupsOf := func(waves int) int {
		groups := min(room/waves, localBytes/max(f.FI.LDSSize, 1))
		if waves > 1 {
			groups = min(groups, barriers)
		}
		return max(groups, 1)
	}
	small, large := f.wavesIn(f.FI.asks.leastGroup), f.wavesIn(f.FI.asks.mostGroup)
	waves := large * groupsOf(large)
	if groups := groupsOf(small); small*groups > waves {
		waves = groups * min(room/groups, large)
	}
	return min((waves+units-1)/units, f.M.MaxWavesPerEU())
}

// WavesPerEU gives the fewest and the most waves that the function must suit. A whole work-group has to fit.
func (f *Func) WavesPerEU() (fewest, most int) {
	units, _, _ := f.computeUnit()
	possible := f.groupWaves()
	group := min((f.wavesIn(f.MaxGroupSize())+units-1)/units, possible)
	fewest, most = cmp.Or(f.FI.asks.fewestWaves, group), cmp.Or(f.FI.asks.mostWaves, f.M.MaxWavesPerEU())
	if fewest < group || fewest > min(most, possible) || most > f.M.MaxWavesPerEU() {
		return group, possible
	}
	return fewest, min(most, possible)
}
