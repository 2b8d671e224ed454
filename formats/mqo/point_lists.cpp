#include "formats/mqo/lists.h"

#include "formats/mqo/list_parts.h"
#include "formats/scene/finite.h"
#include "formats/support/assert.h"
#include "formats/support/diagnostics.h"
#include "formats/support/system/parallel.h"

#include <algorithm>
#include <cstring>

namespace meshc::mqo {
namespace {

/// A vertex never spans lines.
bool is_between_points(std::string_view /*list*/, std::size_t /*offset*/) {
    return true;
}

/// In left-handed space.
Vec3d read_point(Scanner& scanner) {
    std::array<double, 3> point{};
    if (!scanner.take_plain_list<double>(point, Scanner::is_space)) {
        for (double& coordinate : point) {
            if (!scanner.more_on_line())
                scanner.fail_expecting("three coordinates");
            coordinate = scanner.exact_number();
        }
    }
    return {point[0], point[1], -point[2]};
}

Vec4 read_importance(Scanner& scanner) {
    return Vec4(glm::clamp(scanner.number(), 0.0F, 1.0F));
}

/// Reads a block whose lines are the index of a point and its value.
void read_point_channel(Scanner& scanner, ChannelKind kind, Vec4 (*read_value)(Scanner&), Mesh& mesh) {
    Channel& channel = ensure_channel(mesh.point_channels, kind, 0, mesh.points.size());
    scanner.open_block();
    while (scanner.more_in_block()) {
        const Index point = read_point_index(scanner, mesh.points.size());
        channel.put(point, read_value(scanner));
    }
}

/// Reads the child of `vertexattr` or `BVertex` that `name` began.
void read_point_attribute(Scanner& scanner, std::string_view name, Mesh& mesh) {
    if (equal_ignoring_case(name, "color"))
        read_point_channel(scanner, ChannelKind::color, read_color, mesh);
    else if (equal_ignoring_case(name, "weit"))
        read_point_channel(scanner, ChannelKind::importance, read_importance, mesh);
    else
        scanner.skip_chunk();
}

/// `Vector count [size]`, from after its name. The points follow the line, as three little-endian floats each.
void read_binary_vector(Scanner& scanner, Mesh& mesh) {
    constexpr std::int64_t bytes_per_point = 12;
    static_assert(sizeof(Vec3) == bytes_per_point);

    const std::int64_t count = scanner.integer();
    scanner.expect('[');
    const std::int64_t size = scanner.integer();
    scanner.expect(']');
    if (count < 0 || size % bytes_per_point != 0 || size / bytes_per_point != count)
        scanner.fail("mqo-count", fmt::format("{} bytes cannot hold {} vertices of 12 bytes", size, count));
    Scanner header = scanner;
    scanner.more_on_line();
    scanner.skip_line_end();
    if (static_cast<std::uint64_t>(size) > scanner.rest().size())
        header.fail("mqo-truncated", fmt::format("the file ends inside {} bytes of vertices; it was cut short", size));

    mesh.points.resize(static_cast<std::size_t>(count));
    for (std::size_t index = 0; index < mesh.points.size(); ++index) {
        Vec3& point = mesh.points[index];
        std::memcpy(&point, scanner.rest().data(), sizeof point);
        scanner.advance(sizeof point);
        if (!is_within_limit(point))
            header.fail("not-finite", fmt::format("vertex {} is not finite, or not within 1e18 of zero", index));
        point.z = -point.z;
    }
    if (scanner.more_on_line() && !scanner.next_is('}'))
        header.fail("mqo-count",
                    "the binary vertices do not end where they should; were the file's line ends converted?");
}

} // namespace

Array<Vec3d> read_exact_points(Scanner scanner) {
    Array<Vec3d> points;
    scanner.open_counted_block();
    while (scanner.more_in_block())
        points.push_back(read_point(scanner));
    return points;
}

void read_points(Scanner& scanner, Mesh& mesh) {
    MESHC_ASSERT(mesh.points.empty());
    Scanner header = scanner;
    const std::int64_t declared = scanner.open_counted_block();
    const std::vector<std::string_view> ranges = split_into_ranges(scanner.block_body(), is_between_points);
    std::vector<Array<Vec3>> pieces(ranges.size());
    parallel_tasks(ranges.size(), [&](Index index) {
        Scanner range = scanner.within(ranges[index]);
        Array<Vec3> points; // A local, since neighbours in `pieces` share a cache line.
        while (range.more())
            points.push_back(read_point(range));
        pieces[index] = std::move(points);
    });

    std::vector<std::size_t> starts{0};
    for (const Array<Vec3>& piece : pieces)
        starts.push_back(starts.back() + piece.size());
    check_count(header, declared, starts.back(), "vertex");
    mesh.points.resize(starts.back());
    parallel_tasks(pieces.size(), [&](Index index) {
        std::copy(pieces[index].begin(), pieces[index].end(), mesh.points.data() + starts[index]);
    });
}

void read_binary_points(Scanner& scanner, Mesh& mesh) {
    MESHC_ASSERT(mesh.points.empty());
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
    for (Channel& channel : mesh.point_channels) // A list may come before the points.
        channel.pad_to(mesh.points.size());
}

std::string_view read_point_attributes(Scanner& scanner, Mesh& mesh) {
    std::string_view uids;
    scanner.open_block();
    while (scanner.more_in_block()) {
        const std::string_view name = scanner.word();
        if (equal_ignoring_case(name, "uid")) {
            scanner.open_block();
            uids = scanner.block_body();
        } else {
            read_point_attribute(scanner, name, mesh);
        }
    }
    return uids;
}

} // namespace meshc::mqo
