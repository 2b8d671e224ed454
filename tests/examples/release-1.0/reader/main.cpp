// Lists the draw calls of each model in a pack: reader PACK
#include "formats/pack/reader.h"

#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

int main(int argc, char** argv) {
    std::ifstream file(argc == 2 ? argv[1] : "", std::ios::binary);
    const std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});

    meshc::pack::Pack pack;
    if (const meshc::pack::Status status = meshc::pack::open(bytes.data(), bytes.size(), pack); !status.ok()) {
        std::cerr << status.message.data() << '\n';
        return 1;
    }
    for (const meshc::pack::Model& model : pack.models)
        for (const meshc::pack::Part& part : pack.parts[pack.levels[model.levels.first].parts])
            std::cout << pack.text(model.name) << ": " << part.primitive_count << " in "
                      << pack.text(pack.materials[part.material].name) << '\n';
}
