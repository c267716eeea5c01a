# An application that builds the library as part of itself.
cmake_minimum_required(VERSION 3.20)
project(example C)

add_subdirectory(.. cahr)
add_executable(example main.c)
target_link_libraries(example PRIVATE cahr::cahr)
