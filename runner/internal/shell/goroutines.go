package shell

import "time"

// Growing a new goroutine's stack to what FileCheck needs takes a tenth of a tiny test, so goroutines that have run
// a pipeline stay for a moment to take another.
const lingering = 100 * time.Millisecond

var handOver = make(chan func())

// inBackground is the go statement.
func inBackground(work func()) {
	select {
	case handOver <- work:
	default:
		go func() {
			idle := time.NewTimer(lingering)
			for {
				work()
				idle.Reset(lingering)
				select {
				case work = <-handOver:
				case <-idle.C:
					return
				}
			}
		}()
	}
}
