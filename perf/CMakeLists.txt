find_package(Boost 1.71 CONFIG REQUIRED COMPONENTS program_options)

# The scenes are compiled in, so that the program can be taken to another machine.
set(rows "")
foreach(name pmt_sphere scintillator_ball glass_torus)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS scenes/${name}.json)
  file(READ scenes/${name}.json text)
  string(APPEND rows "{\"${name}\", R\"json(${text})json\"},\n")
endforeach()
file(GENERATE OUTPUT scenes.inc CONTENT "${rows}")

add_executable(aktis-bench flat_tree.cpp main.cpp measure.cpp report.cpp workloads.cpp)
target_include_directories(aktis-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(aktis-bench PRIVATE aktis_commands aktis_kernels Boost::program_options)

option(AKTIS_ENABLE_EMBREE "Let the benchmark compare single rays with Embree 3" OFF)
if(AKTIS_ENABLE_EMBREE)
  find_package(embree 3 REQUIRED)
  target_sources(aktis-bench PRIVATE embree.cpp)
  target_link_libraries(aktis-bench PRIVATE embree)
else()
  target_sources(aktis-bench PRIVATE embree_disabled.cpp)
endif()
