cmake_minimum_required(VERSION 3.22)
project(Aktis VERSION 0.1.0 DESCRIPTION "Optical-photon Monte Carlo for particle detectors"
        LANGUAGES C CXX)

option(AKTIS_BUILD_TESTS "Build the tests" ON)
option(AKTIS_BUILD_PERF "Build the benchmarks" ON)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(AktisCompiler)
include(AktisKokkos)

add_subdirectory(core)
add_subdirectory(geometry)
add_subdirectory(backends)
add_subdirectory(io)
add_subdirectory(drivers)
if(AKTIS_BUILD_PERF)
  add_subdirectory(perf)
endif()
if(AKTIS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
