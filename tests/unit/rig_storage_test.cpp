// What the reader makes of clips that lack a node, and of sparse morphs.
#include "formats/pack/deform.h"
#include "formats/pack/ray_cast.h"
#include "formats/packing/conventions.h"
#include "formats/scene/trs.h"
#include "tests/unit/packs.h"

namespace meshc::test {
namespace {

void add_still_clip(Index node, const Trs& pose, Scene& scene) {
    Clip& clip = scene.rig.clips.emplace_back();
    const pack::Motion motion = to_motion(pose);
    for (const pack::Property property : motion_properties)
        clip.tracks.push_back({property, node, {{0, motion[static_cast<std::size_t>(property)]}}});
}

/// Two nodes and no mesh. The first clip poses node 0, and the second moves only node 1.
class TwoClips {
public:
    TwoClips(const Transform& rest, const Trs& pose) : pack_({compile_scene(scene_of(rest, pose))}) {
        REQUIRE(pack_.clips.size() == 2);
    }

    Index track_count() const { return pack_.tracks.size(); }
    pack::Frame frame(Index clip) const { return pack::sample_clip(pack_, pack_.models[0], &pack_.clips[clip], 0); }

    Transform first_node_in(const pack::Frame& frame) const {
        return pack::to_transform(pack::pose_of(pack_, pack_.models[0], frame)[0]);
    }

    /// Node 0 at `t` of the way from its rest to its pose, which must be the same in either order of the frames.
    void check_blend(float t, const Transform& expected) const {
        CHECK(are_near(first_node_in(pack::blend(frame(1), frame(0), t)), expected));
        CHECK(are_near(first_node_in(pack::blend(frame(0), frame(1), 1 - t)), expected));
    }

    static bool are_near(const Transform& a, const Transform& b) {
        for (int column = 0; column < 4; ++column)
            if (!near(Vec3(a[column]), Vec3(b[column]), 1e-4F))
                return false;
        return true;
    }

private:
    static Scene scene_of(const Transform& rest, const Trs& pose) {
        Scene scene;
        scene.nodes.resize(2);
        scene.nodes[0].local = rest;
        add_still_clip(0, pose, scene);
        add_still_clip(1, {.translation = {1, 0, 0}}, scene);
        return scene;
    }

