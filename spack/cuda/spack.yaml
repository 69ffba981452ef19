# From the project's root: spack -e spack/cuda install
spack:
  specs:
  # cuda_arch is the GPU's compute capability: 80 for an A100, 90 for an H100.
  # From 100 on, it takes Kokkos 4.7.
  - aktis@main +cuda cuda_arch=90 ^kokkos@4.6.01
  packages:
    hdf5: {prefer: ["~mpi"]}
    nlopt: {prefer: ["~python"]}
  repos:
    aktis: $env/../spack_repo/aktis
  develop:
    aktis:
      spec: aktis@=main
      path: $env/../..
  view: true
