// This follows the codec's state, which appendix A of glTF's EXT_meshopt_compression specifies, and makes the encoder's
// choices. It takes less than a third of the time of encoding and decoding.
#include "formats/packing/triangle_rotation.h"

#include <array>

namespace meshc::pack {
namespace {

constexpr std::size_t fifo_size = 16;

// The oldest entries that the codec can name. An entry's age is the number of pushes since its own.
constexpr std::size_t max_edge_age = 14;
constexpr std::size_t max_third_corner_age = 12;
constexpr std::size_t max_separate_corner_age = 13;

struct RotatedTriangle {
    Index a;
    Index b;
    Index c;
};

/// Apart from `TriangleRotator`, so that the compiler can keep that in registers.
struct RotatorTables {
    std::array<std::uint64_t, fifo_size> edges{};
    std::array<Index, fifo_size> vertices{};
    /// By a vertex's low bits, when one with those bits was last pushed. It saves searching the FIFO.
    std::array<Index, 1024> push_times{};
};

std::uint64_t directed_edge(Index from, Index to) {
    return std::uint64_t{from} << 32 | to;
}

class TriangleRotator {
public:
    explicit TriangleRotator(RotatorTables& tables) : tables_(tables) {
        tables.edges.fill(directed_edge(no_index, no_index));
        tables.vertices.fill(no_index);
    }

    template <class Stored>
    Stored* store(std::span<const Index> list, Stored* out) {
        MESHC_ASSERT(list.size() % 3 == 0);
        for (std::size_t first = 0; first < list.size(); first += 3) {
            RotatedTriangle triangle = {list[first], list[first + 1], list[first + 2]};
            if (rotate_to_recent_edge(triangle))
                add_third_corner(triangle.c);
            else
                add_separate_triangle(triangle);
            // Reversed, as a neighbour has them.
            push_edge(triangle.c, triangle.b);
            push_edge(triangle.a, triangle.c);
            *out++ = static_cast<Stored>(triangle.a);
            *out++ = static_cast<Stored>(triangle.b);
            *out++ = static_cast<Stored>(triangle.c);
        }
        return out;
    }

private:
    void push_edge(Index from, Index to) { tables_.edges[edge_time_++ % fifo_size] = directed_edge(from, to); }

    /// Starts the triangle at the newest edge that it has. False if it has none of the FIFO's.
    bool rotate_to_recent_edge(RotatedTriangle& triangle) const {
        const auto [a, b, c] = triangle;
        for (std::size_t age = 0; age <= max_edge_age; ++age) {
            const std::uint64_t edge = tables_.edges[(edge_time_ - 1 - age) % fifo_size];
            if (edge == directed_edge(a, b))
                return true;
            if (edge == directed_edge(b, c)) {
                triangle = {b, c, a};
                return true;
            }
            if (edge == directed_edge(c, a)) {
                triangle = {c, a, b};
                return true;
            }
        }
        return false;
    }

    /// Of the vertex's newest entry. It is at least `fifo_size` if there is none.
    Index age_of(Index vertex) const {
        Index age = vertex_time_ - 1 - tables_.push_times[vertex % tables_.push_times.size()];
        while (age < fifo_size && tables_.vertices[(vertex_time_ - 1 - age) % fifo_size] != vertex)
            ++age;
        return age;
    }

    /// For a corner that is not named by its age.
    void push_vertex(Index vertex) {
        next_vertex_ += vertex == next_vertex_ ? 1 : 0;
        tables_.vertices[vertex_time_ % fifo_size] = vertex;
        tables_.push_times[vertex % tables_.push_times.size()] = vertex_time_++;
    }

    /// For a triangle that starts with a recent edge.
    void add_third_corner(Index vertex) {
        const Index age = age_of(vertex);
        if (age == 0 || age > max_third_corner_age)
            push_vertex(vertex);
    }

    /// A triangle with no recent edge starts at the next new vertex, if it has that.
    void add_separate_triangle(RotatedTriangle& triangle) {
        if (triangle.b == next_vertex_)
            triangle = {triangle.b, triangle.c, triangle.a};
        else if (triangle.c == next_vertex_)
            triangle = {triangle.c, triangle.a, triangle.b};

        const auto [a, b, c] = triangle;
        const bool restarts = a == 0 && b == 1 && c == 2 && next_vertex_ > 0;
        if (restarts) {
            next_vertex_ = 0;
            tables_.vertices.fill(no_index);
        }
        const bool is_b_recent = age_of(b) <= max_separate_corner_age;
        const bool is_c_recent = age_of(c) <= max_separate_corner_age;
        push_vertex(a);
        if (!is_b_recent)
            push_vertex(b);
        if (!is_c_recent)
            push_vertex(c);
        push_edge(b, a);
    }

    RotatorTables& tables_;
    // Each FIFO is a ring, and its time counts the pushes.
    std::size_t edge_time_ = fifo_size;
    Index vertex_time_ = fifo_size;
    Index next_vertex_ = 0; ///< The vertex that the codec expects to be the next new one.
};

} // namespace

template <class Stored>
void store_rotated(std::span<const std::span<const Index>> lists, Stored* out) {
    RotatorTables tables;
    TriangleRotator rotator(tables);
    for (const std::span<const Index> list : lists)
        out = rotator.store(list, out);
}

template void store_rotated(std::span<const std::span<const Index>> lists, std::uint16_t* out);
template void store_rotated(std::span<const std::span<const Index>> lists, std::uint32_t* out);

} // namespace meshc::pack
