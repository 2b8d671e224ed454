#include "formats/mqo/lists.h"

#include "formats/support/diagnostics.h"
#include "formats/support/limits.h"
#include "formats/support/system/parallel.h"

#include <cstring>

namespace meshc::mqo {
namespace {

constexpr std::size_t bytes_a_stretch = 512 << 10;

/// Cuts a list into stretches for the threads, each at a line end after `last_symbol`, if one is given.
std::vector<std::string_view> cut_into_stretches(std::string_view body, char last_symbol) {
    std::vector<std::string_view> stretches;
    while (body.size() > bytes_a_stretch) {
        std::size_t cut = body.find('\n', bytes_a_stretch);
        const auto between_items = [&] {
            const std::string_view before = trim(body.substr(cut - 8, 8)), after = trim(body.substr(cut, 32));
            return last_symbol == 0 || (before.ends_with(last_symbol) && !after.empty() && Scanner::is_digit(after[0]));
        };
        while (cut != std::string_view::npos && !between_items())
            cut = body.find('\n', cut + 1);
        if (cut == std::string_view::npos)
            break;
        stretches.push_back(body.substr(0, cut));
        body.remove_prefix(cut);
    }
    stretches.push_back(body);
    return stretches;
}

void check_count(Scanner& header, std::int64_t declared, std::size_t found, const char* noun) {
    if (declared != static_cast<std::int64_t>(found))
        header.fail("mqo-count", fmt::format("the list declares {} but holds {}; the file is damaged", declared,
                                             counted(found, noun)));
}

Vec3 read_point(Scanner& scanner) {
    Vec3 point;
    for (int axis = 0; axis < 3; ++axis) {
        if (!scanner.more_on_line())
            scanner.fail_expecting("three coordinates");
        point[axis] = scanner.number();
    }
    return {point.x, point.y, -point.z};
}

Vec4 read_color(Scanner& scanner) {
    const auto packed = static_cast<std::uint32_t>(scanner.integer()); // Some writers print it signed.
    return Vec4(packed & 255, packed >> 8 & 255, packed >> 16 & 255, packed >> 24) / 255.0F;
}

[[noreturn]] void fail_point_index(Scanner& scanner, std::int64_t index, std::size_t point_count) {
    scanner.fail("mqo-index", fmt::format("vertex {} does not exist: the object has {}, numbered from 0", index,
                                          counted(point_count, "vertex")));
}

inline Index read_point_index(Scanner& scanner, std::size_t point_count) {
    const std::int64_t index = scanner.integer();
    if (static_cast<std::uint64_t>(index) >= point_count)
        fail_point_index(scanner, index, point_count);
    return static_cast<Index>(index);
}

/// Reads the child of `vertexattr` or `BVertex` that `name` began.
void read_point_attribute(Scanner& scanner, std::string_view name, Mesh& mesh) {
    const bool is_color = equal_ignoring_case(name, "color");
    if (!is_color && !equal_ignoring_case(name, "weit")) {
        scanner.skip_chunk();
        return;
    }
    Channel& channel = ensure_channel(mesh.point_channels, is_color ? ChannelKind::color : ChannelKind::importance, 0,
                                      mesh.points.size());
    for (scanner.open_block(); scanner.more_in_block();) {
        const Index point = read_point_index(scanner, mesh.points.size());
        channel.put(point, is_color ? read_color(scanner) : Vec4(glm::clamp(scanner.number(), 0.0F, 1.0F)));
    }
}

void read_binary_vector(Scanner& scanner, Mesh& mesh) {
    const std::int64_t count = scanner.integer();
    scanner.expect('[');
    const std::int64_t size = scanner.integer();
    scanner.expect(']');
    if (count < 0 || size % 12 != 0 || size / 12 != count)
        scanner.fail("mqo-count", fmt::format("{} bytes cannot hold {} vertices of 12 bytes", size, count));
    Scanner header = scanner;
    scanner.more_on_line();
    scanner.advance(scanner.rest().starts_with("\r\n") ? 2 : scanner.rest().empty() ? 0 : 1);
    if (static_cast<std::uint64_t>(size) > scanner.rest().size())
        header.fail("mqo-truncated", fmt::format("the file ends inside {} bytes of vertices; it was cut short", size));

    mesh.points.resize(static_cast<std::size_t>(count));
    for (Vec3& point : mesh.points) {
        std::memcpy(&point, scanner.rest().data(), sizeof point);
        scanner.advance(sizeof point);
        if (!glm::all(glm::lessThanEqual(glm::abs(point), Vec3(limits::coordinate))))
            header.fail("not-finite", fmt::format("vertex {} is not finite, or not within 1e18 of zero",
                                                  &point - mesh.points.data()));
        point.z = -point.z;
    }
    if (scanner.more_on_line() && !scanner.next_is('}'))
        header.fail("mqo-count",
                    "the binary vertices do not end where they should; were the file's line ends converted?");
}

/// Reads a stretch of faces into a mesh that has no points of its own.
class FaceReader {
public:
    FaceReader(const Scanner& scanner, const Mesh& object) : scanner_(scanner), object_(object) {}

