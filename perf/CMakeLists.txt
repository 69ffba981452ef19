find_package(Boost 1.71 CONFIG REQUIRED COMPONENTS program_options)

# The scenes are compiled in, so that the program can be taken to another machine.
set(rows "")
foreach(name pmt_sphere scintillator_ball glass_torus)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS scenes/${name}.json)
  file(READ scenes/${name}.json text)
  string(APPEND rows "{\"${name}\", R\"json(${text})json\"},\n")
endforeach()
file(GENERATE OUTPUT scenes.inc CONTENT "${rows}")

add_executable(aktis-bench main.cpp measure.cpp report.cpp workloads.cpp)
target_include_directories(aktis-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(aktis-bench PRIVATE aktis_commands Boost::program_options)