    OpenPack pack_;
};

Trs random_trs(Vec3d signs, Random& random) {
    Trs trs;
    trs.translation = random.point();
    const Vec3d axis = random.point();
    trs.rotation = glm::normalize(glm::dquat(random.between(-1, 1), axis.x, axis.y, axis.z));
    trs.scale = signs * (Vec3d(random.point()) + 2.0);
    return trs;
}

Transform interpolated(const Trs& from, const Trs& to, double t) {
    return to_transform({.translation = glm::mix(from.translation, to.translation, t),
                         .rotation = glm::slerp(from.rotation, to.rotation, t),
                         .scale = glm::mix(from.scale, to.scale, t)});
}

/// Morph n raises point `step * n` by 1.
Scene land_with_morphs(Index side, Index step) {
    Random random(1);
    Scene scene;
    scene.materials.emplace_back();
    Mesh& mesh = scene.objects.emplace_back().mesh;
    mesh = make_land(side, random);
    for (Index morph = 0; morph * step < mesh.points.size(); ++morph) {
        scene.rig.morphs.emplace_back();
        Channel& offsets = ensure_channel(mesh.point_channels, ChannelKind::morph_position, morph, mesh.points.size());
        offsets.put(std::size_t{morph} * step, {0, 1, 0, 0});
    }
    scene.nodes.push_back({.name = "land", .objects = {0}});
    return scene;
}

} // namespace

TEST_CASE("clips: a node that one of two blended clips lacks is at rest there, whichever axes are negated") {
    Random random(5);
    for (Index round = 0; round < 64; ++round) {
        const Vec3d signs(round % 2 == 0 ? 1 : -1, round / 2 % 2 == 0 ? 1 : -1, round / 4 % 2 == 0 ? 1 : -1);
        const Trs rest = random_trs(signs, random);
        const Trs pose = random_trs(signs, random);
        const TwoClips clips(to_transform(rest), pose);
        CHECK(clips.track_count() == 6);
        for (const float t : {0.0F, 0.3F, 1.0F})
            clips.check_blend(t, interpolated(rest, pose, t));
    }
}

TEST_CASE("clips: a blend that undoes a mirror, or grows from nothing, does not turn the node") {
    Random random(6);
    for (const Vec3d factors : {Vec3d(-1, 1, 1), Vec3d(1, -1, 1), Vec3d(1, 1, -1), Vec3d(0), Vec3d(1, 0, 1),
                                Vec3d(0, 0, 1), Vec3d(0, 1, 1)}) {
        const Trs pose = random_trs(Vec3d(1), random);
        Trs rest = pose;
        rest.scale *= factors;
        const TwoClips clips(to_transform(rest), pose);
        for (const float t : {0.0F, 0.25F, 1.0F})
            clips.check_blend(t, interpolated(rest, pose, t));
    }
}

TEST_CASE("clips: shear at rest fades through a blend, and through a blend of blends") {
    for (const double sign : {1.0, -1.0}) {
        Random random(7);
        const Trs pose = random_trs({1, sign, 1}, random);
        Transform shear = identity_transform;
        shear[1].x = 0.5;
        shear[2].y = -0.25;
        const Transform posed = to_transform(pose);
        const Transform rest = posed * shear;

        const TwoClips clips(rest, pose);
        CHECK(clips.track_count() == 6); // The pose is the rest transform but for its shear, so it is needed.
        for (const double t : {0.0, 0.25, 1.0})
            clips.check_blend(static_cast<float>(t), rest * (1 - t) + posed * t);
        const pack::Frame half = pack::blend(clips.frame(0), clips.frame(1), 0.5F);
        const pack::Frame quarter = pack::blend(clips.frame(1), half, 0.5F);
        CHECK(TwoClips::are_near(clips.first_node_in(quarter), rest * 0.75 + posed * 0.25));
    }
}

TEST_CASE("clips: frames that a program made without rest transforms blend as in release 1.0") {
    const pack::Motion moved = to_motion(Trs{.translation = {4, 0, 0}});
    const pack::Frame resting{.motions = {pack::Motion{}}, .moving = {false}, .morph_weights = {}};
    const pack::Frame moving{.motions = {moved}, .moving = {true}, .morph_weights = {}};
    CHECK(pack::blend(resting, moving, 0.25F).motions[0] == moved);
    CHECK(pack::blend(moving, resting, 0.25F).motions[0] == moved);
}

TEST_CASE("morphs: the reader's functions give the same for a sparse stream as for a dense one") {
    const Scene scene = land_with_morphs(16, 7);
    const OpenPack sparse({compile_scene(scene)});
    const OpenPack dense({compile_scene(scene, {{"dense-morphs", "true"}})});
    REQUIRE(!sparse.sparse_streams.empty());
    REQUIRE(dense.sparse_streams.empty());
    REQUIRE(sparse.morph_streams.size() == dense.morph_streams.size());

    Random random(8);
    for (const pack::Part& part : sparse.parts) {
        for (Index stream = part.morph_streams.first; stream < part.morph_streams.first + part.morph_streams.count;
             ++stream) {
            const Index first = random.below(part.vertex_span);
            const pack::Range indices{first, 1 + random.below(part.vertex_span - first)};
            for (const OpenPack* form : {&sparse, &dense}) {
                std::vector<pack::MorphVertex> sums(indices.count, {{1, 1, 1}, {}});
                pack::add_morph(*form, form->morph_streams[stream], 2, indices, sums.data());
                for (Index at = 0; at < indices.count; ++at) {
                    const pack::MorphVertex expected = pack::read_morph(dense, dense.morph_streams[stream], first + at);
                    const pack::MorphVertex read = pack::read_morph(*form, form->morph_streams[stream], first + at);
                    REQUIRE((read.position == expected.position && read.normal == expected.normal));
                    REQUIRE(vec3_of(sums[at].position) == 1.0F + 2.0F * vec3_of(expected.position));
                    REQUIRE(vec3_of(sums[at].normal) == 2.0F * vec3_of(expected.normal));
                }
            }
        }
    }
}

TEST_CASE("morphs: a ray meets the point that a sparse morph raises") {
    constexpr Index step = 7;
    constexpr Index morph = 5;
    const Scene scene = land_with_morphs(16, step);
    const OpenPack sparse({compile_scene(scene)});
    REQUIRE(!sparse.sparse_streams.empty());
    std::vector<float> weights(scene.rig.morphs.size());
    weights[morph] = 3;

    const Vec3 point = scene.objects[0].mesh.points[std::size_t{morph} * step];
    const pack::RayCaster caster(sparse, sparse.models[0], 0, {}, weights);
    const pack::RayHit hit = caster.cast({{point.x, 10, point.z}, {0, -1, 0}}).value_or(pack::RayHit{});
    CHECK(hit.distance == doctest::Approx(10 - 3 - point.y));
}

} // namespace meshc::test
