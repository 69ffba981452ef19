from pathlib import Path

from spack.package import Executable, conflicts, depends_on, license, requires, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Aktis(CMakePackage, CudaPackage):
    """Optical-photon Monte Carlo for particle detectors, on CPUs and GPUs."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("Apache-2.0")

    version("main", branch="main")

    variant("openmp", default=False, description="Build the OpenMP backend")
    variant("cgal", default=True, description="Boolean shapes, through CGAL (GPL-3.0-or-later)")
    variant("assimp", default=True, description="Further mesh formats, through assimp")
    variant("geant4", default=False, description="GDML, comparison with Geant4, and offload")
    variant("mpi", default=False, description="Share runs and maps among MPI ranks")
    variant("kokkos_kernels", default=True, description="aktis predict")
    variant("nlopt", default=True, description="aktis fit")
    variant("png", default=True, description="aktis render")
    variant("viewer", default=True, when="+png", description="aktis view")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("googletest+gmock", type="test")

    depends_on("boost@1.71:+program_options")
    depends_on("bzip2")
    depends_on("hdf5@1.10:")
    depends_on("nlohmann-json@3.11:")
    depends_on("zlib-api")
    depends_on("cgal@5.5:5", when="+cgal")
    depends_on("assimp@5.2:", when="+assimp")
    depends_on("mpi", when="+mpi")
    depends_on("nlopt", when="+nlopt")
    depends_on("libpng@1.6:", when="+png")
    depends_on("cpp-httplib@0.12:", when="+viewer")
    for package in ("geant4@11.4:", "clhep", "xerces-c"):
        depends_on(package, when="+geant4")
    depends_on("kokkos+pic", when="+geant4")
    depends_on("kokkos-kernels", when="+kokkos_kernels")
    depends_on("kokkos-kernels+cuda", when="+kokkos_kernels+cuda")

    # Aktis has exactly the backends of its Kokkos.
    depends_on("kokkos@4:+serial")
    for backend in ("cuda", "openmp"):
        depends_on(f"kokkos+{backend}", when=f"+{backend}")
        depends_on(f"kokkos~{backend}", when=f"~{backend}")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos+cuda cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
    conflicts("cuda_arch=none", when="+cuda", msg="Name the GPU, as in cuda_arch=90 for an H100")
    # Kokkos sends the files with kernels to nvcc's wrapper; the host compiler keeps the others.
    depends_on("kokkos+wrapper", when="+cuda")
    requires("^kokkos+cuda_lambda", when="+cuda ^kokkos@:4")

    def cmake_args(self) -> list:
        target = self.spec.target
        return [
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
            self.define("AKTIS_REQUIRE_BACKEND", "cuda" if self.spec.satisfies("+cuda") else ""),
            self.define("AKTIS_BUILD_TESTS", self.run_tests),
            self.define("AKTIS_BUILD_PERF", False),
            self.define("AKTIS_ENABLE_AVX2", "avx2" in target and "fma" in target),
            self.define_from_variant("CMAKE_POSITION_INDEPENDENT_CODE", "geant4"),
            self.define_from_variant("AKTIS_ENABLE_CGAL", "cgal"),
            self.define_from_variant("AKTIS_ENABLE_ASSIMP", "assimp"),
            self.define_from_variant("AKTIS_ENABLE_GEANT4", "geant4"),
            self.define_from_variant("AKTIS_ENABLE_MPI", "mpi"),
            self.define_from_variant("AKTIS_ENABLE_KOKKOS_KERNELS", "kokkos_kernels"),
            self.define_from_variant("AKTIS_ENABLE_NLOPT", "nlopt"),
            self.define_from_variant("AKTIS_ENABLE_PNG", "png"),
            self.define("AKTIS_ENABLE_VIEWER", self.spec.satisfies("+viewer")),
        ]

    def test_example(self) -> None:
        """compare the default backend with Serial on the installed water tank"""
        config = self.prefix.share.aktis.examples.water_tank.join("config.json")
        Executable(self.prefix.bin.aktis)("validate", config, "--set", "/sources/0/photons=10000")
