#include "formats/mqo/document.h"
#include "formats/mqo/lists.h"

#include <glm/ext/matrix_transform.hpp>

#include <algorithm>
#include <bit>

namespace meshc::mqo {
namespace {

/// The one-line fields that do not go straight into the object.
struct ObjectFields {
    std::optional<std::int64_t> uid;
    std::string_view point_uids;
    std::int64_t depth = 0;
    Vec3d scale{1};
    Vec3d rotation{0}; ///< Head, pitch and bank, in degrees.
    Vec3d translation{0};
    bool visible = true;
    std::int64_t mirror = 0;
    std::int64_t mirror_axis = 1;
    std::int64_t patch = 0;
    std::int64_t segment = 1;
};

constexpr std::int64_t mirror_in_local_frame = 8;

Vec3d read_triple(Scanner& scanner) {
    const float x = scanner.number(), y = scanner.number(), z = scanner.number();
    return {x, y, z};
}

std::string read_name(Document& document) {
    Scanner& scanner = document.scanner;
    if (scanner.next_is('"'))
        return document.decode(scanner.quoted());
    // Some exporters leave the quotes out. The last brace opens the block; an earlier one is half of a character.
    const std::string_view line = scanner.peek_line();
    const std::string_view name = line.substr(0, line.rfind('{'));
    scanner.advance(name.size());
    return document.decode(trim(name));
}

/// False if `name` is not one of the one-line fields.
bool read_field(Scanner& scanner, const std::string& name, ObjectFields& fields, Object& object) {
    if (name == "depth")
        fields.depth = scanner.integer();
    else if (name == "uid")
        fields.uid = scanner.integer();
    else if (name == "scale")
        fields.scale = read_triple(scanner);
    else if (name == "rotation")
        fields.rotation = read_triple(scanner);
    else if (name == "translation")
        fields.translation = read_triple(scanner);
    else if (name == "visible")
        fields.visible = scanner.integer() != 0;
    else if (name == "shading")
        object.smoothing.flat = scanner.integer() == 0;
    else if (name == "facet")
        object.smoothing.angle = glm::clamp(scanner.number(), 0.0F, 180.0F);
    else if (name == "normal_weight")
        object.smoothing.weight_by_corner_angle = scanner.integer() != 0;
    else if (name == "mirror")
        fields.mirror = scanner.integer();
    else if (name == "mirror_axis")
        fields.mirror_axis = scanner.integer();
    else if (name == "mirror_dis")
        object.mirror.bridge_distance = scanner.number();
    else
        return false;
    return true;
}

/// For a field that must be one of a few numbers.
std::int64_t read_within(Scanner& scanner, const std::string& name, std::int64_t least, std::int64_t most) {
    const std::int64_t value = scanner.integer();
    if (value < least || value > most)
        scanner.fail("mqo-value", fmt::format("{} is {}, but must be from {} to {}", name, value, least, most));
    return value;
}

/// False if `name` is not a field of the lathe or the patch.
bool read_modifier(Scanner& scanner, const std::string& name, ObjectFields& fields, Object& object) {
    if (name == "lathe") {
        const std::int64_t sides = read_within(scanner, name, 0, 3);
        object.lathe.front = (sides & 1) != 0;
        object.lathe.back = (sides & 2) != 0;
    } else if (name == "lathe_axis") {
        object.lathe.axis = static_cast<int>(read_within(scanner, name, 0, 2));
    } else if (name == "lathe_seg") {
        object.lathe.segments = static_cast<Index>(std::clamp<std::int64_t>(scanner.integer(), 3, no_index));
    } else if (name == "patch") {
        fields.patch = read_within(scanner, name, 0, 4);
    } else if (name == "segment") {
        fields.segment = std::clamp<std::int64_t>(scanner.integer(), 0, no_index);
    } else if (name == "patchtri") {
        object.patch.keep_triangles = scanner.integer() != 0;
    } else if (name == "patchsmoothtri") {
        object.patch.smooth_triangles = scanner.integer() != 0;
    } else if (name == "patchlimitsurface") {
        object.patch.to_limit = scanner.integer() != 0;
    } else if (name == "patchmeshinterp") {
        object.patch.sharp_corners = scanner.integer() == 2;
    } else if (name == "patchuvinterp") {
        object.patch.linear = static_cast<Patch::Linear>(read_within(scanner, name, 0, 5));
    } else {
        return false;
    }
    return true;
}

/// Patches 1 and 2 count divisions of an edge, and 3 and 4 levels. Only 4 has OpenSubdiv's options.
Patch settle_patch(const ObjectFields& fields, const Patch& options) {
    const auto segment = static_cast<Index>(fields.segment);
    if (fields.patch == 0 || segment == 0)
        return {};
    if (fields.patch <= 2)
        return {.levels = static_cast<Index>(std::bit_width(segment - 1)),
                .through_points = true,
                .to_limit = true,
                .sharp_corners = true};
    Patch patch =
        fields.patch == 4 ? options : Patch{.keep_triangles = options.keep_triangles, .creases_are_infinite = true};
    patch.levels = segment;
    return patch;
}

/// Keynote and Mikoto find their bones and weight volumes by these names.
bool is_rigging(std::string_view name) {
    return name.starts_with("bone:") || name.starts_with("anchor") || name.starts_with("MCS:");
}

/// False if `name` is not one of the lists.
bool read_list(Scanner& scanner, const std::string& name, ObjectFields& fields, Mesh& mesh) {
    const bool is_points = name == "vertex" || name == "bvertex";
    if ((is_points && (!mesh.points.empty() || !mesh.point_channels.empty())) ||
        (name == "face" && mesh.face_count() > 0))
        scanner.fail("mqo-syntax", fmt::format("the object has a second {} list, or has it out of order", name));
    if (name == "vertex")
        read_points(scanner, mesh);
    else if (name == "bvertex")
        read_binary_points(scanner, mesh);
    else if (name == "vertexattr")
        fields.point_uids = read_point_attributes(scanner, mesh);
    else if (name == "face")
        read_faces(scanner, mesh);
    else
        return false;
    return true;
}

Transform local_frame(const ObjectFields& fields) {
    Transform frame = glm::translate(identity_transform, fields.translation);
    frame = glm::rotate(frame, glm::radians(fields.rotation[0]), Vec3d(0, 1, 0));
    frame = glm::rotate(frame, glm::radians(fields.rotation[1]), Vec3d(1, 0, 0));
    frame = glm::rotate(frame, glm::radians(fields.rotation[2]), Vec3d(0, 0, 1));
    // The frame is only a pivot, so a scale of 0 hides nothing; as 1 it has an inverse.
    return with_z_negated(glm::scale(frame, glm::mix(fields.scale, Vec3d(1), glm::equal(fields.scale, Vec3d(0)))));
}

} // namespace

ObjectPlace read_object(Document& document) {
    Scanner& scanner = document.scanner;
    Object object;
    object.in_model_space = true;
    object.line = scanner.line();
    std::string object_name = read_name(document);

    ObjectFields fields;
    for (scanner.open_block(); scanner.more_in_block();) {
        const std::string name = to_lower(scanner.word());
        if (name == "object")
            scanner.fail("mqo-syntax", fmt::format("object \"{}\" has no closing brace", object_name));
        if (!read_list(scanner, name, fields, object.mesh) && !read_field(scanner, name, fields, object) &&
            !read_modifier(scanner, name, fields, object))
            scanner.skip_chunk();
    }
    erase_channels(object.mesh.point_channels, {ChannelKind::color});
    object.patch = settle_patch(fields, object.patch);
    object.mirror.axes = fields.mirror == 0 ? 0 : static_cast<Index>(fields.mirror_axis & 7);
    object.mirror.joined = fields.mirror == 2;
    object.mirror.shares_seam = object.mirror.joined || object.patch.levels > 0;

    Scene& scene = document.scene;
    scene.nodes.push_back({object_name,
                           no_index,
                           local_frame(fields),
                           {count_of(scene.objects)},
                           fields.visible,
                           is_rigging(object_name)});
    scene.objects.push_back(std::move(object));
    return {fields.depth, (fields.mirror_axis & mirror_in_local_frame) != 0,
            fields.uid.value_or(count_of(scene.objects)), fields.point_uids};
}

} // namespace meshc::mqo
