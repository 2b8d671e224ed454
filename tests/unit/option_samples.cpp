#include "tests/unit/option_samples.h"

#include "formats/support/system/files.h"
#include "tests/unit/shapes.h"

#include <fmt/format.h>

#include <array>
#include <random>

namespace meshc::test::option_pairs {
namespace {

using Triangle = std::array<Index, 3>;

/// A bumpy square of `side` by `side` points.
struct Grid {
    Index side = 0;
    std::vector<Vec3> points;
    std::vector<Triangle> triangles;
};

constexpr Index rock_side = 3;

/// It is 4 units wide, and starts at x = `left`.
Grid make_grid(Index side, float left, Random& random) {
    Grid grid;
    grid.side = side;
    const float spacing = 4.0F / static_cast<float>(side - 1);
    for (Index row = 0; row < side; ++row) {
        for (Index column = 0; column < side; ++column) {
            const float x = left + spacing * static_cast<float>(column);
            const float z = spacing * static_cast<float>(row);
            grid.points.emplace_back(x, random.between(0, 0.4F), z);
        }
    }
    for (Index row = 0; row + 1 < side; ++row) {
        for (Index column = 0; column + 1 < side; ++column) {
            const Index corner = row * side + column;
            grid.triangles.push_back({corner, corner + 1, corner + side});
            grid.triangles.push_back({corner + 1, corner + side + 1, corner + side});
        }
    }
    return grid;
}

double area_of(const Grid& grid) {
    double area = 0;
    for (const Triangle& triangle : grid.triangles)
        area += triangle_area(grid.points[triangle[0]], grid.points[triangle[1]], grid.points[triangle[2]]);
    return area;
}

/// An uncompressed 24-bit TGA of 8 by 8 texels.
std::string noise_tga(Random& random) {
    constexpr std::size_t side = 8;
    constexpr char true_color = 2;
    constexpr char bits_per_texel = 24;
    std::string bytes = {0, 0, true_color, 0, 0, 0, 0, 0, 0, 0, 0, 0, side, 0, side, 0, bits_per_texel, 0};
    for (std::size_t index = 0; index < side * side * 3; ++index)
        bytes += static_cast<char>(random.below(256));
    return bytes;
}

/// Faces with UVs and opaque colours. The first half has material 0, and the second material 1.
std::string mqo_faces(const Grid& grid, unsigned color_seed) {
    constexpr Index opaque_alpha = 0xFF000000;
    constexpr Index rgb_count = 0x1000000;
    Random random(color_seed);
    std::string text;
    for (std::size_t face = 0; face < grid.triangles.size(); ++face) {
        const Triangle& triangle = grid.triangles[face];
        const int material = face < grid.triangles.size() / 2 ? 0 : 1;
        const Index color = opaque_alpha + random.below(rgb_count);
        std::string uvs;
        for (const Index point : triangle)
            uvs += fmt::format(" {} {}", grid.points[point].x / 4, grid.points[point].z / 4);
        text += fmt::format("3 V({} {} {}) M({}) UV({}) ", triangle[0], triangle[1], triangle[2], material, uvs);
        text += fmt::format("COL({0} {0} {0})\n", color);
    }
    return text;
}

/// Beside its triangles, the object has one line and one vertex with a painted weight.
std::string mqo_object(const std::string& name, const std::string& fields, const Grid& grid, unsigned color_seed) {
    std::string text = fmt::format("Object \"{}\" {{\n{}\n", name, fields);
    text += fmt::format("vertex {} {{\n", grid.points.size());
    for (const Vec3 point : grid.points)
        text += fmt::format("{} {} {}\n", point.x, point.y, point.z);
    text += "}\nvertexattr {\nweit {\n1 1\n}\n}\n";
    text += fmt::format("face {} {{\n", grid.triangles.size() + 1);
    text += mqo_faces(grid, color_seed);
    text += "2 V(0 1) M(1)\n}\n}\n";
    return text;
}

std::string mqo_document(const std::string& chunks) {
    const std::string header = R"(Metasequoia Document
Format Text Ver 1.1
Material 2 {
"grass" vcol(1) col(1 1 1 1) tex("noise.tga")
"sand" vcol(1) col(1 1 0 1)
}
)";
    return header + chunks + "Eof\n";
}

/// A chain of bones, one for each row of points, so that a triangle needs two. Identifiers count from 1.
std::string mqx_bones(const Grid& grid) {
    std::string text;
    for (Index row = 0; row < grid.side; ++row) {
        text += fmt::format(R"(<Bone id="{0}" name="bone{0}" parent="{1}" pos="0,0,{1}"><W obj="1">)", row + 1, row);
        for (Index column = 0; column < grid.side; ++column)
            text += fmt::format(R"(<V v="{}" w="100"/>)", row * grid.side + column + 1);
        text += "</W></Bone>\n";
    }
    return text;
}

template <class Element>
std::string bytes_of(const std::vector<Element>& elements) {
    return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Element)};
}

} // namespace

