#include "formats/packing/names.h"
#include "formats/support/system/os.h"
#include "lib/compile/layout/layout_spec.h"
#include "lib/options/clip_keys.h"
#include "lib/options/material_keys.h"
#include "lib/options/option_kinds.h"

#include <algorithm>
#include <stdexcept>

namespace meshc {
namespace {

constexpr std::uint64_t max_budget = 1'000'000'000'000;
constexpr std::size_t max_lod_ratios = 15;
constexpr const char* lod_usage = "expected auto, none, or 1 to 15 shares such as 0.5,0.25";
constexpr const char* prefer_usage = "expected extensions with commas between them, such as x,mqo";

Option report_value() {
    Option option = option_kinds::bind_field(&RunOptions::reports, [](std::string_view name) {
        if (!to_lower(name).ends_with(".json") && !to_lower(name).ends_with(".html"))
            throw std::invalid_argument("expected a name that ends in .json or .html");
        return name;
    });
    option.is_path = true;
    return option;
}

/// `x`, `.x` and `*.X` are all `.x`.
std::string parse_extension(std::string_view text) {
    text = trim(text);
    text.remove_prefix(std::min(text.find_first_not_of("*."), text.size()));
    if (text.empty() || text.find_first_of("/\\*?; ") != std::string_view::npos)
        throw std::invalid_argument(prefer_usage);
    return "." + to_lower(text);
}

Option prefer_value() {
    Option option;
    option.scope = Scope::run;
    option.syntax.repeatable = true;
    option.parse = [](std::string_view text) -> Setter {
        std::vector<std::string> extensions;
        for (const std::string_view extension : split(text, ","))
            extensions.push_back(parse_extension(extension));
        if (extensions.empty())
            throw std::invalid_argument(prefer_usage);
        return [extensions](BuildOptions& options) { append(options.run.prefer, extensions); };
    };
    return option;
}

Option encoding_value() {
    const auto parse = [](std::string_view name) {
        if (!os::knows_encoding(std::string(name)))
            throw std::invalid_argument("expected the name of an encoding, such as CP932, CP1252 or UTF-8");
        return name;
    };
    const auto check = [parse](const std::string& name) {
        if (!name.empty())
            parse(name);
    };
    return option_kinds::bind_checked_field(&Settings::encoding, parse, check);
}

/// What depends on the profile is checked once all options are known.
Option layout_value() {
    using Choice = decltype(Settings::layout);
    static constexpr std::array<std::string_view, 3> presets = {"fixed", "tangent", "compact"};
    const auto parse = [](std::string_view text) -> Choice {
        for (std::size_t preset = 0; preset < presets.size(); ++preset)
            if (equal_ignoring_case(trim(text), presets[preset]))
                return static_cast<LayoutPreset>(preset);
        return parse_layout(text);
    };
    const auto check = [](const Choice& layout) {
        if (const LayoutPreset* preset = std::get_if<LayoutPreset>(&layout))
            check_choice(static_cast<std::size_t>(*preset), presets);
        else if (std::get<CustomLayout>(layout) == nullptr)
            throw std::invalid_argument("expected a preset, or a layout that set_option made");
    };
    Option option = option_kinds::bind_checked_field(&Settings::layout, parse, check);
    option.syntax.choices = {presets.begin(), presets.end()};
    return option;
}

void check_lod_ratios(const std::vector<float>& ratios) {
    if (ratios.size() > max_lod_ratios)
        throw std::invalid_argument(lod_usage);
    for (std::size_t level = 0; level < ratios.size(); ++level) {
        if (!(ratios[level] >= 1e-6F && ratios[level] <= 1))
            throw std::invalid_argument(lod_usage);
        if (level > 0 && ratios[level] >= ratios[level - 1])
            throw std::invalid_argument("expected each share to be smaller than the one before, as in 0.5,0.25");
    }
}

std::vector<float> parse_lod_ratios(std::string_view text) {
    if (text.find_first_of("0123456789") == std::string_view::npos)
        throw std::invalid_argument(lod_usage);
    std::vector<float> ratios;
    for (const std::string_view ratio : split(text, ","))
        ratios.push_back(static_cast<float>(parse_number(ratio, 1e-6, 1e6)));
    check_lod_ratios(ratios);
    return ratios;
}

Option lod_value() {
    Option option;
    option.syntax.choices = {"auto", "none"};
    option.parse = [](std::string_view text) -> Setter {
        const bool is_auto = text == "auto";
        const bool is_none = text == "none";
        std::vector<float> ratios;
        if (!is_auto && !is_none)
            ratios = parse_lod_ratios(text);
        return [=](BuildOptions& options) {
            options.settings.lod_auto = is_auto;
            options.settings.lod_ratios = ratios;
            if (is_none) // By itself, it would ask for levels.
                options.settings.lod_error.reset();
        };
    };
    option.check = [](const BuildOptions& options) { check_lod_ratios(options.settings.lod_ratios); };
    return option;
}

/// Three numbers, each within `max` of zero.
Option vector_value(std::array<double, 3> Settings::*field, double max) {
    const auto parse = [max](std::string_view text) {
        const std::vector<std::string_view> numbers = split(text, ",");
        if (numbers.size() != 3 || std::count(text.begin(), text.end(), ',') != 2)
            throw std::invalid_argument("expected three numbers for X, Y and Z, such as 0,90,0");
        std::array<double, 3> vector{};
        for (std::size_t axis = 0; axis < vector.size(); ++axis)
            vector[axis] = parse_number(numbers[axis], -max, max);
        return vector;
    };
    const auto check = [max](const std::array<double, 3>& vector) {
        for (const double number : vector)
            check_number(number, -max, max);
    };
    return option_kinds::bind_checked_field(field, parse, check);
}

Option material_value() {
    Option option = option_kinds::bind_field(&Settings::material_overrides, parse_material_override);
    option.accumulates = true;
    option.check = [](const BuildOptions& options) {
        for (const MaterialOverride& entry : options.settings.material_overrides)
            check_material_override(entry);
    };
    return option;
}

Option clip_files_value() {
    const auto check = [](const ClipFiles& files) {
        if (!files.path.has_filename())
            throw std::invalid_argument("expected a file, or a pattern such as \"{model}@*.fbx\"");
    };
    Option option = option_kinds::bind_field(&Settings::clip_files, [check](std::string_view text) {
        ClipFiles files{to_path(text)};
        check(files);
        return files;
    });
    option.is_path = true;
    option.check = [check](const BuildOptions& options) {
        for (const ClipFiles& files : options.settings.clip_files)
            check(files);
    };
    return option;
}

Option clip_edit_value() {
    Option option = option_kinds::bind_field(&Settings::clip_edits, parse_clip_edit);
    option.accumulates = true;
    option.check = [](const BuildOptions& options) {
        for (const ClipEdit& edit : options.settings.clip_edits)
            check_clip_edit(edit);
    };
    return option;
}

Option compress_value() {
    Option option = option_kinds::on_off(&Settings::compress);
    option.scope = Scope::pack;
    return option;
}

class TableBuilder {
public:
    void start_group(std::string_view heading) { group_ = heading; }

