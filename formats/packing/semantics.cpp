#include "formats/packing/semantics.h"

namespace meshc::pack {

std::optional<ChannelKind> channel_kind(Semantic semantic) {
    switch (semantic) {
    case Semantic::normal: return ChannelKind::normal;
    case Semantic::uv: return ChannelKind::uv;
    case Semantic::color: return ChannelKind::color;
    case Semantic::tangent: return ChannelKind::tangent;
    case Semantic::binormal: return ChannelKind::binormal;
    case Semantic::weights: return ChannelKind::weights;
    case Semantic::joints: return ChannelKind::joints;
    case Semantic::next_position: return ChannelKind::next_position;
    case Semantic::next_normal: return ChannelKind::next_normal;
    default: return std::nullopt;
    }
}

Semantic semantic_of(ChannelKind kind) {
    auto semantic = Semantic::normal;
    while (semantic < Semantic::next_normal && channel_kind(semantic) != kind)
        semantic = static_cast<Semantic>(static_cast<int>(semantic) + 1);
    return semantic;
}

} // namespace meshc::pack
