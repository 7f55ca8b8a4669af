# What the importers add to the library.
foreach(table sets files)
  perfdb_embed(libperfdb vendor_${table}_table "${PROJECT_SOURCE_DIR}/vendor/${table}.txt")
endforeach()
perfdb_embed(libperfdb insn_bench_rules "${CMAKE_CURRENT_LIST_DIR}/insn_bench_rules.txt")

# Each shared library would slow every start of the program, so these small ones are linked statically where
# the system has an archive.
option(PERFDB_SHARED_PARSERS "Link libcsv, libgumbo and libmd as shared libraries" OFF)
function(perfdb_link_small library header)
  if(PERFDB_SHARED_PARSERS)
    find_library(${library}_LIBRARY NAMES ${library} REQUIRED)
  else()
    find_library(${library}_LIBRARY NAMES lib${library}.a ${library} REQUIRED)
  endif()
  find_path(${library}_INCLUDE ${header} REQUIRED)
  target_include_directories(libperfdb SYSTEM PRIVATE "${${library}_INCLUDE}")
  target_link_libraries(libperfdb PUBLIC "${${library}_LIBRARY}")
endfunction()
perfdb_link_small(csv csv.h)
perfdb_link_small(gumbo gumbo.h)
perfdb_link_small(md sha2.h)
