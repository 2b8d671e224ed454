// Turns values that follow a take's curves into the linear keys of a clip.
#pragma once

#include "formats/fbx/takes.h"
#include "formats/scene/scene.h"

#include <atomic>
#include <functional>

namespace meshc::fbx {

struct SampledTrack {
    pack::Property property;
    Index target;
    double tolerance; ///< As `key_distance` measures it.
};

/// Tracks that depend on the same curves, and so are sampled at the same times.
struct TrackGroup {
    const Element* owner; ///< For messages.
    std::vector<SampledTrack> tracks{};
    std::vector<const Curve*> curves{};
    std::vector<const Curve*> angle_curves{}; ///< Those of the curves that are rotations, in degrees.
    /// Gives the value of each track at a time on the file's timeline.
    std::function<std::vector<Vec4>(double)> evaluate{};
};

class Sampler {
public:
    Sampler(const Document& document, double frames_per_second);

    /// The keys run from 0 to the take's duration. Several threads may call this at once. Throws an Error for a value
    /// that is not finite, or past the limit on keys.
    std::vector<Track> sample(const Take& take, const TrackGroup& group);

private:
    class Run;

    const Document& document_;
    double max_baked_step_;                    ///< In seconds.
    std::atomic<std::uint64_t> key_count_ = 0; ///< In all clips.
};

} // namespace meshc::fbx
