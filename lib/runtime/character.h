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
    shader, ///< Falls back to the CPU for a part past the shader's limits, or on a weak device.
    cpu,    ///< Drawn as float vertices in a fixed-function layout, whatever the pack's.
};

class CharacterRenderer {
public:
    /// `renderer` must outlive this object. Call its `begin` before drawing.
    explicit CharacterRenderer(Renderer& renderer) : renderer_(renderer) {}

    Status draw(const DevicePack& loaded, const Character& character, Skinning skinning = Skinning::shader);

    /// The same as the renderer's.
    void prepare_for_reset() { renderer_.prepare_for_reset(); }

private:
    Renderer& renderer_;
};

namespace detail {

/// Like `check_instance`, and for the morph weights too.
Status check_character(const pack::Pack& records, const Character& character);

/// The character's pose and morph weights, or the model's at rest where it has none.
struct Deformation {
    const pack::Pose& pose;
    const std::vector<float>& morph_weights;
};

/// The character has passed `check_character`. The result may point into `memory`, until the next call.
Deformation deformation_of(const pack::Pack& records, const Character& character, CharacterMemory& memory);

/// How many of the part's morphs have a weight. It is inline so that a draw list need not link the characters.
inline UINT count_active_morphs(const PartDraw& draw, const std::vector<float>& morph_weights) {
    UINT count = 0;
    for (const pack::MorphStream& stream : draw.loaded.records.morph_streams[draw.part.morph_streams]) {
        if (morph_weights[stream.morph] != 0)
            ++count;
    }
    return count;
}

/// `world` is the instance's, which a skinned part takes in place of the draw's.
Status draw_character_part(PartRenderer& renderer, PartDraw draw, const D3DMATRIX& world,
                           const Deformation& deformation, Skinning skinning);

} // namespace detail
} // namespace meshc::runtime
