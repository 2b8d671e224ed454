// Nodes, materials, subsets and triangles. ray_cast_test.cpp has the rays.
#include "formats/packing/decode.h"
#include "formats/support/system/files.h"
#include "tests/unit/packs.h"

#include <meshc/pack.h>

#include <fmt/format.h>

namespace meshc::test {
namespace {

/// An arm 5 along X, turned so that its X points up, with an empty frame 2 along that.
constexpr std::string_view arm_with_grip = R"(xof 0303txt 0032
Frame arm {
  FrameTransformMatrix { 0,1,0,0, -1,0,0,0, 0,0,1,0, 5,0,0,1;; }
  Mesh { 3; 0;0;0;, 0;1;0;, 1;0;0;; 1; 3;0,1,2;; }
  Frame grip { FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 2,0,0,1;; } }
})";

/// A triangle for each of `used`, which are indices into `names`.
std::string mqo_with_materials(const std::vector<std::string>& names, const std::vector<int>& used) {
    std::string text = fmt::format("Metasequoia Document\nFormat Text Ver 1.1\nMaterial {} {{\n", names.size());
    for (const std::string& name : names)
        text += fmt::format("\"{}\"\n", name);
    text += "}\n";
    for (const int material : used)
        text += fmt::format("Object \"o{0}\" {{\nvertex 3 {{\n0 0 {0}\n1 0 {0}\n0 1 {0}\n}}\n"
                            "face 1 {{\n3 V(0 1 2) M({0})\n}}\n}}\n",
                            material);
    return text + "Eof\n";
}

/// Gives the model's material `original` a blended copy, as a texture with a window in it would.
void add_split_copy(CompiledModel& model, Index original) {
    model.materials[original].split = {.source_number = original, .first = original};
    CompiledMaterial copy = model.materials[original];
    copy.record.blend = pack::Blend::blended;
    model.materials.push_back(copy);
}

std::vector<Index> subset_materials(const pack::Pack& opened, const pack::Model& model) {
    std::vector<Index> materials(pack::subset_count(opened, model));
    for (Index subset = 0; subset < materials.size(); ++subset)
        materials[subset] = pack::subset_material(opened, model, subset);
    CHECK(pack::subset_material(opened, model, count_of(materials)) == pack::none);
    return materials;
}

/// Twice the area, out of the front face.
Vec3 front_vector(const pack::Triangle& triangle) {
    const Vec3 first = vec3_of(triangle.positions[0]);
    return glm::cross(vec3_of(triangle.positions[1]) - first, vec3_of(triangle.positions[2]) - first);
}

/// By the divergence theorem. Only a closed surface that faces outward gives its true volume.
float enclosed_volume(const std::vector<pack::Triangle>& triangles) {
    float volume = 0;
    for (const pack::Triangle& triangle : triangles)
        volume += glm::dot(vec3_of(triangle.positions[0]), front_vector(triangle)) / 6;
    return volume;
}

} // namespace

TEST_CASE("queries: an empty frame is found, and carries a weapon at rest and in a pose") {
    for (const char* merge : {"false", "true"}) {
        const OpenPack opened({compile_text("arm.x", arm_with_grip, {{"merge", merge}})});
        const pack::Model& model = opened.models[0];
        const Index grip = pack::find_node(opened, model, "grip");
        REQUIRE(grip == 1);
        CHECK(pack::find_node(opened, model, "gri") == pack::none);
        CHECK(pack::node_matrix(opened, model, pack::none) == pack::identity);
        CHECK(pack::node_matrix(opened, model, grip) == pack::Matrix{{{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}, {5, 2, 0}}});

        pack::Pose locals = pack::rest_pose(opened, model);
        locals[0] = pack::identity;
        const pack::Pose pose = pack::to_model_space(opened, model, locals);
        const pack::Matrix world = {{{0, 0, -3}, {0, 3, 0}, {3, 0, 0}, {10, 0, 0}}};
        const pack::Matrix held = pack::node_world_matrix(opened, model, grip, world, pose);
        CHECK(pack::transform_point(held, {1, 0, 0}) == pack::Float3{10, 0, -9});
        CHECK(pack::transform_point(pack::without_scale(held), {1, 0, 0}) == pack::Float3{10, 0, -7});
    }
    CHECK(pack::without_scale({}) == pack::Matrix{});
}