    /// A switch or a choice needs no placeholder.
    void add(std::string_view name, std::string_view placeholder, Option value, std::string_view help,
             char letter = 0) {
        value.syntax.name = name;
        if (!placeholder.empty())
            value.syntax.placeholder = placeholder;
        value.syntax.help = help;
        value.syntax.group = group_;
        value.syntax.letter = letter;
        options.push_back(std::move(value));
    }

    std::vector<Option> options;

private:
    std::string_view group_;
};

void add_run_options(TableBuilder& table) {
    using namespace option_kinds;
    table.start_group("Files");
    table.add("output", "PATH", path(&RunOptions::output),
              "The pack for one model, else a folder (default: beside each model)", 'o');
    table.add("bundle", "", on_off(&RunOptions::bundle), "Put all the models in the one pack that --output names");
    table.add("compress", "", compress_value(), "Write smaller packs, which a game reads through meshc::unpack");
    table.add("match", "GLOB", text(&RunOptions::match), "Take only the models that match, such as \"*.mqo\"");
    table.add("ignore", "GLOB", text(&RunOptions::ignore), "Pass over the models and folders that match");
    table.add("prefer", "EXT,...", prefer_value(), "Of models that would write one pack, take the first kind listed");
    table.add("depfile", "FILE", path(&RunOptions::depfile), "List the files that were read, for Make or Ninja");
    table.add("report", "FILE", report_value(), "Describe every model in a .json or .html file");

    table.start_group("Running");
    table.add("jobs", "N", count(&RunOptions::jobs, 1, 1024), "Cores to use (default: all)", 'j');
    table.add("watch", "", on_off(&RunOptions::watch), "Keep running, and rebuild on save");
    table.add("quiet", "", on_off(&RunOptions::quiet), "Print only warnings and errors", 'q');
    table.add("all-messages", "", on_off(&RunOptions::all_messages),
              "Print every message, not the first few of each cause");
    table.add("message-format", "", choice(&RunOptions::message_format, {"gnu", "msvc"}),
              "msvc makes messages clickable in Visual Studio (default: gnu)");
    table.add("timings", "", on_off(&RunOptions::timings),
              "Print the time of each stage, and how much of it more cores would not shorten");
    table.add("time-limit", "SECONDS", number(&WorkerLimits::seconds, 0.001, 1e6),
              "Give up on a model after this long (default: 300)");
    table.add("memory-limit", "MIB", count(&WorkerLimits::mebibytes, 16, 1 << 24),
              "Give up on a model that needs more (default: 8192)");
}

void add_input_options(TableBuilder& table) {
    using namespace option_kinds;
    table.start_group("Import");
    table.add("scale", "FACTOR", number(&Settings::scale, 1e-9, 1e9), "Multiply all coordinates");
    table.add("up", "", choice(&Settings::up, {"y", "z"}), "The axis that points up in the model; it becomes Y");
    table.add("encoding", "NAME", encoding_value(),
              "Of names in files that declare none (default: CP932 for MQO, else UTF-8)");
    table.add("include-hidden", "", on_off(&Settings::include_hidden), "Keep hidden objects");
    table.add("smooth-angle", "DEGREES", number(&Settings::smooth_angle, 0, 180),
              "Recompute all normals, smoothing edges up to this angle");
    table.add("merge", "", on_off(&Settings::merge), "Join all objects, for one part a material");
    table.add("include", "NAME", text(&Settings::include), "Keep only the objects of this name; * and ? are wildcards");
    table.add("exclude", "NAME", text(&Settings::exclude), "Leave out the objects of this name");
    table.add("keep-materials", "", on_off(&Settings::keep_materials),
              "Keep unused and equal materials, with the source's numbers");

    table.start_group("Placement, after --scale and --up");
    table.add("rotate", "X,Y,Z", vector_value(&Settings::rotate, 360),
              "Turn the model by these degrees about X, then Y, then Z");
    table.add("center", "", on_off(&Settings::center), "Then move the middle of its bounds to the origin");
    table.add("ground", "", on_off(&Settings::ground), "Then stand its lowest point at Y = 0");
    table.add("move", "X,Y,Z", vector_value(&Settings::move, 1e18), "Then move it by this much");

    table.start_group("Textures");
    table.add("textures", "", choice(&Settings::textures, {"embed", "external", "names"}),
              "Keep them in the pack (default), in .dds files, or only by name");
    table.add("texture-format", "",
              choice(&Settings::texture_format, {texture_format_words.begin(), texture_format_words.end()}),
              "How texels are stored (default: auto, which is DXT unless that would show)");
    table.add("texture-path", "DIR", path(&Settings::texture_paths), "Also look here for images");
    table.add("texture-tree", "DIR", path(&Settings::texture_tree),
              "Then look for them by name at any depth under here");
    table.add("texture-output", "DIR", path(&BuildOptions::texture_output),
              "Where external textures go (default: the output folder)");
    table.add("max-texture-size", "N",
              count(&Settings::max_texture_size, min_texture_size_limit, pack::max_texture_side),
              "Shrink textures to at most this many texels a side");

    table.start_group("Materials");
    static const std::string material_help = "Set, for materials of this name: " + material_key_names();
    table.add("material", "NAME:KEY=VALUE", material_value(), material_help);
}

void add_pack_options(TableBuilder& table) {
    using namespace option_kinds;
    table.start_group("Vertices");
    table.add("layout", "PRESET|SPEC", layout_value(),
              "fixed (default), tangent, compact, fvf:CODE, or elements; see the examples");
    table.add("profile", "", choice(&Settings::profile, {pack::profile_names.begin(), pack::profile_names.end()}),
              "The devices to build for (default: sm3)");
    table.add("colors", "FILE", path(&Settings::color_files),
              "Add the vertex colours of this copy of the model as a variant");
    table.add("right-handed", "", on_off(&Settings::right_handed), "Negate Z");
    table.add("flip-winding", "", on_off(&Settings::flip_winding), "Make front faces counter-clockwise");
    table.add("flip-v", "", on_off(&Settings::flip_v), "Count V upwards from the bottom of an image");

    table.start_group("Draws");
    table.add("primitive", "", choice(&Settings::primitive, {"list", "strip"}),
              "How triangles are drawn (default: list)");
    table.add("index", "", choice(&Settings::index, {"auto", "16", "32"}),
              "Bits an index; 16 splits large parts (default: the fewest that fit)");
    table.add("no-index", "", on_off(&Settings::indexed, false), "Draw without indices");
    table.add("keep-lines", "", on_off(&Settings::keep_lines), "Keep lines and points");
    table.add("cache-order", "", choice(&Settings::cache_order, {"fifo", "adaptive"}),
              "How to order triangles for the vertex cache; adaptive is slower, and slightly better on large caches");
    table.add("overdraw", "", on_off(&Settings::overdraw),
              "Order opaque triangles so that fewer pixels are drawn twice");

    table.start_group("Levels of detail");
    table.add("lod", "auto|none|SHARE,...", lod_value(),
              "Add levels with these shares of the triangles, such as 0.5,0.25");
    table.add("lod-kind", "", choice(&Settings::lod_kind, {"index", "vertex", "rebuilt"}),
              "Levels share vertices (default), indices, or nothing");
    table.add("lod-error", "DISTANCE", number(&Settings::lod_error, 0, 1e18),
              "No level may be farther than this from the model, in its units");
    table.add("lod-keep", "NAME", text(&Settings::lod_keep), "Leave the objects and materials of this name whole");
    table.add("lod-weights", "", on_off(&Settings::lod_weights), "Protect the vertices that have painted MQO weights");
    table.add("lod-lock-borders", "", on_off(&Settings::lod_lock_borders),
              "Keep open edges in place, so that tiles from separate files still meet");
    table.add("lod-keep-hidden", "", on_off(&Settings::lod_keep_hidden),
              "Treat hidden surfaces as visible, instead of reducing them first");
    table.add("lod-model", "FILE", path(&Settings::lod_models), "Take the next level from this model");
    table.add("geomorph", "", on_off(&Settings::geomorph), "Add a stream with each vertex's place in the next level");

    table.start_group("Characters");
    table.add("static", "", on_off(&Settings::is_static), "Bake the rest pose, and drop bones, morphs and clips");
    table.add("max-bones", "N", count(&Settings::max_bones, 1, 256),
              "Split parts so that no draw has more bones (default: the profile's)");
    table.add("clip-tolerance", "SHARE", number(&Settings::clip_tolerance, 0, 1),
              "Drop keys that move less than this share of the model (default: 0.0001)");
    table.add("dense-morphs", "", on_off(&Settings::dense_morphs),
              "Never store morphs in the sparse form, which release 1.0 cannot read");
    table.add("dense-clips", "", on_off(&Settings::dense_clips),
              "Give every clip the same nodes, as release 1.0 needs to blend clips");
    table.add("ticks-per-second", "N", number(&Settings::ticks_per_second, 0.001, 1e9),
              "The rate of the clips of a .x file that states none");
    table.add("clips", "FILE", clip_files_value(), "Add the clips of this file; * ? and {model} make a pattern");
    static const std::string clip_help = "Cut, rename or drop the clip of this name: " + clip_key_names();
    table.add("clip", "[NAME:]KEY=VALUE,...", clip_edit_value(), clip_help);

    table.start_group("Checks");
    table.add("strict", "", on_off(&Settings::strict), "Fail on warnings");
    table.add("max-triangles", "N", count(&Budget::max_triangles, 0, max_budget),
              "Fail if a pack has more triangles at level 0");
    table.add("max-vertices", "N", count(&Budget::max_vertices, 0, max_budget),
              "Fail if a pack has more vertices at level 0");
    table.add("max-parts", "N", count(&Budget::max_parts, 0, max_budget),
              "Fail if a pack has more draw calls at level 0");
    table.add("max-bytes", "N", count(&Budget::max_bytes, 0, max_budget), "Fail if a pack is larger");
}

std::vector<Option> make_option_table() {
    TableBuilder table;
    add_run_options(table);
    add_input_options(table);
    add_pack_options(table);
    return std::move(table.options);
}

} // namespace

std::span<const Option> option_table() {
    static const std::vector<Option> table = make_option_table();
    return table;
}

} // namespace meshc
