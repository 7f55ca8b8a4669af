# One program for all readers. With PERFDB_FUZZ libFuzzer drives it; otherwise it replays the files that it is given.
add_executable(fuzz assembly.c cells.c files.c fuzz.c text.c tools.c)
target_compile_options(fuzz PRIVATE ${PERFDB_WARNINGS})
target_link_libraries(fuzz PRIVATE perfdb_measure)
set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(PERFDB_FUZZ)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  if(NOT APPLE)
    target_sources(fuzz PRIVATE shortcuts.c)
    target_link_options(fuzz PRIVATE LINKER:--wrap=forms_find,--wrap=text_add_nearest)
  endif()
  # These scan perfdb's own tables for each input, and tracing their comparisons would take half of a run.
  set(scanners base/span.c base/text.c cores/names.c base/rows.c ingest/manifest.c)
  list(TRANSFORM scanners PREPEND "${PROJECT_SOURCE_DIR}/")
  set_source_files_properties(${scanners} DIRECTORY "${PROJECT_SOURCE_DIR}"
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
else()
  target_sources(fuzz PRIVATE replay.c)
endif()
