#!/usr/bin/env bash
# Installs a build and moves it. The example project is then built against that alone, and its
# programs must give the digest of the installed one.
#   install_test.sh CMAKE BUILD BINDIR LIBDIR DATADIR GPU_BACKEND [OPTION for the project ...]
set -euo pipefail
cmake=$1 build=$2 bin=$3 lib=$4 data=$5 gpu=$6
shift 6

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$cmake" --install "$build" --prefix "$scratch/installed" >/dev/null
mv installed "new place"
prefix="$scratch/new place"

fail() { echo "$1" >&2; exit 1; }
digest() { "$@" | grep -ioE 'digest +[0-9a-f]{16}' | grep -oE '[0-9a-f]{16}$'; }

grep -E '#include' "$prefix"/include/aktis/{aktis,version}.hpp | grep -vE '<[a-z_]+>|"aktis/' &&
  fail "the headers need more than the standard library"
nm -DC --defined-only --extern-only "$prefix/$lib/libaktis.so" |
  grep -vE 'aktis::(Simulator::|BadInput|LostLight|library_version)|Kokkos::|desul::' &&
  fail "the library exports internal symbols"

cp -r "$prefix/$data/aktis/examples/library" project
"$cmake" -S project -B project/build -DCMAKE_PREFIX_PATH="$prefix" "$@"
"$cmake" --build project/build

config="$prefix/$data/aktis/examples/water_tank/config.json" few=/sources/0/photons=20000
expected=$(digest "$prefix/$bin/aktis" run "$config" --set $few)
programs="plain with_kokkos"
if [ "$gpu" != none ] && ! "$prefix/$bin/aktis" run "$config" --set $few --backend "$gpu"; then
  echo "with_kokkos is not run, since Kokkos::initialize needs the GPU"
  programs=plain
fi
for program in $programs; do
  found=$(digest "project/build/$program" "$config" $few)
  echo "$program: $found, aktis: $expected"
  [ "$found" = "$expected" ] || fail "the digests differ"
done

refuses() {
  mkdir -p other && rm -rf other/build
  printf 'cmake_minimum_required(VERSION 3.22)\nproject(Other CXX)\n%b\n' "$1" >other/CMakeLists.txt
  "$cmake" -S other -B other/build -DCMAKE_PREFIX_PATH="$prefix" "${@:3}" &>log &&
    fail "this was accepted: $1"
  tr -s ' \n' ' ' <log | grep -F "$2" >/dev/null || fail "$(cat log)"
}
refuses 'find_package(Aktis 99 REQUIRED)' 'requested version "99"' "$@"
refuses 'find_package(Aktis REQUIRED)\nset(Kokkos_VERSION 2.9)\nset(Kokkos_DEVICES SERIAL)' \
  'a program can have only one' "$@"
