// Small packs for the unit tests.
#pragma once

#include "formats/pack/d3d9_rules.h"
#include "formats/pack/reader.h"
#include "formats/packing/writer.h"
#include "lib/compile/assemble/assemble.h"
#include "lib/compile/compile.h"
#include "lib/options/config.h"
#include "tests/unit/shapes.h"

#include <cstring>

namespace meshc::test {

/// A pack that owns its bytes.
class OpenPack : public pack::Pack {
public:
    explicit OpenPack(Bytes file) : file_(std::move(file)) {
        const pack::Status status = pack::open(file_.data(), file_.size(), *this);
        REQUIRE(std::string(status.message.data()) == "");
    }
    explicit OpenPack(std::initializer_list<CompiledModel> compiled) : OpenPack(assemble_pack(compiled)) {}
    OpenPack(const OpenPack&) = delete;
    OpenPack& operator=(const OpenPack&) = delete;

private:
    Bytes file_;
};

/// Options of `meshc build`, with their values.
using Flags = std::vector<std::pair<std::string_view, std::string_view>>;

inline Settings settings_from(const Flags& flags) {
    Assignments assignments;
    for (const auto& [name, value] : flags)
        assignments.push_back(parse_flag(name, value));
    return make_options(assignments).settings;
}

inline CompiledModel compile_scene(const Scene& scene, const Flags& flags = {}) {
    Compilation compilation("scene", SourceFiles());
    return compile_model({scene, {}}, settings_from(flags), compilation);
}

/// With flat shading.
inline CompiledModel compile_mesh(const Mesh& mesh, const Flags& flags = {}) {
    Scene scene;
    scene.materials.emplace_back();
    Object& object = scene.objects.emplace_back();
    object.mesh = mesh;
    object.smoothing.flat = true;
    scene.nodes.push_back({.name = "mesh", .objects = {0}});
    return compile_scene(scene, flags);
}

/// `text` is the file `name`, which must need no other.
inline CompiledModel compile_text(const char* name, std::string_view text, const Flags& flags = {}) {
    const auto read = [=](const Path& path) {
        return path == name ? std::optional(FileContents{nullptr, text}) : std::nullopt;
    };
    Compilation compilation(name, SourceFiles(read));
    const Settings settings = settings_from(flags);
    return compile_model(read_model(name, settings, compilation), settings, compilation);
}

/// Draws exactly these points, in `part_count` equal parts. The compiler would clean and reorder them.
inline Bytes unindexed_pack(const std::vector<pack::Float3>& points,
                            pack::Primitive primitive = pack::Primitive::triangle_list, Index part_count = 1) {
    constexpr std::uint16_t stride = sizeof(pack::Float3);
    const Index size = count_of(points) * stride;
    pack::Writer writer;
    writer.add_string("");
    writer.vertex_buffers = {{writer.reserve_data(size), size}};
    writer.streams = {{0, 0, stride}};
    writer.elements = {{0, 0, pack::ElementType::float3, 0, pack::Usage::position, 0}, pack::end_of_elements};
    writer.declarations = {{{0, 1}, pack::fvf_code(writer.elements.data(), 1, stride), 1, {stride}}};
    writer.attributes = {{pack::Semantic::position, 0, pack::Usage::position, 0, 0, 3, {1, 1, 1, 1}, {}, 0}};
    writer.materials.emplace_back();

    pack::Part part{};
    part.node = part.index_buffer = part.matrix = pack::none;
    part.streams = {0, 1};
    part.primitive = primitive;
    part.vertex_span = count_of(points);
    part.primitive_count = pack::primitives_made(primitive, part.vertex_span);
    writer.parts.assign(part_count, part);
    writer.levels.emplace_back().parts = {0, part_count};

    pack::Model& model = writer.models.emplace_back();
    model.levels = model.attributes = {0, 1};
    return writer.finish([&](unsigned char* data) { std::memcpy(data, points.data(), size); });
}

inline Vec3 vec3_of(const pack::Float3& vector) {
    return {vector[0], vector[1], vector[2]};
}

} // namespace meshc::test
