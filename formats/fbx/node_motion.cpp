#include "formats/fbx/node_motion.h"

namespace meshc::fbx {

NodeMotion::AnimatedProduct::AnimatedProduct(const Document& document, const ScaleProduct& product, const Take& take) {
    for (const Element* model : product.factors)
        factors.push_back(read_vector(document, *model, take, scaling_property));
    if (product.divisor != nullptr)
        divisor = read_vector(document, *product.divisor, take, scaling_property);
}

Vec3d NodeMotion::AnimatedProduct::at(double time) const {
    Vec3d product = 1.0 / divisor.scale_at(time);
    for (const AnimatedProperty& factor : factors)
        product *= factor.scale_at(time);
    return product;
}

NodeMotion::NodeMotion(const Document& document, const Model& model, const Take& take)
    : model_(model), own_(document, *model.element, take), inherited_scale_(document, model.inherited_scale, take),
      offset_scale_(document, model.offset_scale, take) {}

Trs NodeMotion::at(double time) const {
    const Trs own = own_.at(time);
    const Vec3d scale = inherited_scale_.at(time) * own.scale;
    const Vec3d offset = offset_scale_.at(time) * (own.translation - model_.parent_pivot);
    const Vec3d origin = offset + own.rotation * (scale * model_.pivot);
    const glm::dquat& turn = own.rotation;
    return {
        .translation = {origin.x, origin.y, -origin.z}, .rotation = {turn.w, -turn.x, -turn.y, turn.z}, .scale = scale};
}

void NodeMotion::add_curves(std::vector<const Curve*>& curves, std::vector<const Curve*>& angle_curves) const {
    own_.add_curves(curves, angle_curves);
    for (const AnimatedProduct* product : {&inherited_scale_, &offset_scale_}) {
        product->divisor.add_curves(curves);
        for (const AnimatedProperty& factor : product->factors)
            factor.add_curves(curves);
    }
}

} // namespace meshc::fbx
