# Libraries that take the place of hardware in the tests. They are never installed.
function(add_stand_in name source file)
  add_library(${name} MODULE ${source})
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${file})
  target_compile_definitions(${name} PRIVATE ${ARGN})
  target_compile_options(${name} PRIVATE ${PERFDB_WARNINGS} -Wno-missing-prototypes)
  target_link_libraries(${name} PRIVATE Threads::Threads m)
endfunction()

add_stand_in(rknn_stand_in rknn.c rknn.so)
add_stand_in(rknn_stand_in_1_5 rknn.c rknn_1_5.so WITHOUT_SYNC)
add_stand_in(rknn_stand_in_unmarked rknn.c rknn_unmarked.so UNMARKED)
add_stand_in(cuda_stand_in cuda.c libcuda.so.1)
