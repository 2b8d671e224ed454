#include "formats/pack/reader.h"
#include "formats/packing/writer.h"
#include "lib/compile/assemble/assemble.h"
#include "lib/compile/compile.h"
#include "tests/unit/shapes.h"

namespace meshc::test {
namespace {

using pack::Fault;

/// One cube that two nodes use.
Bytes two_cubes() {
    Scene scene;
    scene.materials.emplace_back();
    scene.objects.emplace_back().mesh = make_cube();
    scene.nodes = {{"a", no_index, identity_transform, {0}}, {"b", 0, Transform(glm::dmat3(2)), {0}}};
    Compilation compilation("cubes", SourceFiles());
    const CompiledModel model = compile_model({scene, {}}, {}, compilation);
    return assemble_pack({&model, 1});
}

Fault fault_of(const Bytes& file) {
    pack::Pack opened;
    return pack::open(file.data(), file.size(), opened).fault;
}

template <class T>
T& edit(const T& record) {
    return const_cast<T&>(record);
}

/// Changes a pack behind its checksum, and gives what the reader then says.
std::string verdict(const std::function<void(const pack::Pack&, pack::Section*)>& change) {
    Bytes file = two_cubes();
    pack::Pack opened;
    REQUIRE(pack::open(file.data(), file.size(), opened).ok());
    change(opened, reinterpret_cast<pack::Section*>(file.data() + sizeof(pack::Header)));
    pack::seal(file);
    return pack::open(file.data(), file.size(), opened).message.data();
}

} // namespace

TEST_CASE("reader: every prefix and every changed byte is refused") {
    const Bytes file = two_cubes();
    REQUIRE(fault_of(file) == Fault::none);
    for (std::size_t at = 0; at < file.size(); ++at) {
        REQUIRE(fault_of(Bytes(file.data(), file.data() + at)) == (at < 8 ? Fault::not_a_pack : Fault::truncated));
        Bytes changed = file;
        changed[at] ^= 0x10;
        const bool in_minor_version = at / 2 == offsetof(pack::Header, minor_version) / 2;
        REQUIRE((fault_of(changed) == Fault::none) == in_minor_version);
    }
}

#define CHECK_REFUSED(words, ...)                                                                                      \
    CHECK(verdict([]([[maybe_unused]] const pack::Pack& p, [[maybe_unused]] pack::Section* sections) {                 \
              __VA_ARGS__;                                                                                             \
          }).find(words) != std::string::npos)

TEST_CASE("reader: a record that breaks a rule is named, with the rule") {
    CHECK_REFUSED("part 0 is invalid: an index lies outside", --edit(p.parts[0]).vertex_span);
    CHECK_REFUSED("past the end of a buffer", ++edit(p.parts[1]).base_vertex);
    CHECK_REFUSED("past the end of their buffer", ++edit(p.parts[0]).primitive_count);
    CHECK_REFUSED("does not exist", edit(p.parts[0]).material = 1);
    CHECK_REFUSED("indexed points", edit(p.parts[0]).primitive = pack::Primitive::point_list);
    CHECK_REFUSED("occurs once", edit(p.elements[1]).usage = pack::Usage::position);
    CHECK_REFUSED("FVF", edit(p.declarations[0]).fvf = 2);
    CHECK_REFUSED("before its parent", edit(p.nodes[0]).parent = 1);
    CHECK_REFUSED("mirrors", edit(p.matrices[1])[0][0] = -2);
    CHECK_REFUSED("not finite", edit(p.models[0]).bounds.radius = NAN);
}

TEST_CASE("reader: sections are checked, and an unknown required one is named") {
    CHECK_REFUSED("section WHAT is required", sections[2].tag = {'W', 'H', 'A', 'T'});
    CHECK_REFUSED("outside the pack", sections[2].record_count = 1 << 30);
    CHECK_REFUSED("occurs twice", sections[2] = sections[1], sections[1].record_count = 0);
}

} // namespace meshc::test
