#include "lib/process/batches.h"

#include "formats/support/diagnostics.h"

#include <algorithm>
#include <map>
#include <set>

namespace meshc {
namespace {

class Splitter {
public:
    Splitter(const IndexedMesh& mesh, BatchLimits limits)
        : mesh_(mesh), joints_(find_channel(mesh.vertices.channels, ChannelKind::joints)),
          size_(mesh.corners_per_primitive), limits_(limits), places_(mesh.vertices.size()) {}

    void start_batch() {
        if (batches_.empty() || !batches_.back().vertices.empty())
            batches_.emplace_back();
        bones_.clear();
    }

    void add(Index level, Block block) {
        if (places_.size() <= limits_.vertices && joints_ == nullptr) { // Nothing can overflow.
            for (Index& index : block.indices)
                index = number_of(index);
            return add_draw(latest(), level, block.material, std::move(block.indices));
        }
        std::map<Index, Array<Index>> by_batch;
        for (Array<Index> waiting = fill_batches(level, block, block.indices, by_batch); !waiting.empty();
             waiting = fill_batches(level, block, waiting, by_batch))
            start_batch();
        for (auto& [batch, indices] : by_batch)
            if (!indices.empty())
                add_draw(batch, level, block.material, std::move(indices));
    }

    std::vector<Batch> finish() { return std::move(batches_); }

private:
    /// Where a vertex of the pool went last.
    struct Place {
        Index batch = no_index;
        Index number = 0;
    };

    Index latest() const { return count_of(batches_) - 1; }

    /// Gives the primitives that must wait for a batch with other bones.
    Array<Index> fill_batches(Index level, const Block& block, std::span<const Index> indices,
                              std::map<Index, Array<Index>>& by_batch) {
        Array<Index> waiting;
        Array<Index>* filling = &by_batch[latest()];
        for (std::size_t at = 0; at < indices.size(); at += size_) {
            const std::span<const Index> corners = indices.subspan(at, size_);
            // A coarser level's primitive goes where its vertices already are, if they are all in one batch.
            if (const Index home = places_[corners[0]].batch;
                level > 0 && home != no_index && count_outside(corners, home) == 0) {
                for (const Index vertex : corners)
                    by_batch[home].push_back(places_[vertex].number);
                continue;
            }
            const bool has_room =
                batches_.back().vertices.size() + count_outside(corners, latest()) <= limits_.vertices;
            if (!has_room || !take_bones(corners)) {
                if (has_room && !block.keeps_order) {
                    append(waiting, corners);
                    continue;
                }
                start_batch();
                take_bones(corners);
                filling = &by_batch[latest()];
            }
            for (const Index vertex : corners)
                filling->push_back(number_of(vertex));
        }
        return waiting;
    }

    /// Adds their bones to the latest batch's if there is room, with those that moved levels give them.
    bool take_bones(std::span<const Index> corners) {
        if (joints_ == nullptr)
            return true;
        std::vector<float> added;
        const auto note = [&](Index vertex) {
            for (const float joint : std::span(joints_->row(vertex), 4))
                if (!bones_.contains(joint) && std::find(added.begin(), added.end(), joint) == added.end())
                    added.push_back(joint);
        };
        for (const Index vertex : corners) {
            note(vertex);
            for (const MeshLevel& level : mesh_.levels)
                note(vertex < level.moved.size() ? level.moved[vertex] : vertex);
        }
        if (added.size() > limits_.bones)
            throw Error("too-many-bones",
                        fmt::format("one triangle needs {} bones, but a draw may have only {}; raise --max-bones",
                                    added.size(), limits_.bones));
        if (bones_.size() + added.size() > limits_.bones)
            return false;
        bones_.insert(added.begin(), added.end());
        return true;
    }

    std::size_t count_outside(std::span<const Index> vertices, Index batch) const {
        return static_cast<std::size_t>(std::count_if(vertices.begin(), vertices.end(),
                                                      [&](Index vertex) { return places_[vertex].batch != batch; }));
    }

    /// In the latest batch, which gets the vertex if it lacks it.
    Index number_of(Index vertex) {
        Place& place = places_[vertex];
        if (place.batch != latest()) {
            place = {latest(), count_of(batches_.back().vertices)};
            batches_.back().vertices.push_back(vertex);
        }
        return place.number;
    }

    void add_draw(Index batch, Index level, Index material, Array<Index> indices) {
        using pack::Primitive;
        const Primitive primitive = size_ == 3   ? Primitive::triangle_list
                                    : size_ == 2 ? Primitive::line_list
                                                 : Primitive::point_list;
        const Index triangles = size_ == 3 ? count_of(indices) / 3 : 0;
        batches_[batch].draws.push_back(
            {level, material, primitive, std::make_shared<Array<Index>>(std::move(indices)), triangles});
    }

    const IndexedMesh& mesh_;
    const Channel* joints_;
    Index size_;
    BatchLimits limits_;
    std::set<float> bones_; ///< Of the latest batch.
    Array<Place> places_;
    std::vector<Batch> batches_;
};

} // namespace

std::vector<Batch> make_batches(IndexedMesh& mesh, BatchLimits limits) {
    const Channels& channels = mesh.vertices.channels;
    const bool by_material = mesh.vertices.size() > max_16_bit_vertices ||
                             std::any_of(channels.begin(), channels.end(), [](const Channel& channel) {
                                 return channel.kind == ChannelKind::morph_position;
                             });
    std::map<Index, std::vector<std::pair<Index, Block*>>> groups;
    for (Index level = 0; level < mesh.levels.size(); ++level)
        for (Block& block : mesh.levels[level].blocks)
            groups[by_material ? block.material : 0].emplace_back(level, &block);

    Splitter splitter(mesh, limits);
    for (const auto& [material, blocks] : groups) {
        splitter.start_batch();
        for (const auto& [level, block] : blocks)
            splitter.add(level, std::move(*block));
    }
    return splitter.finish();
}

void fill_palette(const Vertices& vertices, Batch& batch) {
    std::set<Index> used;
    if (const Channel* joints = find_channel(vertices.channels, ChannelKind::joints))
        for (const Index vertex : batch.vertices)
            for (const float joint : std::span(joints->row(vertex), 4))
                used.insert(static_cast<Index>(joint));
    batch.palette.assign(used.begin(), used.end());
}

} // namespace meshc
