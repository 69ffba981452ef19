if(NOT TARGET Aktis::aktis)
  return()
endif()

aktis_add_test(library_test SOURCES changes_test.cpp run_test.cpp LIBRARIES Aktis::aktis aktis_io)

add_executable(library_host_test host_test.cpp)
target_link_libraries(library_host_test PRIVATE Aktis::aktis aktis_flags aktis_kokkos)

# So that they get the compiler's warnings and clang-tidy's.
foreach(example plain with_kokkos)
  add_executable(library_${example} ${PROJECT_SOURCE_DIR}/examples/library/${example}.cpp)
  target_link_libraries(library_${example} PRIVATE Aktis::aktis aktis_flags)
endforeach()
target_link_libraries(library_with_kokkos PRIVATE aktis_kokkos)

set(gpu none)
set(skip_without_device "")
foreach(device CUDA HIP SYCL)
  if(device IN_LIST Kokkos_DEVICES)
    string(TOLOWER ${device} gpu)
    set(skip_without_device "\"$1\" run \"$2\" --backend ${gpu} || exit 77\n")
  endif()
endforeach()
add_test(NAME Library.LivesInAHostThatOwnsKokkos
         COMMAND bash -c "${skip_without_device}\"$0\" \"$2\"" $<TARGET_FILE:library_host_test>
                 $<TARGET_FILE:aktis> ${PROJECT_SOURCE_DIR}/examples/water_tank/config.json)
set_tests_properties(Library.LivesInAHostThatOwnsKokkos PROPERTIES SKIP_RETURN_CODE 77)

set(options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
if(CUDAToolkit_ROOT)
  list(APPEND options -DCUDAToolkit_ROOT=${CUDAToolkit_ROOT})
endif()
add_test(NAME Install.ServesAnOutsideProject
         COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${CMAKE_COMMAND}
                 ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR}
                 ${CMAKE_INSTALL_DATADIR} ${gpu} ${options})
