// Draws skinned and morphed models. A program with only static meshes need not link this.
#pragma once

#include "formats/pack/animation.h"
#include "lib/runtime/renderer.h"

namespace meshc::runtime {

struct Character {
    Instance instance{};                ///< Its pose moves the bones, and may be the program's own.
    std::vector<float> morph_weights{}; ///< One for each morph of the model; empty for those at rest.
};

/// Sets the pose and the morph weights from a frame that `pack::sample_clip` or `pack::blend` gave.
void apply_frame(const DevicePack& loaded, const pack::Frame& frame, Character& character);

enum class Skinning {
    shader, ///< A part with over 64 bones or four active morphs, or a device that cannot, still goes by the CPU.
    cpu,    ///< Drawn by fixed function, whatever the layout.
};

class CharacterRenderer {
public:
    /// The renderer must outlive it, and have begun the scene before each `draw`.
    explicit CharacterRenderer(Renderer& renderer) : renderer_(renderer) {}

    Status draw(const DevicePack& loaded, const Character& character, Skinning skinning = Skinning::shader);

    /// Releases the one buffer that would stop `Reset`. It is made again when needed.
    void prepare_for_reset() { deformed_ = {}; }

private:
    Status draw_by_shader(const PartDraw& draw, const pack::Pose& pose, const std::vector<float>& weights);
    Status draw_by_cpu(const PartDraw& draw, const pack::Pose& pose, const std::vector<float>& weights);

    Renderer& renderer_;
    VertexBuffer deformed_;
};

} // namespace meshc::runtime
