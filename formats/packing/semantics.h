// Which channel of a mesh holds which attribute of a pack.
#pragma once

#include "formats/pack/records.h"
#include "formats/scene/channel.h"

#include <optional>

namespace meshc::pack {

/// The channel that holds an attribute; nothing for positions.
std::optional<ChannelKind> channel_kind(Semantic semantic);

/// The inverse of `channel_kind`. For a kind that no attribute stores it gives `position`, which has no channel.
Semantic semantic_of(ChannelKind kind);

} // namespace meshc::pack
