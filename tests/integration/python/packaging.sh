#!/usr/bin/env bash
# Installs the Python package from the wheel of an sdist, and from a git URL. Away from the checkout,
# each must give the digest of the program in BUILD, which is a build of HEAD.
#   tests/integration/python/packaging.sh BUILD
# The Python on the path needs pip, build, scikit-build-core and nanobind. If BUILD was compiled
# through ccache, little is compiled again.
set -euo pipefail
build=$(realpath "$1")
root=$(realpath "$(dirname "$0")/../../..")
away=$(mktemp -d)
trap 'rm -rf "$away"' EXIT
cd "$away"

# The options that reach every file. Geant4 and MPI stay off, as they are for most users of pip.
shared='CMAKE_CXX_COMPILER|CMAKE_CXX_COMPILER_LAUNCHER|Kokkos(Kernels)?_DIR|AKTIS_WARNINGS_AS_ERRORS'
CMAKE_ARGS=$(sed -nE "s/^($shared):[A-Z]+=(.+)/-D\1=\3/p" "$build/CMakeCache.txt" | paste -sd ' ' -)
# ccache then sees the same relative paths as in BUILD.
export CMAKE_ARGS SKBUILD_BUILD_DIR=build/wheel CCACHE_BASEDIR=$away CCACHE_NOHASHDIR=1 TMPDIR=$away
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_COMPILE=0 PIP_QUIET=1

digest() {
  "$1" run "$2/examples/water_tank/config.json" --json |
    python3 -c 'import json, sys; print(json.load(sys.stdin)["digest"])'
}
wanted=$(digest "$build/bin/aktis" "$root")

# check NAME REQUIREMENT
check() {
  python3 -m venv --without-pip "$1"
  python3 -m pip --python "$1/bin/python" install "$2"
  local command script
  command=$(digest "$1/bin/aktis" "$1/share/aktis")
  script=$("$1/bin/python" -I "$1/share/aktis/examples/python/scan.py" | sed -n 's/^digest //p')
  echo "$1: the command gives $command and Python $script; the program gives $wanted"
  [[ $command == "$wanted" && $script == "$wanted" ]]
  "$1/bin/python" -I -c '
import aktis, importlib.metadata, pathlib
assert importlib.metadata.version("aktis") == aktis.__version__
assert all((pathlib.Path(aktis.__file__).parent / name).exists() for name in ("py.typed", "_core.pyi"))'
}

python3 -m build --sdist --no-isolation --outdir dist "$root" >/dev/null
python3 -m pip wheel --no-build-isolation --no-deps --no-cache-dir --wheel-dir dist dist/aktis-*.tar.gz
check wheel dist/aktis-*.whl
check git "git+file://$root"
