#include "lib/compile/assemble/rig_records.h"

#include "formats/packing/conventions.h"
#include "formats/support/diagnostics.h"
#include "lib/compile/assemble/bounds.h"
#include "lib/compile/assemble/clip_bounds.h"

#include <algorithm>
#include <cstring>

namespace meshc {

void RigRecords::start_model(const CompiledModel& model, pack::Model& record) {
    model_ = &model;
    palettes_.clear();
    record.morphs = {count_of(writer_.morphs), count_of(model.rig.morphs)};
    for (const Morph& morph : model.rig.morphs)
        writer_.morphs.push_back({writer_.add_string(morph.name), morph.rest_weight});

    record.clips = {count_of(writer_.clips), count_of(model.rig.clips)};
    const std::vector<Box> boxes = clip_boxes(model);
    for (Index index = 0; index < boxes.size(); ++index) {
        const Clip& clip = model.rig.clips[index];
        Box box = boxes[index];
        if (!box.empty() && !(glm::length(Vec3d(box.size())) < 1e30))
            throw Error("not-finite",
                        fmt::format("clip \"{}\" takes the model past 1e30; correct it, or pass --static", clip.name));
        if (is_right_handed())
            std::tie(box.min.z, box.max.z) = std::pair(-box.max.z, -box.min.z);
        writer_.clips.push_back({writer_.add_string(clip.name),
                                 clip.duration,
                                 {count_of(writer_.tracks), count_of(clip.tracks)},
                                 bounds_of(box)});
        for (const Track& track : clip.tracks) {
            writer_.tracks.push_back({track.property, track.target, {count_of(writer_.keys), count_of(track.keys)}});
            for (const pack::Key& key : track.keys)
                writer_.keys.push_back(
                    {key.time, is_right_handed() ? pack::in_other_hand(track.property, key.value) : key.value});
        }
    }
}

pack::Range RigRecords::add_palette(const std::vector<Index>& palette) {
    const auto [entry, is_new] =
        palettes_.try_emplace(palette, pack::Range{count_of(writer_.joints), count_of(palette)});
    for (const Index number : is_new ? palette : std::span<const Index>{}) {
        const Joint& joint = model_->rig.joints[number];
        writer_.joints.push_back(
            {joint.node, pack::to_matrix(is_right_handed() ? with_z_negated(joint.inverse_bind) : joint.inverse_bind)});
    }
    return entry->second;
}

pack::Range RigRecords::add_morph_streams(const Vertices& vertices, const Batch& batch) {
    const auto [entry, is_new] = morph_streams_.try_emplace(&batch, pack::Range{count_of(writer_.morph_streams), 0});
    const Vec3 hand(1, 1, is_right_handed() ? -1 : 1);
    for (const Channel& offsets : is_new ? vertices.channels : std::span<const Channel>{}) {
        const auto moves = [&](Index vertex) { return offsets.as<Vec3>()[vertex] != Vec3(0); };
        if (offsets.kind != ChannelKind::morph_position ||
            std::none_of(batch.vertices.begin(), batch.vertices.end(), moves))
            continue;
        if (morph_buffer_ == no_index) {
            morph_buffer_ = count_of(writer_.vertex_buffers);
            writer_.vertex_buffers.emplace_back();
        }
        writer_.morph_streams.push_back(
            {offsets.set, morph_buffer_, static_cast<Index>(morph_vertices_.size() * sizeof(pack::MorphVertex))});
        ++entry->second.count;
        const Channel* normals = find_channel(vertices.channels, ChannelKind::morph_normal, offsets.set);
        for (const Index vertex : batch.vertices)
            morph_vertices_.push_back({offsets.as<Vec3>()[vertex] * hand + 0.0F,
                                       (normals != nullptr ? normals->as<Vec3>()[vertex] : Vec3(0)) * hand + 0.0F});
    }
    return entry->second;
}

void RigRecords::add_part(const Vertices& vertices, const Batch& batch, pack::Part& part) {
    if (!batch.palette.empty())
        part.joints = add_palette(batch.palette);
    if (!model_->rig.morphs.empty())
        part.morph_streams = add_morph_streams(vertices, batch);
}

void RigRecords::reserve() {
    const std::size_t size = morph_vertices_.size() * sizeof(pack::MorphVertex);
    if (size > 0)
        writer_.vertex_buffers[morph_buffer_] = {writer_.reserve_data(size), static_cast<Index>(size)};
}

void RigRecords::fill(unsigned char* data) const {
    if (!morph_vertices_.empty())
        std::memcpy(data + writer_.vertex_buffers[morph_buffer_].offset, morph_vertices_.data(),
                    writer_.vertex_buffers[morph_buffer_].size);
}

} // namespace meshc
