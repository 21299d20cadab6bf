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
		to := in.label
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

func saveExec(f func(a, b uint64) uint64) special {
	return func(m *machine, in *instr) func() {
		return func() {
			old := m.w.Exec
			m.write(m.maskIn(isa.EXEC), 0, f(m.read(in.sources[0], 0), old))
			m.write(in.result, 0, old)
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
			if in.result.kind != absent {
				m.write(in.result, 0, saved)
			}
			if to := in.label; to != nil && (m.w.Exec == 0) != (in.name == "SI_LOOP") {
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
				m.move(m.displaced(in.result, n), in.sources[0])
			} else {
				m.move(in.result, m.displaced(in.sources[0], n))
			}
		}
	}
}

// The operands that s_set_gpr_idx_on redirects, as m0 has them from bit 12. Its low byte is the distance.
const indexSource, indexResult = 1, 8

// moveVector is v_mov_b32, which s_set_gpr_idx_on redirects.
func moveVector(m *machine, in *instr) func() {
	if in.dpp != nil {
		return m.withDPP(in)
	}
	plain := m.arithmetic(in)
	return func() {
		if !m.indexing {
			plain()
			return
		}
		to, from := in.result, in.sources[0]
		state := m.read(physical(isa.M0), 0)
		if state>>12&indexResult != 0 {
			to = m.displaced(to, uint64(int8(state)))
		}
		if state>>12&indexSource != 0 {
			from = m.displaced(from, uint64(int8(state)))
		}
		m.move(to, from)
	}
}

func setIndex(m *machine, in *instr) func() {
	m0 := physical(isa.M0)
	return func() {
		kept := uint64(m.peek(m0.slot, 0).bits) &^ 0xf0ff
		m.write(m0, 0, kept|m.read(in.sources[0], 0)&0xff|uint64(in.sources[1].imm)&15<<12)
		m.indexing = true
	}
}

func trap(m *machine, in *instr) func() {
	const debugTrap = 3
	return func() {
		if in.sources[0].imm != debugTrap && m.w.Exec != 0 {
			m.fault("traps")
		}
	}
}

// specialFor gives the compiler of an instruction that is not plain arithmetic or a plain access, or nil.
func specialFor(in *instr) special {
	// Only assembly has what the stand-ins need.
	switch name := in.name; {
	case in.operands == nil:
	case strings.HasPrefix(name, "IMAGE_"):
		return imageInstruction
	case in.unit == bufferMemory && strings.Contains(name, "FORMAT"):
		return formattedInstruction
	case hasAnyPrefix(name, "V_MFMA", "V_SMFMAC", "V_WMMA", "V_SWMMAC"):
		return matrixInstruction
	case name == "EXP":
		return exportInstruction
	case name == "V_INTERP_P1_F32" || name == "V_INTERP_MOV_F32" || name == "LDS_PARAM_LOAD" ||
		name == "V_INTERP_P2_F32" && len(in.operands) == 2:
		return interpolationInstruction
	}
	specials.once.Do(func() { specials.table = newSpecials() })
	return specials.table[in.name]
}

// specials is no sync.OnceValue, which could not refer to itself through the calls that compile their callees.
var specials struct {
	once  sync.Once
	table map[string]special
}

