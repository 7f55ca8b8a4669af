# A toolchain for arm64 macOS. zig brings the system's C headers and a Mach-O linker; ZIG names the program.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER "${ZIG}" cc -target aarch64-macos.12.0)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG)

# zig has the header of macOS's libiconv but no stub of the library. The suites never convert text.
set(Iconv_IS_BUILT_IN TRUE)
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-dead_strip)
