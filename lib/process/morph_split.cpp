// The primitives are first cut in two, again and again, into more pieces than are wanted. Then the two pieces that cost
// least to join are joined, for as long as that costs less than a draw call. The search uses only integers and
// comparisons, so its result is the same everywhere.
#include "lib/process/morph_split.h"

#include "formats/support/renumbering.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace meshc {
namespace {

/// Gives at most 128 pieces, few enough to compare in pairs.
constexpr int max_cut_depth = 7;

/// A set of the numbers below a bound. Those that are combined must have the same bound.
class NumberSet {
public:
    explicit NumberSet(std::size_t bound) : words_((bound + word_bits - 1) / word_bits) {}

    /// Returns whether it is new.
    bool insert(std::size_t number) {
        std::uint64_t& word = words_[number / word_bits];
        const std::uint64_t bit = std::uint64_t{1} << (number % word_bits);
        const bool is_new = (word & bit) == 0;
        word |= bit;
        return is_new;
    }

    void insert_all(const NumberSet& other) {
        for (std::size_t word = 0; word < words_.size(); ++word)
            words_[word] |= other.words_[word];
    }

    std::int64_t union_size(const NumberSet& other) const {
        std::int64_t count = 0;
        for (std::size_t word = 0; word < words_.size(); ++word)
            count += std::popcount(words_[word] | other.words_[word]);
        return count;
    }

    std::int64_t size() const { return union_size(*this); }

private:
    static constexpr std::size_t word_bits = 64;

    std::vector<std::uint64_t> words_;
};

/// Some of a batch's primitives, which are numbered through all of its draws.
struct MorphPiece {
    Array<Index> primitives;
    NumberSet vertices; ///< Of the batch.
    NumberSet morphs;   ///< Those that change any of the vertices.
};

/// For each vertex of the batch, the morphs that change it. They are numbered in the order of their channels.
std::vector<NumberSet> find_vertex_morphs(const Vertices& vertices, const Batch& batch) {
    std::vector<Index> morphs;
    for (const Channel& channel : vertices.channels)
        if (channel.kind == ChannelKind::morph_position)
            morphs.push_back(channel.set);

    std::vector<NumberSet> sets(batch.vertices.size(), NumberSet(morphs.size()));
    for (Index number = 0; number < morphs.size(); ++number) {
        for (const ChannelKind kind : {ChannelKind::morph_position, ChannelKind::morph_normal}) {
            const Channel* channel = find_channel(vertices.channels, kind, morphs[number]);
            if (channel == nullptr)
                continue;
            const std::span<const Vec3> offsets = channel->as<Vec3>();
            for (Index vertex = 0; vertex < sets.size(); ++vertex)
                if (offsets[batch.vertices[vertex]] != Vec3(0))
                    sets[vertex].insert(number);
        }
    }
    return sets;
}

class MorphSplitter {
public:
    MorphSplitter(const Vertices& vertices, Index corners_per_primitive, Index vertex_size, const Batch& batch)
        : corner_count_(corners_per_primitive), vertex_size_(vertex_size),
          vertex_morphs_(find_vertex_morphs(vertices, batch)) {
        for (const Draw& draw : batch.draws)
            append(corners_, *draw.indices);
        for (Index primitive = 0; primitive < corners_.size() / corner_count_; ++primitive) {
            NumberSet morphs = vertex_morphs_[corners_of(primitive)[0]];
            for (const Index vertex : corners_of(primitive))
                morphs.insert_all(vertex_morphs_[vertex]);
            morph_counts_.push_back(morphs.size());
            places_.push_back(vertices.positions[batch.vertices[corners_of(primitive)[0]]]);
        }
    }

    /// The piece of each primitive, or nothing if the batch is best left whole.
    std::optional<Array<Index>> split() const {
        MorphPiece whole = make_piece(numbers_below(places_.size()));
        const std::int64_t whole_size = size_of(whole);
        std::vector<MorphPiece> pieces;
        cut(std::move(whole), 0, pieces);
        join_cheapest(pieces);

        std::int64_t split_size = min_bytes_saved_by_draw * (std::ssize(pieces) - 1);
        for (const MorphPiece& piece : pieces)
            split_size += size_of(piece);
        if (pieces.size() == 1 || split_size > whole_size)
            return std::nullopt;

        Array<Index> primitive_pieces(places_.size());
        for (Index piece = 0; piece < pieces.size(); ++piece)
            for (const Index primitive : pieces[piece].primitives)
                primitive_pieces[primitive] = piece;
        return primitive_pieces;
    }

private:
    using Halves = std::pair<MorphPiece, MorphPiece>;

