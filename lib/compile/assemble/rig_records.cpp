#include "lib/compile/assemble/rig_records.h"

#include "formats/packing/conventions.h"
#include "formats/support/diagnostics.h"
#include "lib/compile/assemble/bounds.h"
#include "lib/compile/assemble/clip_bounds.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace meshc {
namespace {

constexpr double max_clip_diagonal = 1e30;

void check_clip_box(const Clip& clip, const Box& box) {
    const bool is_in_range = box.empty() || glm::length(Vec3d(box.size())) < max_clip_diagonal; // False for NaN.
    if (!is_in_range)
        throw Error("not-finite",
                    fmt::format("clip \"{}\" takes the model past 1e30; correct it, or pass --static", clip.name));
}

Box box_with_z_negated(const Box& box) {
    Box mirrored = box;
    mirrored.min.z = -box.max.z;
    mirrored.max.z = -box.min.z;
    return mirrored;
}

pack::Float3 stored_offset(Vec3 offset, bool right_handed) {
    if (right_handed)
        offset.z = -offset.z;
    return std::bit_cast<pack::Float3>(offset + 0.0F); // Adding 0 turns -0 into 0.
}

} // namespace

void RigRecords::start_model(const CompiledModel& model, pack::Model& record) {
    model_ = &model;
    palettes_.clear();
    const Rig& rig = model.rig;

    record.morphs = {count_of(writer_.morphs), count_of(rig.morphs)};
    for (const Morph& morph : rig.morphs)
        writer_.morphs.push_back({writer_.add_string(morph.name), morph.rest_weight});

    record.clips = {count_of(writer_.clips), count_of(rig.clips)};
    const std::vector<Box> boxes = clip_boxes(model);
    for (Index clip = 0; clip < rig.clips.size(); ++clip)
        add_clip(rig.clips[clip], boxes[clip]);
}

void RigRecords::add_clip(const Clip& clip, const Box& box) {
    check_clip_box(clip, box);
    pack::Clip record{};
    record.name = writer_.add_string(clip.name);
    record.duration = clip.duration;
    record.tracks = {count_of(writer_.tracks), count_of(clip.tracks)};
    record.bounds = bounds_of_box(model_->is_right_handed() ? box_with_z_negated(box) : box);
    writer_.clips.push_back(record);
    for (const Track& track : clip.tracks)
        add_track(track);
}

void RigRecords::add_track(const Track& track) {
    MESHC_ASSERT(!track.keys.empty());
    const pack::Range keys{count_of(writer_.keys), count_of(track.keys)};
    writer_.tracks.push_back({track.property, track.target, keys});
    for (pack::Key key : track.keys) {
        if (model_->is_right_handed())
            key.value = pack::flip_handedness(track.property, key.value);
        writer_.keys.push_back(key);
    }
}

pack::Range RigRecords::add_palette(const std::vector<Index>& palette) {
    const auto earlier = palettes_.find(palette);
    if (earlier != palettes_.end())
        return earlier->second;

    const pack::Range range{count_of(writer_.joints), count_of(palette)};
    for (const Index index : palette) {
        MESHC_ASSERT(index < model_->rig.joints.size());
        const Joint& joint = model_->rig.joints[index];
        writer_.joints.push_back({joint.node, stored_matrix(*model_, joint.inverse_bind)});
    }
    palettes_[palette] = range;
    return range;
}

/// Adds nothing if the morph changes no vertex of the batch.
void RigRecords::add_morph_stream(const Vertices& vertices, const Channel& position_offsets, const Batch& batch) {
    const Index morph = position_offsets.set;
    const bool right_handed = model_->is_right_handed();
    const Channel* normal_offsets = find_channel(vertices.channels, ChannelKind::morph_normal, morph);
    PendingStream stream{.vertex_count = count_of(batch.vertices), .may_be_sparse = !model_->keeps_morphs_dense};
    for (Index index = 0; index < stream.vertex_count; ++index) {
        const Index vertex = batch.vertices[index];
        const Vec3 position = position_offsets.as<Vec3>()[vertex];
        const Vec3 normal = normal_offsets != nullptr ? normal_offsets->as<Vec3>()[vertex] : Vec3(0);
        if (position != Vec3(0) || normal != Vec3(0))
            stream.moved.push_back(
                {index, {stored_offset(position, right_handed), stored_offset(normal, right_handed)}});
    }
    if (stream.moved.empty())
        return;
    writer_.morph_streams.push_back({.morph = morph, .buffer = pack::none, .offset = 0});
    pending_streams_.push_back(std::move(stream));
}

