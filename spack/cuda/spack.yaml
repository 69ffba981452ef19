# From the project's root: spack -e spack/cuda install
spack:
  specs:
  # cuda_arch is the GPU's compute capability: 80 for an A100, 90 for an H100.
  - aktis@main +cuda cuda_arch=90 ^hdf5~mpi
  repos:
    aktis: $env/../spack_repo/aktis
  develop:
    aktis:
      spec: aktis@=main
      path: $env/../..
  view: true
