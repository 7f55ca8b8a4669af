# perfdb_source_digest(TARGET FILE...) compiles a digest of the files into TARGET as
#   const char perfdb_source_digest[];
# The stage cache is keyed by it, so that a changed rule never meets an old entry.
if(CMAKE_SCRIPT_MODE_FILE)
  set(digests "")
  foreach(file ${FILES})
    file(SHA256 "${file}" digest)
    string(APPEND digests "${digest}")
  endforeach()
  string(SHA256 digest "${digests}")
  file(WRITE "${OUTPUT}" "extern const char perfdb_source_digest[];\n"
    "const char perfdb_source_digest[] = \"${digest}\";\n")
  return()
endif()

function(perfdb_source_digest target)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded/source_digest.c")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DFILES=${ARGN}" "-DOUTPUT=${output}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${ARGN}
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()
