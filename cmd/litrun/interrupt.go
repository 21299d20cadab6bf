package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// An interruption is the signal that ended a job.
type interruption syscall.Signal

func (i interruption) Error() string { return "interrupted (" + syscall.Signal(i).String() + ")" }

// interruptible returns a context that ends at Ctrl-C, SIGTERM, SIGQUIT or SIGHUP, or when stdout loses its reader,
// so that a job can end its processes and write its reports. A second signal ends the program at once.
func interruptible(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGHUP} {
		if s != syscall.SIGHUP || !signal.Ignored(s) { // nohup
			signal.Notify(signals, s)
		}
	}
	// With a handler, a write to a closed pipe is an error and not the end of the program.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		cancel(interruption((<-signals).(syscall.Signal)))
		signal.Stop(signals)
	}()
	if info, err := os.Stdout.Stat(); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		go func() {
			if awaitClosedStdout() {
				cancel(interruption(syscall.SIGPIPE))
			}
		}()
	}
	return ctx
}
