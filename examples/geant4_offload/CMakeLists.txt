cmake_minimum_required(VERSION 3.22)
project(OffloadExample LANGUAGES CXX)

# Within Aktis's own build, the target is there already.
if(NOT TARGET Aktis::offload)
  find_package(AktisOffload REQUIRED)
endif()

add_executable(offload_example main.cpp)
target_link_libraries(offload_example PRIVATE Aktis::offload)