func newSpecials() map[string]special {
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
			return func() {
				m.finished(&m.volatile, "a volatile store")
				m.checkBarriers()
				m.w.Jump(nil)
			}
		},
		"S_GETPC_B64": func(m *machine, in *instr) func() {
			return func() { m.write(in.result, 0, in.pc+4) }
		},
		"S_SETPC_B64": func(m *machine, in *instr) func() { return func() { m.jump(m.read(in.sources[0], 0)) } },
		"S_SWAPPC_B64": func(m *machine, in *instr) func() {
			return func() {
				to := m.read(in.sources[0], 0)
				m.write(in.result, 0, in.pc+4)
				m.jump(to)
			}
		},
		"S_TRAP": trap, "S_SENDMSG": messageInstruction, "S_SENDMSGHALT": messageInstruction,
		"S_MEMTIME": clock, "S_MEMREALTIME": clock,
		"S_BARRIER": func(m *machine, _ *instr) func() {
			return func() {
				m.arrive()
				m.depart()
			}
		},
		"S_BARRIER_SIGNAL": barrierHalf((*machine).arrive), "S_BARRIER_SIGNAL_IMM": barrierHalf((*machine).arrive),
		"S_BARRIER_WAIT": barrierHalf((*machine).depart),

		"V_PERMLANE16_B32": rowInstruction, "V_PERMLANEX16_B32": rowInstruction,
		"V_PERMLANE64_B32": func(m *machine, in *instr) func() { return m.permuting(in, in.sources[0], m.swapHalves) },
		"DS_BPERMUTE_B32":  addressedInstruction, "DS_PERMUTE_B32": addressedInstruction,
		"DS_SWIZZLE_B32": swizzleInstruction,

		"SI_WATERFALL_LOOP": branch(func(m *machine) bool { return m.w.Exec != 0 }),
		"SI_IF":             structured(func(exec, mask uint64) (uint64, uint64) { return exec & mask, exec &^ mask }),
		"SI_ELSE":           structured(func(exec, mask uint64) (uint64, uint64) { return mask, exec &^ mask }),
		"SI_LOOP":           structured(func(exec, mask uint64) (uint64, uint64) { return exec &^ mask, 0 }),
		"SI_END_CF":         structured(func(exec, mask uint64) (uint64, uint64) { return exec | mask, 0 }),
		"SI_IF_BREAK": func(m *machine, in *instr) func() {
			return func() { m.write(in.result, 0, m.readMask(in.sources[0])&m.w.Exec|m.readMask(in.sources[1])) }
		},

		"S_WAITCNT_VSCNT": waiting(vectorStores), "S_WAIT_STORECNT": waiting(vectorStores),
		"S_WAITCNT": waitCount, "S_WAITCNT_VMCNT": waiting(vectorLoads),
		"S_WAITCNT_LGKMCNT": waiting(localAccesses, scalarLoads),
		"S_WAIT_LOADCNT":    waiting(vectorLoads), "S_WAIT_DSCNT": waiting(localAccesses),
		"S_WAIT_KMCNT":     waiting(scalarLoads),
		"S_WAIT_SAMPLECNT": waiting(samples), "S_WAIT_BVHCNT": waiting(rays),
		"S_WAIT_LOADCNT_DSCNT": waitingForTwo(vectorLoads), "S_WAIT_STORECNT_DSCNT": waitingForTwo(vectorStores),

		"V_READFIRSTLANE_B32": func(m *machine, in *instr) func() {
			return func() { m.write(in.result, 0, m.read(in.sources[0], m.firstLane())) }
		},
		"V_READLANE_B32": func(m *machine, in *instr) func() {
			return func() {
				m.write(in.result, 0, m.read(in.sources[0], int(m.read(in.sources[1], 0))%m.waveSize))
			}
		},
		"V_WRITELANE_B32": func(m *machine, in *instr) func() {
			return func() {
				v, chosen := m.read(encoded(in.sources[0], kind{'u', 32}), 0),
					int(uint32(m.read(in.sources[1], 0)))%m.waveSize
				for lane := range m.waveSize {
					m.poke(in.result.slot, lane, m.peek(in.sources[2].slot, lane))
				}
				m.write(in.result, chosen, v)
			}
		},
		"V_SWAP_B32": func(m *machine, in *instr) func() {
			return func() {
				for lane := range m.running() {
					a, b := m.read(in.result, lane), m.read(in.sources[0], lane)
					m.write(in.result, lane, b)
					m.write(in.sources[0], lane, a)
				}
			}
		},
		"V_PK_MOV_B32": func(m *machine, in *instr) func() {
			half := func(i, lane int) uint64 {
				return m.read(encoded(in.sources[i], kind{'u', 32}), lane) >>
					(32 * bit(in.sources[i].mods&fromHigh != 0)) & 0xffffffff
			}
			return func() {
				for lane := range m.running() {
					m.write(in.result, lane, half(0, lane)|half(1, lane)<<32)
				}
			}
		},

		"V_MOV_B32": moveVector, "V_MOVRELS_B32": relative(false), "S_MOVRELS_B32": relative(false),
		"S_MOVRELS_B64": relative(false),
		"V_MOVRELD_B32": relative(true), "S_MOVRELD_B32": relative(true), "S_MOVRELD_B64": relative(true),
		"S_SET_GPR_IDX_ON":  setIndex,
		"S_SET_GPR_IDX_OFF": func(m *machine, _ *instr) func() { return func() { m.indexing = false } },

		"S_DENORM_MODE": setModeField(field{4, 4}), "S_ROUND_MODE": setModeField(field{0, 4}),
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
}

// inert lists the instructions that only affect timing or caches.
var inert = strings.Fields(`S_NOP V_NOP S_CLAUSE S_DELAY_ALU S_WAITCNT_DEPCTR S_WAITCNT_EXPCNT S_WAIT_EXPCNT S_WAIT_XCNT
	S_INST_PREFETCH S_SET_INST_PREFETCH_DISTANCE S_SLEEP S_SETPRIO S_DCACHE_INV S_DCACHE_INV_VOL S_DCACHE_WB S_GL1_INV
	S_ICACHE_INV S_INCPERFLEVEL S_DECPERFLEVEL S_TTRACEDATA S_WAIT_EVENT S_PREFETCH_DATA S_PREFETCH_INST
	ATOMIC_FENCE WAVE_BARRIER SCHED_BARRIER`)
