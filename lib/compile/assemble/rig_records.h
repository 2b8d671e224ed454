#pragma once

#include "formats/packing/writer.h"
#include "lib/compile/assemble/compiled_model.h"

namespace meshc {

/// Writes the rigs of a pack's models. All dense morph streams go in one vertex buffer.
class RigRecords {
public:
    explicit RigRecords(pack::Writer& writer) : writer_(writer) {}

    /// Adds the morphs and clips, and sets their ranges in `record`. The parts that follow are this model's.
    void start_model(const CompiledModel& model, pack::Model& record);
    /// Gives the part its palette and its morph streams, which the draws of one batch share.
    void add_part(const Vertices& vertices, const Batch& batch, pack::Part& part);

    /// Call once everything else is added and reserved, since the pack's size decides the form of the morph streams.
    void reserve();
    void fill(unsigned char* data) const;

private:
    /// A morph stream whose form is not decided yet.
    struct PendingStream {
        Array<pack::SparseVertex> moved{};
        Index vertex_count = 0; ///< Of its batch.
        bool may_be_sparse = false;

        std::uint64_t dense_size() const;
        std::uint64_t sparse_size() const;
        bool suits_sparse_form() const;
    };

    bool sparse_form_halves_pack();
    void add_clip(const Clip& clip, const Box& box);
    void add_track(const Track& track);
    pack::Range add_palette(const std::vector<Index>& palette);
    pack::Range add_morph_streams(const Vertices& vertices, const Batch& batch);
    void add_morph_stream(const Vertices& vertices, const Channel& position_offsets, const Batch& batch);

    pack::Writer& writer_;
    const CompiledModel* model_ = nullptr;
    std::map<std::vector<Index>, pack::Range> palettes_; ///< Of the model being added.
    std::map<const Batch*, pack::Range> morph_streams_;
    std::vector<PendingStream> pending_streams_; ///< One for each of the writer's morph streams.
};

} // namespace meshc
