package backend

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/load"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/pass"
)

// Most functions of a test are a few instructions, and all the passes together are far more code than a processor's
// caches hold. So each pass runs on a batch of functions before the next pass starts. The output, the messages and
// their order are those of compiling one function after the other.
const (
	batchLength = 32
	// batchSize bounds the sum of the functions' sizes. Beyond it their data would crowd the caches in turn.
	batchSize = 12_000
)

// A job is a function on its way through the passes.
type job struct {
	f *mir.Function
	// done counts the passes that are behind it, and err is what has ended it early.
	done int
	err  error
	// messages is standard error for the first job of a batch. For the others it is held, until their turn.
	messages io.Writer
	held     bytes.Buffer
}

// functions compiles the units into out. It gives the first error that ends the whole compilation.
func (c *compilation) functions(units []load.Unit, p plan, out pass.Assembly) error {
	room := make([]job, min(len(units), batchLength))
	for len(units) > 0 {
		batch := c.startBatch(room, units, p)
		units = units[len(batch):]
		if err := c.finishBatch(batch, p, out); err != nil {
			return err
		}
	}
	return nil
}

// startBatch reads the first unit into room, and as many of the next as can go with it.
func (c *compilation) startBatch(room []job, units []load.Unit, p plan) []job {
	size := 0
	for i := range min(len(room), len(units)) {
		alone := c.goesAlone(units[i], p)
		if i > 0 && (alone || size > batchSize) {
			return room[:i]
		}
		j := &room[i]
		*j = job{f: c.Function(units[i]), messages: &j.held}
		if i == 0 {
			j.messages = c.stderr
		}
		c.workshop.Admit(j.f)
		c.read(j, units[i])
		if alone {
			return room[:1]
		}
		size += j.f.Size()
	}
	return room[:min(len(room), len(units))]
}

// goesAlone reports whether the result for a unit depends on how far the module's other functions have come. Printed IR
// numbers its declarations and metadata as the passes add them, and a call makes use of what its callee has become.
func (c *compilation) goesAlone(u load.Unit, p plan) bool {
	switch {
	case u.Text != nil:
		return false
	case !p.assemble || c.printBefore.wanted() || c.printAfter.wanted():
		return true
	}
	return slices.ContainsFunc(u.IR.Blocks, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Instrs, mayCallBody)
	})
}

func mayCallBody(in *ir.Instr) bool {
	if in.Call == nil {
		return false
	}
	callee := in.CalledFunction()
	return callee == nil || !callee.IsDeclaration()
}

// finishBatch takes the jobs through the rest of the passes and prints them. A batch that grows too large is halved, so
// that no more than one large function is in memory.
func (c *compilation) finishBatch(batch []job, p plan, out pass.Assembly) error {
	if !c.advance(batch, p) {
		if err := c.finishBatch(batch[:len(batch)/2], p, out); err != nil {
			return err
		}
		return c.finishBatch(batch[len(batch)/2:], p, out)
	}
	for i := range batch {
		j := &batch[i]
		if j.err == nil {
			c.print(j, p, out)
		}
		_, _ = j.held.WriteTo(c.stderr)
		c.workshop.Release(j.f)
		_, diagnosed := errors.AsType[mir.Diagnostic](j.err)
		if _, refused := errors.AsType[*mir.Unsupported](j.err); refused || diagnosed {
			c.report(j.err)
		} else if j.err != nil {
			return j.err
		}
	}
	return nil
}

// advance runs each pass on each job. It stops and reports false as soon as they are too large together.
func (c *compilation) advance(batch []job, p plan) bool {
	size := 0
	for i := range batch {
		size += batch[i].f.Size()
	}
	for n := batch[len(batch)-1].done; n < len(p.passes); n++ {
		for i := range batch {
			if size > batchSize && len(batch) > 1 {
				return false
			}
			if j := &batch[i]; j.done == n {
				size -= j.f.Size()
				c.offer(j, &p.passes[n])
				size += j.f.Size()
				j.done++
			}
		}
	}
	return true
}