/// One stream for each morph that moves a vertex of the batch.
pack::Range RigRecords::add_morph_streams(const Vertices& vertices, const Batch& batch) {
    const auto earlier = morph_streams_.find(&batch);
    if (earlier != morph_streams_.end())
        return earlier->second;

    const Index first_stream = count_of(writer_.morph_streams);
    for (const Channel& channel : vertices.channels)
        if (channel.kind == ChannelKind::morph_position)
            add_morph_stream(vertices, channel, batch);
    const pack::Range range{first_stream, count_of(writer_.morph_streams) - first_stream};
    morph_streams_[&batch] = range;
    return range;
}

void RigRecords::add_part(const Vertices& vertices, const Batch& batch, pack::Part& part) {
    MESHC_ASSERT(model_ != nullptr);
    if (!batch.palette.empty())
        part.joints = add_palette(batch.palette);
    if (!model_->rig.morphs.empty())
        part.morph_streams = add_morph_streams(vertices, batch);
}

std::uint64_t RigRecords::PendingStream::dense_size() const {
    return std::uint64_t{vertex_count} * sizeof(pack::MorphVertex);
}

std::uint64_t RigRecords::PendingStream::sparse_size() const {
    return sizeof(pack::SparseStream) + std::uint64_t{moved.size()} * sizeof(pack::SparseVertex);
}

/// A dense stream is quicker to draw, so one stays dense unless the sparse form halves it.
bool RigRecords::PendingStream::suits_sparse_form() const {
    return may_be_sparse && 2 * sparse_size() <= dense_size();
}

bool RigRecords::sparse_form_halves_pack() {
    constexpr std::uint64_t max_section_overhead = sizeof(pack::Section) + 2 * pack::section_alignment;
    constexpr std::uint64_t max_new_sections = 3; // The two sparse ones, and an entry for the buffer.
    std::uint64_t dense_pack_size = writer_.file_size();
    std::uint64_t sparse_pack_size = dense_pack_size + max_new_sections * max_section_overhead;
    for (const PendingStream& stream : pending_streams_) {
        dense_pack_size += stream.dense_size();
        sparse_pack_size += stream.suits_sparse_form() ? stream.sparse_size() : stream.dense_size();
    }
    return 2 * sparse_pack_size <= dense_pack_size;
}

void RigRecords::reserve() {
    MESHC_ASSERT(pending_streams_.size() == writer_.morph_streams.size());
    const bool allows_sparse = sparse_form_halves_pack();
    std::uint64_t buffer_size = 0;
    for (std::size_t index = 0; index < pending_streams_.size(); ++index) {
        const PendingStream& pending = pending_streams_[index];
        pack::MorphStream& stream = writer_.morph_streams[index];
        if (allows_sparse && pending.suits_sparse_form()) {
            stream.offset = count_of(writer_.sparse_streams);
            writer_.sparse_streams.push_back({{count_of(writer_.sparse_vertices), count_of(pending.moved)}});
            append(writer_.sparse_vertices, pending.moved);
        } else {
            stream.buffer = count_of(writer_.vertex_buffers);
            stream.offset = static_cast<Index>(buffer_size); // `reserve_data` refuses a size that this cannot hold.
            buffer_size += pending.dense_size();
        }
    }
    if (buffer_size > 0)
        writer_.vertex_buffers.push_back({writer_.reserve_data(buffer_size), static_cast<Index>(buffer_size)});
}

void RigRecords::fill(unsigned char* data) const {
    for (std::size_t index = 0; index < pending_streams_.size(); ++index) {
        const pack::MorphStream& stream = writer_.morph_streams[index];
        if (stream.is_sparse())
            continue;
        const PendingStream& pending = pending_streams_[index];
        unsigned char* const first = data + writer_.vertex_buffers[stream.buffer].offset + stream.offset;
        std::fill_n(first, pending.dense_size(), 0);
        for (const pack::SparseVertex& vertex : pending.moved)
            std::memcpy(first + vertex.index * sizeof vertex.offset, &vertex.offset, sizeof vertex.offset);
    }
}

} // namespace meshc
