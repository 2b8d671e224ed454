// Writes the plain form of a pack, whether or not that is compressed: unpacker PACK OUT
#include <meshc/unpack.h>

#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

int main(int argc, char** argv) {
    std::ifstream input(argc == 3 ? argv[1] : "", std::ios::binary);
    std::vector<unsigned char> file(std::istreambuf_iterator<char>(input), {});

    meshc::pack::Pack pack;
    meshc::pack::Status status = meshc::pack::unpack(file);
    if (status.ok())
        status = meshc::pack::open(file.data(), file.size(), pack);
    if (!status.ok()) {
        std::cerr << status.message.data() << '\n';
        return 1;
    }
    std::ofstream output(argv[2], std::ios::binary);
    output.write(reinterpret_cast<const char*>(file.data()), static_cast<std::streamsize>(file.size()));
    return output.flush() ? 0 : 1;
}
