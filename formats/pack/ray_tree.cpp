// Builds a RayCaster's tree. Each node is split at the median of its triangles, so the depth is logarithmic and the
// time is O(n log n) whatever their shapes.
#include "formats/pack/d3d9_rules.h"
#include "formats/pack/ray_cast.h"

#include <algorithm>

namespace meshc::pack {
namespace {

using Corners = std::array<Float3, 2>; // Of a box: the lowest, then the highest.

void enclose(Corners& box, const Float3& point) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        box[0][axis] = (std::min)(box[0][axis], point[axis]);
        box[1][axis] = (std::max)(box[1][axis], point[axis]);
    }
}

Corners box_around(const Triangle& triangle) {
    Corners box = {triangle.positions[0], triangle.positions[0]};
    enclose(box, triangle.positions[1]);
    enclose(box, triangle.positions[2]);
    return box;
}

std::size_t longest_axis(const Corners& box) {
    std::size_t longest = 0;
    for (std::size_t axis = 1; axis < 3; ++axis)
        if (box[1][axis] - box[0][axis] > box[1][longest] - box[0][longest])
            longest = axis;
    return longest;
}

/// With the degenerate ones.
std::uint64_t count_triangles_drawn(const Table<Part>& parts) {
    std::uint64_t count = 0;
    for (const Part& part : parts)
        if (is_triangles(part.primitive))
            count += part.primitive_count;
    return count;
}

} // namespace

class RayCaster::Builder {
public:
    explicit Builder(RayCaster& caster) : caster_(caster) {}

    void build() {
        const auto count = static_cast<std::uint32_t>(caster_.triangles_.size());
        if (count == 0)
            return;
        items_.reserve(count);
        for (std::uint32_t triangle = 0; triangle < count; ++triangle) {
            const Corners box = box_around(caster_.triangles_[triangle]);
            Item item{{}, triangle};
            for (std::size_t axis = 0; axis < 3; ++axis)
                item.center[axis] = box[0][axis] / 2 + box[1][axis] / 2; // Their sum could overflow.
            items_.push_back(item);
        }
        add_subtree(0, count);
        caster_.nodes_.shrink_to_fit();
        caster_.order_.reserve(count);
        for (const Item& item : items_)
            caster_.order_.push_back(item.triangle);
    }

private:
    static constexpr std::uint32_t max_leaf_size = 4;

    struct Item {
        Float3 center;
        std::uint32_t triangle;
    };

    /// Adds the nodes for the items from `begin` up to `end`, and returns the index of the first.
    std::uint32_t add_subtree(std::uint32_t begin, std::uint32_t end) {
        std::vector<TreeNode>& nodes = caster_.nodes_;
        const auto node = static_cast<std::uint32_t>(nodes.size());
        if (end - begin <= max_leaf_size) {
            nodes.push_back({leaf_box(begin, end), begin, end - begin});
            return node;
        }
        nodes.emplace_back();
        const std::uint32_t middle = split_at_median(begin, end);
        const std::uint32_t left = add_subtree(begin, middle);
        const std::uint32_t right = add_subtree(middle, end);
        Corners box = nodes[left].box;
        for (const Float3& corner : nodes[right].box)
            enclose(box, corner);
        nodes[node] = {box, right, 0};
        return node;
    }

    Corners leaf_box(std::uint32_t begin, std::uint32_t end) const {
        Corners box = box_around(caster_.triangles_[items_[begin].triangle]);
        for (std::uint32_t item = begin + 1; item < end; ++item)
            for (const Float3& position : caster_.triangles_[items_[item].triangle].positions)
                enclose(box, position);
        return box;
    }

    /// Splits along the axis on which the centres spread most. Returns where the second half starts.
    std::uint32_t split_at_median(std::uint32_t begin, std::uint32_t end) {
        Corners centers = {items_[begin].center, items_[begin].center};
        for (std::uint32_t item = begin + 1; item < end; ++item)
            enclose(centers, items_[item].center);
        const std::size_t axis = longest_axis(centers);
        const std::uint32_t middle = begin + (end - begin) / 2;
        Item* const items = items_.data();
        std::nth_element(items + begin, items + middle, items + end,
                         [axis](const Item& a, const Item& b) { return a.center[axis] < b.center[axis]; });
        return middle;
    }

    RayCaster& caster_;
    std::vector<Item> items_;
};

RayCaster::RayCaster(const Pack& pack, const Model& model, std::uint32_t level, const Pose& pose,
                     const std::vector<float>& morph_weights) {
    if (level >= model.levels.count)
        return;
    const Range parts = pack.levels[model.levels][level].parts;
    const std::uint64_t drawn_count = count_triangles_drawn(pack.parts[parts]);
    if (drawn_count > max_triangles)
        return;

    triangles_.reserve(static_cast<std::size_t>(drawn_count));
    detail::TriangleReader reader(pack, model, pose, morph_weights);
    for (std::uint32_t index = parts.first; index < parts.first + parts.count; ++index) {
        const Part& part = pack.parts[index];
        const std::vector<Triangle> triangles = reader.read(part);
        triangles_.insert(triangles_.end(), triangles.begin(), triangles.end());
        const auto end = static_cast<std::uint32_t>(triangles_.size());
        parts_.push_back({end, index, pack.original_material(part.material), pack.subset_of(part.material)});
    }
    Builder(*this).build();
    is_built_ = true;
}

} // namespace meshc::pack
