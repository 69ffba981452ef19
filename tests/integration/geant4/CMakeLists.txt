if(NOT AKTIS_ENABLE_GEANT4)
  return()
endif()

aktis_add_test(quenching_test SOURCES quenching_test.cpp LIBRARIES aktis_app aktis_geant4)

add_test(NAME OldGeant4 COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/old_version_test.sh
                                ${CMAKE_COMMAND} ${PROJECT_SOURCE_DIR})

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_executable(offload_application application.cpp)
target_link_libraries(offload_application PRIVATE Aktis::offload aktis_flags)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/geant4_offload example)

set(python ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR})
foreach(group Models Overrides Command)
  add_test(NAME Compare.${group} COMMAND ${python}/test_compare.py $<TARGET_FILE:aktis> ${group})
endforeach()

# Unlike aktis, an application does not look for the data sets of a conda package by itself.
set(variables G4ENSDFSTATEDATA G4LEDATA G4LEVELGAMMADATA)
set(data_sets ENSDFSTATE EMLOW PhotonEvaporation)
set(environment "")
foreach(variable data_set IN ZIP_LISTS variables data_sets)
  file(GLOB folder ${AKTIS_GEANT4_DATA}/${data_set}*)
  if(folder)
    list(APPEND environment ${variable}=${folder})
  endif()
endforeach()
foreach(group Light Events Readout Gun)
  set(script test_offload.py)
  if(group STREQUAL Gun)
    set(script test_gun.py)
  endif()
  add_test(NAME Offload.${group}
           COMMAND ${python}/${script} $<TARGET_FILE:offload_application>
                   $<TARGET_FILE:offload_example> $<TARGET_FILE:aktis> ${group})
  set_tests_properties(Offload.${group} PROPERTIES ENVIRONMENT "${environment}")
endforeach()

if(CMAKE_POSITION_INDEPENDENT_CODE AND AKTIS_KOKKOS_IS_PIC)
  add_test(NAME Offload.Installed
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${CMAKE_COMMAND}
                   ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_DATADIR} ${CMAKE_CXX_COMPILER})
  set_tests_properties(Offload.Installed PROPERTIES ENVIRONMENT "${environment}")
endif()
