import json
from pathlib import Path

from spack.package import (
    Executable,
    SkipTest,
    conflicts,
    depends_on,
    extends,
    join_path,
    license,
    requires,
    variant,
    version,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

# Each variant for a GPU, and Kokkos's name for that backend.
GPU_BACKENDS = {"cuda": "cuda", "rocm": "hip", "sycl": "sycl"}
FEW_PHOTONS = "/sources/0/photons=10000"


class Aktis(CMakePackage, CudaPackage, ROCmPackage):
    """Optical-photon Monte Carlo for particle detectors, on CPUs and GPUs."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    test_requires_compiler = True

    license("Apache-2.0")

    version("main", branch="main")

    variant("openmp", default=False, description="Build the OpenMP backend")
    variant("sycl", default=False, description="Build the SYCL backend")
    variant("python", default=False, description="Build the Python package")
    variant("assimp", default=True, description="glTF meshes, through assimp")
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
    depends_on("python@3.10:", type="test")
    depends_on("py-jsonschema@4:", type="test")
    depends_on("py-pytest", type="test", when="+python")
    depends_on("py-h5py", type="test")

    depends_on("boost@1.71:+program_options")
    depends_on("bzip2")
    depends_on("fmt@9:+pic")
    depends_on("hdf5@1.10.3:1")
    depends_on("iconv")
    depends_on("nlohmann-json@3.11:")
    depends_on("zlib-api")
    depends_on("assimp@5.2:", when="+assimp")
    depends_on("kokkos-kernels", when="+kokkos_kernels")
    depends_on("mpi", when="+mpi")
    depends_on("nlopt", when="+nlopt")
    depends_on("libpng@1.6:", when="+png")
    depends_on("cpp-httplib@0.12:", when="+viewer")
    for package in ("geant4@11.2:", "clhep", "xerces-c"):
        depends_on(package, when="+geant4")

    extends("python@3.10:", when="+python")
    depends_on("py-nanobind@2.5:", type="build", when="+python")
    depends_on("py-numpy@1.24:", type=("build", "run"), when="+python")

    # Aktis has exactly the backends of its Kokkos. That sends the files with kernels to the
    # compiler that built it, unless it has +cmake_lang; the host's compiler keeps the others.
    depends_on("kokkos@4.3:5+serial+pic~cmake_lang")
    for backend in ("openmp", *GPU_BACKENDS):
        depends_on(f"kokkos+{backend}", when=f"+{backend}")
        depends_on(f"kokkos~{backend}", when=f"~{backend}")
    for arch in CudaPackage.cuda_arch_values:
        gpu = f"+cuda cuda_arch={arch}"
        depends_on(f"kokkos{gpu}", when=gpu)
        depends_on(f"kokkos-kernels{gpu}", when=f"+kokkos_kernels{gpu}")
    for arch in ROCmPackage.amdgpu_targets:
        gpu = f"+rocm amdgpu_target={arch}"
        depends_on(f"kokkos{gpu}", when=gpu)
    depends_on("kokkos+wrapper", when="+cuda")
    depends_on("kokkos+cuda_lambda", when="+cuda ^kokkos@:4")
    depends_on("kokkos@4.5:", when="+sycl")

    conflicts("cuda_arch=none", when="+cuda", msg="Name the GPU, as in cuda_arch=90 for an H100")
    for pair in ("+cuda+rocm", "+cuda+sycl", "+rocm+sycl"):
        conflicts(pair, msg="Kokkos has one GPU backend at a time")
    requires("%oneapi@2025.1:", when="+sycl", msg="+sycl needs oneAPI's compiler, 2025.1 or later")

    def cmake_args(self) -> list:
        spec = self.spec
        gpu = next((name for key, name in GPU_BACKENDS.items() if spec.satisfies(f"+{key}")), "")
        args = [
            self.define("Kokkos_ROOT", spec["kokkos"].prefix),
            self.define("AKTIS_REQUIRE_BACKEND", gpu),
            self.define("AKTIS_BUILD_TESTS", self.run_tests),
            self.define("AKTIS_BUILD_PERF", False),
            self.define("AKTIS_ENABLE_AVX2", "avx2" in spec.target and "fma" in spec.target),
            self.define_from_variant("AKTIS_BUILD_PYTHON", "python"),
            self.define_from_variant("AKTIS_ENABLE_ASSIMP", "assimp"),
            self.define_from_variant("AKTIS_ENABLE_GEANT4", "geant4"),
            self.define_from_variant("AKTIS_ENABLE_MPI", "mpi"),
            self.define_from_variant("AKTIS_ENABLE_KOKKOS_KERNELS", "kokkos_kernels"),
            self.define_from_variant("AKTIS_ENABLE_NLOPT", "nlopt"),
            self.define_from_variant("AKTIS_ENABLE_PNG", "png"),
            # With ~png this variant does not exist, and the option would keep its default.
            self.define("AKTIS_ENABLE_VIEWER", spec.satisfies("+viewer")),
        ]
        if spec.satisfies("+python"):
            args.append(self.define("AKTIS_PYTHON_INSTALL_DIR", spec["python"].package.platlib))
        return args

    @property
    def water_tank(self) -> str:
        return join_path(self.prefix.share.aktis.examples, "water_tank", "config.json")

    def check_digest(self, output: str) -> None:
        aktis = Executable(self.prefix.bin.aktis)
        summary = aktis("run", self.water_tank, "--set", FEW_PHOTONS, "--json", output=str)
        digest = json.loads(summary)["digest"]
        assert digest in output, f"The program's digest is {digest}, but the output is: {output}"

    def test_program(self) -> None:
        """compare the default backend with Serial on the installed water tank"""
        Executable(self.prefix.bin.aktis)("validate", self.water_tank, "--set", FEW_PHOTONS)

    def test_library(self) -> None:
        """build the installed CMake example, and compare its digest with the program's"""
        cmake = self.spec["cmake"].command
        example = self.prefix.share.aktis.examples.library
        cmake("-S", example, "-B", "build", self.define("Aktis_ROOT", self.prefix))
        cmake("--build", "build", "--target", "plain")
        plain = Executable(join_path("build", "plain"))
        self.check_digest(plain(self.water_tank, FEW_PHOTONS, output=str))

    def test_python(self) -> None:
        """compare the Python package's digest with the program's"""
        if self.spec.satisfies("~python"):
            raise SkipTest("Aktis was installed without +python")
        pointer, photons = FEW_PHOTONS.split("=")
        detector = f"aktis.Detector({self.water_tank!r}, {{{pointer!r}: {photons}}})"
        python = self.spec["python"].command
        self.check_digest(python("-c", f"import aktis; print({detector}.run().digest)", output=str))
