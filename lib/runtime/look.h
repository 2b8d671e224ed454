// Works out how one draw of a part is shaded: its material, with what the instance changes.
#pragma once

#include "lib/runtime/instance.h"
#include "lib/runtime/material.h"

namespace meshc::runtime::detail {

/// The part's material and inputs as the pack has them.
Shading stored_shading(const DevicePack& loaded, const pack::Model& model, const pack::Part& part,
                       const PartInputs& inputs, float opacity);

/// Whether what lies behind the part shows through it, so that it must be drawn later.
bool is_see_through(const PartDraw& draw);

/// It cannot be copied, since its shading points at its own material.
class Look {
public:
    /// Applies the draw's appearance to `stored`. It has no maps until `add_maps`.
    Look(const PartDraw& draw, const PartInputs& inputs, const Shading& stored);
    Look(const PartDraw& draw, const PartInputs& inputs)
        : Look(draw, inputs, stored_shading(draw.loaded, draw.model, draw.part, inputs, draw.opacity)) {}
    Look(const Look&) = delete;
    Look& operator=(const Look&) = delete;

    /// Takes the normal, specular and emissive maps that are loaded, if the part is lit.
    void add_maps(const DevicePack& loaded, const PartInputs& inputs);

    bool is_lit() const { return static_cast<bool>(shading.inputs.normal); }
    bool has_maps() const;

    Shading shading;
    Cull cull; ///< Never `Cull::material`.
    /// Parallel to `map_roles`. Null where there is none to show.
    std::array<IDirect3DTexture9*, map_roles.size()> maps{};

private:
    pack::Material material_; ///< Never two-sided, since `cull` says that.
};

} // namespace meshc::runtime::detail
