# From the project's root: spack -e spack/cpu install
spack:
  specs:
  - aktis@main +openmp ^kokkos@4.6.01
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
