package main

import (
	"runtime"
	"runtime/debug"
	"syscall"
)

// useHugePages asks that the next size bytes of the heap come in huge pages. Many systems give those only on request,
// and a fault for each small page is a fifth of the time for a large kernel. It takes about a millisecond.
//
// Go has no such setting. So a block is allocated, advised and freed untouched, and the allocator then uses it again.
func useHugePages(size int) {
	percent := debug.SetGCPercent(-1) // a collection that the block itself starts would not free it
	defer debug.SetGCPercent(percent)
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) // without huge pages, all works as before
	runtime.GC()
}
