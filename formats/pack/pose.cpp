#include "formats/pack/pose.h"

#include <utility>

namespace meshc::pack {

Float3 transform_point(const Matrix& matrix, const Float3& point) {
    Float3 result = matrix[3];
    for (std::size_t row = 0; row < 3; ++row)
        for (std::size_t column = 0; column < 3; ++column)
            result[column] += point[row] * matrix[row][column];
    return result;
}

Float3 transform_direction(const Matrix& matrix, const Float3& direction) {
    const Matrix without_translation = {matrix[0], matrix[1], matrix[2], {}};
    return transform_point(without_translation, direction);
}

Matrix multiply(const Matrix& first, const Matrix& second) {
    Matrix product;
    for (std::size_t axis = 0; axis < 3; ++axis)
        product[axis] = transform_direction(second, first[axis]);
    product[3] = transform_point(second, first[3]);
    return product;
}

Pose rest_pose(const Pack& pack, const Model& model) {
    Pose locals;
    for (const Node& node : pack.nodes[model.nodes])
        locals.push_back(node.local);
    return locals;
}

void set_rest_pose(const Pack& pack, const Model& model, Pose& pose) {
    pose.clear();
    for (const Node& node : pack.nodes[model.nodes])
        pose.push_back(node.local);
    pose = to_model_space(pack, model, std::move(pose));
}

Pose to_model_space(const Pack& pack, const Model& model, Pose locals) {
    const Table<Node> nodes = pack.nodes[model.nodes];
    locals.resize(nodes.size(), identity);
    // A parent comes before its children, so it is already in model space when they need it.
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
        const std::uint32_t parent = nodes[node].parent;
        if (parent != none)
            locals[node] = multiply(locals[node], locals[parent]);
    }
    return locals;
}

Matrix part_matrix(const Pack& pack, const Model& model, const Part& part, const Pose& pose) {
    const Matrix& at_rest = part.matrix == none ? identity : pack.matrices[part.matrix];
    if (part.node >= pose.size()) // The part has no node, or the pose is empty.
        return at_rest;
    const Node& node = pack.nodes[model.nodes][part.node];
    const Matrix to_node = multiply(at_rest, node.inverse_rest);
    return multiply(to_node, pose[part.node]);
}

} // namespace meshc::pack