    std::span<const Index> corners_of(Index primitive) const {
        return {&corners_[std::size_t{primitive} * corner_count_], corner_count_};
    }

    /// There must be a primitive.
    MorphPiece make_piece(Array<Index> primitives) const {
        NumberSet vertices(vertex_morphs_.size());
        NumberSet morphs = vertex_morphs_[corners_of(primitives[0])[0]];
        for (const Index primitive : primitives)
            for (const Index vertex : corners_of(primitive))
                if (vertices.insert(vertex))
                    morphs.insert_all(vertex_morphs_[vertex]);
        return {std::move(primitives), std::move(vertices), std::move(morphs)};
    }

    /// The bytes of the vertices and the dense morph streams of two pieces as one.
    std::int64_t joined_size(const MorphPiece& a, const MorphPiece& b) const {
        const std::int64_t morph_size = a.morphs.union_size(b.morphs) * std::int64_t{sizeof(pack::MorphVertex)};
        return a.vertices.union_size(b.vertices) * (vertex_size_ + morph_size);
    }

    std::int64_t size_of(const MorphPiece& piece) const { return joined_size(piece, piece); }

    /// Replaces `best` if parting the primitives that pass the test from the others gives smaller halves.
    template <class Test>
    void try_cut(const MorphPiece& piece, const Test& test, std::optional<Halves>& best) const {
        Array<Index> passed;
        Array<Index> failed;
        for (const Index primitive : piece.primitives) {
            if (test(primitive))
                passed.push_back(primitive);
            else
                failed.push_back(primitive);
        }
        if (passed.empty() || failed.empty())
            return;
        Halves halves{make_piece(std::move(passed)), make_piece(std::move(failed))};
        if (!best || size_of(halves.first) + size_of(halves.second) < size_of(best->first) + size_of(best->second))
            best = std::move(halves);
    }

    float median_place(const MorphPiece& piece, int axis) const {
        Array<float> places;
        for (const Index primitive : piece.primitives)
            places.push_back(places_[primitive][axis]);
        const auto middle = places.begin() + std::ssize(places) / 2;
        std::nth_element(places.begin(), middle, places.end());
        return *middle;
    }

    /// Parts what no morph moves from the rest. If there is none, it takes the best of a cut across each axis, and of
    /// parting what few morphs move from what many do.
    std::optional<Halves> find_halves(const MorphPiece& piece) const {
        std::optional<Halves> best;
        const auto is_still = [&](Index primitive) { return morph_counts_[primitive] == 0; };
        try_cut(piece, is_still, best);
        if (best)
            return best;

        std::int64_t total_count = 0;
        for (const Index primitive : piece.primitives)
            total_count += morph_counts_[primitive];
        const std::int64_t mean_count = total_count / std::ssize(piece.primitives);
        const auto has_few_morphs = [&](Index primitive) { return morph_counts_[primitive] <= mean_count; };
        try_cut(piece, has_few_morphs, best);
        for (int axis = 0; axis < 3; ++axis) {
            const float median = median_place(piece, axis);
            const auto is_below = [&](Index primitive) { return places_[primitive][axis] < median; };
            try_cut(piece, is_below, best);
        }
        return best;
    }

    /// Whether morph streams take enough bytes, and differ enough between the primitives, for a cut to pay.
    bool may_gain_by_cut(const MorphPiece& piece) const {
        const std::int64_t morph_count = piece.morphs.size();
        std::int64_t min_count = morph_count;
        for (const Index primitive : piece.primitives)
            min_count = std::min(min_count, morph_counts_[primitive]);
        const std::int64_t max_saved_offsets = (morph_count - min_count) * piece.vertices.size();
        return max_saved_offsets * std::int64_t{sizeof(pack::MorphVertex)} >= min_bytes_saved_by_draw;
    }

