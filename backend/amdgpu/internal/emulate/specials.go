package emulate

import (
	"math/bits"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
)

// special compiles an instruction that is more than a function of its lane's operands; it may give nil.
type special func(*machine, *instr) func()

func nothing(*machine, *instr) func() { return func() {} }

func branch(taken func(m *machine) bool) special {
	return func(m *machine, in *instr) func() {
		to := in.named[isa.Target].label
		if to == nil {
			return nil
		}
		return func() {
			jumps := taken(m)
			m.w.Require(!m.tainted, "a branch on an undefined value")
			if jumps {
				m.w.Jump(to)
			}
		}
	}
}

func waiting(counters ...counter) special {
	return func(m *machine, in *instr) func() {
		n := int(in.sources[len(in.sources)-1].imm)
		return func() {
			for _, c := range counters {
				m.await(c, n)
			}
		}
	}
}

// waitingForTwo is for GFX12's combined waits, which have the count of local accesses in their low byte.
func waitingForTwo(other counter) special {
	return func(m *machine, in *instr) func() {
		return func() {
			m.await(localAccesses, int(in.sources[0].imm&63))
			m.await(other, int(in.sources[0].imm>>8&63))
		}
	}
}

func waitCount(m *machine, in *instr) func() {
	counts, limits := m.isa.DecodeWait(in.sources[0].imm), m.isa.DecodeWait(-1)
	return func() {
		for i, counters := range [...][]counter{{vectorLoads, samples, rays}, {exports}, {localAccesses, scalarLoads}} {
			for _, c := range counters {
				if counts[i] < limits[i] {
					m.await(c, counts[i])
				}
			}
		}
	}
}

func saveExec(f func(a, b uint64) uint64) special {
	return func(m *machine, in *instr) func() {
		return func() {
			old := m.w.Exec
			m.write(m.maskIn(isa.EXEC), 0, f(m.read(in.sources[0], 0), old))
			m.write(in.destination(), 0, old)
			m.write(physical(isa.SCC), 0, bit(m.w.Exec != 0))
		}
	}
}

// structured is for the pseudos of divergent control flow. f gives the lanes that go on and the mask to save.
func structured(f func(exec, mask uint64) (next, saved uint64)) special {
	return func(m *machine, in *instr) func() {
		return func() {
			next, saved := f(m.w.Exec, m.readMask(in.sources[0]))
			m.w.Exec = next & m.allLanes()
			if in.has(isa.SDst) {
				m.write(in.destination(), 0, saved)
			}
			if to := in.named[isa.Target].label; to != nil && (m.w.Exec == 0) != (in.name == "SI_LOOP") {
				m.w.Jump(to)
			}
		}
	}
}

// readMask reads a lane mask that decides where the running lanes go.
func (m *machine) readMask(o operand) uint64 {
	v := m.value(o, 0)
	m.w.Require(v.Undef.Uint64()&m.w.Exec == 0, "a branch on an undefined value")
	return v.Uint()
}

func (m *machine) firstLane() int { return bits.TrailingZeros64(m.w.Exec) % 64 }

// displaced is the register n places after o; one beyond its file reads or writes o itself.
func (m *machine) displaced(o operand, n uint64) operand {
	m.indexed = true
	first := o.slot + int(int32(n))
	end := first + o.dwords()
	if o.kind == register && first >= 0 && end <= len(m.slots) && m.slots[first].vector == m.isVector(o) &&
		m.slots[end-1].vector == m.isVector(o) && (m.isVector(o) || end <= isa.NumSGPRs || first >= isa.NumSlots) {
		o.slot = first
	}
	return o
}

func (m *machine) move(to, from operand) {
	from = encoded(from, kind{'u', to.width})
	if !m.isVector(to) {
		m.write(to, 0, m.read(from, 0))
		return
	}
	for lane := range m.running() {
		m.write(to, lane, m.read(from, lane))
	}
}

func relative(result bool) special {
	return func(m *machine, in *instr) func() {
		return func() {
			if n := m.read(physical(isa.M0), 0); result {
				m.move(m.displaced(in.destination(), n), in.sources[0])
			} else {
				m.move(in.destination(), m.displaced(in.sources[0], n))
			}
		}
	}
}

