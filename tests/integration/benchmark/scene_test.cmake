# A scene of the benchmark has no faults, runs by its name, detects light and loses none.
# Usage: cmake -DAKTIS=... -DBENCH=... -DFOLDER=... -DSCENE=... -P scene_test.cmake
execute_process(COMMAND ${AKTIS} check ${FOLDER}/${SCENE}.json COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${BENCH} ${SCENE} --photons 1000 --repeats 1 --json
                OUTPUT_VARIABLE bench COMMAND_ERROR_IS_FATAL ANY)

foreach(fate detected escaped step_limit lost)
  string(JSON ${fate} GET "${bench}" scenes 0 fates ${fate})
endforeach()
if(NOT (detected GREATER 0 AND escaped EQUAL 0 AND step_limit EQUAL 0 AND lost EQUAL 0))
  message(FATAL_ERROR "the fates are amiss in ${bench}")
endif()
