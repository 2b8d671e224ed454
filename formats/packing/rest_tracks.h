// Tells the tracks that only hold a node or a morph at rest, which a clip means the same without.
#pragma once

#include "formats/pack/reader.h"

#include <span>
#include <vector>

namespace meshc::pack {

/// A node's keys in one clip, indexed by `Property`.
using MotionKeys = std::array<Table<Key>, 3>;

/// A view of keys that are not in a pack.
Table<Key> key_table(std::span<const Key> keys);

/// Whether every key gives the transform `rest`. Each axis may be off by `tolerance` times its length, and the
/// translation by `tolerance` times `model_size`, which is in its units. False if a property has no keys.
bool holds_at_rest(const MotionKeys& keys, const Matrix& rest, double tolerance, double model_size);

bool holds_rest_weight(const Table<Key>& keys, float rest_weight, double tolerance);

/// For each track of one of the model's clips, whether it holds its target at rest, to within `tolerance`.
/// That is a distance for a translation.
std::vector<bool> find_rest_tracks(const Pack& pack, const Model& model, const Clip& clip, double tolerance);

} // namespace meshc::pack
