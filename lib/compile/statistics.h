#pragma once

#include "formats/support/system/parallel.h"

#include <cstdint>
#include <string>
#include <vector>

namespace meshc {

struct StageTime {
    std::string stage;
    double seconds = 0;
    double serial_seconds = 0; ///< The part that more cores would not shorten.
};

/// What a compilation started from, and where its time went. None of it reaches the pack.
struct Statistics {
    std::uint64_t source_points = 0;
    std::uint64_t source_faces = 0;
    std::uint64_t source_corners = 0;
    std::vector<StageTime> times;
    bool used_library = false;        ///< A library parsed one of the files; see `Importer::library`.
    std::uint64_t decoded_images = 0; ///< Not counting those whose results were at hand.
    std::uint64_t encoded_textures = 0;
    std::vector<std::string> material_names; ///< Listed only if the settings have material overrides.

    /// Runs `work`, and adds its time to that of the stage.
    template <class Work>
    void time(const char* stage, const Work& work) {
        const Stopwatch stopwatch;
        work();
        const double serial_seconds = stopwatch.serial_seconds();
        add_time({.stage = stage, .seconds = stopwatch.seconds(), .serial_seconds = serial_seconds});
    }

    void add(const Statistics& more) {
        source_points += more.source_points;
        source_faces += more.source_faces;
        source_corners += more.source_corners;
        decoded_images += more.decoded_images;
        encoded_textures += more.encoded_textures;
        used_library = used_library || more.used_library;
        material_names.insert(material_names.end(), more.material_names.begin(), more.material_names.end());
        for (const StageTime& time : more.times)
            add_time(time);
    }

    void add_time(const StageTime& time) {
        for (StageTime& earlier : times) {
            if (earlier.stage == time.stage) {
                earlier.seconds += time.seconds;
                earlier.serial_seconds += time.serial_seconds;
                return;
            }
        }
        times.push_back(time);
    }
};

} // namespace meshc
