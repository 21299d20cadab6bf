#!/usr/bin/env bash
# Runs tests as a Slurm job array of shards, and merges the reports into all.json.
#
#   slurm.sh SHARDS [litrun's flags] PATH...
#
# Start it in a folder that the nodes share, with litrun on PATH. It exits with 1 if a test failed or a shard is lost.
set -euo pipefail
shards=$1
shift
reports=$(mktemp -d "$PWD/shards.XXXXXX")

# A shard that fails is for the merge to judge.
sbatch --wait --job-name=litrun --array="1-$shards" --output="$reports/%a.log" /dev/stdin "$reports" "$@" <<'JOB' || true
#!/bin/sh
reports=$1
shift
exec litrun -s --shard auto -j "${SLURM_CPUS_ON_NODE:-1}" -o "$reports/$SLURM_ARRAY_TASK_ID.json" "$@"
JOB
litrun merge "$reports"/*.json -o all.json
