find_package(GTest REQUIRED)
include(GoogleTest)

# A test knows the project's root as AKTIS_SOURCE_DIR, and the optional components that are built.
add_library(aktis_test_flags INTERFACE)
target_link_libraries(aktis_test_flags INTERFACE aktis_flags)
target_compile_definitions(aktis_test_flags INTERFACE AKTIS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
foreach(component ASSIMP GEANT4 KOKKOS_KERNELS NLOPT)
  if(AKTIS_ENABLE_${component})
    target_compile_definitions(aktis_test_flags INTERFACE AKTIS_ENABLE_${component})
  endif()
endforeach()
if(AKTIS_ENABLE_MPI)
  target_compile_definitions(aktis_test_flags INTERFACE AKTIS_MPIEXEC="${MPIEXEC_EXECUTABLE}")
  if(NOT MPIEXEC_EXECUTABLE)
    message(WARNING "The tests of ranks will fail: no mpiexec was found")
  endif()
endif()

# Each test links the parts of Aktis that it needs, and so those that it uses of these helpers.
aktis_add_library(aktis_test_support support/*.cpp)
set_target_properties(aktis_test_support PROPERTIES UNITY_BUILD OFF)
aktis_remove_sources(aktis_test_support main support/main.cpp)
target_link_libraries(aktis_test_support PUBLIC aktis_test_flags fmt::fmt GTest::gmock
                      PRIVATE HDF5::HDF5)
set_source_files_properties(support/program/shell_process.cpp PROPERTIES COMPILE_DEFINITIONS
                            AKTIS_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/aktis")
add_library(aktis_test_main STATIC ${main})
target_link_libraries(aktis_test_main PUBLIC aktis_backends GTest::gtest)

# aktis_add_test(NAME [KERNELS] [PROGRAM] SOURCES PATTERN... [EXCEPT PATTERN...] LIBRARIES ...)
# builds a GoogleTest program. With KERNELS it starts the backends; with PROGRAM it runs `aktis`.
function(aktis_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "KERNELS;PROGRAM" "" "SOURCES;EXCEPT;LIBRARIES")
  aktis_glob(sources ${arg_SOURCES})
  add_executable(${name} ${sources})
  aktis_group_by_folder(${name})
  if(arg_EXCEPT)
    aktis_remove_sources(${name} left_out ${arg_EXCEPT})
  endif()
  target_link_libraries(${name} PRIVATE aktis_test_support ${arg_LIBRARIES}
                        $<IF:$<BOOL:${arg_KERNELS}>,aktis_test_main,GTest::gtest_main>)
  if(arg_KERNELS)
    list(TRANSFORM arg_SOURCES REPLACE "[^/]+$" "*.kokkos.cpp")
    aktis_add_component(${name} kernels SOURCES ${arg_SOURCES} LIBRARIES aktis_backends aktis_kokkos)
  endif()
  if(arg_PROGRAM)
    add_dependencies(${name} aktis)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${name})
endfunction()

add_subdirectory(unit)
add_subdirectory(integration)
add_subdirectory(fuzz)
