cmake_minimum_required(VERSION 3.25)
project(reader CXX)

find_package(meshc 1 REQUIRED COMPONENTS pack)
add_executable(reader main.cpp)
target_link_libraries(reader PRIVATE meshc::pack)
