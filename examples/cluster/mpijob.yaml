# Runs brio-mpi on four pods with Kubeflow's MPI Operator. This template has not been run on a cluster.
# The image needs brio-mpi, Open MPI and sshd. Rank 0 is a worker, so the job is given as flags.
# The report goes to the launcher's log.
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: brio
spec:
  slotsPerWorker: 1
  mpiReplicaSpecs:
    Launcher:
      replicas: 1
      template:
        spec:
          containers:
            - name: launcher
              image: registry.example/brio-mpi
              command: [mpirun, --allow-run-as-root, --bind-to, none, -np, "4", brio-mpi,
                        --name=reads, --directory=/data, --size=4g, --rw=randread, --direct=1,
                        --ioengine=libaio, --iodepth=32, --time_based, --runtime=60, --unlink=1]
    Worker:
      replicas: 4
      template:
        spec:
          containers:
            - name: worker
              image: registry.example/brio-mpi
              volumeMounts:
                - {name: data, mountPath: /data}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: shared-data}
