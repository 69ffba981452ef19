# From the project's root: spack -e spack/cpu install
spack:
  specs:
  - aktis@main +openmp ^hdf5~mpi
  repos:
    aktis: $env/../spack_repo/aktis
  develop:
    aktis:
      spec: aktis@=main
      path: $env/../..
  view: true
