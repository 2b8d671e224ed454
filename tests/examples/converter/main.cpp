// Compiles a model in this process: converter MODEL PACK [OPTION VALUE]...
#include <meshc/compiler.h>

#include <fstream>
#include <iostream>

int main(int argc, char** argv) {
    if (argc < 3) {
        std::cerr << "converter, with meshc " MESHC_VERSION_STRING ": converter MODEL PACK [OPTION VALUE]...\n";
        return 2;
    }
    meshc::Settings settings;
    for (int word = 3; word + 1 < argc; word += 2) {
        if (const std::optional<meshc::Diagnostic> error = meshc::set_option(settings, argv[word], argv[word + 1])) {
            std::cerr << meshc::to_line(*error) << '\n';
            return 2;
        }
    }

    const meshc::CompileResult result = meshc::compile_file(argv[1], settings);
    for (const meshc::Diagnostic& diagnostic : result.diagnostics)
        std::cerr << meshc::to_line(diagnostic) << '\n';
    if (!result.ok())
        return 1;
    std::ofstream file(argv[2], std::ios::binary);
    file.write(reinterpret_cast<const char*>(result.pack.data()), static_cast<std::streamsize>(result.pack.size()));
    return file.flush() ? 0 : 1;
}
