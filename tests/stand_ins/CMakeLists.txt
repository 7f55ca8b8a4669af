# Libraries that take the place of hardware in the tests. They are never installed.
function(add_stand_in name source file)
  add_library(${name} MODULE ${source})
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${file})
  target_compile_definitions(${name} PRIVATE ${ARGN})
  target_compile_options(${name} PRIVATE ${PERFDB_WARNINGS} -Wno-missing-prototypes)
  # Like the vendors' libraries, these declare their own types, which Clang's check of calls would reject.
  target_compile_options(${name} PRIVATE $<$<C_COMPILER_ID:Clang,AppleClang>:-fno-sanitize=function>)
  target_link_libraries(${name} PRIVATE Threads::Threads m)
endfunction()

add_stand_in(rknn_stand_in rknn.c rknn.so)
add_stand_in(rknn_stand_in_1_5 rknn.c rknn_1_5.so WITHOUT_SYNC)
add_stand_in(rknn_stand_in_unmarked rknn.c rknn_unmarked.so UNMARKED)
add_stand_in(cuda_stand_in cuda.c libcuda.so.1)

# perfdb with an allocator and a disk that fail on demand. It needs glibc.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ stdlib.h PERFDB_HAS_GLIBC)
if(TARGET perfdb AND PERFDB_HAS_GLIBC)
  add_executable(perfdb_faulty faults.c replay.c $<TARGET_OBJECTS:perfdb>)
  set_target_properties(perfdb_faulty PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  # Tail calls let LeakSanitizer see which allocations are the dynamic loader's.
  target_compile_options(perfdb_faulty PRIVATE ${PERFDB_WARNINGS} -O2 -fno-sanitize=all -fno-builtin)
  foreach(function clock_gettime getentropy harness_clock process_run pthread_create runner_time)
    target_link_options(perfdb_faulty PRIVATE "LINKER:--wrap=${function}")
  endforeach()
  target_link_libraries(perfdb_faulty PRIVATE perfdb_measure libperfdb)
endif()
