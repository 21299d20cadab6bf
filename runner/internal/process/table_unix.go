//go:build unix && !linux

package process

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
)

func memoryKills() int { return 0 }

func processTable() []entry {
	// without it, whole groups are still ended
	out, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=").Output()
	var table []entry
	for line := range strings.Lines(string(out)) {
		var e entry
		if _, err := fmt.Sscan(line, &e.pid, &e.parent, &e.group); err == nil {
			table = append(table, e)
		}
	}
	return table
}

func describe(pid int) string {
	args, _ := exec.Command("ps", "-o", "command=", "-p", strconv.Itoa(pid)).Output()
	return fmt.Sprintf("%.100s (pid %d)", strings.TrimSpace(string(args)), pid)
}
