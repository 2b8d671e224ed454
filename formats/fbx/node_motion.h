#pragma once

#include "formats/fbx/hierarchy.h"

namespace meshc::fbx {

/// The local transforms of a model's nodes during a take.
class NodeMotion {
public:
    NodeMotion(const Document& document, const Model& model, const Take& take);

    /// Left-handed. If the model has two nodes, the scale is that of the lower, and the rest that of the upper.
    Trs at(double time) const;

    void add_curves(std::vector<const Curve*>& curves, std::vector<const Curve*>& angle_curves) const;

private:
    struct AnimatedProduct {
        std::vector<AnimatedProperty> factors;
        AnimatedProperty divisor{Vec3d(1)};

        AnimatedProduct(const Document& document, const ScaleProduct& product, const Take& take);
        Vec3d at(double time) const;
    };

    const Model& model_;
    ModelTransform own_;
    AnimatedProduct inherited_scale_;
    AnimatedProduct offset_scale_;
};

} // namespace meshc::fbx
