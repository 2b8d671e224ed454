// Compiles small seeded models with every pair of build options. Each pair must either give a valid pack whose level 0
// has the model's surface area, or be one that the manual rules out.
#include "formats/pack/reader.h"
#include "formats/packing/decode.h"
#include "formats/unpack/unpack.h"
#include "lib/compiler.h"
#include "lib/options/options.h"
#include "tests/unit/option_samples.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <set>
#include <string>
#include <vector>

namespace meshc::test::option_pairs {
namespace {

// The options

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
        {{"keep-materials", "true"}},

        {{"rotate", "-90,30,0"}},
        {{"center", "true"}},
        {{"ground", "true"}},
        {{"move", "-1,2,0.5"}},

        {{"textures", "external"}},
        {{"textures", "names"}},
        {{"texture-format", "dxt1"}},
        {{"texture-format", "dxt5"}},
        {{"texture-path", "images"}, {"texture-tree", "images"}},
        {{"max-texture-size", "4"}},
        {{"material", "*:texture=noise.tga"}},
        {{"material", "*:blend=blended"}},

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
        {{"cache-order", "adaptive"}},
        {{"overdraw", "true"}},

        {{"lod", "auto"}},
        {{"lod", "0.5"}, {"lod-kind", "index"}},
        {{"lod", "0.5"}, {"lod-kind", "vertex"}},
        {{"lod", "0.5"}, {"lod-kind", "rebuilt"}},
        {{"lod-error", "0.05"}},
        {{"lod", "0.5"}, {"lod-keep", "rock"}},
        {{"lod", "0.5"}, {"lod-weights", "true"}},
        {{"lod", "0.5"}, {"lod-lock-borders", "true"}, {"lod-keep-hidden", "true"}},
        {{"lod-model", "coarse"}},
        {{"lod", "0.5,0.25"}, {"geomorph", "true"}},

        {{"static", "true"}},
        {{"max-bones", "2"}},
        {{"max-bones", "3"}},
        {{"clip-tolerance", "0.5"}, {"ticks-per-second", "30"}},
        {{"clips", "coarse"}, {"clip", "rise:name=start,seconds=0..0.25"}},
        {{"dense-morphs", "true"}, {"dense-clips", "true"}},

        {{"compress", "true"}},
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

void check_unpacks_to_plain(const Sample& sample, OptionValues options, CompileResult& result) {
    CHECK(pack::is_compressed(result.pack.data(), result.pack.size()));
    CHECK(pack::unpack(result.pack).ok());
    options.erase("compress");
    CHECK((result.pack == sample.compile_with(options).pack));
}

void check_options(const Sample& sample, const OptionValues& options) {
    INFO(command_line_of(options));
    // doctest logs nothing for a crash. With --success, this check logs each pair before it is compiled.
    REQUIRE(!options.empty());
    CompileResult result = sample.compile_with(options);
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
        if (options.contains("compress"))
            check_unpacks_to_plain(sample, options, result);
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
