#!/bin/bash
# One run on all GPUs of two nodes. Submit it again, or let Slurm requeue it, to finish a run that
# was cut off.
#
#   sbatch mpi.sh CONFIG OUTPUT
#
#SBATCH --job-name=aktis
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=04:00:00
#SBATCH --requeue
set -euo pipefail

srun --mpi=pmix --kill-on-bad-exit aktis run "$1" -o "$2" --checkpoint 300 --resume
