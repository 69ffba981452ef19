#!/bin/bash
# One run as a job array, which needs no MPI, and a job that merges the shards once all are done.
# Run it again to redo only the shards that are missing.
#
#   ./array.sh CONFIG OUTPUT SHARDS
set -euo pipefail

export CONFIG=$1 OUTPUT=$2 SHARDS=$3

array=$(sbatch --parsable --job-name=aktis --array="0-$((SHARDS - 1))" --gpus=1 --time=04:00:00 \
  --requeue <<'TASK'
#!/bin/bash
shard="$OUTPUT.shard$SLURM_ARRAY_TASK_ID"
[ -e "$shard" ] || aktis run "$CONFIG" --shard "$SLURM_ARRAY_TASK_ID/$SHARDS" -o "$shard" --resume
TASK
)

sbatch --job-name=aktis-merge --dependency="afterok:${array%%;*}" --time=01:00:00 <<'TASK'
#!/bin/bash
shards=()
for ((k = 0; k < SHARDS; ++k)); do shards+=("$OUTPUT.shard$k"); done
aktis merge "${shards[@]}" -o "$OUTPUT"
TASK
