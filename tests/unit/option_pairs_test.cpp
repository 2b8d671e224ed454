// Compiles small seeded models with every pair of build options. Each pair must either give a valid pack whose level 0
// has the model's surface area, or be one that the manual rules out.
#include "formats/pack/reader.h"
#include "formats/packing/decode.h"
#include "lib/compiler.h"
#include "lib/options/options.h"
#include "tests/unit/shapes.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace meshc::test::option_pairs {
namespace {

// The options

/// Values by the option's name.
using OptionValues = std::map<std::string, std::string>;

constexpr const char* position_only_layout = "position:float3";
constexpr const char* fvf_without_color = "fvf:0x112";
constexpr const char* two_stream_layout = "position:short4 normal:float3 blendweight:float2 blendindices:d3dcolor | "
                                          "color:d3dcolor texcoord:short2 tangent:float4";

/// The values that are paired. One that does nothing alone comes with the option that it depends on.
/// Paths count from the model's folder.
std::vector<OptionValues> option_choices() {
    return {
        {{"scale", "2.5"}},
        {{"up", "z"}},
        {{"encoding", "CP1252"}},
        {{"include-hidden", "true"}},
        {{"smooth-angle", "0"}},
        {{"smooth-angle", "180"}},
        {{"merge", "true"}},
        {{"include", "land*"}},
        {{"exclude", "land*"}},

        {{"textures", "external"}},
        {{"textures", "names"}},
        {{"texture-format", "dxt1"}},
        {{"texture-format", "dxt5"}},
        {{"texture-path", "images"}},
        {{"max-texture-size", "4"}},

        {{"layout", "tangent"}},
        {{"layout", "compact"}},
        {{"layout", position_only_layout}},
        {{"layout", fvf_without_color}},
        {{"layout", two_stream_layout}},
        {{"profile", "portable"}},
        {{"profile", "sm2"}},
        {{"profile", "any"}},
        {{"colors", "repainted"}},
        {{"right-handed", "true"}},
        {{"flip-winding", "true"}},
        {{"flip-v", "true"}},

        {{"primitive", "strip"}},
        {{"index", "16"}},
        {{"index", "32"}},
        {{"no-index", "true"}},
        {{"keep-lines", "true"}},
        {{"overdraw", "true"}},

        {{"lod", "auto"}},
        {{"lod", "0.5"}, {"lod-kind", "index"}},
        {{"lod", "0.5"}, {"lod-kind", "vertex"}},
        {{"lod", "0.5"}, {"lod-kind", "rebuilt"}},
        {{"lod-error", "0.05"}},
        {{"lod", "0.5"}, {"lod-keep", "rock"}},
        {{"lod", "0.5"}, {"lod-weights", "true"}},
        {{"lod-model", "coarse"}},
        {{"lod", "0.5,0.25"}, {"geomorph", "true"}},

        {{"static", "true"}},
        {{"max-bones", "2"}},
        {{"max-bones", "3"}},
        {{"clip-tolerance", "0.5"}},

        {{"strict", "true"}},
        {{"max-triangles", "1000"}, {"max-vertices", "3000"}, {"max-parts", "100"}, {"max-bytes", "1000000"}},
    };
}

std::vector<std::string> per_model_option_names() {
    std::vector<std::string> names;
    for (const Option& option : option_table()) {
        if (option.scope == Scope::model || option.scope == Scope::pack)
            names.emplace_back(option.syntax.name);
    }
    return names;
}

/// Empty if the option is not set.
std::string value_of(const OptionValues& options, const std::string& name) {
    const auto found = options.find(name);
    return found == options.end() ? "" : found->second;
}

/// Whether docs/layouts.md rules these options out, under "Profiles" or "Sharing".
bool is_ruled_out(const OptionValues& options) {
    const std::string layout = value_of(options, "layout");
    const bool has_variant = options.contains("colors");
    const bool layout_lacks_color = layout == position_only_layout || layout == fvf_without_color;
    if (has_variant && layout_lacks_color)
        return true;

    if (value_of(options, "profile") != "portable")
        return false;
    const bool needs_second_stream = has_variant || options.contains("geomorph") || layout == two_stream_layout;
    const bool needs_32_bit_indices = value_of(options, "index") == "32";
    return needs_second_stream || needs_32_bit_indices;
}

/// docs/characters.md makes it an error for a triangle to need more bones than --max-bones. Those of the skinned model
/// need two, but one of a generated level can have another bone at each corner. Levels of the vertex kind share their
/// triangles, so there a triangle needs the bones of every level.
bool may_need_too_many_bones(const OptionValues& options) {
    if (value_of(options, "lod-kind") == "vertex")
        return options.contains("max-bones");
    const bool generates_levels = options.contains("lod") || options.contains("lod-error");
    return generates_levels && value_of(options, "max-bones") == "2";
}

// The models

using Triangle = std::array<Index, 3>;

/// A bumpy square of `side` by `side` points.
struct Grid {
    Index side = 0;
    std::vector<Vec3> points;
    std::vector<Triangle> triangles;
};

/// An object that level 0 draws, unless it is hidden or the options leave it out.
struct SampleObject {
    std::string name;
    double area = 0;
    bool hidden = false;
};

using SampleObjects = std::vector<SampleObject>;

/// What differs between a model and its copies for --colors and --lod-model.
struct Variation {
    Index land_side = 0;
    unsigned color_seed = 0;
};

/// Writes a model and its side files.
using ModelWriter = SampleObjects (*)(const std::filesystem::path& file, Variation variation);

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

double triangle_area(Vec3d a, Vec3d b, Vec3d c) {
    return glm::length(glm::cross(b - a, c - a)) / 2;
}

double area_of(const Grid& grid) {
    double area = 0;
    for (const Triangle& triangle : grid.triangles)
        area += triangle_area(grid.points[triangle[0]], grid.points[triangle[1]], grid.points[triangle[2]]);
    return area;
}

void save(const std::filesystem::path& file, const std::string& bytes) {
    std::ofstream(file, std::ios::binary) << bytes;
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

SampleObjects write_static_model(const std::filesystem::path& file, Variation variation) {
    Random random(1);
    const Grid land = make_grid(variation.land_side, 0, random);
    const Grid rock = make_grid(rock_side, 5, random);
    const Grid landmark = make_grid(rock_side, 10, random);

    std::string chunks = mqo_object("land", "mirror 1\nmirror_axis 1", land, variation.color_seed);
    chunks += mqo_object("rock", "translation 5 0 0", rock, variation.color_seed);
    chunks += mqo_object("landmark", "visible 0", landmark, variation.color_seed);
    save(file, mqo_document(chunks));
    return {
        {.name = "land", .area = 2 * area_of(land)},
        {.name = "rock", .area = area_of(rock)},
        {.name = "landmark", .area = area_of(landmark), .hidden = true},
    };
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

SampleObjects write_skinned_model(const std::filesystem::path& file, Variation variation) {
    Random random(2);
    const Grid land = make_grid(variation.land_side, 0, random);
    const Grid morph_target = make_grid(variation.land_side, 0, random);
    const Grid rock = make_grid(rock_side, 5, random);

    std::filesystem::path rig_file = file;
    rig_file.replace_extension(".mqx");
    save(rig_file, fmt::format(R"(<MetasequoiaDocument>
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
    save(file, mqo_document(chunks));
    return {{.name = "land", .area = area_of(land)}, {.name = "rock", .area = area_of(rock)}};
}

template <class Element>
std::string bytes_of(const std::vector<Element>& elements) {
    return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Element)};
}

/// One glTF mesh under three nodes: as it is, mirrored, and twice as large. A clip moves the last.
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
    save(buffer_file, buffer);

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
    save(file, text);
    return {
        {.name = "land", .area = area_of(land)},
        {.name = "land_mirrored", .area = area_of(land)},
        {.name = "rock", .area = 4 * area_of(land)},
    };
}

/// The land's level has other faces, and the rock's only moves its vertices.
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
    save(file, mqo_document(chunks));
    return {{.name = "land_LOD0", .area = area_of(land)}, {.name = "rock", .area = area_of(rock)}};
}

SampleObjects write_hidden_model(const std::filesystem::path& file, Variation variation) {
    Random random(5);
    const Grid land = make_grid(variation.land_side, 0, random);
    save(file, mqo_document(mqo_object("land", "visible 0", land, variation.color_seed)));
    return {{.name = "land", .area = area_of(land), .hidden = true}};
}

/// A model in a temporary folder, with the files that the options name.
class Sample {
public:
    Sample(ModelWriter write_model, const char* extension) : extension_(extension) {
        Random random(6);
        std::filesystem::create_directories(folder_ / "images");
        save(folder_ / "noise.tga", noise_tga(random));
        objects_ = write_model(model_path("model"), {.land_side = 5, .color_seed = 1});
        write_model(model_path("repainted"), {.land_side = 5, .color_seed = 2});
        write_model(model_path("coarse"), {.land_side = 3, .color_seed = 1});
    }

