package emulate

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/litrun/litrun/backend/internal/interp"
)

// What the judge cannot compute has a stand-in: an image, a matrix product, a function that is defined elsewhere. The
// IR makes a request with the operands as the hardware would get them, and is answered with a hash. The compiled code
// gets that answer only if it makes the same request, and must make each one that has an effect, once.

// request is what a lane has asked of a stand-in.
type request struct {
	name  string
	words []word
	// effect marks one that must be repeated, and ordered one that must keep its place among others like it.
	effect, ordered bool
	answer          answer
	repeated        bool
}

// answer stands for the result of a request.
type answer uint64

// dword gives a part of the result. Some are short floats, so that arithmetic on them is defined.
func (a answer) dword(n int) uint32 {
	h := interp.Hash(uint64(a), uint64(n))
	if a%2 == 0 {
		return math.Float32bits(float32(h%256) / 4)
	}
	return uint32(h)
}

// value gives the result as a whole.
func (a answer) value(width int) interp.Value {
	parts := make([]interp.Value, (width+31)/32)
	for i := range parts {
		parts[i] = interp.Word(32, uint64(a.dword(i)))
	}
	return interp.Concat(parts...).Slice(0, width)
}

// wordsOf cuts a value into dwords; what the last has beyond it is undefined.
func wordsOf(v interp.Value) []word {
	all := make([]word, (v.Width()+31)/32)
	v = v.Resize(32 * len(all))
	for i := range all {
		part := v.Slice(32*i, 32)
		all[i] = word{uint32(part.Uint()), uint32(part.Undef.Uint64())}
	}
	return all
}

// padded has at least n words.
func padded(all []word, n int) []word {
	for len(all) < n {
		all = append(all, word{undef: math.MaxUint32})
	}
	return all
}

func known[T int | int64 | uint64](v T) word { return word{bits: uint32(v)} }

// wordsIn gives what a lane has in some operands.
func (m *machine) wordsIn(lane int, operands ...operand) (all []word) {
	for _, o := range operands {
		if o.kind != register {
			all = append(all, known(encoded(o, kind{'u', 32}).imm))
			continue
		}
		all = append(all, wordsOf(m.value(o, lane))...)
	}
	return all
}

func (l *launch) answerTo(name string) answer {
	h := l.seed
	for _, c := range []byte(name) {
		h = interp.Hash(h, uint64(c))
	}
	return answer(h)
}

// ask records a request of the IR, and gives the answer. That of one with an effect does not depend on the operands.
func (m *machine) ask(lane int, r request) answer {
	thread := m.thread(lane)
	h := uint64(m.answerTo(r.name))
	if r.effect {
		h = interp.Hash(h, uint64(thread<<32+len(m.requests[thread])))
	} else {
		for _, w := range r.words {
			h = interp.Hash(h, uint64(w.bits&^w.undef))
		}
	}
	r.answer = answer(h)
	m.requests[thread] = append(m.requests[thread], r)
	return r.answer
}

// matches reports whether the compiled code's operands are the request's. It may have more, as padding.
func (r *request) matches(name string, words []word) bool {
	if !strings.HasPrefix(r.name, name) || len(words) < len(r.words) {
		return false
	}
	for i, w := range r.words {
		if (w.bits^words[i].bits)&^w.undef != 0 {
			return false
		}
	}
	return true
}

// repeat gives the answer that the IR got for a request. Without one, the answer is wrong; if the request must be one
// with an effect, that is a fault.
func (m *machine) repeat(lane int, name string, words []word, effect bool) answer {
	requests := m.requests[m.thread(lane)]
	var found, next *request
	for i := range requests {
		r := &requests[i]
		if r.repeated || r.ordered && next != nil {
			continue
		}
		if r.ordered {
			next = r
		}
		if r.matches(name, words) && (found == nil || len(r.words) > len(found.words)) {
			found = r
		}
	}
	switch {
	case found != nil:
		found.repeated = found.effect
		return found.answer
	case effect && next != nil:
		m.fault("has %s in lane %d, where the IR goes on with %s", spellWords(words), lane, next)
	case effect:
		m.fault("has %s in lane %d, which the IR never asks for", spellWords(words), lane)
	}
	return answer(interp.Hash(m.seed, uint64(lane)))
}

func spellWords(all []word) string {
	parts := make([]string, len(all))
	for i, w := range all {
		parts[i] = w.value().String()
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func (r *request) String() string { return strings.TrimSpace(r.name) + spellWords(r.words) }

// compareRequests finds an effect of the IR that the compiled code has not had.
func (l *launch) compareRequests(e *interp.Evidence) *interp.Difference {
	for _, thread := range slices.Sorted(maps.Keys(l.requests)) {
		for _, r := range l.requests[thread] {
			if !r.effect {
				continue
			}
			e.Produced, e.Fixed = true, true
			if !r.repeated {
				lane := interp.Lane{Wave: thread / maxWaveSize, Lane: thread % maxWaveSize}
				return &interp.Difference{Lanes: []interp.Lane{lane}, Before: r.String(), After: "it is left out"}
			}
		}
	}
	return nil
}

// standIn gives the step of an intrinsic. For the place of each running lane, words gives the operands, and result
// makes the results of the answer, all in one value.
func (m *machine) standIn(o *interp.Op, name string, effect bool, words func(i int) []word,
	result func(answer) interp.Value) interp.Step {
	if o.Call == nil {
		return nil
	}
	return func(w *interp.Wave) {
		for i, lane := range w.Active() {
			var a answer
			sure := effect || !slices.ContainsFunc(o.In, func(r interp.Reg) bool { return !r[i].Defined() })
			if sure {
				a = m.ask(lane, request{name: name, words: words(i), effect: effect})
			}
			if len(o.Out) == 0 {
				continue
			}
			whole, at := result(a).Unless(!sure), 0
			for k, out := range o.Out {
				out[i] = whole.Slice(at, o.Dst[k].Size())
				at += o.Dst[k].Size()
			}
		}
	}
}

// squash keeps the letters and digits of an intrinsic's name or a mnemonic, in which the two agree.
func squash(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '.' || r == '_' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
