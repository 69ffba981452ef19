# From the project's root: spack -e spack/rocm install
spack:
  specs:
  # amdgpu_target is gfx90a for an MI210 or MI250, and gfx942 for an MI300.
  - aktis@main +rocm amdgpu_target=gfx90a ^kokkos@4.6.01 ^hip@6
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
