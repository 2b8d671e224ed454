#include "lib/compile/textures/footprint.h"

#include "formats/image/wrap.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace meshc {
namespace {

using pack::Wrap;

/// Keeps texel numbers, and sums of them, far inside 64 bits.
constexpr double max_texel_coordinate = 1 << 30;

/// A triangle with a smaller inradius than this, in texels, may pass between the centres of the texels that it shows.
constexpr double min_thick_inradius = 0.75;
/// A thin triangle uses a texel if it comes this near to its centre. That leaves a margin for inexact UVs.
constexpr double thin_reach = 0.4;

constexpr double min_inradius_with_border = 4;

struct Incircle {
    glm::dvec2 center;
    double radius;
};

Incircle incircle_of(const TexelTriangle& triangle) {
    const auto& [a, b, c] = triangle;
    const Vec3d sides(glm::distance(b, c), glm::distance(c, a), glm::distance(a, b));
    const double perimeter = sides.x + sides.y + sides.z;
    if (perimeter == 0)
        return {a, 0};
    const double double_area = std::abs((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x));
    return {(a * sides.x + b * sides.y + c * sides.z) / perimeter, double_area / perimeter};
}

struct Division {
    std::int64_t quotient;
    Index remainder;
};

/// Rounds down, so that the remainder is never negative.
Division divide_down(std::int64_t number, Index divisor) {
    if (number >= 0 && number < divisor) // The usual case, which saves a slow instruction.
        return {0, static_cast<Index>(number)};
    const std::int64_t remainder = (number % divisor + divisor) % divisor;
    return {(number - remainder) / divisor, static_cast<Index>(remainder)};
}

/// The texels from column 0 up to column `end` of a row that goes on for ever both ways. Negative if `end` is.
AlphaCounts count_up_to(const AlphaMap& map, Index row, std::int64_t end, Wrap wrap) {
    if (end >= 0 && end <= map.width)
        return map.count_from_left(row, static_cast<Index>(end));

    const AlphaCounts whole_row = map.count_from_left(row, map.width);
    AlphaCounts counts;
    if (wrap == Wrap::clamp && end < 0) {
        counts.add(map.count_from_left(row, 1), end);
    } else if (wrap == Wrap::clamp) {
        counts.add(whole_row);
        counts.add(map.count(map.width - 1, row, map.width, row + 1), end - map.width);
    } else {
        const auto [repeats, rest] = divide_down(end, map.width);
        const bool is_mirrored = wrap == Wrap::mirror && repeats % 2 != 0;
        counts.add(whole_row, repeats);
        counts.add(is_mirrored ? map.count(map.width - rest, row, map.width, row + 1) : map.count_from_left(row, rest));
    }
    return counts;
}

/// Of rows or columns. `end` is not included.
struct TexelRange {
    std::int64_t begin;
    std::int64_t end;
};

/// Those whose centres are from `low` to `high`.
TexelRange centers_between(double low, double high) {
    return {static_cast<std::int64_t>(std::ceil(low - 0.5)), static_cast<std::int64_t>(std::floor(high - 0.5)) + 1};
}

/// The columns whose centres in this row are within `reach` of the triangle, along both axes.
TexelRange columns_in_row(const TexelTriangle& triangle, std::int64_t row, double reach) {
    const double center = static_cast<double>(row) + 0.5;
    double left = max_texel_coordinate;
    double right = -max_texel_coordinate;
    for (std::size_t corner = 0; corner < 3; ++corner) {
        glm::dvec2 upper = triangle[corner];
        glm::dvec2 lower = triangle[(corner + 1) % 3];
        if (upper.y > lower.y)
            std::swap(upper, lower);
        const double top = std::max(upper.y, center - reach);
        const double bottom = std::min(lower.y, center + reach);
        if (top > bottom)
            continue;
        const glm::dvec2 edge = lower - upper;
        const double top_x = top == upper.y ? upper.x : upper.x + edge.x * (top - upper.y) / edge.y;
        const double bottom_x = bottom == lower.y ? lower.x : upper.x + edge.x * (bottom - upper.y) / edge.y;
        left = std::min({left, top_x, bottom_x});
        right = std::max({right, top_x, bottom_x});
    }
    return centers_between(left - reach, right + reach);
}

/// 1, unless the rows go round the image many times. Then it skips some, but still meets each row of the image.
std::int64_t row_step(TexelRange rows, Index height) {
    const std::int64_t period = std::int64_t{2} * height; // That of a mirrored image.
    std::int64_t step = std::max<std::int64_t>((rows.end - rows.begin) / period, 1);
    while (std::gcd(step, period) != 1)
        --step;
    return step;
}

/// The rows or columns of the image that the places from `low` to `high` show, or more.
std::pair<Index, Index> wrap_range(double low, double high, Index size, Wrap wrap) {
    const auto first = static_cast<std::int64_t>(std::floor(low));
    const auto last = static_cast<std::int64_t>(std::floor(high));
    const bool crosses_border = divide_down(first, size).quotient != divide_down(last, size).quotient;
    if (crosses_border && wrap != Wrap::clamp)
        return {0, size};
    const auto [begin, end] = std::minmax({wrap_texel(first, size, wrap), wrap_texel(last, size, wrap)});
    return {begin, end + 1};
}

} // namespace

