#include "lib/inspect/preview.h"
#include "cli/meshc/command.h"
#include "cli/meshc/own_files.h"
#include "formats/packing/lookup.h"
#include "formats/packing/pack_file.h"
#include "formats/support/text.h"

#include <glm/trigonometric.hpp>

namespace meshc::cli {
namespace {

struct NamedView {
    std::string_view name;
    float yaw; ///< Degrees.
    float pitch;
};

constexpr std::array<NamedView, 6> named_views = {
    {{"front", 0, 0}, {"back", 180, 0}, {"left", -90, 0}, {"right", 90, 0}, {"top", 0, 90}, {"bottom", 0, -90}}};

pack::first_view::Angles angles_of(const std::optional<std::string>& name) {
    if (!name)
        return {};
    for (const NamedView& view : named_views)
        if (view.name == *name)
            return {glm::radians(view.yaw), glm::radians(view.pitch)};
    throw UsageError("bad-option", fmt::format("--view {}: expected front, back, left, right, top or bottom", *name));
}

/// `ship.png` is as likely a name for a ship's texture as for its picture.
void check_not_texture(const Path& output, const pack::Pack& pack) {
    if (!holds_something(output) || is_earlier_export(output))
        return;
    for (const pack::Texture& texture : pack.textures)
        if (equal_ignoring_case(to_text(to_path(pack.text(texture.name)).filename()), to_text(output.filename())))
            refuse_to_replace(output, "has the name of one of the pack's textures");
}

/// The record that the option names or numbers; null if the option was not given.
template <class Record>
const Record* find_named(const pack::Pack& pack, const pack::Table<Record>& records, const Arguments& arguments,
                         const char* option) {
    const std::optional<std::string> wanted = arguments.value(option);
    if (!wanted)
        return nullptr;
    const Record* record = pack::find_record(pack, records, *wanted);
    if (record == nullptr)
        pack::reject_name(option, *wanted, pack::names_of(pack, records));
    return record;
}

Exit run_preview(const Arguments& arguments) {
    const Path output = to_path(arguments.required("output"));
    if (extension_of(output) != ".png")
        throw UsageError("bad-option", fmt::format("--output {}: expected a name that ends in .png", to_text(output)));
    const pack::PackFile pack = pack::open_file(to_path(arguments.operands[0]));
    if (pack.models.empty())
        throw Error("no-models", "the pack has no model", 0, arguments.operands[0]);
    const pack::Model* named = find_named(pack, pack.models, arguments, "model");
    const pack::Model& model = named != nullptr ? *named : pack.models[0];
    const PreviewSettings settings{arguments.count("size", 512, 1, 8192),
                                   arguments.count("lod", 0, 0, 255),
                                   angles_of(arguments.value("view")),
                                   find_named(pack, pack.variants[model.variants], arguments, "variant"),
                                   arguments.is_on("edges"),
                                   find_named(pack, pack.clips[model.clips], arguments, "clip"),
                                   static_cast<float>(arguments.number("time", 0, 0, 1e9))};
    SourceFiles textures;
    const PackImages images = images_of(pack, arguments, textures);
    check_not_read(output, to_path(arguments.operands[0]), textures);
    check_not_texture(output, pack);
    const Image picture = arguments.is_on("sheet") ? draw_sheet(pack, images, model, settings)
                                                   : draw_preview(pack, images, model, settings);
    write_file(output, encode_png(picture));
    if (model.clips.count > 0 && pack.parts[pack::level_of(pack, model, 0).parts].empty())
        report({Severity::note, arguments.operands[0], 0,
                "the model has clips and no mesh, so the picture is blank; build a model with --clips to see them",
                "clips-only"});
    return Exit::done;
}

} // namespace

Command preview_command() {
    return {"preview",
            "Draw a pack to a PNG file, with no GPU",
            {"PACK", "A .meshpack file", 1, 1},
            {output_option("The .png file"),
             {"size", "N", "Pixels a side (default: 512)"},
             {"lod", "N", "The level of detail (default: 0)"},
             switch_option("sheet", "Draw every level, side by side"),
             {"view", "SIDE", "front, back, left, right, top or bottom (default: meshview's first view)"},
             switch_option("edges", "Draw the triangles' edges too"),
             {"model", "NAME", "Of a bundle (default: the first)"},
             {"variant", "NAME", "A colour variant"},
             {"clip", "NAME", "Pose the model by this clip, or that of this number"},
             {"time", "SECONDS", "Into the clip (default: 0)"},
             texture_path_option()},
            {"preview ship.meshpack -o ship.png", "preview ship.meshpack -o levels.png --sheet --edges --view left"},
            run_preview};
}

} // namespace meshc::cli
