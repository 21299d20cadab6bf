package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

// leastGarbage is how many bytes of garbage there may be, however small the live heap.
var leastGarbage atomic.Uint64

// paceCollector sets the pace now, and anew after each collection.
func paceCollector() {
	setPace()
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

// setPace lets garbage grow to four times the live heap, as compiling leaves little else; but once a run has
// many tests to remember, by no more than a fixed amount.
func setPace() {
	const mostGarbage = 64 << 20
	const smallestHeap = 4 << 20 // the runtime takes a smaller one for this
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(sample[0].Value.Uint64(), smallestHeap)
	garbage := max(min(4*live, mostGarbage), live, leastGarbage.Load())
	debug.SetGCPercent(int(100 * garbage / live))
}

// hugeHeap is how much of the heap is asked for in huge pages.
const hugeHeap = 384 << 20

// expectGarbage lets there be so many bytes of garbage from now on. Only the work below allocates enough to repay it.
func expectGarbage(bytes uint64) {
	hugePagesOnce.Do(func() { useHugePages(hugeHeap) })
	// If two callers meet here, either amount will do.
	if bytes > leastGarbage.Load() && os.Getenv("GOGC") == "" {
		leastGarbage.Store(bytes)
		setPace()
	}
}

var (
	hugePagesOnce sync.Once
	// In a compilation little is garbage until a function is done.
	prepareToCompile = sync.OnceFunc(func() { expectGarbage(128 << 20) })
	// One file takes so much only for a very long function, of which a collection would free little.
	prepareToCompileAlone = sync.OnceFunc(func() { expectGarbage(hugeHeap) })
	prepareForManyTests   = sync.OnceFunc(func() { expectGarbage(48 << 20) })
)
