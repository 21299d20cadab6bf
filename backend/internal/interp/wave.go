package interp

import (
	"fmt"
	"iter"
)

// MaxLanes is how many lanes of a wave are launched. A few, far apart, show what all would, at a fraction of the cost.
const MaxLanes = 4

// Reg holds a value for each launched lane, in the order of Wave.Lanes.
type Reg [MaxLanes]Value

// Fill gives every lane the value.
func (r *Reg) Fill(v Value) *Reg {
	for i := range r {
		r[i] = v
	}
	return r
}

// Step executes one instruction for a wave.
type Step func(*Wave)

// Block is a run of steps.
type Block struct {
	Steps []Step
	// Next is where the lanes go that no step sends elsewhere; nil ends them.
	Next *Block
	// Order says which lanes go on when they have parted: those at the lowest.
	Order int
}

// Program is a function that is ready to run. It holds its own registers, so it runs one wave at a time.
type Program struct {
	Entry *Block
	regs  []*Reg
	blank []Value
}

// NewReg adds a register, which is undefined whenever a run starts.
func (p *Program) NewReg(width int) *Reg {
	p.regs, p.blank = append(p.regs, new(Reg)), append(p.blank, Junk(width))
	return p.regs[len(p.regs)-1]
}

// Cause is why a program stopped early.
type Cause uint8

// The causes.
const (
	// Unsupported means that the interpreter lacks something.
	Unsupported Cause = iota
	// Undefined means that the program may do anything on these inputs.
	Undefined
	// Endless means that the steps ran out.
	Endless
	// Fault means that the program broke a rule of the machine.
	Fault
)

// Stop is the error of a program that cannot be prepared or run to its end.
type Stop struct {
	Cause Cause
	What  string
}

func (s *Stop) Error() string { return s.What }

// Halt abandons the preparation or the run; Catch turns that into a value.
func Halt(cause Cause, format string, args ...any) {
	panic(&Stop{cause, fmt.Sprintf(format, args...)})
}

// Catch runs do, and gives the reason if it halts. A malformed program, whose operands do not fit its instructions,
// makes the interpreter panic; that is reported as unsupported too.
func Catch(do func()) (stop *Stop) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Stop:
			stop = cause
		default:
			stop = &Stop{Unsupported, fmt.Sprintf("a malformed instruction (%v)", cause)}
		}
	}()
	do()
	return nil
}

// Result is a value that a lane handed to the outside.
type Result struct {
	Name  string
	Value Value
}

// Wave is one run of a program.
type Wave struct {
	// Lanes are the numbers of the launched lanes, in ascending order.
	Lanes []int
	// Exec has a bit, by number, for each lane that is running.
	Exec    uint64
	Memory  *Memory
	Results [MaxLanes][]Result
	// Steps counts the instructions executed.
	Steps int
	// OutOfRange says that a vector was indexed beyond its end.
	OutOfRange bool

	next    *Block
	leaving bool
	parked  []parked
}

type parked struct {
	at    *Block
	lanes uint64
}

// Launched has a bit for each launched lane.
func (w *Wave) Launched() (mask uint64) {
	for _, lane := range w.Lanes {
		mask |= 1 << lane
	}
	return mask
}

// Active yields the place in a Reg and the number of each running lane.
func (w *Wave) Active() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i, lane := range w.Lanes {
			if w.Exec>>lane&1 != 0 && !yield(i, lane) {
				return
			}
		}
	}
}

// Uniform is the value of the first running lane, marked wherever another has a different one.
func (w *Wave) Uniform(r *Reg) Value {
	v, first := r[0], true
	for i := range w.Active() {
		if first {
			v, first = r[i], false
		} else {
			v.Undef = v.Undef.Or(r[i].Undef)
			v = v.Unless(!v.Allows(r[i]))
		}
	}
	return v
}

// Ballot has a bit for each running lane whose value is not zero, and a second mask for those where that is open.
func (w *Wave) Ballot(r *Reg) (set, open uint64) {
	for i, lane := range w.Active() {
		if !r[i].Bits.IsZero() {
			set |= 1 << lane
		}
		if !isBoolean(r[i]) {
			open |= 1 << lane
		}
	}
	return set, open
}

func isBoolean(v Value) bool { return v.Defined() && v.Bits.Len() <= 1 }

// Observe records a result of each running lane.
func (w *Wave) Observe(name string, r *Reg) {
	for i := range w.Active() {
		w.Results[i] = append(w.Results[i], Result{name, r[i]})
	}
}

// Jump sends the running lanes to a block, or with nil to their end.
func (w *Wave) Jump(to *Block) { w.next, w.leaving = to, true }

// Branch sends some of the running lanes to a block; the others go on.
func (w *Wave) Branch(lanes uint64, to *Block) {
	switch lanes {
	case 0:
	case w.Exec:
		w.Jump(to)
	default:
		w.park(to, lanes)
		w.Exec &^= lanes
	}
}

// Require halts the program that defines the allowed results, if it has reached undefined behaviour. The other one
// goes on with its concrete bits.
func (w *Wave) Require(ok bool, what string) {
	if !ok && w.Memory.leads {
		Halt(Undefined, "%s", what)
	}
}

func (w *Wave) park(at *Block, lanes uint64) {
	for i := range w.parked {
		if w.parked[i].at == at {
			w.parked[i].lanes |= lanes
			return
		}
	}
	w.parked = append(w.parked, parked{at, lanes})
}

// Run executes the program for at most limit steps. Afterwards all launched lanes are running again.
func (w *Wave) Run(p *Program, limit int) {
	for i, r := range p.regs {
		r.Fill(p.blank[i])
	}
	for b := p.Entry; b != nil; b = w.rejoin() {
		w.next, w.leaving = b.Next, false
		for _, step := range b.Steps {
			step(w)
			if w.leaving {
				break
			}
		}
		if w.Steps += len(b.Steps) + 1; w.Steps > limit {
			Halt(Endless, "no end after %d instructions", limit)
		}
	}
	w.Exec = w.Launched()
}

// rejoin picks the block to run next, and all the lanes that wait there.
func (w *Wave) rejoin() *Block {
	if len(w.parked) == 0 {
		return w.next
	}
	if w.next != nil {
		w.park(w.next, w.Exec)
	}
	first := 0
	for i, p := range w.parked {
		if p.at.Order < w.parked[first].at.Order {
			first = i
		}
	}
	p := w.parked[first]
	w.parked = append(w.parked[:first], w.parked[first+1:]...)
	w.Exec = p.lanes
	return p.at
}