SampleObjects write_static_model(const std::filesystem::path& file, Variation variation) {
    Random random(1);
    const Grid land = make_grid(variation.land_side, 0, random);
    const Grid rock = make_grid(rock_side, 5, random);
    const Grid landmark = make_grid(rock_side, 10, random);

    std::string chunks = mqo_object("land", "mirror 1\nmirror_axis 1", land, variation.color_seed);
    chunks += mqo_object("rock", "translation 5 0 0", rock, variation.color_seed);
    chunks += mqo_object("landmark", "visible 0", landmark, variation.color_seed);
    write_file(file, mqo_document(chunks));
    return {
        {.name = "land", .area = 2 * area_of(land)},
        {.name = "rock", .area = area_of(rock)},
        {.name = "landmark", .area = area_of(landmark), .hidden = true},
    };
}

SampleObjects write_skinned_model(const std::filesystem::path& file, Variation variation) {
    Random random(2);
    const Grid land = make_grid(variation.land_side, 0, random);
    const Grid morph_target = make_grid(variation.land_side, 0, random);
    const Grid rock = make_grid(rock_side, 5, random);

    std::filesystem::path rig_file = file;
    rig_file.replace_extension(".mqx");
    write_file(rig_file, fmt::format(R"(<MetasequoiaDocument>
<Plugin.56A31D20.71F282AB><BoneSet2>{}</BoneSet2></Plugin.56A31D20.71F282AB>
<Plugin.56A31D20.C452C6DB><MorphSet>
<TargetList base="land"><Target name="quake"/></TargetList>
</MorphSet></Plugin.56A31D20.C452C6DB>
</MetasequoiaDocument>)",
                                     mqx_bones(land)));

    std::string chunks = fmt::format("IncludeXml \"{}\"\n", rig_file.filename().string());
    chunks += mqo_object("land", "uid 1", land, variation.color_seed);
    chunks += mqo_object("quake", "uid 2", morph_target, variation.color_seed);
    chunks += mqo_object("rock", "uid 3", rock, variation.color_seed);
    write_file(file, mqo_document(chunks));
    return {{.name = "land", .area = area_of(land)}, {.name = "rock", .area = area_of(rock)}};
}

