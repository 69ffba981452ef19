add_library(aktis_loaded STATIC loaded_detector.cpp process.cpp run_in_memory.cpp scene_changes.cpp)
target_link_libraries(aktis_loaded PUBLIC aktis_commands
                      PRIVATE aktis_files aktis_gun aktis_kernels Threads::Threads)
