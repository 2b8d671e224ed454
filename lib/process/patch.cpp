#include "lib/process/patch.h"

#include "formats/support/diagnostics.h"
#include "lib/process/weld.h"

#include <opensubdiv/far/error.h>
#include <opensubdiv/far/primvarRefiner.h>
#include <opensubdiv/far/topologyDescriptor.h>

#include <mutex>

namespace meshc {
namespace {

namespace osd = OpenSubdiv::Far;
namespace sdc = OpenSubdiv::Sdc;
using Factory = osd::TopologyRefinerFactory<osd::TopologyDescriptor>;

/// Rounds of moving the control points until the limit surface passes through where they were.
constexpr int fitting_rounds = 8;

/// A row as OpenSubdiv blends it; the method names are its own. Doubles keep a constant colour constant.
struct Value {
    glm::dvec4 sum;

    // NOLINTBEGIN(readability-identifier-naming)
    void Clear() { sum = {}; }
    void AddWithWeight(const Value& other, double weight) { sum += other.sum * weight; }
    // NOLINTEND(readability-identifier-naming)
};
using Values = std::vector<Value>;

/// A corner channel as OpenSubdiv takes it: corners that agree at a point share a value, and the rest is a seam.
struct CornerValues {
    Values values;
    std::vector<int> of_corners;
};

CornerValues share_values(const Mesh& mesh, const Channel& channel) {
    Array<Vec3> keys(mesh.corner_count());
    for (Index corner = 0; corner < mesh.corner_count(); ++corner)
        keys[corner] = {mesh.corner_points[corner] & 0xFFFF, mesh.corner_points[corner] >> 16, 0};
    const Array<Index> firsts = first_equal_points(keys, {channel});
    CornerValues shared;
    for (Index corner = 0; corner < mesh.corner_count(); ++corner) {
        shared.of_corners.push_back(firsts[corner] == corner ? static_cast<int>(shared.values.size())
                                                             : shared.of_corners[firsts[corner]]);
        if (firsts[corner] == corner)
            shared.values.push_back({channel.get(corner)});
    }
    return shared;
}

struct Creases {
    std::vector<int> ends;
    std::vector<float> sharpnesses;
};

Creases take_creases(const Patch& patch, Mesh& mesh) {
    Creases creases;
    const Channel* channel = find_channel(mesh.corner_channels, ChannelKind::crease);
    for (Index face = 0; channel != nullptr && face < mesh.face_count(); ++face) {
        for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner) {
            if (channel->values[corner] == 0)
                continue;
            for (const Index end : {corner, mesh.next_corner(face, corner)})
                creases.ends.push_back(static_cast<int>(mesh.corner_points[end]));
            creases.sharpnesses.push_back(patch.creases_are_infinite ? sdc::Crease::SHARPNESS_INFINITE
                                                                     : channel->values[corner]);
        }
    }
    erase_channels(mesh.corner_channels, {ChannelKind::normal, ChannelKind::crease, ChannelKind::hard_edge});
    return creases;
}

Factory::Options options_of(const Patch& patch, const Mesh& mesh) {
    using Options = sdc::Options;
    constexpr std::array linear = {Options::FVAR_LINEAR_ALL,           Options::FVAR_LINEAR_NONE,
                                   Options::FVAR_LINEAR_CORNERS_PLUS1, Options::FVAR_LINEAR_BOUNDARIES,
                                   Options::FVAR_LINEAR_CORNERS_ONLY,  Options::FVAR_LINEAR_CORNERS_PLUS2};
    Options options;
    options.SetVtxBoundaryInterpolation(patch.sharp_corners ? Options::VTX_BOUNDARY_EDGE_AND_CORNER
                                                            : Options::VTX_BOUNDARY_EDGE_ONLY);
    options.SetFVarLinearInterpolation(linear[static_cast<std::size_t>(patch.linear)]);
    options.SetTriangleSubdivision(patch.smooth_triangles ? Options::TRI_SUB_SMOOTH : Options::TRI_SUB_CATMARK);
    const bool all_triangles = mesh.corner_count() == 3 * mesh.face_count();
    return {patch.keep_triangles && all_triangles ? sdc::SCHEME_LOOP : sdc::SCHEME_CATMARK, options};
}

std::unique_ptr<osd::TopologyRefiner> refine_topology(const Patch& patch, const Mesh& mesh, const Creases& creases,
                                                      const std::vector<CornerValues>& channels) {
    static std::once_flag silenced; // By default it prints to standard output.
    std::call_once(silenced, [] {
        osd::SetErrorCallback([](osd::ErrorType, const char*) {});
        osd::SetWarningCallback([](const char*) {});
    });

    std::vector<int> sizes(mesh.face_count());
    for (Index face = 0; face < mesh.face_count(); ++face)
        sizes[face] = static_cast<int>(mesh.face_size(face));
    std::vector<osd::TopologyDescriptor::FVarChannel> seams(channels.size());
    for (std::size_t at = 0; at < channels.size(); ++at) {
        seams[at].numValues = static_cast<int>(channels[at].values.size());
        seams[at].valueIndices = channels[at].of_corners.data();
    }
    osd::TopologyDescriptor topology;
    topology.numVertices = static_cast<int>(mesh.points.size());
    topology.numFaces = static_cast<int>(sizes.size());
    topology.numVertsPerFace = sizes.data();
    topology.vertIndicesPerFace = reinterpret_cast<const int*>(mesh.corner_points.data());
    topology.numCreases = static_cast<int>(creases.sharpnesses.size());
    topology.creaseVertexIndexPairs = creases.ends.data();
    topology.creaseWeights = creases.sharpnesses.data();
    topology.numFVarChannels = static_cast<int>(seams.size());
    topology.fvarChannels = seams.data();

    std::unique_ptr<osd::TopologyRefiner> refiner(Factory::Create(topology, options_of(patch, mesh)));
    if (!refiner)
        throw Error("bad-patch", "OpenSubdiv cannot subdivide an object that has over 65,535 edges at one point");
    osd::TopologyRefiner::UniformOptions uniform(static_cast<int>(patch.levels));
    uniform.fullTopologyInLastLevel = true;
    refiner->RefineUniform(uniform);
    return refiner;
}

/// Takes values from the control mesh to the finest level.
class Refiner {
public:
    Refiner(const Patch& patch, const osd::TopologyRefiner& topology)
        : patch_(patch), topology_(topology), blender_(topology) {}

