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
    switch (kind) {
    case ChannelKind::normal: return Semantic::normal;
    case ChannelKind::uv: return Semantic::uv;
    case ChannelKind::color: return Semantic::color;
    case ChannelKind::tangent: return Semantic::tangent;
    case ChannelKind::binormal: return Semantic::binormal;
    case ChannelKind::weights: return Semantic::weights;
    case ChannelKind::joints: return Semantic::joints;
    case ChannelKind::next_position: return Semantic::next_position;
    case ChannelKind::next_normal: return Semantic::next_normal;
    default: return Semantic::position;
    }
}

} // namespace meshc::pack
