package shell

import (
	"runtime"
	"sync"
)

// A helper is a goroutine on which pipelines run, so that one which does not end can be left behind. Growing a new
// goroutine's stack to what FileCheck needs takes a tenth of a tiny test, so helpers are used again.
type helper struct {
	work chan func() *Error
	done chan *Error // gets the result of each piece of work
}

var idleHelpers = sync.Pool{New: func() any {
	work, done := make(chan func() *Error, 1), make(chan *Error, 1)
	go func() {
		for do := range work {
			done <- do()
		}
	}()
	h := &helper{work: work, done: done}
	runtime.AddCleanup(h, func(work chan func() *Error) { close(work) }, work)
	return h
}}

// inBackground starts work. Release the helper if its result has been taken, and otherwise drop it.
func inBackground(work func() *Error) *helper {
	h := idleHelpers.Get().(*helper)
	h.work <- work
	return h
}

func (h *helper) release() { idleHelpers.Put(h) }