    Values of_points(const Values& given) const {
        Values control = given;
        for (int round = 0; patch_.through_points && round < fitting_rounds; ++round) {
            const Values surface = subdivide(control); // Each level keeps the numbers of the points before it.
            for (std::size_t point = 0; point < given.size(); ++point)
                control[point].sum += given[point].sum - surface[point].sum;
        }
        return subdivide(control);
    }

    Values of_corners(Values values, int channel) const {
        for (int level = 1; level <= topology_.GetMaxLevel(); ++level) {
            Values finer(static_cast<std::size_t>(topology_.GetLevel(level).GetNumFVarValues(channel)));
            Value* out = finer.data();
            blender_.InterpolateFaceVarying(level, values.data(), out, channel);
            values = std::move(finer);
        }
        return values;
    }

    Array<Index> of_faces(Array<Index> values) const {
        for (int level = 1; level <= topology_.GetMaxLevel(); ++level) {
            Array<Index> finer(static_cast<std::size_t>(topology_.GetLevel(level).GetNumFaces()));
            Index* out = finer.data();
            blender_.InterpolateFaceUniform(level, values.data(), out);
            values = std::move(finer);
        }
        return values;
    }

private:
    Values subdivide(Values values) const {
        for (int level = 1; level <= topology_.GetMaxLevel() + (patch_.to_limit ? 1 : 0); ++level) {
            Values finer(static_cast<std::size_t>(
                topology_.GetLevel(std::min(level, topology_.GetMaxLevel())).GetNumVertices()));
            Value* out = finer.data();
            if (level <= topology_.GetMaxLevel())
                blender_.Interpolate(level, values.data(), out);
            else
                blender_.Limit(values.data(), out);
            values = std::move(finer);
        }
        return values;
    }

    const Patch& patch_;
    const osd::TopologyRefiner& topology_;
    osd::PrimvarRefinerReal<double> blender_;
};

void refine_points(const Refiner& refiner, Mesh& mesh) {
    Values values(mesh.points.size());
    for (Channel& channel : mesh.point_channels) {
        for (Index point = 0; point < values.size(); ++point)
            values[point].sum = channel.get(point);
        const Values finer = refiner.of_points(values);
        channel = Channel(channel.kind, channel.set, finer.size());
        for (Index point = 0; point < finer.size(); ++point)
            channel.put(point, finer[point].sum);
    }
    for (Index point = 0; point < values.size(); ++point)
        values[point].sum = {mesh.points[point], 0};
    mesh.points.clear();
    for (const Value& value : refiner.of_points(values))
        mesh.points.emplace_back(value.sum);
}

} // namespace

void apply_patch(const Patch& patch, Mesh& mesh) {
    if (patch.levels == 0 || mesh.face_count() == 0)
        return;
    const Creases creases = take_creases(patch, mesh);
    std::vector<CornerValues> shared;
    for (const Channel& channel : mesh.corner_channels)
        shared.push_back(share_values(mesh, channel));
    const std::unique_ptr<osd::TopologyRefiner> topology = refine_topology(patch, mesh, creases, shared);
    const Refiner refiner(patch, *topology);
    const osd::TopologyLevel& finest = topology->GetLevel(topology->GetMaxLevel());

    refine_points(refiner, mesh);
    mesh.face_materials = refiner.of_faces(mesh.face_materials);
    mesh.face_starts = {0};
    mesh.corner_points.clear();
    for (int face = 0; face < finest.GetNumFaces(); ++face) {
        append(mesh.corner_points, finest.GetFaceVertices(face));
        mesh.face_starts.push_back(mesh.corner_count());
    }
    for (std::size_t number = 0; number < shared.size(); ++number) {
        const Values values = refiner.of_corners(shared[number].values, static_cast<int>(number));
        Channel& channel = mesh.corner_channels[number];
        channel = Channel(channel.kind, channel.set, mesh.corner_count());
        Index corner = 0;
        for (int face = 0; face < finest.GetNumFaces(); ++face)
            for (const int value : finest.GetFaceFVarValues(face, static_cast<int>(number)))
                channel.put(corner++, values[static_cast<std::size_t>(value)].sum);
    }
}

std::string subdivision_version() {
    return fmt::format("{}.{}.{}", OPENSUBDIV_VERSION_MAJOR, OPENSUBDIV_VERSION_MINOR, OPENSUBDIV_VERSION_PATCH);
}

} // namespace meshc