    Sample(const Sample&) = delete;
    Sample& operator=(const Sample&) = delete;

    ~Sample() {
        std::error_code ignored;
        std::filesystem::remove_all(folder_, ignored);
    }

    const SampleObjects& objects() const { return objects_; }

    CompileResult compile_with(const OptionValues& options) const {
        CompileOptions resolved = {{"jobs", "1"}}; // Starting threads would take longer than so small a model.
        for (const auto& [name, value] : options) {
            if (name == "colors" || name == "lod-model")
                resolved.emplace_back(name, model_path(value).string());
            else if (name == "texture-path")
                resolved.emplace_back(name, (folder_ / value).string());
            else
                resolved.emplace_back(name, value);
        }
        return compile(model_path("model"), resolved);
    }

private:
    std::filesystem::path model_path(const std::string& stem) const { return folder_ / (stem + extension_); }

    std::filesystem::path folder_ =
        std::filesystem::temp_directory_path() / fmt::format("meshc-{}", std::random_device()());
    std::string extension_;
    SampleObjects objects_;
};

// The checks

bool is_drawn(const SampleObject& object, const OptionValues& options) {
    if (object.hidden && !options.contains("include-hidden"))
        return false;
    // Both --include and --exclude have the pattern "land*".
    if (object.name.starts_with("land"))
        return !options.contains("exclude");
    return !options.contains("include");
}

double expected_area(const SampleObjects& objects, const OptionValues& options) {
    double area = 0;
    for (const SampleObject& object : objects) {
        if (is_drawn(object, options))
            area += object.area;
    }
    const double scale = options.contains("scale") ? std::stod(options.at("scale")) : 1;
    return area * scale * scale;
}

double level_0_area(const pack::Pack& opened) {
    const pack::Model& model = opened.models[0];
    const pack::Level& level = opened.levels[model.levels.first];
    double area = 0;
    for (const pack::Part& part : opened.parts[level.parts]) {
        const pack::DecodedPart decoded = pack::decode_in_model_space(opened, model, part);
        if (decoded.corners_per_primitive != 3)
            continue;
        for (std::size_t first = 0; first < decoded.indices.size(); first += 3) {
            const Vec3 a = decoded.vertices.positions[decoded.indices[first]];
            const Vec3 b = decoded.vertices.positions[decoded.indices[first + 1]];
            const Vec3 c = decoded.vertices.positions[decoded.indices[first + 2]];
            area += triangle_area(a, b, c);
        }
    }
    return area;
}

/// The codes of the diagnostics of one severity, with a space between them.
std::string codes_of(const CompileResult& result, Severity severity) {
    std::string codes;
    for (const Diagnostic& diagnostic : result.diagnostics) {
        if (diagnostic.severity != severity)
            continue;
        if (!codes.empty())
            codes += ' ';
        codes += diagnostic.code;
    }
    return codes;
}

std::string command_line_of(const OptionValues& options) {
    std::string text = "meshc build";
    for (const auto& [name, value] : options)
        text += fmt::format(" --{}='{}'", name, value);
    return text;
}

void check_pack(const CompileResult& result, double area) {
    pack::Pack opened;
    const bool opens = pack::open(result.pack.data(), result.pack.size(), opened).ok();
    CHECK(opens);
    if (!opens)
        return;
    // It allows for 16-bit positions. The smallest triangle is over five times as large a part of any model.
    constexpr double tolerance = 0.0005;
    CHECK(level_0_area(opened) == doctest::Approx(area).epsilon(tolerance));
}

void check_options(const Sample& sample, const OptionValues& options) {
    INFO(command_line_of(options));
    // doctest logs nothing for a crash. With --success, this check logs each pair before it is compiled.
    REQUIRE(!options.empty());
    const CompileResult result = sample.compile_with(options);
    const std::string errors = codes_of(result, Severity::error);
    const bool has_warnings = !codes_of(result, Severity::warning).empty();
    CAPTURE(errors);

    if (is_ruled_out(options)) {
        CHECK(!result.ok());
        CHECK((errors == "bad-option" || errors == "past-profile"));
    } else if (options.contains("strict") && has_warnings) {
        CHECK(!result.ok());
        CHECK(errors == "strict");
    } else if (errors == "too-many-bones") {
        CHECK(may_need_too_many_bones(options));
    } else {
        CHECK(errors.empty());
        check_pack(result, expected_area(sample.objects(), options));
    }
}

/// Each choice is paired with itself too, which tries it alone. Where both set an option, the later value is used.
void check_all_pairs(const Sample& sample) {
    const std::vector<OptionValues> choices = option_choices();
    for (std::size_t first = 0; first < choices.size(); ++first) {
        for (std::size_t second = first; second < choices.size(); ++second) {
            OptionValues options = choices[second];
            options.insert(choices[first].begin(), choices[first].end());
            check_options(sample, options);
        }
    }
}

} // namespace

TEST_CASE("option pairs: every per-model option is paired") {
    std::set<std::string> known;
    for (const OptionValues& choice : option_choices()) {
        for (const auto& [name, value] : choice)
            known.insert(name);
    }
    for (const std::string& name : per_model_option_names())
        CHECK_MESSAGE(known.contains(name), "add --", name, " to option_choices");
}

TEST_CASE("option pairs: a static model with a mirror, lines and a hidden object") {
    check_all_pairs(Sample(write_static_model, ".mqo"));
}

TEST_CASE("option pairs: a skinned model with a morph") {
    check_all_pairs(Sample(write_skinned_model, ".mqo"));
}

TEST_CASE("option pairs: an instanced model with a clip") {
    check_all_pairs(Sample(write_instanced_model, ".gltf"));
}

TEST_CASE("option pairs: a model with authored levels") {
    check_all_pairs(Sample(write_model_with_levels, ".mqo"));
}

TEST_CASE("option pairs: a model with nothing visible") {
    check_all_pairs(Sample(write_hidden_model, ".mqo"));
}

} // namespace meshc::test::option_pairs
