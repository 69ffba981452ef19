# Shared by the scripts beside it, which run in the project's root.
# shellcheck shell=bash

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

# Prints "DEBIAN_PACKAGE CMAKE_PACKAGE [COMPONENT]" for each library that these CMake arguments need.
libraries() {
  local options=" $* "
  echo libtrilinos-kokkos-dev Kokkos
  echo libfmt-dev fmt
  echo nlohmann-json3-dev nlohmann_json
  echo libboost-program-options-dev Boost program_options
  echo libhdf5-dev HDF5 C
  echo zlib1g-dev ZLIB
  echo libbz2-dev BZip2
  if [[ $options != *" -DAKTIS_BUILD_TESTS=OFF "* ]]; then
    echo libgtest-dev GTest
    echo libgmock-dev GTest
  fi
  [[ $options == *" -DAKTIS_ENABLE_PNG=OFF "* ]] || echo libpng-dev PNG
  if [[ $options != *" -DAKTIS_ENABLE_VIEWER=OFF "* ]]; then
    echo libcpp-httplib-dev PkgConfig
    echo pkg-config PkgConfig
  fi
  [[ $options != *" -DAKTIS_ENABLE_EMBREE=ON "* ]] || echo libembree-dev embree
  [[ $options != *" -DAKTIS_ENABLE_MPI=ON "* ]] || echo libopenmpi-dev MPI
  [[ $options == *" -DAKTIS_ENABLE_NLOPT=OFF "* ]] || echo libnlopt-cxx-dev NLopt
  if [[ $options != *" -DAKTIS_ENABLE_KOKKOS_KERNELS=OFF "* ]]; then
    echo libtrilinos-kokkos-kernels-dev KokkosKernels
    echo liblapack-dev LAPACK
  fi
  [[ $options == *" -DAKTIS_ENABLE_ASSIMP=OFF "* ]] || echo libassimp-dev assimp
  [[ $options != *" -DAKTIS_BUILD_PYTHON=ON "* ]] || echo python3-dev Python Development.Module
}

is_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null; then
      echo "Without root or sudo, these Debian packages cannot be installed: ${missing[*]}" >&2
      return 1
    fi
  fi
  echo "Installing Debian packages: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Names every tool and library that CMake cannot find, where its own errors name only the first.
name_missing() {
  local tool probe status=0
  for tool in cmake make "${CC:-cc}" "${CXX:-c++}"; do
    command -v "${tool%% *}" >/dev/null || { echo "Missing: $tool" >&2 && status=1; }
  done
  if ((status == 0)); then
    probe=$(mktemp -d)
    cmake -S tools/probe -B "$probe" --log-level=NOTICE --no-warn-unused-cli "$@" \
      "-DLIBRARIES=$(libraries "$@" | paste -sd ';' -)" >/dev/null || status=1
    rm -rf "$probe"
  fi
  ((status == 0)) || echo "docs/how-to/install.md lists what Aktis needs, and where to get it." >&2
  return $status
}

# Gets what the build needs, and configures build/cpu with these CMake arguments.
configure() {
  local packages
  mapfile -t packages < <(libraries "$@" | cut -d ' ' -f 1)
  [[ " $* " == *" -DAKTIS_BUILD_TESTS=OFF "* ]] || packages+=(python3-jsonschema)
  [[ " $* " != *" -DAKTIS_ENABLE_GEANT4=ON "* ]] || packages+=(python3-h5py)
  if ! { is_debian_12 && install_packages cmake g++ make "${packages[@]}"; }; then
    name_missing "$@" || return
  fi
  cmake --preset cpu "$@"
}
