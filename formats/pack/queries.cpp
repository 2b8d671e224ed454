#include "formats/pack/queries.h"

#include <algorithm>
#include <cmath>

namespace meshc::pack {
namespace {

/// The materials that are the model's subsets, in order. Empty if only its parts tell which materials it has.
Range subset_row(const Pack& pack, const Model& model) {
    if (pack.models.size() == 1 && pack.subsets.empty()) {
        // The copies of split materials come last.
        std::uint32_t count = pack.materials.size();
        while (count > 0 && pack.original_material(count - 1) != count - 1)
            --count;
        return {0, count};
    }
    // Models are told apart by their levels, not their addresses, so that `model` may be a copy of its record.
    for (std::uint32_t index = 0; index < pack.subsets.size(); ++index)
        if (pack.models[index].levels.first == model.levels.first)
            return pack.subsets[index].materials;
    return {0, 0};
}

/// Calls `visit` with the original of each part's material, in every level.
template <class Visit>
void for_each_drawn_material(const Pack& pack, const Model& model, const Visit& visit) {
    for (const Level& level : pack.levels[model.levels])
        for (const Part& part : pack.parts[level.parts])
            visit(pack.original_material(part.material));
}

} // namespace

std::uint32_t find_node(const Pack& pack, const Model& model, std::string_view name) {
    const Table<Node> nodes = pack.nodes[model.nodes];
    for (std::uint32_t node = 0; node < nodes.size(); ++node)
        if (name == pack.text(nodes[node].name))
            return node;
    return none;
}

std::uint32_t find_material(const Pack& pack, const Model& model, std::string_view name) {
    std::uint32_t found = none;
    const auto consider = [&](std::uint32_t material) {
        if (material < found && name == pack.text(pack.materials[material].name))
            found = material;
    };
    const Range row = subset_row(pack, model);
    for (std::uint32_t subset = 0; subset < row.count; ++subset)
        consider(row.first + subset);
    if (row.count == 0)
        for_each_drawn_material(pack, model, consider);
    return found;
}

Matrix node_matrix(const Pack& pack, const Model& model, std::uint32_t node, const Pose& pose) {
    const Table<Node> nodes = pack.nodes[model.nodes];
    if (node >= nodes.size())
        return identity;
    if (node < pose.size())
        return pose[node];

    Matrix matrix = nodes[node].local;
    for (std::uint32_t parent = nodes[node].parent; parent != none; parent = nodes[parent].parent)
        matrix = multiply(matrix, nodes[parent].local);
    return matrix;
}

Matrix node_world_matrix(const Pack& pack, const Model& model, std::uint32_t node, const Matrix& world,
                         const Pose& pose) {
    return multiply(node_matrix(pack, model, node, pose), world);
}

Matrix without_scale(const Matrix& matrix) {
    Matrix result = matrix;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const float length = std::hypot(matrix[axis][0], matrix[axis][1], matrix[axis][2]);
        if (length == 0)
            continue;
        for (float& component : result[axis])
            component /= length;
    }
    return result;
}

std::uint32_t subset_count(const Pack& pack, const Model& model) {
    const Range row = subset_row(pack, model);
    if (row.count > 0)
        return row.count;
    std::uint32_t count = 0;
    for_each_drawn_material(pack, model,
                            [&](std::uint32_t material) { count = (std::max)(count, pack.subset_of(material) + 1); });
    return count;
}

std::uint32_t subset_material(const Pack& pack, const Model& model, std::uint32_t subset) {
    const Range row = subset_row(pack, model);
    if (row.count > 0)
        return subset < row.count ? row.first + subset : none;
    std::uint32_t found = none;
    for_each_drawn_material(pack, model, [&](std::uint32_t material) {
        if (pack.subset_of(material) == subset)
            found = material;
    });
    return found;
}

} // namespace meshc::pack
