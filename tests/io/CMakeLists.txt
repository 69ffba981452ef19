add_subdirectory(files)
add_subdirectory(config)
add_subdirectory(output)