    Mesh read_all() {
        while (scanner_.more())
            read_face();
        for (Channel& channel : faces_.corner_channels)
            channel.pad_to(faces_.corner_count());
        return std::move(faces_);
    }

private:
    void read_face() {
        const char* const start = scanner_.rest().data();
        const std::int64_t size = scanner_.integer();
        if (size < 1 || size > limits::polygon_corners)
            scanner_.fail("polygon-size", fmt::format("a face has {} corners; the limit is 1 to 65535", size));
        first_ = faces_.corner_count();
        size_ = static_cast<Index>(size);
        material_ = no_index;
        painted_ = false;
        while (scanner_.next_is_word()) {
            const std::string_view name = scanner_.word();
            scanner_.expect('(');
            read_attribute(name);
        }
        if (faces_.corner_count() != first_ + size_)
            scanner_.within({start, start}).fail("mqo-syntax", "a face needs one V(...) that lists its vertices");
        if (!painted_ && !object_.point_channels.empty())
            take_point_colors();
        faces_.end_face(material_);
    }

    void read_attribute(std::string_view name) {
        if (equal_ignoring_case(name, "V")) {
            read_corners(
                [&](Index) { faces_.corner_points.push_back(read_point_index(scanner_, object_.points.size())); });
        } else if (equal_ignoring_case(name, "M")) {
            const std::int64_t material = scanner_.integer();
            material_ = material < 0 ? no_index : static_cast<Index>(std::min<std::int64_t>(material, no_index - 1));
            scanner_.expect(')');
        } else if (equal_ignoring_case(name, "UV")) {
            float* const uvs = rows_for_face(ChannelKind::uv).row(first_);
            read_corners([&](Index corner) {
                uvs[2 * corner] = scanner_.number();
                uvs[2 * corner + 1] = scanner_.number();
            });
        } else if (equal_ignoring_case(name, "COL")) {
            Channel& colors = rows_for_face(ChannelKind::color);
            read_corners([&](Index corner) { colors.put(first_ + corner, read_color(scanner_)); });
            painted_ = true;
        } else if (equal_ignoring_case(name, "CRS")) {
            float* const creases = rows_for_face(ChannelKind::crease).row(first_);
            read_corners([&](Index corner) { creases[corner] = std::max(scanner_.number(), 0.0F); });
        } else if (equal_ignoring_case(name, "N")) {
            read_normals();
        } else {
            scanner_.skip_arguments();
        }
    }

    /// A flag for each corner, then a vector for each fixed one or, from some writers, for every corner.
    void read_normals() {
        constexpr int hard = 1, fixed = 2;
        numbers_.clear();
        while (!scanner_.take(')'))
            numbers_.push_back(scanner_.number());
        const auto has = [&](Index corner, int flag) {
            return (static_cast<std::int64_t>(numbers_[corner]) & flag) != 0;
        };
        std::size_t fixed_count = 0;
        for (Index corner = 0; corner < size_ && corner < numbers_.size(); ++corner)
            fixed_count += has(corner, fixed) ? 1 : 0;
        const bool has_all = numbers_.size() == std::size_t{4} * size_;
        if (!has_all && numbers_.size() != size_ + 3 * fixed_count)
            scanner_.fail("mqo-count", fmt::format("N(...) has {}, which does not suit a face of {}",
                                                   counted(numbers_.size(), "number"), counted(size_, "corner")));

        const float* vector = numbers_.data() + size_;
        for (Index corner = 0; corner < size_; ++corner) {
            const auto put = [&](ChannelKind kind, Vec4 value) {
                ensure_channel(faces_.corner_channels, kind, 0, first_ + size_).put(first_ + corner, value);
            };
            if (has(corner, hard))
                put(ChannelKind::hard_edge, Vec4(1));
            if (has(corner, fixed))
                put(ChannelKind::normal, Vec4(unit_or_zero({vector[0], vector[1], -vector[2]}), 0));
            vector += has_all || has(corner, fixed) ? 3 : 0;
        }
    }

    /// Reads an attribute's values for each corner, and its `)`.
    template <class Read>
    void read_corners(const Read& read) {
        Index corner = 0;
        for (; corner < size_ && !scanner_.next_is(')'); ++corner)
            read(corner);
        if (corner < size_ || !scanner_.take(')'))
            scanner_.fail("mqo-count", fmt::format("a face of {} lists values for {}", counted(size_, "corner"),
                                                   corner < size_ ? "fewer" : "more, or lacks a ')'"));
    }

