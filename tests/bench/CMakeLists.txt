add_executable(meshc_probe EXCLUDE_FROM_ALL probe.cpp)
target_link_libraries(meshc_probe PRIVATE meshc_formats assimp::assimp meshoptimizer::meshoptimizer)
