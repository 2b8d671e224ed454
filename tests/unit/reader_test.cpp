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
    scene.nodes.push_back({.name = "a", .objects = {0}});
    scene.nodes.push_back({.name = "b", .parent = 0, .local = Transform(glm::dmat3(2)), .objects = {0}});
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

/// A valid pack, whose records and sections a test may change in place.
struct EditablePack {
    Bytes file = two_cubes();
    pack::Pack records;
    pack::Section* sections = reinterpret_cast<pack::Section*>(file.data() + sizeof(pack::Header));

    EditablePack() { REQUIRE(pack::open(file.data(), file.size(), records).ok()); }

    /// Corrects the checksum, and checks that the reader then refuses the pack with these words.
    void check_refused(std::string_view words) {
        pack::seal(file);
        pack::Pack reopened;
        const std::string message = pack::open(file.data(), file.size(), reopened).message.data();
        CAPTURE(message);
        CHECK(message.find(words) != std::string::npos);
    }
};

} // namespace

TEST_CASE("reader: every prefix and every changed byte is refused") {
    const Bytes file = two_cubes();
    REQUIRE(fault_of(file) == Fault::none);
    for (std::size_t size = 0; size < file.size(); ++size) {
        const Bytes prefix(file.data(), file.data() + size);
        const Fault expected = size < pack::magic.size() ? Fault::not_a_pack : Fault::truncated;
        REQUIRE(fault_of(prefix) == expected);
    }

    // The minor version may have any value, and lies outside the checksum.
    constexpr std::size_t minor_version = offsetof(pack::Header, minor_version);
    for (std::size_t offset = 0; offset < file.size(); ++offset) {
        Bytes changed = file;
        changed[offset] ^= 0x10;
        const bool is_accepted = fault_of(changed) == Fault::none;
        const bool is_in_minor_version = offset == minor_version || offset == minor_version + 1;
        REQUIRE(is_accepted == is_in_minor_version);
    }
}

TEST_CASE_FIXTURE(EditablePack, "reader: a record that breaks a rule is named, with the rule") {
    SUBCASE("vertex span") {
        --edit(records.parts[0]).vertex_span;
        check_refused("part 0 is invalid: an index lies outside");
    }
    SUBCASE("base vertex") {
        ++edit(records.parts[1]).base_vertex;
        check_refused("past the end of a buffer");
    }
    SUBCASE("primitive count") {
        ++edit(records.parts[0]).primitive_count;
        check_refused("past the end of their buffer");
    }
    SUBCASE("material") {
        edit(records.parts[0]).material = 1;
        check_refused("does not exist");
    }
    SUBCASE("primitive type") {
        edit(records.parts[0]).primitive = pack::Primitive::point_list;
        check_refused("indexed points");
    }
    SUBCASE("usage") {
        edit(records.elements[1]).usage = pack::Usage::position;
        check_refused("occurs once");
    }
    SUBCASE("FVF code") {
        edit(records.declarations[0]).fvf = 2;
        check_refused("FVF");
    }
    SUBCASE("parent") {
        edit(records.nodes[0]).parent = 1;
        check_refused("before its parent");
    }
    SUBCASE("matrix") {
        edit(records.matrices[1])[0][0] = -2;
        check_refused("mirrors");
    }
    SUBCASE("bounds") {
        edit(records.models[0]).bounds.radius = NAN;
        check_refused("not finite");
    }
}

TEST_CASE_FIXTURE(EditablePack, "reader: sections are checked, and an unknown required one is named") {
    SUBCASE("unknown tag") {
        sections[2].tag = {'W', 'H', 'A', 'T'};
        check_refused("section WHAT is required");
    }
    SUBCASE("too many records") {
        sections[2].record_count = 1 << 30;
        check_refused("outside the pack");
    }
    SUBCASE("repeated tag") {
        sections[2] = sections[1];
        sections[1].record_count = 0;
        check_refused("occurs twice");
    }
}

} // namespace meshc::test
