package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets garbage grow to four times the live heap, as compiling leaves little else; but once a run has
// many tests to remember, by no more than a fixed amount. It sets the pace anew after each collection.
func paceCollector() {
	const mostGarbage, least, most = 200 << 20, 100, 400
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*mostGarbage/(live[0].Value.Uint64()+1), least), most)))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
