package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/litrun/litrun/runner"
)

// schedulers are the variables through which CI systems tell a job its part, and the number of the first part.
var schedulers = []struct {
	count, index string
	first        int
}{
	{"TEST_TOTAL_SHARDS", "TEST_SHARD_INDEX", 0}, // Bazel
	{"SLURM_ARRAY_TASK_COUNT", "SLURM_ARRAY_TASK_ID", 0},
	{"BUILDKITE_PARALLEL_JOB_COUNT", "BUILDKITE_PARALLEL_JOB", 0},
	{"CI_NODE_TOTAL", "CI_NODE_INDEX", 1}, // GitLab
}

func (run *runInvocation) resolveShard() (err error) {
	shard := &run.opts.Shard
	switch {
	case run.shard != "" && shard.Count+shard.Index > 0:
		return errors.New("use either --shard, or --num-shards with --run-shard")
	case run.shard == "auto":
		return run.shardFromScheduler()
	case run.shard != "":
		index, count, _ := strings.Cut(run.shard, "/")
		if errors.Join(number{&shard.Index, 1}.Set(index), number{&shard.Count, 1}.Set(count)) != nil {
			return fmt.Errorf("--shard is \"auto\" or N/M, such as 2/4, not %q", run.shard)
		}
	case (shard.Count == 0) != (shard.Index == 0):
		return errors.New("--num-shards and --run-shard must be used together")
	case shard.Count == 0 && shard.Times != "":
		return errors.New("--shard-times needs --shard, or --num-shards with --run-shard")
	}
	return nil
}

// shardFromScheduler takes the whole selection as one shard if no scheduler has split the job.
func (run *runInvocation) shardFromScheduler() (err error) {
	variable := func(name string, otherwise int) int {
		text := os.Getenv(name)
		n, parseErr := strconv.Atoi(text)
		if text == "" && otherwise >= 0 {
			return otherwise
		}
		if parseErr != nil {
			err = errors.Join(err, fmt.Errorf("--shard auto: %s is %q, not a number", name, text))
		}
		return n
	}
	const required = -1
	shard := runner.Shard{Index: 1, Count: 1, Times: run.opts.Shard.Times}
	for _, s := range schedulers {
		if count := os.Getenv(s.count); count == "" || count == "1" { // GitLab sets no index for a lone job
			continue
		}
		shard.Count, shard.Index = variable(s.count, required), variable(s.index, required)-s.first+1
		if strings.HasPrefix(s.count, "SLURM") {
			first, step := variable("SLURM_ARRAY_TASK_MIN", 0), max(variable("SLURM_ARRAY_TASK_STEP", 1), 1)
			if last := first + (shard.Count-1)*step; variable("SLURM_ARRAY_TASK_MAX", last) != last {
				return errors.New("--shard auto: the Slurm array has gaps; use a range such as --array=1-8")
			}
			shard.Index = (shard.Index-1-first)/step + 1
		}
		if err == nil && (shard.Index < 1 || shard.Index > shard.Count) {
			err = fmt.Errorf("--shard auto: %s=%s does not fit %s=%d", s.index, os.Getenv(s.index), s.count,
				shard.Count)
		}
		break
	}
	run.opts.Shard = shard
	run.opts.Reports.JUnit = cmp.Or(run.opts.Reports.JUnit, os.Getenv("XML_OUTPUT_FILE"))
	if status := os.Getenv("TEST_SHARD_STATUS_FILE"); status != "" { // tells Bazel that its shards are heeded
		err = errors.Join(err, os.WriteFile(status, nil, 0o666))
	}
	return err
}
