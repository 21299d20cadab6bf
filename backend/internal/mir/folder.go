package mir

import "github.com/litrun/litrun/backend/internal/mir/op"

// Folder may answer a request to build with something cheaper, such as an equal instruction that exists already.
type Folder interface {
	// Folds reports whether Fold is to be asked about an opcode. It never is about a COPY.
	Folds(op.Code) bool
	// Fold takes the place of Builder.Build. It calls Request.Emit for what it cannot avoid.
	Fold(*Request) *Instr
}

// Request is a copy of the arguments of Builder.Build. Whatever passes through an interface must live on the heap, and
// so would every builder, result and operand list if a Folder got the originals.
type Request struct {
	Builder Builder
	Op      op.Code
	Results []Result
	Srcs    []Operand
}

// Emit inserts exactly the instruction asked for.
func (q *Request) Emit() *Instr {
	f := q.Builder.F
	mi := f.newInstr(q.Op, len(q.Results)+len(q.Srcs))
	for i := range q.Results {
		r := q.Results[i].Reg
		if !q.Results[i].Exists {
			r = f.NewRegWith(q.Results[i].RegInfo)
		}
		mi.pushResult(r)
	}
	return q.Builder.complete(mi, q.Srcs)
}

func (b *Builder) folds(code op.Code) bool { return b.Folder != nil && b.Folder.Folds(code) }

// request starts a request that has no results yet. Nothing else may be built before it is submitted.
func (b *Builder) request(code op.Code, srcs []Operand) *Request {
	w := b.F.shop()
	if w.folding == len(w.requests) {
		w.requests = append(w.requests, &Request{})
	}
	q := w.requests[w.folding]
	q.Builder, q.Op = *b, code
	q.Results, q.Srcs = q.Results[:0], append(q.Srcs[:0], srcs...)
	return q
}

func (b *Builder) submit(q *Request) *Instr {
	if !b.folds(q.Op) {
		return q.Emit()
	}
	w := b.F.workshop
	w.folding++
	mi := b.Folder.Fold(q)
	w.folding--
	b.Before = q.Builder.Before
	return mi
}
