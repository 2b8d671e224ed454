#include "formats/scene/trs.h"
#include "lib/compile/levels/clip_poses.h"
#include "tests/unit/shapes.h"

namespace meshc::test {
namespace {

/// A shoulder at the origin and an elbow at (1, 0, 0), which are joints 0 and 1. Beside them lie a node that holds the
/// skin, and one that holds nothing.
struct PosedArm {
    static constexpr Index shoulder = 0;
    static constexpr Index elbow = 1;
    static constexpr Index camera = 3;

    std::vector<Node> nodes = {{.name = "shoulder"},
                               {.name = "elbow", .parent = shoulder, .local = to_transform(bent(0))},
                               {.name = "skin", .objects = {0}},
                               {.name = "camera"}};
    Rig rig{.joints = {{shoulder, identity_transform}, {elbow, glm::inverse(to_transform(bent(0)))}},
            .morphs = {},
            .clips = {}};

    /// The elbow, turned about Z.
    static Trs bent(double degrees) {
        return {.translation = {1, 0, 0}, .rotation = glm::angleAxis(glm::radians(degrees), Vec3d(0, 0, 1))};
    }

    /// The keys are a second apart.
    void add_clip(Index node, const std::vector<Trs>& keys) {
        Clip clip{.name = "clip", .duration = static_cast<float>(keys.size() - 1)};
        for (const pack::Property property : motion_properties) {
            Track track{.property = property, .target = node, .keys = {}};
            for (const Trs& key : keys)
                track.keys.push_back(
                    {static_cast<float>(track.keys.size()), to_motion(key)[static_cast<std::size_t>(property)]});
            clip.tracks.push_back(track);
        }
        rig.clips.push_back(clip);
    }

    /// The channels of one vertex.
    static Channels skin(float elbow_weight) {
        Channels channels = {Channel(ChannelKind::joints, 0, 1), Channel(ChannelKind::weights, 0, 1)};
        channels[0].put(0, {1, 0, 1, 1});
        channels[1].put(0, {elbow_weight, 1 - elbow_weight, 0, 0});
        return channels;
    }

    /// Where each pose takes the vertex at (2, 0, 0).
    std::vector<Vec3> hand_positions(const Channels& channels = skin(1), const Use& use = {}) const {
        const ClipPoses poses(nodes, rig);
        std::vector<Vec3> positions;
        for (Index pose = 0; pose < poses.count(); ++pose)
            positions.push_back(poses.posed(pose, use, channels, std::array{Vec3(2, 0, 0)})[0]);
        return positions;
    }
};

} // namespace

TEST_CASE("clip poses: the farthest from rest comes first, and near repeats are left out") {
    PosedArm arm;
    CHECK(arm.hand_positions().empty());
    arm.add_clip(arm.elbow, {arm.bent(0), arm.bent(1), arm.bent(-60), arm.bent(-59)});
    arm.add_clip(arm.elbow, {arm.bent(89), arm.bent(90), arm.bent(0)});
    const std::vector<Vec3> hands = arm.hand_positions();
    REQUIRE(hands.size() == 2);
    CHECK(near(hands[0], {1, 1, 0}));
    CHECK(near(hands[1], {1.5F, -std::sqrt(0.75F), 0}));
    CHECK(near(arm.hand_positions(arm.skin(0.5F))[0], {1.5F, 0.5F, 0}));
}

TEST_CASE("clip poses: twelve of them cover a long sweep") {
    PosedArm arm;
    std::vector<Trs> keys;
    for (int degrees = 0; degrees <= 160; ++degrees)
        keys.push_back(arm.bent(degrees));
    arm.add_clip(arm.elbow, keys);
    std::vector<Vec3> hands = arm.hand_positions();
    CHECK(hands.size() == 12);

    // Halving gives a pose every 20 degrees after eight, so no key is over 10 degrees from one.
    hands.emplace_back(2, 0, 0);
    for (const Trs& key : keys) {
        const Vec3 hand = transform_point(to_transform(key), {1, 0, 0});
        REQUIRE(std::ranges::any_of(hands, [&](Vec3 posed) { return near(posed, hand, glm::radians(10.5F)); }));
    }
}

TEST_CASE("clip poses: rigid motion of the whole model or of an empty node gives none, but growth does") {
    PosedArm arm;
    arm.add_clip(arm.shoulder, {Trs{}, arm.bent(90)});
    arm.add_clip(arm.camera, {Trs{}, Trs{.translation = {9, 0, 0}, .scale = Vec3d(2)}});
    CHECK(arm.hand_positions().empty());

    arm.add_clip(arm.shoulder, {Trs{}, Trs{.scale = Vec3d(3)}});
    const std::vector<Vec3> hands = arm.hand_positions();
    REQUIRE(hands.size() == 1);
    CHECK(near(hands[0], {6, 0, 0}));
}

TEST_CASE("clip poses: a rigid mesh moves with the node of its use") {
    PosedArm arm;
    arm.add_clip(arm.elbow, {arm.bent(0), arm.bent(90)});
    const Transform doubled = to_transform(Trs{.scale = Vec3d(2)});
    CHECK(near(arm.hand_positions({}, {arm.elbow, doubled}).at(0), {1, 3, 0}));
    CHECK(near(arm.hand_positions({}, {arm.shoulder, doubled}).at(0), {4, 0, 0}));
    CHECK(near(arm.hand_positions({}, {no_index, doubled}).at(0), {4, 0, 0}));
}

TEST_CASE("clip poses: morphs apply before the skin, at their rest weights unless the clip sets them") {
    PosedArm arm;
    arm.rig.morphs = {{"longer", 0}, {"raised", 0.5F}};
    arm.add_clip(arm.elbow, {arm.bent(0), arm.bent(90)});
    arm.rig.clips[0].tracks.push_back({pack::Property::weight, 0, {{0, {0, 0, 0, 0}}, {1, {1, 0, 0, 0}}}});
    Channels channels = arm.skin(1);
    channels.emplace_back(ChannelKind::morph_position, 0, 1).put(0, {3, 0, 0, 0});
    channels.emplace_back(ChannelKind::morph_position, 1, 1).put(0, {0, 0, 4, 0});
    const std::vector<Vec3> hands = arm.hand_positions(channels);
    REQUIRE(hands.size() == 2);
    CHECK(near(hands[0], {1, 4, 2}));
    CHECK(near(hands[1], {2, 0, 4})); // No clip sets "raised", so it has a pose of its own.
}

TEST_CASE("clip poses: a vertex that a pose takes out of range stays where it is") {
    PosedArm arm;
    arm.add_clip(arm.elbow, {arm.bent(0), Trs{.scale = Vec3d(1e30)}});
    CHECK(arm.hand_positions().at(0) == Vec3(2, 0, 0));
}

} // namespace meshc::test
