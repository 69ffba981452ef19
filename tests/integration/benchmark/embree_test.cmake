# Embree stops each ray where we do.
# Usage: cmake -DBENCH=... -DSCENE=... -P embree_test.cmake
execute_process(COMMAND ${BENCH} ${SCENE} --photons 1e4 --repeats 1 --with embree --json
                OUTPUT_VARIABLE bench COMMAND_ERROR_IS_FATAL ANY)
foreach(key rays hits disagreements)
  string(JSON ${key} GET "${bench}" scenes 0 embree ${key})
endforeach()
if(hits LESS 10000 OR NOT disagreements EQUAL 0)
  message(FATAL_ERROR "of ${rays} rays, ${hits} hit, and Embree disagrees on ${disagreements}")
endif()
