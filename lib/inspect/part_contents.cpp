#include "lib/inspect/part_contents.h"

#include "formats/packing/conventions.h"
#include "formats/support/assert.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace meshc {
namespace {

/// Weights are multiples of 1/255, so one below this is only the rounding error of the layout that stores them.
constexpr float min_joint_weight = 1e-3F;

constexpr Index slots_per_vertex = 4;

pack::DecodedPart join_draws(const pack::Pack& pack, const pack::Model& model, std::span<const pack::Part* const> draws,
                             const pack::Variant* variant) {
    pack::DecodedPart joined;
    for (const pack::Part* draw : draws) {
        const pack::DecodedPart decoded = pack::decode_in_model_space(pack, model, *draw, variant);
        MESHC_ASSERT(draw == draws.front() || decoded.corners_per_primitive == joined.corners_per_primitive);
        joined.corners_per_primitive = decoded.corners_per_primitive;
        for (const Index index : decoded.indices)
            joined.indices.push_back(joined.vertices.size() + index);
        append_vertices(joined.vertices, decoded.vertices);
    }
    return joined;
}

bool is_all_zero(const Channel& channel) {
    return std::all_of(channel.values.begin(), channel.values.end(), [](float value) { return value == 0; });
}

/// Drops the morphs that change no vertex, and renumbers the rest by rank.
void renumber_morphs(const RankedNames& morphs, Channels& channels) {
    std::set<Index> used;
    for (const Channel& channel : channels)
        if (is_morph_channel(channel.kind) && !is_all_zero(channel))
            used.insert(channel.set);
    std::erase_if(channels, [&](const Channel& channel) {
        return is_morph_channel(channel.kind) && !used.contains(channel.set);
    });

    for (Channel& channel : channels)
        if (is_morph_channel(channel.kind))
            channel.set = morphs.ranks[channel.set];
}

/// For each slot of each vertex, the record in `pack.joints` that it stands for. A slot with no weight may hold any
/// entry of its draw's palette, so it repeats the vertex's heaviest joint. A vertex with no weight has `no_index`.
Array<Index> joint_records_of(const Channel& joints, const Channel& weights) {
    MESHC_ASSERT(joints.width == slots_per_vertex && joints.values.size() == weights.values.size());
    Array<Index> records(joints.values.size(), no_index);
    for (Index vertex = 0; vertex < joints.size(); ++vertex) {
        const float* weight = weights.row(vertex);
        const auto heaviest = static_cast<Index>(std::max_element(weight, weight + slots_per_vertex) - weight);
        for (Index slot = 0; slot < slots_per_vertex; ++slot) {
            const Index source = std::abs(weight[slot]) >= min_joint_weight ? slot : heaviest;
            if (std::abs(weight[source]) >= min_joint_weight)
                records[std::size_t{vertex} * slots_per_vertex + slot] = static_cast<Index>(joints.row(vertex)[source]);
        }
    }
    return records;
}

/// Numbers the joints that have weight by their nodes' ranks, and returns a fact for each.
std::vector<Fact> renumber_joints(const pack::Pack& pack, const pack::Model& model, const RankedNames& nodes,
                                  Channels& channels) {
    Channel* joints = find_channel(channels, ChannelKind::joints);
    if (joints == nullptr)
        return {};
    const Channel* weights = find_channel(channels, ChannelKind::weights);
    MESHC_ASSERT(weights != nullptr);
    const Array<Index> records = joint_records_of(*joints, *weights);

    // Each palette has its own copy of a joint's record.
    using RecordsByMatrix = std::map<pack::Matrix, std::vector<Index>>;
    std::map<Index, RecordsByMatrix> records_by_node;
    std::set<Index> used(records.begin(), records.end());
    used.erase(no_index);
    for (const Index record : used) {
        const pack::Joint& joint = pack.joints[record];
        const pack::Matrix inverse_bind = pack::to_matrix(pack::node_transform(model, joint.inverse_bind));
        records_by_node[joint.node][inverse_bind].push_back(record);
    }

    std::vector<Fact> facts;
    std::map<Index, Index> numbers{{no_index, 0}};
    for (const auto& [node, records_by_matrix] : records_by_node) {
        Index number = nodes.ranks[node];
        for (const auto& [inverse_bind, copies] : records_by_matrix) {
            facts.push_back(matrix_fact(fmt::format("joint {} {}", number, nodes.names[node]), inverse_bind));
            for (const Index record : copies)
                numbers[record] = number;
            // Merged meshes may bind one node with several matrices. Each further one is numbered past all the ranks.
            number += count_of(nodes.ranks);
        }
    }
    for (std::size_t slot = 0; slot < records.size(); ++slot)
        joints->values[slot] = static_cast<float>(numbers[records[slot]]);
    return facts;
}

} // namespace

PartContents decode_draws(const pack::Pack& pack, const pack::Model& model, std::span<const pack::Part* const> draws,
                          const pack::Variant* variant, const RigNames& names) {
    MESHC_ASSERT(!draws.empty());
    MESHC_ASSERT(names.nodes.ranks.size() == model.nodes.count && names.morphs.ranks.size() == model.morphs.count);

    PartContents contents;
    contents.geometry = join_draws(pack, model, draws, variant);
    Channels& channels = contents.geometry.vertices.channels;
    renumber_morphs(names.morphs, channels);
    contents.joints = renumber_joints(pack, model, names.nodes, channels);
    return contents;
}

} // namespace meshc