TEST_CASE("queries: each model of a bundle has its own names and subset numbers") {
    const std::string text = mqo_with_materials({"unused", "paint", "glass"}, {1, 2});
    CompiledModel kept = compile_text("kept.mqo", text, {{"keep-materials", "true"}});
    add_split_copy(kept, 1);
    const CompiledModel plain = compile_text("plain.mqo", mqo_with_materials({"wood", "glass"}, {1}));

    // The materials are 0 to 2 and a copy, then 4, then 5 to 7 and a copy.
    const OpenPack opened({kept, plain, kept});
    const pack::Model last = opened.models[2]; // A copy of the record must do.
    CHECK(subset_materials(opened, opened.models[0]) == std::vector<Index>{0, 1, 2});
    CHECK(subset_materials(opened, last) == std::vector<Index>{5, 6, 7});
    constexpr Index no = pack::none;
    CHECK(subset_materials(opened, opened.models[1]) == std::vector<Index>{no, no, no, no, 4});
    const std::vector<Index> subsets = {0, 1, 2, 1, 4, 0, 1, 2, 1};
    for (Index material = 0; material < subsets.size(); ++material)
        CHECK(opened.subset_of(material) == subsets[material]);

    CHECK(pack::find_material(opened, last, "unused") == 5);
    CHECK(pack::find_material(opened, last, "paint") == 6);
    CHECK(pack::find_material(opened, opened.models[1], "glass") == 4);
    CHECK(pack::find_material(opened, opened.models[1], "paint") == pack::none);
    CHECK(pack::find_node(opened, last, "o2") == 1);

    const OpenPack alone({kept});
    CHECK(alone.subsets.empty());
    CHECK(subset_materials(alone, alone.models[0]) == std::vector<Index>{0, 1, 2});
    CHECK(pack::find_material(alone, alone.models[0], "unused") == 0);
    CHECK(OpenPack({plain, plain}).header.minor_version == 0);
}

TEST_CASE("queries: subset ranges that overlap, or are too few, are refused") {
    const CompiledModel kept = compile_text("a.mqo", mqo_with_materials({"a", "b"}, {1}), {{"keep-materials", "true"}});
    Bytes file = assemble_pack(std::vector{kept, kept});
    pack::Pack opened;
    REQUIRE(pack::open(file.data(), file.size(), opened).ok());
    const auto message_of = [&] {
        pack::seal(file);
        pack::Pack reopened;
        return std::string(pack::open(file.data(), file.size(), reopened).message.data());
    };
    const_cast<pack::ModelSubsets&>(opened.subsets[1]).materials.first = 1;
    CHECK(message_of().ends_with("do not follow those of the model before"));
    const std::span sections(reinterpret_cast<pack::Section*>(&file[sizeof opened.header]),
                             opened.header.section_count);
    for (pack::Section& section : sections)
        if (section.tag == pack::subsets_tag)
            section.record_count = 1;
    CHECK(message_of().ends_with("one for each model, or none"));
}

TEST_CASE("triangles: a cube faces outward in every layout, primitive and convention") {
    const std::vector<Flags> storages = {{},
                                         {{"primitive", "strip"}},
                                         {{"index", "32"}},
                                         {{"no-index", "true"}},
                                         {{"no-index", "true"}, {"primitive", "strip"}},
                                         {{"layout", "compact"}}};
    const std::vector<Flags> conventions = {{},
                                            {{"right-handed", "true"}},
                                            {{"flip-winding", "true"}},
                                            {{"right-handed", "true"}, {"flip-winding", "true"}}};
    for (const Flags& storage : storages) {
        for (Flags flags : conventions) {
            append(flags, storage);
            const OpenPack opened({compile_mesh(make_cube(), flags)});
            const pack::Model& model = opened.models[0];
            const std::vector<pack::Triangle> triangles = pack::read_triangles(opened, model, opened.parts[0]);
            CHECK(triangles.size() == 12);
            CHECK(enclosed_volume(triangles) == doctest::Approx(8).epsilon(1e-3));

            const pack::AttributeReader normals(opened, model, opened.parts[0], pack::Semantic::normal);
            for (const pack::Triangle& triangle : triangles) {
                const pack::Float4 normal = normals(triangle.indices[1]);
                CHECK(near(front_vector(triangle) / 4.0F, {normal[0], normal[1], normal[2]}, 0.02F));
            }
        }
    }
}