// moveVector is v_mov_b32, which s_set_gpr_idx_on redirects.
func moveVector(m *machine, in *instr) func() {
	plain := m.arithmetic(in)
	if in.info.Encoding == isa.DPP {
		return nil
	}
	return func() {
		if m.index.source == 0 && m.index.result == 0 {
			plain()
		} else {
			m.move(m.displaced(in.destination(), uint64(m.index.result)),
				m.displaced(in.sources[0], uint64(m.index.source)))
		}
	}
}

// The hardware registers that s_setreg may write here.
const (
	hwMode          = 1
	hwFlatScratchLo = 20
	hwFlatScratchHi = 21
)

// setRegister handles the denormal bits of MODE, and the flat scratch base, which is not modelled.
func setRegister(m *machine, in *instr) func() {
	field := in.sources[1].imm
	id := field & 63
	offset := field >> 6 & 31
	size := field>>11&31 + 1
	switch {
	case id == hwFlatScratchLo || id == hwFlatScratchHi:
		return func() {}
	case id != hwMode || offset < 4 || offset+size > 8:
		return nil
	}
	mask := uint64(1<<size-1) << (offset - 4)
	return func() { m.mode.denormals = m.mode.denormals&^mask | m.read(in.sources[0], 0)<<(offset-4)&mask }
}

func getRegister(m *machine, in *instr) func() {
	field := in.sources[0].imm
	id := field & 63
	offset := field >> 6 & 31
	size := field>>11&31 + 1
	if id != hwMode || offset < 4 || offset+size > 8 {
		return nil
	}
	return func() { m.write(in.destination(), 0, m.mode.denormals>>(offset-4)&(1<<size-1)) }
}

