// Draws skinned and morphed models. A program with only static meshes need not link this.
#pragma once

#include "formats/pack/animation.h"
#include "lib/runtime/renderer.h"

namespace meshc::runtime {

/// An instance with the state of its bones and morphs.
struct Character {
    Instance instance{};                ///< Its pose moves the bones. Set it directly, or with `apply_frame`.
    std::vector<float> morph_weights{}; ///< One for each morph of the model; empty for the rest weights.
};

/// Sets the pose and the morph weights from a frame that `pack::sample_clip` or `pack::blend` gave.
/// `character.instance.model` must be the model that the frame was sampled from.
void apply_frame(const DevicePack& loaded, const pack::Frame& frame, Character& character);

enum class Skinning {
    shader, ///< Falls back to the CPU for over 64 bones or four active morphs in a part, or on a weak device.
    cpu,    ///< Drawn by fixed function, whatever the layout.
};

class CharacterRenderer {
public:
    /// `renderer` must outlive this object. Call its `begin` before drawing.
    explicit CharacterRenderer(Renderer& renderer) : renderer_(renderer) {}

    Status draw(const DevicePack& loaded, const Character& character, Skinning skinning = Skinning::shader);

    /// Call before the device's `Reset`. It releases a dynamic buffer, which is created again when needed.
    void prepare_for_reset() { deformed_vertices_ = {}; }

private:
    Status draw_by_shader(const PartDraw& draw, const pack::Pose& pose, const std::vector<float>& morph_weights);
    Status draw_by_cpu(const PartDraw& draw, const pack::Pose& pose, const std::vector<float>& morph_weights);

    Renderer& renderer_;
    VertexBuffer deformed_vertices_;
};

} // namespace meshc::runtime
