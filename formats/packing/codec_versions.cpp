#include "formats/packing/codec_versions.h"

#include "formats/unpack/pieces.h"

#include <meshoptimizer.h>

#include <array>
#include <mutex>

namespace meshc::pack {
namespace {

struct CodecVersions {
    int vertex = 0;
    int index = 0;
};

constexpr CodecVersions pinned_versions = {detail::vertex_codec_version, detail::index_codec_version};

struct PinState {
    std::mutex mutex;
    std::size_t count = 0;
    CodecVersions original;
};

PinState& pin_state() {
    static PinState state;
    return state;
}

/// The library has no call that gives them, but the first byte of what it encodes has the version.
CodecVersions current_codec_versions() {
    constexpr int version_mask = 0x0F;
    const std::array<unsigned, 3> sample = {0, 1, 2};
    std::array<unsigned char, 512> vertices{};
    std::array<unsigned char, 512> indices{};
    meshopt_encodeVertexBuffer(vertices.data(), vertices.size(), sample.data(), sample.size(), sizeof sample[0]);
    meshopt_encodeIndexBuffer(indices.data(), indices.size(), sample.data(), sample.size());
    return {vertices[0] & version_mask, indices[0] & version_mask};
}

/// It writes only what differs, since the program's own threads may be reading.
void change_codec_versions(CodecVersions from, CodecVersions to) {
    if (from.vertex != to.vertex)
        meshopt_encodeVertexVersion(to.vertex);
    if (from.index != to.index)
        meshopt_encodeIndexVersion(to.index);
}

} // namespace

PinnedCodecVersions::PinnedCodecVersions() {
    PinState& state = pin_state();
    const std::lock_guard lock(state.mutex);
    if (state.count++ > 0)
        return;
    state.original = current_codec_versions();
    change_codec_versions(state.original, pinned_versions);
}

PinnedCodecVersions::~PinnedCodecVersions() {
    PinState& state = pin_state();
    const std::lock_guard lock(state.mutex);
    if (--state.count == 0)
        change_codec_versions(pinned_versions, state.original);
}

} // namespace meshc::pack
