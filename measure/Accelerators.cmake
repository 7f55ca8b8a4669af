# The GPU kernels of the dp4a suite: one module for each way of taking the dot.
# Vulkan needs its headers and a shader compiler to build, and is left out without them.
find_path(VULKAN_INCLUDE vulkan/vulkan_core.h)
find_program(GLSLANG NAMES glslangValidator glslang)
if(VULKAN_INCLUDE AND GLSLANG)
  target_compile_definitions(perfdb_measure PUBLIC PERFDB_VULKAN)
  target_include_directories(perfdb_measure SYSTEM PUBLIC "${VULKAN_INCLUDE}")
else()
  message(STATUS "No Vulkan headers or no glslangValidator: the dp4a suite will lack its Vulkan back end")
endif()

set(dp4a "${CMAKE_CURRENT_LIST_DIR}/dp4a")
foreach(DOT packed unpacked scalar)
  set(module "${CMAKE_CURRENT_BINARY_DIR}/dp4a_${DOT}")
  configure_file("${dp4a}/matvec.ptx" "${module}.ptx" @ONLY)
  perfdb_embed(perfdb_measure dp4a_${DOT}_ptx "${module}.ptx")
  if(VULKAN_INCLUDE AND GLSLANG)
    string(TOUPPER ${DOT} macro)
    add_custom_command(OUTPUT "${module}.spv"
      COMMAND "${GLSLANG}" --quiet --target-env vulkan1.1 -D${macro} -o "${module}.spv" "${dp4a}/matvec.comp"
      DEPENDS "${dp4a}/matvec.comp"
      VERBATIM)
    perfdb_embed(perfdb_measure dp4a_${DOT}_spirv "${module}.spv")
  endif()
endforeach()
