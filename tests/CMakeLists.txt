find_package(GTest REQUIRED)
include(GoogleTest)

# A test knows the project's root as AKTIS_SOURCE_DIR. support/components.hpp is cheaper
# to build with than the macros of optional components.
add_library(aktis_test_flags INTERFACE)
target_link_libraries(aktis_test_flags INTERFACE aktis_flags)
target_compile_definitions(aktis_test_flags INTERFACE AKTIS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
foreach(component GEANT4 KOKKOS_KERNELS)
  if(AKTIS_ENABLE_${component})
    target_compile_definitions(aktis_test_flags INTERFACE AKTIS_ENABLE_${component})
  endif()
endforeach()
if(AKTIS_ENABLE_MPI AND NOT MPIEXEC_EXECUTABLE)
  message(WARNING "The tests of ranks will fail: no mpiexec was found")
endif()

# Each test links the parts of Aktis that it needs, and so those that it uses of these helpers.
aktis_add_library(aktis_test_support support/*.cpp)
set_target_properties(aktis_test_support PROPERTIES UNITY_BUILD OFF)
aktis_remove_sources(aktis_test_support main support/main.cpp)
target_link_libraries(aktis_test_support PUBLIC aktis_test_flags fmt::fmt GTest::gmock
                      PRIVATE HDF5::HDF5)
set_property(SOURCE support/program/shell_process.cpp PROPERTY COMPILE_DEFINITIONS
             AKTIS_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/aktis"
             AKTIS_MPIEXEC="${MPIEXEC_EXECUTABLE}")
foreach(component ASSIMP GEANT4 KOKKOS_KERNELS MPI NLOPT)
  set_property(SOURCE support/components.cpp APPEND PROPERTY COMPILE_DEFINITIONS
               AKTIS_HAS_${component}=$<IF:$<BOOL:${AKTIS_ENABLE_${component}}>,true,false>)
endforeach()
add_library(aktis_test_main STATIC ${main})
target_link_libraries(aktis_test_main PUBLIC aktis_transport GTest::gtest)

# aktis_add_test(NAME [KERNELS] [PROGRAM] SOURCES PATTERN... [EXCEPT PATTERN...] LIBRARIES ...)
# builds a GoogleTest program. With KERNELS it starts the backends; with PROGRAM it runs `aktis`.
function(aktis_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "KERNELS;PROGRAM" "" "SOURCES;EXCEPT;LIBRARIES")
  aktis_glob(sources ${arg_SOURCES})
  add_executable(${name} ${sources})
  aktis_unity_build(${name})
  # Tests take longer to compile than to run. Their kernels stay optimised as those of Aktis are.
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  if(arg_EXCEPT)
    aktis_remove_sources(${name} left_out ${arg_EXCEPT})
  endif()
  target_link_libraries(${name} PRIVATE aktis_test_support ${arg_LIBRARIES}
                        $<IF:$<BOOL:${arg_KERNELS}>,aktis_test_main,GTest::gtest_main>)
  if(arg_KERNELS)
    list(TRANSFORM arg_SOURCES REPLACE "[^/]+$" "*.kokkos.cpp")
    aktis_add_component(${name} kernels SOURCES ${arg_SOURCES} LIBRARIES aktis_transport aktis_kokkos)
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