SampleObjects write_instanced_model(const std::filesystem::path& file, Variation variation) {
    Random random(3);
    const Grid land = make_grid(variation.land_side, 0, random);
    const std::string key_times = bytes_of<float>({0, 1, 2});
    const std::string key_positions = bytes_of<Vec3>({{5, 0, 0}, {5, 1, 0}, {5, 3, 0}});
    const std::string points = bytes_of(land.points);
    const std::string buffer = key_times + key_positions + points + bytes_of(land.triangles);
    const std::size_t points_offset = key_times.size() + key_positions.size();

    std::filesystem::path buffer_file = file;
    buffer_file.replace_extension(".bin");
    write_file(buffer_file, buffer);

    std::string text = R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, 1, 2]}],
        "nodes": [{"name": "land", "mesh": 0},
                  {"name": "land_mirrored", "mesh": 0, "scale": [-1, 1, 1]},
                  {"name": "rock", "mesh": 0, "scale": [2, 2, 2], "translation": [5, 0, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 2}, "indices": 3}]}],
        "animations": [{"name": "rise", "samplers": [{"input": 0, "output": 1}],
                        "channels": [{"sampler": 0, "target": {"node": 2, "path": "translation"}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 3},
                      {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3, "byteOffset": 12},)";
    text += fmt::format(R"({{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": {}, "byteOffset": {}}},)",
                        land.points.size(), points_offset);
    text +=
        fmt::format(R"({{"bufferView": 0, "componentType": 5125, "type": "SCALAR", "count": {}, "byteOffset": {}}}],)",
                    3 * land.triangles.size(), points_offset + points.size());
    text += fmt::format(R"("bufferViews": [{{"buffer": 0, "byteLength": {}}}],)", buffer.size());
    text += fmt::format(R"("buffers": [{{"uri": "{}", "byteLength": {}}}]}})", buffer_file.filename().string(),
                        buffer.size());
    write_file(file, text);
    return {
        {.name = "land", .area = area_of(land)},
        {.name = "land_mirrored", .area = area_of(land)},
        {.name = "rock", .area = 4 * area_of(land)},
    };
}

SampleObjects write_model_with_levels(const std::filesystem::path& file, Variation variation) {
    Random random(4);
    const Grid land = make_grid(variation.land_side, 0, random);
    const Grid coarse_land = make_grid(2, 0, random);
    const Grid rock = make_grid(rock_side, 5, random);
    Grid folded_rock = rock;
    folded_rock.points[1] = folded_rock.points[0];

    std::string chunks = mqo_object("land_LOD0", "", land, variation.color_seed);
    chunks += mqo_object("land_LOD1", "visible 0", coarse_land, variation.color_seed);
    chunks += mqo_object("rock", "", rock, variation.color_seed);
    chunks += mqo_object("rock_LOD1", "", folded_rock, variation.color_seed);
    write_file(file, mqo_document(chunks));
    return {{.name = "land_LOD0", .area = area_of(land)}, {.name = "rock", .area = area_of(rock)}};
}

SampleObjects write_hidden_model(const std::filesystem::path& file, Variation variation) {
    Random random(5);
    const Grid land = make_grid(variation.land_side, 0, random);
    write_file(file, mqo_document(mqo_object("land", "visible 0", land, variation.color_seed)));
    return {{.name = "land", .area = area_of(land), .hidden = true}};
}

Sample::Sample(ModelWriter write_model, const char* extension)
    : folder_(std::filesystem::temp_directory_path() / fmt::format("meshc-{}", std::random_device()())),
      extension_(extension) {
    Random random(6);
    std::filesystem::create_directories(folder_ / "images");
    write_file(folder_ / "noise.tga", noise_tga(random));
    objects_ = write_model(model_path("model"), {.land_side = 5, .color_seed = 1});
    write_model(model_path("repainted"), {.land_side = 5, .color_seed = 2});
    write_model(model_path("coarse"), {.land_side = 3, .color_seed = 1});
}

Sample::~Sample() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

CompileResult Sample::compile_with(const OptionValues& options) const {
    CompileOptions resolved = {{"jobs", "1"}}; // Starting threads would take longer than so small a model.
    for (const auto& [name, value] : options) {
        if (name == "colors" || name == "lod-model" || name == "clips")
            resolved.emplace_back(name, model_path(value).string());
        else if (name == "texture-path" || name == "texture-tree")
            resolved.emplace_back(name, (folder_ / value).string());
        else
            resolved.emplace_back(name, value);
    }
    return compile(model_path("model"), resolved);
}

double triangle_area(Vec3d a, Vec3d b, Vec3d c) {
    return glm::length(glm::cross(b - a, c - a)) / 2;
}

} // namespace meshc::test::option_pairs
