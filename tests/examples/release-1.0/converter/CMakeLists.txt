cmake_minimum_required(VERSION 3.25)
project(converter CXX)

find_package(meshc 1 REQUIRED COMPONENTS compiler)
add_executable(converter main.cpp)
target_link_libraries(converter PRIVATE meshc::compiler)
