#!/bin/sh
# Runs job.fio on 16 nodes. This template has not been run on a cluster.
# brio-mpi must be built with an MPI that Slurm can start.
#SBATCH --nodes=16 --ntasks-per-node=1 --exclusive --time=10
srun --mpi=pmix --cpu-bind=none brio-mpi job.fio --output-format=json --output=result.json
