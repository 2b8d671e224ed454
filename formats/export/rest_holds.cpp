#include "formats/export/rest_holds.h"

#include <cmath>
#include <set>

namespace meshc {
namespace {

constexpr std::uint64_t max_holds_per_stored_target = 8;

struct ClipTargets {
    std::set<Index> nodes;
    std::set<Index> morphs;
};

ClipTargets targets_of(const pack::Pack& pack, const pack::Clip& clip) {
    ClipTargets targets;
    for (const pack::Track& track : pack.tracks[clip.tracks]) {
        if (track.property == pack::Property::weight)
            targets.morphs.insert(track.target);
        else
            targets.nodes.insert(track.target);
    }
    return targets;
}

/// `stored_count` counts each target once for every clip that moves it.
bool are_few_holds(std::uint64_t clip_count, std::uint64_t target_count, std::uint64_t stored_count,
                   std::uint64_t allowance) {
    const std::uint64_t hold_count = clip_count * target_count - stored_count;
    return hold_count <= std::max(allowance, max_holds_per_stored_target * stored_count);
}

} // namespace

RestHolds::RestHolds(const pack::Pack& pack, const pack::Model& model, HoldAllowance allowance) : pack_(pack) {
    std::map<Index, pack::Motion> first_motions; // By node, from the last clip that moves it.
    std::set<Index> morphs;
    std::uint64_t stored_nodes = 0;
    std::uint64_t stored_morphs = 0;
    for (const pack::Clip& clip : pack.clips[model.clips]) {
        ClipTargets targets = targets_of(pack, clip);
        stored_nodes += targets.nodes.size();
        stored_morphs += targets.morphs.size();
        morphs.merge(targets.morphs);
        for (const pack::Track& track : pack.tracks[clip.tracks])
            if (track.property != pack::Property::weight)
                first_motions[track.target][static_cast<std::size_t>(track.property)] = pack.keys[track.keys][0].value;
    }

    holds_all_nodes_ = are_few_holds(model.clips.count, first_motions.size(), stored_nodes, allowance.nodes);
    holds_all_morphs_ = are_few_holds(model.clips.count, morphs.size(), stored_morphs, allowance.morphs);
    if (holds_all_nodes_)
        for (const auto& [node, motion] : first_motions)
            nodes_[node] = pack::detail::decompose(pack.nodes[model.nodes][node].local, motion);
    if (holds_all_morphs_)
        morphs_.assign(morphs.begin(), morphs.end());
}

std::map<Index, pack::detail::ShearedMotion> RestHolds::nodes_of(const pack::Clip& clip) const {
    std::map<Index, pack::detail::ShearedMotion> held = nodes_;
    for (const Index node : targets_of(pack_, clip).nodes)
        held.erase(node);
    return held;
}

std::vector<Index> RestHolds::morphs_of(const pack::Clip& clip) const {
    const std::set<Index> moved = targets_of(pack_, clip).morphs;
    std::vector<Index> held = morphs_;
    std::erase_if(held, [&](Index morph) { return moved.contains(morph); });
    return held;
}

bool has_shear(const pack::detail::ShearedMotion& transform) {
    constexpr float min_shear = 1e-4F; // As a fraction of the axis.
    const pack::Float4& scale = transform.motion[static_cast<std::size_t>(pack::Property::scale)];
    for (std::size_t axis = 0; axis < transform.shear.size(); ++axis)
        for (const float lean : transform.shear[axis])
            if (std::abs(lean) > min_shear * std::abs(scale[axis]))
                return true;
    return false;
}

void warn_of_missing_holds(const pack::Pack& pack, const pack::Model& model, Diagnostics& diagnostics) {
    diagnostics.warn("rest-keys-left-out",
                     fmt::format("the {} of \"{}\" move so many different things that each has keys for only its own; "
                                 "restore the rest pose when you change clips, or build with --dense-clips",
                                 counted(model.clips.count, "clip"), pack.text(model.name)));
}

} // namespace meshc
