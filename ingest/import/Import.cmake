# What the importers add to the library.
foreach(table sets files)
  perfdb_embed(libperfdb vendor_${table}_table "${PROJECT_SOURCE_DIR}/vendor/${table}.txt")
endforeach()
perfdb_embed(libperfdb insn_bench_rules "${CMAKE_CURRENT_LIST_DIR}/insn_bench_rules.txt")

# Not all of these have a pkg-config file.
function(perfdb_link_small library header)
  find_library(${library}_LIBRARY NAMES ${library} REQUIRED)
  find_path(${library}_INCLUDE ${header} REQUIRED)
  target_include_directories(libperfdb SYSTEM PRIVATE "${${library}_INCLUDE}")
  target_link_libraries(libperfdb PUBLIC "${${library}_LIBRARY}")
endfunction()
perfdb_link_small(csv csv.h)
perfdb_link_small(gumbo gumbo.h)
perfdb_link_small(md sha2.h)
