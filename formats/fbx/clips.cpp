#include "formats/fbx/clips.h"

#include "formats/fbx/node_motion.h"
#include "formats/scene/clip_error.h"
#include "formats/support/system/parallel.h"

#include <bit>
#include <set>

namespace meshc::fbx {
namespace {

using pack::Property;

/// The diagonal of the meshes' box, or of the skeleton's in a file that has no mesh.
double scene_diagonal(const Scene& scene, const Hierarchy& hierarchy) {
    const std::vector<Transform> frames = model_transforms(scene.nodes);
    Box mesh_box;
    Box node_box;
    std::vector<bool> is_counted(scene.objects.size());
    for (const Model& model : hierarchy.models) {
        const Index index = model.node;
        const Node& node = scene.nodes[index];
        if (!model.element->is_camera_or_light())
            node_box.add(Vec3(frames[index][3]));
        for (const Index number : node.objects) {
            if (is_counted[number] || !node.visible)
                continue;
            is_counted[number] = true;
            const Object& object = scene.objects[number];
            const Transform to_model = object.in_model_space ? identity_transform : frames[index] * node.geometry;
            for (const Vec3 point : object.mesh.points)
                mesh_box.add(to_model * glm::dvec4(Vec3d(point) + object.origin, 1));
        }
    }
    return glm::length(Vec3d((mesh_box.empty() ? node_box : mesh_box).size()));
}

TrackUnits find_track_units(const Scene& scene, const Hierarchy& hierarchy) {
    std::vector<double> max_scales(scene.nodes.size());
    for (const Model& model : std::span(hierarchy.models).subspan(1))
        max_scales[model.node] = model.max_scale;
    return {scene.nodes, max_scales, scene_diagonal(scene, hierarchy)};
}

class ClipMaker {
public:
    ClipMaker(const Document& document, const ClipTargets& targets, double tolerance, const Scene& scene)
        : document_(document), targets_(targets), units_(find_track_units(scene, targets.hierarchy)),
          tolerance_(tolerance) {
        for (Index index = 0; index < targets.hierarchy.models.size(); ++index) {
            const Model& model = targets.hierarchy.models[index];
            for (const ScaleProduct* product : {&model.inherited_scale, &model.offset_scale}) {
                for (const Element* factor : product->factors)
                    scale_heirs_[factor].push_back(index);
                if (product->divisor != nullptr)
                    scale_heirs_[product->divisor].push_back(index);
            }
        }
        for (Index index = 0; index < targets.shape_channels.size(); ++index) {
            const ShapeChannel& channel = targets.shape_channels[index];
            channels_by_property_[{channel.owner->number, channel.property}].push_back(index);
        }
    }

    /// One for each model and each shape channel that the take moves.
    std::vector<TrackGroup> find_groups(const Take& take) const {
        std::set<Index> models;
        std::set<Index> channels;
        for (const auto& [key, layers] : take.properties) {
            const Element& owner = document_.elements[key.first];
            if (const auto entry = channels_by_property_.find(key); entry != channels_by_property_.end())
                channels.insert(entry->second.begin(), entry->second.end());
            if (owner.type != "Model" || !is_transform_property(key.second))
                continue;
            models.insert(targets_.hierarchy.models_by_element[owner.number]);
            const auto heirs = scale_heirs_.find(&owner);
            if (key.second == scaling_property && heirs != scale_heirs_.end())
                models.insert(heirs->second.begin(), heirs->second.end());
        }
        std::vector<TrackGroup> groups;
        groups.reserve(models.size() + channels.size());
        for (const Index model : models)
            groups.push_back(model_group(targets_.hierarchy.models[model], take));
        for (const Index channel : channels)
            groups.push_back(channel_group(targets_.shape_channels[channel], take));
        return groups;
    }

private:
    void add_track(Property property, Index target, TrackGroup& group) const {
        group.tracks.push_back({property, target, tolerance_ * units_.of(property, target)});
    }

    TrackGroup model_group(const Model& model, const Take& take) const {
        TrackGroup group{.owner = model.element};
        const bool has_two_nodes = model.unscaled_node != no_index;
        for (const Index node : {model.unscaled_node, model.node})
            for (const Property property : motion_properties)
                if (node != no_index)
                    add_track(property, node, group);

        NodeMotion motion(document_, model, take);
        motion.add_curves(group.curves, group.angle_curves);
        group.evaluate = [motion = std::move(motion), has_two_nodes](double time) {
            std::vector<Vec4> values;
            const auto add_values = [&](const Trs& trs) {
                for (const pack::Float4& value : to_motion(trs))
                    values.push_back(std::bit_cast<Vec4>(value));
            };
            const Trs local = motion.at(time);
            values.reserve(2 * motion_properties.size());
            if (has_two_nodes)
                add_values({.translation = local.translation, .rotation = local.rotation});
            add_values(has_two_nodes ? Trs{.scale = local.scale} : local);
            return values;
        };
        return group;
    }

    TrackGroup channel_group(const ShapeChannel& channel, const Take& take) const {
        TrackGroup group{.owner = channel.owner};
        for (const ShapeChannel::Stop& stop : channel.stops)
            if (stop.morph != no_index)
                add_track(Property::weight, stop.morph, group);

        const AnimatedProperty percent = take.property(*channel.owner, channel.property, Vec3d(channel.saved_percent));
        percent.add_curves(group.curves);
        group.evaluate = [&channel, percent](double time) {
            const std::vector<double> weights = channel.weights_at(percent.at(time).x);
            std::vector<Vec4> values;
            for (std::size_t stop = 0; stop < weights.size(); ++stop)
                if (channel.stops[stop].morph != no_index)
                    values.emplace_back(weights[stop], 0, 0, 0);
            return values;
        };
        return group;
    }

    const Document& document_;
    const ClipTargets& targets_;
    TrackUnits units_;
    double tolerance_;
    std::map<const Element*, std::vector<Index>> scale_heirs_; ///< The models whose nodes follow a model's scale.
    std::map<PropertyKey, std::vector<Index>> channels_by_property_;
};

} // namespace

void add_clips(const Document& document, const Animation& animation, const ClipTargets& targets, double tolerance,
               Sampler& sampler, Scene& scene) {
    if (animation.takes.empty())
        return;
    // A sampler looks at only a few times in each step, so it keeps a margin.
    constexpr double margin = 0.8;
    constexpr double min_tolerance = 1e-6;
    const ClipMaker maker(document, targets, std::max(margin * sampling_share * tolerance, min_tolerance), scene);
    for (const Take& take : animation.takes) {
        const std::vector<TrackGroup> groups = maker.find_groups(take);
        if (groups.empty())
            continue;
        std::vector<std::vector<Track>> tracks(groups.size());
        parallel_tasks(groups.size(), [&](Index group) { tracks[group] = sampler.sample(take, groups[group]); });

        Clip clip{.name = take.name.empty() ? std::to_string(scene.rig.clips.size()) : take.name,
                  .duration = static_cast<float>(take.stop - take.start),
                  .start = take.start,
                  .frames_per_second = animation.frames_per_second,
                  .is_sampled = true};
        for (std::vector<Track>& group_tracks : tracks) {
            clip.duration = std::max(clip.duration, group_tracks[0].keys.back().time);
            std::move(group_tracks.begin(), group_tracks.end(), std::back_inserter(clip.tracks));
        }
        scene.rig.clips.push_back(std::move(clip));
    }
}

} // namespace meshc::fbx