var specials = sync.OnceValue(func() map[string]special {
	scc, vcc := physical(isa.SCC), func(m *machine) uint64 { return m.read(m.maskIn(isa.VCC), 0) }
	t := map[string]special{
		"S_BRANCH":         branch(func(*machine) bool { return true }),
		"S_CBRANCH_SCC0":   branch(func(m *machine) bool { return m.read(scc, 0) == 0 }),
		"S_CBRANCH_SCC1":   branch(func(m *machine) bool { return m.read(scc, 0) != 0 }),
		"S_CBRANCH_VCCZ":   branch(func(m *machine) bool { return vcc(m) == 0 }),
		"S_CBRANCH_VCCNZ":  branch(func(m *machine) bool { return vcc(m) != 0 }),
		"S_CBRANCH_EXECZ":  branch(func(m *machine) bool { return m.w.Exec == 0 }),
		"S_CBRANCH_EXECNZ": branch(func(m *machine) bool { return m.w.Exec != 0 }),
		"S_ENDPGM": func(m *machine, _ *instr) func() {
			return func() { m.finished(&m.volatile, "a volatile store"); m.w.Jump(nil) }
		},
		"S_GETPC_B64": func(m *machine, in *instr) func() {
			return func() { m.write(in.destination(), 0, codeAddress) }
		},
		"S_SETPC_B64": func(m *machine, in *instr) func() { return func() { m.returnTo(m.read(in.sources[0], 0)) } },

		"SI_WATERFALL_LOOP": branch(func(m *machine) bool { return m.w.Exec != 0 }),
		"SI_IF":             structured(func(exec, mask uint64) (uint64, uint64) { return exec & mask, exec &^ mask }),
		"SI_ELSE":           structured(func(exec, mask uint64) (uint64, uint64) { return mask, exec &^ mask }),
		"SI_LOOP":           structured(func(exec, mask uint64) (uint64, uint64) { return exec &^ mask, 0 }),
		"SI_END_CF":         structured(func(exec, mask uint64) (uint64, uint64) { return exec | mask, 0 }),
		"SI_IF_BREAK": func(m *machine, in *instr) func() {
			return func() { m.write(in.destination(), 0, m.readMask(in.sources[0])&m.w.Exec|m.readMask(in.sources[1])) }
		},

		"S_WAITCNT_VSCNT": waiting(vectorStores), "S_WAIT_STORECNT": waiting(vectorStores),
		"S_WAITCNT": waitCount, "S_WAITCNT_VMCNT": waiting(vectorLoads),
		"S_WAITCNT_LGKMCNT": waiting(localAccesses, scalarLoads),
		"S_WAIT_LOADCNT":    waiting(vectorLoads), "S_WAIT_DSCNT": waiting(localAccesses),
		"S_WAIT_KMCNT":     waiting(scalarLoads),
		"S_WAIT_SAMPLECNT": waiting(samples), "S_WAIT_BVHCNT": waiting(rays), "S_WAIT_EXPCNT": waiting(exports),
		"S_WAIT_LOADCNT_DSCNT": waitingForTwo(vectorLoads), "S_WAIT_STORECNT_DSCNT": waitingForTwo(vectorStores),

		"V_READFIRSTLANE_B32": func(m *machine, in *instr) func() {
			return func() { m.write(in.destination(), 0, m.read(in.sources[0], m.firstLane())) }
		},
		"V_READLANE_B32": func(m *machine, in *instr) func() {
			return func() {
				m.write(in.destination(), 0, m.read(in.sources[0], int(m.read(in.sources[1], 0))%m.waveSize))
			}
		},
		"V_WRITELANE_B32": func(m *machine, in *instr) func() {
			return func() {
				v, chosen := m.read(encoded(in.sources[0], kind{'u', 32}), 0),
					int(uint32(m.read(in.sources[1], 0)))%m.waveSize
				for lane := range m.waveSize {
					m.poke(in.destination().slot, lane, m.peek(in.sources[2].slot, lane))
				}
				m.write(in.destination(), chosen, v)
			}
		},
		"V_SWAP_B32": func(m *machine, in *instr) func() {
			return func() {
				for lane := range m.running() {
					a, b := m.read(in.destination(), lane), m.read(in.named[isa.NoRole], lane)
					m.write(in.destination(), lane, b)
					m.write(in.named[isa.NoRole], lane, a)
				}
			}
		},
		"V_PK_MOV_B32": func(m *machine, in *instr) func() {
			half := func(i, lane int) uint64 {
				return m.read(encoded(in.sources[i], kind{'u', 32}), lane) >>
					(32 * bit(in.sources[i].mods&isa.ModOpSel0 != 0)) & 0xffffffff
			}
			return func() {
				for lane := range m.running() {
					m.write(in.destination(), lane, half(0, lane)|half(1, lane)<<32)
				}
			}
		},

		"V_MOV_B32": moveVector, "V_MOVRELS_B32": relative(false), "S_MOVRELS_B32": relative(false),
		"S_MOVRELS_B64": relative(false),
		"V_MOVRELD_B32": relative(true), "S_MOVRELD_B32": relative(true), "S_MOVRELD_B64": relative(true),
		"S_SET_GPR_IDX_ON": func(m *machine, in *instr) func() {
			const source, result = 1, 8
			return func() {
				n, which := int(int8(m.read(in.sources[0], 0))), in.sources[1].imm
				m.index.source, m.index.result = n*int(bit(which&source != 0)), n*int(bit(which&result != 0))
			}
		},
		"S_SET_GPR_IDX_OFF": func(m *machine, _ *instr) func() {
			return func() { m.index.source, m.index.result = 0, 0 }
		},

		"S_DENORM_MODE": func(m *machine, in *instr) func() {
			return func() { m.mode.denormals = uint64(in.sources[0].imm) }
		},
		"S_SETREG_B32": setRegister, "S_SETREG_IMM32_B32": setRegister, "S_GETREG_B32": getRegister,

		"V_MAD_MIX_F32": mixed("V_MAD_F32", -1), "V_MAD_MIXLO_F16": mixed("V_MAD_F32", 0),
		"V_MAD_MIXHI_F16": mixed("V_MAD_F32", 16),
		"V_FMA_MIX_F32":   mixed("V_FMA_F32", -1), "V_FMA_MIXLO_F16": mixed("V_FMA_F32", 0),
		"V_FMA_MIXHI_F16": mixed("V_FMA_F32", 16),
	}
	for name, f := range logic {
		t["S_"+name+"_SAVEEXEC_B32"], t["S_"+name+"_SAVEEXEC_B64"] = saveExec(f), saveExec(f)
	}
	for _, name := range inert {
		t[name] = nothing
	}
	return t
})

// inert lists the instructions that only affect timing, caches, or other waves.
var inert = strings.Fields("S_NOP V_NOP S_CLAUSE S_DELAY_ALU S_WAITCNT_DEPCTR S_WAITCNT_EXPCNT S_INST_PREFETCH " +
	"S_SLEEP S_SETPRIO S_BARRIER S_BARRIER_WAIT S_BARRIER_SIGNAL_IMM S_DCACHE_INV S_DCACHE_WB S_ICACHE_INV " +
	"ATOMIC_FENCE WAVE_BARRIER SCHED_BARRIER")
