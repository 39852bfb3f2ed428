#!/bin/bash
# sbatch scripts/train.slurm recipes/paper.toml
# The recipe's data and output folders must be on storage that every node sees.
# A job that is requeued or submitted again goes on from the last checkpoint.
#SBATCH --job-name=gagast
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=8
#SBATCH --cpus-per-task=32
#SBATCH --time=24:00:00
#SBATCH --requeue
set -euo pipefail

head=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)
srun torchrun --nnodes "$SLURM_NNODES" --nproc-per-node gpu \
    --rdzv-backend c10d --rdzv-endpoint "$head:29500" --rdzv-id "$SLURM_JOB_ID" \
    -m gagast train "$1"
