# Compiler settings, which the cross builds in tests/rig share.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_XOPEN_SOURCE=700 $<$<PLATFORM_ID:Darwin>:_DARWIN_C_SOURCE>)
if(PERFDB_FUZZ)
  add_compile_options(-O1 -fsanitize=fuzzer-no-link)
endif()
if(PERFDB_SANITIZE OR PERFDB_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  # An unset local is then the same nonsense every time, which the sanitizers see.
  add_compile_options(-ftrivial-auto-var-init=pattern)
  add_link_options(-fsanitize=address,undefined)
endif()
set(PERFDB_WARNINGS -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
    -Wcast-qual -Wwrite-strings -Wformat=2 -Wundef -Wvla -Wno-overlength-strings
    $<$<BOOL:${PERFDB_STRICT}>:-Werror>)