    /// The channel, with this face's rows at its end, not yet set.
    Channel& rows_for_face(ChannelKind kind) {
        Channel& channel = ensure_channel(faces_.corner_channels, kind, 0, first_);
        channel.values.resize(std::size_t{first_ + size_} * channel.width);
        return channel;
    }

    void take_point_colors() {
        if (const Channel* point_colors = find_channel(object_.point_channels, ChannelKind::color)) {
            Channel& colors = rows_for_face(ChannelKind::color);
            for (Index corner = first_; corner < first_ + size_; ++corner)
                colors.put(corner, point_colors->get(faces_.corner_points[corner]));
        }
    }

    Scanner scanner_;
    const Mesh& object_;
    Mesh faces_;
    std::vector<float> numbers_;
    Index first_ = 0;
    Index size_ = 0;
    Index material_ = no_index;
    bool painted_ = false;
};

/// As `append_faces` for each piece in turn would, but on all threads.
void join_faces(std::vector<Mesh>& pieces, Mesh& mesh) {
    std::vector<Index> first_faces{0}, first_corners{0};
    for (const Mesh& piece : pieces) {
        first_faces.push_back(first_faces.back() + piece.face_count());
        first_corners.push_back(first_corners.back() + piece.corner_count());
        for (const Channel& channel : piece.corner_channels)
            ensure_channel(mesh.corner_channels, channel.kind, channel.set, 0);
    }
    limits::check_corners(first_corners.back(), "an object");
    mesh.face_materials.resize(first_faces.back());
    mesh.face_starts.resize(first_faces.back() + 1);
    mesh.corner_points.resize(first_corners.back());
    for (Channel& channel : mesh.corner_channels)
        channel.values.resize(std::size_t{first_corners.back()} * channel.width);

    parallel_tasks(pieces.size(), [&](Index number) {
        Mesh piece = std::move(pieces[number]);
        const Index face = first_faces[number], corner = first_corners[number];
        std::copy(piece.face_materials.begin(), piece.face_materials.end(), mesh.face_materials.begin() + face);
        std::transform(piece.face_starts.begin() + 1, piece.face_starts.end(), mesh.face_starts.begin() + face + 1,
                       [&](Index start) { return corner + start; });
        std::copy(piece.corner_points.begin(), piece.corner_points.end(), mesh.corner_points.begin() + corner);
        for (Channel& to : mesh.corner_channels) {
            const Channel& from = ensure_channel(piece.corner_channels, to.kind, to.set, piece.corner_count());
            std::copy(from.values.begin(), from.values.end(), to.row(corner));
        }
    });
}

} // namespace

void read_points(Scanner& scanner, Mesh& mesh) {
    Scanner header = scanner;
    const std::int64_t declared = scanner.open_counted_block();
    const std::vector<std::string_view> stretches = cut_into_stretches(scanner.block_body(), 0);
    std::vector<Array<Vec3>> pieces(stretches.size());
    parallel_tasks(stretches.size(), [&](Index number) {
        Array<Vec3> points;
        for (Scanner stretch = scanner.within(stretches[number]); stretch.more();)
            points.push_back(read_point(stretch));
        pieces[number] = std::move(points);
    });

    std::size_t found = 0;
    for (const Array<Vec3>& piece : pieces)
        found += piece.size();
    check_count(header, declared, found, "vertex");
    mesh.points.reserve(found);
    for (const Array<Vec3>& piece : pieces)
        append(mesh.points, piece);
}

void read_binary_points(Scanner& scanner, Mesh& mesh) {
    Scanner header = scanner;
    const std::int64_t declared = scanner.open_counted_block();
    while (scanner.more_in_block()) {
        const std::string_view name = scanner.word();
        if (equal_ignoring_case(name, "Vector") && mesh.points.empty())
            read_binary_vector(scanner, mesh);
        else
            read_point_attribute(scanner, name, mesh);
    }
    check_count(header, declared, mesh.points.size(), "vertex");
}

std::string_view read_point_attributes(Scanner& scanner, Mesh& mesh) {
    std::string_view uids;
    for (scanner.open_block(); scanner.more_in_block();) {
        if (const std::string_view name = scanner.word(); equal_ignoring_case(name, "uid")) {
            scanner.open_block();
            uids = scanner.block_body();
        } else {
            read_point_attribute(scanner, name, mesh);
        }
    }
    return uids;
}

void read_faces(Scanner& scanner, Mesh& mesh) {
    Scanner header = scanner;
    const std::int64_t declared = scanner.open_counted_block();
    const std::vector<std::string_view> stretches = cut_into_stretches(scanner.block_body(), ')');
    std::vector<Mesh> pieces(stretches.size());
    parallel_tasks(stretches.size(), [&](Index number) {
        pieces[number] = FaceReader(scanner.within(stretches[number]), mesh).read_all();
    });
    join_faces(pieces, mesh);
    check_count(header, declared, mesh.face_count(), "face");
}

} // namespace meshc::mqo
