#include "lib/compile/animation/skeleton_units.h"

#include "lib/compile/animation/counterparts.h"

#include <algorithm>

namespace meshc {
namespace {

/// One unit in another, and by what factor a measured ratio may differ from that.
struct UnitRatio {
    double ratio;
    double slack;
};

/// Metres in millimetres, centimetres and inches; centimetres in millimetres; inches in centimetres. The small ones
/// must be exact, since a giant may well play a dwarf's clips.
constexpr std::array<UnitRatio, 5> unit_ratios = {
    {{1000, 1.5}, {100, 1.5}, {100 / 2.54, 1.25}, {10, 1.001}, {2.54, 1.001}}};

/// Bones whose lengths are within this factor are taken to be in one unit.
constexpr double max_proportion_change = 1.5;

/// One bone of another length is a pose, and no evidence of a unit.
constexpr std::size_t min_agreeing_bones = 2;

/// The model's measure over the source's, for each pair of nodes that has one.
struct RestRatios {
    std::vector<double> lengths; ///< Of the distance from the pair above, in the files' spaces.
    std::vector<double> scales;  ///< Of the nodes' axes.
};

/// The factor between two positive numbers, which is at least 1.
double factor_between(double a, double b) {
    return std::max(a / b, b / a);
}

double median_of(std::vector<double> values) {
    const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

double axis_length(const Transform& frame) {
    return median_of({glm::length(frame[0]), glm::length(frame[1]), glm::length(frame[2])});
}

void add_ratio(double model_measure, double source_measure, std::vector<double>& ratios) {
    if (source_measure > 0 && std::isnormal(model_measure / source_measure))
        ratios.push_back(model_measure / source_measure);
}

RestRatios measure_rest_poses(const Scene& model, const Scene& source, std::span<const Index> counterparts) {
    const std::vector<Transform> model_frames = model_transforms(model.nodes);
    const std::vector<Transform> source_frames = model_transforms(source.nodes);
    std::vector<bool> is_matched;
    for (const Index counterpart : counterparts)
        is_matched.push_back(counterpart != no_index);
    const std::vector<Index> anchors = nearest_marked_ancestors(model.nodes, is_matched);

    RestRatios ratios;
    for (Index node = 0; node < counterparts.size(); ++node) {
        if (!is_matched[node])
            continue;
        const Transform& source_frame = source_frames[counterparts[node]];
        add_ratio(axis_length(model_frames[node]), axis_length(source_frame), ratios.scales);
        const Index anchor = anchors[node];
        if (anchor != no_index)
            add_ratio(glm::distance(model_frames[node][3], model_frames[anchor][3]),
                      glm::distance(source_frame[3], source_frames[counterparts[anchor]][3]), ratios.lengths);
    }
    return ratios;
}

/// The ratio of two units that most of the lengths have, or else 1.
double find_unstated_unit(std::span<const double> lengths) {
    for (const UnitRatio& unit : unit_ratios) {
        for (const double ratio : {unit.ratio, 1 / unit.ratio}) {
            const auto agrees = [&](double length) { return factor_between(length, ratio) <= unit.slack; };
            const auto count = static_cast<std::size_t>(std::count_if(lengths.begin(), lengths.end(), agrees));
            if (count >= min_agreeing_bones && count > lengths.size() / 2)
                return ratio;
        }
    }
    return 1;
}

double nearer_to(double wanted, double first, double second) {
    return factor_between(second, wanted) < factor_between(first, wanted) ? second : first;
}

} // namespace

SkeletonUnits compare_units(const Scene& model, const Scene& source, std::span<const Index> counterparts) {
    const double stated = model.unit_scale / source.unit_scale;
    const RestRatios ratios = measure_rest_poses(model, source, counterparts);
    if (ratios.scales.empty())
        return {.bone = stated};
    const double scale = median_of(ratios.scales);
    if (ratios.lengths.empty())
        return {.bone = nearer_to(scale, stated, 1)};

    SkeletonUnits units{.world = find_unstated_unit(ratios.lengths)};
    const double measured = scale / median_of(ratios.lengths);
    units.bone = nearer_to(measured, stated, 1);
    // A scale that the bones' lengths undo converts a unit. One that they do not is part of the pose.
    if (factor_between(units.bone, measured) > max_proportion_change)
        units.bone = nearer_to(measured, units.bone, scale / units.world);
    return units;
}

} // namespace meshc
