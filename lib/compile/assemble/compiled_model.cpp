#include "lib/compile/assemble/compiled_model.h"

#include "formats/packing/conventions.h"

namespace meshc {

pack::Matrix stored_matrix(const CompiledModel& model, const Transform& transform) {
    if (model.is_right_handed())
        return pack::to_matrix(with_z_negated(transform));
    return pack::to_matrix(transform);
}

} // namespace meshc