TexelTriangle to_texels(const std::array<Vec2, 3>& uvs, Index width, Index height) {
    TexelTriangle triangle;
    for (std::size_t corner = 0; corner < 3; ++corner) {
        const glm::dvec2 place = glm::dvec2(uvs[corner]) * glm::dvec2(width, height);
        triangle[corner] = glm::clamp(place, -max_texel_coordinate, max_texel_coordinate);
    }
    return triangle;
}

TexelTriangle without_border(const TexelTriangle& triangle) {
    const auto [center, radius] = incircle_of(triangle);
    if (radius < min_inradius_with_border)
        return triangle;
    TexelTriangle inner = triangle;
    for (glm::dvec2& corner : inner)
        corner = center + (corner - center) * ((radius - 1) / radius);
    return inner;
}

AlphaCounts count_texels(const WrappedAlpha& alpha, const TexelTriangle& triangle, Index max_rows) {
    const AlphaMap& map = *alpha.map;
    AlphaCounts counts;
    const auto add_run = [&](std::int64_t row, TexelRange columns) {
        const Index image_row = wrap_texel(row, map.height, alpha.wrap_v);
        counts.add(count_up_to(map, image_row, columns.end, alpha.wrap_u));
        counts.add(count_up_to(map, image_row, columns.begin, alpha.wrap_u), -1);
    };

    const Incircle incircle = incircle_of(triangle);
    const double reach = incircle.radius < min_thick_inradius ? thin_reach : 0;
    const auto [top, bottom] = std::minmax({triangle[0].y, triangle[1].y, triangle[2].y});
    const TexelRange rows = centers_between(top - reach, bottom + reach);
    const std::int64_t step = std::max(row_step(rows, map.height), (rows.end - rows.begin) / max_rows);
    for (std::int64_t row = rows.begin + step / 2; row < rows.end; row += step) {
        const TexelRange columns = columns_in_row(triangle, row, reach);
        if (columns.begin < columns.end)
            add_run(row, columns);
    }
    if (counts.total() == 0) {
        const auto column = static_cast<std::int64_t>(std::floor(incircle.center.x));
        add_run(static_cast<std::int64_t>(std::floor(incircle.center.y)), {column, column + 1});
    }
    return counts;
}

AlphaCounts count_texels_around(const WrappedAlpha& alpha, const TexelTriangle& triangle) {
    const glm::dvec2 low = glm::min(triangle[0], glm::min(triangle[1], triangle[2]));
    const glm::dvec2 high = glm::max(triangle[0], glm::max(triangle[1], triangle[2]));
    const auto [left, right] = wrap_range(low.x, high.x, alpha.map->width, alpha.wrap_u);
    const auto [top, bottom] = wrap_range(low.y, high.y, alpha.map->height, alpha.wrap_v);
    return alpha.map->count_around(left, top, right, bottom);
}

bool covers_whole_image(const WrappedAlpha& alpha, const TexelTriangle& triangle) {
    if (alpha.wrap_u == Wrap::clamp || alpha.wrap_v == Wrap::clamp)
        return false;
    const glm::dvec2 period(alpha.map->width * (alpha.wrap_u == Wrap::mirror ? 2 : 1),
                            alpha.map->height * (alpha.wrap_v == Wrap::mirror ? 2 : 1));
    return 2 * incircle_of(triangle).radius >= glm::length(period);
}

} // namespace meshc
