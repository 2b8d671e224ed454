#include "lib/options/options.h"

#include "formats/support/diagnostics.h"
#include "formats/support/system/os.h"
#include "formats/support/text.h"
#include "lib/compile/layout/choose_layout.h"
#include "lib/options/values.h"

namespace meshc {
namespace {

using Value = std::string_view;

/// The words are in the order of the enumeration.
template <class Enum>
void choose(Enum& to, Value value, std::initializer_list<Value> words) {
    to = static_cast<Enum>(parse_choice(value, words));
}

void set_count(std::uint32_t& to, Value value, std::uint32_t least, std::uint32_t most) {
    to = static_cast<std::uint32_t>(parse_count(value, least, most));
}

void set_encoding(BuildOptions& to, Value value) {
    to.settings.encoding = value;
    if (!os::knows_encoding(to.settings.encoding))
        throw std::invalid_argument("expected the name of an encoding, such as CP932, CP1252 or UTF-8");
}

/// Checks all but what depends on the profile.
void set_layout(BuildOptions& to, Value value) {
    Settings alone;
    alone.layout = to.settings.layout = to_lower(trim(value));
    alone.profile = pack::Profile::any;
    check_layout(alone);
}

template <std::uint32_t flag>
void set_convention(BuildOptions& to, Value value) {
    to.settings.conventions = (to.settings.conventions & ~flag) | (parse_flag(value) ? flag : 0);
}

void set_index_bits(BuildOptions& to, Value value) {
    to.settings.index_bits = 16 * static_cast<std::uint32_t>(parse_choice(value, {"auto", "16", "32"}));
}

/// What one option allows, given the others.
void check_together(const Settings& settings) {
    try {
        check_layout(settings);
    } catch (const std::invalid_argument& error) {
        throw UsageError("bad-option", fmt::format("--layout {}: {}", settings.layout, error.what()));
    }
    if (settings.profile && settings.max_bones > settings.limits().max_bones)
        throw UsageError("bad-option", fmt::format("--max-bones: the profile allows {}", settings.limits().max_bones));
    if (settings.index_bits == 32 && settings.limits().max_vertex_index <= 0xFFFF)
        throw UsageError("bad-option", "--index 32: the profile has only 16-bit indices");
}

void set_lod(BuildOptions& to, Value value) {
    std::vector<float>& shares = to.settings.lod_shares;
    shares.clear();
    to.settings.lod_auto = value == "auto";
    if (value == "none")
        to.settings.lod_error.reset();
    if (value == "auto" || value == "none")
        return;
    constexpr const char* usage = "expected auto, none, or 1 to 15 shares such as 0.5,0.25";
    if (value.find_first_of("0123456789") == Value::npos)
        throw std::invalid_argument(usage);
    for (const Value share : split(value, ",")) {
        shares.push_back(static_cast<float>(parse_number(share, 1e-6, 1e6)));
        if (shares.back() > 1)
            throw std::invalid_argument(usage);
        if (shares.size() > 1 && shares.back() >= shares[shares.size() - 2])
            throw std::invalid_argument("expected each share to be smaller than the one before, as in 0.5,0.25");
    }
    if (shares.size() > 15)
        throw std::invalid_argument(usage);
}

void add_report(BuildOptions& to, Value value) {
    if (!to_lower(value).ends_with(".json") && !to_lower(value).ends_with(".html"))
        throw std::invalid_argument("expected a name that ends in .json or .html");
    to.reports.emplace_back(value);
}

std::uint64_t parse_budget(Value value) {
    return parse_count(value, 0, 1'000'000'000'000);
}

// clang-format off
constexpr Option options[] = {
    {{"output", "PATH", "The pack for one model, else a folder (default: beside each model)", "Files", 'o'},
     Scope::run, [](BuildOptions& to, Value value) { to.output = value; }},
    {{"bundle", "", "Put all the models in the one pack that --output names", "Files"},
     Scope::run, [](BuildOptions& to, Value value) { to.bundle = parse_flag(value); }},
    {{"match", "GLOB", "Take only the models that match, such as '*.mqo'", "Files", 0, true},
     Scope::run, [](BuildOptions& to, Value value) { to.match.emplace_back(value); }},
    {{"ignore", "GLOB", "Pass over the models and folders that match", "Files", 0, true},
     Scope::run, [](BuildOptions& to, Value value) { to.ignore.emplace_back(value); }},
    {{"depfile", "FILE", "List the files that were read, for Make or Ninja", "Files"},
     Scope::run, [](BuildOptions& to, Value value) { to.depfile = value; }},
    {{"report", "FILE", "Describe every model in a .json or .html file", "Files", 0, true},
     Scope::run, add_report},

    {{"jobs", "N", "Cores to use (default: all)", "Running", 'j'},
     Scope::run, [](BuildOptions& to, Value value) { set_count(to.jobs, value, 1, 1024); }},
    {{"watch", "", "Keep running, and rebuild on save", "Running"},
     Scope::run, [](BuildOptions& to, Value value) { to.watch = parse_flag(value); }},
    {{"quiet", "", "Print only warnings and errors", "Running", 'q'},
     Scope::run, [](BuildOptions& to, Value value) { to.quiet = parse_flag(value); }},
    {{"timings", "", "Print the time of each stage", "Running"},
     Scope::run, [](BuildOptions& to, Value value) { to.timings = parse_flag(value); }},
    {{"time-limit", "SECONDS", "Give up on a model after this long (default: 300)", "Running"},
     Scope::process, [](BuildOptions& to, Value value) { to.time_limit = parse_number(value, 0.001, 1e6); }},
    {{"memory-limit", "MIB", "Give up on a model that needs more (default: 8192)", "Running"},
     Scope::process, [](BuildOptions& to, Value value) { to.memory_limit = parse_count(value, 16, 1 << 24); }},

    {{"scale", "FACTOR", "Multiply all coordinates", "Import"},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.scale = parse_number(value, 1e-9, 1e9); }},
    {{"up", "y|z", "The axis that points up in the model; it becomes Y", "Import"},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.z_up = parse_choice(value, {"y", "z"}) == 1; }},
    {{"encoding", "NAME", "Of names in files that declare none (default: CP932 for MQO, else UTF-8)", "Import"},
     Scope::model, set_encoding},
    {{"include-hidden", "", "Keep hidden objects", "Import"},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.include_hidden = parse_flag(value); }},
    {{"smooth-angle", "DEGREES", "Recompute all normals, smoothing edges up to this angle", "Import"},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.smooth_angle = parse_number(value, 0, 180); }},
    {{"merge", "", "Join all objects, for one part a material", "Import"},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.merge = parse_flag(value); }},
    {{"include", "NAME", "Keep only the objects of this name; * and ? are wildcards", "Import", 0, true},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.include.emplace_back(value); }},
    {{"exclude", "NAME", "Leave out the objects of this name", "Import", 0, true},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.exclude.emplace_back(value); }},

    {{"textures", "embed|external|names", "Keep them in the pack (default), in .dds files, or only by name", "Textures"},
     Scope::model, [](BuildOptions& to, Value value) {
         choose(to.settings.texture_storage, value, {"embed", "external", "names"}); }},
    {{"texture-format", "auto|dxt1|dxt5|32bit", "How texels are stored (default: auto, by size and alpha)", "Textures"},
     Scope::model, [](BuildOptions& to, Value value) {
         choose(to.settings.texture_encoding, value, {"auto", "dxt1", "dxt5", "32bit"}); }},
    {{"texture-path", "DIR", "Also look here for images", "Textures", 0, true},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.texture_paths.emplace_back(value); }},
    {{"texture-output", "DIR", "Where external textures go (default: the output folder)", "Textures"},
     Scope::model, [](BuildOptions& to, Value value) { to.texture_dir = value; }},
    {{"max-texture-size", "N", "Shrink textures to at most this many texels a side", "Textures"},
     Scope::model, [](BuildOptions& to, Value value) { set_count(to.settings.max_texture_size, value, 4, 16384); }},

    {{"layout", "PRESET|SPEC", "fixed (default), tangent, compact, fvf:CODE, or elements; see the examples", "Vertices"},
     Scope::model, set_layout},
    {{"profile", "portable|sm2|sm3|any", "The devices to build for (default: sm3)", "Vertices"},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.profile = parse_profile(value); }},
    {{"colors", "FILE", "Add the vertex colours of this copy of the model as a variant", "Vertices", 0, true},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.color_files.emplace_back(value); }},
    {{"right-handed", "", "Negate Z", "Vertices"},
     Scope::model, set_convention<pack::Model::right_handed>},
    {{"flip-winding", "", "Make front faces counter-clockwise", "Vertices"},
     Scope::model, set_convention<pack::Model::flipped_winding>},
    {{"flip-v", "", "Count V upwards from the bottom of an image", "Vertices"},
     Scope::model, set_convention<pack::Model::flipped_v>},

    {{"primitive", "list|strip", "How triangles are drawn (default: list)", "Draws"},
     Scope::model, [](BuildOptions& to, Value value) { choose(to.settings.strips, value, {"list", "strip"}); }},
    {{"index", "auto|16|32", "Bits an index; 16 splits large parts (default: the fewest that fit)", "Draws"},
     Scope::model, set_index_bits},
    {{"no-index", "", "Draw without indices", "Draws"},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.indexed = !parse_flag(value); }},
    {{"keep-lines", "", "Keep lines and points", "Draws"},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.keep_lines = parse_flag(value); }},
    {{"overdraw", "", "Order opaque triangles so that fewer pixels are drawn twice", "Draws"},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.overdraw = parse_flag(value); }},

    {{"lod", "auto|none|SHARE,...", "Add levels with these shares of the triangles, such as 0.5,0.25", "Levels of detail"},
     Scope::model, set_lod},
    {{"lod-kind", "index|vertex|rebuilt", "Levels share vertices (default), indices, or nothing",
      "Levels of detail"},
     Scope::model, [](BuildOptions& to, Value value) {
         choose(to.settings.lod_kind, value, {"index", "vertex", "rebuilt"}); }},
    {{"lod-error", "DISTANCE", "No level may be farther than this from the model, in its units", "Levels of detail"},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.lod_error = parse_number(value, 0, 1e18); }},
    {{"lod-keep", "NAME", "Leave the objects and materials of this name whole", "Levels of detail", 0, true},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.lod_keep.emplace_back(value); }},
    {{"lod-weights", "", "Protect the vertices that have painted MQO weights", "Levels of detail"},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.lod_weights = parse_flag(value); }},
    {{"lod-model", "FILE", "Take the next level from this model", "Levels of detail", 0, true},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.lod_models.emplace_back(value); }},
    {{"geomorph", "", "Add a stream with each vertex's place in the next level", "Levels of detail"},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.geomorph = parse_flag(value); }},

    {{"static", "", "Bake the rest pose, and drop bones, morphs and clips", "Characters"},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.is_static = parse_flag(value); }},
    {{"max-bones", "N", "Split parts so that no draw has more bones (default: the profile's)", "Characters"},
     Scope::model, [](BuildOptions& to, Value value) { set_count(to.settings.max_bones.emplace(), value, 1, 256); }},
    {{"clip-tolerance", "SHARE", "Drop keys that move less than this share of the model (default: 0.0001)",
      "Characters"},
     Scope::model, [](BuildOptions& to, Value value) { to.settings.clip_tolerance = parse_number(value, 0, 1); }},

    {{"strict", "", "Fail on warnings", "Checks"},
     Scope::model, [](BuildOptions& to, Value value) { to.strict = parse_flag(value); }},
    {{"max-triangles", "N", "Fail if a pack has more triangles at level 0", "Checks"},
     Scope::model, [](BuildOptions& to, Value value) { to.budget.triangles = parse_budget(value); }},
    {{"max-vertices", "N", "Fail if a pack has more vertices at level 0", "Checks"},
     Scope::model, [](BuildOptions& to, Value value) { to.budget.vertices = parse_budget(value); }},
    {{"max-parts", "N", "Fail if a pack has more draw calls at level 0", "Checks"},
     Scope::model, [](BuildOptions& to, Value value) { to.budget.parts = parse_budget(value); }},
    {{"max-bytes", "N", "Fail if a pack is larger", "Checks"},
     Scope::model, [](BuildOptions& to, Value value) { to.budget.bytes = parse_budget(value); }},
};
// clang-format on

} // namespace

unsigned BuildOptions::cores() const {
    return jobs > 0 ? jobs : os::core_count();
}

std::span<const Option> option_table() {
    return options;
}

const Option* find_option(std::string_view name) {
    for (const Option& option : options)
        if (option.syntax.name == name)
            return &option;
    return nullptr;
}

void override_with(Assignments& assignments, const Assignments& winners) {
    for (const Assignment& winner : winners)
        std::erase_if(assignments, [&](const Assignment& assignment) { return assignment.name == winner.name; });
    assignments.insert(assignments.end(), winners.begin(), winners.end());
}

BuildOptions make_options(const Assignments& assignments) {
    BuildOptions made;
    for (const Assignment& assignment : assignments) {
        try {
            const Option* option = find_option(assignment.name);
            if (option == nullptr)
                throw std::invalid_argument("there is no such option");
            option->apply(made, assignment.value);
        } catch (const std::invalid_argument& error) {
            throw UsageError("bad-option", fmt::format("--{} {}: {}", assignment.name, assignment.value, error.what()));
        }
    }
    check_together(made.settings);
    return made;
}

} // namespace meshc
