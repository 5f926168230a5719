add_library(instruction_cases STATIC cases/cases.cpp cases/copy_programs.cpp cases/inputs.cpp
  cases/mnemonics.cpp cases/product_programs.cpp cases/programs.cpp cases/recipes.cpp cases/runner.cpp)
target_link_libraries(instruction_cases PUBLIC lockstep_ptx cuda_forwarder)
target_compile_definitions(instruction_cases PUBLIC SOURCE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

lockstep_unit_tests(instructions instruction_cases)
# Narrow vectors compile fastest, and an instruction's meaning does not depend on the width.
set_tests_properties(instructions PROPERTIES ENVIRONMENT
                     "LOCKSTEP_HOME=${PROJECT_BINARY_DIR};LOCKSTEP_DEVICE=cpu;LOCKSTEP_LANES=8;LOCKSTEP_CACHE=${PROJECT_BINARY_DIR}/test-cache")

add_dependencies(instructions_tests cpu_device)

add_executable(record_instructions cases/record.cpp)
target_link_libraries(record_instructions PRIVATE instruction_cases)
