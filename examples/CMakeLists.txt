# Builds the example against an installed perfdb.
cmake_minimum_required(VERSION 3.21)
project(lookup LANGUAGES C)
find_package(perfdb 0.1 REQUIRED)
add_executable(lookup lookup.c)
target_link_libraries(lookup PRIVATE perfdb::perfdb)
