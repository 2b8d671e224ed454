#pragma once

#include "formats/packing/writer.h"
#include "lib/compile/assemble/compiled_model.h"

namespace meshc {

/// Writes the rigs of a pack's models. All morph streams go in one vertex buffer.
class RigRecords {
public:
    explicit RigRecords(pack::Writer& writer) : writer_(writer) {}

    /// Adds the morphs and clips. The parts that follow are this model's.
    void start_model(const CompiledModel& model, pack::Model& record);
    /// Gives the part its palette and its morph streams, which the draws of one batch share.
    void add_part(const Vertices& vertices, const Batch& batch, pack::Part& part);

    void reserve();
    void fill(unsigned char* data) const;

private:
    pack::Range add_palette(const std::vector<Index>& palette);
    pack::Range add_morph_streams(const Vertices& vertices, const Batch& batch);
    bool is_right_handed() const { return (model_->layout.conventions & pack::Model::right_handed) != 0; }

    pack::Writer& writer_;
    const CompiledModel* model_ = nullptr;
    std::map<std::vector<Index>, pack::Range> palettes_; ///< Of the model being added.
    std::map<const Batch*, pack::Range> morph_streams_;
    Index morph_buffer_ = no_index;
    Array<std::array<Vec3, 2>> morph_vertices_;
};

} // namespace meshc