TEST_CASE("triangles: fans and strips follow Direct3D's order, and lines have none") {
    const std::vector<pack::Float3> points = {{0, 0, 0}, {0, 1, 0}, {1, 1, 0}, {1, 0, 0}, {1, 0, 0}, {2, -1, 0}};
    const auto corners_of = [&](pack::Primitive primitive) {
        const OpenPack opened(unindexed_pack(points, primitive));
        std::vector<Index> corners;
        for (const pack::Triangle& triangle : pack::read_triangles(opened, opened.models[0], opened.parts[0]))
            append(corners, triangle.indices);
        return corners;
    };
    CHECK(corners_of(pack::Primitive::triangle_fan) == std::vector<Index>{0, 1, 2, 0, 2, 3, 0, 4, 5});
    CHECK(corners_of(pack::Primitive::triangle_strip) == std::vector<Index>{0, 1, 2, 1, 3, 2});
    CHECK(corners_of(pack::Primitive::line_list).empty());
}

TEST_CASE("triangles: a shared mesh follows its node, and faces outward in a pose that mirrors") {
    Scene scene;
    scene.materials.emplace_back();
    scene.objects.emplace_back().mesh = make_cube();
    scene.nodes.push_back({.name = "small", .objects = {0}});
    scene.nodes.push_back({.name = "large", .local = Transform(glm::dmat3(2)), .objects = {0}});
    const OpenPack opened({compile_scene(scene)});
    const pack::Model& model = opened.models[0];
    const pack::Part& large = opened.parts[1];
    REQUIRE(large.matrix != pack::none);
    CHECK(enclosed_volume(pack::read_triangles(opened, model, large)) == doctest::Approx(64));

    const pack::Pose pose = {pack::identity, {{{-3, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}}};
    CHECK(enclosed_volume(pack::read_triangles(opened, model, large, pose)) == doctest::Approx(24));
    const std::optional<pack::RayHit> hit = pack::RayCaster(opened, model, 0, pose).cast({{9, 0, 0}, {-1, 0, 0}});
    CHECK(hit.value_or(pack::RayHit{}).distance == 6);
    CHECK(hit.value_or(pack::RayHit{}).part == 1);
    CHECK(hit.value_or(pack::RayHit{}).normal == pack::Float3{1, 0, 0});
}

TEST_CASE("triangles: a skinned and morphed character is where the exporters put it") {
    const std::string file(read_file("testdata/seeds/pack/v1-character.meshpack").bytes);
    const OpenPack opened(Bytes(file.begin(), file.end()));
    const pack::Model& model = opened.models[0];
    REQUIRE((!opened.joints.empty() && !opened.morphs.empty() && !opened.clips.empty()));

    const pack::Moment rest = pack::moment_of(opened, model, nullptr, 0);
    pack::Moment moved = pack::moment_of(opened, model, &opened.clips[0], opened.clips[0].duration / 2);
    moved.morph_weights[0] = 0.7F;
    for (const pack::Part& part : opened.parts[opened.levels[0].parts]) {
        const auto check_against = [&](const pack::Moment& moment, const std::vector<pack::Triangle>& triangles) {
            const pack::DecodedPart decoded = pack::decode_in_model_space(opened, model, part, nullptr, &moment);
            REQUIRE(3 * triangles.size() == decoded.indices.size());
            for (Index corner = 0; corner < decoded.indices.size(); ++corner)
                CHECK(near(vec3_of(triangles[corner / 3].positions[corner % 3]),
                           decoded.vertices.positions[decoded.indices[corner]]));
        };
        check_against(rest, pack::read_triangles(opened, model, part));
        check_against(moved, pack::read_triangles(opened, model, part, moved.pose, moved.morph_weights));
    }
}

} // namespace meshc::test
