cmake_minimum_required(VERSION 3.25)
project(unpacker CXX)

find_package(meshc 1 REQUIRED COMPONENTS unpack)
add_executable(unpacker main.cpp)
target_link_libraries(unpacker PRIVATE meshc::unpack)
