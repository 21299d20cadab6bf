package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A cost is what a command took, with its children. Memory is the peak of the largest process.
type cost struct {
	wall, cpu time.Duration
	memory    int64
}

func (c cost) String() string {
	return fmt.Sprintf("%.3g s (%.3g s), %d MB", c.wall.Seconds(), c.cpu.Seconds(), c.memory/1e6)
}

func (c *cost) add(other cost) {
	c.wall += other.wall
	c.cpu += other.cpu
	c.memory = max(c.memory, other.memory)
}

// A comparison is a row of the table.
type comparison struct {
	work, reference string
	theirs, ours    cost
	overhead        bool // the reference is a floor, not a rival
}

func (c comparison) String() string {
	wall, cpu := c.theirs.wall.Seconds()/c.ours.wall.Seconds(), c.theirs.cpu.Seconds()/c.ours.cpu.Seconds()
	ratio := fmt.Sprintf("%.2fx faster (%.2fx)", wall, cpu)
	if c.overhead {
		ratio = fmt.Sprintf("%.2fx the time (%.2fx)", 1/wall, 1/cpu)
	}
	return fmt.Sprintf("| %s | %s | %v | %v | %s |", c.work, c.reference, c.theirs, c.ours, ratio)
}

// patience is the time after which a command is not repeated again.
const patience = 15 * time.Second

// measure runs a command, which must succeed, and returns the median of the runs.
func measure(runs int, args ...string) (cost, error) {
	costs, err := measureInTurn(runs, args)
	return costs[0], err
}

// measureInTurn is measure for several commands. They take turns, so that a busy spell of the machine slows them all.
func measureInTurn(runs int, commands ...[]string) ([]cost, error) {
	costs, medians := make([][]cost, len(commands)), make([]cost, len(commands))
	for begin := time.Now(); len(costs[0]) < max(runs, 1) && time.Since(begin) < patience; {
		for i, args := range commands {
			c, err := runOnce(args)
			if err != nil {
				return medians, err
			}
			costs[i] = append(costs[i], c)
		}
	}
	for i, all := range costs {
		slices.SortFunc(all, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
		medians[i] = all[len(all)/2]
	}
	return medians, nil
}

func runOnce(args []string) (cost, error) {
	var out strings.Builder
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = &out, &out
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", args[0], err, out.String()[max(0, out.Len()-2000):])
	}
	c := costOf(cmd.ProcessState)
	c.wall = time.Since(start)
	return c, nil
}

func costOf(state *os.ProcessState) cost {
	return cost{cpu: state.UserTime() + state.SystemTime(), memory: peakMemory(state)}
}
