#include "formats/pack/pose.h"

namespace meshc::pack {

Float3 transform_point(const Matrix& matrix, const Float3& point) {
    Float3 moved = matrix[3];
    for (std::size_t axis = 0; axis < 3; ++axis)
        for (std::size_t at = 0; at < 3; ++at)
            moved[at] += point[axis] * matrix[axis][at];
    return moved;
}

Matrix multiply(const Matrix& first, const Matrix& second) {
    const Matrix turn = {second[0], second[1], second[2], {}};
    return {transform_point(turn, first[0]), transform_point(turn, first[1]), transform_point(turn, first[2]),
            transform_point(second, first[3])};
}

Pose rest_pose(const Pack& pack, const Model& model) {
    Pose locals;
    for (const Node& node : pack.nodes[model.nodes])
        locals.push_back(node.local);
    return locals;
}

Pose to_model_space(const Pack& pack, const Model& model, Pose locals) {
    locals.resize(model.nodes.count, identity);
    for (std::uint32_t node = 0; node < model.nodes.count; ++node)
        if (const std::uint32_t parent = pack.nodes[model.nodes][node].parent; parent != none)
            locals[node] = multiply(locals[node], locals[parent]);
    return locals;
}

Matrix part_matrix(const Pack& pack, const Model& model, const Part& part, const Pose& pose) {
    const Matrix& placed = part.matrix == none ? identity : pack.matrices[part.matrix];
    if (part.node >= pose.size())
        return placed;
    return multiply(multiply(placed, pack.nodes[model.nodes][part.node].inverse_rest), pose[part.node]);
}

} // namespace meshc::pack