    // NOLINTNEXTLINE(misc-no-recursion): `max_cut_depth` bounds it
    void cut(MorphPiece piece, int depth, std::vector<MorphPiece>& pieces) const {
        std::optional<Halves> halves;
        if (depth < max_cut_depth && may_gain_by_cut(piece))
            halves = find_halves(piece);
        if (!halves) {
            pieces.push_back(std::move(piece));
            return;
        }
        cut(std::move(halves->first), depth + 1, pieces);
        cut(std::move(halves->second), depth + 1, pieces);
    }

    struct Join {
        std::int64_t added_size;
        Index kept;
        Index taken;

        auto operator<=>(const Join&) const = default; // NOLINT(modernize-use-nullptr): a false report
    };

    Join join_of(std::span<const MorphPiece> pieces, Index a, Index b) const {
        const std::int64_t added_size = joined_size(pieces[a], pieces[b]) - size_of(pieces[a]) - size_of(pieces[b]);
        return {.added_size = added_size, .kept = std::min(a, b), .taken = std::max(a, b)};
    }

    void join_cheapest(std::vector<MorphPiece>& pieces) const {
        std::vector<Join> joins;
        for (Index a = 0; a < pieces.size(); ++a)
            for (Index b = 0; b < a; ++b)
                joins.push_back(join_of(pieces, a, b));

        for (std::size_t count = pieces.size(); count > 1; --count) {
            const Join best = *std::min_element(joins.begin(), joins.end());
            if (count <= max_morph_pieces && best.added_size >= min_bytes_saved_by_draw)
                break;
            MorphPiece& kept = pieces[best.kept];
            MorphPiece& taken = pieces[best.taken];
            append(kept.primitives, std::exchange(taken.primitives, {}));
            kept.vertices.insert_all(taken.vertices);
            kept.morphs.insert_all(taken.morphs);

            std::erase_if(joins, [&](const Join& join) { return join.kept == best.taken || join.taken == best.taken; });
            for (Join& join : joins)
                if (join.kept == best.kept || join.taken == best.kept)
                    join = join_of(pieces, join.kept, join.taken);
        }
        std::erase_if(pieces, [](const MorphPiece& piece) { return piece.primitives.empty(); });
    }

    Index corner_count_;
    std::int64_t vertex_size_;
    std::vector<NumberSet> vertex_morphs_;
    Array<Index> corners_; ///< Of all the draws.

    // For each primitive:
    std::vector<std::int64_t> morph_counts_;
    Array<Vec3> places_; ///< Its first corner.
};

/// The batch of the primitives of one piece.
Batch batch_of_piece(const Batch& whole, Index corner_count, std::span<const Index> primitive_pieces, Index piece) {
    Batch batch;
    Renumbering renumbering(whole.vertices.size());
    Index primitive = 0;
    for (Draw draw : whole.draws) {
        Array<Index> indices;
        for (std::size_t first = 0; first < draw.indices->size(); first += corner_count, ++primitive) {
            if (primitive_pieces[primitive] != piece)
                continue;
            for (const Index vertex : std::span(*draw.indices).subspan(first, corner_count))
                indices.push_back(renumbering(vertex));
        }
        if (indices.empty())
            continue;
        draw.triangle_count = corner_count == 3 ? count_of(indices) / 3 : 0;
        draw.indices = std::make_shared<Array<Index>>(std::move(indices));
        batch.draws.push_back(std::move(draw));
    }
    batch.vertices = remapped(renumbering.finish(), whole.vertices);
    return batch;
}

} // namespace

std::vector<Batch> split_by_morphs(const Vertices& vertices, Index corners_per_primitive, Index vertex_size,
                                   const Batch& batch) {
    if (batch.vertices.empty())
        return {batch};
    const std::optional<Array<Index>> pieces =
        MorphSplitter(vertices, corners_per_primitive, vertex_size, batch).split();
    if (!pieces)
        return {batch};

    const Index piece_count = *std::max_element(pieces->begin(), pieces->end()) + 1;
    std::vector<Batch> batches;
    for (Index piece = 0; piece < piece_count; ++piece)
        batches.push_back(batch_of_piece(batch, corners_per_primitive, *pieces, piece));
    return batches;
}

} // namespace meshc
