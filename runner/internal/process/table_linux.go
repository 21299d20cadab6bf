package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// memoryKills counts the processes that the kernel has killed for lack of memory.
func memoryKills() (count int) {
	text, _ := os.ReadFile("/proc/vmstat")
	_, line, _ := bytes.Cut(text, []byte("\noom_kill "))
	_, _ = fmt.Sscan(string(line), &count) // older kernels do not count
	return count
}

func processTable() []entry {
	dirs, _ := os.ReadDir("/proc") // without it, whole groups are still ended
	var table []entry
	for _, dir := range dirs {
		pid, err := strconv.Atoi(dir.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + dir.Name() + "/stat")
		e, state := entry{pid: pid}, ""
		// The fields follow the program's name, which is in parentheses and may hold anything.
		fields := string(stat[bytes.LastIndexByte(stat, ')')+1:])
		if _, err := fmt.Sscan(fields, &state, &e.parent, &e.group); err == nil && state != "Z" {
			table = append(table, e)
		}
	}
	return table
}

func describe(pid int) string {
	args, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return fmt.Sprintf("%.100s (pid %d)", strings.TrimSpace(strings.ReplaceAll(string(args), "\x00", " ")), pid)
}
