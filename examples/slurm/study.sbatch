#!/bin/sh
# Runs `sra bench` as a job array, one part per task. Arguments go to `sra bench`:
#
#   sbatch --wait --array=1-16 study.sbatch --cache /scratch/cache --time-limit 60s
#   sra bench --cache /scratch/cache --time-limit 60s       # reports, from the cache
#
# Every node must see the same sra binary ($SRA, or else on the PATH) and the same cache folder.
# A task that is stopped or requeued loses only the run that it was making.
#
#SBATCH --job-name=sra-study
#SBATCH --array=1-4
#SBATCH --cpus-per-task=2
#SBATCH --mem=1G
#SBATCH --requeue
#SBATCH --output=sra-study-%A-%a.log
set -eu

if [ "$SLURM_ARRAY_TASK_MIN" -ne 1 ] || [ "$SLURM_ARRAY_TASK_MAX" -ne "$SLURM_ARRAY_TASK_COUNT" ]; then
	echo "give the array as 1-N: other task ids would leave some parts unrun" >&2
	exit 2
fi
exec "${SRA:-sra}" bench "$@" --part "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"
