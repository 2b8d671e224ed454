// Compiles a model in this process: converter MODEL PACK [OPTION VALUE]...
#include "lib/compiler.h"

#include <fstream>
#include <iostream>

int main(int argc, char** argv) {
    if (argc < 3)
        return 2;
    meshc::CompileOptions options;
    for (int word = 3; word + 1 < argc; word += 2)
        options.emplace_back(argv[word], argv[word + 1]);

    const meshc::CompileResult result = meshc::compile(argv[1], options);
    for (const meshc::Diagnostic& diagnostic : result.diagnostics)
        std::cerr << meshc::to_line(diagnostic) << '\n';
    if (!result.ok())
        return 1;
    std::ofstream file(argv[2], std::ios::binary);
    file.write(reinterpret_cast<const char*>(result.pack.data()), static_cast<std::streamsize>(result.pack.size()));
    return file.flush() ? 0 : 1;
}
