#pragma once

namespace meshc::pack {

/// While one lives, meshoptimizer's encoders write the versions that the pack format names. The library keeps those
/// versions for the whole process, and their defaults differ between its releases. So the first of these to be made
/// sets them, and the last to go restores those of the program, which may use meshoptimizer too.
class PinnedCodecVersions {
public:
    PinnedCodecVersions();
    ~PinnedCodecVersions();
    PinnedCodecVersions(const PinnedCodecVersions&) = delete;
    PinnedCodecVersions& operator=(const PinnedCodecVersions&) = delete;
};

} // namespace meshc::pack
